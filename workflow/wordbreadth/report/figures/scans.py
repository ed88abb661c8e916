"""The figure of a scan."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from wordbreadth.analysis.findings import ScanFinding, WordContrast
from wordbreadth.plotting.style import GREY, create_figure, draw_message
from wordbreadth.report.figures.elements import (
    ROW_HEIGHT,
    add_header,
    draw_intervals,
    get_ratio_interval,
    get_verdict_color,
    set_panel_title,
    set_ratio_axis,
    truncate_label,
)
from wordbreadth.report.text import format_confidence_level

MAX_SCAN_ROWS = 20
_MAX_VECTOR_POINTS = 500  # more are rasterized


def draw_scan(scan: ScanFinding) -> Figure:
    row_count = min(len(_list_tested_contrasts(scan)), MAX_SCAN_ROWS)
    figure = create_figure(8, 1.1 + ROW_HEIGHT * max(row_count, 8))
    ratio_axes, shift_axes = figure.subplots(1, 2, width_ratios=[1.2, 1])
    draw_scan_ratios(ratio_axes, scan)
    set_panel_title(ratio_axes, "(a) The clearest differences in breadth")
    _draw_shifts(shift_axes, scan)
    add_header(figure, scan.verdict, [f"{scan.title}.", _format_color_legend(scan)])
    return figure


def draw_scan_ratios(axes: Axes, scan: ScanFinding) -> None:
    """Draw the ratios of the rows that have the smallest p-values."""
    contrasts = _list_tested_contrasts(scan)[:MAX_SCAN_ROWS]
    if not contrasts:
        draw_message(axes, "no word has a verdict")
        return
    is_relative = bool(scan.typical)
    contrasts.sort(key=lambda contrast: -contrast.tested_effect)
    labels = [f"{contrast.word}, {contrast.group}" if contrast.group else contrast.word for contrast in contrasts]
    intervals = np.array([get_ratio_interval(contrast, is_relative) for contrast in contrasts], float)
    draw_intervals(axes, labels, intervals, [get_verdict_color(scan, contrast) for contrast in contrasts])
    set_ratio_axis(axes)

    if scan.is_over_time:
        ratio = "fitted spread, last period ÷ first"
    else:
        numerator, denominator = (truncate_label(name, 20) for name in scan.get_ratio_names("the group"))
        ratio = f"spread in {numerator} ÷ in {denominator}"
    baseline = "over the typical word's ratio, " if is_relative else ""
    axes.set_xlabel(f"{ratio},\n{baseline}with {format_confidence_level(scan)} interval")


def _list_tested_contrasts(scan: ScanFinding) -> list[WordContrast]:
    """Return the rows that have a verdict, the smallest p-value first."""
    contrasts = [contrast for contrast in scan.word_contrasts if not contrast.note]
    return sorted(contrasts, key=lambda contrast: contrast.pvalue)


def _format_color_legend(scan: ScanFinding) -> str:
    if scan.is_over_time:
        orange, blue = "broadened", "narrowed"
    else:
        numerator, denominator = (truncate_label(name) for name in scan.get_ratio_names("the group"))
        orange = f"broader in {numerator}"
        blue = "narrower" if scan.has_many_groups else f"broader in {denominator}"
    return f"Orange: {orange}. Blue: {blue}. Grey: not detectable, once all the tests are allowed for."


def _draw_shifts(axes: Axes, scan: ScanFinding) -> None:
    contrasts = [contrast for contrast in _list_tested_contrasts(scan) if contrast.shift is not None]
    if scan.typical:  # among many groups, one may have too few words for a typical ratio
        contrasts = [contrast for contrast in contrasts if contrast.relative_effect is not None]
    if not contrasts:
        draw_message(axes, "")
        return
    contrasts.reverse()  # the smallest p-values are drawn last, on top
    ratios, shifts = np.array([(contrast.tested_effect, contrast.shift) for contrast in contrasts], float).T
    colors = [get_verdict_color(scan, contrast) for contrast in contrasts]
    is_dense = len(contrasts) > _MAX_VECTOR_POINTS
    axes.scatter(ratios, shifts, 7 if is_dense else 16, colors, alpha=0.75, linewidths=0, rasterized=is_dense)

    max_index = shifts.argmax()
    label = truncate_label(contrasts[max_index].word, 20)
    axes.annotate(
        label, (ratios[max_index], shifts[max_index]), (0, 4), textcoords="offset points", size=8, ha="center"
    )
    axes.axhline(0, color=GREY, linewidth=0.5)
    axes.margins(y=0.08)
    set_ratio_axis(axes)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set(xlabel="the same ratio", ylabel="shift in meaning")
    set_panel_title(axes, "(b) Every word's breadth and shift")
