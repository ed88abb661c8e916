"""Find text that a group of documents contains twice, by its words: case, spacing and punctuation make no difference.

The copy that is kept is chosen by a hash of its content and its columns, so the order of files and rows has no effect.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from wordbreadth.sampling.stored_corpus import IntArray, Mask, SentenceBlock

type Hashes = NDArray[np.uint64]

DEDUPLICATION_COLUMNS = ["form", "text_hash"]
_SHINGLE_LENGTH = 8  # in words
_MIN_COPIED_FRACTION = 0.6  # of a document's shingles; changing one word in 16 leaves about this many
_MIN_SHARED_SHINGLES = 10
_MAX_SHINGLE_DOCUMENTS = 10  # a shingle in more documents is boilerplate, and no sign of a copy
_MAX_SHINGLES_IN_MEMORY = 10_000_000
_WORDS_PER_SENTENCE = 20
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Deduplication:
    repeats: IntArray  # the sentences that are not counted, in ascending order
    near_copies: dict[str, str]  # the original of each
    sentence_counts: IntArray  # for each record, without repeats
    word_counts: IntArray


def deduplicate_sentences(
    blocks: Iterable[SentenceBlock], records: pd.DataFrame, record_groups: IntArray, sentence_count: int
) -> Deduplication:
    """Return the repeats inside each group, as if the corpus had no other. A record in group -1 is left out.

    `records` has `document`, `file` and the user's columns. `sentence_count` bounds the memory, and may be approximate.
    """
    # A document that has records in several groups is a separate document in each.
    document_codes, _ = pd.factorize(records["document"])
    document_keys = document_codes * (record_groups.max() + 2) + record_groups + 1
    _, first_records, record_documents = np.unique(document_keys, return_index=True, return_inverse=True)
    sampling_interval = 1 + sentence_count * _WORDS_PER_SENTENCE // _MAX_SHINGLES_IN_MEMORY
    sentences, shingles = _hash_blocks(blocks, record_documents, record_groups, sampling_interval)

    sentences["is_shared"] = sentences.duplicated(["group", "words_hash"], keep=False)
    shared_records = np.unique(sentences["record"][sentences["is_shared"]])
    column_hashes = np.zeros(len(records), np.uint64)  # only copies need them, to break ties
    column_hashes[shared_records] = _hash_columns(records.iloc[shared_records])
    sentences["column_hash"] = column_hashes[sentences["record"]]

    documents = sentences.groupby("document")[["word_count", "text_hash", "column_hash"]].sum()
    documents = documents.reindex(range(len(first_records)), fill_value=0)
    originals = _find_near_copies(shingles, _order_documents(documents))
    is_repeat = sentences["document"].isin(originals.index).to_numpy().copy()
    candidates = sentences[sentences["is_shared"] & ~is_repeat]
    is_repeat[candidates.index] = _find_repeated_sentences(candidates, documents["text_hash"].to_numpy())

    counted = sentences[~is_repeat]
    names = records["document"].to_numpy()[first_records]
    return Deduplication(
        repeats=sentences["sentence"].to_numpy()[is_repeat],
        near_copies=dict(zip(names[originals.index], names[originals.to_numpy()], strict=True)),
        sentence_counts=np.bincount(counted["record"], minlength=len(records)),
        word_counts=np.bincount(counted["record"], counted["word_count"], len(records)).astype(np.int64),
    )


def _hash_blocks(
    blocks: Iterable[SentenceBlock], record_documents: IntArray, record_groups: IntArray, sampling_interval: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return a row for each included sentence, and one for each of about 1 in `sampling_interval` shingles."""
    sentence_tables, shingle_tables = [], []
    for block in blocks:
        groups, documents = record_groups[block.records], record_documents[block.records]
        sentences = {
            "sentence": np.arange(block.start, block.stop),
            "record": block.records,
            "document": documents,
            "group": groups,
            "word_count": np.diff(block.word_offsets).astype(np.int64),
            "words_hash": _hash_sentences(block),
            "text_hash": block.table["text_hash"].to_numpy(),
        }
        sentence_tables.append(pd.DataFrame(sentences)[groups >= 0])

        is_included = groups[block.word_rows] >= 0
        rows = block.word_rows[is_included]
        word_hashes = _hash_strings(block.flatten_column("form"))[is_included]
        shingles, starts = _compute_shingles(word_hashes, documents[rows])
        is_sampled = (shingles >> np.uint64(32)) % np.uint64(sampling_interval) == 0
        shingle_rows = rows[starts[is_sampled]]
        group_shingles = shingles[is_sampled] + groups[shingle_rows].astype(np.uint64)
        shingle_tables.append(pd.DataFrame({"shingle": group_shingles, "document": np.int32(documents[shingle_rows])}))
    return pd.concat(sentence_tables, ignore_index=True), pd.concat(shingle_tables, ignore_index=True)


def _hash_sentences(block: SentenceBlock) -> Hashes:
    letters = pc.binary_join(block.table["form"].chunk(0), "")
    letters = pc.replace_substring(letters, "ß", "ss")
    return _hash_strings(pc.replace_substring_regex(letters, "[' ]", ""))


def _hash_strings(strings: pa.Array) -> Hashes:
    encoded = strings.dictionary_encode()
    unique_strings = encoded.dictionary.to_numpy(zero_copy_only=False)
    return pd.util.hash_array(unique_strings, categorize=False)[encoded.indices.to_numpy()]


def _hash_columns(records: pd.DataFrame) -> Hashes:
    """Return a hash of each record's values, whatever their case and the order of the columns."""
    hashes = np.zeros(len(records), np.uint64)
    for name in records.columns.drop(["document", "file"]):
        hashes += _hash_strings(pa.array(records[name].fillna("").str.casefold().to_numpy(), pa.string()))
    return hashes


def _compute_shingles(words: Hashes, documents: IntArray) -> tuple[Hashes, IntArray]:
    """Return the hash and the first word of each n-gram. They cross sentence ends, which a copy may put elsewhere."""
    count = max(len(words) - _SHINGLE_LENGTH + 1, 0)
    shingles = np.zeros(count, np.uint64)
    for offset in range(_SHINGLE_LENGTH):
        shingles = shingles * _HASH_MULTIPLIER + words[offset : offset + count]
    starts = np.flatnonzero(documents[:count] == documents[len(documents) - count :])
    return shingles[starts], starts


def _order_documents(documents: pd.DataFrame) -> IntArray:
    """Return the documents in the order in which they are kept: the longest first, and then by hash."""
    text_hashes = documents["text_hash"].to_numpy()
    tie_breakers = pd.util.hash_array(text_hashes + documents["column_hash"].to_numpy())
    return np.lexsort((tie_breakers, text_hashes, -documents["word_count"].to_numpy()))


def _find_repeated_sentences(sentences: pd.DataFrame, document_hashes: Hashes) -> Mask:
    """Return True for all copies of each sentence in each group but one."""
    hashes = pd.util.hash_array(sentences["text_hash"].to_numpy()) + sentences["column_hash"].to_numpy()
    priorities = pd.util.hash_array(hashes + document_hashes[sentences["document"]])
    by_priority = sentences.iloc[np.argsort(priorities, kind="stable")]
    return by_priority.duplicated(["group", "words_hash"]).sort_index().to_numpy()


def _find_near_copies(shingles: pd.DataFrame, document_order: IntArray) -> pd.Series:
    """Return the original of each near-copy, indexed by document. It comes earlier in `document_order`."""
    hashes = shingles["shingle"].to_numpy()
    ranks = np.argsort(document_order).astype(np.int32)[shingles["document"]]
    shingle_totals = np.bincount(ranks)
    order = np.argsort(hashes)
    hashes, ranks = hashes[order], ranks[order]
    is_duplicated = np.zeros(len(hashes), bool)
    equals_next = hashes[1:] == hashes[:-1]
    is_duplicated[1:] |= equals_next
    is_duplicated[:-1] |= equals_next

    shared = pd.DataFrame({"shingle": hashes[is_duplicated], "rank": ranks[is_duplicated]})
    ranks_by_shingle = shared.groupby("shingle")["rank"]
    shared = shared.assign(original=ranks_by_shingle.transform("min"))
    shared = shared[ranks_by_shingle.transform("nunique") <= _MAX_SHINGLE_DOCUMENTS]
    counts = shared[shared["original"] != shared["rank"]].value_counts(["rank", "original"]).reset_index()
    is_copy = counts["count"] >= _MIN_SHARED_SHINGLES
    is_copy &= counts["count"] > _MIN_COPIED_FRACTION * shingle_totals[counts["rank"]]
    copies = counts[is_copy]
    return pd.Series(document_order[copies["original"]], document_order[copies["rank"]]).sort_index()
