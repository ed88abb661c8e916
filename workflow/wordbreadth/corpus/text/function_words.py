"""Function words, which are excluded from the vocabulary regardless of their tags.

data/function_words/ has one UTF-8 file per language, with one normalized word per line. The lists contain closed
classes only: articles, pronouns, auxiliaries, conjunctions, prepositions, particles and elided forms. Published stop
lists also contain ordinary nouns, verbs and adjectives, which a ranking must keep. Single letters are excluded
elsewhere.
"""

from functools import cache
from pathlib import Path

_DATA_DIRECTORY = Path(__file__).parent / "data" / "function_words"
_LANGUAGE_ALIASES = {"nb": "no", "nn": "no"}


@cache
def get_function_words(language: str) -> frozenset[str]:
    """Return the normalized forms and lemmas, or an empty set for a language that has no list."""
    path = _DATA_DIRECTORY / f"{_LANGUAGE_ALIASES.get(language, language)}.txt"
    if not path.is_file():
        return frozenset()
    return frozenset(path.read_text("utf-8").split())
