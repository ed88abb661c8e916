"""An id, a tab and a text on each line, with no header, as in ParlaMint."""

import re
from collections.abc import Iterator

from wordbreadth.corpus.io.source import Source
from wordbreadth.corpus.text.segment import segment_passages
from wordbreadth.corpus.text.sentence import Passage, Sentence

# An id has a digit, unlike a column name, and ends in a letter or digit, unlike the "1." of a numbered paragraph.
_ID_AND_TEXT = re.compile(r" *((?=\S*\d)\S{1,200})(?<=\w) *\t([^\t]*+)\s*")
_PROSE = re.compile(r"\S \S+ \S|[。！？]")
_TRANSCRIBER_NOTE = re.compile(r"\[\[(?:[^\[\]]|\[[^\[\]]*\])*+\]\]")
_UTTERANCE_ID = re.compile(r".+\.u\d+")
_SAMPLE_LINE_COUNT = 500


def matches_format(source: Source) -> bool:
    if source.options.text_column:
        return False
    texts_by_id = {}
    for line in source.get_first_lines(_SAMPLE_LINE_COUNT):
        match = _ID_AND_TEXT.fullmatch(line)
        if match is None or match[1] in texts_by_id:
            return False
        texts_by_id[match[1]] = match[2]
    return any(map(_PROSE.search, texts_by_id.values()))


def read_sentences(source: Source) -> Iterator[Sentence]:
    return segment_passages(source, _iterate_passages(source))


def _iterate_passages(source: Source) -> Iterator[Passage]:
    for line in source.iterate_lines():
        if not line.strip():
            continue
        record_id, tab, text = line.partition("\t")
        if not tab:
            raise source.make_error(f"expected an id, a tab and a text, found {line[:40]!r}")
        if "[[" in text:
            text = _TRANSCRIBER_NOTE.sub(" ", text)
        record_id = record_id.strip()
        # Other ids may be the paragraph numbers, verses or times of one text, which are not independent.
        document = f"{source.name}/{record_id}" if _UTTERANCE_ID.fullmatch(record_id) else source.name
        yield Passage(document, [text], {"id": record_id})
