"""List the files of a corpus."""

import fnmatch
import glob
import os
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from wordbreadth.errors import InputError
from wordbreadth.storage.digests import fingerprint_files

# Files and directories that operating systems, editors and corpus publishers add beside the texts.
IGNORED_NAME = re.compile(
    r"[.~].*|.*~|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini|config\.yaml|"
    r"(?i:readme|licen[cs]e)(\.(txt|md|rst))?|CONTENTS|COPYING|INSTALL"
)
_PROJECT_RESULT_NAMES = ("store", "logs", "provenance.json")


def list_files(patterns: str | Sequence[str], exclude: Sequence[str] = ()) -> tuple[Path, list[Path]]:
    """Expand files, directories and globs. Return their common directory, and the file paths relative to it.

    `exclude` holds names, paths or globs, of files or of directories.
    """
    if isinstance(patterns, str):
        patterns = [patterns]
    if exclude and isinstance(exclude, str):
        exclude = [exclude]

    directories: list[str] = []
    absolute_paths: set[str] = set()
    for pattern in patterns:
        directory, matches = expand_pattern(Path(pattern).expanduser())
        if not matches:
            raise InputError(f"no corpus files at {pattern}")
        directories.append(os.path.abspath(directory))  # noqa: PTH100
        absolute_paths.update(os.path.abspath(match) for match in matches)  # noqa: PTH100
    root = Path(os.path.commonpath(directories))

    if exclude:
        exclusion_pattern = _compile_exclusions(exclude, root)
        absolute_paths = {path for path in absolute_paths if not exclusion_pattern.match(path)}
        if not absolute_paths:
            raise InputError(f"`exclude` matches all corpus files at {', '.join(patterns)}")

    files = sorted(Path(path).relative_to(root) for path in absolute_paths)
    if root.is_relative_to(Path.cwd()):
        root = root.relative_to(Path.cwd())
    return root, files


def hash_input_files(patterns: Sequence[str], root: Path, files: Sequence[Path]) -> dict[Path, str]:
    """Return the SHA-256 of each listed file, leaving out wordbreadth's own outputs unless `patterns` names them."""
    named_paths = {os.path.abspath(Path(pattern).expanduser()) for pattern in patterns}  # noqa: PTH100
    file_hashes = {}
    for file, fingerprint in zip(files, fingerprint_files(root, files), strict=True):
        if not fingerprint.is_output or os.path.abspath(root / file) in named_paths:  # noqa: PTH100
            file_hashes[file] = fingerprint.sha256
    if not file_hashes:
        raise InputError(f"the files at {', '.join(patterns)} are all wordbreadth's outputs; name one to read it")
    return file_hashes


def expand_pattern(pattern: Path) -> tuple[Path, list[Path]]:
    """Return the deepest existing directory of a path or glob, and the files that it matches."""
    if pattern.is_dir():
        return pattern, _list_directory(pattern)
    if pattern.exists():
        return pattern.parent, [pattern]
    base_directory = next(parent for parent in pattern.parents if parent.is_dir())

    @cache
    def has_ignored_component(relative_path: Path) -> bool:
        if relative_path == Path():
            return False
        return has_ignored_component(relative_path.parent) or _is_ignored(base_directory / relative_path)

    files = []
    relative_pattern = str(pattern.relative_to(base_directory))
    for match in glob.glob(relative_pattern, root_dir=base_directory, recursive=True):  # noqa: PTH207
        if has_ignored_component(Path(match)):
            continue
        path = base_directory / match
        if path.is_dir():
            files += _list_directory(path)
        else:
            files.append(path)
    return base_directory, files


def _list_directory(root: Path) -> list[Path]:
    """Return the files under `root`, recursively, except the ignored ones."""
    files = []
    for directory, subdirectories, file_names in os.walk(root, followlinks=True, onerror=_raise_input_error):
        subdirectories[:] = [name for name in subdirectories if not _is_ignored(Path(directory, name))]
        files += [Path(directory, name) for name in file_names if not IGNORED_NAME.fullmatch(name)]
    return files


def _is_ignored(path: Path) -> bool:
    # A corpus directory may also contain a project, whose results are not texts.
    if path.name == "results" and any((path / name).exists() for name in _PROJECT_RESULT_NAMES):
        return True
    return IGNORED_NAME.fullmatch(path.name) is not None


def _compile_exclusions(entries: Sequence[str], root: Path) -> re.Pattern[str]:
    """Return a pattern that matches the excluded absolute paths.

    An entry is a glob or a literal path, relative to any directory of the corpus or to the working directory.
    """
    escaped_root = glob.escape(str(root))
    prefixes = (escaped_root, f"{escaped_root}/*", glob.escape(str(Path.cwd())))
    globs = []
    for entry in entries:
        path = str(Path(entry.removeprefix("**/")).expanduser())
        for variant in (path, glob.escape(path)):
            relative_glob = variant.replace(f"{os.sep}**{os.sep}", f"{os.sep}*")
            for prefix in prefixes:
                absolute_glob = os.path.normpath(Path(prefix, relative_glob))
                globs += [absolute_glob, f"{absolute_glob}{os.sep}*"]
    return re.compile("|".join(map(fnmatch.translate, globs)))


def _raise_input_error(error: OSError) -> None:
    raise InputError(f"{error.filename}: {error.strerror}")
