"""Group contrasts, slopes, shifts and clustering, tested against their definitions and on simulated data."""

import numpy as np
import pytest
import torch
from helpers import make_embeddings, normalize_rows
from scipy import stats

from wordbreadth import compare
from wordbreadth.stats.breadth import Embeddings, estimate_spread
from wordbreadth.stats.clustering import cluster_vectors
from wordbreadth.stats.contrast import LinearModel
from wordbreadth.stats.shift import estimate_shift

SLOPE_CONTRAST = np.array([0.0, 1.0])


def fit_linear_model(cell_vectors, cell_documents, design, documents_per_cluster=1):
    """Fit a model with one cell per array of vectors. Consecutive integer document ids form the clusters."""
    spreads = []
    clusters = []
    for vectors, document_ids in zip(cell_vectors, cell_documents, strict=True):
        spread = estimate_spread(Embeddings(vectors), document_ids, min_documents=3)
        spreads.append(spread)
        clusters.append(spread.documents.astype(int) // documents_per_cluster)
    return LinearModel(spreads, clusters, np.array(design, float))


def sample_unit_vectors(rng, center, size, noise):
    """Return `size` normalized Gaussian vectors with the mean `center`."""
    dimension = len(center)
    return normalize_rows(center + noise * rng.normal(size=(size, dimension)) / dimension**0.5)


def estimate_unstratified_shift(x, y, clusters, **options):
    """Estimate the shift between `x` and `y`, with all rows in one stratum and one form."""
    sides = np.repeat([0, 1], [len(x), len(y)])
    strata = forms = np.zeros(len(sides), int)
    return estimate_shift(Embeddings(np.concatenate([x, y])), sides, clusters, strata, forms, **options)


@pytest.mark.parametrize("y_id_offset", [0, 6, 100])
def test_two_group_contrast_equals_document_test(y_id_offset):
    rng = np.random.default_rng(0)
    x = make_embeddings(rng, 40, noise=0.55)
    y = make_embeddings(rng, 55)
    documents = (rng.integers(0, 12, 40), rng.integers(0, 15, 55) + y_id_offset)
    estimate = fit_linear_model([x, y], documents, np.eye(2)).estimate(np.array([1.0, -1.0]))
    for alternative in ("two-sided", "greater", "less"):
        expected = compare(x, y, documents=documents, alternative=alternative)
        assert estimate.compute_pvalue(alternative) == pytest.approx(expected.pvalue)
    assert np.exp(estimate.compute_interval(0.95)) == pytest.approx([expected.effect_low, expected.effect_high])


def test_document_ids_may_be_torch_scalars():
    rng = np.random.default_rng(0)
    x = make_embeddings(rng, 40)
    y = make_embeddings(rng, 40)
    document_ids = torch.arange(40) // 4
    expected = compare(x, y, documents=(document_ids.tolist(), document_ids.tolist()))
    assert expected != compare(x, y)

    scalar_ids = list(document_ids)
    tuple_ids = [(document_id, "a") for document_id in document_ids]
    assert compare(x, y, documents=(scalar_ids, scalar_ids)) == expected
    assert compare(x, y, documents=(tuple_ids, tuple_ids)) == expected


def test_spread_pairs_only_occurrences_of_same_form():
    rng = np.random.default_rng(0)
    vectors = normalize_rows(np.concatenate([make_embeddings(rng, 30), make_embeddings(rng, 10)]))
    document_ids = rng.integers(0, 9, 40)
    forms = np.arange(40) >= 30
    form_sizes = np.where(forms, 10, 30)
    weights = (document_ids[:, None] != document_ids) * (forms[:, None] == forms) / form_sizes
    expected = 1 - np.average(vectors @ vectors.T, weights=weights)

    embeddings = Embeddings(vectors)
    assert np.exp(estimate_spread(embeddings, document_ids, forms).log_value) == pytest.approx(expected)
    assert np.exp(estimate_spread(embeddings, document_ids).log_value) > 1.5 * expected


def test_slope_controls_type_i_error_with_one_speaker_per_period():
    rng = np.random.default_rng(0)
    center = np.eye(16)[0]
    design = np.column_stack([np.ones(10), np.arange(10)])
    cell_documents = [10 * period + np.arange(30) % 6 for period in range(10)]
    speaker_pvalues = []
    document_pvalues = []
    for _ in range(300):
        cell_vectors = [sample_unit_vectors(rng, center, 30, 0.5 * np.exp(0.1 * rng.normal())) for _ in range(10)]
        speaker_model = fit_linear_model(cell_vectors, cell_documents, design, documents_per_cluster=10)
        document_model = fit_linear_model(cell_vectors, cell_documents, design)
        speaker_pvalues.append(speaker_model.estimate(SLOPE_CONTRAST).compute_pvalue())
        document_pvalues.append(document_model.estimate(SLOPE_CONTRAST).compute_pvalue())
    assert 0.01 <= np.mean(np.array(speaker_pvalues) <= 0.05) <= 0.07
    assert np.mean(np.array(document_pvalues) <= 0.05) > 0.15


def test_slope_equals_regression_slope_of_log_spreads():
    rng = np.random.default_rng(0)
    years = np.arange(1900, 1960, 10)
    cell_vectors = [make_embeddings(rng, 40, noise=0.3 + period / 20) for period in range(6)]
    is_off_diagonal = ~np.eye(40, dtype=bool)
    log_spreads = []
    for vectors in cell_vectors:
        cosines = normalize_rows(vectors) @ normalize_rows(vectors).T
        log_spreads.append(np.log(1 - cosines[is_off_diagonal].mean()))

    design = np.column_stack([np.ones(6), years - 1930])
    slope = fit_linear_model(cell_vectors, [np.arange(40)] * 6, design).estimate(SLOPE_CONTRAST)
    assert slope.value == pytest.approx(stats.linregress(years, log_spreads).slope)
    assert slope.compute_pvalue() < 1e-6


def test_shift_equals_relative_excess_distance_between_sides():
    rng = np.random.default_rng(0)
    x = normalize_rows(make_embeddings(rng, 30))
    y = normalize_rows(make_embeddings(rng, 20))
    clusters = rng.integers(0, 14, 50)
    vectors = np.concatenate([x, y])
    distances = 1 - vectors @ vectors.T
    is_y = np.arange(50) >= 30

    def compute_mean_distance(row_mask, column_mask):
        return distances[(clusters[:, None] != clusters) & row_mask[:, None] & column_mask].mean()

    between_distance = compute_mean_distance(is_y, ~is_y)
    within_distance = (compute_mean_distance(is_y, is_y) + compute_mean_distance(~is_y, ~is_y)) / 2
    shift = estimate_unstratified_shift(x, y, clusters)
    assert shift.value == pytest.approx(between_distance / within_distance - 1)
    assert 0 < shift.low < shift.value < shift.high
    assert shift.pvalue < 0.01


def test_shift_is_unbiased_and_controls_type_i_error_in_small_samples():
    rng = np.random.default_rng(0)
    center = np.eye(16)[0]
    clusters = np.arange(60) // 3
    shifts = []
    for _ in range(300):
        cluster_centers = sample_unit_vectors(rng, center, 20, 0.5)
        vectors = normalize_rows(cluster_centers.repeat(3, axis=0) + 0.05 * rng.normal(size=(60, 16)))
        shifts.append(estimate_unstratified_shift(vectors[:15], vectors[15:], clusters, permutations=199))
    assert abs(np.mean([shift.value for shift in shifts])) < 0.01
    assert 0.02 <= np.mean([shift.pvalue <= 0.05 for shift in shifts]) <= 0.08


def test_shift_interval_covers_population_value():
    rng = np.random.default_rng(0)
    center_x, center_y = normalize_rows([np.r_[1, np.zeros(15)], np.r_[1, 0.3, np.zeros(14)]])
    mean_x = sample_unit_vectors(rng, center_x, 50_000, 0.5).mean(axis=0)
    mean_y = sample_unit_vectors(rng, center_y, 50_000, 0.5).mean(axis=0)
    population_shift = (1 - mean_x @ mean_y) / (1 - (mean_x @ mean_x + mean_y @ mean_y) / 2) - 1

    is_covered = []
    for _ in range(200):
        x = sample_unit_vectors(rng, center_x, 40, 0.5)
        y = sample_unit_vectors(rng, center_y, 40, 0.5)
        shift = estimate_unstratified_shift(x, y, np.arange(80), permutations=99)
        is_covered.append(shift.low < population_shift < shift.high)
    assert np.mean(is_covered) >= 0.9


def test_clusters_are_recovered_and_labeled_by_decreasing_size():
    rng = np.random.default_rng(0)
    sizes = [20, 50, 30]
    clusters = [sample_unit_vectors(rng, np.eye(16)[index], size, 0.4) for index, size in enumerate(sizes)]
    labels, _ = cluster_vectors(np.concatenate(clusters))
    assert labels.tolist() == np.repeat([2, 0, 1], sizes).tolist()
