"""Find the cells of a spreadsheet that are merged across rows, and copy their values to the rows that they cover."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from xml.etree.ElementTree import Element

from wordbreadth.corpus.io.source import Source
from wordbreadth.corpus.io.xmlstream import iterate_elements

CellRange = tuple[tuple[int, int], tuple[int, int]]  # the zero-based (row, column) of the first and the last cell

_TABLE_NAMESPACE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_CHUNK_CHARACTERS = 1 << 16


def fill_merged_cells(rows: Iterable[list[str]], ranges: Iterable[CellRange]) -> Iterator[list[str]]:
    """Yield `rows`, with the value of each range repeated down its first column. Empty rows stay empty."""
    ranges_by_first_row = defaultdict(list)
    for (first_row, column), (last_row, _) in ranges:
        ranges_by_first_row[first_row].append((column, last_row))
    open_ranges: dict[int, tuple[int, str]] = {}  # the last row and the value, by column
    for row_index, row in enumerate(rows):
        if open_ranges and any(row):
            for column, (last_row, value) in open_ranges.items():
                if row_index <= last_row:
                    row[column] = value
        for column, last_row in ranges_by_first_row.get(row_index, ()):
            if column < len(row):
                open_ranges[column] = last_row, row[column]
        yield row


def read_ods_ranges(source: Source, archive: zipfile.ZipFile) -> dict[str, list[CellRange]]:
    """Return the merged ranges of each sheet of an OpenDocument spreadsheet, which calamine does not report."""
    ranges: dict[str, list[CellRange]] = defaultdict(list)
    if b"number-rows-spanned" not in archive.read("content.xml"):
        return ranges
    row_counts: dict[str, int] = defaultdict(int)
    with archive.open("content.xml") as stream:
        chunks = iter(partial(io.TextIOWrapper(stream, "utf-8").read, _CHUNK_CHARACTERS), "")
        for row, ancestors in iterate_elements(source, ("table-row",), chunks=chunks):
            table = next(ancestor for ancestor in ancestors if ancestor.tag == "table")
            sheet_name = table.get(f"{_TABLE_NAMESPACE}name", "")
            row_index = row_counts[sheet_name]
            column = 0
            for cell in row:
                last_row = row_index + _get_count(cell, "number-rows-spanned") - 1
                if last_row > row_index:
                    ranges[sheet_name].append(((row_index, column), (last_row, column)))
                column += _get_count(cell, "number-columns-repeated")
            row_counts[sheet_name] += _get_count(row, "number-rows-repeated")
    return ranges


def _get_count(element: Element, attribute: str) -> int:
    return int(element.get(_TABLE_NAMESPACE + attribute, 1))
