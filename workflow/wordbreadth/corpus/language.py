"""Detect the language of a corpus."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from wordbreadth.config.options import AUTO, ReadOptions
from wordbreadth.corpus.text.langid import classify_language
from wordbreadth.corpus.text.scripts import is_foreign_script
from wordbreadth.errors import InputError
from wordbreadth.storage.digests import compute_digest
from wordbreadth.storage.memos import read_memo, write_memo
from wordbreadth.storage.versions import VERSIONS

UNDETERMINED = "und"  # ISO 639-2
_SAMPLE_FILE_COUNT = 12
SAMPLE_CHARACTERS = 24_000
_MAX_FILES_TRIED = 20 * _SAMPLE_FILE_COUNT
_MIN_PROBABILITY = 0.3


def detect_language(root: Path, files: Sequence[Path], options: ReadOptions) -> str:
    """Return the ISO code of the language of a sample of `files`."""
    return detect_text_language(" ".join(_sample_texts(root, files, options.model_copy(update={"language": AUTO}))))


def detect_text_language(text: str) -> str:
    """Return the ISO code of the language of `text`. Ambiguous ASCII text is treated as English."""
    # Loading the classifier takes half a second, which every command and every start of Snakemake would repeat.
    memo_key = compute_digest(text, VERSIONS["tokenize"])
    language = read_memo("languages", memo_key)
    if language is None:
        language = _choose_language(text)
        write_memo("languages", memo_key, language)
    return language


def _choose_language(text: str) -> str:
    language, probability = classify_language(text)
    # ASCII text defaults to English. With other letters, even a low-probability result is better than English.
    non_ascii_count = sum(character.isalpha() and not character.isascii() for character in text)
    has_non_ascii_letters = non_ascii_count > max(len(text) / 50, 2)
    if probability < _MIN_PROBABILITY and not has_non_ascii_letters:
        return "en"
    return UNDETERMINED if is_foreign_script(text, language) else language


def _sample_texts(root: Path, files: Sequence[Path], options: ReadOptions) -> Iterator[str]:
    """Yield the start of the text of evenly spaced files, skipping files that have none."""
    stride = max(len(files) // _SAMPLE_FILE_COUNT, 1)
    strided_files = (file for offset in range(stride) for file in files[offset::stride])
    file_count = max(min(len(files), _SAMPLE_FILE_COUNT), 1)
    max_length = SAMPLE_CHARACTERS // file_count
    texts = (_read_text_prefix(root / file, options, max_length) for file in islice(strided_files, _MAX_FILES_TRIED))
    return islice(filter(None, texts), _SAMPLE_FILE_COUNT)


def _read_text_prefix(path: Path, options: ReadOptions, max_length: int) -> str:
    """Return up to `max_length` characters of the sentences of a file, ignoring read errors."""
    from wordbreadth.corpus.formats import detect_format
    from wordbreadth.corpus.io.archives import iterate_members
    from wordbreadth.corpus.io.source import Source
    from wordbreadth.corpus.reading import read_source

    text = ""
    with suppress(InputError):
        for source in islice(iterate_members(Source(path, options)), _MAX_FILES_TRIED):
            with suppress(InputError):
                for sentence in read_source(source, detect_format(source)):
                    text += f"{sentence.text} "
                    if len(text) >= max_length:
                        return text[:max_length]
    return text
