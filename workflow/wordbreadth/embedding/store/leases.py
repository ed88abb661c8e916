"""Let processes that share a store divide the missing vectors between them, so that none is computed twice.

A lease is a file of keys, valid while its owner holds its lock, so a killed owner's lease ends with it. Where locks do
not reach across nodes, or a lease times out, two jobs may compute one vector; the store stays correct.
"""

import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import numpy as np

from wordbreadth import progress
from wordbreadth.embedding.store.shards import Keys
from wordbreadth.storage import locks
from wordbreadth.storage.atomic import atomic_write


@contextmanager
def lease_keys(directory: Path, choose_keys: Callable[[Keys], Keys]) -> Iterator[Keys]:
    """Lease and yield the keys that `choose_keys` returns when it is given those that other processes have leased."""
    directory.mkdir(parents=True, exist_ok=True)
    lease_path = directory / f"{uuid.uuid4().hex}.keys"
    with ExitStack() as stack:
        with locks.hold_lock(directory / "choosing.lock"):
            keys = choose_keys(_read_leased_keys(directory))
            stack.callback(_delete_lease, lease_path)
            stack.enter_context(locks.hold_lock(lease_path.with_suffix(".lock")))
            with atomic_write(lease_path) as temporary_path:
                keys.tofile(temporary_path)
        yield keys


def _read_leased_keys(directory: Path) -> Keys:
    keys = [np.empty(0, np.uint64)]
    for lease_path in directory.glob("*.keys"):
        with suppress(FileNotFoundError):  # its owner has just finished
            if _is_valid(lease_path):
                keys.append(np.fromfile(lease_path, np.uint64))
            else:
                _delete_lease(lease_path)
    return np.concatenate(keys)


def _is_valid(lease_path: Path) -> bool:
    lock = locks.create_lock(lease_path.with_suffix(".lock"))
    if locks.try_acquire(lock):
        lock.release()
        return False
    if locks.is_soft_lock(lock) and time.time() - lease_path.stat().st_mtime > locks.SOFT_LOCK_TIMEOUT_SECONDS:
        progress.print_status(
            f"Removing the lock {lock.lock_file}, which is over {locks.SOFT_LOCK_TIMEOUT_SECONDS} s old"
        )
        return False
    return True


def _delete_lease(lease_path: Path) -> None:
    lease_path.unlink(missing_ok=True)
    lease_path.with_suffix(".lock").unlink(missing_ok=True)
