"""Locks and leases, with flock and on a filesystem that lacks it."""

import errno
import os
import threading
import time

import numpy as np
import pytest

from wordbreadth import InputError
from wordbreadth.embedding.store.leases import lease_keys
from wordbreadth.storage import locks

fcntl = pytest.importorskip("fcntl")
pytestmark = pytest.mark.filterwarnings("ignore:flock not supported")

KEYS = np.arange(5, dtype=np.uint64)


@pytest.fixture
def without_flock(monkeypatch):
    """Make flock fail as it does on such a filesystem, so that filelock falls back to a soft lock."""

    def raise_enosys(*arguments):
        raise OSError(errno.ENOSYS, os.strerror(errno.ENOSYS))

    monkeypatch.setattr(fcntl, "flock", raise_enosys)


@pytest.fixture
def short_timeouts(monkeypatch):
    monkeypatch.setattr(locks, "_QUIET_WAIT_SECONDS", 0.01)
    monkeypatch.setattr(locks, "SOFT_LOCK_TIMEOUT_SECONDS", 0.05)


def write_stale_lock(path):
    """Write the soft lock of a process on another host, which filelock cannot prove to be dead."""
    path.write_text("12345\nanother-host\n", "utf-8")


def lease_remaining_keys(directory):
    with lease_keys(directory, lambda leased_keys: np.setdiff1d(KEYS, leased_keys)) as keys:
        return keys.tolist()


def test_a_stale_soft_lock_times_out_and_the_error_names_it(tmp_path, without_flock, short_timeouts, capsys):
    path = tmp_path / "download.lock"
    write_stale_lock(path)
    # If the timeout is not applied, this ends the wait, and the test fails instead of hanging.
    watchdog = threading.Timer(10, path.unlink)
    watchdog.start()
    try:
        with pytest.raises(InputError, match=r"timed out .* delete that file") as error, locks.hold_lock(path):
            pass
    finally:
        watchdog.cancel()
    assert str(path) in str(error.value)
    assert str(path) in capsys.readouterr().err

    path.unlink()
    with locks.hold_lock(path):
        assert not locks.try_acquire(locks.create_lock(path))


def test_the_wait_for_a_native_lock_has_no_timeout(tmp_path, short_timeouts, capsys):
    path = tmp_path / "download.lock"
    other_lock = locks.create_lock(path)
    owner_thread = threading.Thread(target=other_lock.acquire)  # in this thread, filelock would detect a deadlock
    owner_thread.start()
    owner_thread.join()
    threading.Timer(0.3, other_lock.release).start()
    with locks.hold_lock(path):
        assert capsys.readouterr().err == f"Waiting for the lock {path}\n"


def test_a_stale_lease_with_a_soft_lock_expires(tmp_path, without_flock, capsys):
    lease_path, lock_path = tmp_path / "killed.keys", tmp_path / "killed.lock"
    KEYS[:3].tofile(lease_path)
    write_stale_lock(lock_path)
    assert lease_remaining_keys(tmp_path) == [3, 4]

    expired_time = time.time() - locks.SOFT_LOCK_TIMEOUT_SECONDS - 1
    os.utime(lease_path, (expired_time, expired_time))
    assert lease_remaining_keys(tmp_path) == KEYS.tolist()
    assert str(lock_path) in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_a_lease_with_a_native_lock_does_not_expire(tmp_path):
    with lease_keys(tmp_path, lambda leased_keys: KEYS[:3]):
        (lease_path,) = tmp_path.glob("*.keys")
        os.utime(lease_path, (0, 0))
        assert lease_remaining_keys(tmp_path) == [3, 4]
