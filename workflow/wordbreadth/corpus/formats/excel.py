"""Excel and LibreOffice spreadsheets. Every visible sheet with a text column is read, or else the first."""

import datetime
from collections.abc import Iterator
from itertools import islice
from typing import Any

from wordbreadth.corpus.io.merged_cells import CellRange, fill_merged_cells, read_ods_ranges
from wordbreadth.corpus.io.records import (
    MAX_TITLE_ROWS,
    Record,
    convert_rows_to_records,
    find_text_column,
    format_cell,
    segment_records,
)
from wordbreadth.corpus.io.source import Source
from wordbreadth.corpus.text.sentence import Sentence


def matches_format(source: Source) -> bool:
    return source.suffix in (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def read_sentences(source: Source) -> Iterator[Sentence]:
    return segment_records(source, read_records(source))


def read_records(source: Source) -> Iterator[Record]:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    source.line_label = "row"
    ods_ranges = None
    if source.sample.startswith(b"PK"):
        with source.open_zip() as archive:  # opening the zip also checks its expansion ratio
            if "content.xml" in archive.namelist():
                ods_ranges = read_ods_ranges(source, archive)
    with source.open_stream() as stream, CalamineWorkbook.from_filelike(stream) as workbook:
        names = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        sheets = [workbook.get_sheet_by_name(name, load_merged_cells=ods_ranges is None) for name in names]
        sheets = [sheet for sheet in sheets if sheet.height]
        text_sheets = [sheet for sheet in sheets if _find_text_column_index(source, sheet) is not None]
        for sheet in text_sheets or sheets[:1]:
            merged_ranges = sheet.merged_cell_ranges if ods_ranges is None else ods_ranges[sheet.name]
            rows = _iterate_rows(source, sheet, _select_metadata_ranges(source, sheet, merged_ranges))
            for record in convert_rows_to_records(source, rows):
                if len(text_sheets) > 1:
                    record = {"sheet": sheet.name, **record}
                yield record


def _find_text_column_index(source: Source, sheet: Any) -> int | None:
    first_rows = list(islice(_iterate_rows(source, sheet, []), MAX_TITLE_ROWS + 1))
    for row in first_rows:
        if text_column := find_text_column(source.options, row):
            return row.index(text_column)
    return None


def _select_metadata_ranges(source: Source, sheet: Any, ranges: list[CellRange]) -> list[CellRange]:
    """Return `ranges` with columns relative to the sheet's first, except those of texts, which must be read once."""
    text_column = _find_text_column_index(source, sheet)
    _, column_offset = sheet.start
    metadata_ranges = []
    for (first_row, absolute_column), (last_row, _) in ranges:
        column = absolute_column - column_offset
        if column >= 0 and column != text_column:
            metadata_ranges.append(((first_row, column), (last_row, column)))
    return metadata_ranges


def _iterate_rows(source: Source, sheet: Any, merged_ranges: list[CellRange]) -> Iterator[list[str]]:
    """Yield the non-empty rows as strings."""
    rows = (list(map(_format_sheet_cell, row)) for row in sheet.iter_rows())
    for row_number, cells in enumerate(fill_merged_cells(rows, merged_ranges), 1):
        source.line_number = row_number
        if any(cells):
            yield cells


def _format_sheet_cell(value: Any) -> str:
    # Excel has no dates before 1900. For one that another program wrote, calamine returns only the time of day.
    return "" if isinstance(value, datetime.time) else format_cell(value)
