"""Tagged text, as in the Brown corpus: one sentence per line, of word/TAG or word_TAG tokens."""

import re
from collections.abc import Callable, Iterator

from wordbreadth.corpus.io.source import Source
from wordbreadth.corpus.text.sentence import Sentence, Token, join_treebank_tokens
from wordbreadth.corpus.text.tagsets import choose_english_converter

_TOKEN_PATTERNS_BY_SEPARATOR = {
    "/": re.compile(r"[^/]+(/\d+)*/[^/\d<>]{1,15}\d?"),
    "_": re.compile(r".+_([^\w\s]+|[A-Z][^a-z_]{0,15})"),
}
_POSSESSIVE = re.compile(r"(.+?)('s|')")
_SENTENCE_END = re.compile(r"[.!?][/_]")
_SAMPLE_CHARACTERS = 2000


def matches_format(source: Source) -> bool:
    return _detect_separator(source) is not None


def read_sentences(source: Source) -> Iterator[Sentence]:
    separator = _detect_separator(source) or "/"
    has_one_word_per_line = all(len(line.split()) == 1 for line in source.get_first_lines(100))
    sample_words = source.head[:_SAMPLE_CHARACTERS].split()
    convert_tag = choose_english_converter(word.rpartition(separator)[2] for word in sample_words)
    tagged_words: list[str] = []
    for line in source.iterate_lines():
        tagged_words += line.split()
        source.check_sentence_length(len(tagged_words))
        if tagged_words and (not has_one_word_per_line or not line or _SENTENCE_END.match(line)):
            yield join_treebank_tokens(source.name, _parse_tokens(source, tagged_words, separator, convert_tag))
            tagged_words = []
    yield join_treebank_tokens(source.name, _parse_tokens(source, tagged_words, separator, convert_tag))


def _detect_separator(source: Source) -> str | None:
    """Return the character between word and tag, or None if the text is not tagged."""
    sample = source.head[:_SAMPLE_CHARACTERS]
    tokens = sample.split()
    threshold = 0.9 * len(tokens)
    for separator, pattern in _TOKEN_PATTERNS_BY_SEPARATOR.items():
        if sample.count(separator) > threshold and sum(1 for token in tokens if pattern.fullmatch(token)) > threshold:
            return separator
    return None


def _parse_tokens(
    source: Source, tagged_words: list[str], separator: str, convert_tag: Callable[[str], str]
) -> Iterator[Token]:
    is_english = source.options.language == "en"  # the tagsets of other languages are not supported
    for previous, tagged_word in zip(["", *tagged_words], tagged_words, strict=False):
        word, _, tag = tagged_word.rpartition(separator)
        if not (word and tag):
            raise source.make_error(f"expected word{separator}TAG, found {tagged_word[:40]!r}")
        if tagged_word == previous and word in (";", "?", "!"):  # Brown writes these twice
            continue
        if not is_english:
            yield Token(word)
        elif "$" in tag and (possessive := _POSSESSIVE.fullmatch(word)):
            yield Token(possessive[1], None, convert_tag(tag))
            yield Token(possessive[2], None, "OTHER")
        else:
            yield Token(word, None, convert_tag(tag))
