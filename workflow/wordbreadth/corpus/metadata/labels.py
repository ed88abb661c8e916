"""Apply `normalize_label` to columns, for conditions, groups, clusters and join keys."""

from collections import Counter
from collections.abc import Callable

import numpy as np
import pandas as pd

from wordbreadth.corpus.io.cells import format_cell, normalize_label


def normalize_labels(values: pd.Series) -> pd.Series:
    """Return the key of each value, or NaN if it is missing."""
    return map_unique_values(normalize_label, values)


def map_unique_values(function: Callable[[str], str | None], values: pd.Series) -> pd.Series:
    """Apply `function` to the text of every value that is not NaN, calling it once per unique value."""
    codes, unique_values = pd.factorize(values)
    return _expand_codes([function(format_cell(value)) for value in unique_values.tolist()], codes, values)


def unify_labels(values: pd.Series) -> pd.Series:
    """Return `values` with one spelling for each key, and NaN for missing values.

    The spelling is the most frequent, then the shortest, then the first in sort order, so row order has no effect.
    """
    codes, unique_values = pd.factorize(values)
    spellings = [" ".join(format_cell(value).split()) for value in unique_values.tolist()]
    counts: Counter[str] = Counter()
    for spelling, count in zip(spellings, np.bincount(codes[codes >= 0]).tolist(), strict=True):
        counts[spelling] += count
    keys = {spelling: normalize_label(spelling) for spelling in counts}
    spellings_by_key: dict[str | None, str | None] = {None: None}
    for spelling in sorted(counts, key=lambda spelling: (-counts[spelling], len(spelling), spelling)):
        spellings_by_key.setdefault(keys[spelling], spelling)
    return _expand_codes([spellings_by_key[keys[spelling]] for spelling in spellings], codes, values)


def _expand_codes(labels: list[str | None], codes: np.ndarray, values: pd.Series) -> pd.Series:
    """Return the label of each code, with the index and name of `values`. Code -1 is a missing value."""
    return pd.Series(pd.array(labels, dtype="str").take(codes, allow_fill=True), values.index, name=values.name)
