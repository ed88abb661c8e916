"""Write each figure of a run as PNG and PDF."""

from matplotlib.figure import Figure

from wordbreadth.plotting.style import STYLE, use_style
from wordbreadth.report.figures.runs import draw_run_figure
from wordbreadth.report.results import RunResults
from wordbreadth.report.run import Run
from wordbreadth.storage.ownership import remove_stale_outputs, write_output
from wordbreadth.storage.paths import FIGURES_DIRECTORY

_MAX_SIDE_PIXELS = 4000
_FILE_METADATA = {"png": None, "pdf": {"CreationDate": None}}  # with no date, the same figure gives the same file


def draw_figures(run: Run) -> None:
    """Write results/figures, and delete the other figures that earlier runs wrote there."""
    results = RunResults(run)
    remove_stale_outputs(FIGURES_DIRECTORY, run.figure_names)
    with use_style():
        for name in run.figure_names:
            _save_figure(draw_run_figure(results, name), name)


def _save_figure(figure: Figure, name: str) -> None:
    dpi = min(STYLE["savefig.dpi"], _MAX_SIDE_PIXELS / max(figure.get_size_inches()))
    for extension, metadata in _FILE_METADATA.items():
        with write_output(FIGURES_DIRECTORY / f"{name}.{extension}") as temporary_path:
            figure.savefig(temporary_path, format=extension, metadata=metadata, dpi=dpi)
        figure.set_layout_engine("none")  # the PDF keeps the PNG's layout
