"""One JSON value: an array of records or texts, an object that contains such an array, or a single record."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from wordbreadth.corpus.io.records import Record, find_text_column, flatten_record, segment_records
from wordbreadth.corpus.io.source import Source
from wordbreadth.corpus.text.sentence import Sentence

_NAN = re.compile(r'NaN(?:(?<=[^\\]":NaN)|(?<=[^\\]": NaN))')  # Python writes NaN, which is not valid JSON
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')


def matches_format(source: Source) -> bool:
    return source.suffix == ".json" or _JSON_START.match(source.head) is not None


def read_sentences(source: Source) -> Iterator[Sentence]:
    return segment_records(source, read_records(source))


def read_records(source: Source) -> Iterator[Record]:
    is_array = source.head.lstrip().startswith("[")
    items: Iterable[Any] = _stream_array_items(source) if is_array else _load_object_items(source)
    for item in items:
        if isinstance(item, dict):
            yield flatten_record(item)
        elif isinstance(item, str):
            yield {"text": item}
        else:
            yield {"value": item}


def _stream_array_items(source: Source) -> Iterator[Any]:
    import ijson

    items = ijson.sendable_list()
    parser = ijson.items_coro(items, "item", use_float=True)
    try:
        for chunk in source.iterate_chunks():
            json_text = _NAN.sub("null", chunk.lstrip("\ufeff"))
            parser.send(json_text.encode() or b" ")  # empty bytes would signal the end of the input
            yield from items
            items.clear()
        parser.close()
    except (ijson.JSONError, UnicodeError) as error:
        raise source.make_error(f"malformed or truncated JSON ({str(error).splitlines()[0]})") from error
    yield from items


def _load_object_items(source: Source) -> list[Any]:
    """Return the records in a top-level object, or a list of only the top-level value."""
    try:
        root = json.loads(source.read_text())
    except (json.JSONDecodeError, RecursionError) as error:
        raise source.make_error(f"malformed or truncated JSON ({error})", getattr(error, "lineno", 0)) from error
    if not isinstance(root, dict):
        return [root]
    text_value = root.get(find_text_column(source.options, root))
    if isinstance(text_value, str):
        return [root]
    if isinstance(text_value, dict | list):  # column-oriented, as pandas and R write tables
        return _convert_columns_to_records(root, text_value)

    records = []
    for value in root.values():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            records += value
    if records:
        return records
    if all(isinstance(value, dict) for value in root.values()):
        return [{"key": key, **record} for key, record in root.items()]
    return [root]


def _convert_columns_to_records(root: Record, texts: dict[str, Any] | list[Any]) -> list[Record]:
    columns: dict[str, dict[Any, Any]] = {}
    for name, values in root.items():
        if isinstance(values, type(texts)):
            columns[name] = dict(enumerate(values)) if isinstance(values, list) else values
    row_keys = range(len(texts)) if isinstance(texts, list) else texts
    records = []
    for row_key in row_keys:
        records.append({name: values.get(row_key) for name, values in columns.items()})
    return records
