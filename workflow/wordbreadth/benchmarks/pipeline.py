"""Benchmark `wordbreadth run`: the demo, per-job overheads, and how time and memory scale with the corpus."""

import os
from collections.abc import Iterator
from itertools import combinations
from typing import Any

import pandas as pd

from wordbreadth.api.corpus import Corpus
from wordbreadth.benchmarks.measurement import Measurement
from wordbreadth.benchmarks.project import TINY_MODEL, BenchmarkProject, create_temporary_project
from wordbreadth.pipeline.project import BUNDLE_DIRECTORY

# Disables the optional analyses of a ranking.
_MINIMAL_RANKING_CONFIG: dict[str, Any] = {"senses": False, "experiments": {"calibration": False}}


def measure_demo() -> Iterator[Measurement]:
    """Run the demo in an empty project. Its downloads should already be cached."""
    arguments = ["run", "--configfile", os.fspath(BUNDLE_DIRECTORY / "config" / "config.yaml")]
    with create_temporary_project() as project:
        seconds = project.time_command(*arguments)
        yield Measurement("the demo", seconds, remark=_describe_peak_memory(project))
        yield Measurement("the same with nothing to do", project.time_command(*arguments, repeat_count=3))
        yield _read_encoder_measurement(project, seconds)


def measure_overheads(sentences: list[str]) -> Iterator[Measurement]:
    """Compare many small corpora or periods with one large corpus, and many named pairs with few."""
    with create_temporary_project() as project:
        project.write_corpus(sentences, copy_count=1)
        corpus = Corpus(project.corpus_directory, cache=False)
        scan_result = corpus.scan(over="year", count=25, model=TINY_MODEL, max_occurrences=5)
        words = sorted(scan_result["word"])
        one_corpus = {"all": "corpus/200[0-8]*"}
        nine_corpora = {f"y{index}": f"corpus/200{index}*" for index in range(9)}
        large_samples = {"list": words, "max_occurrences": 270}
        small_samples = {"list": words, "max_occurrences": 30, "min_frequency": 1}

        baseline_name = "one corpus, 25 × 270"
        config = _MINIMAL_RANKING_CONFIG | {"corpora": one_corpus, "words": large_samples}
        baseline_seconds = _time_clean_run(project, config)

        config = _MINIMAL_RANKING_CONFIG | {"corpora": nine_corpora, "words": small_samples}
        seconds = _time_clean_run(project, config)
        yield Measurement("nine corpora of 25 words × 30 uses", seconds, baseline_name, baseline_seconds)

        # This config has no `experiments` key, which would request a ranking.
        study = {"scan": True, "over": "year", "words": small_samples}
        seconds = _time_clean_run(project, {"senses": False, "corpora": one_corpus, "studies": {"all": study}})
        yield Measurement("nine periods of the same", seconds, baseline_name, baseline_seconds)

        config = _MINIMAL_RANKING_CONFIG | {"corpora": one_corpus, "words": {"list": words}}
        pairs = [list(pair) for pair in combinations(words, 2)]
        baseline_seconds = _time_clean_run(project, config | {"pairs": pairs[:10]})
        seconds = _time_clean_run(project, config | {"pairs": pairs})
        yield Measurement(f"{len(pairs)} named pairs", seconds, "10 of them", baseline_seconds)


def measure_scan(sentences: list[str]) -> Iterator[Measurement]:
    with create_temporary_project() as project:
        word_count = project.write_corpus(sentences, copy_count=10)
        study = {"scan": True, "over": "year", "words": {"count": 1000}}
        project.write_config({"corpora": {"text": "corpus"}, "studies": {"all": study}})
        seconds = project.time_command("run")
        name = f"a scan of 1,000 words over 10 periods in {word_count:,} words"
        yield Measurement(name, seconds, remark=_describe_peak_memory(project))
        yield _read_encoder_measurement(project, seconds)


def measure_documents(sentences: list[str]) -> Iterator[Measurement]:
    config = {
        "corpora": {"posts": "posts.parquet"},
        "models": {"tiny": TINY_MODEL},
        "studies": {"church": {"trend": "church", "over": "year"}},
    }
    for document_count in (100_000, 1_000_000):
        with create_temporary_project() as project:
            rows = range(document_count)
            columns = {
                "text": [f"{row} {sentences[row % len(sentences)]}" for row in rows],
                "year": [2000 + row % 10 for row in rows],
                "user": [f"u{row % 50_021}" for row in rows],
            }
            pd.DataFrame(columns).to_parquet(project.directory / "posts.parquet")
            yield _measure_run(f"a trend in a table of {document_count:,} documents", project, config)


def measure_scale(sentences: list[str]) -> Iterator[Measurement]:
    base_config = _MINIMAL_RANKING_CONFIG | {"corpora": {"text": "corpus"}, "models": {"tiny": TINY_MODEL}}
    ranking_config = base_config | {
        "words": {"count": 1000},
        "pairs": [["church", "school"]],
        "sampled_pairs": {"pairs": 100},
    }
    many_permutations_config = ranking_config | {"test": {"permutations": 1_000_000}}
    all_occurrences_config = base_config | {
        "words": {"list": ["that", "church"], "max_occurrences": "all"},
        "pairs": [["that", "church"]],
        "test": {"permutations": 999},
    }
    for copy_count in (1, 10, 100):
        with create_temporary_project() as project:
            word_count = project.write_corpus(sentences, copy_count)
            yield _measure_run(f"the pipeline on {word_count:,} words", project, ranking_config)
            if copy_count == 10:
                yield _measure_run("the same with B = 1,000,000", project, many_permutations_config)
            if copy_count == 100:
                yield _measure_run("one word with no cap", project, all_occurrences_config)


def _time_clean_run(project: BenchmarkProject, config: dict[str, Any]) -> float:
    project.delete_results()
    project.write_config(config)
    return project.time_command("run")


def _measure_run(name: str, project: BenchmarkProject, config: dict[str, Any]) -> Measurement:
    """Return the time, job count and peak memory of a run that reuses the project's existing results."""
    project.write_config(config)
    project.delete_job_benchmarks()
    seconds = project.time_command("run")
    jobs = project.read_job_benchmarks()
    largest_job = jobs.loc[jobs["max_rss"].idxmax()]
    remark = f"{len(jobs)} jobs, the largest {largest_job['max_rss']:,.0f} MB ({largest_job['rule']})"
    return Measurement(name, seconds, remark=remark)


def _describe_peak_memory(project: BenchmarkProject) -> str:
    max_rss = project.read_job_benchmarks()["max_rss"].max()
    return f"the largest job {max_rss:,.0f} MB"


def _read_encoder_measurement(project: BenchmarkProject, total_seconds: float) -> Measurement:
    use_count, encoder_seconds = project.read_embedding_totals()
    remark = f"{encoder_seconds / total_seconds:.0%}; {use_count:,} uses"
    return Measurement("of that, in the encoder", encoder_seconds, remark=remark)
