"""Pairs of words: sample them by their gap in a ranking, and treat a set of them as one family of tests."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, cast

import numpy as np
import pandas as pd

from wordbreadth.analysis.design import build_design
from wordbreadth.analysis.findings import ComparisonFinding, TwoGroupContrast
from wordbreadth.analysis.ranking import compute_peer_percentiles
from wordbreadth.analysis.summaries import set_qvalues
from wordbreadth.analysis.terms import Detail, analyze_terms
from wordbreadth.config.study import Study
from wordbreadth.embedding.store.vector_store import VectorStore
from wordbreadth.sampling.counts import count_words
from wordbreadth.sampling.stored_corpus import StoredCorpus
from wordbreadth.sampling.vocabulary import resolve_term
from wordbreadth.stats import METHODS


@dataclass(frozen=True)
class GapStratum:
    """Up to `pair_count` pairs that are any of `gaps` ranks apart, with this condition on their sense counts."""

    gaps: tuple[int, ...]
    pair_count: int
    senses: Literal["any", "known", "equal", "different"] = "any"


def sample_pairs(ranking: pd.DataFrame, strata: Sequence[GapStratum], rank_column: str, seed: int) -> pd.DataFrame:
    """Sample without replacement. Return `x`, `y`, `senses_x`, `senses_y` and `gap`; x is ranked broader."""
    words = ranking.dropna(subset=rank_column).sort_values(rank_column, ignore_index=True)
    sense_counts = words["senses"].to_numpy(float, na_value=np.nan)
    tables = []
    for stratum in strata:
        x = np.concatenate([np.arange(max(len(words) - gap, 0)) for gap in stratum.gaps])
        y = np.concatenate([np.arange(gap, len(words)) for gap in stratum.gaps])
        differences = np.abs(sense_counts[x] - sense_counts[y])
        conditions = {"any": x >= 0, "known": differences >= 0, "equal": differences == 0, "different": differences > 0}
        rng = np.random.default_rng([seed, *stratum.gaps])
        chosen = np.sort(rng.permutation(np.flatnonzero(conditions[stratum.senses]))[: stratum.pair_count])
        first, second = (words.iloc[rows[chosen]].reset_index(drop=True) for rows in (x, y))
        columns = {"x": first["word"], "y": second["word"], "senses_x": first["senses"], "senses_y": second["senses"]}
        tables.append(pd.DataFrame(columns).assign(gap=y[chosen] - x[chosen]))
    return pd.concat(tables, ignore_index=True)


def compare_sampled_pairs(
    corpus: StoredCorpus, pairs: pd.DataFrame, study: Study, store: VectorStore
) -> list[ComparisonFinding]:
    """Test the rows of a table from `sample_pairs` as named pairs are tested, but without their reasons."""
    corpus_words = set(count_words(corpus.type_counts, corpus.language, study.sampling)["word"])  # as in the ranking
    term_tuples = [
        tuple(resolve_term(word, corpus_words, corpus.language) for word in pair)
        for pair in zip(pairs["x"], pairs["y"], strict=True)
    ]
    design = build_design([corpus], study)
    findings = cast(list[ComparisonFinding], list(analyze_terms(design, term_tuples, store, {}, Detail.TESTS)))
    for finding, gap in zip(findings, pairs["gap"], strict=True):
        finding.gap = gap
    return findings


def adjust_pair_family(findings: Sequence[ComparisonFinding]) -> None:
    """Set the q-value of each method, and that of the verdict."""
    set_qvalues(findings)
    for method in METHODS:
        set_qvalues(findings, f"p_{method}", f"q_{method}")


def add_percentiles(contrasts: Sequence[TwoGroupContrast], x_ranking: pd.DataFrame, y_ranking: pd.DataFrame) -> None:
    """Set each side's percentile in its own corpus's ranking."""
    for side, ranking in (("x", x_ranking), ("y", y_ranking)):
        frequencies = np.array([getattr(contrast, f"frequency_{side}") for contrast in contrasts], float)
        spreads = np.array([getattr(contrast, f"spread_{side}") for contrast in contrasts], float)
        for contrast, percentile in zip(
            contrasts, compute_peer_percentiles(ranking, frequencies, spreads), strict=True
        ):
            setattr(contrast, f"percentile_{side}", None if np.isnan(percentile) else percentile)
