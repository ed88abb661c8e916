"""The public functions `compare` and `compare_pairs`: input validation and results for the four test methods."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray

from wordbreadth.config.choices import ALTERNATIVES, MAX_PERMUTATIONS
from wordbreadth.errors import InputError
from wordbreadth.hardware import choose_device
from wordbreadth.stats import METHODS
from wordbreadth.stats.aligned import Side, compare_sides, prepare_side
from wordbreadth.stats.breadth import (
    Embeddings,
    FloatArray,
    IdSequence,
    IndexArray,
    NoVerdictError,
    Spread,
    estimate_spread,
)
from wordbreadth.stats.document import compare_spreads, compute_effect_interval
from wordbreadth.stats.results import DocumentTestResult, PairTestResult

_CONFIDENCE_LEVEL = 0.95
_PERMUTATION_COLUMNS = ("statistic", "pvalue")
_DOCUMENT_COLUMNS = (
    *_PERMUTATION_COLUMNS,
    "effect",
    "standard_error",
    "degrees_of_freedom",
    "effect_low",
    "effect_high",
)


@dataclass(frozen=True)
class Comparison:
    """The result of `compare`.

    Parameters
    ----------
    method : str
        The test that was run.
    alternative : str
        The alternative hypothesis.
    n_x, n_y : int
        The numbers of rows of `x` and `y`.
    statistic : float
        The log breadth of `x` minus the log breadth of `y`. It is positive if `x` is broader.
    pvalue : float
        The p-value for `alternative`.
    effect : float or None
        The spread of `x` divided by the spread of `y`, where the spread is the mean cosine distance between rows in
        different documents. None unless `method` is "document".
    effect_low, effect_high : float or None
        The limits of the two-sided 95% confidence interval of `effect`. None unless `method` is "document".
    """

    method: str
    alternative: str
    n_x: int
    n_y: int
    statistic: float
    pvalue: float
    effect: float | None = None
    effect_low: float | None = None
    effect_high: float | None = None


class _PreparedWords(NamedTuple):
    """The test inputs of the unique words in a list of pairs."""

    samples: list[Any]  # one `Spread` or `Side`, depending on the method, per word whose note is empty
    sizes: NDArray[np.int64]  # each word's row count
    notes: NDArray[np.object_]  # the reason why a word cannot be tested, or ""


def compare(
    x: Any,
    y: Any,
    *,
    method: str = "document",
    documents: tuple[IdSequence, IdSequence] | None = None,
    alternative: str = "two-sided",
    permutations: int = 9999,
    seed: int = 0,
    device: str = "auto",
) -> Comparison:
    """Test whether two samples of vectors differ in breadth.

    Parameters
    ----------
    x, y : array_like or torch.Tensor
        2-D arrays with one row per occurrence and the same number of columns. The rows need not be normalized.
    method : {"document", "naive", "householder", "crossfit"}, default "document"
        The test. "document" is Welch's t test with documents as the independent units, and also estimates an effect
        size. The others are permutation tests of single rows: "naive" permutes the rows as given, "householder" first
        reflects `x` to the mean direction of `y`, and "crossfit" fits that reflection on a random half of the rows
        and tests the other half.
    documents : tuple of two sequences, optional
        The document id of each row of `x`, and of each row of `y`. Equal ids denote the same document, also between
        `x` and `y`. By default, each row is its own document. Only valid with ``method="document"``.
    alternative : {"two-sided", "greater", "less"}, default "two-sided"
        The alternative hypothesis. "greater" means that `x` is broader than `y`.
    permutations : int, default 9999
        The number of random permutations in a permutation test, at most 10,000,000.
    seed : int, default 0
        The non-negative seed of the permutations and of the "crossfit" split.
    device : str, default "auto"
        The device for a permutation test: "cpu", "cuda", "cuda:N", or "auto" for CUDA if it is available.

    Returns
    -------
    Comparison
        The statistic, the p-value and, for ``method="document"``, the effect size with its confidence interval.

    Raises
    ------
    InputError
        If an argument is invalid, or if `x` or `y` cannot be tested: for example, it has too few rows or documents,
        or a zero, NaN or infinite row.

    See Also
    --------
    compare_pairs : The same test for many pairs of words.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> result = compare(rng.normal(1, 1.0, (80, 16)), rng.normal(1, 0.5, (60, 16)))
    >>> result.statistic > 0 and result.pvalue < 0.01
    True
    """
    documents_by_word = None
    if documents is not None:
        if len(documents) != 2:
            raise InputError(f"`documents` must be a pair (ids of `x`, ids of `y`), got length {len(documents)}")
        documents_by_word = {"x": documents[0], "y": documents[1]}

    table = compare_pairs(
        {"x": x, "y": y},
        [("x", "y")],
        method=method,
        documents=documents_by_word,
        alternative=alternative,
        permutations=permutations,
        seed=seed,
        device=device,
    )
    (row,) = table.to_dict("records")
    if row["note"]:
        raise NoVerdictError(row["note"])
    return Comparison(
        method=method,
        alternative=alternative,
        n_x=row["n_x"],
        n_y=row["n_y"],
        statistic=row["statistic"],
        pvalue=row["pvalue"],
        effect=row.get("effect"),
        effect_low=row.get("effect_low"),
        effect_high=row.get("effect_high"),
    )


def compare_pairs(
    embeddings: Mapping[Any, Any],
    pairs: Iterable[Sequence[Any]],
    *,
    method: str = "document",
    documents: Mapping[Any, IdSequence] | None = None,
    alternative: str = "two-sided",
    permutations: int = 9999,
    seed: int = 0,
    device: str = "auto",
) -> pd.DataFrame:
    """Run `compare` on many pairs of words, sharing computation between the pairs.

    The result for a pair does not depend on the other pairs.

    Parameters
    ----------
    embeddings : mapping
        Maps each word to its vectors: a 2-D array_like or torch.Tensor with one row per occurrence.
    pairs : iterable of (word, word)
        The pairs (x, y) to test.
    method : {"document", "naive", "householder", "crossfit"}, default "document"
        The test; see `compare`.
    documents : mapping, optional
        Maps each word to the document id of each of its rows. Equal ids denote the same document, also between words.
        By default, each row is its own document. Only valid with ``method="document"``.
    alternative : {"two-sided", "greater", "less"}, default "two-sided"
        The alternative hypothesis. "greater" means that the first word of a pair is broader than the second.
    permutations : int, default 9999
        The number of random permutations in a permutation test, at most 10,000,000.
    seed : int, default 0
        The non-negative seed of the permutations and of the "crossfit" split.
    device : str, default "auto"
        The device for a permutation test: "cpu", "cuda", "cuda:N", or "auto" for CUDA if it is available.

    Returns
    -------
    pandas.DataFrame
        One row per pair, in input order, with the columns `x`, `y`, `n_x`, `n_y`, `statistic`, `pvalue` and `note`.
        ``method="document"`` adds `effect`, `standard_error` (of the log effect), `degrees_of_freedom`, `effect_low`
        and `effect_high`; see `Comparison`. A pair that cannot be tested has NaN statistics and the reason in `note`.

    Raises
    ------
    InputError
        If an argument is invalid, or if the words' vectors differ in dimension.
    """
    _validate_options(method, alternative, permutations, seed)
    _validate_documents(documents, method)
    torch_device = choose_device(device)
    words, x_indices, y_indices = _factorize_pairs(pairs)
    samples, sizes, notes = _prepare_words(words, embeddings, documents, method, seed)
    _validate_dimensions(samples)

    has_sample = notes == ""
    is_testable = has_sample[x_indices] & has_sample[y_indices]
    sample_indices = np.cumsum(has_sample) - 1
    x_samples = sample_indices[x_indices[is_testable]]
    y_samples = sample_indices[y_indices[is_testable]]

    columns = {"x": words[x_indices], "y": words[y_indices], "n_x": sizes[x_indices], "n_y": sizes[y_indices]}
    result_column_names = _DOCUMENT_COLUMNS if method == "document" else _PERMUTATION_COLUMNS
    for name in result_column_names:
        columns[name] = np.full(len(x_indices), np.nan)
    if is_testable.any():
        result: PairTestResult
        if method == "document":
            result = compare_spreads(samples, x_samples, y_samples)
        else:
            result = compare_sides(samples, x_samples, y_samples, int(permutations), int(seed), torch_device)
        _fill_result_columns(columns, is_testable, result, alternative)
    columns["note"] = np.where(has_sample[x_indices], notes[y_indices], notes[x_indices])
    return pd.DataFrame(columns)


def _validate_options(method: str, alternative: str, permutations: int, seed: int) -> None:
    """Raise `InputError` if one of the scalar options is invalid."""
    if method not in METHODS:
        raise InputError(f"`method` must be one of {', '.join(METHODS)}, got {method!r}")
    if alternative not in ALTERNATIVES:
        raise InputError(f"`alternative` must be one of {', '.join(ALTERNATIVES)}, got {alternative!r}")
    if not isinstance(permutations, Integral) or permutations < 1:
        raise InputError(f"`permutations` must be an integer of 1 or more, got {permutations!r}")
    if permutations > MAX_PERMUTATIONS:
        raise InputError(f"`permutations` must be at most {MAX_PERMUTATIONS:,}, got {permutations!r}")
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError(f"`seed` must be an integer of 0 or more, got {seed!r}")


def _validate_documents(documents: Mapping[Any, IdSequence] | None, method: str) -> None:
    """Raise `InputError` if `documents` is given but is not a mapping, or if `method` would ignore it."""
    if documents is None:
        return
    if method != "document":
        raise InputError(
            f"`documents` cannot be used with `method` {method!r}, which permutes single rows: "
            'use method="document", or omit `documents`'
        )
    if not isinstance(documents, Mapping):
        raise InputError(
            f"`documents` must be a mapping from each word to its rows' document ids, got {type(documents).__name__}"
        )


def _validate_dimensions(samples: Sequence[Spread | Side]) -> None:
    """Raise `InputError` if the samples differ in dimension."""
    dimensions = sorted({sample.dimension for sample in samples})
    if len(dimensions) > 1:
        raise InputError(f"all vectors must come from one model and have the same dimension, got {dimensions}")


def _factorize_pairs(pairs: Iterable[Sequence[Any]]) -> tuple[NDArray[Any], IndexArray, IndexArray]:
    """Return the unique words in `pairs`, and the indices into them of each pair's first and second word."""
    index_by_word: dict[Any, int] = {}
    word_indices = []
    for pair in pairs:
        if isinstance(pair, str) or len(pair) != 2:
            raise InputError(f"each element of `pairs` must be a sequence of two words, got {pair!r}")
        for word in pair:
            word_indices.append(index_by_word.setdefault(word, len(index_by_word)))
    words = np.fromiter(index_by_word, object, len(index_by_word))
    x_indices, y_indices = np.array(word_indices, np.intp).reshape(-1, 2).T
    return words, x_indices, y_indices


def _prepare_words(
    words: NDArray[Any],
    embeddings: Mapping[Any, Any],
    documents: Mapping[Any, IdSequence] | None,
    method: str,
    seed: int,
) -> _PreparedWords:
    """Return each word's input to the test `method`, or a note on why the word cannot be tested."""
    samples: list[Spread | Side] = []
    sizes = np.zeros(len(words), np.int64)
    notes = np.full(len(words), "", object)
    for index, word in enumerate(words):
        try:
            if word not in embeddings:
                raise NoVerdictError("has no vectors")
            vectors = _convert_to_numpy(embeddings[word])
            sizes[index] = len(vectors)
            word_embeddings = Embeddings(vectors)
            if method == "document":
                samples.append(estimate_spread(word_embeddings, _get_document_ids(documents, word)))
            else:
                samples.append(prepare_side(word_embeddings, method, seed))
        except NoVerdictError as reason:
            notes[index] = f"'{word}' {reason}"
        except InputError as error:
            raise InputError(f"'{word}': {error}") from None
    return _PreparedWords(samples, sizes, notes)


def _get_document_ids(documents: Mapping[Any, IdSequence] | None, word: Any) -> IdSequence | None:
    """Return the document ids of `word`, or None if `documents` is None."""
    if documents is None:
        return None
    if word not in documents:
        raise InputError("`documents` has no entry for this word")
    return documents[word]


def _convert_to_numpy(vectors: Any) -> NDArray[Any]:
    """Return `vectors` as a NumPy array with 1 or more axes. A tensor is promoted to at least float32."""
    if isinstance(vectors, torch.Tensor):
        dtype = torch.promote_types(vectors.dtype, torch.float32)
        return vectors.detach().to("cpu", dtype).numpy()
    return np.atleast_1d(vectors)


def _fill_result_columns(
    columns: Mapping[str, FloatArray], is_testable: NDArray[np.bool_], result: PairTestResult, alternative: str
) -> None:
    """Write `result` into `columns` in place, at the rows where `is_testable` is True."""
    columns["statistic"][is_testable] = result.statistic
    columns["pvalue"][is_testable] = result.compute_pvalues(alternative)
    if isinstance(result, DocumentTestResult):
        columns["effect"][is_testable] = result.effect
        columns["standard_error"][is_testable] = result.standard_error
        columns["degrees_of_freedom"][is_testable] = result.degrees_of_freedom
        effect_low, effect_high = compute_effect_interval(columns, _CONFIDENCE_LEVEL)
        columns["effect_low"][is_testable] = effect_low[is_testable]
        columns["effect_high"][is_testable] = effect_high[is_testable]
