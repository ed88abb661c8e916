"""Small cached values that are derived from the user's files: their digests and their language."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Literal, get_args

from wordbreadth.errors import InputError
from wordbreadth.storage.atomic import write_text
from wordbreadth.storage.cache import get_cache_directory

MemoKind = Literal["digests", "languages"]

MAX_MEMO_COUNT = 256  # of each kind
_MEMO_NAME = re.compile(r"[0-9a-f]{16}(\.json)?")
_redirected_directory: ContextVar[Path | None] = ContextVar("memo_directory", default=None)


@contextmanager
def redirect_memos(directory: Path | None) -> Iterator[None]:
    """Keep memos in `directory` instead of the user's cache. With None, they stay in that cache."""
    token = _redirected_directory.set(directory)
    try:
        yield
    finally:
        _redirected_directory.reset(token)


def read_memo(kind: MemoKind, key: str) -> str | None:
    path = _get_directory(kind) / key
    with suppress(OSError):
        os.utime(path)  # for eviction
    try:
        return path.read_text("utf-8")
    except (OSError, ValueError):
        return None


def write_memo(kind: MemoKind, key: str, text: str) -> None:
    """Store `text` under a digest, and evict the least recently used memos. Errors are ignored: a miss costs time."""
    directory = _get_directory(kind)
    with suppress(InputError, OSError):
        directory.mkdir(mode=0o700, exist_ok=True)  # it has the names of the user's files
        write_text(directory / key, text)
        paths = sorted(_list_directory(directory), key=os.path.getmtime)
        for path in paths[:-MAX_MEMO_COUNT]:
            path.unlink()


def list_memos() -> list[Path]:
    return [path for kind in get_args(MemoKind) for path in _list_directory(_get_directory(kind))]


def _get_directory(kind: MemoKind) -> Path:
    return (_redirected_directory.get() or get_cache_directory()) / kind


def _list_directory(directory: Path) -> list[Path]:
    return [path for path in directory.glob("*") if _MEMO_NAME.fullmatch(path.name)]
