"""Plain text: hard-wrapped paragraphs, or one paragraph or sentence per line. A file is a document."""

from collections.abc import Iterator

from wordbreadth.corpus.io.source import Source
from wordbreadth.corpus.text.gutenberg import strip_gutenberg_boilerplate
from wordbreadth.corpus.text.layout import build_paragraphs
from wordbreadth.corpus.text.segment import segment_passages
from wordbreadth.corpus.text.sentence import Passage, Sentence


def matches_format(source: Source) -> bool:
    return True


def read_sentences(source: Source) -> Iterator[Sentence]:
    lines = strip_gutenberg_boilerplate(source.iterate_lines(), source.head)
    paragraphs = build_paragraphs(lines, source.head, source.options)
    return segment_passages(source, [Passage(source.name, paragraphs)])
