"""Choose the words to rank or to scan, and store a ranking's sample of their uses."""

import math
from collections.abc import Container
from typing import Any, NamedTuple, TypedDict, cast

import numpy as np
import pandas as pd

from wordbreadth.config.options import SamplingOptions, VocabularyOptions
from wordbreadth.corpus.text.sentence import normalize_word
from wordbreadth.sampling.clusters import choose_clustering
from wordbreadth.sampling.counts import count_words, sort_by_frequency
from wordbreadth.sampling.stored_corpus import StoredCorpus
from wordbreadth.sampling.suggestions import explain_absence
from wordbreadth.sampling.terms import Term, parse_term
from wordbreadth.sampling.uses import sample_uses
from wordbreadth.storage.paths import RankingPaths
from wordbreadth.storage.serialization import read_json, write_json, write_parquet

_MAX_EXPLAINED_WORDS = 50  # searching for a word's nearest neighbors takes a tenth of a second


class Vocabulary(NamedTuple):
    terms: list[Term]
    frequencies: dict[str, int]
    dropped: dict[str, str]  # why each listed word is not among the terms


class VocabularyMetadata(TypedDict):
    """The content of `vocabulary.json`."""

    jobs: int  # that embed the sample
    words: dict[str, int]  # the frequency of each
    forms: dict[str, list[str]]
    dropped: dict[str, str]
    word_types: int  # in the whole corpus
    unit: str  # the independent unit
    limited_to: str
    sampling: SamplingOptions


def choose_vocabulary(
    corpus: StoredCorpus, counts: pd.DataFrame, options: VocabularyOptions, sampling: SamplingOptions
) -> Vocabulary:
    """Return the terms that `options` selects. `counts` is from `count_words`, and a listed entry may be any term."""
    listed, included, excluded = (
        [normalize_word(word, corpus.language) for word in words]
        for words in (options.list, options.include, options.exclude)
    )
    requested = list(dict.fromkeys(listed + included))
    corpus_words = set(counts["word"])
    requested_terms = [resolve_term(name, corpus_words, corpus.language) for name in sorted(requested)]
    counts = _add_pattern_counts(corpus, counts, requested_terms, sampling)

    is_eligible = counts["frequency"].between(options.min_frequency, options.max_frequency or np.inf)
    is_eligible &= ~counts["word"].isin(excluded)
    if listed:
        is_eligible &= counts["word"].isin(listed)
    elif options.content_only:
        is_eligible &= counts["content"]
    if options.count is not None:
        is_eligible &= is_eligible.cumsum() <= options.count
    frequencies = counts[is_eligible | counts["word"].isin(included)].set_index("word")["frequency"].to_dict()

    requested_frequencies = counts[counts["word"].isin(requested)].set_index("word")["frequency"]
    dropped: dict[str, str] = {}
    for word in requested:
        if word in frequencies:
            continue
        if word in requested_frequencies:
            dropped[word] = _explain_filter(word, requested_frequencies[word], word in excluded, options)
        elif len(dropped) < _MAX_EXPLAINED_WORDS:
            dropped[word] = explain_absence(corpus, word, sampling)
        else:
            dropped[word] = f"'{word}' is absent from {corpus.name}"
    return Vocabulary([resolve_term(word, corpus_words, corpus.language) for word in frequencies], frequencies, dropped)


def resolve_term(name: str, corpus_words: Container[str], language: str) -> Term:
    """Return a vocabulary's term. A word of the corpus is taken literally, even if it could be parsed as a pattern."""
    return Term(name) if name in corpus_words else parse_term(name, language)


def sample_vocabulary(
    paths: RankingPaths, options: VocabularyOptions, sampling: SamplingOptions, occurrences_per_job: int
) -> None:
    """Write the vocabulary and its sampled uses. Each use has the embedding `job` for its range of the corpus."""
    corpus = StoredCorpus(paths.corpus)
    counts = count_words(corpus.type_counts, corpus.language, sampling)
    vocabulary = choose_vocabulary(corpus, counts, options, sampling)
    clustering = choose_clustering(corpus)
    sample = sample_uses(corpus, vocabulary.terms, sampling)

    uses = clustering.label_uses(corpus, sample.uses).drop(columns=["document_segment", "cell", "position", "length"])
    job_count = max(math.ceil(len(uses) / occurrences_per_job), 1)
    uses["job"] = (uses["sentence"].rank(method="min").astype(int) - 1) * job_count // max(len(uses), 1)
    write_parquet(paths.uses, uses)

    forms: dict[str, list[str]] = {}
    for row in sample.counts.sort_values(["frequency", "form"], ascending=[False, True]).itertuples():
        forms.setdefault(row.word, []).append(row.form)
    metadata = VocabularyMetadata(
        jobs=job_count,
        words=vocabulary.frequencies,
        forms=forms,
        dropped=vocabulary.dropped,
        word_types=len(counts),
        unit=clustering.description,
        limited_to=clustering.limited_to,
        sampling=sampling,
    )
    stored_sampling: dict[str, Any] = sampling.model_dump()
    stored_sampling["cap"] = stored_sampling.pop("max_occurrences")  # its name in format 2
    write_json(paths.vocabulary, {**metadata, "sampling": stored_sampling})


def read_vocabulary_metadata(paths: RankingPaths) -> VocabularyMetadata:
    metadata = read_json(paths.vocabulary)
    sampling = metadata["sampling"]
    metadata["sampling"] = SamplingOptions(max_occurrences=sampling.pop("cap"), **sampling)
    return cast(VocabularyMetadata, metadata)


def _add_pattern_counts(
    corpus: StoredCorpus, counts: pd.DataFrame, terms: list[Term], sampling: SamplingOptions
) -> pd.DataFrame:
    pattern_terms = [term for term in terms if term.patterns]
    if not pattern_terms:
        return counts
    form_counts = sample_uses(corpus, pattern_terms, sampling.model_copy(update={"max_occurrences": 1})).counts
    term_counts = form_counts.groupby("word", as_index=False)["frequency"].sum().assign(content=True)
    return sort_by_frequency(pd.concat([counts, term_counts]))


def _explain_filter(word: str, frequency: int, is_excluded: bool, options: VocabularyOptions) -> str:
    if is_excluded:
        reason = "is in `exclude`"
    elif frequency < options.min_frequency:
        reason = f"`min_frequency` is {options.min_frequency}"
    elif frequency > (options.max_frequency or np.inf):
        reason = f"`max_frequency` is {options.max_frequency}"
    else:
        reason = f"`count` is {options.count}"
    return f"'{word}' has {frequency:,} uses, and {reason}"
