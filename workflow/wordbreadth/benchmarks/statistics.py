"""Benchmark the statistical tests against the paper's matrix multiplication (GEMM) test and other libraries."""

from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from itertools import combinations
from typing import Any

import numpy as np
import torch
from scipy import spatial, stats

from wordbreadth.benchmarks.inputs import WordEmbeddings
from wordbreadth.benchmarks.measurement import Measurement
from wordbreadth.stats.baselines import count_by_gemm, generate_argsort_signs, measure_seconds, pool_aligned_rows
from wordbreadth.stats.comparison import compare, compare_pairs
from wordbreadth.stats.labels import generate_label_blocks

_PERMUTATION_COUNT = 20_000
_LIBRARY_PERMUTATION_COUNT = 500  # the times of other libraries are extrapolated from this count
_PAIR_COUNT = 320
_VERIFIED_PAIR_COUNT = 8
_GEMM_BASELINE_NAME = "paper's GEMM"

SamplePair = tuple[np.ndarray, np.ndarray]


def measure_tests(embeddings: WordEmbeddings, device: torch.device) -> Iterator[Measurement]:
    rng = np.random.default_rng(0)
    word_count, use_count, dimension = embeddings.vectors.shape
    word_pairs = rng.permutation(list(combinations(range(word_count), 2)))[:_PAIR_COUNT]

    def sample_vectors(word: int, sample_size: int) -> np.ndarray:
        return embeddings.vectors[word, rng.permutation(use_count)[:sample_size]]

    shared_samples = [vectors[:200] for vectors in embeddings.vectors]
    pairs = [(shared_samples[first], shared_samples[second]) for first, second in word_pairs]
    yield _measure_pairs("n = m = 200, among 40 words", pairs, device)

    pairs = [(sample_vectors(first, 200), sample_vectors(second, 200)) for first, second in word_pairs]
    yield _measure_pairs("n = m = 200, no sample used twice", pairs, device)

    pairs = []
    for word, _ in word_pairs:
        first_half, second_half = np.split(sample_vectors(word, 400), 2)
        pairs.append((first_half, second_half))
    yield _measure_pairs("n = m = 200, no sample used twice, all true nulls", pairs, device)

    small_samples = [vectors[:150] for vectors in embeddings.vectors]
    full_samples = list(embeddings.vectors)
    pairs = [(small_samples[first], full_samples[second]) for first, second in word_pairs]
    yield _measure_pairs("150 against 400", pairs, device)

    for x, y in (shared_samples[:2], embeddings.large[:2]):
        measurement = _measure_single_pair(x, y, device)
        yield measurement
        yield from _measure_other_libraries(x, y, measurement.seconds)

    if device.type == "cuda":
        # The paper's case: an isometry maps the vectors to 1,024 dimensions.
        isometry = np.linalg.qr(rng.normal(size=(1024, dimension))).Q.T.astype(np.float32)
        samples = [embeddings.large[word % 2, rng.permutation(2000)[:1000]] @ isometry for word in range(word_count)]
        yield _measure_single_pair(samples[0], samples[1], device)
        pairs = [(samples[first], samples[second]) for first, second in word_pairs]
        yield _measure_pairs("n = m = 1,000, d = 1,024", pairs, device)

    yield _measure_document_test(embeddings, rng)


def _measure_pairs(description: str, pairs: list[SamplePair], device: torch.device) -> Measurement:
    """Return the time per pair of `compare_pairs`. Pairs that contain the same array object share that sample."""
    samples = {id(sample): sample for pair in pairs for sample in pair}
    key_pairs = [(id(x), id(y)) for x, y in pairs]
    run_tests = partial(compare_pairs, samples, key_pairs, **_build_test_options(device))
    pvalues = run_tests()["pvalue"]
    match_count = 0
    for index in np.argsort(np.abs(pvalues - 0.5))[:_VERIFIED_PAIR_COUNT]:
        x, y = pairs[index]
        if _has_same_count_as_gemm(x, y, pvalues[index], device):
            match_count += 1
    baseline_seconds = _time_gemm_test(*pairs[0], device)
    return Measurement(
        name=f"`compare_pairs`, a pair of {len(pairs)}: {description}",
        seconds=measure_seconds(run_tests, 3) / len(pairs),
        baseline_name=_GEMM_BASELINE_NAME,
        baseline_seconds=baseline_seconds,
        remark=f"same count on {match_count} of {_VERIFIED_PAIR_COUNT} checked",
    )


def _measure_single_pair(x: np.ndarray, y: np.ndarray, device: torch.device) -> Measurement:
    run_test = partial(compare, x, y, **_build_test_options(device))
    has_same_count = _has_same_count_as_gemm(x, y, run_test().pvalue, device)
    return Measurement(
        name=f"one `compare`, n = m = {len(x):,}, d = {x.shape[1]:,}",
        seconds=measure_seconds(run_test, 3),
        baseline_name=_GEMM_BASELINE_NAME,
        baseline_seconds=_time_gemm_test(x, y, device),
        remark="same count" if has_same_count else "DIFFERENT COUNT",
    )


def _measure_other_libraries(x: np.ndarray, y: np.ndarray, compare_seconds: float) -> Iterator[Measurement]:
    pooled_vectors = pool_aligned_rows(x, y)
    extrapolation_factor = _PERMUTATION_COUNT / _LIBRARY_PERMUTATION_COUNT
    remark = f"extrapolated from {_LIBRARY_PERMUTATION_COUNT} permutations"

    def compute_statistic(x_rows: np.ndarray, y_rows: np.ndarray) -> np.floating:
        return np.linalg.norm(pooled_vectors[y_rows].mean(0)) - np.linalg.norm(pooled_vectors[x_rows].mean(0))

    group_rows = np.split(np.arange(len(pooled_vectors)), [len(x)])
    run_scipy = partial(
        stats.permutation_test, group_rows, compute_statistic, n_resamples=_LIBRARY_PERMUTATION_COUNT, vectorized=False
    )
    scipy_seconds = measure_seconds(run_scipy) * extrapolation_factor
    yield Measurement("the same", compare_seconds, "SciPy permutation_test", scipy_seconds, remark)

    if find_spec("skbio"):
        from skbio.stats.distance import DistanceMatrix, permdisp

        distances = DistanceMatrix(spatial.distance.pdist(pooled_vectors))
        group_labels = [0] * len(x) + [1] * len(y)
        run_permdisp = partial(permdisp, distances, group_labels, test="centroid", warn_neg_eigval=False)
        setup_seconds = measure_seconds(partial(run_permdisp, permutations=0))
        total_seconds = measure_seconds(partial(run_permdisp, permutations=_LIBRARY_PERMUTATION_COUNT))
        permdisp_seconds = setup_seconds + (total_seconds - setup_seconds) * extrapolation_factor
        yield Measurement("the same", compare_seconds, "scikit-bio permdisp", permdisp_seconds, remark)


def _measure_document_test(embeddings: WordEmbeddings, rng: np.random.Generator) -> Measurement:
    word_count, use_count, _ = embeddings.vectors.shape
    samples = {}
    documents = {}
    for index in range(2000):
        word = index % word_count
        rows = rng.permutation(use_count)[:200]
        samples[f"w{index}"] = embeddings.vectors[word, rows]
        documents[f"w{index}"] = embeddings.documents[word, rows]
    key_pairs = list(combinations(samples, 2))
    seconds = measure_seconds(partial(compare_pairs, samples, key_pairs, documents=documents))
    return Measurement("`document`, all pairs of 2,000 samples of 200", seconds, remark=f"{len(key_pairs):,} pairs")


def _build_test_options(device: torch.device) -> dict[str, Any]:
    return {
        "method": "householder",
        "alternative": "greater",
        "permutations": _PERMUTATION_COUNT,
        "device": str(device),
    }


def _time_gemm_test(x: np.ndarray, y: np.ndarray, device: torch.device) -> float:
    def run_test() -> int:
        signs = generate_argsort_signs(len(x), len(y), _PERMUTATION_COUNT, device)
        return count_by_gemm(x, y, signs, device)

    return measure_seconds(run_test, 3)


def _has_same_count_as_gemm(x: np.ndarray, y: np.ndarray, pvalue: float, device: torch.device) -> bool:
    """Return whether the GEMM test, on the same permutations, gives the exceedance count that `pvalue` implies."""
    label_blocks = generate_label_blocks(0, len(x), len(y), _PERMUTATION_COUNT, device)
    signs = (2 * labels - 1 for labels in label_blocks)
    exceedance_count = round(pvalue * (_PERMUTATION_COUNT + 1)) - 1
    return count_by_gemm(x, y, signs, device, torch.float64) == exceedance_count
