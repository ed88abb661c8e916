"""Write to a path that the user chose, which may be a file, a symbolic link, a pipe or a device."""

import hashlib
import os
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import TextIO

from wordbreadth.errors import InputError
from wordbreadth.storage.atomic import atomic_write, write_text
from wordbreadth.storage.digests import hash_file


def is_stream(path: Path) -> bool:
    """Return whether a write to `path` replaces nothing: it is a pipe, a device, or standard output or error."""
    return path.exists() and (not path.resolve().is_file() or _find_standard_stream(path) is not None)


def check_writable(name: str) -> None:
    """Raise `InputError` unless `write_destination` could write to the path `name`."""
    path = Path(name)
    if path.is_dir() or name.endswith(("/", os.sep)):
        raise InputError(f"could not write {name or repr(name)}: it is a directory; give a file name")
    try:
        with suppress(FileNotFoundError):
            path.stat()  # raises for a name that is too long, a loop of links, or a parent that is a file
        if path.exists() and not _find_standard_stream(path) and not os.access(path, os.W_OK):
            raise InputError(f"could not write {name}: it is read-only")
        if not is_stream(path):
            directory = next(parent for parent in path.resolve().parents if parent.exists())
            tempfile.TemporaryFile(dir=directory).close()
    except OSError as error:
        raise InputError(f"could not write {name}: {error.strerror}") from None


def write_destination(path: Path, content: bytes) -> None:
    """Write through a stream, or atomically replace the file that `path` resolves to, keeping its permissions."""
    if is_stream(path):
        _write_stream(path, content)
        return
    target = path.resolve() if path.is_symlink() else path
    with atomic_write(target) as temporary_path:
        temporary_path.touch()
        with suppress(OSError):  # there is no such file yet, or its filesystem has no permissions
            shutil.copymode(target, temporary_path)
        temporary_path.write_bytes(content)
    _get_checksum_path(path).unlink(missing_ok=True)  # it was that of the replaced file


def write_with_checksum(path: Path, content: bytes) -> None:
    """Like `write_destination`, and record a file's SHA-256 in a hidden file beside it, so that edits are detected."""
    write_destination(path, content)
    if not is_stream(path):
        write_text(_get_checksum_path(path), hashlib.sha256(content).hexdigest() + "\n")


def has_valid_checksum(path: Path) -> bool:
    """Return whether `write_with_checksum` wrote this file, and nobody has edited it since."""
    try:
        return _get_checksum_path(path).read_bytes().strip() == hash_file(path).encode()
    except OSError:
        return False


def is_edited_output(path: Path) -> bool:
    """Return whether `write_with_checksum` wrote this file, and somebody has edited it since."""
    if not path.is_file() or is_stream(path) or not path.stat().st_size:
        return False
    return _get_checksum_path(path).exists() and not has_valid_checksum(path)


def _get_checksum_path(path: Path) -> Path:
    target = path.resolve()
    return target.with_name(f".{target.name}.sha256")


def _find_standard_stream(path: Path) -> TextIO | None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError, AttributeError):  # it is closed, or has no file descriptor
            if os.path.samestat(path.stat(), os.fstat(stream.fileno())) and path.stat().st_ino:
                return stream
    return None


def _write_stream(path: Path, content: bytes) -> None:
    """A reader that has exited, as `head` does, is not an error."""
    try:
        # Opened by its path, a file that standard output is redirected to would be truncated.
        if standard_stream := _find_standard_stream(path):
            standard_stream.flush()
        with open(os.dup(standard_stream.fileno()) if standard_stream else path, "wb") as stream:  # noqa: PTH123
            stream.write(content)
    except BrokenPipeError:
        pass
    except OSError as error:
        raise InputError(f"could not write {path}: {error.strerror}") from None
