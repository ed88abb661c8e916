"""Rejoin sentences that were split at an abbreviation, in the languages for which sentencex lacks them.

data/abbreviations/ has one UTF-8 file per language, with one lowercase abbreviation per line. The lists contain only
abbreviations that precede something, such as "t.ex.", and not those that may end a sentence, such as "osv.".

ICU has no abbreviations for these languages. sentencex's Danish rules are no substitute for Norwegian or Swedish,
because they treat words such as "var" and "till" as abbreviations.
"""

from functools import cache
from pathlib import Path

_DATA_DIRECTORY = Path(__file__).parent / "data" / "abbreviations"
_LANGUAGE_ALIASES = {"nb": "no", "nn": "no"}
_OPENING_PUNCTUATION = "([\"'«»“”"


@cache
def get_abbreviations(language: str) -> frozenset[str]:
    """Return the abbreviations with their periods, or an empty set for a language that has no list."""
    path = _DATA_DIRECTORY / f"{_LANGUAGE_ALIASES.get(language, language)}.txt"
    if not path.is_file():
        return frozenset()
    return frozenset(path.read_text("utf-8").split())


def merge_at_abbreviations(segments: list[str], abbreviations: frozenset[str]) -> list[str]:
    """Return `segments` without the boundaries after one of `abbreviations`, or between a period and lowercase."""
    has_uppercase = not "".join(segments).islower()
    sentences: list[list[str]] = []
    last_word = ""
    for segment in segments:
        continues_in_lowercase = has_uppercase and last_word.endswith(".") and segment[:1].islower()
        if last_word in abbreviations or continues_in_lowercase:
            sentences[-1].append(segment)
        else:
            sentences.append([segment])
        last_word = segment.rstrip().rpartition(" ")[2].lstrip(_OPENING_PUNCTUATION).lower()
    return ["".join(parts) for parts in sentences]
