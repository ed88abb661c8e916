"""The paper's Table 4: the time to test one pair, one permutation at a time and in batches."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from wordbreadth.config.base import PermutationCount
from wordbreadth.errors import InputError
from wordbreadth.evaluation.experiments.base import ExperimentJob, RankingExperiment

if TYPE_CHECKING:
    from wordbreadth.embedding.store.vocabulary import EmbeddedVocabulary


class Timing(RankingExperiment):
    COLUMNS = [
        "implementation",
        "device",
        "threads",
        "n",
        "dimension",
        "permutations",
        "ms_per_permutation",
        "total_ms",
        "speed_up",
    ]
    RULE = "test_timing"
    USES_THREADS = True

    gap: PositiveInt = 50
    permutations: PermutationCount = 20_000

    def run(self, job: ExperimentJob) -> pd.DataFrame:
        import torch

        from wordbreadth.hardware import choose_device
        from wordbreadth.stats.baselines import count_by_gemm, count_by_loop, generate_argsort_signs, measure_seconds
        from wordbreadth.stats.comparison import compare

        x, y = _read_largest_pair(job.open_ranking(), self.gap)
        size, dimension = x.shape

        def run_batched(device: torch.device) -> None:
            count_by_gemm(x, y, generate_argsort_signs(size, size, self.permutations, device), device)

        def run_screened(device: torch.device) -> None:
            compare(x, y, method="householder", permutations=self.permutations, device=str(device))

        rows = [("per-permutation loop", "CPU", measure_seconds(partial(count_by_loop, x, y, self.permutations)))]
        for device in dict.fromkeys([torch.device("cpu"), choose_device(job.store.device_options.device)]):
            device_name = torch.cuda.get_device_name(device) if device.type == "cuda" else "CPU"
            batched_seconds = measure_seconds(partial(run_batched, device), repeats=2)
            screened_seconds = measure_seconds(partial(run_screened, device), repeats=2)
            rows.append(("batched, as in the paper", device_name, batched_seconds))
            rows.append(("batched and screened", device_name, screened_seconds))
        table = pd.DataFrame(rows, columns=["implementation", "device", "seconds"])
        return table.assign(
            n=size, dimension=dimension, permutations=self.permutations, threads=torch.get_num_threads()
        )

    def summarize(self, results: pd.DataFrame) -> pd.DataFrame:
        total_ms = 1000 * results["seconds"]
        table = results.assign(
            total_ms=total_ms, ms_per_permutation=total_ms / self.permutations, speed_up=total_ms.iloc[0] / total_ms
        )
        return table[self.COLUMNS]


def _read_largest_pair(vocabulary: EmbeddedVocabulary, gap: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the vectors of the pair `gap` ranks apart that is largest when truncated to equal sizes."""
    words = vocabulary.ranking.dropna(subset="mrl_rank").sort_values("mrl_rank")
    if len(words) < 2:
        raise InputError(f"the timing experiment needs 2 ranked words; found {len(words)}")
    gap = min(gap, len(words) - 1)
    occurrences = words["occurrences"].to_numpy()
    pair_sizes = np.minimum(occurrences[:-gap], occurrences[gap:])
    index = pair_sizes.argmax()
    x, y = vocabulary.read_words(words["word"].iloc[[index, index + gap]], int(pair_sizes[index])).values()
    return x.vectors, y.vectors


EXPERIMENT = Timing
