"""A running command pins the entries of a store that it uses, so that no other process deletes them.

A pin is a lock file that is valid while its owner holds it, so a killed owner's pins end with it.
"""

import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from wordbreadth.storage import locks
from wordbreadth.storage.digests import compute_digest
from wordbreadth.storage.paths import StorePaths

_PIN_SUFFIX = ".pin"
_DELETION_LOCK_NAME = "deletion.lock"


@contextmanager
def pin_entry(store: StorePaths, directory: Path) -> Iterator[None]:
    """Protect the files under `directory`, which is in `store` and need not exist yet."""
    path = store.pins / f"{_compute_key(store, directory)}.{uuid.uuid4().hex}{_PIN_SUFFIX}"
    lock = locks.create_lock(path)
    with locks.hold_lock(store.pins / _DELETION_LOCK_NAME):
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
        _delete_pin(path)


@contextmanager
def lock_for_deletion(store: StorePaths) -> Iterator[Callable[[Path], bool]]:
    """Yield a function that returns whether a path in `store` is pinned. No pin is added until the block ends."""
    with locks.hold_lock(store.pins / _DELETION_LOCK_NAME):
        pinned_keys = set()
        for path in store.pins.glob(f"*{_PIN_SUFFIX}"):
            lock = locks.create_lock(path)
            if locks.try_acquire(lock):
                lock.release()
                _delete_pin(path)
            else:
                pinned_keys.add(path.name.partition(".")[0])

        def is_pinned(path: Path) -> bool:
            directories = [parent for parent in [path, *path.parents] if parent.is_relative_to(store.directory)]
            return any(_compute_key(store, directory) in pinned_keys for directory in directories)

        yield is_pinned


def _compute_key(store: StorePaths, directory: Path) -> str:
    return compute_digest(directory.relative_to(store.directory).as_posix())


def _delete_pin(path: Path) -> None:
    with suppress(OSError):  # on Windows, another process may have it open
        path.unlink()
