"""The entry point. A command is a module with `add_arguments` and `run_command`; only the chosen one is imported."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from wordbreadth.cli.parser import StrictParser
from wordbreadth.cli.process import exit_on_termination, tune_garbage_collector
from wordbreadth.cli.streams import configure_streams
from wordbreadth.errors import InputError

COMMANDS = {
    "check": "show what would be read: formats, language, documents and columns",
    "uses": "list every use of a term, as tab-separated text",
    "compare": "compare groups, corpora or two terms",
    "trend": "test whether a term broadened over time",
    "scan": "find the words that differ between groups or corpora, or over time",
    "init": "write a commented config.yaml",
    "run": "run the workflow in this directory",
    "clean": "delete stored files that the config no longer needs",
    "benchmark": "measure speed beside baselines",
}
_INTERRUPTED_EXIT_STATUS = 130


def parse_arguments(argv: Sequence[str]) -> argparse.Namespace:
    """Return the arguments, with the command's function as `run_command`."""
    description = "Test whether one word is used more broadly than another."
    parser = StrictParser(prog="wordbreadth", description=description)
    subparsers = parser.add_subparsers(dest="command", required=True)
    for name, summary in COMMANDS.items():
        # `run` passes unknown flags to Snakemake, so it must not take them for abbreviations of its own.
        command_parser = subparsers.add_parser(name, help=summary, allow_abbrev=name != "run")
        if name in argv[:1]:
            module = import_module(f"wordbreadth.cli.{name}")
            module.add_arguments(command_parser)
            command_parser.set_defaults(run_command=module.run_command)
    arguments, unknown_arguments = parser.parse_known_args(argv)
    if unknown_arguments and arguments.command != "run":
        parser.error(f"unrecognized arguments: {' '.join(unknown_arguments)}")
    arguments.snakemake_arguments = unknown_arguments
    return arguments


def main(argv: Sequence[str] | None = None) -> None:
    tune_garbage_collector()
    configure_streams()
    arguments = parse_arguments(sys.argv[1:] if argv is None else argv)
    try:
        with exit_on_termination():
            arguments.run_command(arguments)
    except InputError as error:
        sys.exit(f"wordbreadth: {error}")
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED_EXIT_STATUS)
