"""Group the lines of plain text into paragraphs."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from statistics import quantiles

import regex

from wordbreadth.config.options import ReadOptions
from wordbreadth.corpus.text.lemmas import is_in_dictionary
from wordbreadth.corpus.text.scripts import UNSPACED_LANGUAGES
from wordbreadth.corpus.text.sentence import normalize_word
from wordbreadth.corpus.text.speakers import separate_turns

_FINAL_SENTENCE_END = re.compile(r"""[.!?:。！？…।؟]["'”’»)\]」』）]*$""")
_ANY_SENTENCE_END = re.compile(r"[.!?](\s|$)|[。！？।؟]")
_HYPHENS = "-\u2010\xad¬\u2e17"  # the last is the double hyphen of Fraktur
_SOFT_HYPHENS = "\xad¬"
_TRAILING_LETTERS = regex.compile(r"(?r)\p{L}[\p{L}\p{M}]*$")
_LEADING_LETTERS = regex.compile(r"\p{L}[\p{L}\p{M}]*")
# Thai, Lao, Khmer and Burmese break lines at the spaces between phrases.
_LANGUAGES_JOINED_WITHOUT_SPACE = UNSPACED_LANGUAGES - {"th", "lo", "km", "my"}
_SAMPLE_LINE_COUNT = 5000
_MAX_JOINED_CHARACTERS = 50_000
_MAX_WRAP_WIDTH = 200
_MAX_PARAGRAPH_LINES = 2000


def is_hard_wrapped(sample: str) -> bool:
    """Return whether the lines of `sample` have similar lengths, and mostly end inside a sentence."""
    lines = list(map(str.strip, sample.split("\n", _SAMPLE_LINE_COUNT)[:_SAMPLE_LINE_COUNT]))
    continued_lines = [line for line, next_line in pairwise(lines) if line and next_line]
    if not continued_lines:
        return False
    line_lengths = [len(line) for line in continued_lines]
    wrap_width = quantiles(line_lengths * 2, n=10, method="inclusive")[-1]
    wrapped_count = sum(
        len(line) >= 0.6 * wrap_width and not _FINAL_SENTENCE_END.search(line[-12:]) for line in continued_lines
    )
    if wrap_width > _MAX_WRAP_WIDTH or wrapped_count < 0.4 * len(continued_lines):
        return False
    sentence_count = len(_ANY_SENTENCE_END.findall("\n".join(lines)))
    return sentence_count >= len(continued_lines) / 10


def build_paragraphs(lines: Iterable[str], sample: str, options: ReadOptions) -> Iterator[str]:
    """Yield the paragraphs of `lines`. The layout is detected from `sample`, the start of the text."""
    if options.line_breaks == "split":
        return iter(lines)
    if options.line_breaks == "join" or is_hard_wrapped(sample):
        return unwrap_lines(lines, options.language)
    return _dehyphenate_lines(lines, options.language)


def unwrap_lines(lines: Iterable[str], language: str) -> Iterator[str]:
    """Yield paragraphs, joining the lines between blank lines."""
    separator = "" if language in _LANGUAGES_JOINED_WITHOUT_SPACE else " "
    paragraph_lines: list[str] = []
    for line in map(str.strip, separate_turns(lines)):
        if line:
            joined_line = None
            if paragraph_lines and paragraph_lines[-1][-1] in _HYPHENS:
                joined_line = _join_hyphenated_lines(paragraph_lines[-1], line, language)
            if joined_line:
                paragraph_lines[-1] = joined_line
            else:
                paragraph_lines.append(line)
            if len(paragraph_lines) < _MAX_PARAGRAPH_LINES:
                continue
            # A file with no blank lines must still be streamed, so it is split at a sentence end if there is one.
            if len(paragraph_lines) < 2 * _MAX_PARAGRAPH_LINES and not _FINAL_SENTENCE_END.search(line):
                continue
        if paragraph_lines:
            yield separator.join(paragraph_lines)
            paragraph_lines = []
    yield separator.join(paragraph_lines)


def _dehyphenate_lines(lines: Iterable[str], language: str) -> Iterator[str]:
    """Yield one paragraph per line, joining only the lines that end inside a word."""
    previous_line = ""
    for line in map(str.strip, lines):
        joined_line = None
        if previous_line and previous_line[-1] in _HYPHENS:
            joined_line = _join_hyphenated_lines(previous_line, line, language)
        if previous_line and not joined_line:
            yield previous_line
        previous_line = joined_line or line
    yield previous_line


def _join_hyphenated_lines(line: str, next_line: str, language: str) -> str | None:
    """Return the two lines joined if a word spans them, else None. The hyphen of a compound is kept."""
    prefix_match = _TRAILING_LETTERS.search(line[-60:-1])
    suffix_match = _LEADING_LETTERS.match(next_line)
    if not (prefix_match and suffix_match) or len(line) > _MAX_JOINED_CHARACTERS:
        return None
    if line[-1] not in _SOFT_HYPHENS and _is_hyphenated_compound(prefix_match[0], suffix_match[0], language):
        return line + next_line
    return line[:-1] + next_line


def _is_hyphenated_compound(prefix: str, suffix: str, language: str) -> bool:
    if suffix.istitle():  # Anglo-Saxon
        return True
    prefix = normalize_word(prefix, language)
    suffix = normalize_word(suffix, language)
    if not (is_in_dictionary(prefix, language) and is_in_dictionary(suffix, language)):
        return False
    return is_in_dictionary(f"{prefix}-{suffix}", language) or not is_in_dictionary(prefix + suffix, language)
