"""`wordbreadth uses`: a concordance."""

import json
from argparse import ArgumentParser, Namespace

from wordbreadth.cli.options import TERM_HELP, add_corpus_arguments, create_corpus
from wordbreadth.cli.streams import print_output


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = TERM_HELP
    parser.add_argument("term", metavar="TERM")
    add_corpus_arguments(parser, "uses")


def run_command(arguments: Namespace) -> None:
    from wordbreadth.report.records import convert_to_builtin
    from wordbreadth.report.tsv import format_tsv

    corpus = create_corpus(arguments)
    if not arguments.json:
        for index, block in enumerate(corpus.iterate_uses(arguments.term)):
            if not print_output(format_tsv(block, header=index == 0), end=""):
                break
        return
    uses = corpus.uses(arguments.term)
    content = {
        "term": arguments.term,
        "count": len(uses),
        "forms": uses["word"].value_counts().to_dict(),
        "uses": uses.to_dict("records"),
    }
    print_output(json.dumps(convert_to_builtin(content), ensure_ascii=False))
