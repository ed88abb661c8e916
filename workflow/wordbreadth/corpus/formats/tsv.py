"""Tab-separated tables, which are read by the CSV reader."""

from wordbreadth.corpus.formats.csv import read_records, read_sentences
from wordbreadth.corpus.io.source import Source

__all__ = ["matches_format", "read_records", "read_sentences"]


def matches_format(source: Source) -> bool:
    return source.suffix in (".tsv", ".tab")
