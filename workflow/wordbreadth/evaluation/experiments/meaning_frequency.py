"""Nagata and Tanaka-Ishii's law: breadth against frequency, as the means of bins of words on log-log axes."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from wordbreadth.evaluation.experiments.base import Outcome, RankingExperiment
from wordbreadth.plotting.style import BLUE, ORANGE, create_panels, draw_message

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MIN_BIN_COUNT = 3  # for a regression


class MeaningFrequency(RankingExperiment):
    COLUMNS = ["bin", "words", "log_frequency", "log_breadth", "slope", "slope_error", "intercept", "r_squared"]
    FIGURES = ("meaning_frequency",)

    bin_size: PositiveInt = 100

    def summarize(self, results: pd.DataFrame) -> pd.DataFrame:
        """`results` is the ranking. Return a row for each bin, leaving out a last one that is smaller."""
        from scipy.stats import linregress

        words = results.dropna(subset="breadth_unbiased")
        words = words.sort_values(["frequency", "word"], ascending=[False, True], ignore_index=True)
        bins = words.groupby(words.index // self.bin_size + 1)
        table = pd.DataFrame(
            {
                "words": bins.size(),
                "log_frequency": np.log10(bins["frequency"].mean()),
                "log_breadth": np.log10(bins["breadth_unbiased"].mean()),
            }
        )
        table = table[table["words"] == table["words"].max()].reset_index(names="bin")
        if len(table) >= _MIN_BIN_COUNT and table["log_frequency"].nunique() > 1:
            fit = linregress(table["log_frequency"], table["log_breadth"])
            table = table.assign(
                slope=fit.slope, slope_error=fit.stderr, intercept=fit.intercept, r_squared=fit.rvalue**2
            )
        return table.reindex(columns=self.COLUMNS)

    @classmethod
    def draw_figure(cls, name: str, outcomes: Sequence[Outcome]) -> Figure:
        figure, grid = create_panels(1, len(outcomes), 3.9)
        for outcome, axes in zip(outcomes, grid[0], strict=True):
            _draw_bins(axes, outcome)
        return figure


def _draw_bins(axes: Axes, outcome: Outcome) -> None:
    bins = outcome.table
    if bins.empty:
        draw_message(axes, "no word is frequent enough to rank")
        return
    axes.scatter(bins["log_frequency"], bins["log_breadth"], s=18, c=BLUE)
    fit = bins.iloc[0]
    title = f"{outcome.title}: bins of {fit['words']:.0f}\n"
    if np.isnan(fit["slope"]):
        title += "too few bins to fit"
    else:
        axes.plot(bins["log_frequency"], fit["intercept"] + fit["slope"] * bins["log_frequency"], color=ORANGE)
        title += f"slope {fit['slope']:.3f} ± {fit['slope_error']:.3f}, R² {fit['r_squared']:.2f}"
    axes.set(title=title, xlabel="log₁₀ mean frequency", ylabel="log₁₀ mean breadth")


EXPERIMENT = MeaningFrequency
