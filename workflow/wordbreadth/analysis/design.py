"""The cells of a study: which documents are in each group or period, and in each stratum."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from wordbreadth.analysis.periods import assign_periods
from wordbreadth.config.options import SamplingOptions
from wordbreadth.config.study import Study
from wordbreadth.corpus.io.cells import normalize_label
from wordbreadth.corpus.metadata.labels import unify_labels
from wordbreadth.corpus.metadata.values import find_column, parse_numbers
from wordbreadth.errors import InputError
from wordbreadth.sampling.clusters import Clustering, choose_clustering
from wordbreadth.sampling.selection import check_script, select_groups, select_records
from wordbreadth.sampling.stored_corpus import SENTENCE_COUNT, WORD_COUNT, IntArray, Mask, StoredCorpus

MAX_GROUP_COUNT = 50


@dataclass(frozen=True)
class DesignPart:
    """One corpus's share of a design. Two terms in one corpus make two parts."""

    corpus: StoredCorpus
    record_cells: IntArray  # -1 leaves a record out
    sampling: SamplingOptions
    record_times: np.ndarray | None = None


@dataclass(frozen=True)
class Group:
    """A group or a period."""

    name: str
    word_count: int
    clustering: Clustering


@dataclass(frozen=True)
class Design:
    """A cell's index is its group's, times the number of strata, plus its stratum's."""

    study: Study
    parts: list[DesignPart]
    groups: list[Group]
    strata: list[str]
    unassigned_documents: int  # with no value in a column that the study needs

    @property
    def is_over_time(self) -> bool:
        return bool(self.study.over)

    @property
    def has_two_groups(self) -> bool:
        return len(self.groups) == 2 and not self.is_over_time

    @property
    def has_many_groups(self) -> bool:
        return len(self.groups) > 2 and not self.is_over_time

    @property
    def limited_to(self) -> str:
        return max(group.clustering.limited_to for group in self.groups)

    def compute_period_times(self) -> pd.Series:
        """Return the mean time of each period's records, indexed by group."""
        (part,) = self.parts
        is_included = part.record_cells >= 0
        return (
            pd.Series(part.record_times)[is_included].groupby(part.record_cells[is_included] // len(self.strata)).mean()
        )


def build_design(corpora: Sequence[StoredCorpus], study: Study, deduplicate_groups: bool = True) -> Design:
    """With no column to group by, each corpus is a group, and a single corpus is one for each of two terms.

    With `deduplicate_groups`, a sentence is a repeat only of another in its own group or period.
    """
    selections = [select_records(corpus, study.where) for corpus in corpora]
    record_strata = _get_stratum_labels(corpora, selections, study.within)
    strata = _sort_labels(pd.concat(record_strata))
    _check_group_count(strata, study.within)

    parts: list[DesignPart] = []
    groups: list[Group] = []
    unassigned_documents = 0
    for corpus, selection, stratum_labels in zip(corpora, selections, record_strata, strict=True):
        check_script(corpus, selection)
        group_labels, record_times = _get_group_labels(corpus, selection, study)
        is_unassigned = group_labels.isna() | stratum_labels.isna()
        unassigned_documents += corpus.documents["document"][selection][is_unassigned].nunique()
        group_names = _choose_group_names(group_labels, study)

        record_groups, stratum_indices = np.full((2, len(selection)), -1)
        group_indices = pd.Index(group_names).get_indexer(group_labels.astype(object))
        record_groups[selection] = np.where(stratum_labels.isna(), -1, group_indices)
        stratum_indices[selection] = pd.Index(strata).get_indexer(stratum_labels)
        if deduplicate_groups:
            corpus = select_groups(corpus, record_groups)
        record_groups = np.where(corpus.documents[SENTENCE_COUNT] > 0, record_groups, -1)

        side_count = 2 if len(corpora) == 1 and not (study.by or study.over) else 1
        for _ in range(side_count):
            cells = np.where(record_groups >= 0, (len(groups) + record_groups) * len(strata) + stratum_indices, -1)
            sampling = study.second_sampling if parts and study.second_sampling else study.sampling
            parts.append(DesignPart(corpus, cells, sampling, record_times))
            groups += _build_groups(corpus, record_groups, group_names, study)

    design = Design(study, parts, groups, strata, unassigned_documents)
    if study.alternative != "two-sided" and design.has_many_groups:
        raise InputError(f"a one-sided test needs two groups, got {len(groups)}; choose them with `groups`")
    return design


def _get_column(corpus: StoredCorpus, selection: Mask, column: str) -> pd.Series:
    return corpus.documents[find_column(corpus.user_columns, column)][selection]


def _sort_labels(labels: pd.Series) -> list[str]:
    return sorted(labels.dropna().unique(), key=lambda label: normalize_label(label) or "")


def _get_stratum_labels(corpora: Sequence[StoredCorpus], selections: list[Mask], column: str | None) -> list[pd.Series]:
    """Return each corpus's labels, spelled alike in all of them. With no `column`, there is one stratum."""
    selected = list(zip(corpora, selections, strict=True))
    if not column:
        return [pd.Series("", corpus.documents.index[selection]) for corpus, selection in selected]
    values = {index: _get_column(corpus, selection, column) for index, (corpus, selection) in enumerate(selected)}
    labels = unify_labels(pd.concat(values))
    return [labels[index] for index in values]


def _get_group_labels(corpus: StoredCorpus, selection: Mask, study: Study) -> tuple[pd.Series, np.ndarray | None]:
    """Return each selected record's group or period and, in a study over time, every record's time."""
    documents = corpus.documents[selection]
    if study.by:
        return unify_labels(_get_column(corpus, selection, study.by)), None
    if not study.over:
        return pd.Series(corpus.name, documents.index), None
    times = parse_numbers(_get_column(corpus, selection, study.over)).dropna()
    if times.nunique() < 3:
        raise InputError(f"a trend needs 3 values of {study.over} or more; to compare two, use `by`")
    periods = assign_periods(times, documents["document"][times.index], study.period)
    return periods.reindex(documents.index), times.reindex(corpus.documents.index).to_numpy()


def _choose_group_names(labels: pd.Series, study: Study) -> list[str]:
    if study.over:
        return labels.cat.categories.tolist()
    available = {normalize_label(label): label for label in _sort_labels(labels)}
    for name in study.groups:
        if normalize_label(name) not in available:
            nearest = difflib.get_close_matches(name, available.values(), 10, 0)
            raise InputError(f"no document has {study.by} '{name}'; there is: {', '.join(nearest)}")
    names = list(dict.fromkeys(available[normalize_label(name)] for name in study.groups or available.values()))
    if study.by and len(names) < 2:
        raise InputError(f"comparing by {study.by} needs two groups; there is only: {', '.join(names) or 'none'}")
    _check_group_count(names, study.by)
    return names


def _check_group_count(labels: Sequence[str], column: str | None) -> None:
    if len(labels) > MAX_GROUP_COUNT:
        raise InputError(
            f"column {column!r} has {len(labels):,} unique values, past the limit of {MAX_GROUP_COUNT}; "
            "choose some with `groups` or `where`"
        )


def _build_groups(corpus: StoredCorpus, record_groups: IntArray, names: list[str], study: Study) -> list[Group]:
    is_included = record_groups >= 0
    word_counts = np.bincount(record_groups[is_included], corpus.documents[WORD_COUNT][is_included], len(names))
    if study.over:  # a trend's clusters may span its periods, so they are counted over all of them
        clusterings = [choose_clustering(corpus, is_included, study.cluster)] * len(names)
    else:
        clusterings = [choose_clustering(corpus, record_groups == group, study.cluster) for group in range(len(names))]
    # Among many groups, one with too few documents is left out, so that it does not limit the verdict on all.
    unlimited = [clustering for clustering in clusterings if not clustering.limited_to]
    if len(unlimited) >= 2:
        clusterings = [unlimited[0] if clustering.limited_to else clustering for clustering in clusterings]
    return list(map(Group, names, map(int, word_counts), clusterings, strict=True))
