"""`wordbreadth benchmark`: print each measurement as a row of a Markdown table.

Imports are local, so that `--help` does not load torch and each group needs only its own dependencies.
"""

import argparse
import platform
from collections.abc import Iterator
from typing import TYPE_CHECKING

from wordbreadth.cli.streams import print_output
from wordbreadth.errors import InputError

if TYPE_CHECKING:
    import torch

    from wordbreadth.benchmarks.measurement import Measurement

GROUPS = ("tests", "encoder", "precision", "tokenise", "commands", "demo", "overheads", "scan", "documents", "scale")
_SUBGROUPS = ("peers",)  # not run by default, because "encoder" includes it


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("groups", nargs="*", metavar="GROUP", help="as in docs/performance.md (default: all)")
    parser.add_argument("--sentences", help="a file of English sentences, one per line (default: the Brown corpus)")
    parser.add_argument("--model", help="default: the default models")
    parser.add_argument("--device", default="auto")


def run_command(arguments: argparse.Namespace) -> None:
    for group in arguments.groups:
        if group not in (*GROUPS, *_SUBGROUPS):
            raise InputError(f"unknown group {group!r}; expected one of {', '.join(GROUPS)}")

    from wordbreadth.benchmarks.inputs import load_sentences
    from wordbreadth.benchmarks.measurement import TABLE_HEADER
    from wordbreadth.hardware import choose_device

    device = choose_device(arguments.device)
    print_output(f"{_describe_hardware(device)}\n\n{TABLE_HEADER}")
    sentences = load_sentences(arguments.sentences)
    for group in arguments.groups or GROUPS:
        for measurement in _measure_group(group, sentences, arguments.model, device):
            if not print_output(measurement.format_row()):
                return


def _describe_hardware(device: "torch.device") -> str:
    import torch

    device_name = torch.cuda.get_device_name(device) if device.type == "cuda" else f"CPU ({platform.machine()})"
    return f"{device_name}, {torch.get_num_threads()} threads, torch {torch.__version__}"


def _measure_group(
    group: str, sentences: list[str], model_name: str | None, device: "torch.device"
) -> Iterator["Measurement"]:
    from wordbreadth.benchmarks.inputs import load_word_embeddings, select_models

    match group:
        case "tests":
            from wordbreadth.benchmarks.statistics import measure_tests

            embeddings = load_word_embeddings(sentences, select_models(model_name)[0].name, str(device))
            yield from measure_tests(embeddings, device)
        case "encoder" | "peers":
            from wordbreadth.benchmarks.encoder import measure_encoder
            from wordbreadth.benchmarks.peers import measure_peers

            for spec in select_models(model_name):
                if group == "encoder":
                    yield from measure_encoder(sentences, spec.name, device)
                if device.type == "cpu":
                    yield from measure_peers(sentences, spec)
        case "precision":
            from wordbreadth.benchmarks.precision import measure_precisions

            for spec in select_models(model_name):
                yield from measure_precisions(sentences, spec, str(device))
        case "tokenise":
            from wordbreadth.benchmarks.tokenization import measure_tokenization

            yield from measure_tokenization(sentences)
        case _:
            yield from _measure_end_to_end_group(group, sentences)


def _measure_end_to_end_group(group: str, sentences: list[str]) -> Iterator["Measurement"]:
    from wordbreadth.benchmarks import commands, pipeline

    if group == "demo":
        return pipeline.measure_demo()
    benchmarks = {
        "commands": commands.measure_commands,
        "overheads": pipeline.measure_overheads,
        "scan": pipeline.measure_scan,
        "documents": pipeline.measure_documents,
        "scale": pipeline.measure_scale,
    }
    return benchmarks[group](sentences)
