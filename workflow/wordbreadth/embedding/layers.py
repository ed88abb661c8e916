"""Linear and normalization layers, built from a checkpoint's tensors."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

import torch
from torch import Tensor
from torch.nn.functional import layer_norm, pad

from wordbreadth.embedding.precision import has_cpu_support, is_mkl_faster
from wordbreadth.hardware import linear, prepack_weight

_MKL_MIN_ROW_COUNT = 4


class LinearLayer(Protocol):
    def __call__(self, inputs: Tensor, overwrite_inputs: bool = False) -> Tensor:
        """Return float32 outputs for float32 `inputs`, at any internal precision.

        `overwrite_inputs` allows `inputs` to be used as a buffer, which keeps the data in the CPU cache.
        """


LayerNorm = Callable[[Tensor], Tensor]
ParameterLoader = Callable[[], tuple[Tensor, Tensor | None]]  # returns a linear layer's weight and bias
LinearLayerBuilder = Callable[[str, ParameterLoader], LinearLayer]  # takes the layer's name and its loader


@dataclass(frozen=True)
class LayerFactory:
    """Builds layers on `device` from the tensors of `state_dict`, by name."""

    state_dict: Mapping[str, Tensor]
    device: torch.device
    linear_layer_builder: LinearLayerBuilder

    def load_tensor(self, name: str) -> Tensor:
        return self.state_dict[name].to(self.device, torch.float32)

    def build_layer_norm(self, name: str, eps: float) -> LayerNorm:
        weight = self.load_tensor(f"{name}.weight")
        bias = self.load_tensor(f"{name}.bias") if f"{name}.bias" in self.state_dict else None
        return lambda hidden_states: layer_norm(hidden_states, weight.shape, weight, bias, eps)

    def build_linear_layer(self, *names: str, output_order: Tensor | slice = slice(None)) -> LinearLayer:
        """Return the linear layers `names` fused into one, with its output features permuted by `output_order`."""

        def load_parameters() -> tuple[Tensor, Tensor | None]:
            weights = [self.state_dict[f"{name}.weight"] for name in names]
            # A single weight is not copied, so that it remains memory-mapped.
            weight = torch.cat(weights) if len(weights) > 1 else weights[0]
            biases = [self.state_dict[f"{name}.bias"] for name in names if f"{name}.bias" in self.state_dict]
            bias = torch.cat(biases)[output_order].float() if biases else None
            return weight[output_order].float(), bias

        return self.linear_layer_builder(names[0], load_parameters)


class FloatLinearLayer:
    """A linear layer in float32, bfloat16 or float16.

    A CPU without instructions for `precision` rounds the operands to it, and multiplies them in float32.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None, device: torch.device, precision: str) -> None:
        self.rounding_dtype = getattr(torch, precision)
        is_supported = device.type == "cuda" or has_cpu_support(precision)
        self.compute_dtype = self.rounding_dtype if is_supported else torch.float32
        self.use_mkl = device.type == "cpu" and precision == "float32" and is_mkl_faster()
        self.weight = weight if self.use_mkl else prepack_weight(self._round_values(weight).to(device))
        self.bias = None if bias is None else self._round_values(bias).to(device)

    def __call__(self, inputs: Tensor, overwrite_inputs: bool = False) -> Tensor:
        if self.use_mkl:
            row_count = len(inputs)
            # MKL rounds differently for fewer rows, and a vector must not depend on its batch.
            if row_count < _MKL_MIN_ROW_COUNT:
                inputs = pad(inputs, (0, 0, 0, _MKL_MIN_ROW_COUNT))
            return torch.nn.functional.linear(inputs, self.weight, self.bias)[:row_count]
        outputs = linear(self._round_values(inputs), self.weight, self.bias)
        outputs = outputs.to(self.rounding_dtype)
        return outputs.float()

    def _round_values(self, values: Tensor) -> Tensor:
        return values.to(self.rounding_dtype).to(self.compute_dtype)
