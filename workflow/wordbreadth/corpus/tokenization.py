"""Read corpus files, and store their sentences and their records as Parquet.

A record is a run of consecutive sentences that have the same document and the same column values.
"""

import gc
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wordbreadth.config.options import ReadOptions
from wordbreadth.corpus.formats import detect_format
from wordbreadth.corpus.io.archives import iterate_members
from wordbreadth.corpus.io.source import NoTextError, Source
from wordbreadth.corpus.reading import read_source
from wordbreadth.corpus.text.hashing import hash_texts
from wordbreadth.corpus.text.lemmas import guess_lemma
from wordbreadth.corpus.text.sentence import Columns, Sentence, normalize_word
from wordbreadth.errors import InputError, MissingDependencyError, ScriptMismatchError
from wordbreadth.storage.atomic import atomic_write
from wordbreadth.storage.serialization import add_schema_metadata

MAX_COLUMNS = 200
_WORDS_PER_ROW_GROUP = 250_000
_RECORDS_PER_BLOCK = 20_000
_RESERVED_COLUMNS = ("document", "file")

SENTENCE_SCHEMA = pa.schema(
    {
        "document": pa.string(),
        "text": pa.string(),
        "text_hash": pa.uint64(),
        "start": pa.list_(pa.int32()),
        "end": pa.list_(pa.int32()),
        "form": pa.list_(pa.string()),
        "lemma": pa.list_(pa.string()),
        "pos": pa.list_(pa.string()),
        "sense": pa.list_(pa.string()),
        "record": pa.int32(),  # the row index in the table of records
    }
)

_IndexedSentence = tuple[Sentence, int]  # a sentence and the index of its record


@contextmanager
def _defer_garbage_collection() -> Iterator[None]:
    # Sentences have no reference cycles, yet scanning them would take a fifth of the run time.
    thresholds = gc.get_threshold()
    gc.set_threshold(1_000_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


@_defer_garbage_collection()
def tokenize_files(
    root: Path,
    files: Sequence[Path],
    options: ReadOptions,
    sentences_path: Path,
    records_path: Path,
    lemmatize: bool = False,
) -> None:
    """Write the sentences of `files`, which are relative to `root`, and the records that they belong to.

    With `lemmatize`, words that have no lemma in their file get one from a dictionary.

    An invalid file does not raise. The schema metadata of `records_path` has the error messages under "faults",
    those about a file's script under "script_errors", the skipped files with their reasons under "left_out", and the
    file count of each format under "formats".
    """
    reader = _CorpusReader(root, options)
    with (
        atomic_write(sentences_path) as temporary_path,
        pq.ParquetWriter(temporary_path, add_schema_metadata(SENTENCE_SCHEMA), compression="zstd") as writer,
    ):
        for batch in _batch_sentences(reader.read_files(files)):
            writer.write_table(_build_sentence_table(batch, options.language, lemmatize))
    reader.write_records(records_path)


class _CorpusReader:
    """Reads files, and collects their records and the outcome of each file."""

    def __init__(self, root: Path, options: ReadOptions) -> None:
        self._root = root
        self._options = options
        self._format_counts: Counter[str] = Counter()
        self._skip_reasons: dict[str, str] = {}
        self._error_messages: list[str] = []
        self._script_errors: dict[str, str] = {}
        self._record_count = 0
        self._column_names: dict[str, None] = {}  # an ordered set
        self._pending_records: list[tuple[str, str, Columns]] = []
        self._record_blocks: list[pa.Table] = []

    def read_files(self, files: Sequence[Path]) -> Iterator[_IndexedSentence]:
        for file in files:
            source = Source(self._root / file, self._options, file.as_posix())
            with self._capture_errors(source):
                for member in iterate_members(source):
                    with self._capture_errors(member):
                        yield from self._read_member(member)

    def write_records(self, path: Path) -> None:
        self._flush_records()
        table = pa.concat_tables(self._record_blocks, promote_options="default")
        metadata = {
            "formats": dict(self._format_counts),
            "left_out": self._skip_reasons,
            "faults": self._error_messages,
            "script_errors": self._script_errors,
        }
        table = table.replace_schema_metadata(add_schema_metadata(table.schema, metadata).metadata)
        with atomic_write(path) as temporary_path:
            pq.write_table(table, temporary_path, compression="zstd")

    def _read_member(self, source: Source) -> Iterator[_IndexedSentence]:
        format_name = detect_format(source)
        current_record = None
        try:
            for sentence in read_source(source, format_name):
                if (sentence.document, sentence.columns) != current_record:
                    current_record = sentence.document, sentence.columns
                    self._add_record(sentence.document, source.name, sentence.columns)
                yield sentence, self._record_count - 1
        except ScriptMismatchError as error:  # it is raised after the last sentence
            self._script_errors[source.name] = str(error)
        self._format_counts[format_name] += 1

    @contextmanager
    def _capture_errors(self, source: Source) -> Iterator[None]:
        try:
            yield
        except NoTextError as error:
            self._skip_reasons[source.name] = error.reason
        except MissingDependencyError:
            raise
        except InputError as error:
            self._error_messages.append(str(error))

    def _add_record(self, document: str, file_name: str, columns: Columns) -> None:
        self._pending_records.append((document, file_name, columns))
        self._record_count += 1
        if len(self._pending_records) == _RECORDS_PER_BLOCK:
            self._flush_records()

    def _flush_records(self) -> None:
        """Convert the pending records to an Arrow table."""
        records = self._pending_records
        for _, _, columns in records:
            if len(self._column_names) < MAX_COLUMNS:
                self._column_names.update(dict.fromkeys(columns))
        block = {
            "document": _build_string_array([document for document, _, _ in records]),
            "file": _build_string_array([file_name for _, file_name, _ in records]),
        }
        for name in list(self._column_names)[:MAX_COLUMNS]:
            stored_name = f"{name}_original" if name.lower() in _RESERVED_COLUMNS else name
            block[stored_name] = _build_string_array([columns.get(name) for _, _, columns in records])
        self._record_blocks.append(pa.table(block))
        self._pending_records = []


def _build_string_array(values: Sequence[str | None]) -> pa.Array:
    try:
        return pa.array(values, pa.string())
    except UnicodeError:  # JSON can encode a lone surrogate, and file names may be in any encoding
        escaped_values = [value and value.encode(errors="backslashreplace").decode() for value in values]
        return pa.array(escaped_values, pa.string())


def _batch_sentences(sentences: Iterable[_IndexedSentence]) -> Iterator[list[_IndexedSentence]]:
    """Yield one batch per Parquet row group."""
    batch = []
    word_count = 0
    for indexed_sentence in sentences:
        batch.append(indexed_sentence)
        word_count += len(indexed_sentence[0].forms)
        if word_count >= _WORDS_PER_ROW_GROUP:
            yield batch
            batch = []
            word_count = 0
    if batch:
        yield batch


def _build_sentence_table(batch: list[_IndexedSentence], language: str, lemmatize: bool) -> pa.Table:
    sentences, record_indices = zip(*batch, strict=True)
    documents, texts, starts, ends, forms, lemmas, tags, senses, _ = zip(*sentences, strict=True)
    offsets = pa.array(np.cumsum([0, *map(len, forms)]), pa.int32())

    def flatten_column(column: Sequence[Sequence[str | None] | None]) -> pa.Array:
        """Return one value per word, with nulls for the sentences that lack this annotation."""
        if not any(column):
            return pa.nulls(offsets[-1].as_py(), pa.string())
        padded_column = [values or [None] * len(words) for values, words in zip(column, forms, strict=True)]
        return pa.array(padded_column, pa.list_(pa.string())).values

    normalize = partial(normalize_word, language=language)
    surface_forms = flatten_column(forms)
    normalized_forms = _map_unique_values(normalize, surface_forms)
    normalized_lemmas = _map_unique_values(normalize, flatten_column(lemmas))
    if lemmatize and normalized_lemmas.null_count:
        guessed_lemmas = _map_unique_values(partial(guess_lemma, language=language), surface_forms)
        normalized_lemmas = pc.coalesce(normalized_lemmas, guessed_lemmas)

    columns = {
        "document": _build_string_array(documents),
        "text": texts,
        "text_hash": hash_texts(texts),
        "start": starts,
        "end": ends,
        "form": pa.ListArray.from_arrays(offsets, normalized_forms),
        "lemma": pa.ListArray.from_arrays(offsets, normalized_lemmas),
        "pos": pa.ListArray.from_arrays(offsets, flatten_column(tags)),
        "sense": pa.ListArray.from_arrays(offsets, flatten_column(senses)),
        "record": record_indices,
    }
    return pa.table(columns, schema=SENTENCE_SCHEMA)


def _map_unique_values(function: Callable[[str], str], words: pa.Array) -> pa.Array:
    """Apply `function` to every word, calling it once per unique word."""
    encoded = words.dictionary_encode()
    results = pa.array(map(function, encoded.dictionary.to_pylist()), pa.string())
    return results.take(encoded.indices)
