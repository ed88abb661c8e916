"""A table with a header row, delimited by commas, semicolons, tabs or pipes."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from wordbreadth.corpus.io.delimited import DELIMITERS, read_rows
from wordbreadth.corpus.io.records import (
    MAX_TITLE_ROWS,
    Record,
    convert_rows_to_records,
    find_text_column,
    segment_records,
)
from wordbreadth.corpus.io.source import NoTextError, Source
from wordbreadth.corpus.text.cleaning import LIST_MARKER
from wordbreadth.corpus.text.sentence import Sentence
from wordbreadth.errors import InputError

_DELIMITERS = DELIMITERS + "|"
_PUNCTUATION_DELIMITERS = _DELIMITERS.replace("\t", "")
_COLUMN_NAME = re.compile(r"(?! )[^.!?。]{0,30}|\S{1,40}[\w\x22]")
_SAMPLE_LINE_COUNT = 50
_MIN_ROW_COUNT = 3  # of a table whose header does not name a text column


def matches_format(source: Source) -> bool:
    if source.suffix == ".csv":
        return True
    if source.options.text_column is not None and _find_header_delimiter(source) is not None:
        return True
    lines = source.get_first_lines(_SAMPLE_LINE_COUNT)
    if any(_has_text_header(source, lines, delimiter) for delimiter in _DELIMITERS):
        return True
    if len(lines) < _MIN_ROW_COUNT:
        return False
    return _is_tab_separated(lines) or any(_has_uniform_rows(lines, delimiter) for delimiter in _PUNCTUATION_DELIMITERS)


def read_sentences(source: Source) -> Iterator[Sentence]:
    return segment_records(source, read_records(source))


def read_records(source: Source) -> Iterator[Record]:
    delimiter = _find_header_delimiter(source)
    if delimiter is None:
        lines = source.get_first_lines(_SAMPLE_LINE_COUNT)
        delimiter = max(_DELIMITERS, key=partial(_count_consistent_lines, lines))
    return convert_rows_to_records(source, read_rows(source, delimiter), is_quoted=source.head.startswith('"'))


def is_metadata_table(source: Source) -> bool:
    """Return whether the file is a table of several columns, none of which has text."""
    try:
        if len(next(read_records(source), {})) > 1:
            next(read_sentences(source), None)
    except InputError as error:
        return isinstance(error, NoTextError)
    return False


def _has_text_header(source: Source, lines: list[str], delimiter: str) -> bool:
    """Return whether a header names the text column, and a row follows it. Title rows may precede it."""
    for line, next_line in pairwise(lines[: MAX_TITLE_ROWS + 2]):
        if delimiter not in next_line or not _is_header(line, delimiter):
            continue
        if find_text_column(source.options, _split_cells(line, delimiter)):
            return True
    return False


def _is_header(line: str, delimiter: str) -> bool:
    if delimiter not in line.strip():
        return False
    # In prose, unlike in a header, a space follows a comma.
    return delimiter == "\t" or all(map(_COLUMN_NAME.fullmatch, line.split(delimiter)))


def _is_tab_separated(lines: list[str]) -> bool:
    """Return whether nine lines in ten have the same number of cells. Indented and numbered paragraphs have one."""
    rows = [line for line in lines if "\t" in line.strip() and not _is_labeled_paragraph(line)]
    return _count_consistent_lines(rows, "\t") >= 0.9 * len(lines)


def _is_labeled_paragraph(line: str) -> bool:
    """Return whether the only tab in `line` follows a list marker, or a label such as "Interviewer:"."""
    return line.strip().count("\t") == 1 and (":\t" in line or LIST_MARKER.match(line.lstrip()) is not None)


def _has_uniform_rows(lines: list[str], delimiter: str) -> bool:
    """Return whether the first line is a header, and every row has as many cells."""
    if not _is_header(lines[0], delimiter):
        return False
    try:
        header, *rows = csv.reader((line + "\n" for line in lines), delimiter=delimiter, skipinitialspace=True)
    except csv.Error:
        return False
    if len(lines) == _SAMPLE_LINE_COUNT:
        rows = rows[:-1]  # the sample may end inside a row
    return bool(rows) and all(len(row) == len(header) for row in rows)


def _split_cells(line: str, delimiter: str) -> list[str]:
    line = line[:100_000].replace("\0", "")
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))


def _find_header_delimiter(source: Source) -> str | None:
    """Return the delimiter of the first row that names the text column."""
    for index, line in enumerate(source.get_first_lines(MAX_TITLE_ROWS + 1)):
        for delimiter in _DELIMITERS:
            cells = _split_cells(line, delimiter)
            if find_text_column(source.options, cells) and (len(cells) > 1 or index == 0):
                return delimiter
    return None


def _count_consistent_lines(lines: list[str], delimiter: str) -> int:
    """Return the largest number of lines that split into the same number of cells, if that is two or more."""
    line_counts = Counter(len(_split_cells(line, delimiter)) for line in lines)
    return max((line_count for cell_count, line_count in line_counts.items() if cell_count > 1), default=0)
