"""The false positive rate of studies on real text whose groups and dates are assigned at random."""

import math
import zlib
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pydantic import PositiveInt

from wordbreadth.config.base import Limit, OneOrMany, OptionalString, require_one_of
from wordbreadth.config.options import PairTestOptions, SamplingOptions
from wordbreadth.config.study import Study
from wordbreadth.evaluation.experiments.base import CorpusExperiment, ExperimentJob
from wordbreadth.evaluation.experiments.rates import ALPHAS, TRIAL_REJECTION_RATE
from wordbreadth.sampling.stored_corpus import SENTENCE_COUNT, WORD_COUNT, IntArray, StoredCorpus

if TYPE_CHECKING:
    from collections.abc import Sequence

    from wordbreadth.analysis.design import Design
    from wordbreadth.analysis.findings import WordContrast
    from wordbreadth.sampling.terms import Term

_LABEL_COLUMN = "shuffled label"
_STRATUM_COLUMN = "shuffled stratum"
_CHAPTER_COUNT = 40
_PERIOD_COUNT = 10
_RESULT_TYPES = {"word": "str", **dict.fromkeys(["p_document", "p_shift", "qvalue", "shuffle"], "float64")}


@dataclass(frozen=True)
class _Shuffle:
    """How one design assigns its random labels."""

    group_count: int = 2
    documents_per_group: int | None = None  # by default, every document is in a group
    is_over_time: bool = False
    has_strata: bool = False
    has_clusters: bool = False  # the labels are assigned to clusters, not to documents
    has_chapters: bool = False  # the labels are assigned to the chapters of one document


_DESIGNS = {
    "5 documents a side": _Shuffle(documents_per_group=5),
    "8 documents a side": _Shuffle(documents_per_group=8),
    "12 documents a side": _Shuffle(documents_per_group=12),
    "two groups": _Shuffle(),
    "three groups": _Shuffle(group_count=3),
    "two groups within strata": _Shuffle(has_strata=True),
    "trend": _Shuffle(is_over_time=True),
    "two groups of clusters": _Shuffle(has_clusters=True),
    "trend over clusters": _Shuffle(is_over_time=True, has_clusters=True),
    "chapters of one text": _Shuffle(has_chapters=True),
    # The null hypothesis is false for these four texts: this shows why a verdict on few texts is limited to them.
    "2 documents a side": _Shuffle(documents_per_group=2),
}


class ShuffledLabels(CorpusExperiment):
    COLUMNS = ["design", "test", "alpha", *TRIAL_REJECTION_RATE.columns]
    RULE = "test_shuffled_labels"

    cluster: OptionalString = None
    designs: Annotated[list[Annotated[str, require_one_of(_DESIGNS)]], OneOrMany] = list(_DESIGNS)
    words: PositiveInt = 20
    shuffles: PositiveInt = 150
    longest: Limit = None  # use only this many documents, the longest first

    def plan_jobs(self, test: PairTestOptions) -> list[dict[str, Any]]:
        return [{"design": design} for design in self.designs]

    def run(self, job: ExperimentJob) -> pd.DataFrame:
        """Return a row for each contrast in each shuffle of one design; none, if the corpus cannot have that design."""
        design = job.parameters["design"]
        scanner = _ShuffledScanner(job, self)
        rows = []
        if scanner.supports(_DESIGNS[design]):
            for index in range(self.shuffles):
                rng = np.random.default_rng([job.seed, index, zlib.crc32(design.encode())])
                for contrast in scanner.scan_words(_DESIGNS[design], rng):
                    rows.append((contrast.word, contrast.p_document, contrast.p_shift, contrast.qvalue, index))
        return pd.DataFrame(rows, columns=list(_RESULT_TYPES)).astype(_RESULT_TYPES).assign(design=design)

    def summarize(self, results: pd.DataFrame) -> pd.DataFrame:
        from wordbreadth.stats.multiple_testing import adjust_pvalues

        rows = []
        for design, contrasts in results.dropna(subset="p_document").groupby("design", sort=False):
            word_pvalues = contrasts.groupby(["shuffle", "word"])["p_document"]
            pvalues_by_test = {
                "breadth": word_pvalues.agg(lambda pvalues: adjust_pvalues(pvalues).min()),  # Simes's test over groups
                "shift": contrasts["p_shift"].dropna(),
                "any verdict in a scan": contrasts.groupby("shuffle")["qvalue"].min(),
            }
            for test, pvalues in pvalues_by_test.items():
                for alpha in ALPHAS:
                    row = {"design": design, "test": test, "alpha": alpha}
                    rows.append(row | TRIAL_REJECTION_RATE.estimate(pvalues <= alpha))
        return pd.DataFrame(rows, columns=self.COLUMNS)


class _ShuffledScanner:
    """Scans relabeled views of a corpus as a study does, but searches the corpus for the words' uses only once."""

    def __init__(self, job: ExperimentJob, options: ShuffledLabels) -> None:
        from wordbreadth.corpus.metadata.values import find_column
        from wordbreadth.sampling.counts import count_words
        from wordbreadth.sampling.terms import Term
        from wordbreadth.sampling.uses import find_uses

        self._job = job
        self._corpus = corpus = job.corpora[0]
        self._cluster_column = find_column(corpus.user_columns, options.cluster) if options.cluster else None

        document_lengths = corpus.documents.groupby("document")[WORD_COUNT].sum()
        selected_documents = document_lengths.nlargest(options.longest or len(corpus.documents)).index
        self._document_count = len(selected_documents)
        self._selected_records = corpus.documents["document"].isin(selected_documents).to_numpy()

        counts = count_words(corpus.type_counts, corpus.language, job.sampling)
        self._terms = [Term(word) for word in counts["word"][counts["content"]][: options.words]]
        record_cells = np.where(self._selected_records, 0, -1)
        self._uses = pa.concat_tables(find_uses(corpus, self._terms, job.sampling, record_cells))

    def supports(self, shuffle: _Shuffle) -> bool:
        if shuffle.has_clusters and not self._cluster_column:
            return False
        return self._document_count >= shuffle.group_count * (shuffle.documents_per_group or 0)

    def scan_words(self, shuffle: _Shuffle, rng: np.random.Generator) -> list[WordContrast]:
        """Draw new labels, and return the rows of a scan by them."""
        from wordbreadth.analysis.samples import load_term_samples
        from wordbreadth.analysis.scan import compare_words

        if shuffle.has_chapters:
            design, uses = self._shuffle_chapters(shuffle, rng)
        else:
            design, uses = self._shuffle_documents(shuffle, rng), self._uses
        term_tuples = [(term,) for term in self._terms]
        samples = load_term_samples(design, term_tuples, self._job.store, find=partial(_assign_cells, uses))
        contrasts, _ = compare_words(design, samples)
        return contrasts

    def _shuffle_documents(self, shuffle: _Shuffle, rng: np.random.Generator) -> Design:
        """Return a design with random labels. Its strata, if any, are the first and second half of the corpus."""
        cluster_column = self._cluster_column if shuffle.has_clusters else None
        unit_column = cluster_column or "document"
        # The other columns are dropped, so that one such as `author` does not replace the shuffled unit.
        columns = dict.fromkeys(["document", "file", unit_column, SENTENCE_COUNT, WORD_COUNT])
        documents = self._corpus.documents[list(columns)]
        documents[_LABEL_COLUMN] = _draw_labels(documents[unit_column][self._selected_records], shuffle, rng)
        documents[_STRATUM_COLUMN] = (np.arange(len(documents)) * 2 // len(documents)).astype(str)
        return self._build_design(documents, shuffle, cluster_column)

    def _shuffle_chapters(self, shuffle: _Shuffle, rng: np.random.Generator) -> tuple[Design, pa.Table]:
        """Split a long document into random chapters of two texts. Return the design and the texts' uses."""
        from wordbreadth.sampling.clusters import RUN_COUNT, Clustering

        sentence_counts = self._corpus.documents[SENTENCE_COUNT][self._selected_records]
        record = rng.choice(sentence_counts.index[sentence_counts >= sentence_counts.median()])
        uses = self._uses.filter(self._uses["record"].to_numpy() == record)
        sentences = uses["sentence"].to_numpy()
        first_sentence = min(sentences, default=0)

        chapter_starts = np.sort(rng.uniform(0, sentence_counts[record], _CHAPTER_COUNT - 1))
        chapter_records = rng.permutation(_CHAPTER_COUNT) % 2
        use_records = chapter_records[np.searchsorted(chapter_starts, sentences - first_sentence)]

        text_length = sentence_counts[record] // 2 + 1
        texts = pd.DataFrame(dict.fromkeys(["document", "file", _LABEL_COLUMN], ("a", "b")))
        texts[[SENTENCE_COUNT, WORD_COUNT]] = text_length
        design = self._build_design(texts, shuffle, cluster_column="document")

        # The texts are not stored, so `choose_clustering` cannot split them. These are its runs for `text_length`.
        run_length = math.ceil(text_length / RUN_COUNT)
        run_starts = tuple(np.unique(sentences // run_length * run_length).tolist())
        clustering = Clustering(run_length=run_length, run_starts=run_starts, limited_to="these texts")
        groups = [replace(group, clustering=clustering) for group in design.groups]
        return replace(design, groups=groups), _replace_column(uses, "record", use_records)

    def _build_design(self, documents: pd.DataFrame, shuffle: _Shuffle, cluster_column: str | None) -> Design:
        """Return the design of a scan of the corpus, with `documents` replacing its table of documents."""
        from wordbreadth.analysis.design import build_design

        corpus = StoredCorpus(self._corpus.paths, self._corpus.name)
        corpus.documents = documents
        study = Study(
            kind="scan",
            by=None if shuffle.is_over_time else _LABEL_COLUMN,
            over=_LABEL_COLUMN if shuffle.is_over_time else None,
            within=_STRATUM_COLUMN if shuffle.has_strata else None,
            cluster=cluster_column,
            sampling=self._job.sampling.model_copy(update={"max_occurrences": 100 if shuffle.is_over_time else 200}),
        )
        return build_design([corpus], study, deduplicate_groups=False)  # the uses were found once, for all shuffles


def _draw_labels(units: pd.Series, shuffle: _Shuffle, rng: np.random.Generator) -> pd.Series:
    """Return a random group or period for each record, given its document or cluster. A missing label excludes it."""
    unit_codes, unit_names = pd.factorize(units)
    unit_ranks = pd.Series(rng.permutation(len(unit_names))[unit_codes], units.index)
    if shuffle.is_over_time:  # a cluster's documents stay adjacent in time, as a president's speeches are
        record_ranks = unit_ranks.rank(method="first").astype(int) - 1
        return (record_ranks * _PERIOD_COUNT // len(units)).astype("str")
    if shuffle.documents_per_group:
        groups = unit_ranks // shuffle.documents_per_group
        return groups.astype("str").where(groups < shuffle.group_count)
    return (unit_ranks % shuffle.group_count).astype("str")


def _assign_cells(
    uses: pa.Table, corpus: StoredCorpus, terms: Sequence[Term], sampling: SamplingOptions, record_cells: IntArray
) -> list[pa.Table]:
    """Return what `find_uses` would for the other arguments, given all `uses` of the terms."""
    cells = record_cells[uses["record"].to_numpy()]
    return [_replace_column(uses, "cell", cells).filter(cells >= 0)]


def _replace_column(table: pa.Table, name: str, values: IntArray) -> pa.Table:
    return table.set_column(table.schema.get_field_index(name), name, [values])


EXPERIMENT = ShuffledLabels
