"""A command's standard output and standard error, whose reader may exit or whose disk may be full."""

import errno
import io
import os
import sys
from collections.abc import Buffer

from wordbreadth.errors import InputError


class _LossyFile(io.FileIO):
    """Discards what cannot be written."""

    def write(self, data: Buffer) -> int:
        try:
            return super().write(data)
        except OSError:
            return memoryview(data).nbytes


def configure_streams() -> None:
    """Make redirected output UTF-8, and let the work continue when progress cannot be written."""
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")  # Windows would redirect in its legacy code page
    stderr = sys.__stderr__
    if stderr and stderr is sys.stderr and not stderr.isatty():
        file = io.BufferedWriter(_LossyFile(stderr.fileno(), "w", closefd=False))
        sys.stderr = io.TextIOWrapper(file, stderr.encoding, "backslashreplace", line_buffering=True)


def print_output(text: str, end: str = "\n") -> bool:
    """Print to standard output. Return False if its reader has exited, as `head` does; raise for any other error."""
    try:
        print(text, end=end, flush=True)
    except OSError as error:
        with open(os.devnull, "wb") as null_device:  # noqa: PTH123
            os.dup2(null_device.fileno(), sys.stdout.fileno())  # so that the flush at exit succeeds
        if error.errno in (errno.EPIPE, errno.EINVAL):  # Windows reports a closed pipe as EINVAL
            return False
        raise InputError(f"could not write to standard output: {error.strerror}") from None
    return True
