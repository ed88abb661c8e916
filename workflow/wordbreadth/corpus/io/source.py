"""Read one input file as text, with decompression, decoding and size limits."""

import io
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO

from xopen import xopen

from wordbreadth.config.options import ReadOptions
from wordbreadth.corpus.io.decoding import DetectedEncoding, detect_encoding
from wordbreadth.errors import InputError

MAX_LINE_CHARACTERS = 10_000_000
MAX_SENTENCE_CHARACTERS = 100_000
MAX_EXPANSION_RATIO = 200
ANSI_COLOR_CODE = re.compile(r"\x1b\[[\d;]*[mK]")  # written by grep and other terminal programs

_MAX_UNCHECKED_SIZE = 16 << 20  # up to this expanded size, any expansion ratio is allowed
_SAMPLE_BYTES = 8 << 20
_HEAD_BYTES = 1 << 20
_BLOCK_CHARACTERS = 1 << 18
_MAX_HEAD_LINES = 600
_COMPRESSION_EXTENSIONS = (".gz", ".bz2", ".xz", ".zst")
_INVALID_CHARACTER = re.compile(r"[\x00\udc80-\udcff]")  # NUL, or a byte that could not be decoded


class NoTextError(InputError):
    """A file contains no text. Tokenization skips it and does not report an error."""

    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(f"{path}: {reason}")
        self.reason = reason


class Source:
    """A file on disk or, if `opener` is given, a member of an archive."""

    def __init__(
        self, path: Path, options: ReadOptions, name: str | None = None, opener: Callable[[], IO[bytes]] | None = None
    ) -> None:
        self.path = path
        self.options = options
        self.name = name or path.name  # the document name, unless the file names its documents
        self.line_number = 0
        self.line_label = "line"
        self._opener = opener or (lambda: path.open("rb"))
        # The extension that indicates the format: .csv for both a.csv and a.csv.gz.
        self.suffix = path.suffix.lower()
        if self.suffix in _COMPRESSION_EXTENSIONS:
            self.suffix = Path(path.stem).suffix.lower()

    def make_error(self, message: str, line_number: int | None = None) -> InputError:
        """Return an error that names the file and `line_number`, by default the current line. 0 omits the line."""
        if line_number is None:
            line_number = self.line_number
        location = f"{self.path}, {self.line_label} {line_number}" if line_number else self.path
        return InputError(f"{location}: {' '.join(message.split())}")

    def make_no_text_error(self, reason: str) -> NoTextError:
        return NoTextError(self.path, reason)

    @contextmanager
    def open_stream(self) -> Iterator[IO[bytes]]:
        """Open the decompressed bytes. Any exception in the `with` block becomes an InputError that names the file."""
        try:
            with self._opener() as self._raw_stream, xopen(self._raw_stream, "rb", threads=0) as stream:
                yield stream
        except InputError:
            raise
        except Exception as error:  # each library has its own exception types
            raise self.make_error(f"unreadable, truncated or corrupt ({str(error)[:200]})") from error

    @contextmanager
    def open_zip(self) -> Iterator[zipfile.ZipFile]:
        """Open the file as a zip archive, after checking its expansion ratio."""
        with self.open_stream() as stream, zipfile.ZipFile(stream) as archive:
            # zipfile never returns more than the declared sizes.
            expanded_size = sum(member.file_size for member in archive.infolist())
            self.check_expansion(expanded_size, stream.seek(0, io.SEEK_END))
            yield archive

    def check_expansion(self, expanded_size: int, compressed_size: int | None = None) -> None:
        """Raise if the expansion ratio exceeds the limit. `compressed_size` defaults to the bytes read so far."""
        if expanded_size <= _MAX_UNCHECKED_SIZE:
            return
        if expanded_size > MAX_EXPANSION_RATIO * (compressed_size or self._raw_stream.tell()):
            raise self.make_error(
                f"expands past the limit of {MAX_EXPANSION_RATIO} times its size; save it uncompressed"
            )

    def check_sentence_length(self, length: int) -> None:
        if length > MAX_SENTENCE_CHARACTERS:
            raise self.make_error(f"a sentence is longer than the limit of {MAX_SENTENCE_CHARACTERS:,} characters")

    @cached_property
    def sample(self) -> bytes:
        """The first bytes of the decompressed file."""
        with self.open_stream() as stream:
            sample = stream.read(_SAMPLE_BYTES)
        if not sample:
            raise self.make_no_text_error("the file is empty")
        return sample

    @cached_property
    def head(self) -> str:
        """The first megabyte as text, for detecting the format and the layout."""
        text = self.sample[:_HEAD_BYTES].decode(self.encoding, "ignore")
        return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")

    def get_first_lines(self, count: int) -> list[str]:
        """Return up to `count` non-blank lines from the start of the file."""
        return self._head_lines[:count]

    @cached_property
    def _head_lines(self) -> list[str]:
        lines = self.head.split("\n", _MAX_HEAD_LINES)[:_MAX_HEAD_LINES]
        return list(filter(str.strip, lines))

    @cached_property
    def encoding(self) -> str:
        return self.options.encoding or self._detected_encoding.encoding

    @property
    def media_type(self) -> str:
        return self._detected_encoding.media_type

    @cached_property
    def _detected_encoding(self) -> DetectedEncoding:
        return detect_encoding(self.sample, self.options.language)

    def iterate_lines(self) -> Iterator[str]:
        """Yield each line without its terminator, and update `line_number` for error messages."""
        self.line_number = 0
        partial_line = ""
        for block in self._iterate_blocks():
            *lines, remainder = block.replace("\ufeff", "").replace("\x1a", "").split("\n")
            continuation = lines[0] if lines else remainder
            if len(partial_line) + len(continuation) > MAX_LINE_CHARACTERS:
                message = f"longer than the limit of {MAX_LINE_CHARACTERS:,} characters per line"
                raise self.make_error(message, self.line_number + 1)
            if lines:
                lines[0] = partial_line + continuation
                partial_line = ""
            partial_line += remainder
            for line in lines:
                self.line_number += 1
                yield ANSI_COLOR_CODE.sub("", line) if "\x1b" in line else line
        if partial_line:
            self.line_number += 1
            yield ANSI_COLOR_CODE.sub("", partial_line)

    def iterate_chunks(self) -> Iterator[str]:
        """Yield each line with its terminator, and a long line in several chunks: JSON and XML may be one line."""
        self.line_number = 0
        is_line_start = True
        for block in self._iterate_blocks():
            for chunk in io.StringIO(block):
                if is_line_start:
                    self.line_number += 1
                is_line_start = chunk[-1] == "\n"
                yield chunk

    def read_text(self, max_characters: int = 10 * MAX_LINE_CHARACTERS) -> str:
        """Return the entire text, for formats that cannot be streamed."""
        buffer = io.StringIO()
        for block in self._iterate_blocks():
            buffer.write(block)
            if buffer.tell() > max_characters:
                raise self.make_error(f"longer than the limit of {max_characters:,} characters for this format")
        return buffer.getvalue().lstrip("\ufeff")

    def _iterate_blocks(self) -> Iterator[str]:
        """Yield the decoded text in validated blocks, which is much faster than validating each line."""
        encoding = self.encoding
        character_count = 0
        line_number = 1
        with self.open_stream() as stream:
            text_stream = io.TextIOWrapper(stream, encoding, errors="surrogateescape")
            while block := text_stream.read(_BLOCK_CHARACTERS):
                character_count += len(block)
                self.check_expansion(character_count)
                may_be_invalid = "\0" in block or not block.isascii()
                if may_be_invalid and (match := _INVALID_CHARACTER.search(block)):
                    valid_text = block[: match.start()]
                    yield valid_text
                    message = f"binary, corrupt or truncated, or not {encoding}; fix the file, or set `encoding`"
                    raise self.make_error(message, line_number + valid_text.count("\n"))
                line_number += block.count("\n")
                yield block
