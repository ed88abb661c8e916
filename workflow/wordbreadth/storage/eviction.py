"""Find and delete the files that the commands wrote to a store. Any other file in it is left alone."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from wordbreadth.storage.atomic import TEMPORARY_SUFFIX
from wordbreadth.storage.paths import StorePaths
from wordbreadth.storage.pins import lock_for_deletion

# Files are recognized by their paths in the store, so that a corrupt one is deleted too.
_COMMAND_FILE_PATH = re.compile(
    r"""
    commands/[0-9a-f]{16}/(counts|documents|repeats|(sentences|records)/\d+)\.parquet
    | commands/answer-[0-9a-f]{16}/answer\.json
    | commands/table-[0-9a-f]{16}/table\.parquet
    | vectors/[^/]+/[0-9a-f]{32}\.(arrow|kept)
    | vectors/[^/]+/claims/([0-9a-f]{32}\.(keys|lock)|choosing\.lock)
    """,
    re.VERBOSE,
)
_TEMPORARY_NAME = re.compile(rf"\.(.+)\.[0-9a-f]{{8}}{re.escape(TEMPORARY_SUFFIX)}")


def list_command_files(store: StorePaths, directory: Path) -> list[Path]:
    """Return the files under `directory`, in `store`, whose paths are those that a command writes."""
    files = []
    for path in directory.rglob("*"):
        temporary_name = _TEMPORARY_NAME.fullmatch(path.name)
        final_path = path.with_name(temporary_name[1]) if temporary_name else path
        if _COMMAND_FILE_PATH.fullmatch(final_path.relative_to(store.directory).as_posix()) and not path.is_symlink():
            files.append(path)
    return files


def evict_entries(store: StorePaths, max_bytes: float) -> None:
    """Delete the least recently used corpora, results and shards that are not pinned, down to `max_bytes`."""
    with lock_for_deletion(store) as is_pinned:
        entry_files: dict[Path, list[Path]] = defaultdict(list)
        for path in list_command_files(store, store.commands):
            entry_files[store.commands / path.relative_to(store.commands).parts[0]].append(path)
        for path in list_command_files(store, store.vectors):
            if path.suffix == ".arrow":
                entry_files[path] = [path.with_suffix(".kept"), path]

        sizes = {entry: count_bytes(files) for entry, files in entry_files.items()}
        excess_bytes = sum(sizes.values()) - max_bytes
        if excess_bytes <= 0:
            return
        unpinned_entries = [entry for entry in entry_files if not is_pinned(entry)]
        for entry in sorted(unpinned_entries, key=lambda entry: entry.stat().st_mtime):
            delete_files(entry_files[entry], store.directory)
            excess_bytes -= sizes[entry]
            if excess_bytes <= 0:
                break


def count_bytes(files: Iterable[Path]) -> int:
    byte_count = 0
    for path in files:
        with suppress(FileNotFoundError):  # a running command renamed its temporary file
            byte_count += path.stat().st_size
    return byte_count


def delete_files(files: list[Path], root: Path) -> None:
    """Delete `files` in order, and then their directories below `root` that are empty."""
    for path in files:
        path.unlink(missing_ok=True)
    directories = {directory for path in files for directory in path.parents if root in directory.parents}
    for directory in sorted(directories, reverse=True):
        with suppress(OSError):  # it is not empty
            directory.rmdir()
