"""Build the table of a corpus's documents, with all of their metadata columns."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import pandas as pd

from wordbreadth import progress
from wordbreadth.config.options import ColumnOptions
from wordbreadth.corpus.io.records import NO_TEXT_COLUMN
from wordbreadth.corpus.metadata import filenames, tables
from wordbreadth.corpus.metadata.joins import Join, NoMatchError, find_conflicts, join_table
from wordbreadth.corpus.metadata.labels import normalize_labels
from wordbreadth.corpus.metadata.values import extract_years, has_date_name, match_column
from wordbreadth.errors import InputError
from wordbreadth.storage.serialization import read_parquet, read_parquet_metadata

_DATE_COLUMNS = ("date", "datum", "日付", "datetime", "timestamp", "createdat", "createdutc", "published", "pubdate")
_MIN_COVERAGE = 0.5  # of the records, for a table that is not known to be metadata

_Table = tuple[Path, pd.DataFrame]


def build_document_table(record_paths: Sequence[Path], root: Path, options: ColumnOptions) -> pd.DataFrame:
    """Return the records of `record_paths` in order, with columns from file paths, dates and metadata tables."""
    records = pd.concat(map(read_parquet, record_paths), ignore_index=True).astype("str")
    if records.empty:
        return records
    _check_archived_tables(records, root)
    file_codes, unique_files = pd.factorize(records["file"])
    files = unique_files.tolist()

    def broadcast_to_records(values_by_file: object) -> pd.Series:
        return pd.Series(values_by_file, dtype="str").iloc[file_codes].set_axis(records.index)

    if options.pattern:
        # A pattern may match directories above the corpus root.
        absolute_root = root.absolute().as_posix()
        absolute_paths = [f"{absolute_root}/{file}" for file in files]
        for name, values in filenames.extract_pattern_columns(absolute_paths, options.pattern).items():
            _override_column(records, str(name), broadcast_to_records(values))

    derived_columns = set()  # those that a metadata table may override
    if not match_column(records, "folder") and (directories := filenames.extract_directories(files)):
        records["folder"] = broadcast_to_records(directories)
        derived_columns.add("folder")
    _derive_years(records, derived_columns)
    has_dates = any(has_date_name(records[name]) for name in records.columns)  # these may contradict a file's name
    if not (match_column(records, "year") or has_dates) and (years := filenames.extract_years(files)):
        records["year"] = broadcast_to_records(years)
        derived_columns.add("year")

    # Every table is joined before any is merged, so that their order has no effect on the keys.
    for name, join in list(_join_tables(records, derived_columns, record_paths, root, options)):
        documents = records["document"]
        progress.print_status(
            f"Joined {name} to {documents[join.is_matched].nunique():,} of {documents.nunique():,} documents "
            f"by {join.key}"
        )
        # The year or date of an author's row, such as that of birth, is not the text's.
        _merge_table(records, derived_columns if join.is_per_document else set(), name, join.columns)
    return records


def _join_tables(
    records: pd.DataFrame, derived_columns: set[str], record_paths: Sequence[Path], root: Path, options: ColumnOptions
) -> Iterator[tuple[str, Join]]:
    """Yield the name and the join of each metadata table."""
    paths = tables.list_metadata_files(options.metadata) or [root / file for file in options.metadata_tables]
    for name, table in _concatenate_tables(table for path in paths for table in _read_tables(path)):
        try:
            yield name, join_table(records, table, root, options.metadata_key, derived_columns)
        except InputError as error:
            advice = "" if options.metadata else ". Choose tables with `metadata`, or leave one out with `exclude`."
            raise InputError(f"{name}: {error}{advice}") from error
    if options.metadata:
        return

    has_joined_table = bool(paths)
    for name, table in _concatenate_tables(_read_skipped_tables(record_paths, root)):
        try:
            join = join_table(records, table, root, options.metadata_key, derived_columns)
        except InputError as error:
            if options.metadata_key or not isinstance(error, NoMatchError):
                progress.print_status(f"{name} is not joined as metadata: {error}")
            continue
        if options.metadata_key or join.is_matched.mean() >= _MIN_COVERAGE:
            has_joined_table = True
            yield name, join
    if options.metadata_key and not has_joined_table:
        raise InputError("`metadata_key` is set, but no table in the corpus is joined by it; name one with `metadata`")


def _read_tables(path: Path, member_paths: Sequence[Path] = ()) -> Iterator[_Table]:
    for table_path, rows in tables.iterate_tables(path, set(member_paths)):
        table = pd.DataFrame(list(rows), dtype="str")
        if table.empty and not member_paths:
            raise InputError(f"{table_path}: the metadata table has no rows")
        yield table_path, table


def _read_skipped_tables(record_paths: Sequence[Path], root: Path) -> Iterator[_Table]:
    """Yield the tables of the corpus that have no text column."""
    members_by_file = defaultdict(list)
    for record_path in record_paths:
        for name, reason in read_parquet_metadata(record_path)["left_out"].items():
            if reason.startswith(NO_TEXT_COLUMN):
                members_by_file[_find_archive(root, name) or root / name].append(root / name)
    for path, member_paths in members_by_file.items():
        with suppress(InputError):  # the user did not name this file as metadata
            yield from _read_tables(path, [] if member_paths == [path] else member_paths)


def _find_archive(root: Path, name: str) -> Path | None:
    return next((root / parent for parent in Path(name).parents if (root / parent).is_file()), None)


def _concatenate_tables(named_tables: Iterable[_Table]) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield one name and one table for all the tables that have the same columns."""
    groups = defaultdict(list)
    for path, table in named_tables:
        groups[frozenset(table.columns)].append((path, table))
    for group in groups.values():
        name = ", ".join(str(path) for path, _ in group[:2])
        if len(group) > 2:
            name += f" and {len(group) - 2:,} more"
        yield name, pd.concat([table for _, table in group], ignore_index=True).dropna(axis="columns", how="all")


def _check_archived_tables(records: pd.DataFrame, root: Path) -> None:
    """Raise if a table in an archive was read as text although it is metadata: planning does not open archives."""
    files = records["file"].unique().tolist()
    text_names = tables.collect_text_names(files)
    if not text_names:
        return
    archived_tables = [file for file in files if tables.is_table_name(file) and _find_archive(root, file)]
    samples = records[records["file"].isin(archived_tables)].groupby("file").head(tables.SAMPLE_ROW_COUNT)
    for file, sample in samples.groupby("file"):
        rows = sample.drop(columns=["document", "file"]).fillna("").to_dict("records")
        if tables.is_metadata_table(str(file), rows, text_names):
            raise InputError(f"{root / file} describes the other files, but has a text column; extract the archive")


def _merge_table(records: pd.DataFrame, derived_columns: set[str], table_name: str, table: pd.DataFrame) -> None:
    """Add the joined columns of a table to `records`, in place. A value that a record states is kept."""
    conflicting_columns = []
    for name in table.columns:
        own_name = f"{name}_original" if match_column(records, name) in ("document", "file") else name
        existing_name = match_column(records, own_name)
        if existing_name is None or existing_name in derived_columns:
            _override_column(records, name, table[name])
            derived_columns.discard(existing_name or "")
            continue
        if find_conflicts(records[existing_name], table[name]).any():
            conflicting_columns.append(existing_name)
            records[f"{existing_name}_metadata"] = table[name]
        is_missing = normalize_labels(records[existing_name]).isna() & table[name].notna()
        records[existing_name] = records[existing_name].mask(is_missing, table[name])
    if any(match_column(table, name) for name in _DATE_COLUMNS):
        _derive_years(records, derived_columns)
    if conflicting_columns:
        progress.print_status(
            f"{table_name} differs from the texts in {', '.join(conflicting_columns)}; the texts keep their values, "
            f"and the table's are in {', '.join(f'{name}_metadata' for name in conflicting_columns)}"
        )


def _override_column(records: pd.DataFrame, name: str, values: pd.Series) -> None:
    """Add a column in place. It overrides an existing column of the same name, except where it has no value."""
    if match_column(records, name) in ("document", "file"):
        name = f"{name}_original"
    existing_name = match_column(records, name)
    records[existing_name or name] = values.fillna(records[existing_name]) if existing_name else values


def _derive_years(records: pd.DataFrame, derived_columns: set[str]) -> None:
    """Set the "year" column from a date column, in place, unless the year is stated."""
    if match_column(records, "year") and "year" not in derived_columns:
        return
    for name in _DATE_COLUMNS:
        if (column := match_column(records, name)) and (years := extract_years(records[column])) is not None:
            _override_column(records, "year", years)
            derived_columns.add("year")
            return
