"""A ranking's sampled uses with their vectors, read a few words at a time."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from wordbreadth.embedding.store.shards import Vectors
from wordbreadth.embedding.store.vector_store import VectorStore
from wordbreadth.sampling.stored_corpus import StoredCorpus
from wordbreadth.sampling.vocabulary import VocabularyMetadata, read_vocabulary_metadata
from wordbreadth.storage.paths import RankingPaths
from wordbreadth.storage.serialization import read_parquet

MAX_VECTORS_IN_MEMORY = 100_000


@dataclass(frozen=True)
class WordVectors:
    """A word's unit vectors in sampling order, so that any first k of them are a random sample."""

    vectors: Vectors
    occurrences: pd.DataFrame  # a row for each vector
    left_out: int = 0  # the sampled uses that the model cannot encode

    @classmethod
    def from_uses(cls, uses: pd.DataFrame, vectors: Vectors) -> Self:
        """Leave out the uses whose vector is NaN."""
        is_encodable = ~np.isnan(vectors[:, 0])
        rows = slice(None) if is_encodable.all() else is_encodable  # a slice does not copy
        return cls(vectors[rows], uses[rows].reset_index(drop=True), int((~is_encodable).sum()))

    @cached_property
    def documents(self) -> NDArray[np.object_]:
        """The ids to give `compare`: documents, their authors or, in a corpus of few texts, runs of sentences."""
        return self.occurrences["cluster"].to_numpy(object)

    def __len__(self) -> int:
        return len(self.vectors)


class EmbeddedVocabulary:
    """One corpus's vocabulary under one model."""

    def __init__(self, paths: RankingPaths, store: VectorStore) -> None:
        self.paths = paths
        self.store = store
        self.corpus = StoredCorpus(paths.corpus)

    @cached_property
    def metadata(self) -> VocabularyMetadata:
        return read_vocabulary_metadata(self.paths)

    @cached_property
    def uses(self) -> pd.DataFrame:
        """Sorted by word, and then in sampling order. `row` is the index."""
        return read_parquet(self.paths.uses).reset_index(names="row")

    @cached_property
    def ranking(self) -> pd.DataFrame:
        return read_parquet(self.paths.ranking)

    @cached_property
    def _word_rows(self) -> dict[str, NDArray[np.intp]]:
        return self.uses.groupby("word").indices

    def read_words(self, words: Iterable[str], max_count: int | None = None) -> dict[str, WordVectors]:
        """Return each word's first `max_count` vectors, in alphabetical order of the words."""
        no_rows = np.empty(0, np.intp)
        word_rows = {word: self._word_rows.get(word, no_rows)[:max_count] for word in sorted(set(words))}
        uses = self.uses.take(np.concatenate([no_rows, *word_rows.values()]))
        vectors = self.store.get_vectors(self.corpus, uses)
        boundaries = np.cumsum([0, *map(len, word_rows.values())])
        return {
            word: WordVectors.from_uses(uses[start:stop], vectors[start:stop])
            for word, (start, stop) in zip(word_rows, pairwise(boundaries), strict=True)
        }

    def __iter__(self) -> Iterator[tuple[str, WordVectors]]:
        """Yield each word in turn, with only a few in memory."""
        words = list(self._word_rows)
        for batch in split_by_memory([len(rows) for rows in self._word_rows.values()]):
            yield from self.read_words(words[batch]).items()


def split_by_memory(vector_counts: Sequence[int] | np.ndarray) -> Iterator[slice]:
    """Yield ranges of consecutive items whose vectors fit in memory together. An item that is too large is alone."""
    start = total = 0
    for index, count in enumerate(vector_counts):
        if total and total + count > MAX_VECTORS_IN_MEMORY:
            yield slice(start, index)
            start, total = index, 0
        total += count
    if start < len(vector_counts):
        yield slice(start, len(vector_counts))
