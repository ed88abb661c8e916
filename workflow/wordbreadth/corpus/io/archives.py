"""Read zip and tar archives like directories."""

import io
import shutil
import tarfile
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from wordbreadth.corpus.io.source import Source
from wordbreadth.corpus.listing import IGNORED_NAME

ARCHIVE_EXTENSIONS = (".zip", ".tar", ".tgz")


def iterate_members(source: Source) -> Iterator[Source]:
    """Yield the files in an archive, or `source` itself if it is not an archive.

    A member is readable only until the next one is requested.
    """
    if source.suffix not in ARCHIVE_EXTENSIONS:
        yield source
        return
    members = _iterate_zip_members(source) if source.suffix == ".zip" else _iterate_tar_members(source)
    is_empty = True
    for member in members:
        is_empty = False
        yield member
    if is_empty:
        raise source.make_no_text_error("the archive holds no texts")


def _iterate_zip_members(source: Source) -> Iterator[Source]:
    with source.open_zip() as archive:
        names = sorted({name for name in archive.namelist() if not name.endswith("/") and not _is_ignored(name)})
        for name in names:
            member = _make_member_source(source, name, partial(archive.open, name))
            if len(names) == 1:  # the archive only compresses one file
                member.name = source.name
            yield member


def _iterate_tar_members(source: Source) -> Iterator[Source]:
    with source.open_stream() as stream, tarfile.open(fileobj=stream, mode="r|") as archive:
        compressed_size = source.path.stat().st_size
        expanded_size = 0
        for entry in archive:
            expanded_size += entry.size
            source.check_expansion(expanded_size, compressed_size)
            if not entry.isfile() or _is_ignored(entry.name):
                continue
            # A member is read twice, and a compressed tar cannot be rewound.
            with tempfile.NamedTemporaryFile(delete_on_close=False) as temporary_file:
                shutil.copyfileobj(archive.extractfile(entry) or io.BytesIO(), temporary_file)
                temporary_file.close()  # Windows cannot reopen an open temporary file
                yield _make_member_source(source, entry.name, partial(_open_binary_file, temporary_file.name))


def _open_binary_file(path: str) -> IO[bytes]:
    return Path(path).open("rb")


def _make_member_source(archive: Source, name: str, opener: Callable[[], IO[bytes]]) -> Source:
    member_path = PurePosixPath(name.lstrip("/"))
    return Source(archive.path / member_path, archive.options, f"{archive.name}/{member_path}", opener)


def _is_ignored(name: str) -> bool:
    return any(IGNORED_NAME.fullmatch(part) for part in PurePosixPath(name).parts if part != "..")
