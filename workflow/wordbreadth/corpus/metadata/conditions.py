"""Select rows by a condition such as `year >= 1960 and party == X`.

Conditions use three-valued logic: a comparison with a missing value is not true, and neither is its negation.
"""

import operator
import re
from collections import deque
from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from wordbreadth.corpus.io.cells import normalize_label
from wordbreadth.corpus.metadata import dates
from wordbreadth.corpus.metadata.labels import normalize_labels, unify_labels
from wordbreadth.corpus.metadata.values import (
    NumericColumn,
    find_column,
    has_date_name,
    parse_interval,
    parse_numeric_column,
)
from wordbreadth.errors import InputError

_TOKEN = re.compile(
    r"""\s*("[^"]*"|'[^']*'|`[^`]*`|“[^”]*”"""  # a quoted operand
    r"""|[=!<>]=|<>|&&?|\|\|?|[=<>≤≥≠()\[\],]"""  # an operator or punctuation
    r"""|[^\s"'`“=!<>≤≥≠()\[\],&|][^\s=!<>≤≥≠()\[\],&|]*)"""  # an unquoted word
)
_QUOTES = "\"'`“"
_TOKEN_ALIASES = {
    "=": "==",
    "<>": "!=",
    "≠": "!=",
    "≤": "<=",
    "≥": ">=",
    "[": "(",
    "]": ")",
    "&": "and",
    "&&": "and",
    "|": "or",
    "||": "or",
}
_REFLECTED_COMPARATORS = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_COMPARATORS = tuple(_REFLECTED_COMPARATORS)
_END_OF_INPUT = ""
_RESERVED_TOKENS = {*_COMPARATORS, "(", ")", ",", "and", "or", "not", "in", _END_OF_INPUT}
_LONG_NUMBER = re.compile(r"-?\d{16,}")  # an id that a float would round
_MAX_DEPTH = 50
_MAX_LISTED_VALUES = 20


def select_rows(frame: pd.DataFrame, where: str) -> NDArray[np.bool_]:
    """Return a boolean mask of the rows of `frame` that satisfy the condition `where`."""
    return _ConditionParser(frame, where).parse_condition().fillna(False).to_numpy(bool)


class _ConditionParser:
    """A recursive descent parser that evaluates while it parses. Each rule returns a nullable boolean Series."""

    def __init__(self, frame: pd.DataFrame, where: str) -> None:
        self._frame = frame
        self._where = where
        self._depth = 0
        self._tokens = deque(_TOKEN.findall(where))
        if _TOKEN.sub("", where).strip():
            raise self._make_error("a quotation mark is not closed, or ! is not followed by =")

    def parse_condition(self) -> pd.Series:
        mask = self._parse_disjunction()
        if self._tokens:
            raise self._make_error(f"expected `and` or `or` before {self._tokens[0]!r}")
        return mask

    def _parse_disjunction(self) -> pd.Series:
        return self._parse_sequence("or", operator.or_, self._parse_conjunction)

    def _parse_conjunction(self) -> pd.Series:
        return self._parse_sequence("and", operator.and_, self._parse_factor)

    def _parse_sequence(
        self, separator: str, combine_masks: Callable[..., pd.Series], parse_item: Callable[[], pd.Series]
    ) -> pd.Series:
        mask = parse_item()
        while self._accept_token(separator):
            mask = combine_masks(mask, parse_item())
        return mask

    def _parse_factor(self) -> pd.Series:
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            raise self._make_error(f"it is nested past the limit of {_MAX_DEPTH} levels")
        if self._accept_token("not"):
            mask = ~self._parse_factor()
        elif self._accept_token("("):
            mask = self._parse_disjunction()
            self._expect_token(")")
        else:
            mask = self._parse_comparison()
        self._depth -= 1
        return mask

    def _parse_comparison(self) -> pd.Series:
        left = self._parse_operand()
        is_negated = bool(self._accept_token("not"))
        if self._accept_token("in"):
            mask = self._parse_membership(self._get_column(left))
            return ~mask if is_negated else mask
        comparator = self._accept_token(*_COMPARATORS)
        if is_negated or not comparator:
            raise self._make_error(f"expected ==, !=, <, <=, >, >= or `in` after {left!r}")
        right = self._parse_operand()
        second_comparator = self._accept_token(*_COMPARATORS)
        if second_comparator:  # 1960 <= year < 1990
            column = self._get_column(right)
            left_mask = _compare_column(column, _REFLECTED_COMPARATORS[comparator], left)
            return left_mask & _compare_column(column, second_comparator, self._parse_operand())
        if left.removeprefix("-")[:1].isdecimal() and left not in self._frame.columns:  # 1960 <= year
            return _compare_column(self._get_column(right), _REFLECTED_COMPARATORS[comparator], left)
        return _compare_column(self._get_column(left), comparator, right)

    def _parse_membership(self, column: pd.Series) -> pd.Series:
        self._expect_token("(")
        mask = self._parse_sequence(",", operator.or_, lambda: _compare_column(column, "==", self._parse_operand()))
        self._expect_token(")")
        return mask

    def _parse_operand(self) -> str:
        """Return a column name or a value: a quoted string, or the words up to the next reserved token."""
        words = []
        while self._peek_token() not in _RESERVED_TOKENS:
            word = self._tokens.popleft()
            words.append(word[1:-1] if word[0] in _QUOTES else word)
        if not words:
            position = f"before {self._tokens[0]!r}" if self._tokens else "at its end"
            raise self._make_error(f"expected a column or a value {position}")
        return " ".join(words)

    def _get_column(self, name: str) -> pd.Series:
        return self._frame[find_column(self._frame, name)]

    def _peek_token(self) -> str:
        if not self._tokens:
            return _END_OF_INPUT
        token = self._tokens[0].lower()
        return _TOKEN_ALIASES.get(token, token)

    def _accept_token(self, *expected: str) -> str | None:
        """Consume and return the next token if it is one of `expected`."""
        token = self._peek_token()
        if token not in expected:
            return None
        self._tokens.popleft()
        return token

    def _expect_token(self, expected: str) -> None:
        if not self._accept_token(expected):
            raise self._make_error(f"expected {expected!r}")

    def _make_error(self, message: str) -> InputError:
        return InputError(f"cannot parse the condition {self._where[:200]!r}: {message}")


def _compare_column(column: pd.Series, comparator: str, value: str) -> pd.Series:
    if comparator == "==":
        return _compare_for_equality(column, value)
    if comparator == "!=":
        return ~_compare_for_equality(column, value)
    return _compare_numbers(column, comparator, value)


def _compare_for_equality(column: pd.Series, value: str) -> pd.Series:
    """Compare as numbers or dates if both sides are such, and otherwise as labels."""
    key = normalize_label(value)
    if key is None:
        raise InputError(f"{value!r} is a missing value, and a document with none fails every condition on its column")
    is_date_comparison = has_date_name(column) and _is_date(value)
    if is_date_comparison or not _LONG_NUMBER.fullmatch(key):
        try:
            return _compare_numbers(column, "==", value)
        except InputError:
            if is_date_comparison:
                raise
    keys = normalize_labels(column)
    matches = keys == key
    if not matches.any():
        labels = sorted(unify_labels(column).dropna().unique())
        listed_values = ", ".join(labels[:_MAX_LISTED_VALUES])
        if len(labels) > _MAX_LISTED_VALUES:
            listed_values += ", ..."
        raise InputError(f"no document has {value!r} in column {column.name!r}, whose values are {listed_values}")
    return matches.astype("boolean").mask(keys.isna())


def _is_date(value: str) -> bool:
    try:
        parse_interval(dates.normalize_text(value), True, dates.Conventions())
    except ValueError:
        return False
    return True


def _compare_numbers(column: pd.Series, comparator: str, value: str) -> pd.Series:
    """Compare with a number or a date. A date denotes its whole period: `date <= 2001` includes all of 2001."""
    numeric_column = parse_numeric_column(column)
    try:
        start, end = _parse_value(dates.normalize_text(value), numeric_column)
    except ValueError as error:
        raise InputError(f"cannot compare column {column.name!r} with {value!r}: {error}") from error
    numbers = numeric_column.values
    is_before = numbers < start
    is_after = numbers >= end if end > start else numbers > start
    masks = {"<": is_before, ">=": ~is_before, ">": is_after, "<=": ~is_after, "==": ~(is_before | is_after)}
    return masks[comparator].astype("boolean").mask(numbers.isna())


def _parse_value(text: str, column: NumericColumn) -> dates.Interval:
    """Return the interval that a value of a condition denotes, given the column that it is compared with."""
    numbers, are_dates, conventions = column
    if dates.parse_number(text) is not None:
        is_year = re.fullmatch(r"-?\d{1,4}", text) is not None
        if are_dates and is_year:
            return dates.Interval(int(text), int(text) + 1)
        return parse_interval(text, are_dates, conventions)
    if not are_dates and (numbers.abs() >= dates.MAX_YEAR).any():
        raise ValueError("the column holds numbers; they are read as dates only in a column called `date`")
    interval = dates.parse_date(text, conventions)
    if conventions.has_year_ranges and dates.is_year_range(text, conventions):
        return dates.Interval(interval.start, interval.start + 1)  # 2000-01 overlaps the next label, 2001-02
    return interval
