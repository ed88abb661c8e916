"""Split running text into sentences and words."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import accumulate, chain, pairwise

import regex
import sentencex

from wordbreadth.config.options import AUTO
from wordbreadth.corpus.io.source import Source
from wordbreadth.corpus.io.unsupported import check_news_export
from wordbreadth.corpus.text.abbreviations import get_abbreviations, merge_at_abbreviations
from wordbreadth.corpus.text.cleaning import clean_paragraph
from wordbreadth.corpus.text.japanese import expand_repeat_marks, tokenize_japanese
from wordbreadth.corpus.text.langid import classify_language
from wordbreadth.corpus.text.scripts import UNSPACED_LANGUAGES, compile_foreign_script_pattern
from wordbreadth.corpus.text.sentence import NO_COLUMNS, Columns, Passage, Sentence, is_word, normalize_word
from wordbreadth.corpus.text.speakers import split_turns
from wordbreadth.errors import ScriptMismatchError

MAX_UNSPLIT_CHARACTERS = 10_000
_FOREIGN_SAMPLE_CHARACTERS = 1000

# An apostrophe is inside a word (won't, aujourd'hui, м'ясо) unless there is a clitic on one side (bank's, l'eau).
_NOT_AFTER_ELISION = r"(?:(?<!\b[cdjlmnst].)|(?=t\b))(?<!\bqu.)(?<!jusqu.)(?<!lorsqu.)(?<!puisqu.)(?<!quoiqu.)"
_INNER_APOSTROPHE = rf"['’](?i:{_NOT_AFTER_ELISION}(?!(?:s|d|m|ll|re|ve|em)\b))"
_NEGATION_APOSTROPHE = r"(?<=[nN])['’](?=[tT]\b)"
# In these languages, any word may be elided, or take a suffix after an apostrophe.
_LANGUAGES_SPLIT_AT_APOSTROPHE = ("it", "ca", "oc", "co", "mt", "cy", "tr", "az")
_ASCII_ALPHANUMERIC_WORD = re.compile("([A-Za-z0-9]+)")
_LETTER_RUN = r"[\p{L}\p{N}][\p{L}\p{N}\p{M}\u200c\u200d]*"

WordTokenizer = Callable[[str, str, Columns], Sentence]  # takes a document name, a sentence's text and its columns


def segment_passages(source: Source, passages: Iterable[Passage]) -> Iterator[Sentence]:
    """Yield the tokenized sentences of `passages`. At the end, raise if the script does not match the language."""
    language = source.options.language
    splitter_language = "en" if language == AUTO else language
    tokenize_sentence = _get_word_tokenizer(language)
    foreign_script = compile_foreign_script_pattern(language)
    character_count = 0
    foreign_character_count = 0
    foreign_sample = ""
    for document, paragraphs, columns in _apply_text_structure(source, passages):
        for raw_paragraph in paragraphs:
            for paragraph in clean_paragraph(raw_paragraph):
                character_count += len(paragraph)
                if foreign_script and not paragraph.isascii() and (foreign_runs := foreign_script.findall(paragraph)):
                    foreign_character_count += sum(map(len, foreign_runs))
                    if len(foreign_sample) <= _FOREIGN_SAMPLE_CHARACTERS:
                        foreign_sample += f" {paragraph}"
                if language == "ja":
                    paragraph = expand_repeat_marks(paragraph)
                for text in _split_sentences(paragraph, splitter_language):
                    yield tokenize_sentence(document, text, columns)
    if foreign_character_count > character_count / 2:
        detected_language, _ = classify_language(foreign_sample)
        raise ScriptMismatchError(
            f"{source.path}: the text is in another script ({detected_language}), but the language is '{language}'; "
            "set `language`"
        )


def split_words(text: str, language: str) -> list[str]:
    """Return the normalized words of a query phrase, tokenized like corpus text."""
    tokenize_sentence = _get_word_tokenizer(language)
    sentence = tokenize_sentence("", " ".join(clean_paragraph(text)), NO_COLUMNS)
    return [normalize_word(form, language) for form in sentence.forms]


def _apply_text_structure(source: Source, passages: Iterable[Passage]) -> Iterator[Passage]:
    """Yield `passages`, acting on the structure that is written in their text: a database's fields, and speakers."""
    requested_format = source.options.format
    for passage in passages:
        if requested_format == AUTO and passage.document == source.name and not passage.columns:
            passage = passage._replace(paragraphs=check_news_export(source, passage.paragraphs))
        is_one_paragraph = isinstance(passage.paragraphs, list) and len(passage.paragraphs) == 1  # the fast path
        if requested_format == "text" or is_one_paragraph:
            yield passage
        else:
            yield from split_turns(passage)


def _split_sentences(paragraph: str, language: str) -> Iterable[str]:
    segments = sentencex.segment(language, paragraph)
    if abbreviations := get_abbreviations(language):
        segments = merge_at_abbreviations(segments, abbreviations)
    if "」" in paragraph or "』" in paragraph:
        segments = _merge_quotations(segments)
    sentences = filter(None, map(str.strip, segments))
    if len(paragraph) > MAX_UNSPLIT_CHARACTERS:
        return chain.from_iterable(map(_split_long_sentence, sentences))
    return sentences


def _merge_quotations(segments: list[str]) -> list[str]:
    """Merge each Japanese quotation with the clause that quotes it: 「行く。」と言った。 is one sentence."""
    sentences: list[str] = []
    for segment in segments:
        if sentences and sentences[-1].endswith(("」", "』")) and segment.startswith(("と", "って")):
            sentences[-1] += segment
        else:
            sentences.append(segment)
    return sentences


def _split_long_sentence(text: str) -> Iterator[str]:
    """Yield all of `text` in parts of at most MAX_UNSPLIT_CHARACTERS, split at spaces where possible."""
    start = 0
    while start < len(text):
        end = start + MAX_UNSPLIT_CHARACTERS
        if end < len(text):
            last_space = text.rfind(" ", start, end)
            if last_space >= 0:
                end = last_space + 1
        yield text[start:end].rstrip()
        start = end


@cache
def _get_word_tokenizer(language: str) -> WordTokenizer:
    if language == "ja":
        return tokenize_japanese
    if language in UNSPACED_LANGUAGES:
        return partial(_tokenize_with_icu, language)
    apostrophe = _NEGATION_APOSTROPHE if language in _LANGUAGES_SPLIT_AT_APOSTROPHE else _INNER_APOSTROPHE
    ascii_word = re.compile(rf"([A-Za-z0-9]+(?:{apostrophe}[A-Za-z]+)*)")
    # Catalan l·l, Hebrew abbreviation marks and Uzbek o‘ are also inside words.
    connector = rf"(?:{apostrophe}|·(?<=[lL].)|[׳״]|‘(?<=[ogOG].))"
    unicode_word = regex.compile(rf"({_LETTER_RUN}(?:{connector}(?=\p{{L}}){_LETTER_RUN})*)")

    def tokenize_with_regex(document: str, text: str, columns: Columns) -> Sentence:
        # Use the simplest pattern that applies, because it is the fastest.
        if not text.isascii():
            parts = unicode_word.split(text)
        elif "'" in text:
            parts = ascii_word.split(text)
        else:
            parts = _ASCII_ALPHANUMERIC_WORD.split(text)
        # The parts alternate between separators and words, so the offsets alternate between starts and ends.
        offsets = list(accumulate(map(len, parts)))
        return Sentence(document, text, offsets[:-1:2], offsets[1::2], parts[1::2], None, None, None, columns)

    return tokenize_with_regex


def _tokenize_with_icu(language: str, document: str, text: str, columns: Columns) -> Sentence:
    from icu4py.breakers import WordBreaker

    # ICU's own offsets count UTF-16 code units.
    offsets = accumulate(map(len, WordBreaker(text, language)), initial=0)
    spans = [(start, end) for start, end in pairwise(offsets) if is_word(text[start:end])]
    starts = [start for start, _ in spans]
    ends = [end for _, end in spans]
    forms = [text[start:end] for start, end in spans]
    return Sentence(document, text, starts, ends, forms, columns=columns)
