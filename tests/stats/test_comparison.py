"""The public interface of `compare` and `compare_pairs`: input types, validation and degenerate samples."""

import doctest
import subprocess
import sys

import numpy as np
import pytest
import torch
from helpers import make_embeddings

from wordbreadth import InputError, compare, compare_pairs
from wordbreadth.embedding import encoder
from wordbreadth.stats import METHODS, comparison

RNG = np.random.default_rng(0)
BROAD = make_embeddings(RNG, 60, noise=1.0)
NARROW = make_embeddings(RNG, 80, noise=0.4)


def run_without_modules(code, blocked_modules):
    """Run `code` in a new interpreter in which importing any of `blocked_modules` fails, and return the exit code."""
    setup = f"import sys; sys.modules.update(dict.fromkeys({blocked_modules}))\n"
    return subprocess.run([sys.executable, "-c", setup + code]).returncode


@pytest.mark.parametrize("method", METHODS)
def test_statistic_is_positive_when_x_is_broader(method):
    result = compare(BROAD, NARROW, method=method)
    swapped_result = compare(NARROW, BROAD, method=method)
    assert result.statistic > 0
    assert result.statistic == pytest.approx(-swapped_result.statistic)
    assert (result.n_x, result.n_y) == (60, 80)
    assert result.pvalue < 0.05


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_equivalent_samples_give_pvalue_of_one(method, dtype):
    x = BROAD.astype(dtype)
    document_ids = np.arange(60) // 3
    documents = (document_ids, document_ids) if method == "document" else None
    rotation, _ = np.linalg.qr(RNG.normal(size=(16, 16)))
    scaled = x * dtype(3.7)
    rotated = (BROAD @ rotation).astype(dtype)
    for y in (x, scaled, rotated):
        assert compare(x, y, method=method, documents=documents, permutations=999).pvalue == 1


def test_tied_permutations_are_counted():
    x = np.eye(3)[[0, 0, 1]]
    y = np.eye(3)[[0, 0, 1]]
    # 12 of the 20 partitions tie with the observed one, and 4 more exceed it.
    assert compare(x, y, method="naive", alternative="greater").pvalue == pytest.approx(0.8, abs=0.02)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("degenerate_vectors", "reason"),
    [
        (BROAD[:1], "1 of the 2"),
        (BROAD[:0], "0 of the 2"),
        (np.tile(BROAD[0], (9, 1)), "MRL is 1"),
        (np.concatenate([BROAD, -BROAD]), "MRL is 0"),
        (np.concatenate([BROAD, np.zeros((1, 16))]), "row 60"),
        (np.concatenate([np.full((1, 16), np.nan), BROAD]), "NaN or infinite vector in row 0"),
    ],
)
def test_degenerate_sample_raises_in_compare_and_gives_note_in_compare_pairs(method, degenerate_vectors, reason):
    with pytest.raises(InputError, match=reason):
        compare(degenerate_vectors, NARROW, method=method)

    embeddings = {"degenerate": degenerate_vectors, "a": BROAD, "b": NARROW}
    pairs = [("a", "degenerate"), ("a", "b"), ("absent", "b")]
    table = compare_pairs(embeddings, pairs, method=method, permutations=99)
    assert table["pvalue"].isna().tolist() == [True, False, True]
    assert reason in table["note"][0]
    assert table["note"][2] == "'absent' has no vectors"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "paper"}, "`method` must be one of .*, got 'paper'"),
        ({"alternative": "two_sided"}, "`alternative` must be one of .*, got 'two_sided'"),
        ({"permutations": 0}, "`permutations` must be an integer of 1 or more, got 0"),
        ({"seed": -1}, "`seed` must be an integer of 0 or more, got -1"),
        ({"device": "cuda:99"}, "no such CUDA device"),
        ({"documents": range(60)}, "`documents` must be a pair .*, got length 60"),
        ({"documents": ([1] * 60, range(80))}, "only 1 of the 5"),
        ({"documents": (range(59), range(80))}, "`documents` must have one id per row, got 59 ids for 60 rows"),
        ({"documents": ([None, *range(59)], range(80))}, "`documents` has a missing id in row 0"),
    ],
)
def test_invalid_option_raises_error_that_names_it(options, message):
    with pytest.raises(InputError, match=message):
        compare(BROAD, NARROW, **options)


@pytest.mark.parametrize("method", ["naive", "householder", "crossfit"])
def test_permutation_methods_reject_documents(method):
    ids_x = np.arange(60) // 3
    ids_y = np.arange(80) // 4
    message = f'`documents` cannot be used with `method` {method!r}.*use method="document", or omit `documents`'
    with pytest.raises(InputError, match=message):
        compare(BROAD, NARROW, method=method, documents=(ids_x, ids_y))
    with pytest.raises(InputError, match=message):
        compare_pairs({"a": BROAD, "b": NARROW}, [("a", "b")], method=method, documents={"a": ids_x, "b": ids_y})


def test_different_dimensions_raise_error():
    with pytest.raises(InputError, match=r"one model .*, got \[8, 16\]"):
        compare(BROAD, NARROW[:, :8])


@pytest.mark.parametrize("method", ["householder", "document"])
def test_tensors_lists_and_views_give_same_result_and_are_not_modified(method):
    expected_pvalue = compare(BROAD, NARROW, method=method).pvalue
    original_vectors = BROAD.copy()
    for x in (torch.tensor(BROAD, requires_grad=True), BROAD.tolist(), np.asfortranarray(BROAD)):
        assert compare(x, NARROW, method=method).pvalue == pytest.approx(expected_pvalue)
    assert compare(torch.tensor(BROAD).bfloat16(), NARROW, method=method).pvalue < 0.01
    assert (original_vectors == BROAD).all()


def test_empty_pairs_give_empty_table():
    assert compare_pairs({}, []).loc[:, ["statistic", "pvalue"]].empty


@pytest.mark.parametrize("module", [comparison, encoder])
def test_docstring_examples(module):
    result = doctest.testmod(module)
    assert result.attempted > 0
    assert result.failed == 0


def test_statistics_encoder_and_benchmarks_import_without_workflow_libraries():
    blocked_modules = [
        "snakemake",
        "nltk",
        "fugashi",
        "pydantic",
        "pydantic_core",
        "sentencex",
        "chardet",
        "matplotlib",
        "platformdirs",
    ]
    code = (
        "from wordbreadth import Comparison, Encoder, InputError, compare, compare_pairs, default_encoder\n"
        "import wordbreadth.cli.benchmark, wordbreadth.benchmarks.statistics, wordbreadth.benchmarks.encoder"
    )
    assert run_without_modules(code, blocked_modules) == 0


def test_estimators_import_without_torch_or_scipy_stats():
    code = "from wordbreadth.stats import breadth, clustering, contrast, multiple_testing, shift"
    assert run_without_modules(code, ["torch", "pydantic", "scipy.stats"]) == 0
