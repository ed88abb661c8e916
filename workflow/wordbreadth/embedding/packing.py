"""Batches of sequences that are concatenated without padding, and the interface of a forward pass over them."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from typing import Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from wordbreadth.hardware import copy_to_device


@dataclass(frozen=True)
class PackedBatch:
    input_ids: Tensor
    position_ids: Tensor
    group_shapes: list[tuple[int, int]]  # (sequence_count, length) of each run of equal-length sequences
    output_indices: Tensor  # the tokens whose hidden states are requested

    @classmethod
    def from_sequences(
        cls, sequences: Sequence[Sequence[int]], device: torch.device, output_indices: NDArray[np.int64] | None = None
    ) -> "PackedBatch":
        """Pack `sequences` of token ids, ideally sorted by length. `output_indices` defaults to all tokens."""
        lengths = [len(sequence) for sequence in sequences]
        input_ids = np.fromiter(chain.from_iterable(sequences), np.int64)
        token_indices = np.arange(len(input_ids))
        sequence_offsets = np.cumsum([0, *lengths[:-1]])
        position_ids = token_indices - np.repeat(sequence_offsets, lengths)
        if output_indices is None:
            output_indices = token_indices
        return cls(
            input_ids=copy_to_device(torch.from_numpy(input_ids), device),
            position_ids=copy_to_device(torch.from_numpy(position_ids), device),
            group_shapes=[(len(list(group)), length) for length, group in groupby(lengths)],
            output_indices=copy_to_device(torch.from_numpy(output_indices), device),
        )

    def split_into_groups(self, tensor: Tensor) -> list[Tensor]:
        """Return a [sequence_count, length, ...] view of the [token_count, ...] `tensor` for each group."""
        groups = tensor.split([sequence_count * length for sequence_count, length in self.group_shapes])
        return [group.unflatten(0, shape) for group, shape in zip(groups, self.group_shapes, strict=True)]


class ForwardPass(Protocol):
    def __call__(self, batch: PackedBatch, layers: Collection[int]) -> Iterator[Tensor]:
        """Yield `hidden_states[layer][batch.output_indices]` in float32 for each of `layers`, in ascending order."""
