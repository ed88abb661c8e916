"""A Parquet table with a text column and an optional document column."""

import io
from collections.abc import Iterator

from wordbreadth.corpus.io.records import Record, flatten_record, segment_records
from wordbreadth.corpus.io.source import Source
from wordbreadth.corpus.text.sentence import Sentence

_BATCH_SIZE = 32  # small, because every row may decode to the same long text of a dictionary
_MIN_BYTES_PER_ROW = 16


def matches_format(source: Source) -> bool:
    return source.suffix == ".parquet" or source.sample.startswith(b"PAR1\x15")


def read_sentences(source: Source) -> Iterator[Sentence]:
    return segment_records(source, read_records(source))


def read_records(source: Source) -> Iterator[Record]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    source.line_label = "row"
    with source.open_stream() as stream, pq.ParquetFile(stream) as parquet_file:
        compressed_size = stream.seek(0, io.SEEK_END)
        metadata = parquet_file.metadata
        declared_size = sum(metadata.row_group(index).total_byte_size for index in range(metadata.num_row_groups))
        source.check_expansion(max(declared_size, _MIN_BYTES_PER_ROW * metadata.num_rows), compressed_size)

        column_names = []
        for field in parquet_file.schema_arrow:
            if pa.types.is_struct(field.type) or not field.type.num_fields:
                column_names.append(field.name)
        expanded_size = 0
        for batch in parquet_file.iter_batches(_BATCH_SIZE, columns=column_names, use_threads=False):
            columns = [
                column.dictionary_decode() if pa.types.is_dictionary(column.type) else column
                for column in batch.columns
            ]
            expanded_size += sum(column.nbytes for column in columns)
            source.check_expansion(expanded_size, compressed_size)
            for row in zip(*(column.to_pylist() for column in columns), strict=True):
                source.line_number += 1
                yield flatten_record(dict(zip(batch.schema.names, row, strict=True)))
