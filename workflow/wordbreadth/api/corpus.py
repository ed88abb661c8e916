"""A corpus: texts and their columns, with every study that can be made of them."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pandas as pd

from wordbreadth import progress
from wordbreadth.analysis.findings import AnyFinding
from wordbreadth.api.outputs import list_input_patterns
from wordbreadth.api.results import ComparisonResult, ScanResult, ScanTable, TrendResult
from wordbreadth.config.display_paths import shorten_paths
from wordbreadth.config.keywords import STUDY_NAME, build_config, find_conflicting_keywords, normalize_keywords
from wordbreadth.corpus.metadata.labels import unify_labels
from wordbreadth.errors import InputError
from wordbreadth.pipeline.command_store import CommandStore, StoreHandle
from wordbreadth.pipeline.executor import execute_study, open_corpora
from wordbreadth.pipeline.plan import Plan
from wordbreadth.pipeline.resolve import resolve_sampling
from wordbreadth.sampling.clusters import choose_clustering
from wordbreadth.sampling.concordance import build_concordance
from wordbreadth.sampling.counts import count_words
from wordbreadth.sampling.stored_corpus import StoredCorpus
from wordbreadth.sampling.suggestions import describe_uncounted_forms, explain_absence
from wordbreadth.sampling.terms import parse_term
from wordbreadth.sampling.uses import USES_SCHEMA, find_uses
from wordbreadth.storage.atomic import atomic_write
from wordbreadth.storage.digests import compute_digest

type Source = str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | pd.DataFrame
type OtherCorpora = Corpus | Source | Sequence[Corpus | Source]

_MAX_LISTED_VALUES = 12
_PREVIEW_SENTENCE_COUNT = 3
_SUMMARY_KEYS = (
    "documents",
    "sentences",
    "words",
    "language",
    "formats",
    "left_out",
    "repeated_sentences",
    "near_copies",
)


class Corpus:
    """Texts in files, or in a DataFrame with a text column. Its other columns describe each text.

    `source` is a file, a directory, a glob, a list of these, or a DataFrame. Options have the commands' names, such as
    `language`, `text_column`, `pattern`, `model`, `unit` and `where`. Those given here apply to every call, and those
    given to a call apply to all of its corpora. `cache=False` keeps nothing on disk afterwards.
    """

    def __init__(self, source: Source, *, name: str | None = None, cache: bool = True, **options: Any) -> None:
        self._store = CommandStore(cache)
        self._keywords = normalize_keywords(options)
        self._frame = None
        if isinstance(source, pd.DataFrame):
            self._frame = _normalize_frame(source)
            self._frame_digest = _hash_frame(self._frame)
            self._paths = [str(self._store.paths.get_command_table(self._frame_digest))]
            name = name or "the table"
        else:
            self._paths = [os.fspath(path) for path in ([source] if isinstance(source, str | os.PathLike) else source)]
        self.name = name or _format_names([self._paths])[0]
        build_config({self.name: self._keywords | {"path": self._paths}}, self._keywords)  # so that errors are early

    def check(self, **options: Any) -> dict[str, Any]:
        """Return what is read: formats, language, documents, columns, and the files that are left out."""
        with self._open_corpus(options) as (plan, corpus):
            counts = count_words(corpus.type_counts, corpus.language, plan.config.words)
            frequent_words = counts[counts["content"]][:_MAX_LISTED_VALUES].set_index("word")["frequency"]
            columns = _get_selected_records(corpus).drop(columns=["document", "file"])
            metadata = dict(corpus.metadata)
            return {key: metadata[key] for key in _SUMMARY_KEYS} | {
                "unit": choose_clustering(corpus, cluster_column=plan.config.studies[STUDY_NAME].cluster).description,
                "columns": {name: _summarize_column(values) for name, values in columns.items()},
                "frequent_words": frequent_words.to_dict(),
                "first_sentences": corpus.read_sentences(corpus.list_counted_sentences()[:_PREVIEW_SENTENCE_COUNT]),
            }

    @property
    def documents(self) -> pd.DataFrame:
        """A row for each document, with its columns."""
        with self._open_corpus({}) as (_, corpus):
            return _get_selected_records(corpus)

    def uses(self, term: str, **options: Any) -> pd.DataFrame:
        """Return every use of a term: `document`, `left`, `word`, `right`, and the document's columns."""
        return pd.concat(self.iterate_uses(term, **options), ignore_index=True)

    def iterate_uses(self, term: str, **options: Any) -> Iterator[pd.DataFrame]:
        """Yield the rows of `uses` in blocks, for a term that has too many to hold in memory."""
        with self._open_corpus(options) as (plan, corpus):
            sampling = resolve_sampling(plan.config.words, plan.config.seed)
            parsed_term = parse_term(term, corpus.language)
            has_uses = False
            for uses in filter(len, find_uses(corpus, [parsed_term], sampling)):
                has_uses = True
                yield build_concordance(corpus, uses.to_pandas())
            if not has_uses:
                progress.print_status(explain_absence(corpus, parsed_term.name, sampling))
                yield build_concordance(corpus, USES_SCHEMA.empty_table().to_pandas())
            elif message := describe_uncounted_forms(corpus, parsed_term.name):
                progress.print_status(message)

    def compare(
        self, term: str, other: str | None = None, *, corpus: OtherCorpora = (), **options: Any
    ) -> ComparisonResult:
        """Compare a term between groups (`by`) or with a second `corpus`; or compare it with an `other` term."""
        terms = [term] if other is None else [term, other]
        return ComparisonResult.from_finding(*self._run_study(options, corpus, compare=terms))

    def trend(self, term: str, over: str | None = None, **options: Any) -> TrendResult:
        """Test whether a term broadened `over` a column of years, dates or numbers."""
        return TrendResult.from_finding(*self._run_study(options | {"over": over}, (), trend=term))

    def scan(self, *, corpus: OtherCorpora = (), **options: Any) -> ScanTable:
        """Test the frequent words between groups (`by`), `over` time, or against a second `corpus`."""
        return ScanTable.from_result(ScanResult.from_finding(*self._run_study(options, corpus, scan=True)))

    def __repr__(self) -> str:
        return f"Corpus({self.name!r})"

    @contextmanager
    def _open_corpus(self, options: dict[str, Any]) -> Iterator[tuple[Plan, StoredCorpus]]:
        with self._store.open_handle() as handle:
            with self._store.scope_memos():
                plan = self._build_plan(handle, options)
                (corpus,) = open_corpora(plan, plan.config.studies[STUDY_NAME].where, handle)
            yield plan, corpus

    def _run_study(self, options: dict[str, Any], sources: Any, **question: Any) -> tuple[AnyFinding, list[str]]:
        """Return the finding, and the patterns of the files that it was computed from."""
        other_corpora = [
            source if isinstance(source, Corpus) else Corpus(source, cache=self._store.is_persistent, **self._keywords)
            for source in (sources if isinstance(sources, list | tuple) else [sources])
        ]
        # A result quotes every corpus, so it is kept only if all of them may be.
        store = next((corpus._store for corpus in other_corpora if not corpus._store.is_persistent), self._store)
        with store.open_handle() as handle, store.scope_memos():
            finding = execute_study(self._build_plan(handle, options, other_corpora, **question), STUDY_NAME, handle)
        input_patterns = []
        for corpus in [self, *other_corpora]:
            input_patterns += list_input_patterns(corpus._paths, corpus._keywords | normalize_keywords(options))
        return finding, input_patterns

    def _build_plan(
        self, handle: StoreHandle, options: dict[str, Any], other_corpora: Sequence[Corpus] = (), **question: Any
    ) -> Plan:
        call_keywords = normalize_keywords(options)
        keywords = self._keywords | call_keywords
        all_corpora = [self, *other_corpora]
        corpora: dict[str, dict[str, Any]] = {}
        for name, corpus in zip(_choose_distinct_names(all_corpora), all_corpora, strict=True):
            corpus_keywords = corpus._keywords | call_keywords
            if conflicts := find_conflicting_keywords(keywords, corpus_keywords):
                raise InputError(
                    f"`{conflicts[0]}` applies to all corpora of a study, but {corpus!r} has its own value, "
                    f"{corpus_keywords[conflicts[0]]!r}; give `{conflicts[0]}` to the call instead"
                )
            corpora[name] = corpus_keywords | {"path": corpus._prepare_files(handle)}
        return Plan(build_config(corpora, keywords, **question))

    def _prepare_files(self, handle: StoreHandle) -> list[str]:
        """Return the paths to read. A DataFrame is written to the store, which may have evicted it since last time."""
        if self._frame is None:
            return self._paths
        path = handle.paths.get_command_table(self._frame_digest)
        handle.pin_entry(path.parent)
        if not path.exists():
            with atomic_write(path) as temporary_path:
                self._frame.to_parquet(temporary_path, index=False)
        return [str(path)]


def _choose_distinct_names(corpora: Sequence[Corpus]) -> list[str]:
    """A corpus that is named for its path gets the parent directories that distinguish it, or else its number."""
    names: list[str] = []
    for corpus, path_name in zip(corpora, _format_names([corpus._paths for corpus in corpora]), strict=True):
        name = path_name if corpus.name == _format_names([corpus._paths])[0] else corpus.name
        names.append(f"{name} ({len(names) + 1})" if name in names else name)
    return names


def _format_names(path_lists: Sequence[list[str]]) -> list[str]:
    """Return a name for each corpus, from its paths."""
    first_paths = shorten_paths(["".join(paths[:1]) for paths in path_lists])
    return [
        f"{first_path} and {len(paths) - 1} more" if len(paths) > 1 else first_path
        for first_path, paths in zip(first_paths, path_lists, strict=True)
    ]


def _normalize_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """Return a copy that Parquet can store, in which a named index is a column."""
    frame = frame.reset_index(drop=not any(frame.index.names) or frame.index.name in frame.columns)
    if frame.columns.has_duplicates:
        raise InputError(f"more than one column is called {frame.columns[frame.columns.duplicated()][0]!r}")
    frame = frame.rename(columns=str)
    return frame.astype(dict.fromkeys(frame.columns[frame.dtypes == "object"], "str"))


def _hash_frame(frame: pd.DataFrame) -> str:
    return compute_digest(list(frame.columns), pd.util.hash_pandas_object(frame).to_numpy().tobytes().hex())


def _get_selected_records(corpus: StoredCorpus) -> pd.DataFrame:
    return corpus.user_columns[corpus.record_groups >= 0].reset_index(drop=True)


def _summarize_column(values: pd.Series) -> dict[str, Any]:
    values = unify_labels(values)
    counts = values.value_counts()
    commonest = counts[:_MAX_LISTED_VALUES].to_dict()
    return {"values": len(counts), "missing": int(values.isna().sum()), "commonest": commonest}
