"""CoNLL-U. `# newdoc` starts a document; a file without it is one document."""

import re
from collections.abc import Iterator
from itertools import chain

from wordbreadth.config.choices import POS_TAGS
from wordbreadth.corpus.io.source import Source
from wordbreadth.corpus.text.japanese import choose_lemma
from wordbreadth.corpus.text.sentence import Sentence, Token, join_tokens

_ID, _FORM, _LEMMA, _UPOS, _MISC = 0, 1, 2, 3, 9
_COLUMN_COUNT = 10
_FIRST_WORD_ROW = re.compile(r"\s*(#.*\n)*1(-\d+)?(\t[^\t\n]+){9}\n")
_SENTENCE_LEVEL_KEY = re.compile(
    r"sent_?id.*|senti_.*|text.*|translit.*|newpar.*|s_.*|global\..*|orig.*|addressee|transition"
)
_UNIDIC_INFO = re.compile(r"UnidicInfo=[^,|]*,([^,|]*),[^,|]*,([^,|]*)")


def matches_format(source: Source) -> bool:
    head = source.head
    if source.suffix == ".conllu" or head.startswith(("# newdoc", "# sent_id")):
        return True
    return _FIRST_WORD_ROW.match(head) is not None


def read_sentences(source: Source) -> Iterator[Sentence]:
    document = source.name
    document_columns: dict[str, str] | None = None
    for comments, rows in _iterate_sentence_blocks(source):
        fields = _extract_metadata_fields(comments)
        speaker = fields.pop("speaker", None) or fields.pop("speaker_id", None)
        if any(key.split()[:1] == ["newdoc"] for key in comments):
            document_id = fields.get("id") or fields.get("newdoc") or source.line_number
            document = f"{source.name}/{document_id}"
            document_columns = None
        # The first sentence of a document defines its columns. Later sentences may only change their values.
        if document_columns is None:
            document_columns = fields
        else:
            document_columns = {key: fields.get(key, value) for key, value in document_columns.items()}
        columns = {**document_columns, "speaker": speaker} if speaker else document_columns
        yield join_tokens(document, _iterate_tokens(rows), columns)


def _extract_metadata_fields(comments: dict[str, str]) -> dict[str, str]:
    fields = {}
    for key, value in comments.items():
        if value and not _SENTENCE_LEVEL_KEY.fullmatch(key):
            fields[key.removeprefix("newdoc ").removeprefix("meta::")] = value
    return fields


def _iterate_sentence_blocks(source: Source) -> Iterator[tuple[dict[str, str], list[list[str]]]]:
    """Yield the comments and the rows of each sentence."""
    comments = {}
    rows = []
    character_count = 0
    for line in chain(source.iterate_lines(), [""]):
        if line.startswith("#"):
            key, _, value = line[1:].partition("=")
            comments[key.strip()] = value.strip()
        elif line.strip():
            row = line.strip().split("\t")
            id_digits = row[_ID].replace("-", "", 1).replace(".", "", 1)
            if len(row) != _COLUMN_COUNT or not id_digits.isdecimal():
                raise source.make_error(f"expected an id and 9 more tab-separated columns, found {len(row)} columns")
            if "." not in row[_ID]:  # a decimal id is an empty node
                rows.append(row)
                character_count += len(row[_FORM]) or 1
                source.check_sentence_length(character_count)
        elif rows:
            yield comments, rows
            comments = {}
            rows = []
            character_count = 0


def _iterate_tokens(rows: list[list[str]]) -> Iterator[Token]:
    index = 0
    while index < len(rows):
        row = rows[index]
        index += 1
        first_id, _, last_id = row[_ID].partition("-")
        if last_id:
            word_count = int(last_id) - int(first_id) + 1
            word_rows = rows[index : index + word_count]
            index += len(word_rows)
            yield from _split_multiword_token(row[_FORM], word_rows)
        else:
            yield _parse_word(row)
        if "SpaceAfter=No" not in row[_MISC].split("|"):
            yield Token(" ")


def _split_multiword_token(surface: str, word_rows: list[list[str]]) -> Iterator[Token]:
    """Yield the words of a multiword token. They share its span unless their forms concatenate to `surface`."""
    if "".join(row[_FORM] for row in word_rows) == surface:
        yield from map(_parse_word, word_rows)
        return
    for index, row in enumerate(word_rows):
        yield _parse_word(row)._replace(text=surface, form=row[_FORM], shares_previous_span=index > 0)


def _parse_word(row: list[str]) -> Token:
    tag: str | None = row[_UPOS]
    if tag == "_":
        tag = None
    elif tag not in POS_TAGS:
        tag = "OTHER"
    if match := _UNIDIC_INFO.search(row[_MISC]):
        lexeme, base_form = match.groups()
        return Token(row[_FORM], choose_lemma(base_form, lexeme) or row[_LEMMA], tag)
    lemma = None if row[_LEMMA] == "_" else row[_LEMMA]
    return Token(row[_FORM], lemma, tag)
