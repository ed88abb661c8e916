"""Digests of files and values. Inputs are identified by content, so an edit counts whatever its timestamp."""

import hashlib
import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from wordbreadth.errors import InputError
from wordbreadth.storage.memos import read_memo, write_memo
from wordbreadth.storage.signatures import PREFIX_BYTES, has_output_signature

_BLOCK_BYTES = 1 << 18
_MEMO_VERSION = 2  # raise it when `FileFingerprint` or an output's signature changes


class FileFingerprint(NamedTuple):
    sha256: str
    is_output: bool  # wordbreadth wrote it


def compute_digest(*values: Any) -> str:
    """Return 16 hexadecimal digits that identify some JSON-serializable values."""
    return hashlib.sha256(json.dumps(values, separators=(",", ":"), ensure_ascii=False).encode()).hexdigest()[:16]


def hash_file(path: Path) -> str:
    """Return the SHA-256 of a file."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def hash_files(root: Path, files: Sequence[Path]) -> list[str]:
    """Return the SHA-256 of each of `files` under `root`."""
    return [fingerprint.sha256 for fingerprint in fingerprint_files(root, files)]


def fingerprint_files(root: Path, files: Sequence[Path]) -> list[FileFingerprint]:
    """Return the fingerprint of each of `files` under `root`. Each is cached until its size, inode or times change."""
    if not files:
        return []
    memo_key = compute_digest(_MEMO_VERSION, str(root.absolute()), str(files[0])) + ".json"
    cached_entries = {}
    with suppress(ValueError):
        cached_entries = json.loads(read_memo("digests", memo_key) or "{}")

    entries: dict[str, list[Any]] = {}  # by file: its state, then its fingerprint
    try:
        for file in files:
            status = (root / file).stat()
            # The change time detects an edit that kept or lowered the modification time.
            state = [status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns]
            cached = cached_entries.get(str(file))
            entries[str(file)] = cached if cached and cached[0] == state else [state]
        changed_names = [name for name, entry in entries.items() if len(entry) == 1]
        with ThreadPoolExecutor() as pool:
            fingerprints = pool.map(_fingerprint_file, [root / name for name in changed_names])
            for name, fingerprint in zip(changed_names, fingerprints, strict=True):
                entries[name] += fingerprint
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}") from error

    if entries != cached_entries:
        write_memo("digests", memo_key, json.dumps(entries))
    return [FileFingerprint(*entry[1:]) for entry in entries.values()]


def _fingerprint_file(path: Path) -> FileFingerprint:
    with path.open("rb") as stream:
        prefix = stream.read(PREFIX_BYTES)
        sha256 = hashlib.sha256(prefix)
        while block := stream.read(_BLOCK_BYTES):
            sha256.update(block)
    return FileFingerprint(sha256.hexdigest(), has_output_signature(prefix))
