"""A table on a page: its formatted cells, and the TSV file that a reader can save from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from wordbreadth.report.tsv import format_tsv


@dataclass(frozen=True)
class Column:
    header: str
    keys: Sequence[str]  # of a value and, optionally, of the two bounds of its interval
    number_format: str = ""  # a format spec; empty for text
    description: str = ""

    def has_values(self, data: pd.DataFrame) -> bool:
        return self.keys[0] in data and bool(data[self.keys[0]].dropna().ne("").any())

    def format_cell(self, values: Sequence[Any]) -> str:
        if pd.isna(values[0]):
            return ""
        value, *bounds = ("?" if pd.isna(value) else format(value, self.number_format) for value in values)
        return f"{value} ({bounds[0]} to {bounds[1]})" if bounds else value


class HtmlTable:
    """Empty columns are omitted. `download_keys` are columns of `data` that only the saved file has."""

    def __init__(self, name: str, data: pd.DataFrame, columns: Sequence[Column], download_keys: Sequence[str] = ()):
        self.name = name
        self.columns = [column for column in columns if column.has_values(data)]
        displayed_keys = [key for column in self.columns for key in column.keys]
        self.data = data[[*displayed_keys, *download_keys]]

    @property
    def row_count(self) -> int:
        return len(self.data)

    def format_rows(self, max_rows: int | None = None) -> list[tuple[str, ...]]:
        data = self.data[:max_rows]
        cells = [map(column.format_cell, data[list(column.keys)].to_numpy(object)) for column in self.columns]
        return list(zip(*cells, strict=True))

    def format_tsv(self) -> str:
        return format_tsv(self.data.infer_objects())
