"""Find the word, lemma and tag columns of a file with one word per line, and parse its rows into tokens."""

import html
import re
from collections.abc import Callable
from typing import NamedTuple

from wordbreadth.corpus.io.source import Source
from wordbreadth.corpus.text.sentence import Token, is_word
from wordbreadth.corpus.text.tagsets import UNIVERSAL_TAGS, choose_english_converter, convert_english_tag

SAMPLE_LINE_COUNT = 500

_DECLARED_COLUMNS = re.compile(r"<!-- #vrt positional-attributes: (.*?) ?-->")  # written by CWB and Korp
_LEMMA_POS_SUFFIX = re.compile(r"(?<=.)-[a-z]$")
_MISSING_LEMMAS = ("", "_", "<unknown>", "@card@")


class Layout(NamedTuple):
    separator: str | None  # None for any whitespace
    word_column: int = 0
    norm_column: int | None = None  # the normalized word
    lemma_column: int | None = None
    tag_column: int | None = None
    convert_tag: Callable[[str], str] = convert_english_tag


def detect_separator(lines: list[str]) -> str | None:
    return "\t" if any("\t" in line for line in lines) else None


def split_token_rows(lines: list[str], separator: str | None) -> list[list[str]]:
    return [line.strip(" ").split(separator) for line in lines if not line.lstrip().startswith(("<", "# "))]


def find_word_column(rows: list[list[str]]) -> int:
    """Return the index of the first column that is not a row number."""
    for column in range(len(rows[-1])):
        if not all(row[column].isdecimal() for row in rows[1:] if column < len(row)):
            return column
    return 0


def detect_layout(source: Source) -> Layout:
    """Return the columns that the file declares, or else those that its first rows show."""
    lines = source.get_first_lines(SAMPLE_LINE_COUNT)
    separator = detect_separator(lines)
    rows = split_token_rows(lines, separator)
    if not rows:
        return Layout(separator)
    declaration = _DECLARED_COLUMNS.search("\n".join(lines))
    declared_names = declaration[1].replace("/", "").split() if declaration else []  # a slash marks a set of values
    declared_columns = {name: index for index, name in enumerate(declared_names)}
    word_column = declared_columns.get("word", find_word_column(rows))
    word_rows = [row for row in rows if is_word(_get_cell(row, word_column))]
    words = [row[word_column].lower() for row in word_rows]

    word_like_columns = {}
    tag_column = None
    for column in range(word_column + 1, max(map(len, word_rows), default=0)):
        cells = [_get_cell(row, column) for row in word_rows]
        if _is_word_like(cells, words):
            word_like_columns[column] = [_parse_lemma(cell.lower()) for cell in cells]
        elif tag_column is None and _is_known_tagset(cells, source.options.language):
            tag_column = column

    def score_lemma_column(column: int) -> tuple[int, bool]:
        # Lemmas merge word forms, so they have fewer unique values than a lowercased or normalized word.
        cells = word_like_columns[column]
        return len(set(cells)), cells == words

    if "lemma" in declared_columns:
        lemma_column: int | None = declared_columns["lemma"]
    else:
        lemma_column = min(word_like_columns, key=score_lemma_column, default=None)
    norm_column = next((column for column in word_like_columns if lemma_column and column < lemma_column), None)
    convert_tag = choose_english_converter(_get_cell(row, tag_column) for row in word_rows)
    return Layout(separator, word_column, norm_column, lemma_column, tag_column, convert_tag)


def parse_row(source: Source, line: str, layout: Layout) -> list[Token]:
    """Return one token or, for a contraction such as French "du", one for each syntactic word, with the same span."""
    row = line.strip(" ").split(layout.separator)
    if len(row) <= layout.word_column:
        raise source.make_error(f"expected a word in column {layout.word_column + 1}, found {len(row)} columns")
    word = row[layout.word_column]
    lemma = _get_cell(row, layout.lemma_column)
    tag = _get_cell(row, layout.tag_column)
    if "&" in word and ";" in word:
        word = html.unescape(word)
        lemma = html.unescape(lemma)
    if "|" in lemma and "|" not in word:
        # ParlaMint separates the words of a contraction by pipes, in every column but the first.
        forms, lemmas, tags = _get_cell(row, layout.norm_column).split("|"), lemma.split("|"), tag.split("|")
        if len(forms) == len(lemmas) == len(tags):
            return [
                Token(word, lemmas[index], layout.convert_tag(tags[index]), form=form, shares_previous_span=index > 0)
                for index, form in enumerate(forms)
            ]
    return [Token(word, _parse_lemma(lemma), layout.convert_tag(tag) if tag else None)]


def _get_cell(row: list[str], column: int | None) -> str:
    return row[column] if column is not None and column < len(row) else ""


def _parse_lemma(cell: str) -> str | None:
    if cell in _MISSING_LEMMAS:
        return None
    # Korp puts pipes around alternatives, and Sketch Engine appends a part of speech, as in bank-n.
    if "|" in cell:
        cell = cell.strip("|").partition("|")[0]
    return _LEMMA_POS_SUFFIX.sub("", cell) if "-" in cell else cell


def _is_word_like(cells: list[str], words: list[str]) -> bool:
    """Return whether at least half of `cells` start with the same two letters as their lowercased `words`."""
    match_count = sum(cell.strip("|")[:2].lower() == word[:2] for cell, word in zip(cells, words, strict=True))
    return match_count >= 0.5 * len(words)


def _is_known_tagset(cells: list[str], language: str) -> bool:
    if language == "en" and any(cell.upper().startswith("NN") for cell in cells):
        return True
    # Other tagsets share names such as ADJ, ADV and NUM with the universal one, but not NOUN and VERB.
    unique_tags = set(cells)
    return not unique_tags.isdisjoint(("NOUN", "VERB")) and len(unique_tags & UNIVERSAL_TAGS) > 1
