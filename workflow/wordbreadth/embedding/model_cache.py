"""A disk cache of model data that is slow to compute. It contains none of the user's text."""

import hashlib
import json
import shutil
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import tokenizers
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from wordbreadth.embedding.int8 import QuantizedParameters
from wordbreadth.embedding.tokenizer import FastTokenizer, SpecialTokens
from wordbreadth.errors import InputError
from wordbreadth.storage.atomic import atomic_write, write_text
from wordbreadth.storage.cache import get_cache_directory

# A change to any of these files invalidates the cache.
_SOURCE_FILE_NAMES = [
    "calibration.txt",
    "forward.py",
    "int8.py",
    "layers.py",
    "loading.py",
    "model_cache.py",
    "packing.py",
    "reference.py",
]


@dataclass(frozen=True)
class ModelMetadata:
    """A model's settings according to transformers, and its hidden states for the probe sentence."""

    config: dict[str, Any]
    max_length: int
    probe_input_ids: list[int]
    probe_hidden_states: list[list[float]]


class ModelCache:
    """The cache entry of one model and layer. Read and write errors are ignored, because a miss only costs time."""

    def __init__(self, model_directory: Path, layer: int) -> None:
        model_key = _compute_key(str(model_directory.resolve()), layer)
        self._directory = get_cache_directory() / "checked-models" / model_key / _compute_version_key(model_directory)
        self._metadata_path = self._directory / "metadata.json"
        self._tokenizer_path = self._directory / "tokenizer.json"
        self._int8_path = self._directory / "int8.safetensors"

    def read_entry(self) -> tuple[ModelMetadata, FastTokenizer] | None:
        try:
            entry = json.loads(self._metadata_path.read_bytes())
            backend = tokenizers.Tokenizer.from_buffer(self._tokenizer_path.read_bytes())
        except (OSError, ValueError):
            return None
        return ModelMetadata(**entry["metadata"]), FastTokenizer(backend, SpecialTokens(**entry["special_tokens"]))

    def write_entry(self, metadata: ModelMetadata, tokenizer: FastTokenizer) -> None:
        for stale_directory in set(self._directory.parent.glob("*")) - {self._directory}:
            shutil.rmtree(stale_directory, ignore_errors=True)
        entry = {"metadata": vars(metadata), "special_tokens": vars(tokenizer.special_tokens)}
        with suppress(InputError, OSError):
            self._int8_path.unlink(missing_ok=True)  # corrupt parameters may be why verification failed
            write_text(self._tokenizer_path, tokenizer.backend.to_str())
            write_text(self._metadata_path, json.dumps(entry))

    def read_int8_parameters(self) -> dict[str, QuantizedParameters] | None:
        try:
            tensors = load_file(self._int8_path)
        except (OSError, SafetensorError):
            return None
        fields_by_layer: dict[str, dict[str, Tensor]] = defaultdict(dict)
        for key, tensor in tensors.items():
            layer_name, _, field_name = key.rpartition("/")
            fields_by_layer[layer_name][field_name] = tensor
        return {layer_name: QuantizedParameters(**fields) for layer_name, fields in fields_by_layer.items()}

    def write_int8_parameters(self, parameters_by_layer: dict[str, QuantizedParameters]) -> None:
        tensors = {}
        for layer_name, parameters in parameters_by_layer.items():
            for field_name, tensor in parameters._asdict().items():
                tensors[f"{layer_name}/{field_name}"] = tensor
        with suppress(InputError, OSError, SafetensorError), atomic_write(self._int8_path) as temporary_path:
            save_file(tensors, temporary_path)


def _compute_version_key(model_directory: Path) -> str:
    """Return a digest of everything that an entry depends on: model files, source files and library versions."""
    file_signatures = []
    for path in sorted(model_directory.iterdir()):
        if path.is_file():
            stat = path.stat()
            file_signatures.append((path.name, stat.st_size, stat.st_mtime_ns))
    sources = [Path(__file__).with_name(name).read_bytes() for name in _SOURCE_FILE_NAMES]
    return _compute_key(file_signatures, sources, version("transformers"), tokenizers.__version__)


def _compute_key(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:16]
