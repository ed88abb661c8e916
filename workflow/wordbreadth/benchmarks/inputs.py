"""Benchmark inputs: real sentences, and embeddings of their words."""

import hashlib
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wordbreadth.embedding.encoder import Encoder
from wordbreadth.embedding.models import ModelSpec, get_default_spec, resolve_model
from wordbreadth.embedding.tokenizer import Span
from wordbreadth.errors import InputError
from wordbreadth.storage.atomic import atomic_write
from wordbreadth.storage.cache import get_cache_directory

_WORD_PATTERN = re.compile(r"\b[A-Za-z]{2,}\b")
_SENTENCES_PER_DOCUMENT = 100
_FUNCTION_WORD_COUNT = 100
_WORD_COUNT = 40
_SAMPLE_SIZE = 400
_LARGE_WORD_COUNT = 2
_LARGE_SAMPLE_SIZE = 2000


class WordEmbeddings(NamedTuple):
    """The field names are the keys of the cache file."""

    vectors: np.ndarray  # [word, use, dimension], for 400 uses of 40 content words
    documents: np.ndarray  # [word, use]: the document id of each of `vectors`
    large: np.ndarray  # [word, use, dimension], for 2,000 uses of the two most frequent words


def load_sentences(path: str | None) -> list[str]:
    """Return the lines of the file `path` that contain a letter; by default, the sentences of the Brown corpus."""
    lines = Path(path).read_text("utf-8").splitlines() if path else _read_brown_corpus()
    return [line for line in lines if any(map(str.isalpha, line))]


def _read_brown_corpus() -> list[str]:
    from wordbreadth.config.options import ReadOptions
    from wordbreadth.corpus.datasets import list_dataset_files
    from wordbreadth.corpus.reading import read_file

    root, file_names = list_dataset_files("brown")
    options = ReadOptions(format="tagged", language="en")
    return [sentence.text for file_name in file_names for sentence in read_file(root / file_name, options)]


def select_models(model_name: str | None) -> list[ModelSpec]:
    """Return all default models, or only the model `model_name`, with its default settings if it is one of them."""
    default_specs = list(dict.fromkeys([get_default_spec({"en"}), get_default_spec({"en", "ja"})]))
    if model_name is None:
        return default_specs
    matching_specs = [spec for spec in default_specs if spec.name == model_name]
    return matching_specs or [resolve_model(model_name)]


def sample_uses(sentences: list[str], count: int) -> tuple[list[str], list[list[Span]]]:
    """Return `count` random sentences, and the span of one random word in each."""
    rng = np.random.default_rng(0)
    candidates = list(filter(_WORD_PATTERN.search, sentences))
    sampled_indices = np.sort(rng.permutation(len(candidates))[:count])
    sampled_sentences = [candidates[index] for index in sampled_indices]
    spans = []
    for sentence in sampled_sentences:
        matches = list(_WORD_PATTERN.finditer(sentence))
        spans.append([matches[rng.integers(len(matches))].span()])
    return sampled_sentences, spans


def load_word_embeddings(sentences: list[str], model_name: str, device: str) -> WordEmbeddings:
    """Return the embeddings of frequent words in `sentences`, computing them unless they are cached."""
    cache_key = hashlib.sha256("\n".join([model_name, *sentences]).encode()).hexdigest()[:16]
    cache_path = get_cache_directory() / "benchmark" / f"{cache_key}.npz"
    if not cache_path.exists():
        embeddings = _embed_frequent_words(sentences, model_name, device)
        with atomic_write(cache_path) as temporary_path, temporary_path.open("wb") as file:
            np.savez(file, **embeddings._asdict())
    return WordEmbeddings(**np.load(cache_path))


def _embed_frequent_words(sentences: list[str], model_name: str, device: str) -> WordEmbeddings:
    word_counts = Counter(_WORD_PATTERN.findall(" ".join(sentences).lower()))
    words_by_frequency = [word for word, _ in word_counts.most_common()]
    content_words = words_by_frequency[_FUNCTION_WORD_COUNT : _FUNCTION_WORD_COUNT + _WORD_COUNT]
    top_words = words_by_frequency[:_LARGE_WORD_COUNT]
    sample_sizes = dict.fromkeys(content_words, _SAMPLE_SIZE) | dict.fromkeys(top_words, _LARGE_SAMPLE_SIZE)

    rows_by_word: dict[str, list[int]] = {word: [] for word in sample_sizes}
    document_ids: list[int] = []
    spans: list[list[Span]] = []
    sentence_order = np.random.default_rng(0).permutation(len(sentences)).tolist()
    for sentence_index in sentence_order:
        sentence_spans = []
        for match in _WORD_PATTERN.finditer(sentences[sentence_index]):
            word = match[0].lower()
            if word in rows_by_word and len(rows_by_word[word]) < sample_sizes[word]:
                rows_by_word[word].append(len(document_ids))
                document_ids.append(sentence_index // _SENTENCES_PER_DOCUMENT)
                sentence_spans.append(match.span())
        spans.append(sentence_spans)
    for word, sample_size in sample_sizes.items():
        if len(rows_by_word[word]) < sample_size:
            raise InputError(
                f"--sentences has {len(rows_by_word[word]):,} uses of {word!r}; expected at least {sample_size:,}. "
                "The benchmark needs about a million words"
            )

    shuffled_sentences = [sentences[index] for index in sentence_order]
    vectors = Encoder(model_name, device=device).embed(shuffled_sentences, spans)
    content_rows = np.array([rows_by_word[word] for word in content_words])
    top_rows = np.array([rows_by_word[word] for word in top_words])
    return WordEmbeddings(vectors[content_rows], np.array(document_ids)[content_rows], vectors[top_rows])
