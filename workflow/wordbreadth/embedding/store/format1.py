"""Read and migrate format version 1, whose shards hold each use's sentence and are named in the run's provenance."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from wordbreadth.corpus.text.hashing import hash_texts
from wordbreadth.embedding.store.shards import list_shards, open_shard, read_vectors, write_shard
from wordbreadth.embedding.store.vector_store import USES_PER_SHARD, VectorStore
from wordbreadth.embedding.store.vocabulary import WordVectors
from wordbreadth.storage.format1 import read_format1_provenance
from wordbreadth.storage.paths import RESULTS_DIRECTORY, StorePaths
from wordbreadth.storage.versions import VERSIONS

_VERIFIED_VECTOR_COUNT = 16


def read_word(paths: StorePaths, condition: dict[str, Any], word: str) -> WordVectors | None:
    """Return a word's vectors in `condition`, an entry of the provenance."""
    shard_paths, named_shards = _list_condition_shards(paths, condition)
    if word in named_shards:
        shard_paths.append(named_shards[word])
    tables, vectors = [], []
    for path in shard_paths:
        with open_shard(path) as shard:
            rows = np.flatnonzero(pc.equal(shard["word"], word).to_numpy())
            if len(rows):
                tables.append(shard.drop_columns("vector").take(rows).to_pandas())
                vectors.append(read_vectors(path, rows))
    if not tables:
        return None
    uses = pd.concat(tables, ignore_index=True).drop_duplicates(["sentence", "start", "priority"])
    uses = uses.sort_values("priority", kind="stable")
    return WordVectors.from_uses(uses.assign(cluster=uses["unit"]), np.concatenate(vectors)[uses.index])


def migrate_vectors(store: VectorStore) -> None:
    """Copy into `store` the vectors of format 1 that its own encoder would give."""
    done_marker = store.directory / "format1.done"
    provenance = read_format1_provenance(store.paths)
    if not provenance or done_marker.exists() or VERSIONS["embed"] != 1:
        return
    spec = store.model.spec
    current_encoder = store.model.weights, spec.layer, spec.precision, spec.lens, spec.pooling
    for condition in provenance["conditions"]:
        model = provenance["models"][condition["model"]]
        if (model["digest"], model["layer"], model["precision"], None, "word") == current_encoder:
            shard_paths, named_shards = _list_condition_shards(store.paths, condition)
            for path in [*shard_paths, *named_shards.values()]:
                _copy_shard(path, store)
    done_marker.touch()


def _list_condition_shards(paths: StorePaths, condition: dict[str, Any]) -> tuple[list[Path], dict[str, Path]]:
    """Return the vocabulary's shards, and the shard of each named word outside it."""

    def resolve_path(stored_path: str) -> Path:
        return paths.directory.parent / Path(stored_path).relative_to(RESULTS_DIRECTORY)

    named_shards = {word: resolve_path(path) for word, path in condition["named_shards"].items()}
    named_shards = {word: path for word, path in named_shards.items() if path.exists()}
    return list_shards(resolve_path(condition["shards"])), named_shards


def _copy_shard(path: Path, store: VectorStore) -> None:
    with open_shard(path) as shard:
        uses = shard.select(["word", "text", "start", "end"]).to_pandas()
    uses = store.find_missing(uses.assign(text_hash=hash_texts(uses["text"])))
    for start in range(0, len(uses), USES_PER_SHARD):
        chunk = uses[start : start + USES_PER_SHARD]
        vectors = read_vectors(path, chunk.index.to_numpy()).copy()
        texts = chunk["text"].tolist()
        spans = [[span] for span in zip(chunk["start"], chunk["end"], strict=True)]
        # Format 1 has vectors of words that the model encodes only in part, and wrong ones for some architectures.
        vectors[~store.encoder.is_encodable(texts, spans)] = np.nan
        expected = store.encoder.embed(texts[:_VERIFIED_VECTOR_COUNT], spans[:_VERIFIED_VECTOR_COUNT], missing="nan")
        if not np.allclose(expected, vectors[:_VERIFIED_VECTOR_COUNT], atol=0.01, equal_nan=True):
            return
        write_shard(store.directory, chunk, vectors)
