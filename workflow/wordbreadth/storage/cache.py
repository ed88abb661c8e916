"""The user's cache directory, which holds downloads, file digests and the commands' store."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

from wordbreadth.errors import InputError


def get_cache_directory() -> Path:
    """Return the cache directory, creating it if necessary. With a read-only home, it is a temporary directory."""
    default = Path(os.environ.get("WORDBREADTH_CACHE") or _get_platform_cache_directory())
    for directory in (default, Path(tempfile.gettempdir(), f"wordbreadth-{get_user_id()}")):
        with suppress(OSError):
            directory.mkdir(mode=0o700, parents=True, exist_ok=True)
            # In a shared temporary directory, another user could have created this name first.
            if os.access(directory, os.W_OK) and (directory == default or directory.lstat().st_uid == get_user_id()):
                return directory
    raise InputError(f"cache directory {default} is not writable; set WORDBREADTH_CACHE to another directory")


def get_user_id() -> int:
    """Return the `st_uid` of this user's files. On Windows it is 0, and the temporary directory is per user."""
    return os.getuid() if hasattr(os, "getuid") else 0


def _get_platform_cache_directory() -> Path:
    from platformdirs import user_cache_path  # with WORDBREADTH_CACHE set, the encoder runs without this library

    return user_cache_path("wordbreadth", appauthor=False)
