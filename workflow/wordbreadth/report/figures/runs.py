"""A run's figures, which have a panel or a row of panels for each ranking, set of pairs or scan."""

import math
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wordbreadth.analysis.findings import ComparisonFinding
from wordbreadth.evaluation.experiments import EXPERIMENTS
from wordbreadth.plotting.style import create_panels, draw_message
from wordbreadth.report.figures.alignment import draw_alignment
from wordbreadth.report.figures.elements import ROW_HEIGHT, get_stride, set_panel_title, truncate_label
from wordbreadth.report.figures.findings import draw_finding
from wordbreadth.report.figures.pairs import draw_pair_percentiles, draw_pair_ratios
from wordbreadth.report.figures.rankings import draw_extreme_words, draw_spread_correlation
from wordbreadth.report.figures.scans import MAX_SCAN_ROWS, draw_scan_ratios
from wordbreadth.report.results import RunResults
from wordbreadth.report.run import Family

_MAX_PAIRS = 30
_MAX_PANELS = 4


def draw_run_figure(results: RunResults, name: str) -> Figure:
    """Return the figure called `name`, which is one of the run's `figure_names`."""
    run = results.run
    match name:
        case "ranking":
            return _draw_rankings(results)
        case "alignment":
            return draw_alignment(run.seed)
        case "pair_tests":
            return _draw_pair_tests(results)
        case "cross_lingual":
            return _draw_cross_lingual_pairs(results)
        case "scan":
            return _draw_scans(results)
    if name in run.studies:
        return draw_finding(results.read_finding(run.studies[name]))
    kind = next(kind for kind, experiment in EXPERIMENTS.items() if name in experiment.FIGURES)
    return EXPERIMENTS[kind].draw_figure(name, [results.read_outcome(family) for family in run.select_families(kind)])


def _draw_rankings(results: RunResults) -> Figure:
    conditions = results.run.conditions[:_MAX_PANELS]
    figure, grid = create_panels(len(conditions), 2, 4, 3.8)
    for condition, (extremes_axes, correlation_axes) in zip(conditions, grid, strict=True):
        set_panel_title(extremes_axes, _format_panel_title([condition.corpus], condition.model))
        ranked_words = results.read_ranking(condition).dropna(subset="rank")
        if ranked_words.empty:
            draw_message(extremes_axes, "no word is frequent enough to rank")
            draw_message(correlation_axes, "")
        else:
            draw_extreme_words(extremes_axes, ranked_words)
            draw_spread_correlation(correlation_axes, ranked_words, results.read_ranking_metadata(condition))
    _add_truncation_note(figure, len(results.run.conditions), "rankings")
    return figure


def _draw_pair_tests(results: RunResults) -> Figure:
    families = results.run.select_families("named", "sampled") or results.run.select_families("cross_lingual")
    if not families:
        figure, grid = create_panels(1, 1, 7, 1.5)
        draw_message(grid[0, 0], "no pairs were named or sampled")
        return figure
    heights = [_get_panel_height(len(_select_pairs(results, family))) for family in families[:_MAX_PANELS]]
    figure, grid = create_panels(len(heights), 1, 7, heights)
    for family, (axes,) in zip(families, grid, strict=False):
        _draw_pair_panel(axes, results, family)
    _add_truncation_note(figure, len(families), "sets of pairs")
    return figure


def _draw_cross_lingual_pairs(results: RunResults) -> Figure:
    families = results.run.select_families("cross_lingual")
    heights = [_get_panel_height(len(_select_pairs(results, family))) for family in families[:_MAX_PANELS]]
    figure, grid = create_panels(len(heights), 2, 4.5, heights)
    for family, (ratio_axes, percentile_axes) in zip(families, grid, strict=False):
        _draw_pair_panel(ratio_axes, results, family)
        draw_pair_percentiles(percentile_axes, _select_pairs(results, family), family.corpora)
    _add_truncation_note(figure, len(families), "sets of pairs")
    return figure


def _draw_scans(results: RunResults) -> Figure:
    families = results.run.select_families("scan")
    panel_count = min(len(families), _MAX_PANELS)
    column_count = min(panel_count, 2)
    row_count = math.ceil(panel_count / column_count)
    figure, grid = create_panels(row_count, column_count, 5.2, _get_panel_height(MAX_SCAN_ROWS))
    for family, axes in zip(families, grid.flat, strict=False):
        draw_scan_ratios(axes, results.read_scan(family))
        set_panel_title(axes, _format_panel_title(family.corpora, family.model))
    for axes in grid.flat[panel_count:]:
        draw_message(axes, "")
    figure.supxlabel("orange: broader in the first; blue: in the second; grey: not detectable", size=9)
    _add_truncation_note(figure, len(families), "scans")
    return figure


def _draw_pair_panel(axes: Axes, results: RunResults, family: Family) -> None:
    pairs = _select_pairs(results, family)
    title = _format_panel_title(family.corpora, family.model)
    if all(pair.note for pair in pairs):
        set_panel_title(axes, title)
        draw_message(axes, "no pair has a verdict")
        return
    description = "sampled pairs" if family.kind == "sampled" else "named pairs"
    total_count = len(results.read_pairs(family))
    if len(pairs) < total_count:
        description = f"{len(pairs)} of {total_count:,} {description}"
    set_panel_title(axes, f"{title}: {description}")
    draw_pair_ratios(axes, pairs)


def _select_pairs(results: RunResults, family: Family) -> list[ComparisonFinding]:
    """Return all the pairs of `family` or, if they are too many to draw, evenly spaced ones."""
    pairs = results.read_pairs(family)
    return pairs[:: get_stride(len(pairs), _MAX_PAIRS)]


def _get_panel_height(row_count: int) -> float:
    return 1.2 + ROW_HEIGHT * max(row_count, 2)


def _format_panel_title(corpora: Sequence[str], model: str) -> str:
    return truncate_label(f"{' and '.join(corpora)}, {model}", 45)


def _add_truncation_note(figure: Figure, total_count: int, plural_noun: str) -> None:
    if total_count > _MAX_PANELS:
        figure.suptitle(
            f"The first {_MAX_PANELS} of {total_count} {plural_noun}; report.html and the tables have them all"
        )
