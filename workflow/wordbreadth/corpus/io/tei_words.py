"""Convert TEI's <w> and <pc> elements to tokens, with the spaces between them."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from wordbreadth.corpus.text.scripts import UNSPACED_LANGUAGES
from wordbreadth.corpus.text.sentence import Token, is_word
from wordbreadth.corpus.text.tagsets import UNIVERSAL_TAGS, convert_english_tag

WORD_TAGS = ("w", "pc")

_UNIVERSAL_TAG_FEATURE = re.compile(r"UPosTag=(\w+)")
_PUNCTUATION_BEFORE_SPACE = (",", ";", ":", ".", "!", "?")


class Word(NamedTuple):
    text: str
    element: Element
    parts: list[Element]  # the <w> elements inside it


def is_tokenized(fragments: list[str | Word]) -> bool:
    """Return whether every word of `fragments` is in an element of its own."""
    return not any(is_word(fragment) for fragment in fragments if isinstance(fragment, str))


def iterate_tokens(fragments: list[str | Word], language: str) -> Iterator[Token]:
    """Yield the tokens of each word, and the text between words as tokens without annotation."""
    previous_word = None
    separator = ""
    for fragment in fragments:
        if isinstance(fragment, str):
            separator += fragment
            continue
        if previous_word and not separator.strip():
            separator = _choose_separator(previous_word, separator, fragment, language)
        if separator:
            yield Token(separator)
        yield from _parse_word(fragment)
        previous_word = fragment
        separator = ""
    if separator:
        yield Token(separator)


def _choose_separator(left: Word, whitespace: str, right: Word, language: str) -> str:
    if left.element.get("join") in ("right", "both") or right.element.get("join") in ("left", "both"):
        return ""
    if language in UNSPACED_LANGUAGES:
        return ""
    if whitespace:
        return " "
    is_after_word = left.element.tag == "w" or left.text in _PUNCTUATION_BEFORE_SPACE
    return " " if is_after_word and right.element.tag == "w" and is_word(right.text) else ""


def _parse_word(word: Word) -> Iterator[Token]:
    """Yield one token or, for a contraction such as French "du", one for each syntactic word, with the same span."""
    parts = [part for part in word.parts if "norm" in part.attrib]
    if not parts:
        yield Token(word.text, word.element.get("lemma") or None, _parse_tag(word.element))
    elif "".join(part.attrib["norm"] for part in parts) == word.text:
        for part in parts:
            yield Token(part.attrib["norm"], part.get("lemma"), _parse_tag(part))
    else:
        for index, part in enumerate(parts):
            tag = _parse_tag(part)
            yield Token(word.text, part.get("lemma"), tag, form=part.attrib["norm"], shares_previous_span=index > 0)


def _parse_tag(element: Element) -> str | None:
    """Return the part of speech, if it is a universal tag. Other tagsets are not declared in a standard way."""
    match = _UNIVERSAL_TAG_FEATURE.search(element.get("msd", ""))
    tag = match[1] if match else element.get("pos")
    return convert_english_tag(tag) if tag in UNIVERSAL_TAGS else None
