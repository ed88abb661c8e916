"""Benchmark the encoder against a transformers loop, minicons, and the device's peak matrix multiplication rate."""

from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from wordbreadth.benchmarks.inputs import sample_uses
from wordbreadth.benchmarks.measurement import Measurement
from wordbreadth.embedding.encoder import Encoder
from wordbreadth.embedding.forward import get_native_model_class
from wordbreadth.embedding.models import download_model, resolve_model
from wordbreadth.embedding.tokenizer import Span
from wordbreadth.hardware import linear, map_over_cores, prepack_weight
from wordbreadth.stats.baselines import measure_seconds

_BASELINE_BATCH_SIZE = 32
_SENTENCE_COUNT_BY_DEVICE = {"cpu": 384, "cuda": 16_384}
_MATMUL_ROW_COUNTS_BY_DEVICE = {"cpu": (512, 2048), "cuda": (32_768,)}
_MATMUL_REPEAT_COUNT = 16


def measure_encoder(sentences: list[str], model_name: str, device: torch.device) -> Iterator[Measurement]:
    from transformers import AutoModel, AutoTokenizer, logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    sentences, spans = sample_uses(sentences, _SENTENCE_COUNT_BY_DEVICE[device.type])
    model_directory = download_model(resolve_model(model_name))
    tokenizer = AutoTokenizer.from_pretrained(model_directory)
    model = AutoModel.from_pretrained(model_directory).to(device)
    run_baseline = partial(_embed_with_transformers, tokenizer, model, sentences, spans)
    expected = run_baseline()
    baseline_seconds = measure_seconds(run_baseline)

    encoder = Encoder(model_name, -1, device=str(device))
    run_encoder = partial(encoder.embed, sentences, spans)
    min_cosine = (run_encoder() * expected).sum(1).min()
    float32_seconds = measure_seconds(run_encoder, 2)
    name = f"`Encoder.embed`, {Path(model_name).name}, {len(sentences):,} sentences, last layer"
    yield Measurement(name, float32_seconds, "transformers loop", baseline_seconds, f"min cosine {min_cosine:.7f}")

    weight_shapes = _list_weight_shapes(model)
    weights_per_layer = len(weight_shapes) // encoder.layer
    flop_rate = _measure_peak_flop_rate(weight_shapes[:weights_per_layer], device)
    token_count = sum(map(len, tokenizer(sentences)["input_ids"]))
    min_seconds = _count_flops(weight_shapes, token_count) / flop_rate
    remark = f"{flop_rate / 1e9:,.0f} GFLOP/s"
    yield Measurement("the same", float32_seconds, "its linear layers at the peak rate", min_seconds, remark)

    if find_spec("minicons") and model.config.model_type == "bert":  # minicons cannot locate ModernBERT's tokens
        minicons_seconds = _time_minicons(model_directory, sentences, spans, device)
        yield Measurement("the same", float32_seconds, "minicons", minicons_seconds)

    precisions = ["bfloat16", "float16"]
    if get_native_model_class(model.config.to_dict()) is not None:
        precisions.append("int8")
    for precision in precisions:
        run_encoder = partial(Encoder(model_name, -1, device=str(device), precision=precision).embed, sentences, spans)
        mean_cosine = (run_encoder() * expected).sum(1).mean()
        seconds = measure_seconds(run_encoder, 2)
        remark = f"mean cosine {mean_cosine:.4f}"
        yield Measurement(f"the same in {precision}", seconds, "float32", float32_seconds, remark)


@torch.inference_mode()
def _embed_with_transformers(tokenizer: Any, model: Any, sentences: list[str], spans: list[list[Span]]) -> np.ndarray:
    """Return a unit vector for each sentence's single span, from padded batches in corpus order."""
    vectors = []
    for batch_start in range(0, len(sentences), _BASELINE_BATCH_SIZE):
        batch = slice(batch_start, batch_start + _BASELINE_BATCH_SIZE)
        inputs = tokenizer(sentences[batch], padding=True, return_offsets_mapping=True, return_tensors="pt")
        batch_offsets = inputs.pop("offset_mapping")
        batch_states = model(**inputs.to(model.device)).last_hidden_state.cpu()
        for hidden_states, offsets, [(start, end)] in zip(batch_states, batch_offsets, spans[batch], strict=True):
            is_in_span = (offsets[:, 0] < end) & (offsets[:, 1] > start)
            vectors.append(hidden_states[is_in_span].mean(0))
    return torch.nn.functional.normalize(torch.stack(vectors)).numpy()


def _time_minicons(model_directory: Path, sentences: list[str], spans: list[list[Span]], device: torch.device) -> float:
    from minicons.cwe import CWE

    extractor = CWE(str(model_directory), device=str(device))
    uses = [(sentence, torch.tensor(span)) for sentence, [span] in zip(sentences, spans, strict=True)]
    batches = [uses[start : start + _BASELINE_BATCH_SIZE] for start in range(0, len(uses), _BASELINE_BATCH_SIZE)]
    return measure_seconds(lambda: [extractor.extract_representation(batch) for batch in batches])


def _list_weight_shapes(model: Any) -> list[torch.Size]:
    """Return the weight shape of each linear layer, except the pooler's."""
    return [
        module.weight.shape
        for name, module in model.named_modules()
        if isinstance(module, torch.nn.Linear) and "pooler" not in name
    ]


def _count_flops(weight_shapes: list[torch.Size], row_count: int) -> int:
    return 2 * row_count * sum(shape.numel() for shape in weight_shapes)


def _measure_peak_flop_rate(weight_shapes: list[torch.Size], device: torch.device) -> float:
    """Return the highest sustained float32 FLOP/s for one layer's `weight_shapes`, over kernels and batch sizes."""
    flop_rates = []
    for row_count in _MATMUL_ROW_COUNTS_BY_DEVICE[device.type]:
        inputs = [torch.randn(row_count, shape[1], device=device) for shape in weight_shapes]
        for kernel, prepare_weight in ((linear, prepack_weight), (torch.nn.functional.linear, torch.clone)):
            weights = [prepare_weight(torch.randn(shape, device=device)) for shape in weight_shapes]
            seconds = _time_kernel(kernel, inputs, weights, device)
            flop_rates.append(_MATMUL_REPEAT_COUNT * _count_flops(weight_shapes, row_count) / seconds)
    return max(flop_rates)


def _time_kernel(
    kernel: Callable[..., Tensor], inputs: list[Tensor], weights: list[Tensor], device: torch.device
) -> float:
    def run_layer(_: int) -> Tensor:
        outputs = [kernel(rows, weight) for rows, weight in zip(inputs, weights, strict=True)]
        return outputs[-1][0, 0].clone()

    def run_repeats() -> float:
        results = map_over_cores(run_layer, range(_MATMUL_REPEAT_COUNT), device)
        return results[-1].item()  # synchronizes with a GPU

    return measure_seconds(run_repeats, 2)
