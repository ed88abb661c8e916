"""Sample uses in each cell of a design, and load their vectors."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa

from wordbreadth.analysis.design import Design
from wordbreadth.config.options import SamplingOptions
from wordbreadth.embedding.store.shards import Vectors
from wordbreadth.embedding.store.vector_store import VectorStore
from wordbreadth.embedding.store.vocabulary import split_by_memory
from wordbreadth.sampling.stored_corpus import IntArray, Mask, StoredCorpus
from wordbreadth.sampling.terms import Term
from wordbreadth.sampling.uses import SampledUses, find_uses, select_sample

type UseFinder = Callable[[StoredCorpus, Sequence[Term], SamplingOptions, IntArray], Iterable[pa.Table]]


@dataclass(frozen=True)
class TermSample:
    """The data of one test. `uses` has the index of each use's part, group, stratum, document segment and cluster."""

    terms: tuple[str, ...]  # one for each part of the design
    uses: pd.DataFrame
    vectors: Vectors
    counts: pd.DataFrame  # the `frequency` of each `group` and `form`, before sampling
    unencodable_counts: IntArray  # for each group, the sampled uses that were left out

    @property
    def is_single_term(self) -> bool:
        return len(set(self.terms)) == 1

    def get_term(self, group: int) -> str:
        return self.terms[group % len(self.terms)]

    def select_uses(self, mask: Mask) -> Self:
        return replace(self, uses=self.uses[mask], vectors=self.vectors[mask])

    def count_forms(self, group: int | None = None) -> dict[str, int]:
        """Return the frequency of each form in `group` or in all groups, the most frequent first."""
        frequencies: Counter[str] = Counter()
        rows = zip(self.counts["group"], self.counts["form"], self.counts["frequency"], strict=True)
        for row_group, form, frequency in rows:
            if group in (None, row_group):
                frequencies[form] += frequency
        return dict(sorted(frequencies.items(), key=lambda item: (-item[1], item[0])))


def load_term_samples(
    design: Design, term_tuples: Sequence[tuple[Term, ...]], store: VectorStore, find: UseFinder = find_uses
) -> Iterator[TermSample]:
    """Yield the sample of each of `term_tuples`, which has a term for each part. Missing vectors are embedded."""
    if not term_tuples:
        return
    part_samples = []
    for index, part in enumerate(design.parts):
        terms = list(dict.fromkeys(term_tuple[index] for term_tuple in term_tuples))
        tables = find(part.corpus, terms, part.sampling, part.record_cells)
        part_samples.append(_label_sample(design, index, select_sample(tables, part.sampling.max_occurrences)))
    uses = pd.concat([sample.uses for sample in part_samples], ignore_index=True)
    counts = pd.concat([sample.counts for sample in part_samples], ignore_index=True)
    for column in ("document_segment", "cluster"):
        uses[column] = pd.factorize(uses[column])[0]

    # All terms are embedded together, so that a sentence that several share runs through the model once.
    for corpus in dict.fromkeys(part.corpus for part in design.parts):
        part_indices = [index for index, part in enumerate(design.parts) if part.corpus is corpus]
        store.embed_missing(corpus, uses[uses["part"].isin(part_indices)])

    use_rows = _find_term_rows(uses, term_tuples)
    count_rows = _find_term_rows(counts, term_tuples)
    for batch in split_by_memory([len(rows) for rows in use_rows]):
        batch_rows = np.unique(np.concatenate(use_rows[batch]))
        batch_vectors = _read_vectors(design, uses.take(batch_rows), store)
        for terms_of_parts, rows, counted_rows in zip(
            term_tuples[batch], use_rows[batch], count_rows[batch], strict=True
        ):
            term_uses = uses.take(rows).reset_index(drop=True)
            vectors = batch_vectors[np.searchsorted(batch_rows, rows)]
            is_encodable = ~np.isnan(vectors[:, 0])
            unencodable_counts = np.bincount(term_uses["group"].to_numpy()[~is_encodable], minlength=len(design.groups))
            names = tuple(term.name for term in terms_of_parts)
            sample = TermSample(names, term_uses, vectors, counts.take(counted_rows), unencodable_counts)
            yield sample if is_encodable.all() else sample.select_uses(is_encodable)


def _label_sample(design: Design, part_index: int, sample: SampledUses) -> SampledUses:
    part = design.parts[part_index]
    uses, counts = sample
    uses["group"], uses["stratum"] = np.divmod(uses["cell"], len(design.strata))
    labeled = [
        design.groups[group].clustering.label_uses(part.corpus, group_uses)
        for group, group_uses in uses.groupby("group", sort=False)
    ]
    uses = pd.concat(labeled).sort_index() if labeled else design.groups[0].clustering.label_uses(part.corpus, uses)
    # Two corpora's documents are different, whatever their names; an author is the same in both.
    segments = part.corpus.metadata["source"] + uses["document_segment"]
    uses["cluster"] = uses["cluster"].where(uses["cluster"] != uses["document_segment"], segments)
    uses["document_segment"] = segments
    if part.record_times is not None:
        uses["time"] = part.record_times[uses["record"]]
    counts = counts.assign(part=part_index, group=counts["cell"] // len(design.strata))
    return SampledUses(uses.assign(part=part_index), counts)


def _find_term_rows(table: pd.DataFrame, term_tuples: Sequence[tuple[Term, ...]]) -> list[np.ndarray]:
    rows_by_key = table.groupby(["part", "word"]).indices
    no_rows = np.empty(0, int)
    return [
        np.concatenate([rows_by_key.get((part, term.name), no_rows) for part, term in enumerate(terms)])
        for terms in term_tuples
    ]


def _read_vectors(design: Design, uses: pd.DataFrame, store: VectorStore) -> Vectors:
    """`uses` must be sorted by part."""
    vectors = [store.get_vectors(design.parts[part].corpus, part_uses) for part, part_uses in uses.groupby("part")]
    return np.concatenate(vectors) if vectors else np.empty((0, 2), np.float32)
