"""The analysis without the commands: stored findings, and named and sampled pairs."""

import random
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest
from corpus_files import make_conllu
from helpers import FRAMES, NOUNS, TINY_MODEL

from wordbreadth import compare
from wordbreadth.analysis import terms
from wordbreadth.analysis.findings import read_findings, write_findings
from wordbreadth.analysis.pairs import compare_sampled_pairs
from wordbreadth.analysis.study import run_study
from wordbreadth.config.options import CorpusOptions, SamplingOptions, VocabularyOptions
from wordbreadth.config.study import Study
from wordbreadth.embedding.models import resolve_model
from wordbreadth.embedding.store.identity import ModelIdentity
from wordbreadth.embedding.store.vector_store import VectorStore
from wordbreadth.pipeline.corpora import plan_corpus
from wordbreadth.pipeline.stages import build_corpus
from wordbreadth.sampling.counts import count_words
from wordbreadth.sampling.terms import Term
from wordbreadth.sampling.uses import sample_uses
from wordbreadth.sampling.vocabulary import choose_vocabulary
from wordbreadth.stats import METHODS
from wordbreadth.storage.paths import CorpusPaths, StorePaths

PAIRS = pd.DataFrame({"x": ["bank", "table", "bank"], "y": ["table", "light", "music"], "gap": [1, 1, 3]})
PAIR_STUDY = Study(kind="compare", permutations=99, sampling=SamplingOptions(max_occurrences=30))


def store_corpus(path):
    planned = plan_corpus(CorpusOptions(path=str(path), language="en"), lemmatize=False)
    return build_corpus(planned, CorpusPaths(path.parent / "corpus"), "texts")


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Only "bank" differs between the sides, and the column `note` has missing values."""
    rng = random.Random(0)
    rows = []
    for index in range(36):
        lines = [rng.choice(FRAMES).format(*rng.sample(NOUNS[2:], 2), rng.randrange(1000, 2000)) for _ in range(8)]
        frames = FRAMES if index % 2 else FRAMES[:1]
        lines += [rng.choice(frames).format("bank", "shop", rng.randrange(1000, 2000)) for _ in range(3)]
        columns = {"year": 1950 + index, "side": "ab"[index % 2], "genre": "xyz"[index % 3]}
        rows.append(columns | {"note": "draft" if index % 4 else None, "text": " ".join(lines)})
    path = tmp_path_factory.mktemp("corpus") / "texts.csv"
    pd.DataFrame(rows).to_csv(path, index=False)
    return store_corpus(path)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return VectorStore(StorePaths(tmp_path_factory.mktemp("store")), ModelIdentity.from_spec(resolve_model(TINY_MODEL)))


def assert_equal_findings(actual, expected):
    """Unlike `==`, this treats NaN as equal to NaN."""
    assert list(map(type, actual)) == list(map(type, expected))
    np.testing.assert_equal(list(map(asdict, actual)), list(map(asdict, expected)))


@pytest.mark.parametrize(
    ("options", "verdict"),
    [
        ({"kind": "compare", "terms": ["bank"], "by": "side"}, "bank in b is broader"),
        ({"kind": "compare", "terms": ["bank"], "by": "genre"}, "no detectable difference"),
        ({"kind": "compare", "terms": ["bank", "zebra"]}, "no verdict: 'zebra' is absent"),
        ({"kind": "trend", "terms": ["bank"], "over": "year"}, "no detectable difference"),
        ({"kind": "scan", "by": "side", "vocabulary": {"list": NOUNS}}, "1 of 11 words stand out"),
    ],
    ids=["two_groups", "many_groups", "no_verdict", "trend", "scan"],
)
def test_findings_are_unchanged_by_writing_and_reading(corpus, store, tmp_path, options, verdict):
    findings = run_study([corpus], Study(permutations=99, **options), store)
    write_findings(tmp_path / "findings.json", findings)
    restored = read_findings(tmp_path / "findings.json")
    assert_equal_findings(restored, findings)
    assert restored[0].verdict.startswith(verdict)


def test_a_sampled_pair_has_the_statistics_of_the_same_named_pair(corpus, store):
    sampled = compare_sampled_pairs(corpus, PAIRS, PAIR_STUDY, store)
    named_study = PAIR_STUDY.model_copy(update={"pairs": list(zip(PAIRS["x"], PAIRS["y"], strict=True))})
    named = run_study([corpus], named_study, store)
    expected = [replace(finding, gap=gap, reasons=[]) for finding, gap in zip(named, PAIRS["gap"], strict=True)]
    assert_equal_findings(sampled, expected)


@pytest.mark.parametrize("method", METHODS)
def test_a_sampled_pair_has_the_pvalue_of_its_vectors(corpus, store, method):
    (finding,) = compare_sampled_pairs(corpus, PAIRS[:1], PAIR_STUDY, store)
    sides = [sample_uses(corpus, [Term(word)], PAIR_STUDY.sampling).uses for word in (finding.x, finding.y)]
    documents = [uses["record"] for uses in sides] if method == "document" else None
    x, y = (store.get_vectors(corpus, uses) for uses in sides)
    expected = compare(x, y, method=method, documents=documents, permutations=99)
    assert getattr(finding, f"p_{method}") == pytest.approx(expected.pvalue, rel=1e-9)


def test_pairs_are_tested_in_batches_of_bounded_size(corpus, store, monkeypatch):
    expected = compare_sampled_pairs(corpus, PAIRS, PAIR_STUDY, store)
    batch_sizes = []
    add_permutation_tests = terms.add_permutation_tests

    def record_batch(design, samples, *arguments):
        batch_sizes.append(len(samples))
        add_permutation_tests(design, samples, *arguments)

    monkeypatch.setattr(terms, "add_permutation_tests", record_batch)
    monkeypatch.setattr(terms, "MAX_VECTORS_IN_MEMORY", 120)  # two pairs
    assert_equal_findings(compare_sampled_pairs(corpus, PAIRS, PAIR_STUDY, store), expected)
    assert batch_sizes == [2, 1]


def test_a_sampled_word_is_resolved_as_in_the_vocabulary(store, tmp_path):
    """With `pos`, "ice-cream" is a phrase of two nouns, although the corpus also has it as one adjective."""
    sentences = [make_conllu("# sent_id = 0", "1|ice-cream|ice-cream|ADJ", "2|van|van|NOUN")]
    for number in range(1, 9):
        rows = ["1|ice|ice|NOUN", "2|cream|cream|NOUN", "3|van|van|NOUN", f"4|{number}|{number}|NUM"]
        sentences.append(make_conllu(f"# sent_id = {number}", *rows))
    (tmp_path / "texts.conllu").write_text("".join(sentences), "utf-8")
    corpus = store_corpus(tmp_path / "texts.conllu")
    sampling = SamplingOptions(pos=["NOUN"])
    counts = count_words(corpus.type_counts, "en", sampling)
    options = VocabularyOptions(list=["ice-cream", "van"], min_frequency=1)
    frequencies = choose_vocabulary(corpus, counts, options, sampling).frequencies

    pairs = pd.DataFrame({"x": ["ice-cream"], "y": ["van"], "gap": [1]})
    (finding,) = compare_sampled_pairs(corpus, pairs, PAIR_STUDY.model_copy(update={"sampling": sampling}), store)
    assert {"ice-cream": finding.frequency_x, "van": finding.frequency_y} == frequencies == {"ice-cream": 8, "van": 9}
