"""Read and write stored JSON, Parquet and Arrow files, each of which records the format version.

pyarrow is imported on use, because `wordbreadth run` and the encoder need only JSON.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wordbreadth.errors import InputError
from wordbreadth.storage.atomic import TEMPORARY_SUFFIX, atomic_write

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

FORMAT_VERSION = 2
_METADATA_KEY = b"wordbreadth"


def make_corrupt_file_error(path: Path, reason: object) -> InputError:
    return InputError(f"{path} is missing, truncated or corrupt ({reason}). Delete it and run again to rebuild it")


@contextmanager
def wrap_read_errors(path: Path) -> Iterator[None]:
    """Turn a failure to read a stored file into an `InputError` that names the file and how to recover."""
    try:
        yield
    except InputError:
        raise
    except (OSError, ValueError, KeyError) as error:
        raise make_corrupt_file_error(path, error) from error


def add_schema_metadata(schema: "pa.Schema", metadata: Mapping[str, Any] | None = None) -> "pa.Schema":
    """Return `schema` with the format version and `metadata` about the whole file."""
    return schema.with_metadata({_METADATA_KEY: json.dumps({"format_version": FORMAT_VERSION, **(metadata or {})})})


def read_schema_metadata(path: Path, schema: "pa.Schema") -> dict[str, Any]:
    """Return the metadata of the file at `path`, after checking its format version."""
    return _check_version(path, json.loads((schema.metadata or {})[_METADATA_KEY]))


def write_json(path: Path, content: Mapping[str, Any]) -> None:
    with atomic_write(path) as temporary_path, temporary_path.open("w", encoding="utf-8", newline="\n") as stream:
        json.dump({"format_version": FORMAT_VERSION, **content}, stream, ensure_ascii=False, indent=1)


def read_json(path: Path) -> dict[str, Any]:
    with wrap_read_errors(path):
        return _check_version(path, json.loads(path.read_bytes()))


def write_parquet(path: Path, frame: "pd.DataFrame", metadata: Mapping[str, Any] | None = None) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    table = pa.Table.from_pandas(frame, preserve_index=False)
    table = table.replace_schema_metadata(add_schema_metadata(table.schema, metadata).metadata)
    with atomic_write(path) as temporary_path:
        pq.write_table(table, temporary_path, row_group_size=1 << 16)


def read_parquet(path: Path, **column_values: Any) -> "pd.DataFrame":
    """Return the whole table or, as in `word="bank"`, only the rows that have `column_values`."""
    import pyarrow.parquet as pq

    filters = [(column, "==", value) for column, value in column_values.items()]
    with wrap_read_errors(path), pq.ParquetFile(path) as file:
        read_schema_metadata(path, file.schema_arrow)
        table = pq.read_table(path, filters=filters, partitioning=None) if filters else file.read()
        return table.to_pandas()


def read_parquet_metadata(path: Path) -> dict[str, Any]:
    import pyarrow.parquet as pq

    with wrap_read_errors(path):
        return read_schema_metadata(path, pq.read_schema(path))


def is_stored_file(path: Path) -> bool:
    """Return whether wordbreadth wrote this file, judging by its metadata."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    if path.name.startswith(".") and path.suffix == TEMPORARY_SUFFIX:
        return True
    with suppress(OSError, ValueError), path.open("rb") as stream:
        if path.suffix == ".json":
            return stream.read(20).startswith(b'{\n "format_version"')
        schema = pa.ipc.open_file(stream).schema if path.suffix == ".arrow" else pq.read_schema(stream)
        return _METADATA_KEY in (schema.metadata or {})
    return False


def _check_version(path: Path, metadata: dict[str, Any]) -> dict[str, Any]:
    version = metadata.pop("format_version")
    if version > FORMAT_VERSION:
        raise InputError(f"{path} has format version {version}; upgrade wordbreadth to read it")
    return metadata
