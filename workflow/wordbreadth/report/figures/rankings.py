"""The two panels of a ranking."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from wordbreadth.analysis.ranking import RankingMetadata
from wordbreadth.plotting.style import BLUE, ORANGE
from wordbreadth.report.figures.elements import draw_intervals, set_log_scale, set_panel_title
from wordbreadth.report.records import SPREAD_KEYS

_EXTREME_WORD_COUNT = 10


def draw_extreme_words(axes: Axes, ranked_words: pd.DataFrame) -> None:
    """Draw the spreads of the broadest and narrowest of `ranked_words`, the rows of a ranking that have a rank."""
    ranks = ranked_words["rank"]
    extremes = ranked_words[(ranks <= _EXTREME_WORD_COUNT) | (ranks > len(ranks) - _EXTREME_WORD_COUNT)]
    colors = np.where(extremes["rank"] <= len(ranks) / 2, ORANGE, BLUE).tolist()
    draw_intervals(axes, extremes["word"].tolist(), extremes[list(SPREAD_KEYS)], colors)
    axes.set_xlabel("spread of the broadest and narrowest words,\nwith 95% interval")
    axes.set_xlim(0, min(axes.get_xlim()[1], 2 * extremes["spread"].max()))


def draw_spread_correlation(axes: Axes, ranked_words: pd.DataFrame, metadata: RankingMetadata) -> None:
    column = metadata["correlated_column"]
    words = ranked_words.dropna(subset=column)
    axes.scatter(words[column].astype(float), words["spread"], 9, BLUE, alpha=0.4, linewidths=0, rasterized=True)
    axes.set(xlabel="WordNet senses" if column == "senses" else column, ylabel="spread")
    set_log_scale(axes)
    if metadata["spearman"] is not None:
        set_panel_title(axes, f"Spearman {metadata['spearman']:.2f}, {len(words):,} words")
