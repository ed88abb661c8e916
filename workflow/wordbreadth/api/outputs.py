"""Check the paths that results are written to, so that no output replaces an input or another output."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from wordbreadth.config.datasets import OPEN_CORPUS_NAMES
from wordbreadth.corpus.datasets import locate_dataset
from wordbreadth.corpus.listing import expand_pattern
from wordbreadth.errors import InputError
from wordbreadth.storage.destinations import check_writable, is_edited_output, is_stream
from wordbreadth.storage.signatures import is_output_file

_INPUT_KEYWORDS = ("metadata", "words", "include", "exclude_words", "lens", "model")


def list_input_patterns(corpus_paths: Iterable[str], keywords: Mapping[str, Any]) -> list[str]:
    """Return the absolute paths and globs that a study may read, and the names of its open corpora."""
    patterns = [*corpus_paths, *(keywords[name] for name in _INPUT_KEYWORDS if isinstance(keywords.get(name), str))]
    return [
        pattern if pattern in OPEN_CORPUS_NAMES else os.fspath(Path(pattern).expanduser().absolute())
        for pattern in patterns
        if pattern
    ]


def check_outputs(outputs: Mapping[str, str], input_patterns: Sequence[str]) -> None:
    """Raise `InputError` unless each of `outputs`, a path by the name of its option, can be written without loss."""
    options_by_file: dict[object, str] = {}
    for option, name in outputs.items():
        check_writable(name)
        path = Path(name)
        if path.is_file() and (input_path := _find_input(path, input_patterns)):
            raise InputError(f"{option} {name} would replace the input {input_path}; write to another file")
        if is_edited_output(path):
            raise InputError(
                f"{option} would replace {name}, which you have edited; move or rename that, and run again"
            )
        if is_stream(path):
            continue
        other_option = options_by_file.setdefault(_identify_file(path), option)
        if other_option != option:
            raise InputError(f"{other_option} and {option} are the same file, {name}; give each its own")


def _find_input(output_path: Path, input_patterns: Sequence[str]) -> Path | None:
    """Return the input that is the same file as `output_path`, through any link."""
    output_status = output_path.stat()
    # In a directory or a glob, an earlier output is not read, and an empty file has nothing to lose.
    is_replaceable = output_status.st_size == 0 or is_output_file(output_path)
    for path in _iterate_input_files(input_patterns, expand=not is_replaceable):
        if path.exists() and os.path.samestat(path.stat(), output_status):
            return path
    return None


def _iterate_input_files(patterns: Sequence[str], expand: bool) -> Iterator[Path]:
    """Yield the files that `patterns` name and, with `expand`, those of their directories and globs."""
    for pattern in dict.fromkeys(patterns):
        if Path(pattern).is_file():
            yield Path(pattern)
        elif expand:
            path = locate_dataset(OPEN_CORPUS_NAMES[pattern]) if pattern in OPEN_CORPUS_NAMES else Path(pattern)
            yield from expand_pattern(path)[1]


def _identify_file(path: Path) -> object:
    """Return a value that is equal for two paths of one file, whether or not it exists."""
    if path.exists() and (status := path.stat()).st_ino:
        return status.st_dev, status.st_ino
    return os.path.normcase(path.resolve())
