"""Settings for a process of wordbreadth's own: a command or a job, never a program that imports the package."""

import atexit
import gc
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType


def tune_garbage_collector() -> None:
    """By default, traversing torch's objects takes a quarter of its import time, and most of a second at exit."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


@contextmanager
def exit_on_termination() -> Iterator[None]:
    """Turn SIGTERM and SIGHUP into `SystemExit`, so that temporary files are deleted. An ignored signal stays so."""
    with ExitStack() as stack:
        for name in ("SIGTERM", "SIGHUP"):
            number = getattr(signal, name, None)  # Windows has no SIGHUP
            is_main_thread = threading.current_thread() is threading.main_thread()
            if number and is_main_thread and signal.getsignal(number) == signal.SIG_DFL:
                signal.signal(number, _raise_system_exit)
                stack.callback(signal.signal, number, signal.SIG_DFL)
        yield


def _raise_system_exit(number: int, frame: FrameType | None) -> None:
    raise SystemExit(128 + number)
