"""Stream XML one element at a time, in bounded memory. Namespaces are removed from tags."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from typing import cast
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from wordbreadth.corpus.io.source import Source

MAX_DEPTH = 100
XML_ID = "{http://www.w3.org/XML/1998/namespace}id"


def has_element(source: Source, tag_pattern: str) -> bool:
    """Return whether the file is XML and its head has a tag that matches the regular expression `tag_pattern`."""
    if not source.head.lstrip().startswith("<"):
        return False
    return re.search(rf"<(\w+:)?{tag_pattern}[\s>]", source.head) is not None


def iterate_elements(
    source: Source, tags: Collection[str], are_sentences: bool = False, chunks: Iterable[str] | None = None
) -> Iterator[tuple[Element, list[Element]]]:
    """Yield each outermost element that has one of `tags`, with its ancestors.

    With `are_sentences`, the sentence length limit applies to the number of elements in each.
    """
    ancestors: list[Element] = []
    match_depth = 0
    element_count = 0
    for event, element in iterate_events(source, chunks):
        is_match = element.tag in tags
        if event == "start":
            if is_match:
                match_depth += 1
            ancestors.append(element)
            if match_depth and are_sentences:
                element_count += 1
                source.check_sentence_length(element_count)
            continue
        ancestors.pop()
        if is_match:
            match_depth -= 1
        if match_depth == 0:
            element_count = 0
            if is_match:
                yield element, ancestors
            if ancestors:
                ancestors[-1].remove(element)


def iterate_events(source: Source, chunks: Iterable[str] | None = None) -> Iterator[tuple[str, Element]]:
    """Yield the "start" and "end" events of the XML in `chunks`, by default the text of `source`."""
    if chunks is None:
        chunks = source.iterate_chunks()
    parser: XMLPullParser = XMLPullParser(("start", "end"))
    depth = 0
    try:
        for chunk in chain(chunks, [None]):
            if chunk is None:
                parser.close()
            elif "<!ENTITY" in chunk:
                raise source.make_error("XML entity declarations are not allowed")
            else:
                parser.feed(chunk)
            for event, element in cast(Iterator[tuple[str, Element]], parser.read_events()):
                depth += 1 if event == "start" else -1
                if depth > MAX_DEPTH:
                    raise source.make_error(f"XML is nested past the limit of {MAX_DEPTH} levels")
                element.tag = element.tag.rpartition("}")[2]
                yield event, element
    except ParseError as error:
        raise source.make_error(f"malformed or truncated XML ({error})", error.position[0]) from error


def extract_header_columns(header: Element, paths_by_column: dict[str, tuple[str, ...]]) -> dict[str, str]:
    """Return, for each column, the first non-empty text at one of its paths. A `when` attribute takes precedence."""
    columns = {}
    for name, paths in paths_by_column.items():
        for element in chain.from_iterable(map(header.iterfind, paths)):
            text = element.get("when") or extract_text(element)
            if text:
                columns[name] = text
                break
    return columns


def extract_text(element: Element) -> str:
    """Return the text of a header element with single spaces, without identifiers such as an author's <idno>."""
    parts = [element.text or ""]
    for child in element:
        if child.tag != "idno":
            parts += child.itertext()
        parts.append(child.tail or "")
    return " ".join("".join(parts).split())


def get_inherited_attribute(ancestors: list[Element], name: str) -> str:
    """Return the attribute of the nearest ancestor that has it, or an empty string."""
    for element in reversed(ancestors):
        if name in element.attrib:
            return element.attrib[name]
    return ""
