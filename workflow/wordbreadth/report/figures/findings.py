"""The figure of one finding."""

from matplotlib.figure import Figure

from wordbreadth.analysis.findings import AnyFinding, ScanFinding, TrendFinding
from wordbreadth.plotting.style import create_figure, use_style
from wordbreadth.report.figures.comparisons import draw_comparison
from wordbreadth.report.figures.elements import add_header
from wordbreadth.report.figures.scans import draw_scan
from wordbreadth.report.figures.trends import draw_trend
from wordbreadth.report.text.captions import format_caption, format_figure_title


def draw_finding(finding: AnyFinding) -> Figure:
    """Return a figure with its own title and caption, which keeps its style wherever it is shown or saved."""
    with use_style():
        if isinstance(finding, ScanFinding):
            return draw_scan(finding)
        if finding.note:
            figure = create_figure(8, 0.1)
            add_header(figure, "No verdict", [f"{finding.title}: {finding.note}."])
            return figure
        figure = draw_trend(finding) if isinstance(finding, TrendFinding) else draw_comparison(finding)
        add_header(figure, format_figure_title(finding), format_caption(finding))
        return figure
