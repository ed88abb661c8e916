"""Normalize the keys of a join, and look up the table rows that they match."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from wordbreadth.corpus.io.cells import normalize_label
from wordbreadth.corpus.metadata.labels import map_unique_values
from wordbreadth.corpus.metadata.tables import remove_extension

_DECIMAL_NAME = re.compile(r"\d+\.\d*[1-9]\d*")


class Link(NamedTuple):
    """One column of a key. A record matches the rows whose key equals its own; a missing key matches none."""

    text_column: str
    table_column: str
    record_keys: pd.Series
    table_keys: pd.Series

    @property
    def is_matched(self) -> pd.Series:
        return is_in(self.record_keys, self.table_keys)

    @property
    def is_unique(self) -> bool:
        """Whether no record matches several rows."""
        return self.table_keys[is_in(self.table_keys, self.record_keys)].is_unique

    def __str__(self) -> str:
        return f"{self.text_column}={self.table_column}"


def normalize_ids(ids: pd.Series) -> pd.Series:
    """Return the label key of each id, without a file extension or COCA's prefix."""
    ids = ids.str.replace("^(@@|##)", "", regex=True)
    return map_unique_values(lambda text: normalize_label(remove_extension(text)), ids)


def normalize_path(path: str) -> str | None:
    """Return the label key of each component of a path, without the extension."""
    components = remove_extension(path).replace("\\", "/").split("/")
    return "/".join(filter(None, map(_normalize_component, components))) or None


def _normalize_component(name: str) -> str | None:
    """The files 1.1 and 1.10 differ, although a spreadsheet may write file 007 as 7 or 7.0."""
    return name if _DECIMAL_NAME.fullmatch(name) else normalize_label(name)


def list_path_suffixes(path: str) -> list[str]:
    components = path.split("/")
    return ["/".join(components[start:]) for start in range(len(components))]


def is_in(keys: pd.Series, other_keys: pd.Series) -> pd.Series:
    return pd.Series(pd.Index(other_keys.dropna().unique()).get_indexer(keys) >= 0, keys.index)


def combine_keys(links: Sequence[Link]) -> tuple[pd.Series, pd.Series]:
    """Return one key for each record and one for each row, which are missing if any of their columns is."""
    record_keys, table_keys = links[0].record_keys, links[0].table_keys
    for link in links[1:]:
        record_keys = record_keys + "\t" + link.record_keys
        table_keys = table_keys + "\t" + link.table_keys
    return record_keys, table_keys


def find_repeated_row(links: Sequence[Link]) -> int | None:
    """Return a table row that matches the same record as another row."""
    record_keys, table_keys = combine_keys(links)
    is_repeated = table_keys.duplicated() & is_in(table_keys, record_keys)
    return int(is_repeated.idxmax()) if is_repeated.any() else None


def restrict_to_repeated_keys(links: Sequence[Link], key_links: Sequence[Link]) -> list[Link]:
    """Return `links` such that they choose among the rows of a repeated key, and match every other record and row."""
    record_keys, table_keys = combine_keys(key_links)
    repeated_keys = table_keys[table_keys.duplicated()]
    return [
        link._replace(
            record_keys=link.record_keys.where(is_in(record_keys, repeated_keys), ""),
            table_keys=link.table_keys.where(is_in(table_keys, repeated_keys), ""),
        )
        for link in links
    ]


def look_up_rows(record_keys: pd.Series, table_keys: pd.Series) -> np.ndarray:
    table_keys = table_keys.dropna().drop_duplicates()
    return np.append(table_keys.index, -1)[pd.Index(table_keys).get_indexer(record_keys)]


def has_other_rows(link: Link, rows: np.ndarray) -> bool:
    """Return whether `link` gives a record another row than its own in `rows`."""
    other_rows = look_up_rows(link.record_keys, link.table_keys)
    return bool(((other_rows != rows) & (other_rows >= 0) & (rows >= 0)).any())
