"""One encoder's vectors, looked up by content and embedded on demand."""

import logging
import time
from collections.abc import Sequence
from functools import cached_property, partial
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from wordbreadth import progress
from wordbreadth.config.options import DeviceOptions
from wordbreadth.embedding.store.identity import ModelIdentity
from wordbreadth.embedding.store.leases import lease_keys
from wordbreadth.embedding.store.shards import (
    Keys,
    Vectors,
    compute_keys,
    list_shards,
    open_shard,
    read_vectors,
    write_shard,
)
from wordbreadth.sampling.stored_corpus import IntArray, StoredCorpus
from wordbreadth.storage.paths import StorePaths

if TYPE_CHECKING:
    from tqdm import tqdm

    from wordbreadth.embedding.encoder import Encoder

USES_PER_SHARD = 16_384  # the most that a killed job can lose
_POLL_INTERVAL_SECONDS = 0.2

logger = logging.getLogger(__name__)


class VectorStore:
    def __init__(self, paths: StorePaths, model: ModelIdentity, device_options: DeviceOptions | None = None) -> None:
        self.paths = paths
        self.device_options = device_options or DeviceOptions()
        self.model = model.resolve_precision(paths.vectors, self.device_options.device)
        self.directory = paths.vectors / self.model.directory_name
        self._shard_keys: dict[Path, pa.Array] = {}

    @cached_property
    def encoder(self) -> Encoder:
        from wordbreadth.embedding.encoder import Encoder

        return Encoder.from_spec(self.model.spec, self.device_options.device, self.device_options.batch_tokens)

    def get_vectors(self, corpus: StoredCorpus, uses: pd.DataFrame) -> Vectors:
        """Return a row for each use, embedding those that are not stored. It is NaN if the model cannot encode it."""
        self.embed_missing(corpus, uses)
        rows = self._find_rows(compute_keys(uses))
        order = np.argsort(rows)
        shard_starts = np.cumsum([0, *map(len, self._shard_keys.values())])
        boundaries = np.searchsorted(rows[order], shard_starts)
        vectors = np.empty((0, 2), np.float32)  # the dimension is known only once a shard is read
        for path, shard_start, (first, last) in zip(self._shard_keys, shard_starts, pairwise(boundaries), strict=False):
            if first < last:
                shard_vectors = read_vectors(path, rows[order[first:last]] - shard_start)
                if not len(vectors):
                    vectors = np.empty((len(uses), shard_vectors.shape[1]), np.float32)
                vectors[order[first:last]] = shard_vectors
        return vectors

    def find_missing(self, uses: pd.DataFrame) -> pd.DataFrame:
        """Return one of each use that is not stored, with its `key`."""
        keys = compute_keys(uses)
        return uses.assign(key=keys)[self._find_rows(keys) < 0].drop_duplicates("key")

    def embed_missing(self, corpus: StoredCorpus, uses: pd.DataFrame) -> None:
        """Embed and store the missing uses, and wait for those that another process is embedding."""
        pending = self.find_missing(uses).sort_values("sentence", kind="stable")
        if pending.empty:
            return
        total = len(pending)
        with progress.create_progress_bar(f"Embedding {corpus.name}", total) as progress_bar:
            while len(pending):
                with lease_keys(self.directory / "claims", partial(self._choose_keys, pending)) as keys:
                    if len(keys):
                        leased_uses = pending[pending["key"].isin(keys)]
                        write_shard(self.directory, leased_uses, self._embed_uses(corpus, leased_uses, progress_bar))
                    else:
                        time.sleep(_POLL_INTERVAL_SECONDS)
                pending = self.find_missing(pending)
                progress_bar.update(total - len(pending) - progress_bar.n)

    def _choose_keys(self, pending: pd.DataFrame, leased_keys: Keys) -> Keys:
        keys = self.find_missing(pending)["key"].to_numpy()
        return keys[~np.isin(keys, leased_keys)][:USES_PER_SHARD]

    def _embed_uses(self, corpus: StoredCorpus, uses: pd.DataFrame, progress_bar: tqdm) -> Vectors:
        texts = corpus.read_sentences(uses["sentence"])
        chunk_size = 4 * self.encoder.batch_tokens
        start_time = time.perf_counter()
        chunks = []
        for start in range(0, len(uses), chunk_size):
            chunk = slice(start, start + chunk_size)
            sentences, spans = group_spans_by_sentence(uses[chunk], texts[chunk])
            chunks.append(self.encoder.embed(sentences, spans, missing="nan"))
            progress_bar.update(len(chunks[-1]))
        logger.info("Embedded %s uses in %.2f s", f"{len(uses):,}", time.perf_counter() - start_time)
        return np.concatenate(chunks)

    def _find_rows(self, keys: Keys) -> IntArray:
        """Return each key's index among the concatenated rows of all shards, or -1."""
        self._refresh_shard_keys()
        unique_keys, inverse = np.unique(keys, return_inverse=True)
        stored_keys = pa.chunked_array(self._shard_keys.values(), pa.uint64())
        key_indices = pc.index_in(stored_keys, pa.array(unique_keys)).fill_null(-1).to_numpy()
        matching_rows = np.flatnonzero(key_indices >= 0)
        rows = np.full(len(unique_keys), -1)
        rows[key_indices[matching_rows]] = matching_rows
        return rows[inverse]

    def _refresh_shard_keys(self) -> None:
        paths = list_shards(self.directory)
        for path in paths:
            if path not in self._shard_keys:
                with open_shard(path) as shard:
                    self._shard_keys[path] = pa.array(shard["key"].to_numpy().copy())
        self._shard_keys = {path: self._shard_keys[path] for path in paths}


def group_spans_by_sentence(uses: pd.DataFrame, texts: Sequence[str]) -> tuple[list[str], list[list[tuple[int, int]]]]:
    """Return an encoder's arguments for `uses`, which are in corpus order, so that each sentence runs only once."""
    starts = np.flatnonzero(np.diff(uses["sentence"].to_numpy(), prepend=-1)).tolist()
    spans = list(zip(uses["start"].tolist(), uses["end"].tolist(), strict=True))
    return [texts[start] for start in starts], [spans[start:stop] for start, stop in pairwise([*starts, len(spans)])]
