"""The words around each use."""

import sys
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from wordbreadth.analysis.design import Design
from wordbreadth.corpus.text.scripts import UNSPACED_LANGUAGES
from wordbreadth.sampling.concordance import SNIPPET_WIDTH, Snippet, split_context
from wordbreadth.sampling.counts import is_content_spelling
from wordbreadth.sampling.stored_corpus import StoredCorpus

_WINDOW_SIZE = 8  # words on each side
_USES_PER_CHUNK = 20_000
_KEY_COLUMNS = ["part", "sentence", "start", "end"]


class Context(NamedTuple):
    """One use's surroundings. There may be a million, so they hold tuples of interned strings."""

    snippet: Snippet
    neighbors: tuple[str, ...]  # the distinct content words in the window
    phrases: tuple[str, ...]  # the term with the content word just before it, and with the one just after


class ContextIndex:
    """The contexts of some uses, read in one pass over each corpus."""

    def __init__(self, design: Design, uses: pd.DataFrame) -> None:
        self._contexts: dict[tuple[int, ...], Context] = {}
        for part, part_uses in uses.drop_duplicates(_KEY_COLUMNS).sort_values("sentence").groupby("part"):
            for start in range(0, len(part_uses), _USES_PER_CHUNK):
                chunk = part_uses[start : start + _USES_PER_CHUNK]
                contexts = _read_contexts(design.parts[part].corpus, chunk)
                self._contexts.update(zip(_iterate_keys(chunk), contexts, strict=True))

    def get_contexts(self, uses: pd.DataFrame) -> list[Context]:
        return [self._contexts[key] for key in _iterate_keys(uses)]


def _iterate_keys(uses: pd.DataFrame) -> Iterator[tuple[int, ...]]:
    return zip(*(uses[column] for column in _KEY_COLUMNS), strict=True)


def _read_contexts(corpus: StoredCorpus, uses: pd.DataFrame) -> Iterator[Context]:
    texts = corpus.read_sentences(uses["sentence"])
    sentences = _read_content_words(corpus, uses["sentence"])
    separator = "" if corpus.language in UNSPACED_LANGUAGES else " "
    for use, text, words in zip(uses.itertuples(), texts, sentences, strict=True):
        left, word, right = split_context(text, use.start, use.end, SNIPPET_WIDTH)
        words_before = words[max(use.position - _WINDOW_SIZE, 0) : use.position]
        words_after = words[use.position + use.length :][:_WINDOW_SIZE]
        phrases = set()
        if words_before and words_before[-1] and left.rstrip(" -")[-1:].isalnum():
            phrases.add(words_before[-1] + separator + use.form)
        if words_after and words_after[0] and right.lstrip(" -")[:1].isalnum():
            phrases.add(use.form + separator + words_after[0])
        snippet = [left, sys.intern(word), right, sys.intern(use.document)]
        neighbors = set(words_before + words_after) - {"", use.form}
        yield Context(snippet, tuple(map(sys.intern, neighbors)), tuple(sorted(phrases)))


def _read_content_words(corpus: StoredCorpus, sentence_indices: pd.Series) -> list[list[str]]:
    """Return each sentence's words, with an empty string for those that are not content words or names."""
    sentences = corpus.read_sentences(sentence_indices, "form")
    sentence_tags = corpus.read_sentences(sentence_indices, "pos")
    word_types = pd.Series(list({word for words in sentences for word in words}), dtype="str")
    content_words = set(word_types[is_content_spelling(word_types, corpus.language)])
    return [
        [
            word if word in content_words and tag not in ("OTHER", "NUM") else ""
            for word, tag in zip(words, tags, strict=True)
        ]
        for words, tags in zip(sentences, sentence_tags, strict=True)
    ]
