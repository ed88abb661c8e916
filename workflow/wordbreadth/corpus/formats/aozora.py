"""Aozora Bunko's text files. The title, legend, ruby, editorial annotations and colophon are removed."""

import re
from collections.abc import Iterator

from wordbreadth.corpus.io.source import Source
from wordbreadth.corpus.text.segment import segment_passages
from wordbreadth.corpus.text.sentence import Passage, Sentence

_HORIZONTAL_RULE = re.compile(r"^-{20,}\s*$", re.MULTILINE)
_COLOPHON = re.compile(r"^(底本[：:]|［＃本文終わり］)", re.MULTILINE)
_CHARACTER_ANNOTATION = re.compile(r"※［＃[^［］]*?(?:([12])-(\d{1,2})-(\d{1,2})|U\+([0-9A-F]{4,5}))[^［］]*］")
_INNERMOST_ANNOTATION = re.compile(r"［＃[^［］]*］")
_RUBY = re.compile(r"《[^《》]*》|｜")
_MAX_HEADER_LINES = 60
_MAX_TITLE_LINES = 7


def matches_format(source: Source) -> bool:
    head = source.head
    if source.suffix != ".txt" or head.isascii():
        return False
    return "［＃" in head or "《》：ルビ" in head or _COLOPHON.search(head) is not None


def read_sentences(source: Source) -> Iterator[Sentence]:
    paragraphs = map(_strip_markup, _iterate_body_lines(source))
    return segment_passages(source, [Passage(source.name, paragraphs)])


def _iterate_body_lines(source: Source) -> Iterator[str]:
    header_line_count = _count_header_lines(source.head)
    for line in source.iterate_lines():
        if _COLOPHON.match(line):
            return
        if source.line_number > header_line_count:
            yield line


def _count_header_lines(head: str) -> int:
    lines = head.split("\n", _MAX_HEADER_LINES)[:_MAX_HEADER_LINES]
    rule_line_numbers = [line_number for line_number, line in enumerate(lines, 1) if _HORIZONTAL_RULE.match(line)]
    if len(rule_line_numbers) > 1:
        return rule_line_numbers[1]
    # Without a legend, the title and author end at the first blank line.
    for line_number, line in enumerate(lines[:_MAX_TITLE_LINES], 1):
        if not line.strip():
            has_body = any(map(str.strip, lines[line_number:]))
            return line_number if has_body else 0
    return 0


def _strip_markup(line: str) -> str:
    # Ruby is removed first: an annotation may encode the ruby brackets, which are then text.
    line = _RUBY.sub("", line)
    line = _CHARACTER_ANNOTATION.sub(_decode_character, line)
    while True:
        line, removed_count = _INNERMOST_ANNOTATION.subn("", line)
        if not removed_count:
            return line


def _decode_character(match: re.Match[str]) -> str:
    """Return the character that an annotation specifies by its JIS X 0213 position or its code point."""
    plane, row, cell, code_point = match.groups()
    if code_point:
        return chr(int(code_point, 16))
    encoded = bytes([0xA0 + min(int(row), 95), 0xA0 + min(int(cell), 95)])
    if plane == "2":
        encoded = b"\x8f" + encoded
    return encoded.decode("euc_jis_2004", "ignore") or "※"
