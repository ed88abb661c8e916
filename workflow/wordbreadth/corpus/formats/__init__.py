"""The format readers. Each format is one module, named like its value of the `format` option, that defines:

- `matches_format(source) -> bool`, for `format: auto`;
- `read_sentences(source) -> Iterator[Sentence]`, which streams;
- for a table, `read_records(source) -> Iterator[dict]`, which yields its rows.

Format detection imports every module, so each imports its heavy dependencies only when it reads a file.
"""

from functools import cache
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from wordbreadth.config.options import AUTO, FORMAT_NAMES

if TYPE_CHECKING:
    from wordbreadth.corpus.io.source import Source

_BINARY_FORMATS = ["parquet", "excel", "word", "pdf"]
# These match many files, so they are tried last. Plain text is the fallback.
_PERMISSIVE_FORMATS = ["json", "html", "vertical", "id_text", "tsv", "csv", "tagged", "text"]
_STRICT_FORMATS = [name for name in FORMAT_NAMES if name not in _BINARY_FORMATS + _PERMISSIVE_FORMATS]
# The only formats that a file with one of these extensions may have. The last is the default.
_FORMATS_BY_EXTENSION = {
    (".csv",): ["csv"],
    (".tsv", ".tab"): ["bccwj", "conllu", "vertical", "tsv"],
    (".json", ".jsonl", ".ndjson"): ["jsonl", "json"],
    (".html", ".htm", ".xhtml"): ["html"],
    (".srt", ".vtt", ".sbv"): ["subtitles"],
    (".cha",): ["chat"],
    (".conllu",): ["conllu"],
    (".vrt", ".vert"): ["vertical"],
}
# Plain text with ids, times or codes, which are not words even if `format` is text.
_CODED_TEXT_FORMATS = ["id_text", "subtitles", "chat"]


@cache
def import_reader(format_name: str) -> ModuleType:
    return import_module(f"{__name__}.{format_name}")


def is_table_format(format_name: str) -> bool:
    return hasattr(import_reader(format_name), "read_records")


def detect_format(source: Source) -> str:
    """Return the name of the format in which to read `source`. Raise InputError if it is not supported."""
    format_name = _resolve_format(source)
    for option in ("text_column", "document_column"):
        if getattr(source.options, option) and not is_table_format(format_name):
            raise source.make_error(f"`{option}` is set, but this file is {format_name}, not a table")
    return format_name


def _resolve_format(source: Source) -> str:
    from wordbreadth.corpus.io.unsupported import check_file_type, check_plain_text

    binary_format = _find_matching_format(source, _BINARY_FORMATS)
    if source.options.format != AUTO:
        if not binary_format and source.media_type != "text/plain":
            check_file_type(source)
        if source.options.format == "text" and not binary_format:
            return _resolve_text_format(source)
        return source.options.format
    if binary_format:
        return binary_format
    check_file_type(source)
    for extensions, format_names in _FORMATS_BY_EXTENSION.items():
        if source.suffix in extensions:
            return _find_matching_format(source, format_names[:-1]) or format_names[-1]
    format_name = _find_matching_format(source, _STRICT_FORMATS + _PERMISSIVE_FORMATS) or "text"
    if format_name == "text":
        check_plain_text(source)
    return format_name


def _resolve_text_format(source: Source) -> str:
    """Return the format of a file under `format: text`. A metadata table among the texts remains a table."""
    if source.suffix in (".csv", ".tsv", ".tab") and import_reader("csv").is_metadata_table(source):
        return "csv"
    return _find_matching_format(source, _CODED_TEXT_FORMATS) or "text"


def _find_matching_format(source: Source, format_names: list[str]) -> str | None:
    for format_name in format_names:
        if import_reader(format_name).matches_format(source):
            return format_name
    return None
