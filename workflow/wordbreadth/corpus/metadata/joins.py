"""Join a metadata table to the records of a corpus.

The key is the one that the user gave; else a column that names the files or documents; else all shared columns.
A key that the user did not give in full is used only if no other reading of the two tables is as plausible.
"""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from wordbreadth.corpus.io.records import normalize_column_name
from wordbreadth.corpus.metadata.keys import (
    Link,
    combine_keys,
    find_repeated_row,
    has_other_rows,
    is_in,
    list_path_suffixes,
    look_up_rows,
    normalize_ids,
    normalize_path,
    restrict_to_repeated_keys,
)
from wordbreadth.corpus.metadata.labels import map_unique_values, normalize_labels
from wordbreadth.corpus.metadata.tables import remove_extension
from wordbreadth.corpus.metadata.values import find_column, has_name_word, match_column
from wordbreadth.errors import InputError

_KEY_WORD = re.compile(r"(text|doc|document|file)?(id|name|path|key)|file|doc|document")
_ID_COLUMNS = ("id", "textid", "doc", "document", "docid", "documentid", "documentoriginal", "fileoriginal")
_ROW_NUMBER_COLUMN = re.compile(r"column_\d+|Unnamed: \d+|\.\.\.\d+|X(\.?\d)?|index|__index_level_\d+__")
_COHA_ID = r"(?:^|/)[A-Za-z]+_\d{4}_(\d+)$"
_NUMBER = r"\d+(\.0+)?"
_KEY_ADVICE = "set `metadata_key` to COLUMN or TEXT_COLUMN=TABLE_COLUMN, once for each column of the key"


class NoMatchError(InputError):
    """No row of a table describes any record."""


class Join(NamedTuple):
    columns: pd.DataFrame  # those of the table besides the key, with one row per record
    is_matched: np.ndarray  # by record
    key: str  # in the notation of `metadata_key`
    is_per_document: bool  # a row describes a text, and not its author or its year


def join_table(
    records: pd.DataFrame, table: pd.DataFrame, root: Path, key: Sequence[str], derived_columns: Collection[str]
) -> Join:
    """Return the join of `table` to `records`. Raise InputError if it is ambiguous or matches no record.

    `key` is the option `metadata_key`. `derived_columns` are those that the records do not state themselves.
    """
    joiner = _Joiner(records, table, root, derived_columns)
    links = [joiner.resolve_entry(entry) for entry in key] or joiner.infer_links()
    is_per_document = any(map(_is_document_link, links))
    if find_repeated_row(links) is not None:
        table_columns = {link.table_column for link in links}
        other_links = [link for link in joiner.shared_links if link.table_column not in table_columns]
        links += restrict_to_repeated_keys(other_links, links)
    rows = joiner.match_rows(links)
    row_number_columns = [name for name in table.columns if _is_index(table[name])]
    key_columns = [link.table_column for link in links]
    columns = joiner.table.drop(columns=key_columns + row_number_columns).reindex(rows).set_axis(records.index)
    return Join(columns, rows >= 0, ", ".join(map(str, links)), is_per_document)


def find_conflicts(first: pd.Series, second: pd.Series) -> pd.Series:
    """Return where two aligned columns both have a value, and those differ."""
    first_keys, second_keys = normalize_labels(first), normalize_labels(second)
    return first_keys.notna() & second_keys.notna() & (first_keys != second_keys)


class _Joiner:
    def __init__(self, records: pd.DataFrame, table: pd.DataFrame, root: Path, derived_columns: Collection[str]):
        self._records = records
        self._root = root
        self._derived_columns = derived_columns
        self._text_columns = [
            name for name in records.columns.drop(["document", "file"]) if not _is_index(records[name])
        ]
        table_columns = [name for name in sorted(table.columns) if not _is_index(table[name])]
        # Sorted, so that the order of rows and columns has no effect. A row that repeats another is dropped.
        table_keys = table.sort_values(table_columns)[table_columns].apply(normalize_labels).drop_duplicates()
        self.table = table.loc[table_keys.index].reset_index(drop=True)
        self._table_keys = table_keys.reset_index(drop=True)
        self._record_keys: dict[str, pd.Series] = {}

    def resolve_entry(self, entry: str) -> Link:
        """Return the link that an entry of `metadata_key` states."""
        text_name, separator, table_name = (part.strip() for part in entry.partition("="))
        if not separator or match_column(self.table, entry):
            text_name = table_name = entry
        table_column = self._find_key_column(self.table, table_name, "the table")
        if text_name == entry and self._find_shared_column(table_column) is None:
            if link := self._choose_identifier([table_column], is_stated=True):
                return link
            raise self._make_no_match_error(repr(table_column))
        link = self._link_columns(self._find_key_column(self._records, text_name, "the texts"), table_column)
        if text_name == entry and normalize_column_name(entry) == "id":  # each table may number its own rows
            self._check_alternatives(link)
        return link

    def infer_links(self) -> list[Link]:
        """Return the link to the records' files or ids if there is one, and otherwise all shared columns."""
        if link := self._choose_identifier(list(self._table_keys.columns), is_stated=False):
            return [link]
        links = list(self.shared_links)
        if not any(link.is_matched.any() for link in links):
            raise self._make_no_match_error(f"any of its columns ({', '.join(self.table.columns)})")
        record_keys, table_keys = combine_keys(links)
        is_matched = is_in(record_keys, table_keys)
        for link in links:
            if link.is_unique and (link.is_matched & ~is_matched).any():
                raise _make_ambiguity_error(link, f"the shared columns {_format_columns(links)} do not all agree")
        if all(link.text_column in self._derived_columns for link in links):
            raise _make_ambiguity_error(
                links[0], "the texts do not state that column, and it may be only part of the key"
            )
        if len(links) == 1:
            self._check_alternatives(links[0])
        return links

    def match_rows(self, links: Sequence[Link]) -> np.ndarray:
        """Return the table row of each record, or -1."""
        if (row := find_repeated_row(links)) is not None:
            values = ", ".join(repr(self.table[link.table_column][row]) for link in links)
            raise InputError(
                f"{values} is in {_format_columns(links)} more than once, in rows that differ; "
                f"give each key one row, or {_KEY_ADVICE}"
            )
        rows = look_up_rows(*combine_keys(links))
        if (rows < 0).all():
            example = ", ".join(f"{link.text_column} {self._records[link.text_column].iloc[0]!r}" for link in links)
            raise NoMatchError(
                f"no row matches in {_format_columns(links)}; the first text has {example}; {_KEY_ADVICE}"
            )
        return rows

    @cached_property
    def shared_links(self) -> list[Link]:
        columns = {name: self._find_shared_column(name) for name in self._table_keys.columns}
        return [self._link_columns(text_column, name) for name, text_column in columns.items() if text_column]

    def _find_shared_column(self, table_column: str) -> str | None:
        return match_column(self._records[self._text_columns], table_column)

    def _choose_identifier(self, table_columns: Sequence[str], is_stated: bool) -> Link | None:
        """Return the link between one of `table_columns` and the records' file names or ids, if there is one."""
        links = [link for name in table_columns for link in self._iterate_identifier_links(name, is_stated)]
        if not links:
            return None
        best_link = max(links, key=lambda link: (link.is_unique, link.is_matched.sum()))
        if not best_link.is_unique:
            return best_link
        rows = look_up_rows(best_link.record_keys, best_link.table_keys)
        for link in links:
            if link is not best_link and link.is_unique and has_other_rows(link, rows):
                raise _make_ambiguity_error(best_link, f"{link} matches other rows")
        self._check_alternatives(best_link)
        if not is_stated and self._is_numeric(best_link.table_column) and (name := self._find_conflict(best_link)):
            raise _make_ambiguity_error(best_link, f"the rows that it matches differ from the texts in {name!r}")
        if best_link.text_column == "file":
            directories = self._records["file"].str.replace("[^/]*$", "", regex=True)
            if (directories.groupby(best_link.record_keys).nunique() > 1).any():
                raise _make_ambiguity_error(best_link, "a name in it matches files in several directories")
        return best_link

    def _iterate_identifier_links(self, table_column: str, is_stated: bool) -> Iterator[Link]:
        """Yield each link from the records' file names or ids to `table_column` that matches a record."""
        has_key_name = is_stated or has_name_word(table_column, _KEY_WORD)
        id_columns = [name for name in self._text_columns if _is_id_column(name)]
        text_columns = [*id_columns, "file"]
        if not self._records["document"].equals(self._records["file"]):
            text_columns.append("document")
        if self._is_numeric(table_column):  # any count or code may equal an id
            if not has_key_name:
                return
            if shared_column := self._find_shared_column(table_column):
                text_columns = [shared_column] if shared_column in id_columns else []
        for text_column in text_columns:
            link = self._link_columns(text_column, table_column)
            if not link.is_matched.any():
                continue
            # A numeric `speaker_id`, unlike `id`, need not identify the documents.
            is_foreign_key = not is_stated and self._is_numeric(table_column) and not _is_id_column(table_column)
            if (has_key_name and not is_foreign_key) or (link.is_unique and not self._find_conflict(link)):
                yield link

    def _check_alternatives(self, link: Link) -> None:
        """Raise if `link` is numeric and two other columns match as well: a speech's id may equal a party's."""
        if not (self._is_numeric(link.table_column) and link.is_unique):
            return
        rows = look_up_rows(link.record_keys, link.table_keys)
        match_count = (rows >= 0).sum()
        is_complete = match_count == len(rows) and len(np.unique(rows)) == len(self.table)
        for table_column, table_keys in self._table_keys.items():
            if not table_keys.dropna().is_unique:
                continue
            for text_column in self._text_columns:
                other_link = Link(text_column, str(table_column), self._get_record_keys(text_column), table_keys)
                is_shared = normalize_column_name(text_column) == normalize_column_name(str(table_column))
                if is_shared or text_column in self._derived_columns:
                    continue
                min_count = float(match_count)
                if _is_document_link(link) and text_column != link.text_column:
                    # It may be the true, foreign key, even with some missing or unlisted values.
                    min_count = min(match_count, other_link.record_keys.count()) / 2
                if other_link.is_matched.sum() < min_count:
                    continue
                # A rating from 1 to 5 is no alternative to ids that match one to one.
                if (
                    is_complete
                    and not has_name_word(text_column, _KEY_WORD)
                    and 2 * other_link.record_keys.nunique() < len(self.table)
                ):
                    continue
                if has_other_rows(other_link, rows):
                    raise _make_ambiguity_error(link, f"{other_link} matches other rows")

    def _find_conflict(self, link: Link) -> str | None:
        """Return a shared column in which a record differs from the row that `link` gives it."""
        rows = look_up_rows(link.record_keys, link.table_keys)
        for shared_link in self.shared_links:
            if shared_link.text_column in self._derived_columns or shared_link.table_column == link.table_column:
                continue
            table_keys = shared_link.table_keys.reindex(rows).set_axis(self._records.index)
            if find_conflicts(shared_link.record_keys, table_keys).any():
                return shared_link.table_column
        return None

    def _is_numeric(self, table_column: str) -> bool:
        return bool(self._get_table_keys(table_column).dropna().str.fullmatch(_NUMBER).all())

    def _link_columns(self, text_column: str, table_column: str) -> Link:
        if text_column == "file":
            table_keys = map_unique_values(normalize_path, self.table[table_column])
            return Link(text_column, table_column, self._match_files(table_keys), table_keys)
        if _is_id_column(text_column):
            table_keys = normalize_ids(self.table[table_column])
        else:
            table_keys = self._get_table_keys(table_column)
        return Link(text_column, table_column, self._get_record_keys(text_column), table_keys)

    def _get_table_keys(self, column: str) -> pd.Series:
        return self._table_keys[column] if column in self._table_keys else normalize_labels(self.table[column])

    def _get_record_keys(self, column: str) -> pd.Series:
        if column not in self._record_keys:
            values = self._records[column]
            keys = normalize_ids(values) if _is_id_column(column) else normalize_labels(values)
            if normalize_column_name(column) == "id":
                keys = keys.fillna(self._file_numbers)
            self._record_keys[column] = keys
        return self._record_keys[column]

    @cached_property
    def _file_numbers(self) -> pd.Series:
        """The id that ends a file name such as COHA's fic_1836_748113.txt, if each file has its own."""
        files = self._records["file"][self._records["file"] == self._records["document"]].drop_duplicates()
        numbers = normalize_labels(files.map(remove_extension).astype("str").str.extract(_COHA_ID, expand=False))
        if not numbers.dropna().is_unique:
            files = numbers = files[:0]
        return self._records["file"].map(dict(zip(files, numbers, strict=True))).astype("str")

    @cached_property
    def _file_paths(self) -> dict[str, tuple[list[str], str]]:
        """For each file: the suffixes of its normalized path, longest first, and that path below the common one."""
        files = self._records["file"].unique().tolist()
        common_length = len(os.path.commonprefix(files).rpartition("/")[0])  # noqa: RUF071
        root = self._root.absolute().as_posix()
        return {
            file: (
                list_path_suffixes(normalize_path(f"{root}/{file}") or ""),
                normalize_path(file[common_length:]) or "",
            )
            for file in files
        }

    def _match_files(self, table_paths: pd.Series) -> pd.Series:
        """Return for each record the path in `table_paths` of its file. Either may omit leading directories."""
        paths = set(table_paths.dropna())
        paths_by_suffix = defaultdict(list)
        for path in paths:
            for suffix in list_path_suffixes(path):
                paths_by_suffix[suffix].append(path)
        matches = {}
        for file, (suffixes, relative_path) in self._file_paths.items():
            candidates = [suffix for suffix in suffixes if suffix in paths][:1] or paths_by_suffix[relative_path]
            if len(candidates) == 1:
                matches[file] = candidates[0]
        record_keys = self._records["file"].map(matches).astype("str")
        return record_keys.fillna(self._file_numbers.where(is_in(self._file_numbers, table_paths)))

    @staticmethod
    def _find_key_column(frame: pd.DataFrame, name: str, description: str) -> str:
        try:
            return find_column(frame, name)
        except InputError as error:
            raise InputError(f"in {description}, {error}; {_KEY_ADVICE}") from error

    def _make_no_match_error(self, table_columns: str) -> NoMatchError:
        return NoMatchError(
            f"no value in {table_columns} matches a file name, a document id or a column of the same name; "
            f"the first document is {self._records['document'].iloc[0]!r}, and the texts have the columns "
            f"{', '.join(self._records.columns)}; {_KEY_ADVICE}"
        )


def _is_index(column: pd.Series) -> bool:
    """Return whether a column holds the row numbers that R or pandas wrote."""
    return bool(_ROW_NUMBER_COLUMN.fullmatch(str(column.name)) and column.dropna().str.fullmatch(_NUMBER).all())


def _is_id_column(name: str) -> bool:
    return normalize_column_name(name) in _ID_COLUMNS


def _is_document_link(link: Link) -> bool:
    return link.text_column == "file" or _is_id_column(link.text_column)


def _format_columns(links: Sequence[Link]) -> str:
    return ", ".join(repr(link.table_column) for link in links)


def _make_ambiguity_error(link: Link, reason: str) -> InputError:
    return InputError(
        f"the key is ambiguous: {link} matches, but {reason}. "
        "Set `metadata_key` to the right TEXT_COLUMN=TABLE_COLUMN, once for each column of the key"
    )
