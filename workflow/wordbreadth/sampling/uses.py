"""Find the uses of terms, and sample them before embedding.

Each sentence has a seeded hash priority, and each term takes its first k uses in that order, in each cell of a
study. A sample is then unbiased and independent of the other terms, while samples overlap, so that one pass
through the model serves many words and many studies.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from wordbreadth.config.options import SamplingOptions
from wordbreadth.corpus.text.scripts import UNSPACED_LANGUAGES
from wordbreadth.sampling.counts import check_tagged
from wordbreadth.sampling.stored_corpus import IntArray, SentenceBlock, StoredCorpus
from wordbreadth.sampling.terms import Term, join_sentences

USES_SCHEMA = pa.schema(
    {
        "word": pa.string(),  # the term's name
        "variant": pa.string(),  # which of a term's words or phrases this is
        "form": pa.string(),  # as it is inflected here
        "cell": pa.int64(),
        "priority": pa.uint64(),
        "record": pa.int64(),  # a row of the corpus's documents
        "sentence": pa.int64(),
        "text_hash": pa.uint64(),
        "start": pa.int32(),
        "end": pa.int32(),
        "position": pa.int32(),  # of its first word in the sentence
        "length": pa.int32(),  # in words
        "sense": pa.string(),
    }
)
_POSITION_BITS = np.uint64(17)
_COUNT_KEYS = ["word", "cell", "form"]


class SampledUses(NamedTuple):
    uses: pd.DataFrame  # sorted by word, and then by priority
    counts: pd.DataFrame  # the `frequency` of each word, cell and form, before sampling


def find_uses(
    corpus: StoredCorpus, terms: Sequence[Term], options: SamplingOptions, record_cells: IntArray | None = None
) -> Iterator[pa.Table]:
    """Yield every use, in corpus order. `record_cells` has the cell of each record, or -1 to leave it out."""
    if options.pos:
        check_tagged(corpus.type_counts)
    columns = ["form", options.unit, "pos", "text_hash", "start", "end", "sense"]
    if any(term.patterns for term in terms):
        columns.append("text")
    if record_cells is None:
        record_cells = np.zeros(len(corpus.documents), np.int64)
    names = pa.array([term.name for term in terms], pa.string())
    separator = "" if corpus.language in UNSPACED_LANGUAGES else " "
    seed_hash = pd.util.hash_array(np.array([options.seed], np.uint64))

    for block in corpus.iterate_blocks(columns, record_cells >= 0):
        term_indices, starts, stops = _match_terms(block, terms, options)
        rows = block.word_rows[starts]
        positions = (starts - block.word_offsets[rows]).astype(np.int32)
        sentence_keys = block.table["text_hash"].to_numpy()[rows]
        if not corpus.metadata["deduplicate"]:
            sentence_keys = sentence_keys + (block.start + rows).astype(np.uint64)
        sentence_priorities = pd.util.hash_array(sentence_keys ^ seed_hash)
        uses = {
            "word": names.take(term_indices),
            "variant": _join_words(block.flatten_column(options.unit), starts, stops, separator),
            "form": _join_words(block.flatten_column("form"), starts, stops, separator),
            "cell": record_cells[block.records[rows]],
            "priority": sentence_priorities >> _POSITION_BITS << _POSITION_BITS | positions.astype(np.uint64),
            "record": block.records[rows],
            "sentence": block.start + rows,
            "text_hash": block.table["text_hash"].take(rows),
            "start": block.flatten_column("start").take(starts),
            "end": block.flatten_column("end").take(stops - 1),
            "position": positions,
            "length": (stops - starts).astype(np.int32),
            "sense": block.flatten_column("sense").take(starts),
        }
        yield pa.table(uses, USES_SCHEMA)


def sample_uses(
    corpus: StoredCorpus, terms: Sequence[Term], options: SamplingOptions, record_cells: IntArray | None = None
) -> SampledUses:
    """Return up to `options.max_occurrences` uses of each term in each cell."""
    return select_sample(find_uses(corpus, terms, options, record_cells), options.max_occurrences)


def select_sample(tables: Iterable[pa.Table], max_occurrences: int | None) -> SampledUses:
    """Return the uses of lowest priority among `tables`, which are from `find_uses`."""
    pending, counts = [USES_SCHEMA.empty_table()], []
    for table in tables:
        counts.append(table.group_by(_COUNT_KEYS, use_threads=False).aggregate([([], "count_all")]))
        pending.append(table)
        # Pruning only when the size has doubled keeps the work linear.
        if max_occurrences and sum(map(len, pending)) > 2 * len(pending[0]):
            pending = [_keep_lowest_priorities(pa.concat_tables(pending), max_occurrences)]
    sample = _keep_lowest_priorities(pa.concat_tables(pending), max_occurrences)
    totals = pa.concat_tables(counts).group_by(_COUNT_KEYS, use_threads=False).aggregate([("count_all", "sum")])
    return SampledUses(
        sample.sort_by([("word", "ascending"), ("priority", "ascending")]).to_pandas(),
        totals.to_pandas().rename(columns={"count_all_sum": "frequency"}),
    )


def _keep_lowest_priorities(uses: pa.Table, max_occurrences: int | None) -> pa.Table:
    if max_occurrences is None or not len(uses):
        return uses
    cells = uses["cell"].to_numpy()
    words = uses["word"].combine_chunks().dictionary_encode().indices.to_numpy()
    groups = words * (cells.max() + 1) + cells
    order = np.lexsort((uses["priority"].to_numpy(), groups))
    sorted_groups = groups[order]
    ranks_in_group = np.arange(len(order)) - np.searchsorted(sorted_groups, sorted_groups)
    return uses.take(order[ranks_in_group < max_occurrences])


def _match_terms(block: SentenceBlock, terms: Sequence[Term], options: SamplingOptions) -> IntArray:
    """Return three rows: each match's term, and the start and stop of its words."""
    single_words = pa.array([None if term.patterns else term.name for term in terms], pa.string())
    word_terms = pc.index_in(block.flatten_column(options.unit), single_words, skip_nulls=True).fill_null(-1).to_numpy()
    starts = np.flatnonzero((word_terms >= 0) & block.is_counted[block.word_rows])
    matches = np.stack([word_terms[starts], starts, starts + 1])
    if single_words.null_count:
        sentences = join_sentences(block, options.unit)
        pattern_matches = [
            (index, start, stop)
            for index, term in enumerate(terms)
            for start, stop in term.find_matches(block, options.unit, sentences)
        ]
        matches = np.concatenate([matches, np.array(pattern_matches, np.int64).reshape(-1, 3).T], axis=1)
    if options.pos:
        tagged_counts = np.concatenate([[0], np.cumsum(block.match_tags(options.pos))])
        matches = matches[:, tagged_counts[matches[2]] > tagged_counts[matches[1]]]
    return matches[:, np.argsort(matches[1], kind="stable")]


def _join_words(words: pa.Array, starts: IntArray, stops: IntArray, separator: str) -> pa.Array:
    offsets = np.concatenate([[0], np.cumsum(stops - starts)])
    word_indices = np.repeat(starts - offsets[:-1], stops - starts) + np.arange(offsets[-1])
    return pc.binary_join(pa.ListArray.from_arrays(offsets.astype(np.int32), words.take(word_indices)), separator)
