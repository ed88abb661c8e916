"""The visible body paragraphs of a Word .docx or LibreOffice .odt file. A file is a document."""

import io
import zipfile
from collections.abc import Collection, Iterator
from functools import partial
from xml.etree.ElementTree import Element

from wordbreadth.corpus.io.source import Source
from wordbreadth.corpus.io.xmlstream import iterate_elements
from wordbreadth.corpus.text.segment import segment_passages
from wordbreadth.corpus.text.sentence import Passage, Sentence

_WHITESPACE_TAGS = {"tab", "br", "cr", "s", "line-break", "p"}
# Deleted and hidden text, field codes, ruby, footnotes, comments, drawings and their fallbacks, and properties.
_EXCLUDED_TAGS = {
    "del", "moveFrom", "hidden-text", "instrText", "rt", "ruby-text", "note", "annotation", "drawing", "Fallback",
    "pPr", "rPr",
}  # fmt: skip
_FALSE_VALUES = ("0", "false", "off")
_CHUNK_CHARACTERS = 1 << 16


def matches_format(source: Source) -> bool:
    return source.suffix in (".docx", ".odt")


def read_sentences(source: Source) -> Iterator[Sentence]:
    return segment_passages(source, [Passage(source.name, _iterate_paragraphs(source))])


def _iterate_paragraphs(source: Source) -> Iterator[str]:
    with source.open_zip() as archive:
        if source.suffix == ".odt":
            body_member, styles_member = "content.xml", "styles.xml"
        else:
            body_member, styles_member = _find_main_part(source, archive), "word/styles.xml"
        styles = _Styles()
        if styles_member in archive.namelist():
            for style, _ in _iterate_member_elements(source, archive, styles_member, ("style",)):
                styles.add_style(style)
        # OpenDocument declares direct formatting as styles, before the body.
        for element, ancestors in _iterate_member_elements(source, archive, body_member, ("p", "h", "style")):
            if element.tag == "style":
                styles.add_style(element)
            elif not _is_hidden_paragraph(element, ancestors):
                yield "".join(_iterate_text(element, styles, styles.is_hidden(element, is_parent_hidden=False)))


def _find_main_part(source: Source, archive: zipfile.ZipFile) -> str:
    """Return the name of the member with the body of a .docx, as the package's relationships state it."""
    if "_rels/.rels" in archive.namelist():
        for relationship, _ in _iterate_member_elements(source, archive, "_rels/.rels", ("Relationship",)):
            if relationship.get("Type", "").endswith("/officeDocument"):
                return relationship.get("Target", "").removeprefix("./").removeprefix("/")
    return "word/document.xml"


def _iterate_member_elements(
    source: Source, archive: zipfile.ZipFile, member_name: str, tags: Collection[str]
) -> Iterator[tuple[Element, list[Element]]]:
    with archive.open(member_name) as stream:
        chunks = iter(partial(io.TextIOWrapper(stream, "utf-8").read, _CHUNK_CHARACTERS), "")
        yield from iterate_elements(source, tags, chunks=chunks)


class _Styles:
    """Whether each style of a document hides its text."""

    def __init__(self) -> None:
        self._is_hidden_by_name: dict[str, bool] = {}
        self._parent_names: dict[str, str] = {}

    def add_style(self, style: Element) -> None:
        name = _get_attribute(style, "styleId") or _get_attribute(style, "name")
        parent_name = _get_attribute(style.find("basedOn"), "val") or _get_attribute(style, "parent-style-name")
        self._parent_names[name] = parent_name
        if (is_hidden := _get_vanish_property(style)) is not None:
            self._is_hidden_by_name[name] = is_hidden
        elif display := _get_attribute(style.find("text-properties"), "display"):
            self._is_hidden_by_name[name] = display == "none"

    def is_hidden(self, element: Element, is_parent_hidden: bool) -> bool:
        """Return whether a paragraph, run or span is hidden: by its own properties, its style, or its parent."""
        if (is_hidden := _get_vanish_property(element)) is not None:
            return is_hidden
        if not self._is_hidden_by_name:
            return is_parent_hidden
        name = (
            _get_attribute(element, "style-name")
            or _get_attribute(element.find("rPr/rStyle"), "val")
            or _get_attribute(element.find("pPr/pStyle"), "val")
        )
        visited_names = set()
        while name and name not in visited_names:
            if name in self._is_hidden_by_name:
                return self._is_hidden_by_name[name]
            visited_names.add(name)
            name = self._parent_names.get(name, "")
        return is_parent_hidden


def _get_vanish_property(element: Element) -> bool | None:
    """Return whether the run properties of `element` hide it, or None if they do not specify that."""
    properties = element.find("rPr")
    vanish = None if properties is None else properties.find("vanish")
    return None if vanish is None else _get_attribute(vanish, "val") not in _FALSE_VALUES


def _get_attribute(element: Element | None, local_name: str) -> str:
    """Return the attribute with `local_name` in any namespace, or an empty string."""
    if element is not None:
        for name, value in element.items():
            if name.rpartition("}")[2] == local_name:
                return value
    return ""


def _is_hidden_paragraph(paragraph: Element, ancestors: list[Element]) -> bool:
    """Return whether an OpenDocument paragraph is deleted, in a hidden section, or hidden by a field."""
    for ancestor in ancestors:
        if ancestor.tag == "tracked-changes":
            return True
        if ancestor.tag == "section" and _get_attribute(ancestor, "display") == "none":
            return True
    return any(_get_attribute(field, "is-hidden") == "true" for field in paragraph.iter("hidden-paragraph"))


def _iterate_text(element: Element, styles: _Styles, is_hidden: bool) -> Iterator[str]:
    if not is_hidden:
        if element.tag in _WHITESPACE_TAGS:
            yield " "
        elif element.tag == "noBreakHyphen":
            yield "-"
        yield element.text or ""
    for child in element:
        if child.tag in ("r", "span", "p"):
            yield from _iterate_text(child, styles, styles.is_hidden(child, is_hidden))
        elif child.tag not in _EXCLUDED_TAGS:
            yield from _iterate_text(child, styles, is_hidden)
        if child.tail and not is_hidden:
            yield child.tail
