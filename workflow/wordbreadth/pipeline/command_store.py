"""Where the commands and Python keep sentences and vectors: the user's cache, a project's store, or nowhere."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

from wordbreadth.errors import InputError
from wordbreadth.storage.cache import get_cache_directory
from wordbreadth.storage.eviction import evict_entries
from wordbreadth.storage.memos import redirect_memos
from wordbreadth.storage.paths import PROJECT_STORE, StorePaths
from wordbreadth.storage.pins import pin_entry
from wordbreadth.storage.temporary import create_temporary_directory

_SIZE_LIMIT_VARIABLE = "WORDBREADTH_CACHE_MB"
_DEFAULT_SIZE_LIMIT_MB = 5000


def get_cache_store() -> StorePaths:
    return StorePaths(get_cache_directory() / "store")


class CommandStore:
    """A store that only the user can read: that in the cache or, without `cache`, a temporary one."""

    def __init__(self, cache: bool) -> None:
        self.is_persistent = cache and _get_size_limit() > 0
        if self.is_persistent:
            self.paths = get_cache_store()
        else:
            self._temporary_directory = create_temporary_directory()  # deleted with this object
            self.paths = StorePaths(Path(self._temporary_directory.name, "store"))

    def scope_memos(self) -> AbstractContextManager[None]:
        """Inside this context, a temporary store also takes the digests and the language of the files."""
        return redirect_memos(None if self.is_persistent else self.paths.directory.parent)

    @contextmanager
    def open_handle(self) -> Iterator[StoreHandle]:
        """Yield a handle for one call. Afterwards, the cache is brought within its size limit."""
        try:
            with ExitStack() as pins:
                yield StoreHandle(self, pins)
        finally:
            if self.is_persistent:
                with suppress(OSError):  # on Windows, an open file cannot be deleted
                    evict_entries(self.paths, _get_size_limit())


class StoreHandle:
    """One call's use of a store. No other process deletes an entry that it has pinned."""

    def __init__(self, store: CommandStore, pins: ExitStack) -> None:
        self.store = store
        self.paths = store.paths
        self._pins = pins

    def get_project_store(self) -> StorePaths | None:
        """Return the store of the project in the working directory, if this call may write to it."""
        if self.store.is_persistent and os.access(PROJECT_STORE.directory, os.W_OK):
            return StorePaths(PROJECT_STORE.directory.absolute())
        return None

    def pin_entry(self, directory: Path, paths: StorePaths | None = None) -> None:
        """Protect a directory of `paths`, by default the handle's, until it is closed, and mark it as recently used."""
        paths = paths or self.paths
        paths.directory.mkdir(mode=0o700, exist_ok=True)  # it holds the user's texts
        self._pins.enter_context(pin_entry(paths, directory))
        if directory.parent == paths.commands:
            with suppress(OSError):
                os.utime(directory)


def _get_size_limit() -> float:
    """Return the limit in bytes. 0 disables the cache."""
    value = os.environ.get(_SIZE_LIMIT_VARIABLE) or _DEFAULT_SIZE_LIMIT_MB
    try:
        return 1e6 * float(value)
    except ValueError:
        raise InputError(f"{_SIZE_LIMIT_VARIABLE} must be a number of megabytes, got {value!r}") from None
