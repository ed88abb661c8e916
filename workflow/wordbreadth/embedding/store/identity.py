"""Which vectors are interchangeable: those of one model revision, layer, precision, lens and pooling."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from wordbreadth.config.choices import PRECISIONS
from wordbreadth.embedding.models import ModelSpec, get_lens_path
from wordbreadth.embedding.precision import resolve_precision
from wordbreadth.embedding.store.shards import list_shards
from wordbreadth.storage.digests import compute_digest, hash_file, hash_files
from wordbreadth.storage.serialization import read_json
from wordbreadth.storage.versions import VERSIONS

_MODEL_FILE_SUFFIXES = {".json", ".txt", ".model", ".safetensors", ".bin"}


@dataclass(frozen=True)
class ModelIdentity:
    spec: ModelSpec
    weights: str  # a digest of the hub name and commit, or of a local directory's files
    lens: str | None = None  # a digest of its file

    @classmethod
    def from_spec(cls, spec: ModelSpec) -> Self:
        if spec.revision:
            weights = compute_digest((spec.name, spec.revision))
        else:
            directory = Path(spec.name).expanduser()
            files = sorted(Path(path.name) for path in directory.iterdir() if path.suffix in _MODEL_FILE_SUFFIXES)
            weights = compute_digest(dict(zip(map(str, files), hash_files(directory, files), strict=True)))
        lens_path = get_lens_path(spec)
        return cls(spec, weights, hash_file(lens_path) if lens_path else None)

    @classmethod
    def from_file(cls, path: Path) -> Self:
        content = read_json(path)
        return cls(ModelSpec(**content["spec"]), content["weights"], content["lens"])

    @property
    def directory_name(self) -> str:
        """The directory of its vectors in a store. A local model may be moved or renamed and keep them."""
        spec = self.spec
        name = Path(spec.name).name if spec.revision else "local"
        digest = compute_digest(VERSIONS["embed"], self.weights, self.lens, spec.pooling)
        return f"{name}-layer{spec.layer}-{spec.precision}-{digest}"

    def list_directory_names(self) -> list[str]:
        """Return every directory that it could use: one for each precision, if that is "auto"."""
        precisions = PRECISIONS if self.spec.precision == "auto" else [self.spec.precision]
        return [self.with_precision(precision).directory_name for precision in precisions]

    def with_precision(self, precision: str) -> Self:
        return replace(self, spec=replace(self.spec, precision=precision))

    def resolve_precision(self, vectors_directory: Path, device: str) -> Self:
        """Replace an "auto" precision. A store keeps the precision that it began with, on any machine."""
        if self.spec.precision != "auto":
            return self
        stored_precisions = [
            precision
            for precision in PRECISIONS
            if list_shards(vectors_directory / self.with_precision(precision).directory_name)
        ]
        fastest = resolve_precision(self.spec, device).precision
        if stored_precisions and fastest not in stored_precisions:
            return self.with_precision(stored_precisions[0])
        return self.with_precision(fastest)
