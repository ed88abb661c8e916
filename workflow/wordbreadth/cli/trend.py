"""`wordbreadth trend`: one term over time."""

from argparse import ArgumentParser, Namespace

from wordbreadth.cli.options import TERM_HELP, create_corpus
from wordbreadth.cli.study import add_study_arguments, check_output_paths, write_result


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = TERM_HELP
    parser.add_argument("term", metavar="TERM")
    add_study_arguments(parser, "trend")


def run_command(arguments: Namespace) -> None:
    check_output_paths(arguments)
    write_result(create_corpus(arguments).trend(arguments.term), arguments)
