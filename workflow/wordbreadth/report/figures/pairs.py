"""The panels of a set of pairs."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from wordbreadth.analysis.findings import ComparisonFinding
from wordbreadth.plotting.style import BLUE, GREY, ORANGE
from wordbreadth.report.figures.elements import (
    draw_intervals,
    get_ratio_interval,
    get_verdict_color,
    set_ratio_axis,
    truncate_label,
)
from wordbreadth.report.text import format_confidence_level


def draw_pair_ratios(axes: Axes, pairs: Sequence[ComparisonFinding]) -> None:
    """Draw a row for each of `pairs`, of which at least one has a verdict."""
    is_relative = any(pair.relative_effect is not None for pair in pairs)
    intervals = np.array([get_ratio_interval(pair, is_relative) for pair in pairs], float)
    colors = [get_verdict_color(pair, pair) for pair in pairs]
    draw_intervals(axes, [_format_pair_label(pair) for pair in pairs], intervals, colors)
    set_ratio_axis(axes)
    baseline = "\nover the typical word's ratio," if is_relative else ""
    axes.set_xlabel(
        f"spread of the first ÷ of the second,{baseline} with {format_confidence_level(pairs[0])} interval\n"
        "orange: first broader; blue: second; grey: not detectable"
    )


def draw_pair_percentiles(axes: Axes, pairs: Sequence[ComparisonFinding], corpora: Sequence[str]) -> None:
    """Draw each word's percentile in its own corpus, in the rows of `draw_pair_ratios`."""
    rows = np.arange(len(pairs))
    x_percentiles = np.array([pair.percentile_x for pair in pairs], float)
    y_percentiles = np.array([pair.percentile_y for pair in pairs], float)
    axes.hlines(rows, x_percentiles, y_percentiles, GREY, linewidth=0.8)
    # These are the colors of the ratios where that corpus's word is broader.
    axes.plot(x_percentiles, rows, "o", color=ORANGE, markersize=4, label=truncate_label(corpora[0]))
    axes.plot(y_percentiles, rows, "s", color=BLUE, markersize=4, label=truncate_label(corpora[1]))
    axes.set(xlim=(-3, 103), ylim=(len(rows) - 0.4, -0.6), yticks=[])
    axes.set_xlabel("percentile of spread\namong words of similar frequency")
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)


def _format_pair_label(pair: ComparisonFinding) -> str:
    label = pair.x if pair.x == pair.y else f"{pair.x}, {pair.y}"
    return label if pair.gap is None else f"{label} (gap {pair.gap})"
