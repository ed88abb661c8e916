"""Measure how much reduced precisions change the effect sizes that users see: ratios of real words' spreads."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from time import perf_counter

import numpy as np

from wordbreadth.benchmarks.measurement import Measurement
from wordbreadth.config.choices import PRECISIONS
from wordbreadth.embedding.encoder import Encoder
from wordbreadth.embedding.models import ModelSpec
from wordbreadth.embedding.tokenizer import Span
from wordbreadth.errors import InputError

# A run of kanji or of katakana, or a word in a script that uses spaces.
_WORD_PATTERN = re.compile(r"[\u4e00-\u9fff]+|[\u30a1-\u30fc]{2,}|[^\W\d_\u3040-\u9fff]{4,}")
_SENTENCE_COUNT = 3000
_MAX_WORD_COUNT = 1000
# The default minimum frequency of a ranked word, and its default sample size.
_MIN_USE_COUNT = 20
_MAX_USE_COUNT = 200


def measure_precisions(sentences: list[str], spec: ModelSpec, device: str = "cpu") -> Iterator[Measurement]:
    sampled_indices = np.random.default_rng(0).permutation(len(sentences))[:_SENTENCE_COUNT]
    sentences = [sentences[index] for index in sampled_indices]
    spans, word_rows = _find_frequent_word_uses(sentences)

    def embed_and_time(precision: str) -> tuple[np.ndarray, float]:
        encoder = Encoder.from_spec(replace(spec, precision=precision), device)
        start_time = perf_counter()
        vectors = encoder.embed(sentences, spans, missing="nan")
        return vectors, perf_counter() - start_time

    float32_vectors, float32_seconds = embed_and_time("float32")
    word_rows = [rows for rows in word_rows if np.isfinite(float32_vectors[rows]).all()]
    if len(word_rows) < 2:
        raise InputError(
            f"--sentences has {len(word_rows)} encodable word(s) with {_MIN_USE_COUNT} or more uses; "
            "expected at least 2"
        )
    float32_spreads = np.array([_compute_spread(float32_vectors[rows]) for rows in word_rows])
    first_words, second_words = np.triu_indices(len(word_rows), 1)
    for precision in PRECISIONS[1:]:
        vectors, seconds = embed_and_time(precision)
        spreads = np.array([_compute_spread(vectors[rows]) for rows in word_rows])
        relative_spreads = spreads / float32_spreads
        ratio_errors = np.abs(np.log(relative_spreads[first_words] / relative_spreads[second_words]))
        mean_cosine = np.nanmean((float32_vectors * vectors).sum(1))
        remark = (
            f"{len(ratio_errors):,} ratios of spreads change by {np.median(ratio_errors):.2%} at the median, "
            f"{ratio_errors.max():.2%} at most, and over 1% in {np.mean(ratio_errors > 0.01):.2%} of cases; "
            f"mean cosine {mean_cosine:.4f}"
        )
        name = f"{precision}, {Path(spec.name).name}, layer {spec.layer}, lens {spec.lens}: {len(word_rows)} words"
        yield Measurement(name, seconds, "float32", float32_seconds, remark)


def _find_frequent_word_uses(sentences: list[str]) -> tuple[list[list[Span]], list[list[int]]]:
    """Return the spans of the most frequent words' first uses, and each word's indices into the flattened spans."""
    word_counts = Counter(word.lower() for sentence in sentences for word in _WORD_PATTERN.findall(sentence))
    frequent_words = {word for word, count in word_counts.most_common(_MAX_WORD_COUNT) if count >= _MIN_USE_COUNT}
    spans = []
    rows_by_word: dict[str, list[int]] = defaultdict(list)
    row_count = 0
    for sentence in sentences:
        sentence_spans = []
        for match in _WORD_PATTERN.finditer(sentence):
            word = match[0].lower()
            if word in frequent_words and len(rows_by_word[word]) < _MAX_USE_COUNT:
                rows_by_word[word].append(row_count)
                sentence_spans.append(match.span())
                row_count += 1
        spans.append(sentence_spans)
    return spans, list(rows_by_word.values())


def _compute_spread(vectors: np.ndarray) -> float:
    """Return the mean pairwise cosine distance of the unit `vectors`."""
    return float(vectors.astype(np.float64).var(0, ddof=1).sum())
