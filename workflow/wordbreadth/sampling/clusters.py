"""The unit that a test treats as independent: authors or speakers, documents or, failing both, runs of sentences."""

import math
import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from wordbreadth.corpus.metadata.values import find_column
from wordbreadth.sampling.stored_corpus import SENTENCE_COUNT, Mask, StoredCorpus
from wordbreadth.stats import MIN_DOCUMENTS

# Adjacent runs resemble each other less the longer they are, and this many still leave a test its power.
RUN_COUNT = 20
_DEFAULT_COLUMN_PATTERN = re.compile(r"(author|speaker|user)([ _.-]?(id|name|screen_name))?", re.IGNORECASE)


@dataclass(frozen=True)
class Clustering:
    """How one side of a comparison is divided into independent units."""

    column: str | None = None  # of clusters above the document
    run_length: int | None = None  # in sentences
    run_starts: tuple[int, ...] = ()  # each run's first sentence, which is also its id, so disjoint sides share none
    limited_to: str = ""  # what the verdict cannot generalize beyond, as in "these texts"

    @property
    def description(self) -> str:
        if self.run_length:
            return "runs of 1 sentence" if self.run_length == 1 else f"runs of {self.run_length:,} sentences"
        return f"clusters by {self.column}" if self.column else "documents"

    def label_uses(self, corpus: StoredCorpus, uses: pd.DataFrame) -> pd.DataFrame:
        """Add each use's `document`, its `cluster`, and its `document_segment`: the document or run in one cluster."""
        records = uses["record"].to_numpy()
        document = corpus.documents["document"].take(records).set_axis(uses.index)
        segment = cluster = document
        if self.run_length:
            run_ids = np.array(self.run_starts)[np.searchsorted(self.run_starts, uses["sentence"], "right") - 1]
            segment = cluster = document + "#" + pd.Series(run_ids, uses.index).astype("str")
        elif self.column:
            values = corpus.read_labels(self.column).take(records).set_axis(uses.index)
            cluster = (f"{self.column}=" + values).fillna(document)
            segment = document + "#" + cluster
        return uses.assign(document=document, document_segment=segment, cluster=cluster)


def choose_clustering(
    corpus: StoredCorpus, selected_records: Mask | None = None, cluster_column: str | None = None
) -> Clustering:
    """Return the unit for `selected_records`. A `cluster_column` that the user named is never replaced."""
    if cluster_column:
        column = find_column(corpus.user_columns, cluster_column)
        return Clustering(None if column == "document" else column)

    has_sentences = corpus.documents[SENTENCE_COUNT].to_numpy() > 0
    selected_records = has_sentences if selected_records is None else selected_records & has_sentences
    documents = corpus.documents[selected_records]
    # A transcript's label, such as P1, need not be the same person in another file, or a person at all.
    stated_columns = documents.columns.drop(corpus.metadata.get("guessed_columns", []), errors="ignore")
    candidates = sorted(filter(_DEFAULT_COLUMN_PATTERN.fullmatch, stated_columns), key=_get_column_priority)
    default_column = next((name for name in candidates if corpus.read_labels(name)[selected_records].count()), None)
    if default_column:
        values = corpus.read_labels(default_column)[selected_records]
        if values.nunique() + documents["document"][values.isna()].nunique() >= MIN_DOCUMENTS:
            return Clustering(default_column)
    if documents["document"].nunique() < corpus.metadata["min_documents"]:
        return _split_into_runs(corpus, selected_records)
    return Clustering(limited_to=f"these values of {default_column}" if default_column else "")


def _get_column_priority(name: str) -> tuple[str, bool, str]:
    """Prefer authors to speakers to users, and an id to a name, whatever the order of the columns."""
    name = name.lower()
    return name[0], not name.endswith("id"), name


def _split_into_runs(corpus: StoredCorpus, selected_records: Mask) -> Clustering:
    """Start a run at every `run_length` sentences of the corpus or, if the side is interleaved, of the side itself."""
    sentences = corpus.list_counted_sentences(selected_records)
    run_length = max(math.ceil(len(sentences) / RUN_COUNT), 1)
    positions = np.arange(len(sentences)) if _is_interleaved(corpus, selected_records) else sentences
    is_run_start = np.diff(positions // run_length, prepend=-1) > 0
    run_starts = tuple(sentences[is_run_start].tolist())
    return Clustering(run_length=run_length, run_starts=run_starts, limited_to="these texts")


def _is_interleaved(corpus: StoredCorpus, selected_records: Mask) -> bool:
    """Return whether other sentences interrupt a document of this side, as another speaker's do in a transcript."""
    is_other = ((corpus.documents[SENTENCE_COUNT] > 0) | (corpus.record_groups < 0)) & ~selected_records
    preceding_counts = is_other.cumsum()[selected_records]
    return bool((preceding_counts.groupby(corpus.documents["document"]).nunique() > 1).any())
