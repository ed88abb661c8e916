"""A stored corpus: its sentences, documents, word counts and repeats."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NotRequired, TypedDict, cast

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import ArrayLike, NDArray

from wordbreadth.storage.paths import CorpusPaths
from wordbreadth.storage.serialization import (
    read_parquet,
    read_parquet_metadata,
    read_schema_metadata,
    wrap_read_errors,
)

# The columns that indexing adds to the table of documents. The others are the user's.
SENTENCE_COUNT = "#sentences"
WORD_COUNT = "#words"

type IntArray = NDArray[np.int64]
type Mask = NDArray[np.bool_]


class CorpusMetadata(TypedDict):
    """The metadata of `counts.parquet`. Counts exclude repeats."""

    formats: dict[str, int]  # the number of files in each
    left_out: dict[str, str]  # the reason for each file without text
    script_errors: NotRequired[dict[str, str]]  # for each file that is not in the script of `language`
    guessed_columns: NotRequired[list[str]]  # those that were inferred from the text, and are no default unit
    language: str
    recognised: bool  # the language was detected, not given
    deduplicate: bool
    min_documents: int
    source: str  # a digest of the files and of how they were read
    key: str  # a digest of all that the stored corpus depends on
    first_records: list[int]  # each part's first row in the table of documents
    documents: int
    sentences: int
    words: int
    repeated_sentences: int
    near_copies: dict[str, str]  # the original of each


@dataclass
class SentenceBlock:
    """Consecutive sentences, which can also be indexed as one flat array of words."""

    start: int  # the corpus index of its first sentence
    table: pa.Table
    records: IntArray  # each sentence's row in the table of documents
    is_counted: Mask  # for each sentence

    @property
    def stop(self) -> int:
        return self.start + len(self.table)

    @cached_property
    def word_offsets(self) -> NDArray[np.int32]:
        """The flat index of each sentence's first word, and then the word count."""
        list_column = next(column for column in self.table.columns if pa.types.is_list(column.type))
        return list_column.chunk(0).offsets.to_numpy()

    @cached_property
    def word_rows(self) -> IntArray:
        """Each word's row in `table`."""
        return np.repeat(np.arange(len(self.table)), np.diff(self.word_offsets))

    def flatten_column(self, column: str) -> pa.Array:
        return self.table[column].chunk(0).flatten()

    def match_tags(self, tags: Sequence[str]) -> Mask:
        """Return whether each word has one of these parts of speech."""
        return pc.is_in(self.flatten_column("pos"), pa.array(tags)).to_numpy(zero_copy_only=False)

    def get_rows(self, sorted_sentences: IntArray) -> IntArray:
        """Return the rows of those of `sorted_sentences` that are in this block."""
        first, last = np.searchsorted(sorted_sentences, [self.start, self.stop])
        return sorted_sentences[first:last] - self.start


def read_blocks(
    part_paths: Sequence[Path],
    first_records: Sequence[int],
    columns: Sequence[str],
    sorted_sentences: IntArray | None = None,
) -> Iterator[SentenceBlock]:
    """Yield every block of a corpus, or only those that contain one of `sorted_sentences`."""
    columns = list(dict.fromkeys(["record", *columns]))
    start = 0
    for path, first_record in zip(part_paths, first_records, strict=True):
        with wrap_read_errors(path), pq.ParquetFile(path) as file:
            read_schema_metadata(path, file.schema_arrow)
            for row_group in range(file.num_row_groups):
                row_count = file.metadata.row_group(row_group).num_rows
                if sorted_sentences is None or np.ptp(np.searchsorted(sorted_sentences, [start, start + row_count])):
                    table = file.read_row_group(row_group, columns, use_threads=False)
                    records = table["record"].to_numpy().astype(np.int64) + first_record
                    yield SentenceBlock(start, table.combine_chunks(), records, np.ones(row_count, bool))
                start += row_count


class StoredCorpus:
    def __init__(self, paths: CorpusPaths, name: str | None = None) -> None:
        self.paths = paths
        self.name = name or paths.directory.name
        self._labels: dict[str, pd.Series] = {}

    @cached_property
    def metadata(self) -> CorpusMetadata:
        return cast(CorpusMetadata, read_parquet_metadata(self.paths.counts))

    @property
    def language(self) -> str:
        return self.metadata["language"]

    @property
    def part_count(self) -> int:
        return len(self.metadata["first_records"])

    @cached_property
    def type_counts(self) -> pd.DataFrame:
        """The `frequency` of each combination of `form`, `lemma` and `pos`."""
        return read_parquet(self.paths.counts)

    @cached_property
    def documents(self) -> pd.DataFrame:
        """A row, or record, for each document or, where its columns change within it, for each run of sentences."""
        return read_parquet(self.paths.documents)

    @cached_property
    def record_groups(self) -> IntArray:
        """The group inside which each record is deduplicated, or -1 if it is left out. A whole corpus is one group."""
        return np.zeros(len(self.documents), np.int64)

    @cached_property
    def repeats(self) -> IntArray:
        """The sentences that are not counted because their group has another copy, in ascending order."""
        return read_parquet(self.paths.repeats)["sentence"].to_numpy()

    @property
    def user_columns(self) -> pd.DataFrame:
        """`documents` without the counts that indexing added."""
        return self.documents.drop(columns=[SENTENCE_COUNT, WORD_COUNT])

    def read_labels(self, column: str) -> pd.Series:
        """Return a column of `documents` with one spelling for equal labels, and NaN for missing ones."""
        from wordbreadth.corpus.metadata.labels import unify_labels  # planning imports this module

        if column not in self._labels:
            self._labels[column] = unify_labels(self.documents[column])
        return self._labels[column]

    def iterate_blocks(self, columns: Sequence[str], selected_records: Mask | None = None) -> Iterator[SentenceBlock]:
        """Yield every block. Repeats are not counted, nor sentences outside `selected_records`."""
        is_included = self.record_groups >= 0
        if selected_records is not None:
            is_included &= selected_records
        for block in self._read_blocks(columns):
            block.is_counted = is_included[block.records]
            block.is_counted[block.get_rows(self.repeats)] = False
            yield block

    def list_counted_sentences(self, selected_records: Mask | None = None) -> IntArray:
        """Return the indices of the sentences in `selected_records` that are not repeats."""
        blocks = self.iterate_blocks([], selected_records)
        return np.concatenate([block.start + np.flatnonzero(block.is_counted) for block in blocks])

    def read_sentences(self, sentences: ArrayLike, column: str = "text") -> list[Any]:
        """Return one column of `sentences`, in the order given. A repeated sentence is not copied."""
        unique_sentences, inverse = np.unique(np.asarray(sentences, np.int64), return_inverse=True)
        values = []
        for block in self._read_blocks([column], unique_sentences):
            values += block.table[column].take(block.get_rows(unique_sentences)).to_pylist()
        return [values[index] for index in inverse]

    def _read_blocks(self, columns: Sequence[str], sorted_sentences: IntArray | None = None) -> Iterator[SentenceBlock]:
        part_paths = self.paths.list_sentence_parts(self.part_count)
        return read_blocks(part_paths, self.metadata["first_records"], columns, sorted_sentences)
