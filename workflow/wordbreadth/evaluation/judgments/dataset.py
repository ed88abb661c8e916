"""Uses of words, and ratings of the semantic relatedness of pairs of uses."""

import csv
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from wordbreadth.corpus.io.source import Source
from wordbreadth.embedding.tokenizer import Span

# The ends of the rating scale.
UNRELATED = 1
SAME_MEANING = 4

EmbedFunction = Callable[[list[str], list[list[Span]]], NDArray[np.float32]]


@dataclass(frozen=True)
class Judgments:
    uses: pd.DataFrame  # word, period, document, text, and the word's start and end in the text
    pairs: pd.DataFrame  # the row indices of the first and the second use, and their rating
    from_senses: bool = False  # the ratings only indicate whether two uses have the same sense tag


def embed_uses(embed: EmbedFunction, uses: pd.DataFrame) -> NDArray[np.float32]:
    """Return one vector per row of `uses`. Each unique sentence is embedded once."""
    row_indices_by_text = uses.groupby("text", sort=False).indices
    spans = list(zip(uses["start"].tolist(), uses["end"].tolist(), strict=True))
    spans_by_sentence = []
    for row_indices in row_indices_by_text.values():
        spans_by_sentence.append([spans[index] for index in row_indices])
    vectors = embed(list(row_indices_by_text), spans_by_sentence)
    vector_row_indices = np.concatenate(list(row_indices_by_text.values()))
    return vectors[np.argsort(vector_row_indices)]


def read_tsv_records(source: Source, required_columns: Sequence[str], *, is_quoted: bool) -> Iterator[dict[str, str]]:
    """Yield the rows of a tab-separated table. Cells are not stripped, because offsets count their spaces."""
    lines = (line + "\n" for line in source.iterate_lines())
    reader = csv.DictReader(
        lines, delimiter="\t", strict=True, quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE
    )
    try:
        missing_columns = [column for column in required_columns if column not in (reader.fieldnames or [])]
        if missing_columns:
            raise source.make_error(f"expected a tab-separated table with the columns {', '.join(missing_columns)}")
        for record in reader:
            if None in record or any(record[column] is None for column in required_columns):
                raise source.make_error("this row does not have as many cells as the header")
            yield record
    except csv.Error as error:
        raise source.make_error(f"a cell is malformed ({error})") from error


def parse_span(source: Source, text: str, offsets: Sequence[str]) -> Span:
    """Return `offsets` as (start, end). Raise InputError unless they are a non-empty span of `text`."""
    try:
        start, end = map(int, offsets)
    except ValueError:
        raise source.make_error(f"expected two character offsets, found {':'.join(offsets)!r}") from None
    if not 0 <= start < end <= len(text):
        raise source.make_error(f"characters {start}:{end} are not a span of the text, whose length is {len(text)}")
    return start, end
