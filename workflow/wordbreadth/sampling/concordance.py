"""Uses in context: each word between the text on its left and on its right."""

import re
from collections.abc import Collection

import pandas as pd

from wordbreadth.sampling.stored_corpus import StoredCorpus

type Snippet = list[str]  # the left context, the word, the right context and the document

SNIPPET_WIDTH = 110  # characters on each side, in a report
_CONCORDANCE_WIDTH = 400
_TRAILING_PARTIAL_WORD = re.compile(r"\s\S{0,25}$")


def split_context(text: str, start: int, end: int, width: int = _CONCORDANCE_WIDTH) -> tuple[str, str, str]:
    """Return the left context, the word and the right context. A side over `width` is truncated between words."""
    left = text[max(start - width - 1, 0) : start]
    right = text[end : end + width + 1]
    return _truncate_context(left[::-1], width)[::-1], text[start:end], _truncate_context(right, width)


def read_snippets(corpus: StoredCorpus, uses: pd.DataFrame) -> list[Snippet]:
    rows = zip(corpus.read_sentences(uses["sentence"]), uses["start"], uses["end"], uses["document"], strict=True)
    return [[*split_context(text, start, end, SNIPPET_WIDTH), document] for text, start, end, document in rows]


def build_concordance(
    corpus: StoredCorpus, uses: pd.DataFrame, columns: Collection[str] | None = None, **extra_columns: object
) -> pd.DataFrame:
    """Return a row for each use: `document`, `left`, `word`, `right`, `extra_columns`, and the user's `columns`.

    With None for `columns`, it has all of them.
    """
    spans = zip(corpus.read_sentences(uses["sentence"]), uses["start"], uses["end"], strict=True)
    table = pd.DataFrame([split_context(*span) for span in spans], columns=["left", "word", "right"], dtype="str")
    table = table.assign(**extra_columns)
    user_columns = corpus.user_columns.take(uses["record"].to_numpy()).reset_index(drop=True)
    table.insert(0, "document", user_columns.pop("document"))
    files = corpus.documents["file"]
    if columns is not None:
        user_columns = user_columns[[name for name in user_columns if name in columns]]
    elif files.equals(corpus.documents["document"]) or files.nunique() == 1:
        del user_columns["file"]
    return table.join(user_columns.rename(columns={name: f"{name} (column)" for name in table}))


def _truncate_context(text: str, width: int) -> str:
    if len(text) <= width:
        return text
    return _TRAILING_PARTIAL_WORD.sub(" ", text, count=1) + "…"
