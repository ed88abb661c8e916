"""The British National Corpus, XML edition. A file is a document."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from wordbreadth.corpus.io.source import Source
from wordbreadth.corpus.io.xmlstream import (
    extract_header_columns,
    get_inherited_attribute,
    has_element,
    iterate_elements,
)
from wordbreadth.corpus.text.sentence import Sentence, Token, join_tokens
from wordbreadth.corpus.text.tagsets import convert_claws_tag

_HEADER_PATHS = {
    "title": (".//sourceDesc//title", ".//titleStmt/title"),
    "author": (".//sourceDesc//author",),
    "genre": (".//textClass/classCode",),
}
_NON_SPEECH_TAGS = ("stage", "speaker")
_UNKNOWN_DATE = "0000"
_WHITESPACE = re.compile(r"\s+")


def matches_format(source: Source) -> bool:
    return has_element(source, "bncDoc")


def read_sentences(source: Source) -> Iterator[Sentence]:
    if not matches_format(source):
        raise source.make_error(
            "no <bncDoc> element, so this is not the BNC XML edition of 2007; BNC2014 has a different format"
        )
    header_columns: dict[str, str] = {}
    for element, ancestors in iterate_elements(source, ("teiHeader", "s"), are_sentences=True):
        if element.tag == "teiHeader":
            header_columns = _parse_header(element)
            continue
        if any(ancestor.tag in _NON_SPEECH_TAGS for ancestor in ancestors):
            continue
        is_spoken = any(ancestor.tag == "stext" for ancestor in ancestors)
        columns = {**header_columns, "mode": "spoken" if is_spoken else "written"}
        speaker = get_inherited_attribute(ancestors, "who")
        if speaker:
            columns["speaker"] = speaker
        yield join_tokens(source.name, _iterate_tokens(source, element), columns)


def _parse_header(header: Element) -> dict[str, str]:
    columns = extract_header_columns(header, _HEADER_PATHS)
    creation = header.find(".//creation")
    if creation is not None:
        date = creation.get("date", _UNKNOWN_DATE)
        if date != _UNKNOWN_DATE:
            columns["date"] = date
    return columns


def _iterate_tokens(source: Source, sentence: Element) -> Iterator[Token]:
    is_after_space = True
    for element in sentence.iter():
        if element.tag not in ("w", "c"):
            continue
        if element.tag == "w" and "c5" not in element.attrib:
            raise source.make_error("a <w> element has no c5 attribute, so this is not the BNC XML edition of 2007")
        text = _WHITESPACE.sub(" ", "".join(element.itertext()))
        if is_after_space:
            text = text.lstrip()
        if not text:
            continue
        is_after_space = text.endswith(" ")
        yield Token(text, element.get("hw"), convert_claws_tag(element.get("c5", "")))
