"""What `compare`, `trend` and `scan` share: their flags, and how a result is printed and saved."""

import json
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from wordbreadth.cli.options import add_corpus_arguments
from wordbreadth.cli.streams import print_output
from wordbreadth.errors import InputError
from wordbreadth.storage.destinations import has_valid_checksum, is_stream, write_destination, write_with_checksum

if TYPE_CHECKING:
    from wordbreadth.api.results import AnyResult


def add_study_arguments(parser: ArgumentParser, command: str) -> None:
    add_corpus_arguments(parser, command)
    outputs = parser.add_argument_group("the output")
    outputs.add_argument("--report", metavar="FILE", help="write the page")
    outputs.add_argument("--table", metavar="FILE", help="write the groups, periods or words as tab-separated text")
    outputs.add_argument("--uses", metavar="FILE", help="write the embedded uses, with their groups and meanings")
    outputs.add_argument("--usage-graph", metavar="ZIP", help="write 100 pairs of uses for people to judge")


def check_output_paths(arguments: Namespace) -> None:
    """Raise `InputError` if an output cannot be written, or would replace an input, another output or edited uses."""
    from wordbreadth.api.outputs import check_outputs, list_input_patterns

    paths = {
        "--report": arguments.report,
        "--table": arguments.table,
        "--uses": arguments.uses,
        "--usage-graph": arguments.usage_graph,
    }
    outputs = {option: path for option, path in paths.items() if path is not None}
    check_outputs(outputs, list_input_patterns(arguments.corpus, vars(arguments)))
    if arguments.uses:
        _check_uses_are_replaceable(Path(arguments.uses))


def write_result(result: AnyResult, arguments: Namespace) -> None:
    from wordbreadth.report.terminal import format_finding
    from wordbreadth.report.tsv import format_tsv

    with ExitStack() as writes:  # they run in reverse order, each even if an earlier one fails
        if arguments.uses:
            writes.callback(_write_uses, Path(arguments.uses), format_tsv(result.uses))
        if arguments.table:
            writes.callback(write_destination, Path(arguments.table), format_tsv(result.table).encode())
        if arguments.usage_graph:
            writes.callback(result.usage_graph, arguments.usage_graph)
        if arguments.report:
            writes.callback(result.report, arguments.report)
        print_output(json.dumps(result.to_dict(), ensure_ascii=False) if arguments.json else format_finding(result))


def _write_uses(path: Path, text: str) -> None:
    _check_uses_are_replaceable(path)  # again, because the user may have edited it during the study
    write_with_checksum(path, text.encode())


def _check_uses_are_replaceable(path: Path) -> None:
    if path.is_file() and path.stat().st_size and not is_stream(path) and not has_valid_checksum(path):
        raise InputError(
            f"--uses would replace {path}, which wordbreadth did not write or you have edited; "
            "move or rename that, and run again"
        )
