"""Read delimited text in the dialects that spreadsheets and scripts write."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from wordbreadth.corpus.io.source import MAX_LINE_CHARACTERS, Source

DELIMITERS = "\t;,"
_EXCEL_DELIMITER_HINT = re.compile(r"sep=.", re.IGNORECASE)
_BACKSLASH_ESCAPED_QUOTE = re.compile(r'\\"(?![",;|\t\n])')  # never valid in standard CSV


def read_rows(source: Source, delimiter: str) -> Iterator[list[str]]:
    """Yield the non-empty rows, with whitespace stripped from each cell."""
    csv.field_size_limit(MAX_LINE_CHARACTERS)
    lines: Iterable[str] = (line + "\n" for line in source.iterate_lines() if not _EXCEL_DELIMITER_HINT.fullmatch(line))
    is_quoted = delimiter != "\t" or _is_quoted_tsv(source.head)
    if is_quoted:
        lines = _convert_escaped_quotes(lines)
    reader = csv.reader(
        lines,
        delimiter=delimiter,
        strict=True,
        skipinitialspace=True,
        quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE,
    )
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells):
                yield cells
    except csv.Error as error:
        raise source.make_error(f"a quoted cell is malformed or never closed ({error})") from error


def _convert_escaped_quotes(lines: Iterable[str]) -> Iterator[str]:
    """Yield `lines` with the backslash-escaped quotes of R and MySQL doubled, as in standard CSV."""
    uses_backslash = False
    for line in lines:
        if '\\"' in line:
            uses_backslash = uses_backslash or _BACKSLASH_ESCAPED_QUOTE.search(line) is not None
            if uses_backslash:
                line = line.replace('\\"', '""')
        yield line


def _is_quoted_tsv(sample: str) -> bool:
    # Spreadsheets quote tab-separated cells. Scripts do not, and their texts may start with a quote.
    lines = sample.splitlines(keepends=True)
    try:
        reader = csv.reader(_convert_escaped_quotes(lines), delimiter="\t", strict=True)
        for row in islice(reader, max(len(lines) // 2, 1000)):
            if any("\t" in cell and "\n" in cell for cell in row):
                return False
    except csv.Error:
        return False
    return True
