"""The `document` test: Welch's t test on jackknifed log spreads, vectorized over pairs of words."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import sparse, special

from wordbreadth.stats.breadth import (
    MIN_PVALUE,
    MIN_VARIANCE,
    TIE_TOLERANCE,
    FloatArray,
    IndexArray,
    Spread,
    compute_critical_value,
    compute_log_breadth,
)
from wordbreadth.stats.results import DocumentTestResult

_WORDS_PER_BLOCK = 1024


def compare_spreads(spreads: Sequence[Spread], x_indices: IndexArray, y_indices: IndexArray) -> DocumentTestResult:
    """Test `spreads[x_indices[i]]` against `spreads[y_indices[i]]` for every i."""
    log_spreads = np.array([spread.log_value for spread in spreads])
    variances = np.maximum([spread.variance for spread in spreads], MIN_VARIANCE)
    degrees_of_freedom = np.array([spread.degrees_of_freedom for spread in spreads])
    dimensions = np.array([spread.dimension for spread in spreads])

    variance_x = variances[x_indices]
    variance_y = variances[y_indices]
    # Deleting a shared document from both words at once is equivalent to including this covariance.
    covariance = _compute_covariances(spreads, x_indices, y_indices)
    standard_error = np.sqrt(np.maximum(variance_x + variance_y - 2 * covariance, MIN_VARIANCE))
    welch_denominator = variance_x**2 / degrees_of_freedom[x_indices] + variance_y**2 / degrees_of_freedom[y_indices]
    welch_degrees_of_freedom = (variance_x + variance_y) ** 2 / welch_denominator

    log_ratio = log_spreads[x_indices] - log_spreads[y_indices]
    is_tied = np.abs(log_ratio) < TIE_TOLERANCE
    smaller_tail = special.stdtr(welch_degrees_of_freedom, -np.abs(log_ratio) / standard_error)
    smaller_tail = np.where(is_tied, 0.5, smaller_tail.clip(min=MIN_PVALUE))
    log_breadths = compute_log_breadth(1 - np.exp(log_spreads), dimensions)
    return DocumentTestResult(
        statistic=log_breadths[x_indices] - log_breadths[y_indices],
        pvalue_greater=np.where(log_ratio > 0, smaller_tail, 1 - smaller_tail),
        pvalue_less=np.where(log_ratio > 0, 1 - smaller_tail, smaller_tail),
        is_tied=is_tied,
        effect=np.exp(log_ratio),
        standard_error=standard_error,
        degrees_of_freedom=welch_degrees_of_freedom,
    )


def compute_effect_interval(
    table: pd.DataFrame | Mapping[str, FloatArray], confidence: float
) -> tuple[FloatArray, FloatArray]:
    """Return the lower and upper two-sided confidence limits of each effect.

    `table` has the columns `effect`, `standard_error` (of the log effect) and `degrees_of_freedom`.
    """
    margin_of_error = compute_critical_value(table["degrees_of_freedom"], confidence) * table["standard_error"]
    error_factor = np.exp(margin_of_error)
    return table["effect"] / error_factor, table["effect"] * error_factor


def _compute_covariances(spreads: Sequence[Spread], x_indices: IndexArray, y_indices: IndexArray) -> FloatArray:
    """Return the jackknife covariance of each pair's log spreads, which is 0 if they share no document."""
    covariances = np.zeros(len(x_indices))
    if all(spread.documents is None for spread in spreads):
        return covariances

    influence = _build_influence_matrix(spreads)
    # One matrix product serves all pairs whose first word is in the block, and the block size bounds its memory.
    for start in range(0, len(spreads), _WORDS_PER_BLOCK):
        stop = start + _WORDS_PER_BLOCK
        pair_indices = np.flatnonzero((x_indices >= start) & (x_indices < stop))
        unique_y_indices, column_indices = np.unique(y_indices[pair_indices], return_inverse=True)
        block_covariances = (influence[start:stop] @ influence[unique_y_indices].T).toarray()
        covariances[pair_indices] = block_covariances[x_indices[pair_indices] - start, column_indices]
    return covariances


def _build_influence_matrix(spreads: Sequence[Spread]) -> sparse.csr_array:
    """Return the word-by-document matrix of influence values. A spread without document ids has an empty row."""
    word_indices = []
    document_ids = []
    influences = []
    for word_index, spread in enumerate(spreads):
        if spread.documents is not None:
            word_indices.append(np.full(len(spread.influence), word_index))
            document_ids.append(np.asarray(spread.documents))
            influences.append(spread.influence)
    document_codes, unique_ids = pd.factorize(np.concatenate(document_ids))
    coordinates = (np.concatenate(word_indices), document_codes)
    return sparse.csr_array((np.concatenate(influences), coordinates), shape=(len(spreads), len(unique_ids)))
