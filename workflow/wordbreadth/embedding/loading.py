"""Load a model, and verify its output for one probe sentence against transformers.

Importing transformers takes seconds. For a model with a native forward pass, the tokenizer, the config and the probe's
hidden states are therefore cached, and later loads are verified against the cache.
"""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor

from wordbreadth.embedding.forward import get_native_model_class
from wordbreadth.embedding.int8 import Int8LinearLayer, QuantizedParameters, quantize_parameters
from wordbreadth.embedding.layers import (
    FloatLinearLayer,
    LayerFactory,
    LinearLayer,
    LinearLayerBuilder,
    ParameterLoader,
)
from wordbreadth.embedding.model_cache import ModelCache, ModelMetadata
from wordbreadth.embedding.models import ModelSpec, download_model, list_weight_files
from wordbreadth.embedding.packing import ForwardPass, PackedBatch
from wordbreadth.embedding.reference import ReferenceModel, translate_model_errors
from wordbreadth.embedding.tokenizer import FastTokenizer, SlowTokenizer, SpecialTokens, Tokenizer
from wordbreadth.errors import InputError
from wordbreadth.hardware import linear, raise_mmap_threshold, use_full_precision

_CPU = torch.device("cpu")
# Limits on the relative error of the probe's hidden states. The second detects only gross failures.
_FLOAT32_MAX_ERROR = 1e-3
_REDUCED_PRECISION_MEAN_ERROR = 0.25
_QKV_NAME_SUFFIXES = ("query", "Wqkv")


@dataclass(frozen=True)
class LoadedModel:
    tokenizer: Tokenizer
    forward_pass: ForwardPass
    hidden_size: int
    max_length: int  # in tokens, including special tokens


def load_model(spec: ModelSpec, device: torch.device) -> LoadedModel:
    raise_mmap_threshold()
    model_directory = download_model(spec)
    model_cache = ModelCache(model_directory, spec.layer)
    with use_full_precision():
        cache_entry = model_cache.read_entry()
        if cache_entry is not None:
            metadata, tokenizer = cache_entry
            checkpoint = _Checkpoint(model_directory, spec.layer, model_cache, metadata, tokenizer)
            forward_pass = checkpoint.build_native_pass(spec.precision, device)
            if checkpoint.is_accurate(forward_pass, spec.precision, device):
                return checkpoint.build_loaded_model(forward_pass)
        return _load_with_transformers(spec, model_directory, model_cache, device)


def _load_with_transformers(
    spec: ModelSpec, model_directory: Path, model_cache: ModelCache, device: torch.device
) -> LoadedModel:
    reference = ReferenceModel(spec)
    metadata = ModelMetadata(
        config=json.loads(reference.model.config.to_json_string(use_diff=False)),
        max_length=reference.max_length,
        probe_input_ids=reference.probe_input_ids,
        probe_hidden_states=reference.probe_hidden_states.tolist(),
    )
    tokenizer: Tokenizer
    if reference.tokenizer.is_fast:
        special_tokens = SpecialTokens.from_tokenizer(reference.tokenizer)
        tokenizer = FastTokenizer(reference.tokenizer.backend_tokenizer, special_tokens)
    else:
        tokenizer = SlowTokenizer(reference.tokenizer)
    checkpoint = _Checkpoint(model_directory, spec.layer, model_cache, metadata, tokenizer)

    if checkpoint.has_accurate_native_pass():
        if isinstance(tokenizer, FastTokenizer):
            model_cache.write_entry(metadata, tokenizer)
        forward_pass = checkpoint.build_native_pass(spec.precision, device)
    elif spec.precision == "int8":
        raise InputError(
            f"model '{spec.name}' does not support precision int8, "
            "which requires a standard BERT, RoBERTa or ModernBERT architecture"
        )
    else:
        with translate_model_errors(spec):
            forward_pass = reference.convert_to_forward_pass(device, getattr(torch, spec.precision))

    if not checkpoint.is_accurate(forward_pass, spec.precision, device):
        message = f"model '{spec.name}' with precision {spec.precision} does not match the output of transformers"
        if spec.precision != "float32":
            message += "; use precision float32"
        raise InputError(message)
    return checkpoint.build_loaded_model(forward_pass)


@dataclass
class _Checkpoint:
    """Builds and verifies forward passes up to `layer` of the model in `directory`."""

    directory: Path
    layer: int
    model_cache: ModelCache
    metadata: ModelMetadata
    tokenizer: Tokenizer

    def build_loaded_model(self, forward_pass: ForwardPass) -> LoadedModel:
        hidden_size = len(self.metadata.probe_hidden_states[0])
        return LoadedModel(self.tokenizer, forward_pass, hidden_size, self.metadata.max_length)

    def is_accurate(self, forward_pass: ForwardPass, precision: str, device: torch.device) -> bool:
        """Return whether `forward_pass` reproduces the probe's hidden states within the tolerance for `precision`."""
        expected = torch.tensor(self.metadata.probe_hidden_states)
        if len(expected) != len(self.metadata.probe_input_ids):  # the model does not output one vector per token
            return False
        probe_batch = PackedBatch.from_sequences([self.metadata.probe_input_ids], device)
        actual = next(forward_pass(probe_batch, [self.layer])).cpu()
        relative_errors = (actual - expected).norm(dim=1) / expected.norm(dim=1)
        if precision == "float32":
            return bool(relative_errors.max() < _FLOAT32_MAX_ERROR)
        return bool(relative_errors.mean() < _REDUCED_PRECISION_MEAN_ERROR)

    def has_accurate_native_pass(self) -> bool:
        if get_native_model_class(self.metadata.config) is None:
            return False
        try:
            return self.is_accurate(self.build_native_pass("float32", _CPU), "float32", _CPU)
        except (KeyError, RuntimeError):  # the tensors have unexpected names or shapes
            return False

    def build_native_pass(self, precision: str, device: torch.device) -> ForwardPass:
        if precision == "int8":
            parameters = self.model_cache.read_int8_parameters() or self._quantize_linear_layers()
            return self._build_native_model(device, lambda name, _: Int8LinearLayer(parameters[name], device))

        def build_float_layer(name: str, load_parameters: ParameterLoader) -> LinearLayer:
            weight, bias = load_parameters()
            return FloatLinearLayer(weight, bias, device, precision)

        return self._build_native_model(device, build_float_layer)

    def _build_native_model(self, device: torch.device, linear_layer_builder: LinearLayerBuilder) -> ForwardPass:
        model_class = get_native_model_class(self.metadata.config)
        assert model_class is not None
        factory = LayerFactory(self._state_dict, device, linear_layer_builder)
        return model_class(self.metadata.config, self.layer, factory)

    def _quantize_linear_layers(self) -> dict[str, QuantizedParameters]:
        """Run the calibration text in float32, quantize each linear layer for its inputs, and cache the parameters."""
        parameters_by_layer = {}

        def build_calibrating_layer(name: str, load_parameters: ParameterLoader) -> LinearLayer:
            def calibrate_layer(inputs: Tensor, overwrite_inputs: bool = False) -> Tensor:
                weight, bias = load_parameters()
                high_accuracy = name.endswith(_QKV_NAME_SUFFIXES)
                parameters_by_layer[name] = quantize_parameters(weight, bias, inputs, high_accuracy)
                return linear(inputs, weight, bias)

            return calibrate_layer

        forward_pass = self._build_native_model(_CPU, build_calibrating_layer)
        calibration_batch = PackedBatch.from_sequences(self._encode_calibration_text(), _CPU)
        next(forward_pass(calibration_batch, [self.layer]))
        self.model_cache.write_int8_parameters(parameters_by_layer)
        return parameters_by_layer

    def _encode_calibration_text(self) -> list[list[int]]:
        """Return the input ids of the calibration sentences in scripts that the model's vocabulary covers."""
        special_tokens = self.tokenizer.special_tokens
        sentences = Path(__file__).with_name("calibration.txt").read_text("utf-8").splitlines()
        all_sequences = [token_ids for token_ids, _ in self.tokenizer.encode_sentences(sentences)]
        covered_sequences = []
        for token_ids in all_sequences:
            unknown_count = sum(token_id == special_tokens.unknown_id for token_id in token_ids)
            if unknown_count < 2:
                covered_sequences.append(token_ids)
        sequences = covered_sequences or all_sequences
        max_token_count = self.metadata.max_length - special_tokens.added_token_count
        return [special_tokens.build_input_ids(token_ids[:max_token_count]) for token_ids in sequences]

    @cached_property
    def _state_dict(self) -> dict[str, Tensor]:
        """The checkpoint's tensors, memory-mapped and named as in the base model without a task head."""
        state_dict = {}
        for path in list_weight_files(self.directory):
            tensors = load_file(path) if path.suffix == ".safetensors" else torch.load(path, _CPU, weights_only=True)
            for name, tensor in tensors.items():
                state_dict[_normalize_tensor_name(name)] = tensor
        return state_dict


def _normalize_tensor_name(name: str) -> str:
    name = name.removeprefix("bert.").removeprefix("roberta.").removeprefix("model.")
    return name.replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias")
