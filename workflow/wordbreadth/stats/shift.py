"""The semantic shift of a word between two sides (samples), independent of any change in its breadth.

The shift is the mean distance between uses from different sides, divided by the mean distance between uses from the
same side, minus 1. Only uses from different clusters are paired, so under the null hypothesis its expectation is 0 at
any sample size. Its p-value comes from randomly reassigning whole clusters to sides.

A subcluster is the set of one cluster's uses on one side.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from wordbreadth.stats.breadth import (
    EPSILON,
    Embeddings,
    FloatArray,
    IndexArray,
    NoVerdictError,
    compute_critical_value,
    compute_kish_degrees_of_freedom,
)

MAX_USES = 1000  # per side; the cost is quadratic in the number of uses
_NULL_TIE_TOLERANCE = 1e-12


@dataclass(frozen=True)
class Shift:
    """The estimated shift, its lower and upper confidence limits, and its permutation p-value."""

    value: float
    low: float
    high: float
    pvalue: float


class _PairSums(NamedTuple):
    """Weighted sums over comparable pairs of uses. The matrices have one row and one column per subcluster."""

    centered_cosines: FloatArray  # each cosine minus the mean cosine of its stratum and form
    pair_counts: FloatArray
    mean_distance: float  # over all comparable pairs


def estimate_shift(
    embeddings: Embeddings,
    sides: IndexArray,
    clusters: IndexArray,
    strata: IndexArray,
    forms: IndexArray,
    *,
    permutations: int = 1999,
    seed: int = 0,
    confidence: float = 0.95,
) -> Shift:
    """Estimate the shift between the rows of `embeddings` on side 0 and those on side 1.

    `sides`, `clusters`, `strata` and `forms` have one integer code per row. Uses are paired only within one stratum
    and one form. Raises `NoVerdictError` if deleting one cluster leaves no comparable pair within or between the sides.
    """
    subcluster_keys, row_subclusters = np.unique(2 * clusters + sides, return_inverse=True)
    subcluster_clusters, _ = pd.factorize(subcluster_keys // 2)
    subcluster_sides = subcluster_keys % 2
    subcluster_strata = np.zeros(len(subcluster_keys), np.intp)
    subcluster_strata[row_subclusters] = strata
    row_blocks, _ = pd.factorize(strata * (forms.max() + 1) + forms)
    pair_sums = _sum_pairs_by_subcluster(embeddings, row_subclusters, subcluster_clusters, row_blocks)

    y_weights = subcluster_sides.astype(np.float64)
    x_weights = 1 - y_weights
    observed = _compute_excess_distances(pair_sums, x_weights[None], y_weights[None])[0]

    is_retained = subcluster_clusters != np.arange(subcluster_clusters.max() + 1)[:, None]
    jackknife_replicates = _compute_excess_distances(pair_sums, is_retained * x_weights, is_retained * y_weights)
    if np.isnan(jackknife_replicates).any():
        raise NoVerdictError("has too few comparable uses to measure a shift")
    jackknife_variance = jackknife_replicates.var() * (len(jackknife_replicates) - 1)

    rng = np.random.default_rng(seed)
    permuted_sides = _permute_sides(subcluster_sides, subcluster_clusters, subcluster_strata, permutations, rng)
    null_distribution = _compute_excess_distances(pair_sums, 1 - permuted_sides, permuted_sides)
    null_distribution = null_distribution[~np.isnan(null_distribution)]
    extreme_count = np.sum(null_distribution >= observed - _NULL_TIE_TOLERANCE)
    pvalue = (1 + extreme_count) / (1 + len(null_distribution))

    cluster_sizes = np.bincount(subcluster_clusters[row_subclusters])
    critical_value = compute_critical_value(compute_kish_degrees_of_freedom(cluster_sizes), confidence)
    low, high = _compute_confidence_limits(observed, jackknife_variance, null_distribution.var(), critical_value)

    within_distance = _compute_between_distance(pair_sums, x_weights, y_weights) - observed
    return Shift(observed / within_distance, low / within_distance, high / within_distance, pvalue)


def _sum_pairs_by_subcluster(
    embeddings: Embeddings, row_subclusters: IndexArray, subcluster_clusters: IndexArray, row_blocks: IndexArray
) -> _PairSums:
    """Return the sums over all pairs of rows that are in the same block and in different clusters.

    A block is one (stratum, form) combination. A pair has the weight 1 / (row count of its block).
    """
    is_cross_cluster = subcluster_clusters[:, None] != subcluster_clusters
    centered_cosines = np.zeros(is_cross_cluster.shape)
    pair_counts = np.zeros(is_cross_cluster.shape)
    total_distance = 0.0
    for block in range(row_blocks.max() + 1):
        row_indices = np.flatnonzero(row_blocks == block)
        row_count = len(row_indices)
        subclusters, subcluster_codes = np.unique(row_subclusters[row_indices], return_inverse=True)
        submatrix = np.ix_(subclusters, subclusters)
        subcluster_sizes = np.bincount(subcluster_codes)
        block_pair_counts = np.outer(subcluster_sizes, subcluster_sizes) * is_cross_cluster[submatrix] / row_count
        if not block_pair_counts.any():
            continue

        membership = sparse.csr_array((np.ones(row_count), (subcluster_codes, np.arange(row_count))))
        vector_sums = membership @ embeddings.get_unit_vectors(row_indices)
        cosine_sums = vector_sums @ vector_sums.T * is_cross_cluster[submatrix] / row_count
        centered_cosines[submatrix] += cosine_sums - block_pair_counts * cosine_sums.sum() / block_pair_counts.sum()
        pair_counts[submatrix] += block_pair_counts
        total_distance += block_pair_counts.sum() - cosine_sums.sum()
    return _PairSums(centered_cosines, pair_counts, total_distance / max(pair_counts.sum(), EPSILON))


def _compute_excess_distances(pair_sums: _PairSums, x_weights: FloatArray, y_weights: FloatArray) -> FloatArray:
    """Return the between-side minus the within-side mean distance, for each row of 0/1 subcluster weights.

    This estimates half the squared distance between the two sides' mean vectors.
    """
    within_x = _compute_mean_cosines(pair_sums, x_weights, x_weights)
    within_y = _compute_mean_cosines(pair_sums, y_weights, y_weights)
    between = _compute_mean_cosines(pair_sums, x_weights, y_weights)
    return (within_x + within_y) / 2 - between


def _compute_mean_cosines(pair_sums: _PairSums, left_weights: FloatArray, right_weights: FloatArray) -> FloatArray:
    """Return the mean centered cosine between the two sets of subclusters in each row; NaN if they have no pair."""
    pair_counts = np.einsum("ij,ij->i", left_weights @ pair_sums.pair_counts, right_weights)
    cosine_sums = np.einsum("ij,ij->i", left_weights @ pair_sums.centered_cosines, right_weights)
    return cosine_sums / np.where(pair_counts > EPSILON, pair_counts, np.nan)


def _compute_between_distance(pair_sums: _PairSums, x_weights: FloatArray, y_weights: FloatArray) -> float:
    """Return the mean distance between uses from different sides, given one 0/1 weight per subcluster for each side."""
    pair_count = x_weights @ pair_sums.pair_counts @ y_weights
    cosine_sum = x_weights @ pair_sums.centered_cosines @ y_weights
    return pair_sums.mean_distance - cosine_sum / pair_count


def _permute_sides(
    sides: IndexArray, clusters: IndexArray, strata: IndexArray, permutations: int, rng: np.random.Generator
) -> FloatArray:
    """Return random 0/1 sides, with one row per permutation and one column per subcluster.

    A cluster with uses on both sides swaps its two subclusters with probability 1/2. The sides of all other clusters
    are permuted within their stratum.
    """
    cluster_swaps = rng.integers(2, size=(permutations, clusters.max() + 1))
    permuted_sides = sides ^ cluster_swaps[:, clusters]
    is_on_one_side = np.bincount(clusters)[clusters] == 1
    for stratum in np.unique(strata):
        subclusters = np.flatnonzero(is_on_one_side & (strata == stratum))
        permuted_sides[:, subclusters] = rng.permuted(np.tile(sides[subclusters], (permutations, 1)), axis=1)
    return permuted_sides.astype(np.float64)


def _compute_confidence_limits(
    observed: float, jackknife_variance: float, null_variance: float, critical_value: float
) -> tuple[float, float]:
    """Return the lower and upper confidence limits of the `observed` excess distance.

    A smaller shift has a smaller variance, so the lower limit is the value that lies `critical_value` of its own
    standard errors below `observed`.
    """
    # The variance that the shift itself adds. The jackknife counts the null variance twice.
    shift_variance = max(jackknife_variance - 2 * null_variance, 0)
    margin_of_error = critical_value * np.sqrt(null_variance + shift_variance)
    high = observed + margin_of_error
    if observed <= 0:
        return observed - margin_of_error, high

    # With a variance that is linear in the shift, the lower limit is the root of a quadratic equation.
    squared_critical_value = critical_value * critical_value
    offset = squared_critical_value * shift_variance / max(observed, np.sqrt(null_variance)) / 2
    discriminant = squared_critical_value * null_variance + 2 * offset * observed + offset**2
    return observed + offset - np.sqrt(discriminant), high
