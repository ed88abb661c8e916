"""Remove Project Gutenberg's header, credits and license from a book."""

import re
from collections.abc import Iterable, Iterator

_START_MARKER = re.compile(r"\*\*\* ?START OF (THE|THIS) PROJECT GUTENBERG|\*END\* ?THE SMALL PRINT", re.IGNORECASE)
_END_MARKER = re.compile(r"\s*(\*\*\* ?)?END OF (THE |THIS )?PROJECT GUTENBERG", re.IGNORECASE)
_CREDIT = re.compile(r"\s*(Produced by|E-?text prepared by|This e-?(text|book) was produced by)", re.IGNORECASE)
_MAX_HEADER_CHARACTERS = 50_000


def strip_gutenberg_boilerplate(lines: Iterable[str], head: str) -> Iterable[str]:
    """Return the lines of the book, or `lines` unchanged if `head`, the start of the text, has no start marker."""
    header = head[:_MAX_HEADER_CHARACTERS]
    if ("Gutenberg" in header or "GUTENBERG" in header) and _START_MARKER.search(header):
        return _iterate_book_lines(iter(lines))
    return lines


def _iterate_book_lines(lines: Iterator[str]) -> Iterator[str]:
    """Yield the lines between each start and end marker: a file may concatenate several books."""
    is_in_book = False
    is_book_start = False
    for line in lines:
        if not is_in_book:
            if _START_MARKER.search(line):
                is_in_book = True
                is_book_start = True
                if line.lstrip().startswith("***") and not line.rstrip().endswith("***"):
                    _skip_paragraph(lines)  # a long title continues on the next lines
        elif _END_MARKER.match(line):
            is_in_book = False
            yield ""
        elif is_book_start and _CREDIT.match(line):
            _skip_paragraph(lines)
        else:
            is_book_start = is_book_start and not line.strip()
            yield line


def _skip_paragraph(lines: Iterator[str]) -> None:
    for line in lines:
        if not line.strip():
            return
