"""Extract metadata columns from the names of files and directories."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

import pandas as pd

from wordbreadth.errors import InputError

_OPTIONAL_EXTENSION = r"(?:\.[A-Za-z][A-Za-z\d]{0,6})?(?:\.(?:gz|bz2|xz|zst|zip))?"
_OPTIONAL_COUNTER = r"(?:[-_ ]\d+| ?\(\d+\))?"
_PLACEHOLDER = re.compile(r"(\{[^{}]*\}|\*+)")
_FIELD_REGEXES = {"year": r"\d{4}(?!\d)", "date": r"\d{4}[-_.]\d\d[-_.]\d\d|[^/]+?"}
_DEFAULT_FIELD_REGEX = "[^/]+?"
_YEAR = re.compile(r"(?<![\dA-Za-z])(?<!_-)[A-Za-z]*(1[4-9]\d\d|20\d\d)(?:[01]\d[0-3]\d)?(?!\d)")
_MIN_YEAR_COVERAGE = 0.9


def extract_pattern_columns(files: Sequence[str], pattern: str) -> pd.DataFrame:
    """Return one row per file, with the fields of `pattern`.

    The pattern matches the end of the path. It may omit the extension and a trailing number.
    """
    column_names, regex = _compile_pattern(pattern)
    rows = []
    for file in files:
        match = regex.search(file)
        rows.append(match.groups() if match else [None] * len(column_names))
    table = pd.DataFrame(rows, columns=column_names, dtype="str")
    if len(files) and table.isna().all(axis=None):
        raise InputError(f"`pattern` {pattern} matches none of the files, such as {files[0]}")
    return table


def _compile_pattern(pattern: str) -> tuple[list[str], re.Pattern[str]]:
    """Return the column names in `pattern`, and a regular expression with one group for each."""
    column_names = []
    expression = ""
    parts = _PLACEHOLDER.split(pattern.replace("\\", "/"))
    for index, part in enumerate(parts):
        if not _PLACEHOLDER.fullmatch(part):
            if "{" in part or "}" in part:
                raise InputError(f"`pattern` has an unmatched brace: {pattern}")
            expression += re.escape(part)
        elif name := part.strip("{}* "):
            column_names.append(name)
            field_regex = _FIELD_REGEXES.get(name.lower(), _DEFAULT_FIELD_REGEX)
            # Directly after another placeholder, a hyphen is a separator and not a minus sign.
            if name.lower() == "year" and (index == 1 or parts[index - 1]):
                field_regex = f"-?{field_regex}"
            expression += f"({field_regex})"
        else:
            expression += "[^/]*?"
    if not column_names or len(set(column_names)) < len(column_names):
        raise InputError(f"`pattern` must name each column once, in braces, as in {{year}}-{{author}}; found {pattern}")
    ends_with_year = parts[-2].strip("{} ").lower() == "year" and not parts[-1]
    suffix = "[^/]*" if ends_with_year else _OPTIONAL_COUNTER + _OPTIONAL_EXTENSION
    return column_names, re.compile(rf"(?:^|/){expression}{suffix}$")


def extract_directories(files: Sequence[str]) -> list[str | None] | None:
    """Return each file's directory relative to the common one, or None if all files are in the same directory."""
    directories = [PurePosixPath(file).parts[:-1] for file in files]
    unique_directories = set(directories)
    if len(unique_directories) < 2:
        return None
    # The common prefix of the first and the last in sort order is common to all.
    first, last = min(unique_directories), max(unique_directories)
    common_depth = next((depth for depth, part in enumerate(first) if part != last[depth]), len(first))
    return ["/".join(directory[common_depth:]) or None for directory in directories]


def extract_years(files: Sequence[str]) -> list[str | None] | None:
    """Return the year in each file's name or else in its path, or None unless nearly all files have one."""
    base_names = [file.rpartition("/")[2] for file in files]
    for texts in (base_names, files):
        years = [match[1] if match else None for match in map(_YEAR.search, texts)]
        if files and sum(map(bool, years)) >= _MIN_YEAR_COVERAGE * len(files):
            return years
    return None
