"""Estimators of one word's breadth: the plug-in estimate, and one without sample-size and document bias.

MRL is the mean resultant length: the norm of the mean of the unit vectors.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse, special

from wordbreadth.errors import InputError
from wordbreadth.stats import MIN_DOCUMENTS

FloatArray = NDArray[np.float64]
IndexArray = NDArray[np.intp]
IdSequence = Sequence[Hashable] | NDArray[Any]

# Float32 vectors cannot distinguish a squared MRL from 0 or 1 more finely than this.
EPSILON = 1e-9
# Two log breadths this close differ only by the rounding error of float32 vectors.
TIE_TOLERANCE = 1e-6
# A p-value is never 0, although an extreme tail probability would underflow to it.
MIN_PVALUE = 1e-300
# Lower bound on a variance that is used as a divisor.
MIN_VARIANCE = 1e-30
_MAX_BLOCK_ELEMENTS = 1 << 22


class NoVerdictError(InputError):
    """The sample is too small or too degenerate for the requested estimate or test."""


def compute_log_breadth(squared_length: Any, dimension: Any) -> Any:
    """Return log(1/kappa), where kappa = r(d - r^2)/(1 - r^2), r^2 is `squared_length` and d is `dimension`."""
    spread = np.maximum(1 - squared_length, EPSILON)
    log_length = np.log(np.maximum(squared_length, EPSILON)) / 2
    return np.log(spread / (dimension - squared_length)) - log_length


def compute_kish_degrees_of_freedom(sizes: NDArray[Any]) -> float:
    """Return Kish's effective sample size minus 1 (at least 1) for sampling units of the given `sizes`.

    Units of unequal size have an effective sample size below their count.
    """
    effective_size = float(sizes.sum() ** 2 / (sizes @ sizes))
    return max(effective_size - 1, 1.0)


def compute_critical_value(degrees_of_freedom: Any, confidence: float) -> Any:
    """Return the quantile of Student's t distribution for a two-sided interval at the level `confidence`."""
    return special.stdtrit(degrees_of_freedom, (1 + confidence) / 2)


class Embeddings:
    """The vectors of one word's occurrences, treated as unit vectors without making a normalized copy.

    Attributes
    ----------
    rows : ndarray of shape (size, dimension)
        The input vectors, not normalized.
    inverse_norms : ndarray of shape (size,)
        The factor that scales each row to unit length.
    mean : ndarray of shape (dimension,)
        The mean of the unit vectors.
    squared_length : float
        The squared MRL.
    """

    def __init__(self, vectors: ArrayLike) -> None:
        self.rows = _validate_vectors(vectors)
        self.size, self.dimension = self.rows.shape
        self.inverse_norms = np.empty(self.size)
        resultant = np.zeros(self.dimension)
        for block in self.get_row_blocks():
            block_rows = self.rows[block].astype(np.float64, copy=False)
            norms = np.sqrt(np.einsum("ij,ij->i", block_rows, block_rows))
            is_valid = np.isfinite(norms) & (norms > 0)
            if not is_valid.all():
                raise NoVerdictError(f"has a zero, NaN or infinite vector in row {block.start + is_valid.argmin()}")
            self.inverse_norms[block] = 1 / norms
            resultant += np.einsum("i,ij->j", self.inverse_norms[block], block_rows)

        self.mean = resultant / self.size
        self.squared_length = float(self.mean @ self.mean)
        if self.squared_length < EPSILON:
            raise NoVerdictError("has no mean direction (MRL is 0)")
        if self.squared_length > 1 - EPSILON:
            raise NoVerdictError("has the same vector at every occurrence (MRL is 1)")

    @cached_property
    def direction(self) -> FloatArray:
        """The mean direction, as a unit vector."""
        return self.mean / np.sqrt(self.squared_length)

    def get_row_blocks(self) -> list[slice]:
        """Return slices that partition the rows into blocks small enough to convert to float64."""
        block_size = max(1, _MAX_BLOCK_ELEMENTS // self.dimension)
        return [slice(start, start + block_size) for start in range(0, self.size, block_size)]

    def get_unit_vectors(self, rows: slice | NDArray[Any] = slice(None)) -> FloatArray:
        """Return a normalized float64 copy of the rows that the index `rows` selects."""
        return self.rows[rows] * self.inverse_norms[rows, None]


def _validate_vectors(vectors: ArrayLike) -> NDArray[np.floating]:
    """Return `vectors` as a C-contiguous, writable float32 or float64 matrix, copying only if necessary."""
    rows = np.asarray(vectors)
    if rows.ndim > 0 and len(rows) < 2:
        raise NoVerdictError(f"has {len(rows)} of the 2 or more occurrences needed")
    if rows.ndim != 2 or rows.shape[1] < 2 or rows.dtype.kind not in "fiub":
        raise InputError(
            "the vectors must be a numeric 2-D array with one row per occurrence and 2 or more columns, "
            f"got dtype {rows.dtype} and shape {rows.shape}"
        )
    dtype = np.float64 if rows.itemsize > 4 else np.float32
    return np.require(rows, dtype, ["C", "W"])


@dataclass(frozen=True)
class Spread:
    """The mean cosine distance between occurrences in different documents, with its jackknife influence values.

    One minus the spread is an unbiased estimate of the population's squared MRL at any sample size.
    """

    log_value: float
    documents: NDArray[Any] | None  # unique ids; None if each row is a document that no other word shares
    influence: FloatArray  # one value per document; the sum of squares is the variance of `log_value`
    proportions: FloatArray  # each document's proportion of the occurrences
    dimension: int

    @property
    def variance(self) -> float:
        """The jackknife variance of `log_value`."""
        return float(self.influence @ self.influence)

    @property
    def degrees_of_freedom(self) -> float:
        """The effective number of documents minus 1."""
        return compute_kish_degrees_of_freedom(self.proportions)

    def compute_interval(self, confidence: float = 0.95) -> FloatArray:
        """Return the spread and its lower and upper confidence limits."""
        margin_of_error = compute_critical_value(self.degrees_of_freedom, confidence) * np.sqrt(self.variance)
        return np.exp(self.log_value + np.array([0, -margin_of_error, margin_of_error]))

    def compute_breadth(self, confidence: float = 0.95) -> FloatArray:
        """Return the unbiased breadth and its lower and upper confidence limits."""
        squared_lengths = 1 - self.compute_interval(confidence)
        return np.exp(compute_log_breadth(squared_lengths, self.dimension))


def estimate_spread(
    embeddings: Embeddings,
    documents: IdSequence | None = None,
    forms: IdSequence | None = None,
    min_documents: int = MIN_DOCUMENTS,
) -> Spread:
    """Estimate the spread from per-document sums, and its variance by the leave-one-document-out jackknife.

    `documents` and `forms` have one id per row of `embeddings`. Without `documents`, each row is its own document.
    With `forms`, only occurrences of the same form are paired, and each form is weighted by its occurrence count.
    Raises `NoVerdictError` if there are fewer than `min_documents` documents or a jackknife replicate is undefined.
    """
    document_codes, document_ids = _factorize_documents(documents, embeddings.size)
    document_sizes = np.bincount(document_codes).astype(np.float64)
    document_count = len(document_sizes)
    if document_count < min_documents:
        raise NoVerdictError(f"occurs in only {document_count} of the {min_documents} or more documents needed")

    cosine_sums, pair_counts = _sum_pairs_by_document(embeddings, document_codes, document_count, forms)
    # Each pair is counted under both of its documents, so deleting a document removes twice its own sum.
    jackknife_pair_counts = pair_counts.sum() - 2 * pair_counts
    if jackknife_pair_counts.min() < EPSILON:
        raise NoVerdictError("has no form that is in enough documents")
    spread = 1 - cosine_sums.sum() / pair_counts.sum()
    jackknife_spreads = 1 - (cosine_sums.sum() - 2 * cosine_sums) / jackknife_pair_counts
    if jackknife_spreads.min() < EPSILON:
        raise NoVerdictError("has the same vector in all documents but one")

    log_replicates = np.log(jackknife_spreads)
    proportions = document_sizes / embeddings.size
    # The standard jackknife factor, (n - 1)/n, overestimates the variance when a few documents have most occurrences.
    influence = (log_replicates.mean() - log_replicates) * np.sqrt(1 - proportions)
    return Spread(float(np.log(spread)), document_ids, influence, proportions, embeddings.dimension)


def _sum_pairs_by_document(
    embeddings: Embeddings, document_codes: IndexArray, document_count: int, forms: IdSequence | None
) -> tuple[FloatArray, FloatArray]:
    """Return each document's cosine sum and pair count, over same-form pairs with rows of other documents.

    A pair has the weight 1 / (occurrence count of its form).
    """
    if forms is None:
        form_codes = np.zeros(embeddings.size, np.intp)
    else:
        form_codes, _ = pd.factorize(np.asarray(forms))

    cosine_sums = np.zeros(document_count)
    pair_counts = np.zeros(document_count)
    for form_code in range(form_codes.max() + 1):
        row_indices = np.flatnonzero(form_codes == form_code)
        form_size = len(row_indices)
        row_documents = document_codes[row_indices]
        row_counts = np.bincount(row_documents, minlength=document_count)
        cosine_sums += _sum_cross_document_cosines(embeddings, row_indices, row_documents, document_count) / form_size
        pair_counts += row_counts * (form_size - row_counts) / form_size
    return cosine_sums, pair_counts


def _sum_cross_document_cosines(
    embeddings: Embeddings, row_indices: IndexArray, row_documents: IndexArray, document_count: int
) -> FloatArray:
    """Return, for each document, the sum of cosines between its rows and all other documents' rows in `row_indices`."""
    inverse_norms = embeddings.inverse_norms[row_indices]
    weights = sparse.csr_array((inverse_norms, (row_documents, row_indices)), shape=(document_count, embeddings.size))
    if len(row_indices) == embeddings.size:
        resultant = embeddings.mean * embeddings.size
    else:
        resultant = inverse_norms @ embeddings.rows[row_indices]

    cosine_sums = np.empty(document_count)
    # There are at most as many documents as rows, so the row blocks also partition the documents.
    for block in embeddings.get_row_blocks():
        if block.start >= document_count:
            break
        has_all_documents = block.start == 0 and block.stop >= document_count
        block_weights = weights if has_all_documents else weights[block]
        document_sums = _sum_weighted_rows(block_weights, embeddings)
        cosine_sums[block] = np.einsum("ij,ij->i", document_sums, resultant - document_sums)
    return cosine_sums


def _sum_weighted_rows(weights: sparse.csr_array, embeddings: Embeddings) -> FloatArray:
    """Return `weights @ embeddings.rows`."""
    first_block, *other_blocks = embeddings.get_row_blocks()
    if not other_blocks:
        return weights @ embeddings.rows
    # For a single product, SciPy would convert the whole of a large matrix to float64 at once.
    sums = weights[:, first_block] @ embeddings.rows[first_block]
    for block in other_blocks:
        sums += weights[:, block] @ embeddings.rows[block]
    return sums


def _factorize_documents(documents: IdSequence | None, row_count: int) -> tuple[IndexArray, NDArray[Any] | None]:
    """Return each row's integer document code, and the unique ids (None if `documents` is None)."""
    if documents is None:
        return np.arange(row_count), None
    if len(documents) != row_count:
        raise InputError(f"`documents` must have one id per row, got {len(documents)} ids for {row_count} rows")
    ids = documents.tolist() if hasattr(documents, "tolist") else documents
    # Tensors hash by identity, so without the conversion each tensor id would be a separate document.
    builtin_ids = np.fromiter(map(_convert_id_to_builtin, ids), object, row_count)
    codes, unique_ids = pd.factorize(builtin_ids)
    if codes.min() < 0:
        raise InputError(f"`documents` has a missing id in row {codes.argmin()}")
    return codes, unique_ids


def _convert_id_to_builtin(document_id: Any) -> Hashable:
    """Return `document_id` with NumPy and torch values converted to Python scalars, and sequences to tuples."""
    if isinstance(document_id, str | int):
        return document_id
    if hasattr(document_id, "tolist"):
        document_id = document_id.tolist()
    if isinstance(document_id, list | tuple):
        return tuple(map(_convert_id_to_builtin, document_id))
    return document_id
