"""Convert the rows of a table, in any file format, to sentences: locate the header, text and document columns."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from wordbreadth.config.options import ReadOptions
from wordbreadth.corpus.io.cells import format_cell
from wordbreadth.corpus.io.exports import extract_retweet_text, is_import_id_row, restore_full_text, skip_survey_headers
from wordbreadth.corpus.io.source import MAX_LINE_CHARACTERS, Source
from wordbreadth.corpus.text.layout import build_paragraphs
from wordbreadth.corpus.text.segment import segment_passages
from wordbreadth.corpus.text.sentence import Passage, Sentence
from wordbreadth.errors import InputError

Record = dict[str, Any]

MAX_TITLE_ROWS = 10
MAX_CELL_CHARACTERS = 1000
NO_TEXT_COLUMN = "a table with no text column"
_TEXT_COLUMNS = ("text", "sentence", "content", "body", "本文", "full_text", "selftext", "review_text", "utterance")
_DOCUMENT_COLUMNS = ("document", "document_id", "doc", "doc_id", "docid")
_IDENTIFYING_KEYS = ("screen_name", "username", "name", "id")
_MAX_NESTED_FIELDS = 10  # a larger object, such as a tweet's user profile, would add too many columns
_MISSING_TEXTS = {"NA", "<NA>", "#N/A", "NULL", "NaN"}  # in another case, these are words
_MAX_RECORDS_WITHOUT_TEXT = 100
_MIN_PROSE_CHARACTERS = 100
_SENTENCE_TERMINATORS = (".", "!", "?", "。")


def normalize_column_name(name: str) -> str:
    """Return `name` in lowercase, without whitespace, hyphens or underscores."""
    return "".join(name.lower().replace("-", " ").replace("_", " ").split())


def find_text_column(options: ReadOptions, column_names: Iterable[str]) -> str | None:
    return _match_column(tuple(column_names), options.text_column, _TEXT_COLUMNS)


@lru_cache(maxsize=1000)
def _match_column(column_names: tuple[str, ...], requested: str | None, defaults: tuple[str, ...]) -> str | None:
    """Return the column that matches `requested` or, if that is not set, the first of `defaults` that matches."""
    if requested in column_names:
        return requested
    columns_by_normalized_name = {normalize_column_name(name): name for name in reversed(column_names)}
    candidates = (requested,) if requested else defaults
    for candidate in map(normalize_column_name, candidates):
        if candidate in columns_by_normalized_name:
            return columns_by_normalized_name[candidate]
    return None


def flatten_record(record: Record) -> Record:
    """Replace each nested object by its name or id. A small object's fields also become columns, such as user.id."""
    flattened = dict(record)
    for name, value in record.items():
        if isinstance(value, dict):
            flattened[name] = next((value[key] for key in _IDENTIFYING_KEYS if key in value), None)
            if len(value) <= _MAX_NESTED_FIELDS:
                for key, nested_value in value.items():
                    flattened[f"{name}.{key}"] = nested_value
            if name == "retweeted_status":
                flattened["retweeted_status.full_text"] = extract_retweet_text(value)
    return flattened


def convert_rows_to_records(source: Source, rows: Iterator[list[str]], is_quoted: bool = False) -> Iterator[Record]:
    """Yield the rows of a sheet or delimited file, keyed by its header. Title rows may precede the header."""
    return skip_survey_headers(_convert_rows_to_records(source, rows, is_quoted))


def _convert_rows_to_records(source: Source, rows: Iterator[list[str]], is_quoted: bool) -> Iterator[Record]:
    buffered_rows = [(source.line_number, row) for row in islice(rows, MAX_TITLE_ROWS + 1)]
    if not buffered_rows:
        return
    first_rows = [row for _, row in buffered_rows]
    has_row_names = is_quoted and _has_row_names(first_rows)
    header_index = 0 if has_row_names else _find_header_index(source, first_rows)
    header = first_rows[header_index]
    min_cell_count = max(index for index, name in enumerate(header) if name) + 1
    column_names = _make_unique_names(source, ["", *header] if has_row_names else header)

    header_rows = [header]
    following_rows = first_rows[header_index + 1 : header_index + 3]
    if len(following_rows) == 2 and is_import_id_row(following_rows[1]):
        header_rows += following_rows

    remaining_rows = ((None, row) for row in rows)
    for line_number, row in chain(buffered_rows[header_index + 1 :], remaining_rows):
        if len(row) < min_cell_count or any(row[len(column_names) :]):
            raise source.make_error(
                f"expected {min_cell_count} cells, found {len(row)}; the row may be truncated, or a text unquoted",
                line_number,
            )
        if row in header_rows:  # concatenated files repeat their header
            continue
        # While a buffered row is processed, errors must report its line and not the last line that was read.
        last_line_number = source.line_number
        source.line_number = line_number or last_line_number
        yield dict(zip(column_names, row, strict=False))
        source.line_number = last_line_number


def _has_row_names(rows: list[list[str]]) -> bool:
    # R quotes its header, and writes no header cell for the column of row names.
    header, *data_rows = rows
    return len(header) > 1 and all(len(row) == len(header) + 1 and row[-1] for row in data_rows)


def _find_header_index(source: Source, rows: list[list[str]]) -> int:
    cell_counts = [sum(map(bool, row)) for row in rows]
    max_cell_count = max(cell_counts)
    candidates = [index for index, row in enumerate(rows) if find_text_column(source.options, row)]
    # A row with only "text" is the header of a single column if it is the first row, and a data cell otherwise.
    for index in candidates:
        is_widest_so_far = cell_counts[index] > max(cell_counts[:index], default=0)
        if is_widest_so_far and cell_counts[index] >= min(2, max_cell_count):
            return index
    if 0 in candidates:
        return 0
    for index, row in enumerate(rows):
        if max_cell_count > 2 and not row[0]:  # an index column has an empty header cell
            cell_counts[index] += 1
    return next(index for index, cell_count in enumerate(cell_counts) if cell_count >= max_cell_count)


def _make_unique_names(source: Source, header: list[str]) -> list[str]:
    """Return the column names, with the position appended to empty and repeated ones."""
    text_column = find_text_column(source.options, header)
    if text_column:
        normalized_names = [normalize_column_name(name) for name in header]
        if normalized_names.count(normalize_column_name(text_column)) > 1:
            raise source.make_error(f"more than one column is named {text_column!r}", line_number=0)
    names: list[str] = []
    for position, cell in enumerate(header, 1):
        name = " ".join(cell.split()) or "column"
        if name in names or name == "column":
            name = f"{name}_{position}"
        names.append(name)
    return names


def segment_records(source: Source, records: Iterable[Record]) -> Iterator[Sentence]:
    return segment_passages(source, _convert_records_to_passages(source, skip_survey_headers(records)))


def _convert_records_to_passages(source: Source, records: Iterable[Record]) -> Iterator[Passage]:
    options = source.options
    has_text_column = False
    records_without_text: list[Record] = []
    for row_number, record in enumerate(records, 1):
        text_column = find_text_column(options, record)
        if text_column is None:  # JSON may omit a missing value
            if not has_text_column:
                records_without_text.append(record)
                if len(records_without_text) == _MAX_RECORDS_WITHOUT_TEXT:
                    break
            continue
        has_text_column = True
        record = restore_full_text(record, text_column)
        text = _validate_text(source, record[text_column])
        if not text:
            continue

        columns = {}
        for name, value in record.items():
            if name != text_column and (cell := format_cell(value)):
                columns[name] = cell[:MAX_CELL_CHARACTERS]
        document = _get_document_name(source, record, text_column, row_number)
        lines = text.splitlines()
        paragraphs = build_paragraphs(lines, text, options) if len(lines) > 1 else lines
        yield Passage(document, paragraphs, columns)
    if records_without_text and not has_text_column:
        raise _make_missing_text_column_error(source, records_without_text)


def _get_document_name(source: Source, record: Record, text_column: str, row_number: int) -> str:
    requested_column = source.options.document_column
    id_column = _match_column(tuple(record), requested_column, _DOCUMENT_COLUMNS)
    if id_column is None:
        if requested_column:
            raise source.make_error(
                f"no column {requested_column!r} among {_format_column_names(list(record))}; check `document_column`"
            )
        if normalize_column_name(text_column) == "sentence":
            return source.name
        return f"{source.name}/{row_number}"
    document_id = format_cell(record[id_column])
    if not document_id:
        raise source.make_error(f"this text has no document id in column {id_column!r}")
    return document_id if requested_column else f"{source.name}/{document_id}"


def _validate_text(source: Source, text: Any) -> str:
    """Return the stripped value of a text cell, or an empty string if it is missing."""
    if text is None or text != text:
        return ""
    if not isinstance(text, str):
        raise source.make_error(f"the text has type {type(text).__name__}, not a string")
    if len(text) > MAX_LINE_CHARACTERS:
        raise source.make_error(f"longer than the limit of {MAX_LINE_CHARACTERS:,} characters per text")
    text = text.strip()
    return "" if text in _MISSING_TEXTS else text


def _make_missing_text_column_error(source: Source, records: list[Record]) -> InputError:
    """Return an InputError if another column contains prose, and otherwise a NoTextError: it may be metadata."""
    column_names = list(records[0])
    message = f"no column {source.options.text_column or 'text'!r} among {_format_column_names(column_names)}"
    character_counts = {}
    for name in column_names:
        cells = [format_cell(record.get(name)) for record in records]
        if _is_prose(cells):
            character_counts[name] = sum(map(len, cells))
    if character_counts:
        name = max(character_counts, key=character_counts.__getitem__)
        if _is_prose([name]):
            advice = "add a first row that names the text column `text`, or set `format` to text"
            return source.make_error(f"the table has no header; {advice}", line_number=0)
        advice = f"set `text_column`, perhaps to {name!r}, or pass the file as `metadata`"
        return source.make_error(f"{message}; {advice}", line_number=0)
    return source.make_no_text_error(
        f"{NO_TEXT_COLUMN}: {message}; it serves as metadata if it matches, or set `text_column`"
    )


def _is_prose(cells: list[str]) -> bool:
    character_count = sum(map(len, cells))
    sentence_count = sum(len(cell) > 20 and cell.rstrip("\"'”’」").endswith(_SENTENCE_TERMINATORS) for cell in cells)
    return character_count >= _MIN_PROSE_CHARACTERS * len(cells) or sentence_count >= 0.5 * len(cells)


def _format_column_names(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:30]) for name in names[:20])
