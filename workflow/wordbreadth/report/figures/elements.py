"""Titles, axes and interval plots that several figures share."""

import math
import re
import textwrap
from collections.abc import Sequence
from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, LogLocator, MaxNLocator, NullLocator
from numpy.typing import ArrayLike

from wordbreadth.analysis.findings import Contrast, Finding
from wordbreadth.plotting.style import BLUE, GREY, ORANGE

ROW_HEIGHT = 0.2  # in inches, as are the other lengths
DARK_GREY = "#333333"
TICK_STEPS = [1, 2, 5, 10]
_CAPTION_LINE_HEIGHT = 0.17
_RATIO_LIMITS = (0.02, 50)  # a rare word's interval may be almost unbounded
_PARENTHESES = re.compile(r"\([^()]*\)")


def truncate_label(text: str, max_length: int = 30) -> str:
    """Replace the middle of a long label with an ellipsis. Its end is kept, since that is where paths differ."""
    text = "".join(character if character.isprintable() else " " for character in text)
    if len(text) <= max_length:
        return text
    prefix_length = max_length // 3
    suffix_length = max_length - prefix_length - 1
    return f"{text[:prefix_length]}…{text[-suffix_length:]}"


def get_stride(item_count: int, max_count: int) -> int:
    """Return the smallest slice step that leaves at most `max_count` of `item_count` items."""
    return max(math.ceil(item_count / max_count), 1)


def add_header(figure: Figure, title: str, caption: Sequence[str]) -> None:
    """Extend `figure` upwards with a title, and with each sentence of `caption` on lines of its own."""
    width, height = figure.get_size_inches()
    lines = []
    for sentence in caption:
        # No line breaks inside parentheses.
        sentence = _PARENTHESES.sub(lambda match: match[0].replace(" ", "\u00a0"), truncate_label(sentence, 400))
        lines += textwrap.wrap(sentence, int(width * 16))
    top = height + 0.38 + _CAPTION_LINE_HEIGHT * len(lines)
    figure.set_size_inches(width, top)
    figure.set_layout_engine("constrained", rect=(0, 0, 1, height / top))
    inches = figure.dpi_scale_trans
    figure.text(0.08, top - 0.23, truncate_label(title, int(width * 9)), size=13, transform=inches)
    for index, line in enumerate(lines):
        figure.text(0.08, top - 0.44 - _CAPTION_LINE_HEIGHT * index, line, size=8.5, color=DARK_GREY, transform=inches)


def set_panel_title(axes: Axes, title: str) -> None:
    axes.set_title(title, loc="left", size=9.5)


def add_grid(axes: Axes, axis: Literal["x", "y"]) -> None:
    axes.grid(axis=axis, color="#e8e8e8", linewidth=0.6)
    axes.set_axisbelow(True)


def set_log_scale(axes: Axes, axis_name: Literal["x", "y"] = "x") -> None:
    """Use a log scale whose tick labels are decimal numbers."""
    axes.set(**{f"{axis_name}scale": "log"})
    axis = axes.xaxis if axis_name == "x" else axes.yaxis
    low, high = axis.get_view_interval()
    if high / low < 8:
        axis.set_major_locator(MaxNLocator(6, steps=TICK_STEPS))
    else:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high / low < 300 else (1,)))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FormatStrFormatter("%g"))


def set_ratio_axis(axes: Axes) -> None:
    """Give the x axis a log scale that fits the data, and a line at 1."""
    axes.axvline(1, color="black", linewidth=0.7)
    low, high = np.clip(axes.dataLim.intervalx, *_RATIO_LIMITS)
    margin = max((high / low) ** 0.05, 1.01)
    axes.set_xlim(low / margin, high * margin)
    set_log_scale(axes)


def draw_intervals(
    axes: Axes, labels: Sequence[str], intervals: ArrayLike, colors: Sequence[str], missing_label: str = "no verdict"
) -> None:
    """Draw a row for each label. A row of `intervals` has an estimate, its lower bound and its upper bound."""
    estimates, lows, highs = np.asarray(intervals, float).T
    rows = np.arange(len(labels))
    axes.hlines(rows, lows, highs, colors, linewidth=1.3)
    axes.scatter(estimates, rows, 18, colors, zorder=3)
    axes.set_yticks(rows, [truncate_label(label) for label in labels])
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    transform = axes.get_yaxis_transform()
    for row in np.flatnonzero(np.isnan(estimates)).tolist():
        axes.text(0.98, row, missing_label, ha="right", va="center", color=GREY, size=8, transform=transform)


def get_ratio_interval(contrast: Contrast, is_relative: bool) -> tuple[float | None, float | None, float | None]:
    """Return `effect` or, with `is_relative`, `relative_effect`, followed by its bounds."""
    if is_relative:
        return contrast.relative_effect, contrast.relative_low, contrast.relative_high
    return contrast.effect, contrast.effect_low, contrast.effect_high


def get_verdict_color(finding: Finding, contrast: Contrast, default: str = GREY) -> str:
    """Return orange if the numerator is significantly broader, blue if it is narrower, and else `default`."""
    if not finding.is_significant(contrast):
        return default
    return ORANGE if contrast.tested_effect > 1 else BLUE
