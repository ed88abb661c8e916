"""The types that readers yield, word normalization, and detokenization of annotated tokens."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from wordbreadth.config.options import AUTO

_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_NO_SPACE_BEFORE = re.compile(r"[.,;:!?%)\]}]+|''|n't|'(s|re|ve|ll|d|m)?", re.IGNORECASE)
SENTENCE_TERMINATORS = (".", "!", "?", "。", "！", "？")
_CLOSING_PUNCTUATION = (*SENTENCE_TERMINATORS, "''", ")", "”", "’", "»", "」")
_NO_SPACE_AFTER = {"``", "(", "[", "{", "`", "$"}
# Joiners, variation selectors, tatweel, the optional vowels of Arabic and Hebrew, and Cyrillic stress marks.
_IGNORABLE_MARK = re.compile(
    "[\xad\u200b-\u200d\u2060\ufe00-\ufe0f\U000e0100-\U000e01ef\u0640\u064b-\u0652\u0670"
    "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7]|(?<=[аеёиоуыэюяіїє])\u0301+|(?<=i)\u0307+"
)
_SUPERSCRIPT_E = re.compile("(?<=[aou])\u0364")  # the umlaut of Fraktur
_NORMALIZED_WORD = re.compile("[0-9a-zà-ÿа-яぁ-ゖァ-ー一-鿿]*")  # the fast path, which most words take
_APOSTROPHE_TABLE = str.maketrans("’‘ʼʻ", "''''")
_DOTLESS_I_TABLE = str.maketrans("Iİ", "ıi")
_ARABIC_KEYBOARD_TABLE = str.maketrans("يك", "یک")
_TRANSLATION_TABLES = {
    "tr": _DOTLESS_I_TABLE,
    "az": _DOTLESS_I_TABLE,
    "fa": _ARABIC_KEYBOARD_TABLE,
    "ur": _ARABIC_KEYBOARD_TABLE,
    "ro": str.maketrans("şţŞŢ", "șțȘȚ"),
}

Columns = Mapping[str, str]
NO_COLUMNS: Columns = MappingProxyType({})


class Sentence(NamedTuple):
    """A sentence as written. The sequences have one entry per word; punctuation is not a word."""

    document: str
    text: str
    starts: Sequence[int]
    ends: Sequence[int]
    forms: Sequence[str]
    lemmas: Sequence[str | None] | None = None
    tags: Sequence[str | None] | None = None
    senses: Sequence[str | None] | None = None
    columns: Columns = NO_COLUMNS  # metadata, from a table's row or a format's header


class Passage(NamedTuple):
    """Running text with one document and one set of columns."""

    document: str
    paragraphs: Iterable[str]
    columns: Columns = NO_COLUMNS


class Token(NamedTuple):
    text: str
    lemma: str | None = None
    tag: str | None = None
    sense: str | None = None
    form: str | None = None  # set if the word is not a substring of the text, like "de" in French "du"
    shares_previous_span: bool = False


def is_word(text: str) -> bool:
    """Return whether `text` contains a letter or a digit."""
    return _LETTER_OR_DIGIT.search(text) is not None


def normalize_word(word: str, language: str = AUTO) -> str:
    """Return the spelling under which a word is counted and looked up."""
    word = unicodedata.normalize("NFKC", word)
    if language in _TRANSLATION_TABLES:
        word = word.translate(_TRANSLATION_TABLES[language])
    word = word.lower()
    if _NORMALIZED_WORD.fullmatch(word):
        return word
    # Repeat until stable: removing one mark may let another combine, or move it next to a letter.
    while not word.isascii():
        stripped_word = _SUPERSCRIPT_E.sub("\u0308", _IGNORABLE_MARK.sub("", word))
        stripped_word = unicodedata.normalize("NFKC", stripped_word)
        if stripped_word == word:
            break
        word = stripped_word
    word = word.translate(_APOSTROPHE_TABLE)
    return " ".join(word.split())


def is_sentence_end(last_texts: Sequence[str], next_text: str) -> bool:
    """Return whether a sentence ends between its last two tokens, `last_texts`, and the token `next_text`."""
    if not last_texts or last_texts[-1] not in _CLOSING_PUNCTUATION or next_text in _CLOSING_PUNCTUATION:
        return False
    return any(text in SENTENCE_TERMINATORS for text in last_texts)


def join_tokens(document: str, tokens: Iterable[Token], columns: Columns = NO_COLUMNS) -> Sentence:
    """Return the sentence made by concatenating `tokens`, whose texts include their own whitespace."""
    parts = []
    words = []
    position = start = end = 0
    for token in tokens:
        text = unicodedata.normalize("NFC", token.text)
        if not position:
            text = text.lstrip()
        surface = text.strip()
        if not token.shares_previous_span:
            start = position + text.find(surface)
            end = start + len(surface)
            position += len(text)
            parts.append(text)
        if is_word(surface) and end > start:
            words.append((start, end, token.form or surface, token.lemma, token.tag, token.sense))
    text = "".join(parts).rstrip()
    if not words:
        return Sentence(document, text, (), (), (), (), (), (), columns)
    starts, ends, forms, lemmas, tags, senses = zip(*words, strict=True)
    return Sentence(document, text, starts, ends, forms, lemmas, tags, senses, columns)


def join_treebank_tokens(document: str, tokens: Iterable[Token], columns: Columns = NO_COLUMNS) -> Sentence:
    """Return the sentence of `tokens`, restoring the spaces and quotation marks that treebank tokenization changed."""
    spaced_tokens = []
    omit_space = True
    for token in tokens:
        text = '"' if token.text in ("``", "''") else token.text
        if not (omit_space or _NO_SPACE_BEFORE.fullmatch(token.text)):
            text = " " + text
        omit_space = token.text in _NO_SPACE_AFTER
        spaced_tokens.append(Token(text, *token[1:]))
    return join_tokens(document, spaced_tokens, columns)
