"""A rule's command: `job STAGE --parameter value ...` calls the stage's function with those arguments.

A corpus or a ranking is given by any file in its directory, and a vector store by its model's file. Other values that
are not paths or strings are JSON, and `-` reads one from standard input.
"""

import argparse
import inspect
import logging
import os
import pkgutil
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from wordbreadth import progress
from wordbreadth.cli.process import tune_garbage_collector
from wordbreadth.config.options import DeviceOptions
from wordbreadth.embedding.store.identity import ModelIdentity
from wordbreadth.embedding.store.vector_store import VectorStore
from wordbreadth.errors import InputError
from wordbreadth.pipeline.gpu import reserve_gpu
from wordbreadth.pipeline.project import ERROR_PREFIX
from wordbreadth.sampling.stored_corpus import StoredCorpus
from wordbreadth.storage.paths import PROJECT_STORE, CorpusPaths, RankingPaths

# Each stage's function, and the status that is printed when it starts.
STAGES = {
    "initialize": ("pipeline.project:initialize_project", ""),
    "fetch-data": ("pipeline.stages:fetch_data", ""),
    "fetch-model": ("pipeline.stages:fetch_model", ""),
    "tokenize": ("pipeline.stages:tokenize_part", "Reading"),
    "index": ("pipeline.stages:index_corpus", ""),
    "sample": ("pipeline.stages:sample_words", "Choosing words for"),
    "embed": ("pipeline.stages:embed_sample", ""),
    "rank": ("pipeline.stages:rank_words", "Ranking"),
    "pair": ("pipeline.stages:sample_pairs", ""),
    "test-pairs": ("pipeline.stages:compare_pair_table", "Testing pairs for"),
    "study": ("pipeline.stages:run_workflow_study", "Testing"),
    "experiment": ("pipeline.stages:run_experiment", "Running"),
    "lens": ("evaluation.judgments.fitting:fit_on_semcor", "Fitting a lens for"),
    "summarize": ("pipeline.summary:summarize_results", ""),
    "tables": ("report.export:write_tables", "Writing tables"),
    "figures": ("report.figures.export:draw_figures", "Drawing figures"),
    "report": ("report.page:write_report", "Writing the report"),
}


def main() -> None:
    tune_garbage_collector()
    progress.stream = sys.stdout
    logger = logging.getLogger("wordbreadth")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)

    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--device-options", type=DeviceOptions.model_validate_json, required=True)
    parser.add_argument("--gpus", type=int, help="given for a stage that can use a GPU; above 0, it requires one")
    parser.add_argument("--label", default="", help="what the status message names")
    parser.add_argument("stage", choices=STAGES)
    arguments, stage_arguments = parser.parse_known_args()
    try:
        _run_stage(arguments, stage_arguments)
    except InputError as error:
        sys.exit(f"{ERROR_PREFIX}{error}")
    # The outputs are on disk, and finalizing torch would add a second to every job.
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(0)


def _run_stage(arguments: argparse.Namespace, stage_arguments: list[str]) -> None:
    function_name, status = STAGES[arguments.stage]
    if status:
        progress.print_status(f"{status} {arguments.label}".strip())
    device_options = arguments.device_options
    can_use_gpu = arguments.gpus is not None and device_options.device != "cpu"
    if can_use_gpu and arguments.gpus:
        device_options.device = "cuda"
    with reserve_gpu(is_exclusive=bool(arguments.gpus)) if can_use_gpu else nullcontext():
        function = pkgutil.resolve_name(f"wordbreadth.{function_name}")
        function(**_parse_stage_arguments(inspect.signature(function), stage_arguments, device_options))


def _parse_stage_arguments(
    signature: inspect.Signature, stage_arguments: list[str], device_options: DeviceOptions
) -> dict[str, Any]:
    annotations = {name: parameter.annotation for name, parameter in signature.parameters.items()}
    parser = argparse.ArgumentParser(allow_abbrev=False)
    for name, annotation in annotations.items():
        nargs = "*" if annotation == list[StoredCorpus] else None
        parser.add_argument(f"--{name.replace('_', '-')}", nargs=nargs, required=annotation is not DeviceOptions)
    values = vars(parser.parse_args(stage_arguments))
    return {name: _convert_value(values[name], annotations[name], device_options) for name in annotations}


def _convert_value(value: Any, annotation: Any, device_options: DeviceOptions) -> Any:
    if annotation is DeviceOptions:
        return device_options
    if annotation in (Path, str):
        return annotation(value)
    if annotation is VectorStore:
        return VectorStore(PROJECT_STORE, ModelIdentity.from_file(Path(value)), device_options)
    if annotation is RankingPaths:
        return RankingPaths(Path(value).parent)
    if annotation is StoredCorpus:
        return StoredCorpus(CorpusPaths(Path(value).parent))
    if annotation == list[StoredCorpus]:
        return [_convert_value(path, StoredCorpus, device_options) for path in value]
    return TypeAdapter(annotation).validate_json(sys.stdin.buffer.read() if value == "-" else value)


if __name__ == "__main__":
    main()
