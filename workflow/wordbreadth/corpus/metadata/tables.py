"""Find the metadata tables of a corpus, and read their rows. Planning imports this, so it does not import pandas."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path, PurePosixPath

from wordbreadth.config.options import AUTO, ReadOptions
from wordbreadth.corpus.listing import hash_input_files, list_files
from wordbreadth.errors import InputError

Row = dict[str, str | None]

_COMPRESSION = r"(\.(gz|bz2|xz|zst|zip))?$"
_TABLE_EXTENSIONS = "csv|tsv|tab|xlsx?|ods|parquet|jsonl?"
_TEXT_EXTENSIONS = "txt|text|md|xml|tei|html?|pdf|docx?|odt|conllu|vrt|vert|chasen|srt|vtt|sbv|cha"
_TABLE_EXTENSION = re.compile(rf"\.({_TABLE_EXTENSIONS}){_COMPRESSION}", re.IGNORECASE)
_EXTENSION = re.compile(rf"((\.ana)?\.({_TEXT_EXTENSIONS}|{_TABLE_EXTENSIONS}))?{_COMPRESSION}", re.IGNORECASE)
_SIDECAR_NAME = re.compile(r"(.+?)(-ana)?[-_.]meta(data)?(-[a-z]{2})?")  # as in ParlaMint
_MIN_INSPECTED_TABLES = 20
SAMPLE_ROW_COUNT = 100


def is_table_name(name: str) -> bool:
    return _TABLE_EXTENSION.search(name) is not None


def remove_extension(path: str) -> str:
    return _EXTENSION.sub("", path, count=1) if "." in path else path


def list_metadata_files(pattern: str | None) -> list[Path]:
    """Return the files that the option `metadata` names: one file, or the tables of a directory or a glob."""
    if not pattern:
        return []
    path = Path(pattern).expanduser()
    if path.is_file():
        return [path]
    with suppress(InputError):
        root, files = list_files(pattern)
        tables = [file for file in files if is_table_name(file.name)]
        return [root / file for file in hash_input_files([pattern], root, tables)]
    raise InputError(f"no metadata table at {path}")


def find_metadata_tables(root: Path, files: Sequence[Path]) -> list[Path]:
    """Return those of `files` that are tables about the other files, whatever their columns are called."""
    tables = [file for file in files if is_table_name(file.name)]
    text_names = collect_text_names(file.name for file in files) if tables else set()
    if not text_names:
        return []
    # A corpus of many tables is not opened at every start.
    may_open = len(tables) <= max(len(files) - len(tables), _MIN_INSPECTED_TABLES)
    metadata_tables = []
    for file in tables:
        with suppress(InputError):  # tokenization reports it
            rows = islice(_iterate_rows(root / file), SAMPLE_ROW_COUNT if may_open else 0)
            if is_metadata_table(file.name, rows, text_names):
                metadata_tables.append(file)
    return metadata_tables


def collect_text_names(paths: Iterable[str]) -> set[str]:
    """Return the normalized names of the files that are not tables."""
    return {_normalize_file_name(path) for path in paths if not is_table_name(path)}


def is_metadata_table(name: str, rows: Iterable[Row], text_names: Collection[str]) -> bool:
    """Return whether a table is named after a text, as X-meta.tsv is, or a column names texts in most of `rows`."""
    match = _SIDECAR_NAME.fullmatch(_normalize_file_name(name))
    if match and match[1] in text_names:
        return True
    from wordbreadth.corpus.io.records import find_text_column

    rows = list(rows)
    text_column = find_text_column(ReadOptions(), rows[0]) if rows else None
    for column in {column for row in rows for column in row}:
        cells = [cell for row in rows if (cell := row.get(column)) and not cell.isdecimal()]
        matches = [cell for cell in cells if _normalize_file_name(cell) in text_names]
        if text_column:  # such a table is a corpus, unless each row is about another file
            if len(set(matches)) == len(rows):
                return True
        elif 2 * len(matches) >= len(rows) or len(set(filter(_has_extension, matches))) >= len(text_names):
            return True
    return False


def _has_extension(path: str) -> bool:
    return remove_extension(path) != path


def _normalize_file_name(path: str) -> str:
    return unicodedata.normalize("NFC", remove_extension(PurePosixPath(path.replace("\\", "/")).name)).casefold()


def _iterate_rows(path: Path) -> Iterator[Row]:
    for _, rows in iterate_tables(path):
        yield from rows


def iterate_tables(path: Path, member_paths: Collection[Path] = ()) -> Iterator[tuple[Path, Iterator[Row]]]:
    """Yield the path and rows of a table, or of each table in an archive that is among `member_paths`."""
    from wordbreadth.corpus.formats import detect_format, import_reader, is_table_format
    from wordbreadth.corpus.io.archives import iterate_members
    from wordbreadth.corpus.io.cells import format_cell
    from wordbreadth.corpus.io.source import Source

    for source in iterate_members(Source(path, ReadOptions(language=AUTO))):
        if member_paths and source.path not in member_paths:
            continue
        format_name = detect_format(source)
        records = import_reader(format_name if is_table_format(format_name) else "csv").read_records(source)
        yield source.path, ({name: format_cell(cell) or None for name, cell in record.items()} for record in records)
