"""Benchmark the encoder, at its default precision and in int8, against OpenVINO and ONNX Runtime on the same layers.

Every time is measured from text to pooled vectors. A runtime gets batches sorted by length, with the batch size and
the stream count at which it is fastest.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from wordbreadth.benchmarks.inputs import sample_uses
from wordbreadth.benchmarks.measurement import Measurement
from wordbreadth.benchmarks.runtimes import InferenceFunction, ModelInputs, Runtime, generate_installed_runtimes
from wordbreadth.embedding.encoder import Encoder
from wordbreadth.embedding.models import ModelSpec, download_model
from wordbreadth.embedding.precision import choose_fastest_precision
from wordbreadth.embedding.tokenizer import Span
from wordbreadth.stats.baselines import measure_seconds

_SENTENCE_COUNT = 384
_BATCH_TOKEN_OPTIONS = (192, 512)
_CALIBRATION_BATCH_STRIDE = 4
_TUNING_BATCH_STRIDE = 8
_ROUND_COUNT = 3
_MIN_COSINE = 0.995


def measure_peers(sentences: list[str], spec: ModelSpec) -> Iterator[Measurement]:
    from transformers import AutoTokenizer, logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    tokenizer = AutoTokenizer.from_pretrained(download_model(spec))
    sentences, spans = sample_uses(sentences, _SENTENCE_COUNT)
    workload = _Workload(tokenizer, sentences, spans)

    @cache
    def load_encoder(precision: str) -> _Implementation:
        encoder = Encoder(spec.name, spec.layer, revision=spec.revision, device="cpu", precision=precision)
        run_encoder = partial(encoder.embed, sentences, spans)
        name = f"{Path(spec.name).name}, layer {spec.layer}, {encoder.model.precision}"
        return _Implementation(name, run_encoder, run_encoder())

    reference = load_encoder("float32")
    default = load_encoder(choose_fastest_precision(spec, "cpu"))
    calibration_batches = workload.build_batches(_BATCH_TOKEN_OPTIONS[0])[::_CALIBRATION_BATCH_STRIDE]
    accurate_peers = []
    for runtime in generate_installed_runtimes(spec, [batch.inputs for batch in calibration_batches]):
        session = _tune_runtime(runtime, workload)
        run_peer = partial(workload.embed_spans, session)
        peer = _Implementation(runtime.name, run_peer, run_peer())
        seconds = measure_seconds(run_peer, 2)
        cosine = peer.compute_mean_cosine(reference)
        remark = f"mean cosine {cosine:.4f}; {session.stream_count} stream(s) of {session.batch_tokens} tokens"
        yield Measurement(peer.name, seconds, remark=remark)
        if cosine >= _MIN_COSINE:
            accurate_peers.append((seconds, peer))
    if not accurate_peers:
        return

    _, fastest_peer = min(accurate_peers, key=lambda timed_peer: timed_peer[0])
    encoders = [default, load_encoder("int8")]
    *encoder_times, peer_seconds = _time_interleaved([*encoders, fastest_peer])
    for encoder, seconds in zip(encoders, encoder_times, strict=True):
        cosine = encoder.compute_mean_cosine(reference)
        remark = f"mean cosine {cosine:.4f}; against the fastest runtime with at least {_MIN_COSINE}"
        yield Measurement(encoder.name, seconds, fastest_peer.name, peer_seconds, remark)


@dataclass(frozen=True)
class _Implementation:
    name: str
    embed_spans: Callable[[], np.ndarray]
    vectors: np.ndarray

    def compute_mean_cosine(self, other: "_Implementation") -> float:
        return float((self.vectors * other.vectors).sum(1).mean())


@dataclass(frozen=True)
class _PaddedBatch:
    sentence_indices: list[int]
    inputs: ModelInputs
    span_mask: np.ndarray  # [sentence, token]: 1 at the tokens of the sentence's span


@dataclass(frozen=True)
class _Session:
    """A loaded runtime, and the settings that it runs with."""

    run_inference: InferenceFunction
    stream_count: int
    batch_tokens: int

    def compute_span_sums(self, batches: list[_PaddedBatch]) -> np.ndarray:
        """Return the sum of the hidden states in each span, in the order of `batches`."""

        def pool_batch(batch: _PaddedBatch) -> np.ndarray:
            return np.einsum("st,std->sd", batch.span_mask, self.run_inference(batch.inputs))

        with ThreadPoolExecutor(self.stream_count) as executor:
            return np.concatenate(list(executor.map(pool_batch, batches)))


@dataclass(frozen=True)
class _Workload:
    tokenizer: Any
    sentences: list[str]
    spans: list[list[Span]]  # one for each sentence

    def embed_spans(self, session: _Session) -> np.ndarray:
        batches = self.build_batches(session.batch_tokens)
        sentence_indices = [index for batch in batches for index in batch.sentence_indices]
        span_sums = session.compute_span_sums(batches)[np.argsort(sentence_indices)]
        return span_sums / np.linalg.norm(span_sums, axis=1, keepdims=True)

    def build_batches(self, batch_tokens: int) -> list[_PaddedBatch]:
        """Return batches of at most `batch_tokens` padded tokens (or of one longer sentence), longest first."""
        encodings = self.tokenizer(self.sentences, return_offsets_mapping=True)
        sequences = encodings["input_ids"]
        offsets = encodings["offset_mapping"]
        pending_indices = sorted(range(len(sequences)), key=lambda index: -len(sequences[index]))
        batches = []
        while pending_indices:
            max_length = len(sequences[pending_indices[0]])
            batch_size = max(1, batch_tokens // max_length)
            sentence_indices = pending_indices[:batch_size]
            pending_indices = pending_indices[batch_size:]

            input_ids = np.full((len(sentence_indices), max_length), self.tokenizer.pad_token_id, np.int64)
            attention_mask = np.zeros_like(input_ids)
            span_mask = np.zeros(input_ids.shape, np.float32)
            for row, index in enumerate(sentence_indices):
                [(span_start, span_end)] = self.spans[index]
                length = len(sequences[index])
                input_ids[row, :length] = sequences[index]
                attention_mask[row, :length] = 1
                span_mask[row, :length] = [start < span_end and end > span_start for start, end in offsets[index]]
            inputs = {"input_ids": input_ids, "attention_mask": attention_mask}
            batches.append(_PaddedBatch(sentence_indices, inputs, span_mask))
        return batches


def _tune_runtime(runtime: Runtime, workload: _Workload) -> _Session:
    """Return the session with the lowest total time, extrapolated by token count from a sample of its batches."""
    core_count = torch.get_num_threads()
    trials = []
    for stream_count in {1, core_count}:
        run_inference = runtime.load_model(stream_count, core_count // stream_count)
        for batch_tokens in _BATCH_TOKEN_OPTIONS:
            session = _Session(run_inference, stream_count, batch_tokens)
            batches = workload.build_batches(batch_tokens)
            # A multiple of the stream count, so that no stream is idle.
            sample_size = stream_count * max(1, round(len(batches) / _TUNING_BATCH_STRIDE / stream_count))
            sampled_batches = [batches[int((index + 0.5) * len(batches) / sample_size)] for index in range(sample_size)]
            seconds = measure_seconds(partial(session.compute_span_sums, sampled_batches), 2)
            sampled_fraction = _count_padded_tokens(sampled_batches) / _count_padded_tokens(batches)
            trials.append((seconds / sampled_fraction, session))
    _, fastest_session = min(trials, key=lambda trial: trial[0])
    return fastest_session


def _count_padded_tokens(batches: list[_PaddedBatch]) -> int:
    return sum(batch.span_mask.size for batch in batches)


def _time_interleaved(implementations: list[_Implementation]) -> list[float]:
    """Return the minimum time of each. The runs are interleaved, so that a change in machine speed affects all."""
    times_by_round = []
    for _ in range(_ROUND_COUNT):
        times_by_round.append([measure_seconds(implementation.embed_spans) for implementation in implementations])
    return np.min(times_by_round, 0).tolist()
