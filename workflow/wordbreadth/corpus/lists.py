"""Read lists of terms and of pairs, typed by hand or saved from a spreadsheet. Entries are not normalized."""

import re
from pathlib import Path

from wordbreadth.config.options import ReadOptions
from wordbreadth.corpus.io.delimited import DELIMITERS, read_rows
from wordbreadth.corpus.io.source import Source

_WORD_COLUMN_NAME = re.compile(r"(words?|lemmas?|terms?|単語)[ _-]?[12abxy]?|[xy]", re.IGNORECASE)
_HEADER_SEARCH_ROWS = 5


def read_words(path: Path, language: str) -> list[str]:
    return [word for (word,) in _read_entries(path, language, column_count=1)]


def read_pairs(path: Path, language: str) -> list[tuple[str, str]]:
    return [(x, y) for x, y in _read_entries(path, language, column_count=2)]


def _read_entries(path: Path, language: str, column_count: int) -> list[list[str]]:
    source = Source(path, ReadOptions(language=language))
    lines = [line for line in source.head.split("\n") if not line.startswith("#")]
    delimiter = max(DELIMITERS, key=lambda candidate: sum(candidate in line for line in lines))
    rows = []
    line_numbers = []
    for row in read_rows(source, delimiter):
        if not row[0].startswith("#"):
            rows.append([" ".join(cell.split()) for cell in row])
            line_numbers.append(source.line_number)

    first_data_row, word_columns = _parse_header(rows, column_count)
    entries = []
    for row, line_number in zip(rows[first_data_row:], line_numbers[first_data_row:], strict=True):
        if column_count == 2 and len(row) == 1:
            cells = row[0].split()
        else:
            columns = word_columns or range(len(row))
            cells = [row[column] for column in columns if column < len(row) and row[column]]
        if len(cells) != column_count:
            if column_count == 1:
                expected = "one word, or a column named word"
            else:
                expected = "two words, or columns named x and y"
            raise source.make_error(f"expected {expected}; found {cells}", line_number)
        entries.append(cells)
    if not entries:
        raise source.make_error("the list contains no words", line_number=0)
    return entries


def _parse_header(rows: list[list[str]], column_count: int) -> tuple[int, list[int]]:
    """Return the index of the first data row and the indices of the word columns, or (0, []) without a header."""
    max_cells_above = 0
    for index, row in enumerate(rows[:_HEADER_SEARCH_ROWS]):
        word_columns = [column for column, cell in enumerate(row) if _WORD_COLUMN_NAME.fullmatch(cell)]
        cell_count = sum(map(bool, row))
        # Below the first row, "word" or "term" is an ordinary entry, unless only a title precedes it.
        if len(word_columns) == column_count and cell_count > max_cells_above:
            return index + 1, sorted(word_columns, key=lambda column: row[column].lower())
        max_cells_above = max(max_cells_above, cell_count)
    return 0, []
