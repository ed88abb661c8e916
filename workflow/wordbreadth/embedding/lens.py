"""A lens: an affine projection of one model's vectors to fewer dimensions that reflect word senses.

This module does not import torch.
"""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from wordbreadth.errors import InputError
from wordbreadth.storage.atomic import atomic_write

_BUNDLED_LENS_DIRECTORY = Path(__file__).parent / "lenses"
_LENS_EXTENSION = ".safetensors"
_ROWS_PER_BLOCK = 8192


@dataclass(frozen=True)
class Lens:
    """Projects the vectors of `layer` of `model`, computed on normalized text in windows of at most `context` tokens.

    The field names are the keys of the file format.
    """

    model: str
    revision: str | None
    layer: int
    pooling: str
    context: int
    weight: NDArray[np.float32]  # [hidden_size, dimension]
    bias: NDArray[np.float32]

    @property
    def dimension(self) -> int:
        return len(self.bias)

    def project_vectors(self, vectors: NDArray[np.float32]) -> NDArray[np.float32]:
        """Return the unit-length projections of the layer's unit `vectors`. A row of NaN remains NaN."""
        weight = self.weight.astype(np.float64)  # so that a row's rounding does not depend on the other rows
        unit_vectors = np.empty((len(vectors), self.dimension), np.float32)
        for start in range(0, len(vectors), _ROWS_PER_BLOCK):
            block = slice(start, start + _ROWS_PER_BLOCK)
            projected = vectors[block] @ weight + self.bias
            unit_vectors[block] = projected / np.linalg.norm(projected, axis=1, keepdims=True)
        return unit_vectors

    def write(self, path: Path) -> None:
        metadata = dict(vars(self))
        arrays = {name: np.ascontiguousarray(metadata.pop(name)) for name in ("weight", "bias")}
        with atomic_write(path) as temporary_path:
            temporary_path.write_bytes(save(arrays, {"lens": json.dumps(metadata)}))

    @classmethod
    def read(cls, path: Path) -> "Lens":
        try:
            with safe_open(path, "numpy") as file:
                metadata = json.loads(file.metadata()["lens"])
                return cls(**metadata, weight=file.get_tensor("weight"), bias=file.get_tensor("bias"))
        except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
            raise InputError(f"{path} is not a lens file, or is corrupt ({error})") from error


def resolve_lens_path(name: str) -> Path:
    """Return the lens file for `name`, which is the name of a bundled lens or a path."""
    bundled_paths = {path.stem: path for path in sorted(_BUNDLED_LENS_DIRECTORY.glob(f"*{_LENS_EXTENSION}"))}
    path = bundled_paths.get(name, Path(name).expanduser())
    if not path.is_file():
        raise InputError(f"unknown lens '{name}'; expected a file path or one of {', '.join(bundled_paths)}")
    return path
