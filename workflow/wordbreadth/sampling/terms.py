"""Terms as users type them: a word, a phrase, alternatives, wildcards, and any of these minus a phrase."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordbreadth.corpus.text.scripts import UNSPACED_LANGUAGES
from wordbreadth.corpus.text.segment import split_words
from wordbreadth.corpus.text.sentence import is_word, normalize_word
from wordbreadth.errors import InputError
from wordbreadth.sampling.stored_corpus import SentenceBlock

MAX_TERM_LENGTH = 2000
_MAX_WILDCARDS = 4
_QUOTES = '"“”„«»「」'
_EXCLUSION = re.compile(rf"\s[-−–]([{_QUOTES}][^{_QUOTES}]+[{_QUOTES}]|'[^']+'|\S+)")
_WILDCARD = re.compile(r"([*?])")
_WILDCARD_REGEXES = {"*": r"[^\t]*", "?": r"[^\t]"}
_UNSPACED_WILDCARD_REGEXES = {"*": r"[^\t]*", "?": r"\t?[^\t]\t?"}
_WILDCARD_PLACEHOLDERS = {"*": "qzxq", "?": "jzxj"}  # letters that keep a wildcard in its word while a phrase is split
_WORD_SEPARATOR_REGEX = r"[\t '.&/-]+"  # a tagged corpus may hold "well-known" or "New York" as one word
_PUNCTUATION = re.compile(r"[^\w\s'’*\u2010\u2011\u2e17-]")

type WordRange = tuple[int, int]  # a start and a stop in a block's flat array of words
type JoinedSentences = dict[str, pa.Array]  # for `form` or `lemma`: each sentence's words, with a tab around each


@dataclass(frozen=True)
class _Pattern:
    text: str
    regex: str  # over joined sentences; valid in Python and in RE2

    def find_matches(self, block: SentenceBlock, sentences: pa.Array) -> Iterator[WordRange]:
        has_match = pc.match_substring_regex(sentences, rf"\t(?:{self.regex})\t").fill_null(False)
        regex = re.compile(rf"(?<=\t)(?:{self.regex})(?=\t)")
        punctuation = _PUNCTUATION.findall(_WILDCARD.sub("", self.text))
        for row in np.flatnonzero(has_match.to_numpy(zero_copy_only=False) & block.is_counted).tolist():
            sentence = sentences[row].as_py()
            start = block.word_offsets[row] - 1
            scanned_length = 0
            for match in regex.finditer(sentence):
                start += sentence.count("\t", scanned_length, match.start())
                scanned_length = match.start()
                stop = start + match[0].count("\t") + 1
                is_exact_word = stop - start == 1 and (not punctuation or match[0] == self.text)
                if is_exact_word or self._has_same_punctuation(block, row, (start, stop), punctuation):
                    yield start, stop

    def _has_same_punctuation(self, block: SentenceBlock, row: int, words: WordRange, punctuation: list[str]) -> bool:
        """Punctuation is not among a sentence's words, yet "health, care" is no phrase, nor "C" a use of "C++"."""
        stripped = self.text.strip("".join(punctuation))
        prefix_length = self.text.find(stripped)
        suffix_length = len(self.text) - len(stripped) - prefix_length
        start = block.flatten_column("start")[words[0]].as_py() - prefix_length
        end = block.flatten_column("end")[words[1] - 1].as_py() + suffix_length
        matched_text = block.table["text"][row].as_py()[max(start, 0) : end]
        return _PUNCTUATION.findall(normalize_word(matched_text)) == punctuation


@dataclass(frozen=True)
class Term:
    """Without `patterns`, a term is the single word `name`."""

    name: str
    patterns: tuple[_Pattern, ...] = ()
    exclusions: tuple[_Pattern, ...] = ()

    def find_matches(self, block: SentenceBlock, unit: str, sentences: JoinedSentences) -> list[WordRange]:
        """Return the matches that overlap no exclusion. Of overlapping matches, the first and longest counts."""
        used_words: set[int] = set()
        for start, stop in _find_all_matches(self.exclusions, block, unit, sentences):
            used_words.update(range(start, stop))
        candidates = _find_all_matches(self.patterns, block, unit, sentences)
        matches = []
        for start, stop in sorted(candidates, key=lambda match: (match[0], -match[1])):
            if used_words.isdisjoint(range(start, stop)):
                used_words.update(range(start, stop))
                matches.append((start, stop))
        return matches


def join_sentences(block: SentenceBlock, unit: str) -> JoinedSentences:
    """Return the strings that patterns are matched against."""
    sentences = {}
    for column in dict.fromkeys([unit, "form"]):
        joined = pc.binary_join(block.table[column].chunk(0), "\t")
        sentences[column] = pc.binary_join_element_wise("", joined, "", "\t")
    return sentences


def parse_term(text: str, language: str) -> Term:
    if len(text) > MAX_TERM_LENGTH:
        raise InputError(f"a term has {len(text):,} characters; expected at most {MAX_TERM_LENGTH:,}")
    name = normalize_word(text, language)
    if not name:
        raise InputError("a term cannot be blank")
    if language not in UNSPACED_LANGUAGES and split_words(name, language) == [name]:
        return Term(name)
    exclusions = [exclusion.strip("'") for exclusion in _EXCLUSION.findall(name)]
    return Term(name, _parse_patterns([_EXCLUSION.sub("", name)], language), _parse_patterns(exclusions, language))


def _find_all_matches(
    patterns: tuple[_Pattern, ...], block: SentenceBlock, unit: str, sentences: JoinedSentences
) -> Iterator[WordRange]:
    for pattern in patterns:
        for column, joined in sentences.items():
            for start, stop in pattern.find_matches(block, joined):
                # When counting by lemma, a phrase is also matched as it is written: few would type "unite state".
                if column == unit or stop - start > 1:
                    yield start, stop


def _parse_patterns(parts: list[str], language: str) -> tuple[_Pattern, ...]:
    alternatives = [alternative.strip(_QUOTES + " ") for part in parts for alternative in part.split("|")]
    for alternative in alternatives:
        if not alternative or (_WILDCARD.search(alternative) and not is_word(alternative)):
            raise InputError(f"the term {'|'.join(parts)!r} has an alternative with no letters")
        if alternative.count("*") > _MAX_WILDCARDS:
            raise InputError(f"{alternative!r} has more than the limit of {_MAX_WILDCARDS} wildcards (`*`)")
    return tuple(_Pattern(alternative, _build_regex(alternative, language)) for alternative in alternatives)


def _build_regex(text: str, language: str) -> str:
    """Match `text` as several words, or as one."""
    if language in UNSPACED_LANGUAGES:
        # The corpus's dictionary may have split the term anywhere, as 図書館 into 図書 and 館.
        parts = _WILDCARD.split(text)
        split_regex = "".join(_UNSPACED_WILDCARD_REGEXES.get(part) or _allow_word_boundaries(part) for part in parts)
    else:
        split_regex = _WORD_SEPARATOR_REGEX.join(map(_translate_wildcards, _split_wildcard_words(text, language)))
    return "|".join(dict.fromkeys(filter(None, [split_regex, _translate_wildcards(text)])))


def _allow_word_boundaries(text: str) -> str:
    return r"\t?".join(map(_escape_regex, filter(is_word, text)))


def _split_wildcard_words(text: str, language: str) -> list[str]:
    """Return the normalized words of `text`, in which a wildcard counts as a letter."""
    words = split_words(text.translate(str.maketrans(_WILDCARD_PLACEHOLDERS)), language)
    for wildcard, placeholder in _WILDCARD_PLACEHOLDERS.items():
        words = [word.replace(placeholder, wildcard) for word in words]
    return words


def _translate_wildcards(text: str) -> str:
    return "".join(_WILDCARD_REGEXES.get(part) or _escape_regex(part) for part in _WILDCARD.split(text))


def _escape_regex(text: str) -> str:
    """Unlike `re.escape`, this escapes only what RE2 allows to be escaped."""
    return re.sub(r"([\\.^$+?()\[\]{}|])", r"\\\1", text)
