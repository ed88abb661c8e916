"""WikiExtractor's output: paragraphs between <doc id="1"> and </doc> lines."""

from collections.abc import Iterator

from wordbreadth.corpus.io.source import Source
from wordbreadth.corpus.io.tag_lines import DOCUMENT_TAGS, parse_tag
from wordbreadth.corpus.text.segment import segment_passages
from wordbreadth.corpus.text.sentence import NO_COLUMNS, Passage, Sentence


def matches_format(source: Source) -> bool:
    lines = source.get_first_lines(50)
    first_tag = parse_tag(lines[0]) if lines else None
    if first_tag is None or first_tag.name not in DOCUMENT_TAGS:
        return False
    text_lines = [line for line in lines if not line.lstrip().startswith("<")]
    return any(line.count(" ") > 3 and "\t" not in line for line in text_lines)


def read_sentences(source: Source) -> Iterator[Sentence]:
    return segment_passages(source, _iterate_passages(source))


def _iterate_passages(source: Source) -> Iterator[Passage]:
    document = source.name
    columns = NO_COLUMNS
    for line in source.iterate_lines():
        tag = parse_tag(line)
        if tag is None or line.count("<") > 1:
            yield Passage(document, [line], columns)
        elif tag.is_opening and tag.name in DOCUMENT_TAGS:
            document_id = tag.attributes.get("id", source.line_number)
            document = f"{source.name}/{document_id}"
            columns = tag.attributes
