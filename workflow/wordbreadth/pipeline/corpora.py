"""Plan a corpus: list and hash its files, divide them into tokenization tasks, and compute its key."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from wordbreadth.config.datasets import OPEN_CORPORA
from wordbreadth.config.options import AUTO, ColumnOptions, CorpusOptions, IndexOptions, ReadOptions
from wordbreadth.corpus.language import detect_language
from wordbreadth.corpus.listing import hash_input_files, list_files
from wordbreadth.corpus.metadata.tables import find_metadata_tables, list_metadata_files
from wordbreadth.errors import InputError
from wordbreadth.sampling.index import IndexTask
from wordbreadth.storage.digests import compute_digest, hash_files
from wordbreadth.storage.versions import VERSIONS

_MAX_FILES_PER_PART = 5000


@dataclass(frozen=True, kw_only=True)
class TokenizeTask:
    """One part of a corpus: some of a user's files, or one of `part_count` equal ranges of an open corpus's."""

    options: ReadOptions
    lemmatize: bool
    root: Path = Path()
    file_hashes: dict[str, str] = field(default_factory=dict)  # by path under `root`
    dataset: str | None = None
    part_index: int = 0
    part_count: int = 1


@dataclass(frozen=True)
class CorpusPlan:
    tokenize_tasks: list[TokenizeTask]
    index_task: IndexTask
    provenance: dict[str, Any]

    @property
    def language(self) -> str:
        return self.index_task.language


def plan_corpus(options: CorpusOptions, lemmatize: bool, megabytes_per_job: float = float("inf")) -> CorpusPlan:
    read_options = options.select(ReadOptions)
    metadata_paths = list_metadata_files(options.metadata)
    metadata_tables = set(map(Path, options.metadata_tables))
    if options.dataset:
        root, file_hashes = Path(), {}
        part_count = OPEN_CORPORA[options.dataset].job_count
        parts: list[dict[str, Any]] = [
            {"dataset": options.dataset, "part_index": index, "part_count": part_count} for index in range(part_count)
        ]
        provenance: dict[str, Any] = {"dataset": options.dataset}
    else:
        root, files = _list_corpus_files(options, metadata_paths)
        input_hashes = hash_input_files(options.path, root, files)
        files = list(input_hashes)
        if unknown_tables := metadata_tables.difference(files):
            raise InputError(f"`metadata_tables` names {min(unknown_tables)}, which is not a corpus file in {root}")
        if not options.text_column:
            metadata_tables.update(find_metadata_tables(root, files))
        text_files = [file for file in files if file not in metadata_tables]
        if options.language == AUTO:
            read_options.language = detect_language(root, text_files, read_options)
        file_hashes = {file.as_posix(): sha256 for file, sha256 in input_hashes.items()}
        text_hashes = {file.as_posix(): file_hashes[file.as_posix()] for file in text_files}
        parts = [{"root": root, "file_hashes": part} for part in _split_files(root, text_hashes, megabytes_per_job)]
        provenance = {"digest": compute_digest(file_hashes), "files": file_hashes}

    index_options = options.select(IndexOptions, metadata_tables=sorted(file.as_posix() for file in metadata_tables))
    if options.document_column:  # a unit that the user named is never replaced by runs of sentences
        index_options.min_documents = 1
    # Stored corpora are looked up by these two digests, so their form is part of the storage format.
    source_digest = compute_digest(options.dataset, file_hashes, dict(read_options) | {"lemmatise": False})
    key = compute_digest(
        source_digest,
        lemmatize,
        dict(index_options.select(ColumnOptions)),
        hash_files(Path(), metadata_paths),
        index_options.deduplicate,
        index_options.min_documents,
        (VERSIONS["tokenize"], VERSIONS["index"]),
    )
    is_detected = options.language == AUTO
    index_task = IndexTask(len(parts), root, index_options, read_options.language, is_detected, source_digest, key)
    tokenize_tasks = [TokenizeTask(options=read_options, lemmatize=lemmatize, **part) for part in parts]
    return CorpusPlan(tokenize_tasks, index_task, provenance)


def _list_corpus_files(options: CorpusOptions, metadata_paths: list[Path]) -> tuple[Path, list[Path]]:
    """Return the corpus's directory and its files, without those of the option `metadata`."""
    root, files = list_files(options.path, options.exclude)
    if metadata_paths:
        resolved_paths = {path.resolve() for path in metadata_paths}
        names = {path.name for path in metadata_paths}
        files = [file for file in files if file.name not in names or (root / file).resolve() not in resolved_paths]
    if not files:
        raise InputError(f"`metadata` matches all corpus files at {', '.join(options.path)}")
    return root, files


def _split_files(root: Path, file_hashes: dict[str, str], megabytes_per_part: float) -> list[dict[str, str]]:
    parts: list[dict[str, str]] = [{}]
    part_size = 0
    for name, sha256 in file_hashes.items():
        file_size = (root / name).stat().st_size
        is_full = part_size + file_size > megabytes_per_part * 1e6 or len(parts[-1]) >= _MAX_FILES_PER_PART
        if parts[-1] and is_full:
            parts.append({})
            part_size = 0
        parts[-1][name] = sha256
        part_size += file_size
    return parts
