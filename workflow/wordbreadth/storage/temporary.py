"""Temporary directories that are deleted however this process ends, without a signal handler in it."""

import atexit
import json
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache
from typing import IO, cast

# Its standard input ends when the process that started it does, even by SIGKILL.
_CLEANER_SOURCE = """
import json, shutil, signal, sys
signal.signal(signal.SIGINT, signal.SIG_IGN)
signal.signal(signal.SIGTERM, signal.SIG_IGN)
for line in sys.stdin.readlines():
    shutil.rmtree(json.loads(line), ignore_errors=True)
"""


def create_temporary_directory() -> tempfile.TemporaryDirectory[str]:
    """Return a private directory. It is deleted with the returned object or, at the latest, after this process."""
    directory = tempfile.TemporaryDirectory(prefix="wordbreadth-")
    with suppress(OSError):  # without the cleaner, a normal exit still deletes it
        _start_cleaner().write(json.dumps(directory.name).encode() + b"\n")
    return directory


@cache
def _start_cleaner() -> IO[bytes]:
    """Return the standard input of a process that deletes the directories written to it, once that input ends."""
    process = subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", _CLEANER_SOURCE],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=tempfile.gettempdir(),
        start_new_session=True,  # out of reach of a signal to this process group
    )
    atexit.register(_stop_cleaner, process)
    return cast(IO[bytes], process.stdin)


def _stop_cleaner(process: subprocess.Popen[bytes]) -> None:
    """At a normal exit, each directory's own finalizer deletes it."""
    process.kill()
    process.communicate()
