"""Compare the GPU path with the CPU path: always on a fake CUDA device, and on a real one if it is available.

These tests need only pytest and the encoder's dependencies.
"""

from contextlib import nullcontext
from itertools import combinations

import numpy as np
import pytest
import torch
from fake_cuda import FakeCudaMode
from helpers import TINY_MODEL, make_embeddings
from test_models import save_architecture

from wordbreadth import Encoder, compare, compare_pairs
from wordbreadth.config.choices import PRECISIONS
from wordbreadth.stats.labels import generate_label_blocks

requires_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")


@pytest.fixture(params=["fake", pytest.param("real", marks=requires_cuda)])
def device_runner(request, monkeypatch):
    """A function that returns `function("cpu")` and `function("cuda")`."""

    def run_with_real_cuda(function):
        return function("cpu"), function("cuda")

    def run_with_fake_cuda(function):
        cpu_result = function("cpu")
        monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
        monkeypatch.setattr(torch.cuda, "device", nullcontext)
        # To become fake tensors, a module's parameters must be replaced instead of updated in place.
        monkeypatch.setattr(torch.__future__, "get_overwrite_module_params_on_conversion", lambda: True)
        with FakeCudaMode() as mode:
            cuda_result = function("cuda")
        assert mode.call_counts.total() > 20
        return cpu_result, cuda_result

    return run_with_real_cuda if request.param == "real" else run_with_fake_cuda


@pytest.mark.parametrize(
    "invalid_operation",
    [
        lambda cuda_tensor: cuda_tensor + torch.ones(2),
        lambda cuda_tensor: torch.cat([cuda_tensor, torch.ones(2)]),
        lambda cuda_tensor: torch.ones(2)[cuda_tensor.long()],
        lambda cuda_tensor: (cuda_tensor * 2).split(1)[0].numpy(),
        lambda cuda_tensor: np.asarray(cuda_tensor),
        lambda cuda_tensor: cuda_tensor.long() @ cuda_tensor.long(),
    ],
)
def test_fake_cuda_raises_on_operations_that_cuda_does_not_support(invalid_operation):
    with FakeCudaMode():
        cuda_tensor = torch.ones(2, device="cuda")
        assert cuda_tensor.device.type == "cuda"
        assert (cuda_tensor * torch.tensor(2)).cpu().numpy().tolist() == [2, 2]
        with pytest.raises(RuntimeError, match=r"CPU|CUDA"):
            invalid_operation(cuda_tensor)


@pytest.mark.parametrize(("x_size", "y_size"), [(3, 3), (200, 200), (150, 400)])
def test_labels_match_cpu(device_runner, x_size, y_size):
    def generate_labels(device):
        blocks = generate_label_blocks(0, x_size, y_size, 5000, torch.device(device))
        return torch.cat(list(blocks)).cpu()

    cpu_labels, cuda_labels = device_runner(generate_labels)
    assert torch.equal(cpu_labels, cuda_labels)


@pytest.mark.parametrize("method", ["naive", "householder", "crossfit"])
def test_pvalues_match_cpu(device_runner, method):
    rng = np.random.default_rng(0)
    sample_sizes = [200, 200, 200, 200, 330]
    embeddings = {word: make_embeddings(rng, size, 128).astype(np.float32) for word, size in enumerate(sample_sizes)}
    pairs = list(combinations(embeddings, 2))
    cpu_table, cuda_table = device_runner(
        lambda device: compare_pairs(embeddings, pairs, method=method, permutations=999, device=device)
    )
    assert cpu_table.equals(cuda_table)


def test_tie_handling_matches_cpu(device_runner):
    rng = np.random.default_rng(0)
    x = make_embeddings(rng, 4)
    y = make_embeddings(rng, 4)
    cpu_pvalue, cuda_pvalue = device_runner(lambda device: compare(x, y, method="householder", device=device).pvalue)
    assert cpu_pvalue == cuda_pvalue


@pytest.mark.parametrize(
    ("architecture", "precision"),
    [(architecture, precision) for architecture in ("tiny", "modernbert") for precision in PRECISIONS]
    + [("albert", "float32"), ("albert", "bfloat16")],
)
def test_vectors_match_cpu(device_runner, architecture, precision, tmp_path, monkeypatch):
    monkeypatch.setenv("WORDBREADTH_CACHE", str(tmp_path / "cache"))
    model = TINY_MODEL if architecture == "tiny" else save_architecture(tmp_path / architecture, architecture)
    sentences = ["The bank by the river " * repeat_count for repeat_count in (1, 2, 2, 7, 30)]
    spans = [[(4, 8), (16, 21)]] * len(sentences)
    cpu_vectors, cuda_vectors = device_runner(
        lambda device: Encoder(model, -1, device=device, precision=precision).embed_layers(sentences, spans, [0, 2])
    )
    min_cosine = 0.99999 if precision == "float32" else 0.998
    assert (cpu_vectors * cuda_vectors).sum(2).min() > min_cosine
