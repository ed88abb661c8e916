"""The main text of a web page, without scripts, menus and footers. A file is a document."""

import re
from collections.abc import Iterator

from wordbreadth.corpus.io.source import Source
from wordbreadth.corpus.text.gutenberg import strip_gutenberg_boilerplate
from wordbreadth.corpus.text.segment import segment_passages
from wordbreadth.corpus.text.sentence import Passage, Sentence

_HTML_START = re.compile(r"\s*(<\?xml[^>]*>\s*)?(<!--[^>]*-->\s*)*<(!doctype html|html|head|body)\b", re.IGNORECASE)
_EXCLUDED_SELECTOR = (
    "script, style, noscript, template, svg, nav, aside, footer, body > header, button, select, rt, rp, "
    "[hidden], [role=navigation], [role=banner], [role=contentinfo]"
)
_INLINE_TAG = re.compile("a|abbr|b|big|cite|code|em|font|hi|i|mark|q|rb|ruby|s|small|span|strong|sub|sup|time|tt|u|wbr")
_PARAGRAPH_SEPARATOR = "\u2029"


def matches_format(source: Source) -> bool:
    return source.suffix in (".html", ".htm", ".xhtml") or _HTML_START.match(source.head) is not None


def read_sentences(source: Source) -> Iterator[Sentence]:
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(source.read_text())
    for node in reversed(page.css(_EXCLUDED_SELECTOR)):
        node.decompose()
    body = page.css_first("main") or page.body
    if body is None:
        raise source.make_no_text_error("a page with no body")
    for node in body.css("*"):
        if node.mem_id == body.mem_id or _INLINE_TAG.fullmatch(node.tag or ""):
            continue
        # Manually formatted pages end every line with <br>, so it only separates words.
        separator = " " if node.tag == "br" else _PARAGRAPH_SEPARATOR
        node.insert_before(separator)
        node.insert_after(separator)
    text = body.text()
    paragraphs = strip_gutenberg_boilerplate(text.split(_PARAGRAPH_SEPARATOR), text)
    return segment_passages(source, [Passage(source.name, paragraphs)])
