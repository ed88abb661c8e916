"""BCCWJ's M-XML, read by short units. A file is a document."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from wordbreadth.corpus.formats.bccwj import parse_sample_id
from wordbreadth.corpus.io.source import Source
from wordbreadth.corpus.io.xmlstream import get_inherited_attribute, has_element, iterate_elements
from wordbreadth.corpus.text.japanese import choose_lemma
from wordbreadth.corpus.text.sentence import Sentence, Token, join_tokens
from wordbreadth.corpus.text.tagsets import convert_japanese_tag


def matches_format(source: Source) -> bool:
    return has_element(source, "SUW")


def read_sentences(source: Source) -> Iterator[Sentence]:
    for sentence, ancestors in iterate_elements(source, ["sentence"], are_sentences=True):
        columns = parse_sample_id(get_inherited_attribute(ancestors, "sampleID"))
        yield join_tokens(source.name, map(_parse_token, sentence.iter("SUW")), columns)


def _parse_token(unit: Element) -> Token:
    # Ruby readings are attributes, so the text of the nested elements is only the surface form.
    surface = "".join(text.strip("\n\t ") for text in unit.itertext())
    # Only inflected words, which have a cType, specify their base form.
    default_base_form = "" if "cType" in unit.attrib else surface
    lemma = choose_lemma(unit.get("orthBase", default_base_form), unit.get("lemma", ""))
    return Token(surface, lemma, convert_japanese_tag(unit.get("pos", "")))
