"""Recognize transcripts, whose turns start with a label such as "Interviewer:", and split them into turns."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise

import regex

from wordbreadth.corpus.text.sentence import Passage

SPEAKER_COLUMN = "speaker"
LABEL_COLUMN = "speaker_label"  # indexing renames it to `speaker`, unless a file or a table states that column

_TIMESTAMP = r"[\[(]?\d{1,2}(?::\d\d){1,2}(?:[.,]\d+)?[\])]?"
_NAME_WORD = r"[\p{Lu}\p{Lo}\d][\p{L}\p{M}\d.'’_#-]{0,19}"
_NAME_PARTICLE = r"\p{Ll}{2,3}"  # van, de, of
_NAME = rf"(?=\p{{L}}){_NAME_WORD}(?: (?:{_NAME_PARTICLE} ){{0,2}}{_NAME_WORD}){{0,3}}"
_ANNOTATION = rf"{_TIMESTAMP}|\([^()]{{1,40}}\)|\[[^\[\]]{{1,40}}\]"
# In Chinese and Japanese narrative, a full-width colon before a quotation mark follows "he said", and not a name.
_COLON = r":(?:\s+|$)|：(?![“「『‘\"])\s*"
_LABEL = regex.compile(rf"\s*(?:{_TIMESTAMP}\s+)?(?P<name>{_NAME})\s?(?:(?:{_ANNOTATION})\s?)?(?:{_COLON})")
_MAX_LABEL_CHARACTERS = 100
_SAMPLE_SIZE = 300  # lines or paragraphs
_MIN_TURN_COUNT = 4  # two speakers, twice each
_MIN_TURNS_PER_PARAGRAPH = 0.4
_MIN_TURNS_PER_LINE = 0.1


def split_turns(passage: Passage) -> Iterator[Passage]:
    """Yield a transcript's paragraphs without their labels and with those as a column, or else `passage` itself."""
    document, paragraphs, columns = passage
    remaining_paragraphs = filter(str.strip, paragraphs)
    sample = list(islice(remaining_paragraphs, _SAMPLE_SIZE))
    paragraphs = chain(sample, remaining_paragraphs)
    if not _is_transcript(sample, _MIN_TURNS_PER_PARAGRAPH) or SPEAKER_COLUMN in map(str.lower, columns):
        yield Passage(document, paragraphs, columns)
        return
    for paragraph in paragraphs:
        if label := _match_label(paragraph):
            columns = {**columns, LABEL_COLUMN: label["name"]}
            paragraph = paragraph[label.end() :]
        yield Passage(document, [paragraph], columns)


def separate_turns(lines: Iterable[str]) -> Iterator[str]:
    """Return the wrapped `lines`, with a blank line before each turn if they are a transcript."""
    remaining_lines = iter(lines)
    sample = list(islice(remaining_lines, _SAMPLE_SIZE))
    lines = chain(sample, remaining_lines)
    if not _is_transcript(list(filter(str.strip, sample)), _MIN_TURNS_PER_LINE):
        return lines
    first_lines = []
    for previous_line, line in pairwise(["", *sample]):
        if line.strip() and (not previous_line.strip() or _match_label(line)):
            first_lines.append(line)
    if not _is_transcript(first_lines, _MIN_TURNS_PER_PARAGRAPH):
        return lines
    return chain.from_iterable(("", line) if _match_label(line) else (line,) for line in lines)


def _is_transcript(texts: list[str], min_turn_fraction: float) -> bool:
    """Return whether at least two labels recur, and start at least `min_turn_fraction` of `texts`."""
    if len(texts) < _MIN_TURN_COUNT:
        return False
    turn_counts = Counter(label["name"] for label in map(_match_label, texts) if label)
    recurring_counts = [count for count in turn_counts.values() if count > 1]
    return len(recurring_counts) > 1 and sum(recurring_counts) >= min_turn_fraction * len(texts)


def _match_label(text: str) -> regex.Match[str] | None:
    prefix = text[:_MAX_LABEL_CHARACTERS]
    if ":" not in prefix and "：" not in prefix:
        return None
    return _LABEL.match(text)
