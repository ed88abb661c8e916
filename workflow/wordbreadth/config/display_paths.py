"""Paths as results show them. Results are shared, so they have no absolute path of the user's machine."""

import re
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Any

_PATTERN_CHARACTER = re.compile(r"[*?{]")
_PATH_KEYS = ("path", "exclude", "metadata", "pattern", "name", "lens", "list", "include", "pairs")


def shorten_path(path: str, parent_count: int = 0) -> str:
    """Return a relative `path` as it is. Of an absolute one, return its name and `parent_count` parent directories.

    The name of a glob starts at its last literal directory, as in texts/*.txt.
    """
    parts = PurePath(path).parts
    if not parts or not (PurePath(path).anchor or parts[0] == "~"):
        return path
    parts = parts[1:]
    literal_count = next((index for index, part in enumerate(parts) if _PATTERN_CHARACTER.search(part)), len(parts))
    return "/".join(parts[max(literal_count - 1 - parent_count, 0) :]) or "."


def shorten_paths(paths: Sequence[str]) -> list[str]:
    """Shorten each path, keeping as many parent directories as distinguish it from the others."""
    parent_counts = dict.fromkeys(paths, 0)
    for _ in range(max((len(PurePath(path).parts) for path in paths), default=0)):
        names = {path: shorten_path(path, count) for path, count in parent_counts.items()}
        for path, name in names.items():
            if any(other_name == name and PurePath(other) != PurePath(path) for other, other_name in names.items()):
                parent_counts[path] += 1
    return [shorten_path(path, parent_counts[path]) for path in paths]


def shorten_config_paths(value: Any, key: str = "") -> Any:
    """Return a copy of a dumped config, or of its `value` under `key`, with each path shortened."""
    if isinstance(value, Mapping):
        return {name: shorten_config_paths(item, name) for name, item in value.items()}
    if isinstance(value, list):
        item_key = key if key in ("path", "exclude") else ""  # the other lists have words
        return [shorten_config_paths(item, item_key) for item in value]
    return shorten_path(value) if isinstance(value, str) and key in _PATH_KEYS else value
