"""The running text of COCA, COHA and related corpora, in which @@ and a number start each document."""

import re
from collections.abc import Iterator

from wordbreadth.corpus.io.source import Source
from wordbreadth.corpus.text.segment import segment_passages
from wordbreadth.corpus.text.sentence import NO_COLUMNS, Passage, Sentence

_DOCUMENT_ID = re.compile(r"\s*(?:@@|##)(\d+)(?=\s|$)")
# Words redacted for copyright, the paragraph mark, and stage directions. No sentence continues across any of them.
_TEXT_BREAK = re.compile(r"@(?: @(?![!(]))+|#(?<!\S#)(?!\S)|@\((?:[^()@]{0,200}\)|\S*)(?: ?:)?|qwq\b(?<!\Sqwq)")
# In "ANN @!REED , HOST :", only the surname is marked. The rest of the label is in uppercase.
_SPEAKER_LABEL = re.compile(r"@(?:!| ! (?=[A-Z]))[^\s:]*(?:(?: [^\sa-z:.?!]+| \([^()]{0,40}\)){0,12} ?:)?")
_TRAILING_FORENAMES = re.compile(r"(?:^|(?<=[.?!)]))(?: *[A-Z][A-Z'.-]+ ){1,3}$")
_MAX_FORENAME_CHARACTERS = 60
_SPACE_BEFORE_NEGATION = re.compile(r" (?=n't\b)", re.IGNORECASE)


def matches_format(source: Source) -> bool:
    lines = source.get_first_lines(5)
    has_document_id = any(map(_DOCUMENT_ID.match, lines[:2]))
    return has_document_id and not any("\t" in line.strip() for line in lines[1:])


def read_sentences(source: Source) -> Iterator[Sentence]:
    return segment_passages(source, _iterate_passages(source))


def _iterate_passages(source: Source) -> Iterator[Passage]:
    document = source.name
    columns = NO_COLUMNS
    for line in source.iterate_lines():
        if match := _DOCUMENT_ID.match(line):
            document = f"{source.name}/{match[1]}"
            columns = {"id": match[1]}
            line = line[match.end() :]
        elif not columns and line.startswith("textID"):
            continue
        line = _SPACE_BEFORE_NEGATION.sub("", line.replace("\xa0", " "))
        yield Passage(document, _split_line(line), columns)


def _split_line(line: str) -> Iterator[str]:
    """Yield the text between the breaks and speaker labels of `line`."""
    for segment in _TEXT_BREAK.split(line):
        *turns, last_turn = _SPEAKER_LABEL.split(segment)
        for turn in turns:
            forenames = _TRAILING_FORENAMES.search(turn, max(len(turn) - _MAX_FORENAME_CHARACTERS, 0))
            yield turn[: forenames.start()] if forenames else turn
        yield last_turn
