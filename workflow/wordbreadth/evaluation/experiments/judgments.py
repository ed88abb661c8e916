"""A model's agreement with human judgments of meaning, or with sense tags."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from wordbreadth.config.base import OptionalString
from wordbreadth.config.options import PairTestOptions
from wordbreadth.errors import InputError
from wordbreadth.evaluation.experiments.base import Experiment, ExperimentJob, Outcome, Subject
from wordbreadth.plotting.style import create_panels
from wordbreadth.storage.digests import compute_digest, hash_files

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from wordbreadth.evaluation.judgments.dataset import Judgments

_SEMCOR = "nltk:semcor"
_CORRELATION_METRICS = ["level", "change", "shift", "pair"]


class JudgmentAgreement(Experiment):
    COLUMNS = ["judgments", "figure", "value", "low", "high", "words", "items"]
    FIGURES = ("judgments",)
    RULE = "embed_judgments"
    USES_THREADS = True
    IS_LIST = True

    path: str  # word usage graphs, sense-tagged text, or nltk:semcor
    model: OptionalString = None  # by default, each model that ranks a corpus

    def select_subjects(self, conditions: Sequence[tuple[str, str]]) -> list[Subject]:
        if self.model:
            return [([], self.model)]
        if not conditions:
            raise InputError("judgments: `model` is required when no corpus is ranked; use a name from `models`")
        models = dict.fromkeys(model for _, model in conditions)
        return [([], model) for model in models]

    def plan_jobs(self, test: PairTestOptions) -> list[dict[str, Any]]:
        """The one job has a digest of the files at `path`, so that an edit reruns it."""
        from wordbreadth.corpus.listing import list_files
        from wordbreadth.evaluation.judgments.graphs import list_graph_files

        if self.path == _SEMCOR:
            return [{}]
        graph_files = list_graph_files(Path(self.path).expanduser())
        root, files = (Path(), graph_files) if graph_files else list_files(self.path)
        return [{"digest": compute_digest(hash_files(root, files))}]

    def run(self, job: ExperimentJob) -> pd.DataFrame:
        from wordbreadth.evaluation.judgments.dataset import embed_uses
        from wordbreadth.evaluation.judgments.scoring import score_vectors

        judgments = _read_judgments(self.path)
        vectors = embed_uses(partial(job.store.encoder.embed, missing="nan"), judgments.uses)
        return score_vectors(judgments, vectors, job.seed).assign(judgments=self.path)

    @classmethod
    def draw_figure(cls, name: str, outcomes: Sequence[Outcome]) -> Figure:
        paths = list(dict.fromkeys(outcome.options.path for outcome in outcomes))
        figure, grid = create_panels(len(paths), 1, 6.5, 2.6)
        for axes, path in zip(grid[:, 0], paths, strict=True):
            axes.set_title(Path(path).name)
            _draw_correlations(axes, [outcome for outcome in outcomes if outcome.options.path == path])
        return figure


def _read_judgments(path: str) -> Judgments:
    from wordbreadth.corpus.datasets import list_dataset_files
    from wordbreadth.corpus.listing import list_files
    from wordbreadth.evaluation.judgments.graphs import list_graph_files, read_graphs
    from wordbreadth.evaluation.judgments.tagged import convert_to_judgments, is_held_out, read_tagged

    if path == _SEMCOR:
        uses = read_tagged(*list_dataset_files("semcor"))
        return convert_to_judgments(uses[is_held_out(uses["word"])])  # lenses are fitted on the other lemmas
    directory = Path(path).expanduser()
    if list_graph_files(directory):
        return read_graphs(directory)
    return convert_to_judgments(read_tagged(*list_files(path)))


def _draw_correlations(axes: Axes, outcomes: Sequence[Outcome]) -> None:
    metric_positions = np.arange(len(_CORRELATION_METRICS))
    for index, outcome in enumerate(outcomes):
        table = outcome.table.set_index("figure").reindex(_CORRELATION_METRICS)
        positions = metric_positions + 0.6 * (index + 0.5) / len(outcomes) - 0.3
        (line,) = axes.plot(table["value"], positions, "o", label=outcome.model)
        axes.hlines(positions, table["low"], table["high"], line.get_color())
    axes.set_yticks(metric_positions, _CORRELATION_METRICS)
    axes.set(xlabel="Spearman correlation, with 95% interval", ylim=(len(_CORRELATION_METRICS) - 0.5, -0.5))
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))


EXPERIMENT = JudgmentAgreement
