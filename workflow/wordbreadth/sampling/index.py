"""Combine the parts of a tokenized corpus: report its errors, and write its documents, repeats and word counts."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from wordbreadth.config.options import IndexOptions
from wordbreadth.errors import InputError
from wordbreadth.sampling.counts import TYPE_COLUMNS, count_types
from wordbreadth.sampling.deduplication import DEDUPLICATION_COLUMNS, deduplicate_sentences
from wordbreadth.sampling.stored_corpus import (
    SENTENCE_COUNT,
    WORD_COUNT,
    CorpusMetadata,
    SentenceBlock,
    read_blocks,
)
from wordbreadth.storage.paths import CorpusPaths
from wordbreadth.storage.serialization import read_parquet_metadata, write_parquet

_MAX_LISTED_FILES = 20


@dataclass(frozen=True)
class IndexTask:
    part_count: int
    root: Path  # of the corpus's own files
    options: IndexOptions
    language: str
    is_language_detected: bool
    source_digest: str  # of the files and of how they were read
    key: str  # a digest of all that the stored corpus depends on


def index_corpus(paths: CorpusPaths, task: IndexTask) -> None:
    """Complete the corpus at `paths`, whose parts have been written."""
    from wordbreadth.corpus.metadata.documents import build_document_table  # planning imports this module
    from wordbreadth.corpus.metadata.values import match_column
    from wordbreadth.corpus.text.speakers import LABEL_COLUMN, SPEAKER_COLUMN

    sentence_paths = paths.list_sentence_parts(task.part_count)
    record_paths = paths.list_record_parts(task.part_count)
    format_counts, left_out, script_errors = _check_parts(record_paths, task.root)
    documents = build_document_table(record_paths, task.root, task.options)
    guessed_columns = []
    if LABEL_COLUMN in documents and not match_column(documents, SPEAKER_COLUMN):
        documents = documents.rename(columns={LABEL_COLUMN: SPEAKER_COLUMN})
        guessed_columns.append(SPEAKER_COLUMN)
    left_out |= dict.fromkeys(task.options.metadata_tables, "it is a metadata table")
    first_records = np.cumsum([0, *map(_count_rows, record_paths[:-1])]).tolist()
    sentence_count = sum(map(_count_rows, sentence_paths))

    is_repeat, near_copies = np.zeros(sentence_count, bool), {}
    if task.options.deduplicate:
        blocks = read_blocks(sentence_paths, first_records, DEDUPLICATION_COLUMNS)
        result = deduplicate_sentences(blocks, documents, np.zeros(len(documents), np.int64), sentence_count)
        is_repeat[result.repeats] = True
        near_copies = result.near_copies

    sentence_counts, word_counts = np.zeros((2, len(documents)), np.int64)

    def iterate_counted_blocks() -> Iterator[SentenceBlock]:
        for block in read_blocks(sentence_paths, first_records, TYPE_COLUMNS):
            block.is_counted = ~is_repeat[block.start : block.stop]
            np.add.at(sentence_counts, block.records, block.is_counted.astype(np.int64))
            np.add.at(word_counts, block.records, block.is_counted * np.diff(block.word_offsets).astype(np.int64))
            yield block

    type_counts = count_types(iterate_counted_blocks())
    documents[SENTENCE_COUNT] = sentence_counts
    documents[WORD_COUNT] = word_counts
    metadata = CorpusMetadata(
        formats=format_counts,
        left_out=left_out,
        script_errors=script_errors,
        guessed_columns=guessed_columns,
        language=task.language,
        recognised=task.is_language_detected,
        deduplicate=task.options.deduplicate,
        min_documents=task.options.min_documents,
        source=task.source_digest,
        key=task.key,
        first_records=first_records,
        documents=documents["document"][sentence_counts > 0].nunique(),
        sentences=int(sentence_counts.sum()),
        words=int(word_counts.sum()),
        repeated_sentences=int(is_repeat.sum()),
        near_copies=near_copies,
    )
    write_parquet(paths.repeats, pd.DataFrame({"sentence": np.flatnonzero(is_repeat)}))
    write_parquet(paths.documents, documents)
    write_parquet(paths.counts, type_counts, metadata)


def _count_rows(path: Path) -> int:
    return pq.read_metadata(path).num_rows


def _check_parts(record_paths: list[Path], root: Path) -> tuple[dict[str, int], dict[str, str], dict[str, str]]:
    """Raise one error for all unreadable files. Return the format counts, the files left out, and the script errors."""
    format_counts: Counter[str] = Counter()
    left_out: dict[str, str] = {}
    script_errors: dict[str, str] = {}
    errors: list[str] = []
    for metadata in map(read_parquet_metadata, record_paths):
        format_counts.update(metadata["formats"])
        left_out |= metadata["left_out"]
        script_errors |= metadata["script_errors"]
        errors += metadata["faults"]
    if len(errors) == 1:
        raise InputError(f"{errors[0]}\nFix that file, or leave it out with `exclude`.")
    if errors:
        raise InputError(
            f"{len(errors)} files cannot be read:{_format_lines(errors)}\nFix them, or leave them out with `exclude`."
        )
    if not format_counts:
        reasons = [f"{root / file}: {reason}" for file, reason in left_out.items()]
        raise InputError(f"no text was found:{_format_lines(reasons)}")
    return dict(format_counts), left_out, script_errors


def _format_lines(lines: list[str]) -> str:
    if len(lines) > _MAX_LISTED_FILES:
        lines = [*lines[:_MAX_LISTED_FILES], f"and {len(lines) - _MAX_LISTED_FILES:,} more"]
    return "".join(f"\n  {line}" for line in lines)
