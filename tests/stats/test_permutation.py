"""The permutation tests and their random labels, against direct implementations of the definitions."""

import math
from itertools import combinations

import numpy as np
import pytest
import torch
from helpers import make_embeddings, normalize_rows
from scipy import stats

from wordbreadth import compare, compare_pairs
from wordbreadth.stats import aligned
from wordbreadth.stats import labels as labels_module
from wordbreadth.stats.labels import generate_label_blocks
from wordbreadth.stats.pool import PooledSample

CPU = torch.device("cpu")


def compute_reference_log_breadth(means):
    """Return log(1/kappa) for each mean vector along the last axis."""
    length = np.linalg.norm(means, axis=-1)
    dimension = means.shape[-1]
    return -np.log(length * (dimension - length**2) / (1 - length**2))


def build_householder_matrix(x, y):
    """Return the matrix H that maps the mean direction of the unit vectors `x` to that of `y`."""
    axis = normalize_rows(normalize_rows(x.mean(axis=0)) - normalize_rows(y.mean(axis=0)))
    return np.eye(len(axis)) - 2 * np.outer(axis, axis)


def pool_rows(x, y, method):
    """Return the pooled unit vectors as in the paper's Algorithm 1, with the matrix H formed explicitly."""
    x = normalize_rows(x)
    y = normalize_rows(y)
    if method == "householder":
        x = x @ build_householder_matrix(x, y)
    return np.concatenate([x, y])


def compute_reference_statistics(pooled_rows, labels):
    """Return T for each row of `labels`, in which 1 assigns a pooled row to X."""
    weights_x = np.asarray(labels, float)
    weights_y = 1 - weights_x
    means_x = weights_x @ pooled_rows / weights_x.sum(axis=-1, keepdims=True)
    means_y = weights_y @ pooled_rows / weights_y.sum(axis=-1, keepdims=True)
    return compute_reference_log_breadth(means_x) - compute_reference_log_breadth(means_y)


def generate_labels(seed, n_x, n_y, permutations):
    """Return all label blocks as one array."""
    return torch.cat(list(generate_label_blocks(seed, n_x, n_y, permutations, CPU))).numpy()


@pytest.mark.parametrize("method", ["naive", "householder"])
@pytest.mark.parametrize("alternative", ["greater", "less", "two-sided"])
@pytest.mark.parametrize(("n_x", "n_y"), [(5, 5), (4, 7), (8, 3)])
def test_pvalue_matches_exact_enumeration(method, alternative, n_x, n_y):
    rng = np.random.default_rng([n_x, n_y])
    x = make_embeddings(rng, n_x, 4, 0.7)
    y = make_embeddings(rng, n_y, 4, 0.5)
    row_indices = range(n_x + n_y)
    labels = [np.isin(row_indices, subset) for subset in combinations(row_indices, n_x)]
    null_distribution = compute_reference_statistics(pool_rows(x, y, method), labels)
    observed = null_distribution[0]
    greater = np.mean(null_distribution >= observed - 1e-12)
    less = np.mean(null_distribution <= observed + 1e-12)
    smaller_tail = min(greater, less)
    exact_pvalues = {"greater": greater, "less": less, "two-sided": min(1, 2 * smaller_tail)}

    result = compare(x, y, method=method, alternative=alternative, permutations=100_000)
    assert result.statistic == pytest.approx(observed, abs=1e-10)
    assert result.pvalue == pytest.approx(exact_pvalues[alternative], abs=9 * np.sqrt(smaller_tail / 100_000))


def test_pvalue_matches_scipy():
    rng = np.random.default_rng(1)
    x = make_embeddings(rng, 30, noise=0.54)
    y = make_embeddings(rng, 45)
    pooled_rows = pool_rows(x, y, "householder")

    def compute_statistic(x_indices, y_indices, axis):
        mean_x = pooled_rows[x_indices].mean(axis=-2)
        mean_y = pooled_rows[y_indices].mean(axis=-2)
        return compute_reference_log_breadth(mean_x) - compute_reference_log_breadth(mean_y)

    row_indices = (np.arange(30), np.arange(30, 75))
    expected = stats.permutation_test(row_indices, compute_statistic, n_resamples=20_000, batch=2000, rng=rng)
    assert 0.02 < expected.pvalue < 0.98
    assert compare(x, y, method="householder", permutations=20_000).pvalue == pytest.approx(expected.pvalue, abs=0.03)


@pytest.mark.parametrize("seed", range(150))
def test_screened_count_equals_brute_force_count_on_same_labels(seed):
    rng = np.random.default_rng(seed)
    dimension = rng.choice([2, 3, 16, 200])
    n_x = int(rng.choice([2, 3, 6, 40, 150]))
    n_y = int(rng.integers(2, 100)) if seed % 3 == 0 else n_x
    noise = rng.choice([0.01, 0.1, 0.5, 1.2, 5])  # from an MRL near 1, through the minimum slope, to an MRL near 0
    x = make_embeddings(rng, n_x, dimension, noise)
    y = make_embeddings(rng, n_y, dimension, noise * rng.uniform(0.85, 1.15))
    if seed % 4 == 0:  # one dominant component makes the bound on |W| nearly tight
        x[:, 0] += noise * rng.choice([-1, 1], n_x)
        y[:, 0] += noise * rng.choice([-1, 1], n_y)
    if seed % 5 == 0:
        x = x.astype(np.float32)
        y = y.astype(np.float32)
    method = "naive" if seed % 2 == 0 else "householder"

    pooled_rows = pool_rows(x, y, method)
    observed = compute_reference_statistics(pooled_rows, np.arange(n_x + n_y) < n_x)
    null_distribution = compute_reference_statistics(pooled_rows, generate_labels(seed, n_x, n_y, 3000))
    for alternative, sign in (("greater", 1), ("less", -1)):
        expected_count = np.sum(sign * (null_distribution - observed) >= -1e-9)
        result = compare(x, y, method=method, alternative=alternative, permutations=3000, seed=seed)
        assert round(result.pvalue * 3001) - 1 == expected_count


def test_screening_decides_most_permutations(monkeypatch):
    undecided_counts = []
    compute_sum_norms = PooledSample.compute_sum_norms

    def record_undecided_count(sample, labels):
        undecided_counts.append(len(labels))
        return compute_sum_norms(sample, labels)

    monkeypatch.setattr(PooledSample, "compute_sum_norms", record_undecided_count)
    rng = np.random.default_rng(0)
    compare(
        make_embeddings(rng, 100, 128, 0.505), make_embeddings(rng, 100, 128), method="householder", permutations=5000
    )
    assert 0 < sum(undecided_counts) < 250


@pytest.mark.parametrize(("n_x", "n_y"), [(3, 3), (2, 6), (7, 2), (1, 300)])
def test_labels_are_uniform_over_subsets(n_x, n_y):
    labels = generate_labels(5, n_x, n_y, 40_000)
    assert set(labels.sum(axis=1)) == {n_x}
    assert set(np.unique(labels)) == {0, 1}
    _, subset_counts = np.unique(labels, axis=0, return_counts=True)
    assert len(subset_counts) == math.comb(n_x + n_y, n_x)
    assert stats.chisquare(subset_counts).pvalue > 0.001


def test_labels_of_large_samples_are_balanced_and_uncorrelated():
    labels = generate_labels(0, 150, 400, 20_000)
    assert set(labels.sum(axis=1)) == {150}
    expected_distribution = stats.hypergeom(550, 150, 275)
    for half_labels in (labels[:, :275], labels[:, ::2]):
        counts = half_labels.sum(axis=1)
        assert counts.mean() == pytest.approx(expected_distribution.mean(), abs=0.15)
        assert counts.var() == pytest.approx(expected_distribution.var(), rel=0.04)


def test_labels_depend_only_on_seed_and_sample_sizes(monkeypatch):
    expected = generate_labels(1, 20, 30, 500)
    assert (generate_labels(2, 20, 30, 500) != expected).any()
    monkeypatch.setitem(labels_module._MAX_BLOCK_ELEMENTS, "cpu", 2000)
    assert (generate_labels(1, 20, 30, 700)[:500] == expected).all()


@pytest.mark.parametrize("method", ["naive", "householder", "crossfit", "document"])
def test_pvalue_does_not_depend_on_other_pairs(method):
    rng = np.random.default_rng(3)
    embeddings = {word: make_embeddings(rng, size) for word, size in enumerate([20, 20, 20, 20, 31, 12])}
    pairs = list(combinations(embeddings, 2))
    table = compare_pairs(embeddings, pairs, method=method, permutations=999)
    assert list(zip(table["x"], table["y"], strict=True)) == pairs
    expected = [compare(embeddings[x], embeddings[y], method=method, permutations=999).pvalue for x, y in pairs]
    assert table["pvalue"].tolist() == expected


@pytest.mark.parametrize(("max_batch_elements", "expected_batch_count"), [(1, 15), (1400, 6), (2600, 1)])
def test_batches_are_filled_up_to_memory_limit(monkeypatch, max_batch_elements, expected_batch_count):
    rng = np.random.default_rng(3)
    embeddings = {word: make_embeddings(rng, 20, 16) for word in range(6)}
    elements_per_word = 20 * 16
    pairs = list(combinations(embeddings, 2))
    expected = compare_pairs(embeddings, pairs, method="householder", permutations=99)
    batch_word_counts = []
    count_tails = aligned.count_tails

    def record_word_count(samples, label_blocks):
        batch_words = {sample.x for sample in samples} | {sample.y for sample in samples}
        batch_word_counts.append(len(batch_words))
        return count_tails(samples, label_blocks)

    monkeypatch.setattr(aligned, "count_tails", record_word_count)
    monkeypatch.setattr(aligned, "_MAX_BATCH_ELEMENTS", max_batch_elements)
    assert compare_pairs(embeddings, pairs, method="householder", permutations=99).equals(expected)
    assert len(batch_word_counts) == expected_batch_count
    assert max(batch_word_counts) <= max(2, max_batch_elements // elements_per_word)


def test_crossfit_fits_on_one_half_and_tests_on_other_half():
    rng = np.random.default_rng(4)
    x = normalize_rows(make_embeddings(rng, 20))
    y = normalize_rows(make_embeddings(rng, 20))
    train_indices, test_indices = np.split(np.random.default_rng(7).permutation(20), 2)
    reflection = build_householder_matrix(x[train_indices], y[train_indices])
    pooled_rows = np.concatenate([x[test_indices] @ reflection, y[test_indices]])
    observed = compute_reference_statistics(pooled_rows, np.arange(20) < 10)
    null_distribution = compute_reference_statistics(pooled_rows, generate_labels(7, 10, 10, 999))
    expected_count = np.sum(null_distribution >= observed - 1e-9)

    result = compare(x, y, method="crossfit", alternative="greater", permutations=999, seed=7)
    assert result.pvalue == (1 + expected_count) / 1000


def test_result_is_unchanged_under_autocast():
    rng = np.random.default_rng(5)
    x = make_embeddings(rng, 150, 256)
    y = make_embeddings(rng, 200, 256)
    expected = compare(x, y, method="householder")
    with torch.autocast("cpu"):
        assert compare(x, y, method="householder") == expected
