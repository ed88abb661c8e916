"""Reduced precisions are close to float32, and independent of the batch, the kernel and the cache."""

import re

import numpy as np
import pytest
import torch
from helpers import TINY_MODEL

from wordbreadth import Encoder
from wordbreadth.embedding import int8, precision
from wordbreadth.embedding.layers import FloatLinearLayer
from wordbreadth.embedding.models import get_default_spec, resolve_model
from wordbreadth.hardware import map_over_cores

SENTENCES = [
    "The bank by the other bank lent unsurprisingly little.",
    "Go.",
    "A river rose over its bank, and the whole valley lay under water until the spring.",
    "Our budget cuts taxes for every working family.",
    "Stop.",
]
SPANS = [[match.span() for match in re.finditer(r"\w+", sentence)] for sentence in SENTENCES]
CPU = torch.device("cpu")


def make_layer_with_outliers():
    """Return a weight, a bias and inputs. As in real models, a few input channels have a large mean or variance."""
    torch.manual_seed(0)
    inputs = torch.randn(400, 96)
    inputs[:, 3] += 40
    inputs[:, 5] *= 30
    weight = torch.randn(50, 96)
    weight[:, 5] /= 30
    return weight, torch.randn(50), inputs


def embed_sentences(precision_name):
    return Encoder(TINY_MODEL, 2, precision=precision_name).embed(SENTENCES, SPANS)


@pytest.mark.parametrize("high_accuracy", [False, True])
@pytest.mark.parametrize("activation", [torch.clone, torch.nn.functional.gelu])
def test_int8_layer_is_close_to_float64_with_both_kernels(activation, high_accuracy, monkeypatch):
    weight, bias, inputs = make_layer_with_outliers()
    calibration_inputs, inputs = activation(inputs).split(200)
    inputs[0] *= 100  # far outside the calibration range
    parameters = int8.quantize_parameters(weight, bias, calibration_inputs, high_accuracy)
    outputs = int8.Int8LinearLayer(parameters, CPU)(inputs)
    expected = inputs.double() @ weight.double().T + bias
    relative_errors = (outputs - expected).norm(dim=1) / (expected - expected[1:].mean(0)).norm(dim=1)
    assert relative_errors.max() < 0.04

    monkeypatch.setattr(int8, "_has_integer_kernel", lambda: False)
    float_kernel_outputs = int8.Int8LinearLayer(parameters, CPU)(inputs)
    assert torch.allclose(float_kernel_outputs, outputs, rtol=1e-5, atol=1e-4)


def test_float32_layer_output_does_not_depend_on_the_batch_size():
    weight, bias, inputs = make_layer_with_outliers()
    linear_layer = FloatLinearLayer(weight, bias, CPU, "float32")
    if not (linear_layer.use_mkl or linear_layer.weight.is_mkldnn):
        pytest.skip("this CPU uses neither the MKL kernel nor the oneDNN kernel")
    small_batches = [inputs[:row_count] for row_count in range(1, 20)]
    # One core per batch, as in the encoder.
    *small_outputs, full_output = map_over_cores(linear_layer, [*small_batches, inputs], CPU)
    for output in small_outputs:
        assert (output == full_output[: len(output)]).all()


def test_integer_kernel_is_available_and_does_not_overflow():
    weight, bias, inputs = make_layer_with_outliers()
    int8_weight = int8.quantize_parameters(weight, bias, inputs, high_accuracy=False).weight
    pair_sums = int8_weight.long().unflatten(1, (-1, 2)).sum(2)
    assert pair_sums.abs().max() * 255 < 2**15
    if not precision.has_cpu_support("int8"):
        pytest.skip("this CPU uses the float32 kernel")
    assert int8._has_integer_kernel()
    extreme_inputs = torch.where(int8_weight > 0, 255, 1).to(torch.uint8)
    expected = (extreme_inputs.long() - 128) @ int8_weight.long().T
    kernel = int8._build_integer_kernel(int8_weight, torch.ones(50))
    assert (kernel(extreme_inputs) == expected).all()


@pytest.mark.parametrize(("model_name", "layer"), [(TINY_MODEL, 2), ("FacebookAI/roberta-base", 11)])
def test_int8_vectors_are_close_to_float32_and_do_not_depend_on_the_batch(model_name, layer):
    encoder = Encoder(model_name, layer, precision="int8", device="cpu")
    batched = encoder.embed(SENTENCES, SPANS)
    unbatched = []
    for sentence, spans in zip(SENTENCES, SPANS, strict=True):
        unbatched.extend(encoder.embed([sentence], [[span]]) for span in spans)
    assert batched == pytest.approx(np.concatenate(unbatched), abs=1e-6)
    cosines = (batched * Encoder(model_name, layer).embed(SENTENCES, SPANS)).sum(1)
    assert 0.9995 < cosines.mean() < 1 - 1e-6


@pytest.mark.parametrize(
    ("cpu_flags", "english_precision", "multilingual_precision"),
    [
        ({"avx2", "avx512_vnni", "avx512_bf16"}, "bfloat16", "float32"),
        ({"avx2", "avx_vnni"}, "float32", "float32"),
        ({"avx2"}, "float32", "float32"),
    ],
)
def test_reduced_precision_is_chosen_only_if_safe_and_supported(
    monkeypatch, cpu_flags, english_precision, multilingual_precision
):
    monkeypatch.setattr(precision, "_read_cpu_flags", lambda: cpu_flags)
    assert precision.choose_fastest_precision(get_default_spec({"en"}), "cpu") == english_precision
    assert precision.choose_fastest_precision(get_default_spec({"ja"}), "cpu") == multilingual_precision
    assert precision.choose_fastest_precision(get_default_spec({"en"}), "cuda") == "float32"
    assert precision.choose_fastest_precision(resolve_model(TINY_MODEL), "cpu") == "float32"


def test_emulated_bfloat16_matches_hardware_bfloat16(monkeypatch):
    float32_vectors = embed_sentences("float32")
    bfloat16_vectors = embed_sentences("bfloat16")
    monkeypatch.setattr(precision, "_read_cpu_flags", set)
    emulated_vectors = embed_sentences("bfloat16")
    assert np.linalg.norm(emulated_vectors - bfloat16_vectors) < np.linalg.norm(emulated_vectors - float32_vectors) / 2


def test_cached_int8_parameters_are_reused_and_rebuilt_if_corrupt(tmp_path, monkeypatch):
    monkeypatch.setenv("WORDBREADTH_CACHE", str(tmp_path))
    expected = embed_sentences("int8")
    [cache_path] = tmp_path.rglob("int8.safetensors")
    modification_time = cache_path.stat().st_mtime_ns
    assert (embed_sentences("int8") == expected).all()
    assert cache_path.stat().st_mtime_ns == modification_time

    content = cache_path.read_bytes()
    for corrupt_content in (content[:1000], content[:-200_000] + bytes(200_000)):
        cache_path.write_bytes(corrupt_content)
        assert (embed_sentences("int8") == expected).all()
