"""Resolve and download a model from the Hugging Face Hub or a local directory, without importing torch."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from wordbreadth.config.choices import POOLINGS
from wordbreadth.config.display_paths import shorten_path
from wordbreadth.embedding.lens import Lens, resolve_lens_path
from wordbreadth.errors import InputError
from wordbreadth.storage.cache import get_cache_directory

# The layers at which breadth without a lens correlated best with sense counts on Brown. Other models use their last.
_DEFAULT_LAYERS = {"ModernBERT-base": 5, "bert-base-uncased": 5, "bert-base-multilingual-cased": 8}
_LAYER_COUNT_KEYS = ("num_hidden_layers", "n_layers", "n_layer")
_CONFIG_AND_TOKENIZER_PATTERNS = [
    "*config.json",
    "tokenizer.json",
    "*tokens*.json",
    "vocab.*",
    "merges.txt",
    "bpe.codes",
    "*.model",
]
_VOCABULARY_PATTERNS = ["tokenizer.json", "vocab.*", "*.model"]
_WEIGHT_PATTERNS = ["model*.safetensors*", "pytorch_model*.bin*"]
_MAX_TIMEOUT_SECONDS = 86_400


@dataclass(frozen=True)
class ModelSpec:
    """Everything that determines a vector: a model at one commit (or a local directory), and how it is run."""

    name: str
    revision: str | None
    layer: int
    precision: str = "float32"
    lens: str | None = None  # the name of a bundled lens, or a file path
    pooling: str = "word"

    def shorten_paths(self) -> "ModelSpec":
        """Return the spec as results show it, without the absolute path of a local model or lens."""
        return replace(self, name=shorten_path(self.name), lens=self.lens and shorten_path(self.lens))


def get_default_spec(languages: set[str], precision: str = "float32") -> ModelSpec:
    """Return the default model for comparing corpora in `languages`, without network access."""
    lens_name = "english" if languages == {"en"} else "multilingual"
    lens = Lens.read(resolve_lens_path(lens_name))
    return ModelSpec(lens.model, lens.revision, lens.layer, precision, lens_name, lens.pooling)


def get_lens_path(model: ModelSpec) -> Path | None:
    return None if model.lens is None else resolve_lens_path(model.lens)


def resolve_model(
    name: str,
    revision: str | None = None,
    layer: int | None = None,
    precision: str = "float32",
    lens: str | None = None,
    pooling: str = "word",
) -> ModelSpec:
    """Return a spec with a commit hash (None for a local model) and a non-negative layer.

    Raise `InputError` unless the model, layer and lens exist and are compatible. Only a model that is not yet cached
    needs network access.
    """
    if pooling not in POOLINGS:
        raise InputError(f"unknown pooling {pooling!r}; expected one of {', '.join(POOLINGS)}")
    local_directory = Path(name).expanduser()
    is_local = local_directory.is_dir()
    fitted_lens = None if lens is None else Lens.read(resolve_lens_path(lens))
    if fitted_lens:
        # Only the last path component is compared, so that a local copy of the model matches too.
        _check_lens_setting(lens, "model", Path(fitted_lens.model).name, Path(name).name)
        _check_lens_setting(lens, "pooling", fitted_lens.pooling, pooling)
        revision = revision or fitted_lens.revision
        if layer is None:
            layer = fitted_lens.layer

    if is_local:
        config_path = local_directory / "config.json"
        commit = None
    else:
        config_path = _fetch_hub_config(name, revision)
        commit = config_path.parent.name
    layer = _resolve_layer(name, layer, _read_layer_count(name, config_path))

    if fitted_lens:
        _check_lens_setting(lens, "layer", fitted_lens.layer, layer)
        if fitted_lens.revision and commit:
            _check_lens_setting(lens, "revision", fitted_lens.revision, commit)
    return ModelSpec(name, commit, layer, precision, lens, pooling)


def _check_lens_setting(lens_name: str | None, setting: str, expected: object, actual: object) -> None:
    if actual != expected:
        raise InputError(f"lens '{lens_name}' was fitted for {setting} {expected}, not {actual}")


def _read_layer_count(model_name: str, config_path: Path) -> int:
    try:
        config = json.loads(config_path.read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"model '{model_name}' has no readable config.json ({error})") from error
    layer_count = next((config[key] for key in _LAYER_COUNT_KEYS if key in config), None)
    if layer_count is None or config.get("is_encoder_decoder"):
        raise InputError(
            f"model '{model_name}' has an unsupported architecture; expected a single stack of layers, as in BERT"
        )
    return layer_count


def _resolve_layer(model_name: str, layer: int | None, layer_count: int) -> int:
    """Return `layer`, or the model's default layer, as a non-negative index into `hidden_states`."""
    if layer is None:
        layer = _DEFAULT_LAYERS.get(Path(model_name).name, -1)
    if not -layer_count - 1 <= layer <= layer_count:
        raise InputError(f"layer {layer} is out of range: model '{model_name}' has layers 0 to {layer_count}")
    return layer % (layer_count + 1)


def download_model(model: ModelSpec, again: bool = False) -> Path:
    """Return the model's directory, downloading it unless it is cached. With `again`, download any missing files."""
    if model.revision is None:
        return Path(model.name).expanduser()
    for config_path in _find_cached_configs(model.name, model.revision):
        if not again and list_weight_files(config_path.parent) and _has_vocabulary(config_path.parent):
            return config_path.parent

    from huggingface_hub import snapshot_download

    _limit_hub_timeouts()
    cache_directory = _choose_writable_cache_directory()

    def download_files(patterns: list[str]) -> Path:
        return Path(
            snapshot_download(model.name, revision=model.revision, allow_patterns=patterns, cache_dir=cache_directory)
        )

    try:
        model_directory = download_files(_CONFIG_AND_TOKENIZER_PATTERNS)
        # The weights are downloaded last, so that their presence implies a complete download.
        for pattern in _WEIGHT_PATTERNS:
            if not list_weight_files(model_directory):
                download_files([pattern])
    except Exception as error:
        _raise_if_gated(model.name, error)
        raise InputError(f"could not download model '{model.name}': {_summarize_error(error)}") from error
    return model_directory


def list_weight_files(model_directory: Path) -> list[Path]:
    """Return the files of the checkpoint in `model_directory`, or an empty list if it is incomplete."""
    for file_name in ("model.safetensors", "pytorch_model.bin"):
        single_path = model_directory / file_name
        if single_path.exists():
            return [single_path]
        index_path = model_directory / f"{file_name}.index.json"
        if index_path.exists():
            shard_names = json.loads(index_path.read_bytes())["weight_map"].values()
            shard_paths = sorted({model_directory / shard_name for shard_name in shard_names})
            if all(path.exists() for path in shard_paths):
                return shard_paths
    return []


def _has_vocabulary(model_directory: Path) -> bool:
    return any(any(model_directory.glob(pattern)) for pattern in _VOCABULARY_PATTERNS)


def _fetch_hub_config(model_name: str, revision: str | None) -> Path:
    """Return the path of the model's config.json, downloading it unless it is cached."""
    try:
        cached_path = next(_find_cached_configs(model_name, revision), None)
        if cached_path:
            return cached_path

        from huggingface_hub import hf_hub_download

        _limit_hub_timeouts()
        cache_directory = _choose_writable_cache_directory()
        return Path(hf_hub_download(model_name, "config.json", revision=revision, cache_dir=cache_directory))
    except Exception as error:
        _raise_if_gated(model_name, error)
        requested_model = f"'{model_name}'"
        if revision:
            requested_model += f" at revision '{revision}'"
        raise InputError(
            f"unknown model {requested_model}: it is not a local directory, "
            f"and the download from huggingface.co failed ({_summarize_error(error)})"
        ) from error


def _find_cached_configs(model_name: str, revision: str | None) -> Iterator[Path]:
    """Yield the path of the model's config.json in the Hugging Face cache, and then in the wordbreadth cache."""
    from huggingface_hub import constants

    repository_name = f"models--{model_name.replace('/', '--')}"
    for cache_directory in (constants.HF_HUB_CACHE, get_cache_directory() / "hub"):
        with suppress(PermissionError):
            # A commit hash is looked up without huggingface_hub's download module, which is slow to import.
            snapshot_path = Path(cache_directory, repository_name, "snapshots", revision or "main", "config.json")
            if snapshot_path.is_file():
                yield snapshot_path
                continue

            from huggingface_hub import try_to_load_from_cache

            cached_path = try_to_load_from_cache(model_name, "config.json", cache_directory, revision)
            if isinstance(cached_path, str):
                yield Path(cached_path)


def _limit_hub_timeouts() -> None:
    """A very large HF_HUB_*_TIMEOUT, set to disable the timeout, overflows the HTTP client's selector."""
    from huggingface_hub import constants

    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _MAX_TIMEOUT_SECONDS)
    constants.HF_HUB_DOWNLOAD_TIMEOUT = min(constants.HF_HUB_DOWNLOAD_TIMEOUT, _MAX_TIMEOUT_SECONDS)


def _choose_writable_cache_directory() -> Path:
    """Return the Hugging Face cache or, if it is read-only, a directory in the wordbreadth cache."""
    from huggingface_hub import constants

    cache_directory = Path(constants.HF_HUB_CACHE)
    try:
        cache_directory.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=cache_directory).close()
    except OSError:
        cache_directory = get_cache_directory() / "hub"
        os.environ.setdefault("HF_XET_CACHE", str(cache_directory / "xet"))  # the downloader's temporary files
    return cache_directory


def _raise_if_gated(model_name: str, error: Exception) -> None:
    from huggingface_hub.errors import GatedRepoError

    if isinstance(error, GatedRepoError) or isinstance(error.__cause__, GatedRepoError):
        raise InputError(
            f"model '{model_name}' is gated: accept its terms at https://huggingface.co/{model_name}, "
            "then log in with `hf auth login` or set HF_TOKEN"
        ) from error


def _summarize_error(error: Exception) -> str:
    first_line = str(error).strip().partition("\n")[0]
    return first_line[:200]
