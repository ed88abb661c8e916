"""The figure of a trend: each period's spread, frequency and meanings."""

import re

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter, ScalarFormatter

from wordbreadth.analysis.findings import TrendFinding
from wordbreadth.plotting.style import GREY, create_figure, draw_message
from wordbreadth.report.figures.elements import (
    DARK_GREY,
    TICK_STEPS,
    add_grid,
    get_stride,
    get_verdict_color,
    set_log_scale,
    set_panel_title,
    truncate_label,
)
from wordbreadth.report.figures.shares import get_phrase_series, list_meaning_bars
from wordbreadth.report.finding_tables import build_finding_table
from wordbreadth.report.records import SPREAD_KEYS
from wordbreadth.report.text import format_confidence_level

_MAX_PERIOD_LABELS = 12
_FITTED_POINT_COUNT = 30
_NUMERIC_PERIOD = re.compile(r"-?[\d.]+(–-?[\d.]+)?")


def draw_trend(trend: TrendFinding) -> Figure:
    periods = build_finding_table(trend)
    figure = create_figure(8, 5.3)
    grid = figure.subplots(2, 2, width_ratios=[1.6, 1], height_ratios=[1.2, 1])
    (spread_axes, frequency_axes), (share_axes, legend_axes) = grid

    _draw_frequencies(frequency_axes, periods)
    spread_axes.set_xlim(frequency_axes.get_xlim())
    for axes, max_ticks in ((spread_axes, 7), (frequency_axes, 4)):
        _set_time_ticks(axes, periods, max_ticks)
        axes.set_xlabel(truncate_label(trend.method.study.over or ""))
        add_grid(axes, "y")
    _draw_spreads(spread_axes, trend, periods)
    _draw_shares(share_axes, trend, periods)

    draw_message(legend_axes, "")
    handles, labels = share_axes.get_legend_handles_labels()
    legend = legend_axes.legend(handles, labels, loc="upper left", bbox_to_anchor=(-0.26, 1.03), labelspacing=0.7)
    legend.set_in_layout(False)
    figure.align_ylabels([spread_axes, share_axes])
    return figure


def _draw_spreads(axes: Axes, trend: TrendFinding, periods: pd.DataFrame) -> None:
    """Use a log scale, on which the line was fitted."""
    spreads, lows, highs = periods[list(SPREAD_KEYS)].to_numpy(float).T
    axes.vlines(periods["time"], lows, highs, DARK_GREY, linewidth=1.1)
    axes.plot(periods["time"], spreads, "o", color=DARK_GREY, markersize=4.5)
    is_measured = ~np.isnan(spreads)
    measured_times = periods["time"][is_measured]
    times = np.linspace(measured_times.min(), measured_times.max(), _FITTED_POINT_COUNT)
    axes.plot(times, trend.predict_spreads(times), color=get_verdict_color(trend, trend), linewidth=2, zorder=1)

    # One sparse period's interval is clipped, so that it does not compress all the others.
    bottom = max(np.nanmin(lows), np.nanmin(spreads) / 2)
    top = min(np.nanmax(highs), np.nanmax(spreads) * 2)
    margin = (top / bottom) ** 0.07
    axes.set(ylim=(bottom / margin, top * margin), ylabel="spread (log scale)")
    set_log_scale(axes, "y")
    axes.yaxis.set_major_formatter(ScalarFormatter(useOffset=False))

    if not is_measured.all():
        unmeasured_times = periods["time"][~is_measured]
        heights = np.full(len(unmeasured_times), 0.03)
        axes.plot(unmeasured_times, heights, "x", color=GREY, markersize=4, transform=axes.get_xaxis_transform())
        axes.set_xlabel(f"{axes.get_xlabel()} (×: too few documents)")
    set_panel_title(axes, f"(a) Breadth, with {format_confidence_level(trend)} intervals and the fitted line")


def _draw_frequencies(axes: Axes, periods: pd.DataFrame) -> None:
    axes.plot(periods["time"], periods["per_million"], "o-", color=DARK_GREY, markersize=3.5, linewidth=1)
    axes.set(ylim=(0, 1.08 * periods["per_million"].max()), ylabel="uses per million words")
    set_panel_title(axes, "(b) Frequency")


def _draw_shares(axes: Axes, trend: TrendFinding, periods: pd.DataFrame) -> None:
    positions = np.arange(len(periods))
    for bars in list_meaning_bars(trend):  # stacked downwards, so that rare meanings are next to the axis
        axes.bar(positions, -bars.shares, 0.82, 1 - bars.offsets, color=bars.color, label=bars.label, linewidth=0)
    if phrase_series := get_phrase_series(trend):
        label, shares = phrase_series
        axes.plot(positions, shares, "o-", color="black", ms=4, mfc="white", lw=1.1, label=label, clip_on=False)

    labeled_periods = periods[:: get_stride(len(periods), _MAX_PERIOD_LABELS)]
    axes.set_xticks(
        labeled_periods.index, labeled_periods["period"], rotation=30, ha="right", rotation_mode="anchor", size=8
    )
    for position, use_count in labeled_periods["uses"].items():
        axes.text(position, 1.02, f"{use_count:,}", ha="center", size=7, color=DARK_GREY)
    axes.set(ylim=(0, 1), xlim=(-0.6, len(periods) - 0.4), ylabel="share of uses")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set_title("(c) Meanings, and the number of uses sampled", loc="left", size=9.5, pad=15)


def _set_time_ticks(axes: Axes, periods: pd.DataFrame, max_ticks: int) -> None:
    if all(_NUMERIC_PERIOD.fullmatch(name) for name in periods["period"]):
        axes.xaxis.set_major_locator(MaxNLocator(max_ticks, steps=TICK_STEPS, integer=True))
        axes.ticklabel_format(axis="x", style="plain", useOffset=False)
        return
    # The times of dates are fractions of a year, and their labels are twice as wide.
    labeled_periods = periods[:: get_stride(2 * len(periods), max_ticks + 1)]
    axes.set_xticks(labeled_periods["time"], [name.split("–")[0] for name in labeled_periods["period"]], size=8)
