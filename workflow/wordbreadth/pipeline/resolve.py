"""Resolve options: fill in the defaults that depend on the study, and read the models and lists that they name."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from wordbreadth.config.options import (
    DEFAULT_MODEL,
    DesignOptions,
    ModelOptions,
    SamplingOptions,
    SignificanceOptions,
    StudyOptions,
    VocabularyOptions,
    WordOptions,
)
from wordbreadth.config.study import Study
from wordbreadth.corpus.lists import read_pairs, read_words
from wordbreadth.corpus.text.sentence import normalize_word
from wordbreadth.embedding.models import get_default_spec, resolve_model
from wordbreadth.embedding.store.identity import ModelIdentity
from wordbreadth.errors import InputError

type Pair = tuple[str, str]

_STUDY_KINDS: tuple[Literal["compare", "trend", "scan"], ...] = ("compare", "trend", "scan")
_DEFAULT_SCAN_WORD_COUNT = 200
_DEFAULT_MAX_OCCURRENCES = {"compare": 200, "trend": 100, "scan": 100}  # in each group or period
_DEFAULT_MAX_OCCURRENCES_IN_SCAN_OVER_TIME = 50


def resolve_model_identity(options: ModelOptions, languages: set[str]) -> ModelIdentity:
    """Return the model that `options` names, or the default for `languages`."""
    if options.name != DEFAULT_MODEL:
        precision = options.precision or "float32"
        spec = resolve_model(options.name, options.revision, options.layer, precision, options.lens, options.pooling)
        return ModelIdentity.from_spec(spec)
    if unexpected_keys := sorted(options.model_fields_set - {"name", "precision"}):
        raise InputError(f"`{unexpected_keys[0]}` needs a named model: the default model comes with its own")
    return ModelIdentity.from_spec(get_default_spec(languages, options.precision or "auto"))


def resolve_sampling(words: WordOptions, seed: int) -> SamplingOptions:
    return words.select(SamplingOptions, pos=sorted(words.pos), seed=seed)


def resolve_vocabulary(words: WordOptions, language: str) -> VocabularyOptions:
    """Return the options with each word list read and sorted."""
    word_lists = {}
    for key in ("list", "include", "exclude"):
        entries = getattr(words, key)
        if isinstance(entries, str):
            entries = read_words(_locate_list_file(entries), language)
        word_lists[key] = sorted(set(entries))
    return words.select(VocabularyOptions, **word_lists)


def resolve_pairs(pairs: Sequence[Pair] | str, x_language: str, y_language: str) -> list[Pair]:
    """Return the distinct normalized pairs of a list, or of the file that `pairs` names."""
    if isinstance(pairs, str):
        # Every legacy encoding can represent English, so the other language determines the file's.
        pairs = read_pairs(_locate_list_file(pairs), y_language if x_language == "en" else x_language)
    return list(dict.fromkeys((normalize_word(x, x_language), normalize_word(y, y_language)) for x, y in pairs))


def resolve_study(
    options: StudyOptions, words: WordOptions, test: SignificanceOptions, seed: int, languages: Sequence[str]
) -> Study:
    """Return a checked study. `words` has the config's and the study's own, and `languages` one for each corpus."""
    kinds = [kind for kind in _STUDY_KINDS if getattr(options, kind)]
    if len(kinds) != 1:
        raise InputError("give one of `compare`, `trend` and `scan`")
    (kind,) = kinds
    defaults = WordOptions(max_occurrences=_DEFAULT_MAX_OCCURRENCES[kind])
    if options.scan and options.over:
        defaults.max_occurrences = _DEFAULT_MAX_OCCURRENCES_IN_SCAN_OVER_TIME
    if not words.list:
        defaults.count = _DEFAULT_SCAN_WORD_COUNT
    words = defaults.merge(words)

    study = Study(
        kind=kind,
        terms=[options.trend] if options.trend else options.compare,
        sampling=resolve_sampling(words, seed),
        columns=options.columns,
        **dict(options.select(DesignOptions)),
        **dict(test.select(SignificanceOptions)),
    )
    if options.scan:
        study.vocabulary = resolve_vocabulary(words, languages[0])
        study.alternative = "two-sided"
    study.check_design(len(languages))
    return study


def _locate_list_file(name: str) -> Path:
    path = Path(name).expanduser()
    if not path.is_file():
        raise InputError(f"no list file at {name}; give a file, or a list in [brackets]")
    return path
