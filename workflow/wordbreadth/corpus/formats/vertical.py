"""One word per line, with an optional tag and lemma: CWB and Sketch Engine files, TreeTagger output, CoNLL 2003."""

import re
from collections.abc import Iterator

from wordbreadth.corpus.io.records import find_text_column
from wordbreadth.corpus.io.source import Source
from wordbreadth.corpus.io.tag_lines import DOCUMENT_TAGS, Tag, parse_tag
from wordbreadth.corpus.io.vertical_layout import (
    SAMPLE_LINE_COUNT,
    detect_layout,
    detect_separator,
    find_word_column,
    parse_row,
    split_token_rows,
)
from wordbreadth.corpus.text.scripts import UNSPACED_LANGUAGES
from wordbreadth.corpus.text.sentence import (
    SENTENCE_TERMINATORS,
    Columns,
    Sentence,
    Token,
    is_sentence_end,
    join_tokens,
    join_treebank_tokens,
)

_MAX_SPACES_PER_ROW = 6  # if the columns are separated by spaces
_SENTENCE_TAGS = ("s", "sentence")
_PARAGRAPH_TAGS = ("p", "paragraph", "seg", "head")
_TURN_TAGS = ("speech", "u", "sp")
_NON_SPEECH_TAGS = ("note", "stage", "desc")
_BOUNDARY_TAGS = {*_SENTENCE_TAGS, *_PARAGRAPH_TAGS, *_TURN_TAGS, *DOCUMENT_TAGS}
_GLUE = "<g/>"  # there is no space between the adjacent tokens
_SENTENCE_TAG_LINE = re.compile(r"^<(s|sentence)[ >]", re.MULTILINE)
_BLANK_LINE = re.compile(r"\S\n\n\S")
# The markup of COCA and COHA: a document id, a redacted word, a paragraph, a turn, a speaker or a stage direction.
_MARKER_TOKEN = re.compile(r"(?:@@|##)(?P<id>\d+)|-DOCSTART-|@|<p>|qwq|@[!(].+")
_MAX_LABEL_TOKENS = 12


def matches_format(source: Source) -> bool:
    if source.suffix in (".vrt", ".vert", ".conll"):
        return True
    lines = source.get_first_lines(SAMPLE_LINE_COUNT)
    if sum(map(_is_prose_line, lines[:20])) > 2:  # the fast path for plain text
        return False
    rows = split_token_rows(lines, detect_separator(lines))
    if len(rows) < 4 or source.suffix == ".csv" or find_text_column(source.options, rows[0]):
        return False
    word_column = find_word_column(rows)
    words = [row[word_column] for row in rows if word_column < len(row)]
    has_constant_width = sum(len(row) == len(rows[-2]) for row in rows) >= 0.9 * len(rows)
    has_single_words = sum(" " in word for word in words) <= 0.1 * len(rows)
    # A table of short cells, or a word list, has no punctuation rows.
    has_punctuation = sum(word in (*SENTENCE_TERMINATORS, ",") for word in words) >= 0.02 * len(rows)
    has_sentence_tags = any(line.startswith(("<s>", "<s ")) for line in lines)
    return has_constant_width and has_single_words and (has_punctuation or has_sentence_tags)


def read_sentences(source: Source) -> Iterator[Sentence]:
    layout = detect_layout(source)
    has_sentence_tags = _SENTENCE_TAG_LINE.search(source.head) is not None
    has_sentence_markers = has_sentence_tags or _BLANK_LINE.search(source.head) is not None
    state = _DocumentState(source, has_sentence_tags)
    builder = _SentenceBuilder(source, state)
    for line in source.iterate_lines():
        if line == _GLUE:
            builder.add_glue()
        elif tag := (parse_tag(line) if line.lstrip().startswith("<") else None):
            if tag.name == "g":
                builder.add_glue()
            elif tag.name in _BOUNDARY_TAGS:
                yield from builder.flush_sentence()
            state.apply_tag(tag)
        elif state.is_in_note:
            continue
        elif not line.strip() or line.startswith(("<?", "<!", "# ")):
            yield from builder.flush_sentence()
        else:
            tokens = parse_row(source, line, layout)
            text = tokens[0].text
            if marker := _MARKER_TOKEN.fullmatch(text):
                yield from builder.flush_before_marker(text)
                if marker["id"] or text == "-DOCSTART-":
                    state.start_document("", {"id": marker["id"]} if marker["id"] else {})
                continue
            if not has_sentence_markers and builder.is_complete_before(text):
                yield from builder.flush_sentence()
            builder.add_tokens(tokens)
    yield from builder.flush_sentence()


class _DocumentState:
    """The current document and its columns, according to the structural lines read so far."""

    def __init__(self, source: Source, has_sentence_tags: bool) -> None:
        self.document = source.name
        self.columns: Columns = {}
        self.is_in_note = False
        self._source = source
        self._has_sentence_tags = has_sentence_tags
        self._is_in_sentence = False
        self._attributes_by_open_tag: dict[str, dict[str, str]] = {}  # the outermost is first
        self._document_tag_name: str | None = None
        self._outer_document = source.name  # the document of the text outside any <speech>

    def start_document(self, tag_name: str, attributes: dict[str, str]) -> None:
        self.document = self._outer_document = self._make_document_name(attributes)
        self._open_element(tag_name, attributes)

    def apply_tag(self, tag: Tag) -> None:
        if tag.name in _SENTENCE_TAGS:
            self._is_in_sentence = tag.is_opening
        elif tag.name in _NON_SPEECH_TAGS:
            if tag.is_opening or tag.is_closing:
                self.is_in_note = tag.is_opening
        elif tag.is_closing:
            self._close_element(tag.name)
            return
        if not tag.is_opening:
            return

        if tag.name in DOCUMENT_TAGS or tag.name in _TURN_TAGS:
            self.is_in_note = False  # in case a note is never closed
        attributes = tag.attributes
        if tag.name in DOCUMENT_TAGS and self._document_tag_name in (None, tag.name):
            self._document_tag_name = tag.name
            self.start_document(tag.name, attributes)
        elif self._has_columns(tag):
            if tag.name == "speech":
                self.document = self._make_document_name(attributes)
            self._open_element(tag.name, {_rename_attribute(name): value for name, value in attributes.items()})
        elif speaker := attributes.get("who") or attributes.get("speaker"):
            self._open_element(tag.name, {"speaker": speaker})
        elif tag.name in self._attributes_by_open_tag:
            self._close_element(tag.name)

    def _has_columns(self, tag: Tag) -> bool:
        """Return whether `tag` starts a document, a turn, or another unit that is larger than a paragraph."""
        if tag.name in DOCUMENT_TAGS or tag.name in _TURN_TAGS:
            return True
        is_above_sentence = self._has_sentence_tags and not self._is_in_sentence
        return is_above_sentence and tag.name not in _PARAGRAPH_TAGS and tag.name not in _NON_SPEECH_TAGS

    def _make_document_name(self, attributes: dict[str, str]) -> str:
        return f"{self._source.name}/{attributes.get('id', self._source.line_number)}"

    def _open_element(self, tag_name: str, attributes: dict[str, str]) -> None:
        self._remove_element(tag_name)  # it may not have been closed
        self._attributes_by_open_tag[tag_name] = attributes
        self._update_columns()

    def _close_element(self, tag_name: str) -> None:
        if tag_name in self._attributes_by_open_tag:
            self._remove_element(tag_name)
            self._update_columns()
        if tag_name == "speech":
            self.document = self._outer_document

    def _remove_element(self, tag_name: str) -> None:
        """Remove an open element. Only a document also ends those inside it: pages and turns may overlap."""
        if tag_name != self._document_tag_name:
            self._attributes_by_open_tag.pop(tag_name, None)
        while tag_name in self._attributes_by_open_tag:
            self._attributes_by_open_tag.popitem()

    def _update_columns(self) -> None:
        """Merge the attributes of the open elements. If names collide, one gets its tag as a prefix, as in text_id."""
        open_elements = list(self._attributes_by_open_tag.items())
        # The attributes of the document keep their names.
        document_tag_name = "speech" if "speech" in self._attributes_by_open_tag else self._document_tag_name
        open_elements.sort(key=lambda element: element[0] != document_tag_name)
        columns: dict[str, str] = {}
        for tag_name, attributes in open_elements:
            for name, value in attributes.items():
                columns[f"{tag_name}_{name}" if name in columns else name] = value
        self.columns = columns


def _rename_attribute(name: str) -> str:
    return "speaker" if name == "who" else name


class _SentenceBuilder:
    """Collects the tokens of one sentence at a time."""

    def __init__(self, source: Source, state: _DocumentState) -> None:
        self._source = source
        self._state = state
        self._is_unspaced = source.options.language in UNSPACED_LANGUAGES
        self._has_glue = _GLUE in source.head
        self._tokens: list[Token] = []
        self._glued_indices: set[int] = set()
        self._is_after_label = False
        self._document = state.document
        self._columns = state.columns

    def add_tokens(self, tokens: list[Token]) -> None:
        if not self._tokens:
            self._document = self._state.document
            self._columns = self._state.columns
        if self._is_after_label and tokens[0].text == ":":
            self._is_after_label = False
            if len(self._tokens) <= _MAX_LABEL_TOKENS and not any(map(_has_lowercase, self._tokens)):
                self._tokens = []  # the rest of a speaker label, as in "@!REED , HOST :"
                return
        self._tokens += tokens
        self._source.check_sentence_length(len(self._tokens))

    def add_glue(self) -> None:
        self._has_glue = True
        self._glued_indices.add(len(self._tokens))

    def is_complete_before(self, next_text: str) -> bool:
        return is_sentence_end([token.text for token in self._tokens[-2:]], next_text)

    def flush_before_marker(self, marker: str) -> Iterator[Sentence]:
        """Yield the current sentence, unless it is the forename before a speaker's surname, as in "ANN @!REED"."""
        if marker.startswith("@!"):
            name_start = len(self._tokens)
            while name_start and self._tokens[name_start - 1].text.isupper():
                name_start -= 1
            if not name_start or self._tokens[name_start - 1].text in SENTENCE_TERMINATORS:
                del self._tokens[name_start:]
        yield from self.flush_sentence()
        self._is_after_label = marker.startswith(("@!", "@("))

    def flush_sentence(self) -> Iterator[Sentence]:
        """Yield the current sentence, if it has any tokens, and start a new one."""
        if self._tokens:
            yield self._join_tokens()
        self._tokens = []
        self._glued_indices.clear()
        self._is_after_label = False

    def _join_tokens(self) -> Sentence:
        if self._is_unspaced:
            return join_tokens(self._document, self._tokens, self._columns)
        if not self._has_glue:
            return join_treebank_tokens(self._document, self._tokens, self._columns)
        spaced_tokens = []
        for index, token in enumerate(self._tokens):
            spaced_tokens.append(token if index in self._glued_indices else Token(f" {token.text}", *token[1:]))
        return join_tokens(self._document, spaced_tokens, self._columns)


def _is_prose_line(line: str) -> bool:
    return line.count(" ") > _MAX_SPACES_PER_ROW and line[0] not in "<#" and "\t" not in line


def _has_lowercase(token: Token) -> bool:
    return token.text != token.text.upper()
