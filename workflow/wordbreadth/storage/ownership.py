"""`results/` may also hold the user's own files. A ledger of digests identifies those that a run may replace."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from wordbreadth.storage.atomic import atomic_write
from wordbreadth.storage.digests import compute_digest, hash_file
from wordbreadth.storage.paths import OWNERSHIP_DIRECTORY


def is_owned(path: Path) -> bool:
    """Return whether wordbreadth wrote this file, and nobody has edited it since."""
    return path.is_file() and _get_ledger_entry(path, path).exists()


def register_output(path: Path, content_path: Path) -> None:
    """Record that `path` is owned while it has the content of `content_path`."""
    OWNERSHIP_DIRECTORY.mkdir(parents=True, exist_ok=True)
    _get_ledger_entry(path, content_path).touch()


@contextmanager
def write_output(path: Path) -> Iterator[Path]:
    """Like `atomic_write`. The file is registered before it appears, so that a kill cannot leave it unowned."""
    with atomic_write(path) as temporary_path:
        yield temporary_path
        register_output(path, temporary_path)


def write_text_output(path: Path, text: str) -> None:
    with write_output(path) as temporary_path:
        temporary_path.write_text(text, encoding="utf-8", newline="\n")


def remove_stale_outputs(directory: Path, current_stems: Iterable[str]) -> None:
    """Delete the owned files in `directory` whose names, without extensions, are not in `current_stems`."""
    stems = set(current_stems)
    for path in directory.glob("*"):
        if path.stem not in stems and is_owned(path):
            path.unlink()


def _get_ledger_entry(path: Path, content_path: Path) -> Path:
    return OWNERSHIP_DIRECTORY / compute_digest(path.as_posix(), hash_file(content_path))
