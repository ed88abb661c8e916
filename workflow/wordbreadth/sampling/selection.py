"""Select some of a corpus's documents. Its language, repeats and counts are then as if it had no others."""

from functools import cached_property

import numpy as np
import pandas as pd

from wordbreadth.corpus.language import SAMPLE_CHARACTERS, detect_text_language
from wordbreadth.corpus.metadata.conditions import select_rows
from wordbreadth.corpus.text.scripts import is_foreign_script
from wordbreadth.errors import InputError
from wordbreadth.sampling.counts import TYPE_COLUMNS, count_types
from wordbreadth.sampling.deduplication import DEDUPLICATION_COLUMNS, deduplicate_sentences
from wordbreadth.sampling.stored_corpus import SENTENCE_COUNT, WORD_COUNT, IntArray, Mask, StoredCorpus

_SAMPLE_SENTENCE_COUNT = 200


class CorpusSelection(StoredCorpus):
    """The records of a corpus that are in a group, each group deduplicated separately. Records keep their indices."""

    def __init__(self, corpus: StoredCorpus, record_groups: IntArray) -> None:
        super().__init__(corpus.paths, corpus.name)
        self.record_groups = record_groups
        counts = corpus.documents[[SENTENCE_COUNT, WORD_COUNT]].mul(record_groups >= 0, axis="index")
        self.metadata = corpus.metadata.copy()
        if corpus.metadata["deduplicate"]:
            blocks = corpus.iterate_blocks(DEDUPLICATION_COLUMNS)
            result = deduplicate_sentences(blocks, corpus.user_columns, record_groups, counts[SENTENCE_COUNT].sum())
            counts[SENTENCE_COUNT], counts[WORD_COUNT] = result.sentence_counts, result.word_counts
            self.repeats = result.repeats
            self.metadata["repeated_sentences"] = len(result.repeats)
            self.metadata["near_copies"] = result.near_copies
        self.documents = corpus.user_columns.join(counts)
        self.metadata["documents"] = self.documents["document"][counts[SENTENCE_COUNT] > 0].nunique()
        self.metadata["sentences"] = int(counts[SENTENCE_COUNT].sum())
        self.metadata["words"] = int(counts[WORD_COUNT].sum())

    @cached_property
    def type_counts(self) -> pd.DataFrame:
        return count_types(self.iterate_blocks(TYPE_COLUMNS))


def select_groups(corpus: StoredCorpus, record_groups: IntArray) -> StoredCorpus:
    """Return the corpus as it is when each group is a corpus of its own. A record in group -1 is left out."""
    if np.array_equal(record_groups, corpus.record_groups):
        return corpus
    return CorpusSelection(corpus, record_groups)


def select_documents(corpus: StoredCorpus, where: str | None) -> StoredCorpus:
    """Return the corpus with only the documents that satisfy `where`."""
    selected_records = select_records(corpus, where)
    check_script(corpus, selected_records)
    return select_groups(corpus, np.where(selected_records, 0, -1))


def select_records(corpus: StoredCorpus, where: str | None) -> Mask:
    """Return the records that satisfy the condition `where`."""
    if not where:
        return np.ones(len(corpus.documents), bool)
    selected_records = select_rows(corpus.user_columns, where)
    if not selected_records.any():
        raise InputError(f"no document of {corpus.name} has {where}")
    return selected_records


def detect_selected_language(corpus: StoredCorpus, where: str | None) -> str:
    """Return the language of the documents that satisfy `where`. If all do, it is the corpus's."""
    selected_records = select_records(corpus, where)
    if selected_records.all():
        return corpus.language
    return detect_text_language(_sample_text(corpus, selected_records))


def check_script(corpus: StoredCorpus, selected_records: Mask | None = None) -> None:
    """Raise `InputError` for the files whose selected text is not in the script of the corpus's language."""
    messages = []
    for file, message in corpus.metadata.get("script_errors", {}).items():
        file_records = (corpus.documents["file"] == file).to_numpy()
        records = file_records if selected_records is None else file_records & selected_records
        if not records.any():
            continue
        if np.array_equal(records, file_records) or is_foreign_script(_sample_text(corpus, records), corpus.language):
            messages.append(message)
    if messages:
        other_files = f" The same holds for {len(messages) - 1:,} more files." if len(messages) > 1 else ""
        raise InputError(f"{messages[0]}, or leave it out with `exclude` or `where`.{other_files}")


def _sample_text(corpus: StoredCorpus, selected_records: Mask) -> str:
    """Return a sample of the selected sentences that does not depend on their order."""
    sentences, hashes = [], []
    for block in corpus.iterate_blocks(["text_hash"]):
        rows = np.flatnonzero(selected_records[block.records])
        sentences.append(block.start + rows)
        hashes.append(block.table["text_hash"].to_numpy()[rows])
    _, first_indices = np.unique(np.concatenate(hashes), return_index=True)
    sample = np.concatenate(sentences)[first_indices[:_SAMPLE_SENTENCE_COUNT]]
    return " ".join(corpus.read_sentences(sample))[:SAMPLE_CHARACTERS]
