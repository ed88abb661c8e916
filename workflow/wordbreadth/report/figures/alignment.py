"""The paper's Figure 1, which illustrates the Householder test on simulated data."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from wordbreadth.plotting.style import BLUE, GREY, ORANGE, create_panels

_POINT_COUNT = 14
_CONCENTRATION = 25


def draw_alignment(seed: int) -> Figure:
    """Draw two words of equal breadth. Their uses are points on the unit circle, held as complex numbers."""
    rng = np.random.default_rng(seed)
    x, y = (np.exp(1j * rng.vonmises(mean_angle, _CONCENTRATION, _POINT_COUNT)) for mean_angle in (2.5, 0.6))
    # On a circle, the Householder reflection is in the line halfway between the two mean directions.
    aligned_x = x.conj() * np.exp(1j * (np.angle(x.mean()) + np.angle(y.mean())))
    observed_labels = np.arange(2 * _POINT_COUNT) < _POINT_COUNT
    permuted_labels = rng.permutation(2 * _POINT_COUNT) < _POINT_COUNT
    panels = [
        ("(a) Equal breadth, different directions", x, observed_labels),
        ("(b) Naive permutation: false spread", x, permuted_labels),
        ("(c) X reflected onto Y's direction", aligned_x, observed_labels),
        ("(d) Permutation after alignment", aligned_x, permuted_labels),
    ]
    figure, grid = create_panels(2, 2, 3.3, 3.1)
    for axes, (title, x_points, is_x) in zip(grid.flat, panels, strict=True):
        points = np.concatenate([x_points, y])
        axes.add_patch(Circle((0, 0), 1, fill=False, color=GREY))
        _draw_sample(axes, points[is_x], "X", BLUE, "o")
        _draw_sample(axes, points[~is_x], "Y", ORANGE, "^")
        axes.set(title=title, xlim=(-1.15, 1.15), ylim=(-1.15, 1.15), aspect="equal")
        axes.set_axis_off()
        axes.legend(loc="center", bbox_to_anchor=(0.5, 0.28))
    figure.suptitle("Why permutation needs alignment (simulated)")
    return figure


def _draw_sample(axes: Axes, points: np.ndarray, name: str, color: str, marker: str) -> None:
    """Draw `points`, and an arrow to their mean."""
    mean = points.mean()
    axes.scatter(points.real, points.imag, 30, color, marker=marker, alpha=0.7, label=f"{name}: MRL {abs(mean):.2f}")
    axes.annotate("", (mean.real, mean.imag), (0, 0), arrowprops={"arrowstyle": "->", "color": color})
