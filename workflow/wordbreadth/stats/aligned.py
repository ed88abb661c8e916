"""The three permutation methods, which differ only in the rows that they pool and in how they reflect X."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from wordbreadth.hardware import map_over_cores, use_full_precision
from wordbreadth.stats.breadth import TIE_TOLERANCE, Embeddings, FloatArray, IndexArray, NoVerdictError
from wordbreadth.stats.labels import generate_label_blocks
from wordbreadth.stats.permutation import count_tails
from wordbreadth.stats.pool import DeviceEmbeddings, PooledSample, compute_reflection_axis
from wordbreadth.stats.results import PairTestResult

_MIN_CROSSFIT_SIZE = 4
_MAX_BATCH_ELEMENTS = 1 << 26
_MAX_EQUAL_SIZE_PAIRS = 512
_MAX_UNEQUAL_SIZE_PAIRS = 32  # lower, because these pairs skip the screening and so need more memory


@dataclass(frozen=True)
class Side:
    """One word's input to a permutation test: the rows to permute, and the direction to fit the reflection to."""

    embeddings: Embeddings
    direction: FloatArray | None  # None for no reflection

    @property
    def size(self) -> int:
        return self.embeddings.size

    @property
    def dimension(self) -> int:
        return self.embeddings.dimension


def prepare_side(embeddings: Embeddings, method: str, seed: int) -> Side:
    """Return one word's input to the permutation test `method`. `seed` determines the random split of "crossfit"."""
    if method == "householder":
        return Side(embeddings, embeddings.direction)
    if method != "crossfit":
        return Side(embeddings, None)

    if embeddings.size < _MIN_CROSSFIT_SIZE:
        raise NoVerdictError(
            f"has {embeddings.size} of the {_MIN_CROSSFIT_SIZE} or more occurrences that crossfit needs"
        )
    shuffled_indices = np.random.default_rng(seed).permutation(embeddings.size)
    train_indices, test_indices = np.split(shuffled_indices, [embeddings.size // 2])
    direction = Embeddings(embeddings.rows[train_indices]).direction
    return Side(Embeddings(embeddings.rows[test_indices]), direction)


def compare_sides(
    sides: Sequence[Side],
    x_indices: IndexArray,
    y_indices: IndexArray,
    permutations: int,
    seed: int,
    device: torch.device,
) -> PairTestResult:
    """Run the permutation test of `sides[x_indices[i]]` against `sides[y_indices[i]]` for every i."""
    observed = np.empty(len(x_indices))
    tail_counts = np.empty((2, len(x_indices)))
    with use_full_precision():
        for batch in _generate_batches(sides, x_indices, y_indices):
            samples = _pool_sides(sides, x_indices[batch], y_indices[batch], device)
            label_blocks = generate_label_blocks(seed, samples[0].n_x, samples[0].n_y, permutations, device)
            tail_counts[:, batch] = count_tails(samples, label_blocks).cpu().numpy()
            observed[batch] = [sample.observed_statistic for sample in samples]
    pvalue_greater, pvalue_less = (1 + tail_counts) / (1 + permutations)

    # At equal sample sizes the null distribution is symmetric, so a statistic of 0 has an exact two-sided p of 1.
    sizes = np.array([side.size for side in sides])
    is_tied = (np.abs(observed) < TIE_TOLERANCE) & (sizes[x_indices] == sizes[y_indices])
    return PairTestResult(observed, pvalue_greater, pvalue_less, is_tied)


def compute_null_statistics(x: Side, y: Side, permutations: int, seed: int, device: torch.device) -> FloatArray:
    """Return the statistic T of every permutation, computed from the definition without screening."""
    (sample,) = _pool_sides([x, y], np.array([0]), np.array([1]), device)
    label_blocks = generate_label_blocks(seed, sample.n_x, sample.n_y, permutations, device)
    return torch.cat([sample.compute_exact_statistics(labels) for labels in label_blocks]).cpu().numpy()


def _pool_sides(
    sides: Sequence[Side], x_indices: IndexArray, y_indices: IndexArray, device: torch.device
) -> list[PooledSample]:
    """Return the pooled sample of each pair in one batch, copying each word to `device` only once."""
    has_equal_sizes = sides[x_indices[0]].size == sides[y_indices[0]].size

    def load_side(side_index: int) -> DeviceEmbeddings:
        device_embeddings = DeviceEmbeddings(sides[side_index].embeddings, device)
        if has_equal_sizes:
            # The screening needs this cached property. Compute it now, while the rows are in this core's cache.
            _ = device_embeddings.eigenvalue_bound
        return device_embeddings

    side_indices = np.union1d(x_indices, y_indices).tolist()
    loaded_sides = dict(zip(side_indices, map_over_cores(load_side, side_indices, device), strict=True))
    samples = []
    for x_index, y_index in zip(x_indices, y_indices, strict=True):
        axis = _compute_alignment_axis(sides[x_index], sides[y_index])
        samples.append(PooledSample(loaded_sides[x_index], loaded_sides[y_index], axis))
    return samples


def _compute_alignment_axis(x: Side, y: Side) -> FloatArray:
    """Return the axis of the reflection that aligns `x` with `y`, or the zero vector for no reflection."""
    if x.direction is None or y.direction is None:
        return np.zeros(x.dimension)
    return compute_reflection_axis(x.direction, y.direction)


def _generate_batches(sides: Sequence[Side], x_indices: IndexArray, y_indices: IndexArray) -> Iterator[list[int]]:
    """Yield batches of pair indices that fit in memory. A batch's pairs have one shape, so they share their labels."""
    pairs_by_shape = defaultdict(list)
    for pair_index, (x_index, y_index) in enumerate(zip(x_indices, y_indices, strict=True)):
        x, y = sides[x_index], sides[y_index]
        pairs_by_shape[x.size, y.size, x.dimension].append(pair_index)

    for (n_x, n_y, dimension), pair_indices in pairs_by_shape.items():
        max_pair_count = _MAX_EQUAL_SIZE_PAIRS if n_x == n_y else _MAX_UNEQUAL_SIZE_PAIRS
        batch: list[int] = []
        batch_row_counts: dict[int, int] = {}  # by side index: a word is stored once, however many pairs use it
        for pair_index in pair_indices:
            pair_row_counts = {x_indices[pair_index]: n_x, y_indices[pair_index]: n_y}
            batch_row_counts |= pair_row_counts
            element_count = sum(batch_row_counts.values()) * dimension + len(batch) * (n_x + n_y)
            if batch and (element_count > _MAX_BATCH_ELEMENTS or len(batch) == max_pair_count):
                yield batch
                batch = []
                batch_row_counts = pair_row_counts
            batch.append(pair_index)
        yield batch
