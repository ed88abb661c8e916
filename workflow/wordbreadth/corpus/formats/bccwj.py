"""BCCWJ's tab-separated short-unit and long-unit files. A sample is a document."""

from collections.abc import Iterator
from typing import NamedTuple

from wordbreadth.corpus.io.source import Source
from wordbreadth.corpus.text.japanese import choose_lemma
from wordbreadth.corpus.text.sentence import Sentence, Token, join_tokens
from wordbreadth.corpus.text.tagsets import convert_japanese_tag


class _ColumnIndices(NamedTuple):
    boundary: int  # B at the start of a sentence, I inside one
    lexeme: int
    tag: int
    base_form: int
    surface: int


_SAMPLE_ID_COLUMN = 1
_INDICES_BY_COLUMN_COUNT = {25: _ColumnIndices(9, 12, 16, 21, 22), 23: _ColumnIndices(22, 8, 11, 15, 16)}


def matches_format(source: Source) -> bool:
    first_line = source.head.lstrip("\n").partition("\n")[0]
    row = first_line.split("\t")
    indices = _INDICES_BY_COLUMN_COUNT.get(len(row))
    return indices is not None and row[indices.boundary] in ("B", "I")


def parse_sample_id(sample_id: str) -> dict[str, str]:
    """Return a sample's columns. Its id starts with the register: PB for published books, OC for Q&A, and so on."""
    if not sample_id:
        return {}
    return {"id": sample_id, "register": sample_id[:2]}


def read_sentences(source: Source) -> Iterator[Sentence]:
    sample_id = ""
    tokens: list[Token] = []
    for line in source.iterate_lines():
        if not line.strip():
            continue
        row = line.split("\t")
        indices = _INDICES_BY_COLUMN_COUNT.get(len(row))
        if indices is None:
            raise source.make_error(f"expected 25 (short units) or 23 (long units) columns, found {len(row)}")
        boundary = row[indices.boundary]
        if boundary not in ("B", "I"):
            raise source.make_error(f"expected B or I in column {indices.boundary + 1}, found {boundary[:20]!r}")
        if tokens and (boundary == "B" or row[_SAMPLE_ID_COLUMN] != sample_id):
            yield join_tokens(sample_id, tokens, parse_sample_id(sample_id))
            tokens = []
        sample_id = row[_SAMPLE_ID_COLUMN]
        lemma = choose_lemma(row[indices.base_form], row[indices.lexeme])
        tokens.append(Token(row[indices.surface], lemma, convert_japanese_tag(row[indices.tag])))
        source.check_sentence_length(len(tokens))
    yield join_tokens(sample_id, tokens, parse_sample_id(sample_id))
