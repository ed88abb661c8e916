"""The paper's Table 2 and Figure 2: rejections and their precision at each small gap in the ranking."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import pandas as pd
from pydantic import PositiveInt

from wordbreadth.config.base import Alpha, RankGaps
from wordbreadth.evaluation.experiments.base import Outcome
from wordbreadth.evaluation.experiments.pair_testing import PairExperiment
from wordbreadth.evaluation.experiments.rates import PAIR_REJECTION_RATE, TYPE_I_ERROR_RATE, Rate, find_rejections
from wordbreadth.plotting.style import METHOD_COLORS, create_panels, draw_message
from wordbreadth.stats import METHODS

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from wordbreadth.analysis.pairs import GapStratum

_PRECISION = Rate("precision", "different_rejected", "rejected")
_PANEL_LABELS = {
    "rejection_rate": "(a) share of all pairs rejected",
    "type_i_error": "(a′) type-I error",
    "precision": "(b) precision",
}


class GapPrecision(PairExperiment):
    COLUMNS = [
        "gap",
        "method",
        "alpha",
        "pairs_asked",
        *PAIR_REJECTION_RATE.columns,
        *TYPE_I_ERROR_RATE.columns,
        *_PRECISION.columns[:-1],  # its denominator is the rejection rate's numerator
    ]
    FIGURES = ("gap_precision",)
    RULE = "test_gap_precision"
    NEEDS_SENSES = True

    gaps: RankGaps = list(range(1, 11))
    pairs: PositiveInt = 300
    alpha: Alpha = 0.01

    def build_strata(self) -> list[GapStratum]:
        from wordbreadth.analysis.pairs import GapStratum

        return [GapStratum((gap,), self.pairs, "known") for gap in self.gaps]

    def summarize(self, results: pd.DataFrame) -> pd.DataFrame:
        """The paper's counts show that its type-I column is the rejection rate of all pairs, so both are reported."""
        rows = []
        for gap in self.gaps:
            for method in METHODS:
                pairs = results[results["gap"] == gap].dropna(subset=f"p_{method}")
                is_rejected = find_rejections(pairs, method, self.alpha)
                has_equal_senses = (pairs["senses_x"] == pairs["senses_y"]).astype(bool)
                row = {"gap": gap, "method": method, "alpha": self.alpha, "pairs_asked": self.pairs}
                row |= PAIR_REJECTION_RATE.estimate(is_rejected)
                row |= TYPE_I_ERROR_RATE.estimate(is_rejected[has_equal_senses])
                row |= _PRECISION.estimate(~has_equal_senses[is_rejected])
                rows.append(row)
        return pd.DataFrame(rows, columns=self.COLUMNS)

    @classmethod
    def draw_figure(cls, name: str, outcomes: Sequence[Outcome]) -> Figure:
        figure, grid = create_panels(len(outcomes), len(_PANEL_LABELS), 3.8)
        for outcome, row_axes in zip(outcomes, grid, strict=True):
            for column, axes in zip(_PANEL_LABELS, row_axes, strict=True):
                _draw_rate(axes, outcome, column)
        if grid[0, 0].lines:
            figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=len(METHODS))
        return figure


def _draw_rate(axes: Axes, outcome: Outcome, column: str) -> None:
    table = outcome.table
    axes.set(title=outcome.title, xlabel="rank gap", ylabel=_PANEL_LABELS[column])
    if table[column].isna().all():
        draw_message(axes, f"{_PANEL_LABELS[column]}:\nno pairs to count")
        return
    for index, (method, color) in enumerate(METHOD_COLORS.items()):
        method_rows = table[table["method"] == method]
        positions = method_rows["gap"] + (index - 1.5) / 8  # offset, so that the intervals do not overlap
        axes.vlines(positions, method_rows[f"{column}_low"], method_rows[f"{column}_high"], color, alpha=0.3)
        axes.plot(positions, method_rows[column], "o-", color=color, markersize=3, linewidth=1, label=method)
    if column != "precision":
        axes.axhline(table["alpha"].iloc[0], color="black", linestyle="--", linewidth=0.8)
    axes.locator_params("x", integer=True)


EXPERIMENT = GapPrecision
