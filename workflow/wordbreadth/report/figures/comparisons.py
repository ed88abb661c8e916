"""The figure of a comparison: each group's spread, frequency and meanings."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from wordbreadth.analysis.findings import ComparisonFinding
from wordbreadth.plotting.style import GREY, create_figure
from wordbreadth.report.figures.elements import (
    DARK_GREY,
    ROW_HEIGHT,
    TICK_STEPS,
    add_grid,
    draw_intervals,
    get_verdict_color,
    set_panel_title,
)
from wordbreadth.report.figures.shares import get_phrase_series, list_meaning_bars
from wordbreadth.report.text import format_confidence_level


def draw_comparison(comparison: ComparisonFinding) -> Figure:
    legend_height = 0.09 * sum(len(reason["meanings"]) for reason in comparison.reasons)
    figure = create_figure(8, 1.5 + ROW_HEIGHT * max(len(comparison.group_summaries), 4) + legend_height)
    spread_axes, frequency_axes, share_axes = figure.subplots(1, 3, sharey=True, width_ratios=[1.5, 0.8, 1.2])
    _draw_spreads(spread_axes, comparison)
    _draw_frequencies(frequency_axes, comparison)
    _draw_shares(share_axes, comparison)
    for axes in (spread_axes, frequency_axes, share_axes):
        axes.tick_params(axis="y", length=0)
        add_grid(axes, "x")
    figure.legend(loc="outside lower right", ncols=2)
    return figure


def _draw_spreads(axes: Axes, comparison: ComparisonFinding) -> None:
    """Among many groups, those that differ from the rest are colored."""
    verdict_colors = {
        contrast.group: get_verdict_color(comparison, contrast, DARK_GREY) for contrast in comparison.group_contrasts
    }
    colors = [verdict_colors.get(group.name, DARK_GREY) for group in comparison.group_summaries]
    intervals = [(group.spread, group.spread_low, group.spread_high) for group in comparison.group_summaries]
    draw_intervals(axes, comparison.group_labels, intervals, colors, "too few documents")
    axes.set_xlabel("spread (mean cosine distance)")
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=TICK_STEPS))
    set_panel_title(axes, f"(a) Breadth, with {format_confidence_level(comparison)} intervals")


def _draw_frequencies(axes: Axes, comparison: ComparisonFinding) -> None:
    frequencies = [group.per_million for group in comparison.group_summaries]
    axes.barh(np.arange(len(frequencies)), frequencies, 0.6, color=GREY)
    axes.set_xlabel("uses per million words")
    axes.xaxis.set_major_locator(MaxNLocator(2, steps=TICK_STEPS))
    set_panel_title(axes, "(b) Frequency")


def _draw_shares(axes: Axes, comparison: ComparisonFinding) -> None:
    rows = np.arange(len(comparison.group_summaries))
    for bars in list_meaning_bars(comparison):
        axes.barh(rows, bars.shares, 0.6, bars.offsets, color=bars.color, label=bars.label, edgecolor="white", lw=0.4)
    if phrase_series := get_phrase_series(comparison):
        label, shares = phrase_series
        axes.plot(shares, rows, "o", color="black", markersize=5, markerfacecolor="white", label=label, clip_on=False)
    axes.set(xlim=(0, 1), xlabel="share of uses")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    set_panel_title(axes, "(c) Meanings")
