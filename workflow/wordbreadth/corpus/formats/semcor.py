"""SemCor's XML, whose words are annotated with WordNet senses."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from wordbreadth.corpus.io.source import Source
from wordbreadth.corpus.io.xmlstream import has_element, iterate_elements
from wordbreadth.corpus.text.sentence import Sentence, Token, join_treebank_tokens
from wordbreadth.corpus.text.tagsets import convert_english_tag


def matches_format(source: Source) -> bool:
    return has_element(source, "contextfile")


def read_sentences(source: Source) -> Iterator[Sentence]:
    for sentence, _ in iterate_elements(source, ["s"], are_sentences=True):
        yield join_treebank_tokens(source.name, map(_parse_token, sentence))


def _parse_token(element: Element) -> Token:
    text = (element.text or "").replace("_", " ")
    tag = convert_english_tag(element.get("pos", ""))
    lemma = element.get("lemma")
    if "pn" in element.attrib or not lemma:  # a proper name has the lemma and sense of person, group or location
        return Token(text, None, tag)
    sense = element.get("lexsn")
    sense_key = f"{lemma}%{sense}" if sense and ";" not in sense else None
    return Token(text, lemma.replace("_", " "), tag, sense_key)
