"""Random group labels for the pooled rows of a permutation test, generated on the device and without sorting.

Every random number is a hash of (seed, permutation, position), so the labels depend only on the seed and the two
sample sizes: not on the device, the block size or the other pairs being tested.
"""

import math
from collections.abc import Iterator

import torch
from torch import Tensor

_MAX_BLOCK_ELEMENTS = {"cpu": 1 << 23, "cuda": 1 << 28}
_MAX_HASHES_IN_CACHE = {"cpu": 1 << 17, "cuda": 1 << 25}
_MAX_BLOCK_ROWS = 1 << 15
_MIN_BLOCK_ROWS = 32
_MAX_DRAWS_PER_ITERATION = 126  # even, and small enough for an int8 marker per draw

_SPLITMIX_INCREMENT = 0x9E3779B97F4A7C15
_SPLITMIX_ROUNDS = ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, None))  # (right shift, multiplier)


def generate_label_blocks(seed: int, n_x: int, n_y: int, permutations: int, device: torch.device) -> Iterator[Tensor]:
    """Yield int8 blocks with one row per permutation: 1 for the `n_x` pooled rows that are assigned to X, else 0."""
    pooled_size = n_x + n_y
    root_state = _mix_bits_in_place(torch.full((1,), _wrap_to_int64(seed), device=device))
    block_size = _MAX_BLOCK_ELEMENTS[device.type] // pooled_size
    block_size = min(max(block_size, _MIN_BLOCK_ROWS), _MAX_BLOCK_ROWS)
    for start in range(0, permutations, block_size):
        streams = _generate_random_int64(root_state, start, min(block_size, permutations - start))[0]
        smaller_group = _sample_subsets(streams, min(n_x, n_y), pooled_size)
        yield smaller_group if n_x <= n_y else 1 - smaller_group


def _sample_subsets(streams: Tensor, subset_size: int, pooled_size: int) -> Tensor:
    """Return one row of 0/1 labels per stream, a uniformly random subset of `subset_size` of `pooled_size` positions.

    Each position gets an independent Bernoulli label, then random positions are flipped until the count is exact. Both
    steps treat all positions alike, so all subsets of that size are equally likely.
    """
    device = streams.device
    labels = torch.empty((len(streams), pooled_size), dtype=torch.int8, device=device)
    excess_counts = torch.empty(len(streams), dtype=torch.int32, device=device)
    hashes_per_row = math.ceil(pooled_size / 8)  # one random byte per position
    threshold = 256 * subset_size // pooled_size
    chunk_size = max(1, _MAX_HASHES_IN_CACHE[device.type] // hashes_per_row)
    for start in range(0, len(streams), chunk_size):
        chunk = slice(start, start + chunk_size)
        random_bytes = _generate_random_int64(streams[chunk], 0, hashes_per_row).view(torch.uint8)
        torch.lt(random_bytes[:, :pooled_size], threshold, out=labels[chunk].view(torch.bool))
        excess_counts[chunk] = labels[chunk].sum(dim=1, dtype=torch.int32) - subset_size

    _flip_excess_labels(labels, excess_counts, streams, stream_offset=hashes_per_row)
    return labels


def _flip_excess_labels(labels: Tensor, excess_counts: Tensor, streams: Tensor, stream_offset: int) -> None:
    """Flip random `labels` in place until each row's element of `excess_counts`, its surplus of ones, is 0.

    The random numbers come from each row's stream, starting at the index `stream_offset`.
    """
    pooled_size = labels.shape[1]
    flat_labels = labels.view(-1)
    draw_count = min(2 * math.ceil(math.sqrt(pooled_size) / 2), _MAX_DRAWS_PER_ITERATION)
    hash_count = draw_count // 2  # one 64-bit hash gives two 32-bit draws
    row_markers = torch.arange(-draw_count, 0, dtype=torch.int8, device=labels.device)
    while True:
        active_rows = excess_counts.nonzero()[:, 0]
        if len(active_rows) == 0:
            return
        active_excess = excess_counts[active_rows, None]
        hashes = _generate_random_int64(streams[active_rows], stream_offset, hash_count)
        stream_offset += hash_count
        random_uint32 = hashes.view(torch.int32).long() & 0xFFFFFFFF
        flat_indices = ((random_uint32 * pooled_size >> 32) + active_rows[:, None] * pooled_size).view(-1)
        old_labels = flat_labels.gather(0, flat_indices).view(-1, draw_count)

        # An index can be drawn twice. Increasing negative markers identify its first draw, and are overwritten below.
        markers = row_markers.repeat(len(active_rows))
        flat_labels.scatter_reduce_(0, flat_indices, markers, "amin")
        is_first_draw = (flat_labels.gather(0, flat_indices) == markers).view(-1, draw_count)
        is_flipped = is_first_draw & (old_labels == (active_excess > 0))
        is_flipped &= is_flipped.cumsum(dim=1, dtype=torch.int32) <= active_excess.abs()

        # A flipped label is written as label + 2, so that "amax" selects it over a repeated draw of the same index.
        new_labels = torch.where(is_flipped, 3 - old_labels, old_labels)
        flat_labels.scatter_reduce_(0, flat_indices, new_labels.view(-1), "amax")
        flat_labels.scatter_(0, flat_indices, flat_labels.gather(0, flat_indices) & 1)
        excess_counts[active_rows] -= active_excess[:, 0].sign() * is_flipped.sum(dim=1, dtype=torch.int32)


def _generate_random_int64(streams: Tensor, start: int, count: int) -> Tensor:
    """Return one row per SplitMix64 state in `streams`, with its `count` outputs from the index `start` on."""
    counters = torch.arange(start + 1, start + count + 1, device=streams.device)
    return _mix_bits_in_place(streams[:, None] + counters * _wrap_to_int64(_SPLITMIX_INCREMENT))


def _mix_bits_in_place(state: Tensor) -> Tensor:
    """Apply SplitMix64's output function to the int64 tensor `state`, and return it."""
    for shift, multiplier in _SPLITMIX_ROUNDS:
        # torch's right shift is arithmetic, and the mask makes it logical.
        mask = (1 << (64 - shift)) - 1
        state ^= (state >> shift).bitwise_and_(mask)
        if multiplier is not None:
            state *= _wrap_to_int64(multiplier)
    return state


def _wrap_to_int64(value: int) -> int:
    """Return the signed 64-bit integer that has the same low 64 bits as `value`."""
    return (value + (1 << 63)) % (1 << 64) - (1 << 63)
