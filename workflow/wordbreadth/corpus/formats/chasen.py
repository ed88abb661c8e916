"""ChaSen's output, as in the JEITA corpus: rows of surface form, reading, lemma and part of speech, then EOS."""

import re
from collections.abc import Iterator

from wordbreadth.corpus.io.source import Source
from wordbreadth.corpus.text.sentence import Sentence, Token, is_word, join_tokens
from wordbreadth.corpus.text.tagsets import convert_japanese_tag

_TEXT_AFTER_FULL_STOP = re.compile(r"^。\t.*\n(?!EOS)\w", re.MULTILINE)
_LONG_SENTENCE_TOKENS = 200  # beyond this length, any EOS ends the sentence


def matches_format(source: Source) -> bool:
    return source.suffix == ".chasen" or ("\t名詞-" in source.head and "\nEOS\n" in source.head)


def read_sentences(source: Source) -> Iterator[Sentence]:
    # EOS ends a line of ChaSen's input. In JEITA, those lines are paragraphs, or fragments around ruby.
    eos_ends_sentence = not _TEXT_AFTER_FULL_STOP.search(source.head)
    tokens: list[Token] = []
    is_after_eos = True
    for line in source.iterate_lines():
        stripped_line = line.strip()
        if stripped_line == "EOS":
            is_after_eos = True
            continue
        if not stripped_line:
            continue
        row = line.split("\t")
        if len(row) < 4:
            raise source.make_error(f"expected 4 or more tab-separated columns, found {len(row)}")
        surface = row[0]
        previous = tokens[-1].text if tokens else ""

        if not is_after_eos:
            is_boundary = previous == "。" and (is_word(surface) or surface in "\u3000「『（")
        elif eos_ends_sentence or len(tokens) > _LONG_SENTENCE_TOKENS:
            is_boundary = True
        else:
            is_boundary = previous == "。" or surface in "\u3000「" or previous in "」』！？"

        if tokens and is_boundary:
            yield join_tokens(source.name, tokens)
            tokens = []
        elif (previous + surface).isascii() and previous.isalpha() and surface.isalpha():
            tokens.append(Token(" "))  # ChaSen drops the spaces between Latin-script words
        tokens.append(Token(surface, row[2] or None, convert_japanese_tag(row[3])))
        source.check_sentence_length(len(tokens))
        is_after_eos = False
    if not is_after_eos:
        raise source.make_error("the last sentence has no EOS; the file may be truncated")
    yield join_tokens(source.name, tokens)
