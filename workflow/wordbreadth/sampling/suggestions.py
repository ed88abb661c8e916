"""Messages that say what a corpus has instead of a term that it lacks."""

import difflib
import unicodedata
from contextlib import suppress

import pandas as pd

from wordbreadth.config.options import OccurrenceOptions
from wordbreadth.corpus.text.segment import split_words
from wordbreadth.errors import MissingDependencyError
from wordbreadth.sampling.stored_corpus import StoredCorpus

_MAX_SUGGESTIONS = 5
_MAX_COMPARED_WORDS = 30_000


def explain_absence(corpus: StoredCorpus, term: str, options: OccurrenceOptions) -> str:
    """Return why `term` has no uses, with the nearest words that do."""
    types, unit = corpus.type_counts, options.unit
    matches = types[types[unit] == term]
    if len(matches):
        if options.pos and not matches["pos"].isin(options.pos).any():
            tags = _format_counts(matches, "pos")
            return f"'{term}' is never tagged {' or '.join(options.pos)} in {corpus.name}, only {tags}"
        return f"'{term}' is in {corpus.name}, but not in the documents that were selected"

    other_unit = "form" if unit == "lemma" else "lemma"
    matches = types[types[other_unit] == term]
    if len(matches):
        words = _format_counts(matches, unit)
        return f"'{term}' is in {corpus.name} only as a {other_unit}; counted by {unit}, it is {words}"
    return _suggest_similar_words(corpus, term, unit)


def describe_uncounted_forms(corpus: StoredCorpus, term: str) -> str | None:
    """Korean attaches particles to a word, so that the word alone is only some of its uses."""
    if corpus.language != "ko":
        return None
    forms = corpus.type_counts["form"]
    longer_types = corpus.type_counts[forms.str.startswith(term) & (forms != term)]
    if longer_types.empty:
        return None
    return f"not counted as '{term}': {_format_counts(longer_types, 'form')}; '{term}*' finds them too"


def _suggest_similar_words(corpus: StoredCorpus, term: str, unit: str) -> str:
    types, stem = corpus.type_counts, term.strip("*?")
    words = types.groupby(unit)["frequency"].sum().nlargest(len(types)).index.to_series()
    longer_words = words[words.str.startswith(stem)][:_MAX_SUGGESTIONS].tolist()
    words_by_key = {_strip_accents(word): word for word in words[:_MAX_COMPARED_WORDS][::-1]}
    similar_count = 2 if longer_words else _MAX_SUGGESTIONS
    similar_keys = difflib.get_close_matches(_strip_accents(stem), words_by_key, similar_count, 0.75)
    candidates = longer_words + [words_by_key[key] for key in similar_keys]
    with suppress(MissingDependencyError):  # an annotated Japanese corpus needs no tokenizer otherwise
        candidates += split_words(term, corpus.language)

    message = f"'{term}' is absent from {corpus.name}"
    nearest_types = types[types[unit].isin(candidates)]
    if len(nearest_types):
        message += f"; the nearest that occur are {_format_counts(nearest_types, unit)}"
    if longer_words:
        message += f", and '{stem}*' finds the longer ones"
    return message


def _format_counts(types: pd.DataFrame, column: str) -> str:
    counts = types.groupby(column)["frequency"].sum().nlargest(2 * _MAX_SUGGESTIONS)
    return ", ".join(f"{name} ({count:,})" for name, count in counts.items())


def _strip_accents(word: str) -> str:
    decomposed = unicodedata.normalize("NFKD", word.casefold())
    return "".join(character for character in decomposed if not unicodedata.combining(character))
