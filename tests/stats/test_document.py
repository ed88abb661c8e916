"""The `document` test, against a brute-force jackknife and on simulated data."""

import numpy as np
import pandas as pd
import pytest
from helpers import make_embeddings, normalize_rows
from scipy import stats

from wordbreadth import compare
from wordbreadth.stats import breadth
from wordbreadth.stats.breadth import Embeddings, compute_log_breadth, estimate_spread


def compute_log_spread(vectors, document_ids):
    """Return the log of the mean cosine distance between rows in different documents, by brute force."""
    cosines = normalize_rows(vectors) @ normalize_rows(vectors).T
    return np.log(1 - cosines[document_ids[:, None] != document_ids].mean())


def compute_influence(vectors, document_ids):
    """Return each document's jackknife influence, indexed by id, by recomputing the log spread without it."""
    unique_ids, document_sizes = np.unique(document_ids, return_counts=True)
    replicates = np.empty(len(unique_ids))
    for index, deleted_id in enumerate(unique_ids):
        is_retained = document_ids != deleted_id
        replicates[index] = compute_log_spread(vectors[is_retained], document_ids[is_retained])
    return pd.Series((replicates - replicates.mean()) * np.sqrt(1 - document_sizes / len(vectors)), unique_ids)


def compute_degrees_of_freedom(document_ids):
    """Return Kish's effective number of documents minus 1."""
    return len(document_ids) ** 2 / (np.bincount(document_ids) ** 2).sum() - 1


def sample_clustered_vectors(rng):
    """Return 20 documents of 5 consecutive, strongly correlated rows."""
    document_centers = normalize_rows(make_embeddings(rng, 20))
    return document_centers.repeat(5, axis=0) + 0.05 * rng.normal(size=(100, 16))


@pytest.mark.parametrize("max_block_elements", [1 << 22, 64])
@pytest.mark.parametrize("y_id_offset", [0, 6, 100])
def test_result_matches_brute_force_jackknife(monkeypatch, max_block_elements, y_id_offset):
    monkeypatch.setattr(breadth, "_MAX_BLOCK_ELEMENTS", max_block_elements)
    rng = np.random.default_rng(0)
    x = make_embeddings(rng, 40, noise=0.55)
    y = make_embeddings(rng, 55)
    ids_x = rng.integers(0, 12, 40)
    ids_y = rng.integers(0, 15, 55) + y_id_offset

    influence_x = compute_influence(x, ids_x)
    influence_y = compute_influence(y, ids_y)
    standard_error = np.linalg.norm(influence_x.sub(influence_y, fill_value=0))
    variance_x = influence_x @ influence_x
    variance_y = influence_y @ influence_y
    denominator = variance_x**2 / compute_degrees_of_freedom(ids_x) + variance_y**2 / compute_degrees_of_freedom(ids_y)
    degrees_of_freedom = (variance_x + variance_y) ** 2 / denominator
    log_ratio = compute_log_spread(x, ids_x) - compute_log_spread(y, ids_y)
    t_statistic = log_ratio / standard_error
    expected_interval = stats.t.interval(0.95, degrees_of_freedom, log_ratio, standard_error)

    result = compare(x, y, documents=(ids_x, ids_y))
    assert result.pvalue == pytest.approx(2 * stats.t.sf(abs(t_statistic), degrees_of_freedom))
    assert np.log([result.effect_low, result.effect_high]) == pytest.approx(expected_interval)
    assert np.sign(result.statistic) == np.sign(log_ratio)
    one_sided_result = compare(x, y, documents=(ids_x, ids_y), alternative="less")
    assert one_sided_result.pvalue == pytest.approx(stats.t.cdf(t_statistic, degrees_of_freedom))


def test_document_test_controls_type_i_error_on_clustered_data_unlike_permutation_test():
    rng = np.random.default_rng(1)
    documents = (np.repeat(np.arange(20), 5), np.repeat(np.arange(20, 40), 5))
    document_pvalues = []
    permutation_pvalues = []
    for _ in range(300):
        x = sample_clustered_vectors(rng)
        y = sample_clustered_vectors(rng)
        document_pvalues.append(compare(x, y, method="document", documents=documents).pvalue)
        permutation_pvalues.append(compare(x, y, method="householder", permutations=199).pvalue)
    assert 0.02 <= np.mean(np.array(document_pvalues) <= 0.05) <= 0.08
    assert np.mean(np.array(permutation_pvalues) <= 0.05) > 0.2


def test_unequal_sample_sizes_bias_neither_breadth_nor_pvalue():
    rng = np.random.default_rng(2)
    large_sample = make_embeddings(rng, 3000)
    population_breadth = estimate_spread(Embeddings(large_sample)).compute_breadth()[0]
    small_samples = [make_embeddings(rng, 6) for _ in range(300)]
    small_embeddings = [Embeddings(sample) for sample in small_samples]

    intervals = [estimate_spread(embeddings).compute_breadth() for embeddings in small_embeddings]
    unbiased_estimates, low, high = np.transpose(intervals)
    plug_in_estimates = [np.exp(compute_log_breadth(embeddings.squared_length, 16)) for embeddings in small_embeddings]
    assert unbiased_estimates.mean() == pytest.approx(population_breadth, rel=0.03)
    assert np.mean(plug_in_estimates) < 0.87 * population_breadth
    assert 0.91 <= np.mean((low < population_breadth) & (population_breadth < high)) <= 0.99
    assert np.mean([compare(sample, large_sample).pvalue <= 0.05 for sample in small_samples]) < 0.09


def test_pvalue_does_not_underflow_to_zero():
    rng = np.random.default_rng(0)
    x = make_embeddings(rng, 5000, noise=1)
    y = make_embeddings(rng, 5000, noise=0.1)
    assert 0 < compare(x, y).pvalue < 1e-200
