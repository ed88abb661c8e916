"""Find a metadata column by name, and parse it as numbers or dates."""

import math
import re
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd

from wordbreadth.corpus.io.cells import format_cell, normalize_label
from wordbreadth.corpus.io.records import normalize_column_name
from wordbreadth.corpus.metadata import dates
from wordbreadth.errors import InputError

_DATE_WORD = re.compile(r"(pub|start|end|birth)?date|datetime|timestamp|created(at|utc)?|published|.*(datum|日付)")
_TIME_WORD = re.compile(r"time|utc|when|day")  # may also name a duration or a count
_YEAR_WORD = re.compile(r"(pub|birth)?year|jahr|année|año|anno|år|年")
_MIN_COMPACT_DATE = 1e7
_MISSING_NUMBER = re.compile(r"nat|none|unknown|undated|n\.? ?d\.?|不明", re.IGNORECASE)
_MISSING_DATE = re.compile(r"-?9999(9*|\.0+|1231|-.*)|0000-00-00.*")


class NumericColumn(NamedTuple):
    values: pd.Series
    are_dates: bool
    conventions: dates.Conventions


def find_column(frame: pd.DataFrame, name: str) -> str:
    """Return the name of the column of `frame` that matches `name`, ignoring case and separators."""
    column = match_column(frame, name)
    if column is None:
        raise InputError(f"no column {name!r}; the columns are {', '.join(map(str, frame.columns))}")
    return column


def match_column(frame: pd.DataFrame, name: str) -> str | None:
    """Return the result of `find_column`, or None if there is no such column."""
    if name in frame.columns:
        return name
    normalized_name = normalize_column_name(name)
    return next((column for column in frame.columns if normalize_column_name(str(column)) == normalized_name), None)


def has_name_word(name: object, pattern: re.Pattern[str]) -> bool:
    """Return whether a word of a column name matches `pattern`: `pubDate` has the word date, and `candidate` not."""
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)).lower())
    return any(map(pattern.fullmatch, words))


def has_date_name(series: pd.Series) -> bool:
    return has_name_word(series.name, _DATE_WORD)


def parse_numbers(series: pd.Series) -> pd.Series:
    """Return `series` as floats. A date or period becomes the fractional year of its start, a missing value NaN.

    The result's `attrs["are_dates"]` says whether they are dates.
    """
    values, are_dates, _ = parse_numeric_column(series)
    values.attrs["are_dates"] = are_dates
    return values


def parse_numeric_column(series: pd.Series) -> NumericColumn:
    """Return the result of `parse_numbers`, whether the values are dates, and their conventions."""
    has_year_name = has_name_word(series.name, _YEAR_WORD)
    is_date_column = has_date_name(series)
    codes, texts = _factorize_texts(series, has_year_name or is_date_column)
    conventions = dates.infer_conventions(list(texts.values()))
    if has_name_word(series.name, _TIME_WORD):
        is_date_column |= all(_is_large_number(text) for text in texts.values())

    numbers_by_code = np.full(codes.max(initial=-1) + 2, np.nan)  # the last entry is for code -1, a missing value
    has_dates = is_date_column
    for code, text in texts.items():
        try:
            has_dates |= dates.parse_number(text, conventions.has_decimal_commas) is None
            numbers_by_code[code] = parse_interval(text, is_date_column, conventions).start
        except ValueError as error:
            raise InputError(f"cannot parse {text[:60]!r} in column {series.name!r}: {error}") from error
    outlier_codes = np.flatnonzero(np.abs(numbers_by_code) >= 10_000)
    if has_dates and len(outlier_codes):
        text = texts[int(outlier_codes[0])]
        raise InputError(f"cannot parse {text!r} in column {series.name!r}: it is a number among dates")
    are_dates = has_dates or (has_year_name and not (np.abs(numbers_by_code) >= dates.MAX_YEAR).any())
    return NumericColumn(pd.Series(numbers_by_code[codes], series.index, name=series.name), are_dates, conventions)


def parse_interval(text: str, is_date_column: bool, conventions: dates.Conventions) -> dates.Interval:
    """Return the interval of a date or a number. Only in a date column is a number a date."""
    number = dates.parse_number(text, conventions.has_decimal_commas)
    if number is None:
        return dates.parse_date(text, conventions)
    return dates.convert_number_to_date(number) if is_date_column else dates.Interval(number, number)


def extract_years(series: pd.Series) -> pd.Series | None:
    """Return the year of each date as text, or None if no value is a date.

    A value that is not a date is kept, so that an error names it where a number is needed.
    """
    codes, texts = _factorize_texts(series, is_date_column=True)
    conventions = dates.infer_conventions(list(texts.values()))
    years = {code: _extract_year(text, conventions) for code, text in texts.items()}
    if not any(years.values()):
        return None
    return pd.Series(codes, series.index).map({code: year or texts[code] for code, year in years.items()}).astype("str")


def _extract_year(text: str, conventions: dates.Conventions) -> str | None:
    for day_first in (True, False):  # the year of 01/02/2024 is unambiguous, although its month is not
        with suppress(ValueError):
            return str(math.floor(parse_interval(text, True, conventions._replace(day_first=day_first)).start))
    match = re.fullmatch(r"[^\W\d]+ (\d{4})", text)  # Spring 1990
    return match[1] if match else None


def _factorize_texts(series: pd.Series, is_date_column: bool) -> tuple[np.ndarray, dict[int, str]]:
    """Return the code of each value, and the normalized text of each code that is not a missing value."""
    codes, unique_values = pd.factorize(series)
    texts = {}
    for code, value in enumerate(unique_values.tolist()):
        text = dates.normalize_text(format_cell(value))
        if not text[:1].isdecimal() and (normalize_label(text) is None or _MISSING_NUMBER.fullmatch(text)):
            continue
        if not (is_date_column and _MISSING_DATE.fullmatch(text)):
            texts[code] = text
    return codes, texts


def _is_large_number(text: str) -> bool:
    with suppress(ValueError):
        return float(text) >= _MIN_COMPACT_DATE
    return False
