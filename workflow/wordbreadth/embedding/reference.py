"""Run a model with transformers: the reference for the native forward passes, and the fallback for other models."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor

from wordbreadth.embedding.models import ModelSpec, download_model
from wordbreadth.embedding.packing import PackedBatch
from wordbreadth.errors import InputError

_PROBE_SENTENCE = "After the flood of 1927, the old bank by the river lent nobody money, unsurprisingly."
_DEFAULT_MAX_LENGTH = 512


class ReferenceModel:
    """A transformers model and tokenizer, and the model's hidden states at `spec.layer` for the probe sentence."""

    def __init__(self, spec: ModelSpec) -> None:
        self.spec = spec
        self.tokenizer, self.model = _load_pretrained(spec)
        self.max_length = min(_get_max_length(self.model), self.tokenizer.model_max_length)
        self._probe_inputs = self.tokenizer(
            _PROBE_SENTENCE, truncation=True, max_length=self.max_length, return_tensors="pt"
        )
        self.probe_input_ids: list[int] = self._probe_inputs["input_ids"][0].tolist()
        with translate_model_errors(spec):
            outputs = self.model(**self._probe_inputs, output_hidden_states=True)
            self.probe_hidden_states: Tensor = outputs.hidden_states[spec.layer][0]

    def convert_to_forward_pass(self, device: torch.device, dtype: torch.dtype) -> "TransformersForwardPass":
        """Return a forward pass that owns `self.model`, which is moved to `device` and loses its unused layers."""
        forward_pass = TransformersForwardPass(self.model, self._probe_inputs.get("token_type_ids"))
        self._remove_unused_layers(forward_pass)
        self.model.to(device, dtype)
        return forward_pass

    def _remove_unused_layers(self, forward_pass: "TransformersForwardPass") -> None:
        layers = _find_layer_list(self.model)
        retained_count = self.spec.layer + 1  # one extra, because some models normalize their last layer's output
        removed_layers = layers[retained_count:]
        del layers[retained_count:]
        try:
            probe_batch = PackedBatch.from_sequences([self.probe_input_ids], torch.device("cpu"))
            next(forward_pass(probe_batch, [self.spec.layer]))
        except (IndexError, ValueError):  # this model takes its layer count from its config
            layers.extend(removed_layers)


class TransformersForwardPass:
    """Calls the transformers model once for each group of equal-length sequences."""

    def __init__(self, model: Any, probe_token_type_ids: Tensor | None) -> None:
        self.model = model
        self.probe_token_type_ids = None if probe_token_type_ids is None else probe_token_type_ids[0].tolist()

    def __call__(self, batch: PackedBatch, layers: Collection[int]) -> Iterator[Tensor]:
        groups = batch.split_into_groups(batch.input_ids)
        group_outputs = [self._compute_hidden_states(input_ids) for input_ids in groups]
        for layer in sorted(layers):
            hidden_states = torch.cat([outputs[layer].flatten(0, 1) for outputs in group_outputs])
            yield hidden_states[batch.output_indices].float()

    def _compute_hidden_states(self, input_ids: Tensor) -> list[Tensor]:
        """Return each layer's hidden states, of shape [sequence_count, length, hidden_size]."""
        inputs = {"input_ids": input_ids}
        if self.probe_token_type_ids is not None:
            token_type_ids = torch.full_like(input_ids, self.probe_token_type_ids[0])
            token_type_ids[:, -1] = self.probe_token_type_ids[-1]  # XLNet's final token has its own type
            inputs["token_type_ids"] = token_type_ids
        all_hidden_states = self.model(**inputs, output_hidden_states=True).hidden_states
        length = input_ids.shape[1]
        return [hidden_states[:, :length] for hidden_states in all_hidden_states]  # some models pad their input


@contextmanager
def translate_model_errors(spec: ModelSpec) -> Iterator[None]:
    """Raise any exception as an `InputError`: a user may name any architecture, including one that cannot run."""
    try:
        with _suppress_transformers_output():
            yield
    except Exception as error:
        raise InputError(f"model '{spec.name}' cannot embed words in a sentence: {error!r}") from error


def _find_layer_list(model: Any) -> torch.nn.ModuleList:
    """Return the model's list of transformer layers, or an empty list if it has none."""
    layer_count = model.config.num_hidden_layers
    for module in model.modules():
        if isinstance(module, torch.nn.ModuleList) and len(module) == layer_count:
            return module
    return torch.nn.ModuleList()


def _get_max_length(model: Any) -> int:
    config = model.config
    if getattr(config, "attention_type", None) == "block_sparse":
        # BigBird uses full attention up to this length. Beyond it, the output depends on previous inputs.
        return min((5 + 2 * config.num_random_blocks) * config.block_size, config.max_position_embeddings)
    position_count = getattr(config, "max_position_embeddings", -1)
    if position_count < 0:
        return _DEFAULT_MAX_LENGTH
    padding_index = getattr(_get_position_embeddings(model), "padding_idx", None)
    if padding_index is None:
        return position_count
    return position_count - padding_index - 1  # the position ids of RoBERTa and MPNet start after the padding index


def _get_position_embeddings(model: Any) -> Any:
    return getattr(getattr(model, "embeddings", None), "position_embeddings", None)


def _load_pretrained(spec: ModelSpec) -> tuple[Any, Any]:
    """Return the transformers tokenizer and model for `spec`."""
    from transformers import AutoModel, AutoTokenizer

    model_directory = download_model(spec)
    try:
        with _suppress_transformers_output():
            try:
                tokenizer = AutoTokenizer.from_pretrained(model_directory, trust_remote_code=False)
            except (OSError, TypeError):  # another program may have downloaded only some of the tokenizer's files
                tokenizer = AutoTokenizer.from_pretrained(download_model(spec, again=True), trust_remote_code=False)
            model, loading_info = AutoModel.from_pretrained(
                model_directory, trust_remote_code=False, dtype=torch.float32, output_loading_info=True
            )
    except Exception as error:
        raise InputError(f"could not load model '{spec.name}': {error}") from error
    missing_keys = sorted(key for key in loading_info["missing_keys"] if "pooler" not in key)
    if missing_keys:
        raise InputError(f"model '{spec.name}' has missing weights, such as {missing_keys[0]}")
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise InputError(f"model '{spec.name}' has no tokenizer files")
    _check_position_embedding_type(spec, model)
    return tokenizer, model.eval().requires_grad_(False)


def _check_position_embedding_type(spec: ModelSpec, model: Any) -> None:
    """transformers retains a config key that it does not support, and silently ignores it when running the model."""
    embedding_type = getattr(model.config, "position_embedding_type", None) or "absolute"
    is_supported_key = hasattr(type(model.config), "position_embedding_type")
    if embedding_type != "absolute" and _get_position_embeddings(model) is not None and not is_supported_key:
        raise InputError(
            f"model '{spec.name}' has {embedding_type} position embeddings, which transformers does not support"
        )


@contextmanager
def _suppress_transformers_output() -> Iterator[None]:
    """Disable progress bars and warnings: the warning about a checkpoint's unused prediction head is expected."""
    from transformers.utils import logging

    previous_verbosity = logging.get_verbosity()
    had_progress_bar = logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(previous_verbosity)
        if had_progress_bar:
            logging.enable_progress_bar()
