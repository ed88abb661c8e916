"""The fonts, colors and layout of all figures. matplotlib is imported only inside functions."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# The first two are installed with the package. The others, if installed, cover Chinese, Korean and other scripts.
_FONTS = ["DejaVu Sans", "IPAexGothic", "Noto Sans CJK JP", "Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic"]
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "axes.linewidth": 0.7,
    "savefig.dpi": 200,
    "svg.hashsalt": "wordbreadth",  # the same figure gives the same file
    "pdf.fonttype": 42,
    "text.parse_math": False,  # a word may contain a dollar sign
}
# The Okabe-Ito palette, which is safe for color-blind readers.
BLUE, ORANGE, GREEN, PINK, GREY = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#8a8a8a"
SKY, AMBER = "#56b4e9", "#e69f00"
METHOD_COLORS = {"naive": ORANGE, "householder": PINK, "crossfit": GREEN, "document": BLUE}


def use_style() -> AbstractContextManager[None]:
    """Return a context manager in which figures are drawn and saved with `STYLE`."""
    from matplotlib import font_manager, rc_context

    with rc_context():  # the import registers a Japanese font, and would also make it the global default
        import matplotlib_fontja  # noqa: F401
    installed_fonts = set(font_manager.fontManager.get_font_names())
    fonts = [font for font in _FONTS if font in installed_fonts]
    return rc_context(STYLE | {"font.family": [*fonts, "sans-serif"]})


def create_figure(width: float, height: float) -> Figure:
    from wordbreadth.plotting.figure import StyledFigure

    return StyledFigure((width, height), layout="constrained")


def create_panels(
    rows: int, columns: int, width: float = 4.2, height: float | Sequence[float] = 3.2
) -> tuple[Figure, Any]:
    """Return a figure and its 2-D array of axes. `width` and `height` are a panel's inches; `height` may be per row."""
    heights = list(height) if isinstance(height, Sequence) else [height] * max(rows, 1)
    figure = create_figure(width * columns, sum(heights))
    return figure, figure.subplots(len(heights), columns, squeeze=False, height_ratios=heights)


def draw_message(axes: Axes, message: str) -> None:
    """Replace the content of `axes` with a centered `message`."""
    axes.text(0.5, 0.5, message, ha="center", va="center", color=GREY, transform=axes.transAxes)
    axes.set_axis_off()
