"""A shard is an immutable Arrow file of vectors. It is sorted by word, so that one word's vectors are contiguous."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from wordbreadth.storage.atomic import atomic_write
from wordbreadth.storage.serialization import (
    add_schema_metadata,
    make_corrupt_file_error,
    read_schema_metadata,
    wrap_read_errors,
)

type Vectors = NDArray[np.float32]
type Keys = NDArray[np.uint64]

SHARD_SUFFIX = ".arrow"
MARKER_SUFFIX = ".kept"  # an empty file that outlives a deleted shard, so that the workflow detects the loss


def compute_keys(uses: pd.DataFrame) -> Keys:
    """Return the key of each use's vector: a hash of its sentence's text and its span."""
    starts = uses["start"].to_numpy().astype(np.uint64)
    ends = uses["end"].to_numpy().astype(np.uint64)
    span_hashes = pd.util.hash_array(starts << np.uint64(32) | ends)
    return pd.util.hash_array(uses["text_hash"].to_numpy() ^ span_hashes)


def write_shard(directory: Path, uses: pd.DataFrame, vectors: Vectors) -> None:
    """Add a shard to `directory`. A row of NaN records that the model cannot encode that use."""
    table = pa.Table.from_pandas(uses[["word", "text_hash", "start", "end"]], preserve_index=False)
    table = table.append_column("key", pa.array(compute_keys(uses)))
    table = table.append_column("vector", pa.FixedSizeListArray.from_arrays(vectors.reshape(-1), vectors.shape[1]))
    path = directory / f"{uuid.uuid4().hex}{SHARD_SUFFIX}"
    with (
        atomic_write(path) as temporary_path,
        pa.ipc.new_file(temporary_path, add_schema_metadata(table.schema)) as writer,
    ):
        writer.write_table(table.sort_by("word").combine_chunks())
    path.with_suffix(MARKER_SUFFIX).touch()


def list_shards(directory: Path) -> list[Path]:
    return sorted(directory.glob(f"*{SHARD_SUFFIX}"))


def count_lost_shards(directory: Path) -> int:
    """Return how many shards have been deleted without their markers, in `directory` or below it."""
    return sum(not marker.with_suffix(SHARD_SUFFIX).exists() for marker in directory.rglob(f"*{MARKER_SUFFIX}"))


@contextmanager
def open_shard(path: Path) -> Iterator[pa.Table]:
    """Yield a memory-mapped table, of which only the bytes that are accessed are read."""
    with wrap_read_errors(path), pa.memory_map(str(path)) as mapped_file:
        reader = pa.ipc.open_file(mapped_file)
        read_schema_metadata(path, reader.schema)
        yield reader.read_all()


def read_vectors(path: Path, rows: NDArray[np.intp]) -> Vectors:
    with open_shard(path) as shard:
        vectors = shard["vector"].take(rows).combine_chunks().flatten().to_numpy().reshape(len(rows), -1)
    squared_norms = np.einsum("ij,ij->i", vectors, vectors)
    if (np.abs(squared_norms - 1) > 1e-3).any():
        raise make_corrupt_file_error(path, "a vector is not of unit length")
    return vectors
