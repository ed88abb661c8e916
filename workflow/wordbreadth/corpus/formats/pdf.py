"""The text layer of a PDF, without page numbers, running headers and footers. A file is a document."""

import re
from collections import Counter
from collections.abc import Iterator

from wordbreadth.corpus.io.source import Source
from wordbreadth.corpus.text.layout import unwrap_lines
from wordbreadth.corpus.text.segment import segment_passages
from wordbreadth.corpus.text.sentence import Passage, Sentence

_DIGITS = re.compile(r"\d+")
_LINE_END_HYPHEN = re.compile("[\x02\ufffe]")  # PDFium's markers for a hyphen at the end of a line
_MARGIN_LINE_COUNT = 2  # at the top and at the bottom of a page
_MIN_RUNNING_HEADER_PAGES = 3


def matches_format(source: Source) -> bool:
    return source.suffix == ".pdf" or source.sample.startswith(b"%PDF-")


def read_sentences(source: Source) -> Iterator[Sentence]:
    pages = _read_pages(source)
    if not any(pages):
        raise source.make_no_text_error("a PDF with no text layer; a scan needs OCR first")
    paragraphs = unwrap_lines(_iterate_body_lines(pages), source.options.language)
    return segment_passages(source, [Passage(source.name, paragraphs)])


def _read_pages(source: Source) -> list[list[str]]:
    """Return the non-blank lines of each page."""
    import pypdfium2

    pages = []
    character_count = 0
    with source.open_stream() as stream:
        content = stream.read()
        with pypdfium2.PdfDocument(content) as document:
            for page in document:
                text = _LINE_END_HYPHEN.sub("-\n", page.get_textpage().get_text_range())
                character_count += len(text)
                source.check_expansion(character_count, len(content))
                pages.append([line.strip() for line in text.splitlines() if line.strip()])
                page.close()
    return pages


def _iterate_body_lines(pages: list[list[str]]) -> Iterator[str]:
    """Yield all lines except those in a margin that are a page number, or that repeat on many pages."""
    page_counts: Counter[str] = Counter()
    for lines in pages:
        margin_lines = lines[:_MARGIN_LINE_COUNT] + lines[-_MARGIN_LINE_COUNT:]
        page_counts.update({_DIGITS.sub("", line) for line in margin_lines})
    min_page_count = max(_MIN_RUNNING_HEADER_PAGES, len(pages) / 10)

    for lines in pages:
        for index, line in enumerate(lines):
            if index < _MARGIN_LINE_COUNT or index >= len(lines) - _MARGIN_LINE_COUNT:
                text_without_digits = _DIGITS.sub("", line)
                is_page_number = not text_without_digits.strip("-– ")
                if is_page_number or page_counts[text_without_digits] >= min_page_count:
                    continue
            yield line
