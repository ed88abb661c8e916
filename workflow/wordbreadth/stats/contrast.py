"""Linear contrasts of log spreads: a difference between groups, a difference within strata, a slope over periods.

Each cell (a group, a group in a stratum, or a period) has a log spread, and each document has an influence on it. A
weighted linear model is fitted to the cells. Its cluster-robust variance sums the residuals within each cluster, also
across cells, with Bell and McCaffrey's leverage correction. For two cells whose clusters are their documents, this
is the `document` test.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from wordbreadth.stats.breadth import (
    MIN_PVALUE,
    MIN_VARIANCE,
    TIE_TOLERANCE,
    FloatArray,
    IndexArray,
    Spread,
    compute_critical_value,
    compute_kish_degrees_of_freedom,
)

_MIN_STANDARD_ERROR = 1e-15
# Eigenvalues and relative loadings below this are rounding error, and are treated as 0.
_ZERO_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Estimate:
    """An estimate of a linear function of log spreads, with its per-cluster scores."""

    value: float
    clusters: IndexArray
    scores: FloatArray  # one value per cluster; the sum of squares is the variance of `value`
    degrees_of_freedom: float

    @property
    def standard_error(self) -> float:
        """The cluster-robust standard error of `value`."""
        return max(float(np.linalg.norm(self.scores)), _MIN_STANDARD_ERROR)

    def scale(self, factor: float) -> "Estimate":
        """Return the estimate of `factor` times this quantity."""
        return Estimate(self.value * factor, self.clusters, self.scores * factor, self.degrees_of_freedom)

    def compute_interval(self, confidence: float) -> tuple[float, float]:
        """Return the lower and upper two-sided confidence limits of `value`."""
        margin_of_error = compute_critical_value(self.degrees_of_freedom, confidence) * self.standard_error
        return self.value - margin_of_error, self.value + margin_of_error

    def compute_pvalue(self, alternative: str = "two-sided") -> float:
        """Return the p-value of the t test of the null hypothesis that the estimated quantity is 0."""
        t_statistic = 0 if abs(self.value) < TIE_TOLERANCE else self.value / self.standard_error
        greater, less = special.stdtr(self.degrees_of_freedom, [-t_statistic, t_statistic])
        pvalues = {"greater": greater, "less": less, "two-sided": 2 * min(greater, less)}
        return max(float(pvalues[alternative]), MIN_PVALUE)


class LinearModel:
    """A weighted least squares fit to the log spreads of cells, with cluster-robust standard errors.

    Parameters
    ----------
    spreads : sequence of Spread
        One spread per cell. A cell's weight is its effective number of documents.
    clusters : sequence of ndarray
        For each cell, the integer cluster code of each of its documents.
    design : ndarray of shape (cell count, coefficient count)
        The design matrix.
    """

    def __init__(self, spreads: Sequence[Spread], clusters: Sequence[IndexArray], design: FloatArray) -> None:
        log_spreads = np.array([spread.log_value for spread in spreads])
        weights = np.array([spread.degrees_of_freedom + 1 for spread in spreads])
        self._inverse_gram = np.linalg.pinv(design.T @ (design * weights[:, None]), hermitian=True)
        self.coefficients = self._inverse_gram @ design.T @ (weights * log_spreads)
        cell_residuals = log_spreads - design @ self.coefficients

        # From here on, a row is one (cluster, cell) combination, and the rows are sorted by cluster.
        self._row_clusters, row_cells, document_rows = _group_by_cluster_and_cell(spreads, clusters)
        document_proportions = np.concatenate([spread.proportions for spread in spreads])
        document_influence = np.concatenate([spread.influence * np.sqrt(1 - spread.proportions) for spread in spreads])
        proportions = np.bincount(document_rows, document_proportions)
        influence = np.bincount(document_rows, document_influence)
        # A cluster that makes up a whole cell has no influence within it, and appears only in the cell's residual.
        residuals = influence / proportions + cell_residuals[row_cells]
        self._sqrt_weights = np.sqrt(weights[row_cells] * proportions)
        self._weighted_design = design[row_cells] * self._sqrt_weights[:, None]
        self._residuals = self._correct_for_leverage(residuals * self._sqrt_weights)

    def estimate(self, contrast: FloatArray) -> Estimate:
        """Return the estimate of `contrast @ coefficients`.

        The degrees of freedom are Welch's, with the cells of positive and of negative loading as the two samples.
        """
        loadings = self._weighted_design @ self._inverse_gram @ contrast
        loadings[np.abs(loadings) < _ZERO_TOLERANCE * np.abs(loadings).max()] = 0
        clusters, cluster_codes = np.unique(self._row_clusters, return_inverse=True)

        scores = np.zeros(len(clusters))
        variances = []
        degrees_of_freedom = []
        for side_loadings in (loadings.clip(min=0), loadings.clip(max=0)):
            if not side_loadings.any():
                continue
            side_scores = np.bincount(cluster_codes, side_loadings * self._residuals)
            scores += side_scores
            variances.append(max(float(side_scores @ side_scores), MIN_VARIANCE))
            cluster_weights = np.bincount(cluster_codes, np.abs(side_loadings) * self._sqrt_weights)
            degrees_of_freedom.append(compute_kish_degrees_of_freedom(cluster_weights))
        welch_degrees_of_freedom = np.sum(variances) ** 2 / np.sum(np.square(variances) / degrees_of_freedom)
        return Estimate(float(contrast @ self.coefficients), clusters, scores, float(welch_degrees_of_freedom))

    def _correct_for_leverage(self, residuals: FloatArray) -> FloatArray:
        """Return each cluster's residuals multiplied by (I - H)^(-1/2), where H is its block of the hat matrix.

        The fit is biased toward each cluster's own data, so the raw residuals underestimate its error.
        """
        _, cluster_starts, cluster_sizes = np.unique(self._row_clusters, return_index=True, return_counts=True)
        corrected_residuals = np.empty_like(residuals)
        for size in np.unique(cluster_sizes):
            row_indices = cluster_starts[cluster_sizes == size, None] + np.arange(size)
            design_blocks = self._weighted_design[row_indices]
            hat_blocks = design_blocks @ self._inverse_gram @ design_blocks.swapaxes(1, 2)
            eigenvalues, eigenvectors = np.linalg.eigh(np.eye(size) - hat_blocks)
            inverse_roots = np.where(eigenvalues > _ZERO_TOLERANCE, eigenvalues, np.inf) ** -0.5
            corrected_residuals[row_indices] = np.einsum(
                "cij,cj,ckj,ck->ci", eigenvectors, inverse_roots, eigenvectors, residuals[row_indices]
            )
        return corrected_residuals


def _group_by_cluster_and_cell(
    spreads: Sequence[Spread], clusters: Sequence[IndexArray]
) -> tuple[IndexArray, IndexArray, IndexArray]:
    """Group the documents of all cells into one row per (cluster, cell) combination, sorted by cluster.

    Returns the cluster of each row, the cell of each row, and the row of each document.
    """
    cell_count = len(spreads)
    document_cells = np.repeat(np.arange(cell_count), [len(spread.proportions) for spread in spreads])
    document_keys = np.concatenate(clusters) * cell_count + document_cells
    row_keys, document_rows = np.unique(document_keys, return_inverse=True)
    row_clusters, row_cells = np.divmod(row_keys, cell_count)
    return row_clusters, row_cells, document_rows


def estimate_median(estimates: Sequence[Estimate]) -> Estimate:
    """Return the median of many words' estimates. Its error comes from each cluster's mean score over all words."""
    all_clusters = np.concatenate([estimate.clusters for estimate in estimates])
    all_scores = np.concatenate([estimate.scores for estimate in estimates])
    clusters, cluster_codes = np.unique(all_clusters, return_inverse=True)
    mean_scores = np.bincount(cluster_codes, all_scores) / len(estimates)
    # These are the scores of the mean, and the variance of the median is larger by a factor of pi/2.
    median_scores = mean_scores * np.sqrt(np.pi / 2)
    value = np.median([estimate.value for estimate in estimates])
    degrees_of_freedom = np.median([estimate.degrees_of_freedom for estimate in estimates])
    return Estimate(float(value), clusters, median_scores, float(degrees_of_freedom))


def subtract_baseline(estimate: Estimate, baseline: Estimate) -> Estimate:
    """Return `estimate` minus `baseline`, with the sum of their variances.

    The standard error of `baseline` is appended as the score of an extra cluster, whose code is -1.
    """
    clusters = np.append(estimate.clusters, -1)
    scores = np.append(estimate.scores, baseline.standard_error)
    return Estimate(estimate.value - baseline.value, clusters, scores, estimate.degrees_of_freedom)
