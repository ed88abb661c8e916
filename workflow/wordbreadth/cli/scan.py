"""`wordbreadth scan`: many words between groups or corpora, or over time."""

from argparse import ArgumentParser, Namespace

from wordbreadth.cli.options import create_corpora
from wordbreadth.cli.study import add_study_arguments, check_output_paths, write_result


def add_arguments(parser: ArgumentParser) -> None:
    add_study_arguments(parser, "scan")


def run_command(arguments: Namespace) -> None:
    check_output_paths(arguments)
    corpus, *other_corpora = create_corpora(arguments)
    write_result(corpus.scan(corpus=other_corpora).result, arguments)
