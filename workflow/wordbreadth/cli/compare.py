"""`wordbreadth compare`: two terms, or one term between groups or corpora."""

from argparse import ArgumentParser, Namespace

from wordbreadth.cli.options import TERM_HELP, create_corpora
from wordbreadth.cli.study import add_study_arguments, check_output_paths, write_result
from wordbreadth.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = TERM_HELP
    parser.add_argument("terms", nargs="+", metavar="TERM", help="two terms; or one, with --by or a second --corpus")
    add_study_arguments(parser, "compare")


def run_command(arguments: Namespace) -> None:
    check_output_paths(arguments)
    if len(arguments.terms) > 2:
        raise InputError("give one term or two; put a phrase in quotes")
    corpus, *other_corpora = create_corpora(arguments)
    write_result(corpus.compare(*arguments.terms, corpus=other_corpora), arguments)
