"""SubRip, WebVTT and YouTube's SBV subtitles: what is said, in sentences that may span cues. A file is a document."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING

from wordbreadth.corpus.io.source import Source
from wordbreadth.corpus.text.layout import unwrap_lines
from wordbreadth.corpus.text.segment import segment_passages
from wordbreadth.corpus.text.sentence import NO_COLUMNS, Passage, Sentence
from wordbreadth.corpus.text.speakers import SPEAKER_COLUMN

if TYPE_CHECKING:
    from webvtt import Caption

_FIRST_LINES = {
    "vtt": re.compile(r"\s*WEBVTT\b"),
    "srt": re.compile(r"\s*\d+\s*\n\d+:\d\d:\d\d[,.]\d+ *--> "),
    "sbv": re.compile(r"\s*\d+:\d\d:\d\d\.\d+,\d+:\d\d:\d\d\.\d+\s*\n"),
}
_TIMING_LINE = re.compile(r"\s*[\d:.,]+ *(-->|,) *\d+:")
_VOICE_START = re.compile(r"(?=<v[ .\t])")
_RUBY_TEXT = re.compile(r"<rt>[^<]*(</rt>)?")
_SOUND_DESCRIPTION = re.compile(r"\[[^\[\]]*\]|^\s*\([^()]*\)\s*$", re.MULTILINE)
_SPEAKER_CHANGE = re.compile(r"(?:[-–—]|>>+)\s*")
_MIN_PAUSE_MILLISECONDS = 5000  # no sentence continues across such a pause


def matches_format(source: Source) -> bool:
    return _detect_dialect(source) is not None


def read_sentences(source: Source) -> Iterator[Sentence]:
    return segment_passages(source, _iterate_passages(source))


def _detect_dialect(source: Source) -> str | None:
    for dialect, pattern in _FIRST_LINES.items():
        if pattern.match(source.head):
            return dialect
    extension = source.suffix.removeprefix(".")
    return extension if extension in _FIRST_LINES else None


def _iterate_passages(source: Source) -> Iterator[Passage]:
    spoken_lines = _iterate_spoken_lines(_read_cues(source), source.options.line_breaks == "split")
    for voice, group in groupby(spoken_lines, itemgetter(0)):
        paragraphs = unwrap_lines((line for _, line in group), source.options.language)
        yield Passage(source.name, paragraphs, {SPEAKER_COLUMN: voice} if voice else NO_COLUMNS)


def _read_cues(source: Source) -> Iterable[Caption]:
    import webvtt

    dialect = _detect_dialect(source) or "srt"
    text = source.read_text()
    if dialect == "vtt":
        text = text.lstrip()  # the parser allows nothing before the header
    try:
        subtitles = webvtt.from_string(text, format=dialect)
    except webvtt.WebVTTError as error:
        raise source.make_error(f"malformed {dialect.upper()} subtitles ({error})") from error
    for issue in subtitles.parse_issues:
        is_empty_cue = _TIMING_LINE.match(issue.lines[-1])
        if not is_empty_cue:
            message = f"expected a subtitle's times and text, found {' '.join(issue.lines)[:80]!r}"
            raise source.make_error(message, issue.line)
    return subtitles.captions


def _iterate_spoken_lines(cues: Iterable[Caption], split_cues: bool) -> Iterator[tuple[str | None, str]]:
    """Yield the voice and text of each line once, and an empty text where no sentence can continue."""
    previous_lines: list[tuple[str | None, str]] = []
    previous_end = 0
    was_multiline = False
    for cue in cues:
        lines = list(_iterate_cue_lines(cue))
        is_multiline = "\n" in cue.raw_text
        pause = cue.start_in_milliseconds - previous_end
        # Roll-up captions display a line again above the next. Two one-line cues that are equal were said twice.
        may_roll_up = pause <= 0 and (is_multiline or was_multiline)
        repeated_count = _count_repeated_lines(previous_lines, lines) if may_roll_up else 0
        starts_paragraph = split_cues or pause >= _MIN_PAUSE_MILLISECONDS
        for voice, line in lines[repeated_count:]:
            speaker_change = _SPEAKER_CHANGE.match(line)
            if starts_paragraph or speaker_change:
                yield voice, ""
            yield voice, line[speaker_change.end() :] if speaker_change else line
            starts_paragraph = False
        previous_lines = lines
        previous_end = cue.end_in_milliseconds
        was_multiline = is_multiline


def _iterate_cue_lines(cue: Caption) -> Iterator[tuple[str | None, str]]:
    """Yield the voice and text of each non-blank line, without tags and descriptions of sounds."""
    from webvtt import Caption

    spans = [cue]
    if "<v" in cue.raw_text or "<rt>" in cue.raw_text:
        raw_texts = _VOICE_START.split(_RUBY_TEXT.sub("", cue.raw_text))
        spans = [Caption(text=raw_text.strip()) for raw_text in raw_texts if raw_text.strip()]
    for span in spans:
        for line in _SOUND_DESCRIPTION.sub(" ", span.text).split("\n"):
            if line.strip():
                yield span.voice, " ".join(line.split())


def _count_repeated_lines[Line](previous_lines: list[Line], lines: list[Line]) -> int:
    """Return the number of lines that both end `previous_lines` and start `lines`."""
    for count in range(min(len(previous_lines), len(lines)), 0, -1):
        if previous_lines[-count:] == lines[:count]:
            return count
    return 0
