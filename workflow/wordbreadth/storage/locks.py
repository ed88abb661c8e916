"""File locks.

The kernel releases a native lock when its process dies. On a filesystem without flock, filelock uses a soft lock
instead: a file that outlives a process that was killed on another host. No wait for a soft lock is unbounded.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from wordbreadth import progress
from wordbreadth.errors import InputError

SOFT_LOCK_TIMEOUT_SECONDS = 900  # longer than any lock is held for one download or one shard
_QUIET_WAIT_SECONDS = 10


def create_lock(path: Path) -> BaseFileLock:
    """Return a lock that is not yet acquired, and that any thread may release."""
    return FileLock(path, thread_local=False)


def try_acquire(lock: BaseFileLock, timeout: float = 0) -> bool:
    """Acquire `lock` within `timeout` seconds, and return whether that succeeded."""
    try:
        lock.acquire(timeout)
    except Timeout:
        return False
    return True


def is_soft_lock(lock: BaseFileLock) -> bool:
    """Return whether `lock` can be stale. This is known only after an attempt to acquire it."""
    # A `FileLock` that has fallen back keeps its class. Only a soft lock exposes the `pid` in its file.
    return hasattr(lock, "pid")


@contextmanager
def hold_lock(path: Path) -> Iterator[None]:
    """Wait for the lock at `path`, and hold it. A long wait names the file."""
    lock = create_lock(path)
    if not try_acquire(lock, _QUIET_WAIT_SECONDS):
        advice = "; if no other run is active, delete that file" if is_soft_lock(lock) else ""
        progress.print_status(f"Waiting for the lock {path}{advice}")
        if not try_acquire(lock, SOFT_LOCK_TIMEOUT_SECONDS if is_soft_lock(lock) else -1):
            raise InputError(f"timed out after {SOFT_LOCK_TIMEOUT_SECONDS} s waiting for the lock {path}{advice}")
    try:
        yield
    finally:
        lock.release()
