"""The images that a page embeds. An image is a dict of its data URL in each format; the first is displayed."""

import warnings
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO

import numpy as np

from wordbreadth.analysis.findings import Alignment, AnyFinding
from wordbreadth.storage.paths import FIGURES_DIRECTORY

_MEDIA_TYPES = {
    "svg": "image/svg+xml",
    "png": "image/png",
    "pdf": "application/pdf",
    "tsv": "text/tab-separated-values",
}
# The plots of templates/alignment.html, in SVG units.
_PLOT_SIZE = 200
_PLOT_MARGIN = 8
_MAX_BAR_HEIGHT = 150


@dataclass(frozen=True)
class NullHistogram:
    """The permuted statistic and the observed one. `bars` and `observed_x` are in SVG units."""

    bars: Sequence[tuple[float, float, float]]  # left, width and height
    observed_x: float
    min_statistic: float
    max_statistic: float
    permutation_count: int


def encode_data_url(content: bytes, extension: str) -> str:
    return f"data:{_MEDIA_TYPES[extension]};base64,{b64encode(content).decode()}"


def render_finding_image(finding: AnyFinding) -> dict[str, str]:
    from matplotlib import rc_context

    from wordbreadth.report.figures.findings import draw_finding

    buffer = BytesIO()
    # Text is not converted to paths, so that it can be edited, and the browser finds a font for any script.
    with rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        draw_finding(finding).savefig(buffer, format="svg", metadata={"Date": None})
    return {"svg": encode_data_url(buffer.getvalue(), "svg")}


def read_figure_image(name: str) -> dict[str, str]:
    """Return the figure that `draw_figures` wrote as `name`."""
    return {
        extension: encode_data_url((FIGURES_DIRECTORY / f"{name}.{extension}").read_bytes(), extension)
        for extension in ("png", "pdf")
    }


def scale_null_histogram(alignment: Alignment) -> NullHistogram:
    counts, edges, observed = alignment["null_counts"], alignment["null_edges"], alignment["observed"]
    limits = min(edges[0], observed), max(edges[-1], observed)
    *edge_xs, observed_x = np.interp([*edges, observed], limits, [_PLOT_MARGIN, _PLOT_SIZE - _PLOT_MARGIN]).round(1)
    widths = np.diff(edge_xs).round(1)
    heights = (np.array(counts) / max(counts) * _MAX_BAR_HEIGHT).round(1)
    bars = list(zip(edge_xs[:-1], widths, heights, strict=True))
    return NullHistogram(bars, observed_x, *limits, permutation_count=sum(counts))


def scale_alignment_points(alignment: Alignment) -> dict[str, list[list[int]]]:
    """Return each set of `alignment["points"]` in SVG units, all on one scale."""
    all_points = np.concatenate(list(alignment["points"].values()))
    center = (all_points.min(0) + all_points.max(0)) / 2
    scale = (_PLOT_SIZE - 2 * _PLOT_MARGIN) / max(np.ptp(all_points, axis=0).max(), 1e-9)
    return {
        name: ((np.array(points) - center) * scale + _PLOT_SIZE / 2).round().astype(int).tolist()
        for name, points in alignment["points"].items()
    }
