"""A temporary project directory in which the end-to-end benchmarks run the command line."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wordbreadth.stats.baselines import measure_seconds
from wordbreadth.storage.paths import BENCHMARKS_DIRECTORY, LOGS_DIRECTORY, PROJECT_STORE, RESULTS_DIRECTORY

TINY_MODEL = "google/bert_uncased_L-2_H-128_A-2"

_SENTENCES_PER_FILE = 500
_EMBEDDING_LOG_PATTERN = re.compile(r"Embedded ([\d,]+) uses in ([\d.]+) s")


@dataclass(frozen=True)
class BenchmarkProject:
    directory: Path

    @property
    def corpus_directory(self) -> Path:
        return self.directory / "corpus"

    def write_config(self, config: dict[str, Any]) -> None:
        (self.directory / "config.yaml").write_text(json.dumps(config))

    def write_corpus(self, sentences: list[str], copy_count: int) -> int:
        """Write `copy_count` copies of `sentences`, dated over ten years, and return the total word count.

        Every copy but the first is shuffled, and has a synthetic word in each sentence.
        """
        self.corpus_directory.mkdir()
        rng = np.random.default_rng(0)
        for copy_index in range(copy_count):
            word_ids = rng.zipf(1.3, len(sentences)) % 10_000
            lines = sentences
            if copy_index > 0:
                lines = [
                    sentence.replace(" ", f" w{word_id}x{copy_index} ", 1)
                    for sentence, word_id in zip(sentences, word_ids, strict=True)
                ]
                lines = [lines[index] for index in rng.permutation(len(lines))]
            for file_index, start in enumerate(range(0, len(lines), _SENTENCES_PER_FILE)):
                year = 2000 + file_index % 10
                path = self.corpus_directory / f"{year}-{copy_index}x{file_index}.txt"
                path.write_text("\n".join(lines[start : start + _SENTENCES_PER_FILE]), "utf-8")
        original_word_count = sum(len(sentence.split()) for sentence in sentences)
        synthetic_word_count = (copy_count - 1) * len(sentences)
        return copy_count * original_word_count + synthetic_word_count

    def time_command(self, *arguments: str, repeat_count: int = 1) -> float:
        """Return the minimum time in seconds of `repeat_count` runs of `wordbreadth` with `arguments`."""
        # Commands prefer a project's store, so they start with an empty cache and leave the user's cache unchanged.
        (self.directory / PROJECT_STORE.models).mkdir(parents=True, exist_ok=True)
        command = [sys.executable, "-m", "wordbreadth", *arguments]
        return measure_seconds(
            lambda: subprocess.run(command, cwd=self.directory, check=True, capture_output=True), repeat_count
        )

    def delete_results(self) -> None:
        if (self.directory / RESULTS_DIRECTORY).exists():
            shutil.rmtree(self.directory / RESULTS_DIRECTORY)

    def delete_job_benchmarks(self) -> None:
        for path in (self.directory / BENCHMARKS_DIRECTORY).rglob("*.tsv"):
            path.unlink()

    def read_job_benchmarks(self) -> pd.DataFrame:
        """Return Snakemake's benchmark record of each job, with a `rule` column."""
        benchmarks_directory = self.directory / BENCHMARKS_DIRECTORY
        tables = []
        for path in benchmarks_directory.rglob("*.tsv"):
            rule_name = Path(path.relative_to(benchmarks_directory).parts[0]).stem
            tables.append(pd.read_csv(path, sep="\t").assign(rule=rule_name))
        return pd.concat(tables, ignore_index=True)

    def read_embedding_totals(self) -> tuple[int, float]:
        """Return the count of embedded uses and the seconds spent in the encoder, according to the logs."""
        logs = "".join(path.read_text("utf-8") for path in (self.directory / LOGS_DIRECTORY).rglob("*.log"))
        use_counts, durations = zip(*_EMBEDDING_LOG_PATTERN.findall(logs), strict=True)
        return sum(int(count.replace(",", "")) for count in use_counts), sum(map(float, durations))


@contextmanager
def create_temporary_project() -> Iterator[BenchmarkProject]:
    with tempfile.TemporaryDirectory() as directory_name:
        yield BenchmarkProject(Path(directory_name))
