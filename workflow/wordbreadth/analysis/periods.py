"""Divide a column of years or other numbers into periods."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from wordbreadth.corpus.metadata.dates import MAX_YEAR
from wordbreadth.errors import InputError
from wordbreadth.stats import MIN_DOCUMENTS

MAX_PERIOD_COUNT = 200
_DEFAULT_MAX_PERIOD_COUNT = 12
_WEEK = 1 / 52
_CALENDAR_WIDTHS = (_WEEK, 1 / 12, 1 / 4, 1 / 2)
_DATE_LABEL_LENGTHS = (4, 7, 10)  # a year, a month, a day


def assign_periods(times: pd.Series, documents: pd.Series, period: Sequence[float]) -> pd.Series:
    """Return each time's period, as an ordered category. `period` is a width, the boundaries, or empty."""
    if len(period) > 1:
        edges = np.array(sorted({times.min(), *(edge for edge in period if edge > times.min())}))
        bins = pd.Series(np.searchsorted(edges, times, "right"), times.index)
    else:
        bins = _assign_bins(times, period[0] if period else _choose_width(times, documents))
    ranges = times.groupby(bins).agg(["min", "max"])
    if len(ranges) > MAX_PERIOD_COUNT:
        raise InputError(f"`period` makes {len(ranges):,} periods, past the limit of {MAX_PERIOD_COUNT}; widen it")
    labels = _label_periods(ranges.to_numpy(), _are_dates(times))
    return pd.Series(pd.Categorical.from_codes(ranges.index.get_indexer(bins), labels, ordered=True), times.index)


def _assign_bins(times: pd.Series, width: float) -> pd.Series:
    if width not in _CALENDAR_WIDTHS or not _are_dates(times):
        return (times / width + 1e-9) // 1
    days = _convert_to_days(times)
    if width == _WEEK:
        return pd.Series((days.astype(int) + 3) // 7, times.index)  # weeks start on Monday
    return pd.Series(days.astype("datetime64[M]").astype(int) // round(12 * width), times.index)


def _convert_to_days(fractional_years: ArrayLike) -> np.ndarray:
    whole_years, fractions = np.divmod(np.asarray(fractional_years), 1)
    years = (whole_years - 1970).astype(int).astype("datetime64[Y]")
    first_days = years.astype("datetime64[D]")
    year_lengths = ((years + np.timedelta64(1, "Y")).astype("datetime64[D]") - first_days).astype(int)
    return first_days + (fractions * year_lengths + 1e-3).astype("timedelta64[D]")


def _choose_width(times: pd.Series, documents: pd.Series) -> float:
    """Return the narrowest round width that gives at most a dozen periods, with enough documents in most."""
    extent = max(times.max() - times.min(), 1e-9)
    widths = [step * 10.0**power for power in range(-6, 12) for step in (1, 2, 5)]
    if _are_dates(times):
        widths = [*_CALENDAR_WIDTHS, *(width for width in widths if width >= 1)]
    elif (times % 1 == 0).all():
        widths = [width for width in widths if width >= 1]
    best_width = widths[0]
    for width in widths:
        if width < extent / 100:
            continue
        document_counts = documents.groupby(_assign_bins(times, width)).nunique()
        if len(document_counts) < 3:
            break
        best_width = width
        if len(document_counts) <= _DEFAULT_MAX_PERIOD_COUNT and document_counts.median() >= MIN_DOCUMENTS:
            break
    return best_width


def _are_dates(times: pd.Series) -> bool:
    """Return whether `times` are dates within years. `parse_numbers` marks a column of plain numbers as such."""
    return times.attrs.get("are_dates", True) and times.min() >= 0 and times.max() < MAX_YEAR and (times % 1 != 0).any()


def _label_periods(ranges: np.ndarray, are_dates: bool) -> list[str]:
    """Return a label for each (min, max) row, with the least detail that makes them unique."""
    if are_dates:
        dates = _convert_to_days(ranges).astype(str)
        candidates = [[[date[:length] for date in row] for row in dates] for length in _DATE_LABEL_LENGTHS]
    else:
        candidates = [[[f"{time:g}" for time in row] for row in ranges]]
    candidates.append([[f"{time:.12g}" for time in row] for row in ranges])
    for rows in candidates:
        labels = ["–".join(dict.fromkeys(row)) for row in rows]
        if len(set(labels)) == len(labels):
            break
    return labels
