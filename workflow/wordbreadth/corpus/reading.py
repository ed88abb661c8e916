"""Read the sentences of a file in any supported format."""

from collections.abc import Iterator
from pathlib import Path

from wordbreadth.config.options import ReadOptions
from wordbreadth.corpus.formats import detect_format, import_reader
from wordbreadth.corpus.io.archives import iterate_members
from wordbreadth.corpus.io.source import MAX_SENTENCE_CHARACTERS, Source
from wordbreadth.corpus.text.sentence import Sentence


def read_file(path: Path, options: ReadOptions, name: str | None = None) -> Iterator[Sentence]:
    """Yield the sentences of a file, or of the files in an archive. `name` is the default document name."""
    for source in iterate_members(Source(path, options, name)):
        yield from read_source(source, detect_format(source))


def read_source(source: Source, format_name: str) -> Iterator[Sentence]:
    """Yield the sentences that contain a word. Raise NoTextError if there are none."""
    is_empty = True
    for sentence in import_reader(format_name).read_sentences(source):
        if len(sentence.text) > MAX_SENTENCE_CHARACTERS:
            source.check_sentence_length(len(sentence.text))
        if sentence.forms:
            is_empty = False
            yield sentence
    if is_empty:
        raise source.make_no_text_error(f"no words were found in it as {format_name}")
