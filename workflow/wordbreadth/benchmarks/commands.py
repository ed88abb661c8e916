"""Benchmark the latency of interactive use: startup, `compare`, `trend`, `Corpus.trend` and a dry run."""

from collections.abc import Iterator
from functools import partial

import yaml

from wordbreadth.api.corpus import Corpus
from wordbreadth.benchmarks.measurement import Measurement
from wordbreadth.benchmarks.project import TINY_MODEL, BenchmarkProject, create_temporary_project
from wordbreadth.embedding.encoder import default_encoder
from wordbreadth.pipeline.project import BUNDLE_DIRECTORY
from wordbreadth.stats.baselines import measure_seconds

_BNC_FILE_COUNT = 4049
_FILE_SIZE_BYTES = 1 << 20
# The arguments of each command's first query, and of a second with one new term.
_QUERIES_BY_COMMAND = {
    "compare": (["bank", "river"], ["light", "river"]),
    "trend": (["water", "--over", "year"], ["house", "--over", "year"]),
}


def measure_commands(sentences: list[str]) -> Iterator[Measurement]:
    with create_temporary_project() as project:
        yield Measurement("`wordbreadth --help`", project.time_command("--help", repeat_count=3))
        word_count = project.write_corpus(sentences, copy_count=1)
        default_encoder("en")  # keeps the model's one-time verification out of the measurements
        yield from _measure_cli_queries(project, word_count)
        yield from _measure_api_queries(project)
        yield from _measure_dry_runs(project)


def _measure_cli_queries(project: BenchmarkProject, word_count: int) -> Iterator[Measurement]:
    for command, (first_query, second_query) in _QUERIES_BY_COMMAND.items():
        project.delete_results()
        queries = {
            f"on {word_count:,} raw words": first_query,
            "with a second term": second_query,
            "the same again": second_query,
        }
        for description, arguments in queries.items():
            seconds = project.time_command(command, *arguments, "--corpus", project.corpus_directory.name)
            yield Measurement(f"`wordbreadth {command}` {description}", seconds)


def _measure_api_queries(project: BenchmarkProject) -> Iterator[Measurement]:
    project.delete_results()
    corpus = Corpus(project.corpus_directory, cache=False)
    terms = {"from raw words": "water", "with a second term": "house", "the same again": "house"}
    for description, term in terms.items():
        seconds = measure_seconds(partial(corpus.trend, term, over="year"))
        yield Measurement(f"`Corpus.trend` {description}", seconds)


def _measure_dry_runs(project: BenchmarkProject) -> Iterator[Measurement]:
    config = yaml.safe_load((BUNDLE_DIRECTORY / "config" / "paper.yaml").read_bytes())
    config["models"]["japanese-bert"] = TINY_MODEL  # the planning time does not depend on the model
    for corpus_name, corpus_config in config["corpora"].items():
        corpus_config["path"] = corpus_name
        corpus_directory = project.directory / corpus_name
        corpus_directory.mkdir()
        for file_index in range(_BNC_FILE_COUNT):
            with (corpus_directory / f"{file_index}.xml").open("w") as file:
                file.write(str(file_index))
                file.truncate(_FILE_SIZE_BYTES)
    project.write_config(config)
    remark = f"two corpora of {_BNC_FILE_COUNT:,} 1 MB files"
    for description in ("first, hashing every file", "later"):
        seconds = project.time_command("run", "--dry-run")
        yield Measurement(f"a dry run of the paper's config: {description}", seconds, remark=remark)
