"""The benchmarks run, and the results of the fast paths match their baselines. No timing is asserted."""

import re

import numpy as np
import torch
from helpers import TINY_MODEL, make_embeddings, write_corpus
from transformers import AutoModel

from wordbreadth.benchmarks import encoder, peers, precision, statistics, tokenization
from wordbreadth.benchmarks.inputs import WordEmbeddings
from wordbreadth.benchmarks.runtimes import Runtime
from wordbreadth.embedding.int8 import Int8LinearLayer
from wordbreadth.embedding.models import resolve_model

CPU = torch.device("cpu")


def generate_sentences(directory, document_count):
    sentences = []
    for path in write_corpus(directory, documents=document_count).iterdir():
        sentences.extend(path.read_text().splitlines())
    return sentences


def test_statistics_benchmark_verifies_its_counts(monkeypatch):
    monkeypatch.setattr(statistics, "_PERMUTATION_COUNT", 200)
    monkeypatch.setattr(statistics, "_LIBRARY_PERMUTATION_COUNT", 10)
    rng = np.random.default_rng(0)
    vectors = np.stack([make_embeddings(rng, 400) for _ in range(5)]).astype(np.float32)
    large_vectors = np.stack([make_embeddings(rng, 500) for _ in range(5)]).astype(np.float32)
    embeddings = WordEmbeddings(vectors=vectors, documents=rng.integers(0, 50, (5, 400)), large=large_vectors)
    measurements = statistics.measure_tests(embeddings, CPU)
    remarks = {measurement.remark for measurement in measurements if measurement.baseline_name == "paper's GEMM"}
    assert remarks == {"same count on 8 of 8 checked", "same count"}


def test_encoder_benchmark_verifies_its_vectors(tmp_path):
    float32_measurement, *other_measurements = encoder.measure_encoder(generate_sentences(tmp_path, 1), TINY_MODEL, CPU)
    assert float(float32_measurement.remark.removeprefix("min cosine ")) > 0.9999
    for measurement in other_measurements:
        assert measurement.format_row().count("|") == 6


def test_precision_benchmark_detects_larger_rounding_errors(tmp_path, monkeypatch):
    sentences = generate_sentences(tmp_path, 8)
    original_call = Int8LinearLayer.__call__

    def measure_max_int8_error():
        *_, int8_measurement = precision.measure_precisions(sentences, resolve_model(TINY_MODEL))
        return float(re.search(r"([\d.]+)% at most", int8_measurement.remark)[1])

    def call_with_coarse_rounding(*args, **_):
        return original_call(*args).mul_(3).round_().div_(3)

    baseline_error = measure_max_int8_error()
    monkeypatch.setattr(Int8LinearLayer, "__call__", call_with_coarse_rounding)
    assert 0 < 3 * baseline_error < measure_max_int8_error()


def test_peer_is_pooled_like_the_encoder_and_is_a_baseline_only_if_accurate(tmp_path, monkeypatch):
    model = AutoModel.from_pretrained(TINY_MODEL).requires_grad_(False)

    def make_runtime(name, output_error):
        def run_inference(inputs):
            tensors = {key: torch.from_numpy(array) for key, array in inputs.items()}
            return model(**tensors).last_hidden_state.numpy() + output_error

        return Runtime(name, lambda stream_count, threads_per_stream: run_inference)

    runtimes = [make_runtime("inaccurate", 1), make_runtime("exact", 0)]
    monkeypatch.setattr(peers, "generate_installed_runtimes", lambda *_: runtimes)
    monkeypatch.setattr(peers, "measure_seconds", lambda *_: 1)
    monkeypatch.setattr(peers, "_BATCH_TOKEN_OPTIONS", [64])
    inaccurate, exact, default, quantized = peers.measure_peers(
        generate_sentences(tmp_path, 1), resolve_model(TINY_MODEL)
    )
    assert "cosine 1.0000" in exact.remark
    assert "cosine 0." in inaccurate.remark
    assert default.baseline_name == quantized.baseline_name == "exact"


def test_tokenization_benchmark_runs_on_both_languages(tmp_path, monkeypatch):
    (tmp_path / "a.chasen").write_text("川\tカワ\t川\t名詞-一般\nだ\tダ\tだ\t助動詞\nEOS\n", "utf-8")
    monkeypatch.setattr(tokenization, "list_dataset_files", lambda _: (tmp_path, ["a.chasen"]))
    names = [measurement.name for measurement in tokenization.measure_tokenization(["The river rose."])]
    assert "tokenizing, en, 15 characters" in names
    assert "tokenizing, ja, 2 characters" in names
