"""TEI XML: the body of each text, with the columns of its header and of each turn."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple
from xml.etree.ElementTree import Element

from wordbreadth.corpus.io.source import Source
from wordbreadth.corpus.io.tei_header import Participants, extract_text_columns
from wordbreadth.corpus.io.tei_words import WORD_TAGS, Word, is_tokenized, iterate_tokens
from wordbreadth.corpus.io.xmlstream import XML_ID, has_element, iterate_events
from wordbreadth.corpus.text.layout import unwrap_lines
from wordbreadth.corpus.text.segment import segment_passages
from wordbreadth.corpus.text.sentence import NO_COLUMNS, Columns, Passage, Sentence, Token, is_sentence_end, join_tokens

_DOCUMENT_TAGS = ("TEI", "TEI.2")
_METADATA_TAGS = ("teiHeader", "standOff")
_STAND_OFF_LIST_TAGS = ("listEvent", "listPerson", "listOrg")
_TURN_TAGS = ("u", "sp")
_BLOCK_TAGS = {
    "p", "ab", "head", "lg", "item", "cell", "div", "s", "trailer", "opener", "closer", "epigraph", "text",
    *_TURN_TAGS, *_DOCUMENT_TAGS,
}  # fmt: skip
_NON_SPEECH_TAGS = {"stage", "vocal", "kinesic", "incident"}
_EXCLUDED_TAGS = {
    "front", "back", "note", "fw", "speaker", "del", "figure", "desc", "rdg", "rt", "facsimile", "castList",
    "listPerson", "listOrg", "taxonomy", *_NON_SPEECH_TAGS, *_METADATA_TAGS,
}  # fmt: skip
_UNCORRECTED_TAGS = {"sic", "orig", "abbr"}
_LINE_BREAK_TAGS = ("lb", "l", "pb", "cb")
# TEI's own attributes for pointers, alignment and rendering. Any other attribute of a turn is a column.
_IGNORED_TURN_ATTRIBUTES = {
    "who", "ana", "n", "rend", "rendition", "style", "facs", "corresp", "next", "prev", "source", "resp", "cert",
    "start", "end", "dur", "synch", "trans", "decls",
}  # fmt: skip
_IN_WORD_BREAK_MARKER = "\0"
_IN_WORD_BREAK = re.compile(r"[-¬\xad\u2e17]?(?<!\s)\s*\0\s*")
_WHITESPACE = re.compile(r"\s+")


class _Block(NamedTuple):
    """The text between two block tags."""

    document: str
    columns: Columns
    fragments: list[str | Word]
    is_tokenized: bool
    is_sentence: bool


def matches_format(source: Source) -> bool:
    # A corpus may keep parts of its header in separate files, which have no text.
    is_header_part = "www.tei-c.org/ns/" in source.head[:1000] and has_element(source, "(listPerson|listOrg|taxonomy)")
    return is_header_part or has_element(source, r"(TEI|TEI\.2|teiCorpus)")


def read_sentences(source: Source) -> Iterator[Sentence]:
    language = source.options.language
    for are_tokenized, blocks in groupby(_iterate_blocks(source), lambda block: block.is_tokenized):
        if are_tokenized:
            for block in blocks:
                yield from _build_tokenized_sentences(source, block)
        else:
            yield from segment_passages(source, (_build_passage(block, language) for block in blocks))


def _build_passage(block: _Block, language: str) -> Passage:
    text = "".join(token.text for token in iterate_tokens(block.fragments, language))
    lines = filter(str.strip, _remove_in_word_breaks(text).split("\n"))
    return Passage(block.document, unwrap_lines(lines, language), block.columns)


def _build_tokenized_sentences(source: Source, block: _Block) -> Iterator[Sentence]:
    tokens: list[Token] = []
    last_texts: list[str] = []  # of the last two tokens that are not spaces
    for token in iterate_tokens(block.fragments, source.options.language):
        if token.text != " " and token.lemma is None:
            token = token._replace(text=_WHITESPACE.sub(" ", _remove_in_word_breaks(token.text)))
        if not block.is_sentence and (text := token.text.strip()):
            if is_sentence_end(last_texts, text):
                yield join_tokens(block.document, tokens, block.columns)
                tokens = []
            last_texts = [*last_texts[-1:], text]
        tokens.append(token)
        source.check_sentence_length(len(tokens))
    yield join_tokens(block.document, tokens, block.columns)


def _remove_in_word_breaks(text: str) -> str:
    return _IN_WORD_BREAK.sub("", text) if _IN_WORD_BREAK_MARKER in text else text


class _DocumentState:
    """The current document and its columns, according to the headers and turns read so far."""

    def __init__(self, source: Source) -> None:
        self.document = source.name
        self.columns = NO_COLUMNS
        self.is_parliamentary = False
        self._file_name = source.name
        self._text_name = source.name
        self._text_count = 0
        self._text_columns = NO_COLUMNS
        self._metadata = Element("metadata")
        self._participants = Participants()
        self._turn: Element | None = None

    def start_nested_text(self) -> None:
        self._text_count += 1
        self._text_name = f"{self._file_name}/{self._text_count}"
        self._text_columns = NO_COLUMNS
        self._metadata = Element("metadata")
        self.set_turn(None)

    def add_metadata(self, element: Element) -> None:
        self._metadata.append(element)
        self._participants.add_declarations(element)
        self._text_columns = extract_text_columns(self._metadata)
        # Parla-CLARIN and ParlaMint name the meeting in the title statement.
        self.is_parliamentary = self._metadata.find(".//titleStmt/meeting") is not None
        self.set_turn(None)

    def update_turn(self, open_elements: list[Element]) -> None:
        """Set the turn to the innermost of `open_elements` that is one, or that names a speaker."""
        turn = None
        for element in open_elements:
            if element.tag in _TURN_TAGS or "who" in element.attrib:
                turn = element
        if turn is not self._turn:
            self.set_turn(turn)

    def set_turn(self, turn: Element | None) -> None:
        self._turn = turn
        self.document = self._text_name
        self.columns = self._text_columns
        if turn is None:
            return
        columns = dict(self._text_columns)
        if turn.tag in _TURN_TAGS:
            columns.update(_extract_turn_attributes(turn))
        if speaker := " ".join(turn.get("who", "").replace("#", " ").split()):
            columns["speaker"] = speaker
            columns.update(self._participants.get_speaker_columns(speaker, columns.get("date", "")))
        if self.is_parliamentary and "id" in columns:
            self.document = f"{self._file_name}/{columns['id']}"
        self.columns = columns


def _extract_turn_attributes(turn: Element) -> dict[str, str]:
    columns = {}
    for name, value in turn.items():
        if name == XML_ID:
            columns["id"] = value
        elif value and name not in _IGNORED_TURN_ATTRIBUTES and not name.startswith("{"):
            columns[name] = value
    return columns


def _iterate_blocks(source: Source) -> Iterator[_Block]:
    state = _DocumentState(source)
    fragments: list[str | Word] = []
    has_words = False
    is_sentence = False
    for event, element, ancestors, fragment in _join_word_events(_iterate_text_events(source)):
        tag = element.tag
        if fragment:
            fragments.append(fragment)
        if isinstance(fragment, Word):
            has_words = True
        elif element.get("break") == "no":
            if event == "start":
                fragments.append(_IN_WORD_BREAK_MARKER)
        elif tag in _LINE_BREAK_TAGS:
            fragments.append("\n")
        elif tag in _NON_SPEECH_TAGS:
            fragments.append(" ")
        elif tag in _BLOCK_TAGS or (tag == "seg" and state.is_parliamentary and ancestors[-1].tag == "u"):
            is_agenda_header = state.is_parliamentary and tag == "head" and event == "end"
            is_blank = all(isinstance(fragment, str) and fragment.isspace() for fragment in fragments)
            if not (is_agenda_header or is_blank):
                are_tokenized = has_words and is_tokenized(fragments)
                yield _Block(state.document, state.columns, fragments, are_tokenized, is_sentence)
            fragments = []
            has_words = False
            is_sentence = tag == "s" and event == "start"
            state.update_turn([*ancestors, element] if event == "start" else ancestors)
            if event == "start" and tag in _DOCUMENT_TAGS and ancestors:
                state.start_nested_text()
        elif event == "end" and tag in _METADATA_TAGS:
            state.add_metadata(element)


def _join_word_events(
    events: Iterable[tuple[str, Element, list[Element], str]],
) -> Iterator[tuple[str, Element, list[Element], str | Word]]:
    """Yield `events`, with those inside each <w> or <pc> replaced by one Word at its end."""
    word_element = None
    word_text = ""
    parts: list[Element] = []
    for event, element, ancestors, text in events:
        if word_element is None:
            yield event, element, ancestors, text
            if element.tag in WORD_TAGS:
                word_element = element
                word_text = ""
                parts = []
            continue
        word_text += text
        if element is word_element:
            word_element = None
            yield event, element, ancestors, Word(" ".join(_remove_in_word_breaks(word_text).split()), element, parts)
        elif event == "start" and element.tag == "w":
            parts.append(element)
        elif event == "start" and element.tag in _LINE_BREAK_TAGS:
            word_text += _IN_WORD_BREAK_MARKER


def _iterate_text_events(source: Source) -> Iterator[tuple[str, Element, list[Element], str]]:
    """Yield (event, element, ancestors, preceding text) for each event that is not inside an excluded element."""
    ancestors: list[Element] = []
    previous_event = "start"
    previous_element = Element("")
    excluded_element: Element | None = None
    for event, element in iterate_events(source):
        is_in_choice = bool(ancestors) and ancestors[-1].tag == "choice"
        if excluded_element is not None or is_in_choice:
            text = ""
        elif previous_event == "start":
            text = previous_element.text or ""
        else:
            text = previous_element.tail or ""
        previous_event = event
        previous_element = element

        if event == "end":
            ancestors.pop()
            if excluded_element is element:
                excluded_element = None
        if excluded_element is None:
            yield event, element, ancestors, text.replace("\n", " ")
        if event == "start":
            ancestors.append(element)
            is_excluded = element.tag in _EXCLUDED_TAGS or (is_in_choice and element.tag in _UNCORRECTED_TAGS)
            if excluded_element is None and is_excluded:
                excluded_element = element
        elif ancestors and not (excluded_element is not None and _is_metadata(element, ancestors)):
            ancestors[-1].remove(element)  # bounds memory; metadata is kept until its columns are extracted


def _is_metadata(element: Element, ancestors: list[Element]) -> bool:
    """Return whether `element` is in a header, or in a list of <standOff>, which may also hold long annotations."""
    tags = {element.tag, *(ancestor.tag for ancestor in ancestors)}
    return "teiHeader" in tags or ("standOff" in tags and not tags.isdisjoint(_STAND_OFF_LIST_TAGS))
