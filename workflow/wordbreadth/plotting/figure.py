"""A figure that applies the style whenever it is rendered, and displays in a notebook without pyplot."""

from io import BytesIO
from typing import Any

from matplotlib.figure import Figure

from wordbreadth.plotting.style import use_style


class StyledFigure(Figure):
    def draw(self, renderer: Any) -> None:
        with use_style():  # ticks are created at draw time
            super().draw(renderer)

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with use_style():
            super().savefig(*args, **kwargs)

    def _repr_png_(self) -> bytes:
        buffer = BytesIO()
        self.savefig(buffer, format="png", dpi=110)
        return buffer.getvalue()
