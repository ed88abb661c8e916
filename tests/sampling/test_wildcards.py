"""`?` matches exactly one character of a word."""

import pytest

from wordbreadth import Corpus, InputError
from wordbreadth.sampling.terms import parse_term

TEXTS = {"en": "A woman met the women. Womn and wooman? Men's cafés shut.", "zh": "图书馆里有图书。"}


@pytest.fixture(scope="module")
def corpora(tmp_path_factory):
    directory = tmp_path_factory.mktemp("corpus")
    for language, text in TEXTS.items():
        (directory / language).write_text(text, "utf-8")
    return {language: Corpus(str(directory / language), language=language, cache=False) for language in TEXTS}


@pytest.mark.parametrize(
    ("language", "term", "expected"),
    [
        ("en", "wom?n", ["woman", "women"]),
        ("en", "wom?n -women", ["woman"]),
        ("en", "the wom?n", ["the women"]),
        ("en", "caf?*", ["cafés"]),
        ("en", "?ooman", ["wooman"]),
        ("en", "woo?an men|shut", ["shut"]),
        ("zh", "图？馆", ["图书馆"]),
    ],
)
def test_question_mark_matches_one_character(corpora, language, term, expected):
    assert sorted(corpora[language].uses(term)["word"]) == sorted(expected)


def test_term_with_only_wildcards_raises():
    with pytest.raises(InputError, match="no letters"):
        parse_term("???", "en")
