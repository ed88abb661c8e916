"""Status messages and progress bars."""

import sys
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from tqdm import tqdm

# A workflow job sets this to its standard output, because its standard error is redirected to its log.
stream: TextIO | None = None


def print_status(message: str) -> None:
    print(message, file=stream or sys.stderr, flush=True)


def create_progress_bar(label: str, total: int) -> "tqdm":
    """Return a bar over `total` uses. In a file or a pipe, it is redrawn only twice a minute."""
    from tqdm import tqdm

    file = stream or sys.stderr
    bar_format = "{desc}: {percentage:3.0f}%|{bar:20}| {n:,} of {total:,} uses, {remaining} left"
    return tqdm(desc=label, total=total, file=file, bar_format=bar_format, mininterval=0.5 if file.isatty() else 30)
