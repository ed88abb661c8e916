"""JSON Lines: one object per line, with a text field and an optional document field."""

import json
import re
from collections.abc import Iterator

from wordbreadth.corpus.io.records import Record, flatten_record, segment_records
from wordbreadth.corpus.io.source import Source
from wordbreadth.corpus.text.sentence import Sentence

_CONSECUTIVE_OBJECTS = re.compile(r'\s*\{ ?".*\}[ \t]*\n\s*\{')


def matches_format(source: Source) -> bool:
    if source.suffix in (".jsonl", ".ndjson") and not source.head.lstrip().startswith("["):
        return True
    return _CONSECUTIVE_OBJECTS.match(source.head) is not None


def read_sentences(source: Source) -> Iterator[Sentence]:
    return segment_records(source, read_records(source))


def read_records(source: Source) -> Iterator[Record]:
    for line in source.iterate_lines():
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise source.make_error(f"expected one JSON object per line ({error})") from error
        if not isinstance(record, dict):
            raise source.make_error(f"expected one JSON object per line, found {type(record).__name__}")
        yield flatten_record(record)
