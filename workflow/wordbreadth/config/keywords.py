"""From the flat keywords of `Corpus` and the commands to a `Config`."""

import difflib
import os
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic.fields import FieldInfo

from wordbreadth.config.base import Section, get_interface
from wordbreadth.config.options import (
    DEFAULT_MODEL,
    ComputeOptions,
    Config,
    CorpusOptions,
    DesignOptions,
    ModelOptions,
    PairTestOptions,
    SeedOptions,
    StudyOptions,
    WordOptions,
)
from wordbreadth.config.validation import validate_section
from wordbreadth.errors import InputError

type Keywords = Mapping[str, Any]

STUDY_NAME = "study"
# A result depends on these, and they have one value for all corpora of a study.
_STUDY_SECTIONS = (DesignOptions, WordOptions, ModelOptions, PairTestOptions, SeedOptions)
KEYWORD_SECTIONS = (CorpusOptions, *_STUDY_SECTIONS, ComputeOptions)


def iterate_keywords(section: type[Section]) -> Iterator[tuple[str, str, FieldInfo]]:
    """Yield the keyword, the config key and the field of each option of `section`."""
    for key, field in section.model_fields.items():
        yield get_interface(field).keyword or key, key, field


def normalize_keywords(keywords: Keywords) -> dict[str, Any]:
    """Return the keywords that are not None, with built-in values. Raises `InputError` for an unknown one."""
    known_names = [name for section in KEYWORD_SECTIONS for name, _, _ in iterate_keywords(section)]
    for name in keywords:
        if name not in known_names:
            matches = difflib.get_close_matches(name, known_names, 1)
            suggestion = f"; did you mean {matches[0]!r}?" if matches else ""
            raise InputError(f"unknown option {name!r}{suggestion}")
    return {name: _convert_to_builtin(value) for name, value in keywords.items() if value is not None}


def parse_section[Options: Section](section: type[Options], keywords: Keywords) -> Options:
    """Validate those of `keywords` that belong to `section`."""
    keywords = {"model": DEFAULT_MODEL, **keywords}
    values = {key: keywords[name] for name, key, _ in iterate_keywords(section) if name in keywords}
    return validate_section(section, values)


def build_config(corpora: Mapping[str, Keywords], keywords: Keywords, **question: Any) -> Config:
    """Return the config with one study, whose `compare`, `trend` or `scan` is in `question`.

    `corpora` has each corpus's keywords by its name, which may be any text. `keywords` has all other options.
    """
    study = validate_section(StudyOptions, {**question, "corpus": list(corpora), "columns": "all"})
    return Config.model_construct(
        corpora={name: parse_section(CorpusOptions, options) for name, options in corpora.items()},
        models={"model": parse_section(ModelOptions, keywords)},
        words=parse_section(WordOptions, keywords),
        studies={STUDY_NAME: study.merge(parse_section(DesignOptions, keywords))},
        test=parse_section(PairTestOptions, keywords),
        seed=parse_section(SeedOptions, keywords).seed,
        compute=parse_section(ComputeOptions, keywords),
    )


def find_conflicting_keywords(keywords: Keywords, other_keywords: Keywords) -> list[str]:
    """Return the study options that `other_keywords` sets to a value other than that in effect under `keywords`."""
    conflicts = []
    for section in _STUDY_SECTIONS:
        options, other_options = parse_section(section, keywords), parse_section(section, other_keywords)
        for name, key, _ in iterate_keywords(section):
            if name in other_keywords and getattr(options, key) != getattr(other_options, key):
                conflicts.append(name)
    return conflicts


def _convert_to_builtin(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, tuple):
        return list(value)
    return value.tolist() if hasattr(value, "tolist") else value
