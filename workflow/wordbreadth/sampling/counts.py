"""Word frequencies."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa

from wordbreadth.config.choices import CONTENT_TAGS
from wordbreadth.config.options import OccurrenceOptions
from wordbreadth.corpus.text.function_words import get_function_words
from wordbreadth.corpus.text.scripts import UNSPACED_LANGUAGES
from wordbreadth.errors import InputError
from wordbreadth.sampling.stored_corpus import SentenceBlock

TYPE_COLUMNS = ["form", "lemma", "pos"]
_MAX_PENDING_TABLES = 50


def count_types(blocks: Iterable[SentenceBlock]) -> pd.DataFrame:
    """Return the `frequency` of each combination of form, lemma and part of speech."""
    tables = []
    for block in blocks:
        words = {column: block.flatten_column(column) for column in TYPE_COLUMNS}
        words["frequency"] = np.ones(len(block.word_rows), int)
        counted_words = pa.table(words).filter(block.is_counted[block.word_rows])
        tables.append(_sum_frequencies([counted_words]))
        if len(tables) > _MAX_PENDING_TABLES:
            tables = [_sum_frequencies(tables)]
    return _sum_frequencies(tables).to_pandas().astype(dict.fromkeys(TYPE_COLUMNS, "str"))


def count_words(type_counts: pd.DataFrame, language: str, options: OccurrenceOptions) -> pd.DataFrame:
    """Return each `word`, its `frequency`, and whether it is a `content` word; the most frequent first."""
    if options.pos:
        check_tagged(type_counts)
        type_counts = type_counts[type_counts["pos"].isin(options.pos)]
    is_grammatical = type_counts["pos"].notna() & ~type_counts["pos"].isin(options.pos or CONTENT_TAGS)
    type_counts = type_counts.assign(
        word=type_counts[options.unit], grammatical_frequency=type_counts["frequency"] * is_grammatical
    )
    words = type_counts.groupby("word", as_index=False)[["frequency", "grammatical_frequency"]].sum()
    is_mostly_content = 2 * words.pop("grammatical_frequency") < words["frequency"]
    words["content"] = is_mostly_content & is_content_spelling(words["word"], language)
    return sort_by_frequency(words)


def sort_by_frequency(words: pd.DataFrame) -> pd.DataFrame:
    return words.sort_values(["frequency", "word"], ascending=[False, True], ignore_index=True)


def check_tagged(type_counts: pd.DataFrame) -> None:
    if type_counts["pos"].isna().all():
        raise InputError("`pos` needs a tagged corpus, or Japanese text; these files have no parts of speech")


def is_content_spelling(words: pd.Series, language: str) -> pd.Series:
    """Return False for function words, numbers, abbreviations and, in a language with an alphabet, single letters."""
    pattern = r"^[^\d.]+$" if language in UNSPACED_LANGUAGES else r"^[^\d.]{2,}$"
    return words.str.contains(pattern) & ~words.isin(get_function_words(language))


def _sum_frequencies(tables: list[pa.Table]) -> pa.Table:
    sums = pa.concat_tables(tables).group_by(TYPE_COLUMNS, use_threads=False).aggregate([("frequency", "sum")])
    return sums.rename_columns({"frequency_sum": "frequency"})
