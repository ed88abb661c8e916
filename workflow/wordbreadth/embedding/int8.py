"""Linear layers with int8 weights and dynamically quantized inputs.

Each input row has its own scale, so no vector depends on its batch. Before quantization, two transforms, whose
inverses are folded into the weights, distribute a row evenly over its 255 levels:

1. Smoothing centers and rescales each channel, as in SmoothQuant. The statistics come from a fixed calibration text,
   never from the user's text.
2. A Hadamard rotation of small blocks of channels spreads a row's few large values over their block, which reduces
   the squared error to a quarter.

Errors in keys and values matter most, so the QKV projection uses a high-accuracy mode: its blocks are larger, and the
outlier directions, in which the inputs vary most, bypass quantization in float32.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import torch
from torch import Tensor

from wordbreadth.embedding.precision import has_cpu_support
from wordbreadth.hardware import linear, prepack_weight

# Adding this to a small float32 rounds it to an integer, which is left in the low bits of the mantissa.
_ROUNDING_OFFSET = 1.5 * 2**23
_ZERO_POINT = 128
_INT8_MAX = 127
_HADAMARD_BLOCK_SIZE = 16
_HIGH_ACCURACY_HADAMARD_BLOCK_SIZE = 64
_OUTLIER_DIRECTION_COUNT = 16
_EPSILON = 1e-12

MatmulKernel = Callable[[Tensor], Tensor]  # maps uint8 inputs to `(inputs - _ZERO_POINT) @ weight.T * weight_scales`


class QuantizedParameters(NamedTuple):
    """The parameters of a linear layer that computes:

    ```
    outliers = inputs @ outlier_directions.T
    smoothed = (inputs - outliers @ outlier_directions) * smoothing_scales + smoothing_shift
    outputs = hadamard_rotation(smoothed) @ weight.T * weight_scales + outliers @ outlier_weight + bias
    ```
    """

    outlier_directions: Tensor  # orthonormal rows; empty except in high-accuracy mode
    outlier_weight: Tensor
    smoothing_scales: Tensor
    smoothing_shift: Tensor
    weight: Tensor  # int8
    weight_scales: Tensor
    bias: Tensor


def quantize_parameters(
    weight: Tensor, bias: Tensor | None, calibration_inputs: Tensor, high_accuracy: bool
) -> QuantizedParameters:
    """Return the quantized form of a linear layer, calibrated on float32 inputs of [row_count, in_features]."""
    out_features, in_features = weight.shape
    if high_accuracy:
        outlier_directions = _compute_outlier_directions(calibration_inputs)
        outlier_weight = outlier_directions @ weight.T
        weight = _remove_directions(weight, outlier_directions)
        calibration_inputs = _remove_directions(calibration_inputs, outlier_directions)
    else:
        outlier_directions = weight.new_empty(0, in_features)
        outlier_weight = weight.new_empty(0, out_features)

    input_std, input_mean = torch.std_mean(calibration_inputs, 0)
    # A channel with low variance in the calibration text may have more in other texts.
    input_std.clamp_(min=input_std.median() / 2 + _EPSILON)
    weight_rms = weight.square().mean(0).sqrt_().clamp_(min=_EPSILON)
    smoothing_scales = (weight_rms / input_std).sqrt_()
    folded_bias = weight @ input_mean
    if bias is not None:
        folded_bias += bias

    rotation = _HadamardRotation(in_features, high_accuracy, weight.device)
    rotated_weight = rotation(weight / smoothing_scales)
    # Without VNNI instructions, each pair of adjacent products is summed in 16 bits, which hold up to 255 * 128.
    pair_sums = rotated_weight[:, :-1:2] + rotated_weight[:, 1::2]
    max_magnitudes = torch.maximum(rotated_weight.abs().amax(1), pair_sums.abs().amax(1))
    weight_scales = max_magnitudes.clamp_(min=_EPSILON) / _INT8_MAX
    int8_weight = rotated_weight.div_(weight_scales[:, None]).round_().to(torch.int8)
    return QuantizedParameters(
        outlier_directions=outlier_directions,
        outlier_weight=outlier_weight,
        smoothing_scales=smoothing_scales,
        smoothing_shift=-input_mean * smoothing_scales,
        weight=int8_weight,
        weight_scales=weight_scales,
        bias=folded_bias,
    )


def _compute_outlier_directions(inputs: Tensor) -> Tensor:
    """Return the principal components of `inputs` with the largest variances, as rows."""
    covariance = inputs.double().T.cov()
    eigenvectors = torch.linalg.eigh(covariance).eigenvectors
    return eigenvectors[:, -_OUTLIER_DIRECTION_COUNT:].T.float().contiguous()


def _remove_directions(matrix: Tensor, directions: Tensor) -> Tensor:
    return matrix - matrix @ directions.T @ directions


class _HadamardRotation:
    """Multiplies each block of channels by an orthonormal Hadamard matrix."""

    def __init__(self, channel_count: int, high_accuracy: bool, device: torch.device) -> None:
        max_block_size = _HIGH_ACCURACY_HADAMARD_BLOCK_SIZE if high_accuracy else _HADAMARD_BLOCK_SIZE
        self.block_size = math.gcd(channel_count, max_block_size)
        matrix = torch.ones(1, 1)
        while len(matrix) < self.block_size:
            matrix = torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]), matrix)
        matrix = matrix / math.sqrt(self.block_size)
        self.matrix = prepack_weight(matrix.to(device))

    def __call__(self, inputs: Tensor) -> Tensor:
        blocks = inputs.view(-1, self.block_size)
        return linear(blocks, self.matrix).view(inputs.shape)


class Int8LinearLayer:
    def __init__(self, parameters: QuantizedParameters, device: torch.device) -> None:
        self.smoothing_scales = parameters.smoothing_scales.to(device, copy=True)
        self.smoothing_shift = parameters.smoothing_shift.to(device, copy=True)
        self.bias = parameters.bias.to(device, copy=True)
        self.high_accuracy = len(parameters.outlier_directions) > 0
        if self.high_accuracy:
            # Subtracting the outliers is folded into the shift, and adding their outputs into the bias.
            outlier_shift_weight = -(parameters.outlier_directions * parameters.smoothing_scales).T
            self.outlier_directions = prepack_weight(parameters.outlier_directions.contiguous().to(device))
            self.outlier_shift_weight = prepack_weight(outlier_shift_weight.contiguous().to(device))
            self.outlier_bias_weight = prepack_weight(parameters.outlier_weight.T.contiguous().to(device))
        self.rotation = _HadamardRotation(len(self.smoothing_scales), self.high_accuracy, device)
        # A full tensor, because `addcmul` is slow with a second broadcast scalar.
        self.rounding_offset = torch.full_like(self.smoothing_scales, _ROUNDING_OFFSET + _ZERO_POINT)

        weight = parameters.weight.to(device)
        weight_scales = parameters.weight_scales.to(device, copy=True)
        if device.type == "cpu" and _has_integer_kernel():
            self.matmul_kernel = _build_integer_kernel(weight, weight_scales)
        else:
            self.matmul_kernel = _build_float_kernel(weight, weight_scales)

    def __call__(self, inputs: Tensor, overwrite_inputs: bool = False) -> Tensor:
        shift = self.smoothing_shift
        bias = self.bias
        if self.high_accuracy:
            outliers = linear(inputs, self.outlier_directions)
            shift = linear(outliers, self.outlier_shift_weight, shift)
            bias = linear(outliers, self.outlier_bias_weight, bias)
        inputs = torch.addcmul(shift, inputs, self.smoothing_scales, out=inputs if overwrite_inputs else None)
        inputs = self.rotation(inputs)

        max_magnitudes = torch.maximum(inputs.amax(1, keepdim=True), inputs.amin(1, keepdim=True).neg_())
        input_scales = max_magnitudes.clamp_(min=_EPSILON).div_(_INT8_MAX)
        torch.addcmul(self.rounding_offset, inputs, input_scales.reciprocal(), out=inputs)
        quantized_inputs = inputs.view(torch.int32).to(torch.uint8)

        outputs = self.matmul_kernel(quantized_inputs)
        return torch.addcmul(bias, outputs, input_scales, out=outputs)


def _build_integer_kernel(weight: Tensor, weight_scales: Tensor) -> MatmulKernel:
    """Return oneDNN's kernel. Its inputs must be unsigned: signed inputs run thousands of times slower."""
    packed_weight = torch.ops.onednn.qlinear_prepack(weight, [512, weight.shape[1]])
    zero_points = torch.zeros(len(weight), dtype=torch.int64)
    return lambda inputs: torch.ops.onednn.qlinear_pointwise(
        inputs, 1.0, _ZERO_POINT, packed_weight, weight_scales, zero_points, None, 1.0, 0, torch.float32, "none", [], ""
    )


def _build_float_kernel(weight: Tensor, weight_scales: Tensor) -> MatmulKernel:
    """Return an equivalent of the integer kernel that runs on any device, at the speed of float32."""
    packed_weight = prepack_weight(weight.float())
    return lambda inputs: linear(inputs.float().sub_(_ZERO_POINT), packed_weight).mul_(weight_scales)


@cache
def _has_integer_kernel() -> bool:
    """Return whether the kernel's private torch operators exist, and do not overflow at the largest weights."""
    if not has_cpu_support("int8"):
        return False
    weight = torch.tensor([1, 127, 127, 1, 127, 1, 64, 64], dtype=torch.int8).repeat(64, 8)
    inputs = torch.full((32, 64), 255, dtype=torch.uint8)
    try:
        outputs = _build_integer_kernel(weight, torch.ones(64))(inputs)
    except (AttributeError, RuntimeError):
        return False
    return bool((outputs == 64 * 64 * 127).all())
