"""Rank a vocabulary from its broadest word to its narrowest."""

from typing import Any, TypedDict

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from wordbreadth.analysis.senses import count_senses
from wordbreadth.embedding.store.vocabulary import EmbeddedVocabulary, WordVectors
from wordbreadth.sampling.concordance import read_snippets
from wordbreadth.stats.breadth import Embeddings, NoVerdictError, compute_log_breadth, estimate_spread

PEER_COUNT = 100
_MIN_PEER_COUNT = 10
_EXAMPLE_COUNT = 2
_BREADTH_COLUMNS = ["breadth_unbiased", "breadth_low", "breadth_high"]
_SPREAD_COLUMNS = ["spread", "spread_low", "spread_high"]
_COLUMN_TYPES = {
    "word": "str",
    **dict.fromkeys(["occurrences", "left_out", "documents"], "int64"),
    **dict.fromkeys(["mrl", "kappa", "breadth", *_BREADTH_COLUMNS, *_SPREAD_COLUMNS], "float64"),
    "note": "str",
    "typical": "object",
    "outlying": "object",
}


class RankingMetadata(TypedDict):
    """The rank correlation of spread with sense count or, without a wordnet, with frequency."""

    correlated_column: str
    spearman: float | None  # None if that column is constant


def rank_words(vocabulary: EmbeddedVocabulary, with_senses: bool) -> tuple[pd.DataFrame, RankingMetadata]:
    """Return a row for each word, the broadest first. `typical` and `outlying` hold snippets."""
    rows = [_summarize_word(word, word_vectors) for word, word_vectors in vocabulary]
    table = pd.DataFrame(rows, columns=list(_COLUMN_TYPES)).astype(_COLUMN_TYPES)
    for column in ("typical", "outlying"):
        uses = vocabulary.uses.take([row for use_rows in table[column] for row in use_rows])
        snippets = iter(read_snippets(vocabulary.corpus, uses))
        table[column] = [[next(snippets) for _ in use_rows] for use_rows in table[column]]
    table["frequency"] = table["word"].map(vocabulary.metadata["words"]).astype("int64")
    table["forms"] = [", ".join(vocabulary.metadata["forms"][word]) for word in table["word"]]
    table["senses"] = table["word"].map(count_senses(vocabulary.corpus.language) if with_senses else {}).astype("Int64")
    table["percentile"] = np.array(compute_peer_percentiles(table, table["frequency"], table["spread"]), float)
    table = table.sort_values(["mrl", "word"])
    table["mrl_rank"] = _number_ranks(table["mrl"])
    table = table.sort_values(["breadth_unbiased", "word"], ascending=[False, True])
    table["rank"] = _number_ranks(table["breadth_unbiased"])
    return table, _correlate_spread(table.dropna(subset="rank"))


def compute_peer_percentiles(ranking: pd.DataFrame, frequencies: ArrayLike, spreads: ArrayLike) -> list[float]:
    """Return each spread's percentile among the ranked words that are nearest to it in frequency."""
    peers = ranking.dropna(subset="spread").sort_values(["frequency", "word"])
    if len(peers) < _MIN_PEER_COUNT:
        return [np.nan] * np.size(spreads)
    peer_frequencies, peer_spreads = peers["frequency"].to_numpy(), peers["spread"].to_numpy()
    centers = np.searchsorted(peer_frequencies, frequencies) + np.searchsorted(peer_frequencies, frequencies, "right")
    starts = np.clip(centers // 2 - PEER_COUNT // 2, 0, max(len(peers) - PEER_COUNT, 0))
    return [
        float(50 * (1 + np.sign(spread - peer_spreads[start : start + PEER_COUNT]).mean()))
        for start, spread in zip(starts, np.asarray(spreads), strict=True)
    ]


def _summarize_word(word: str, word_vectors: WordVectors) -> dict[str, Any]:
    """Return a word's breadth and the rows of its most typical and outlying uses, or a note on why it has none."""
    summary = {
        "word": word,
        "occurrences": len(word_vectors),
        "left_out": word_vectors.left_out,
        "documents": len(set(word_vectors.documents)),
        "note": "",
        "typical": [],
        "outlying": [],
    }
    if not len(word_vectors):
        return summary | {"note": "cannot be spelt by the model"}
    try:
        embeddings = Embeddings(word_vectors.vectors)
        breadth = float(np.exp(compute_log_breadth(embeddings.squared_length, embeddings.dimension)))
        summary.update(mrl=embeddings.squared_length**0.5, kappa=1 / breadth, breadth=breadth)

        similarities = np.einsum("ij,j->i", embeddings.rows, embeddings.direction.astype(np.float32)).round(5)
        nearest_first = word_vectors.occurrences["row"].to_numpy()[np.argsort(-similarities, kind="stable")].tolist()
        example_count = min(_EXAMPLE_COUNT, len(word_vectors) // 2)
        summary.update(typical=nearest_first[:example_count], outlying=nearest_first[::-1][:example_count])

        spread = estimate_spread(embeddings, word_vectors.documents, word_vectors.occurrences["variant"].to_numpy())
        summary.update(zip(_BREADTH_COLUMNS, spread.compute_breadth(), strict=True))
        summary.update(zip(_SPREAD_COLUMNS, spread.compute_interval(), strict=True))
    except NoVerdictError as error:
        summary["note"] = str(error)
    return summary


def _number_ranks(sorted_values: pd.Series) -> pd.Series:
    return pd.Series(np.arange(1, len(sorted_values) + 1), sorted_values.index, "Int64").where(sorted_values.notna())


def _correlate_spread(ranked: pd.DataFrame) -> RankingMetadata:
    column = "senses" if ranked["senses"].count() > 2 else "frequency"
    ranked = ranked.dropna(subset=column)
    values = ranked[column].astype(float)
    spearman = float(values.rank().corr(ranked["spread"].rank())) if values.nunique() > 1 else None
    return RankingMetadata(correlated_column=column, spearman=spearman)
