"""The interface of an experiment: its options, jobs, table and figures.

Planning a run imports every experiment. Each therefore imports torch, scipy, matplotlib, the analysis and the corpus
readers inside the functions that use them.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import pandas as pd

from wordbreadth.config.base import OptionalString, Section, StringList
from wordbreadth.config.options import CorpusOptions, PairTestOptions, SamplingOptions
from wordbreadth.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from wordbreadth.embedding.store.vector_store import VectorStore
    from wordbreadth.embedding.store.vocabulary import EmbeddedVocabulary
    from wordbreadth.sampling.stored_corpus import StoredCorpus

type Subject = tuple[list[str], str | None]  # corpus names, and a model name or None for their default model


def select_conditions(names: Sequence[str], conditions: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    """Return the (corpus, model) `conditions` that `names` has as `corpus` or `corpus/model`; all, if it is empty."""
    valid_names = []
    selected = []
    for corpus, model in conditions:
        condition_names = [corpus, f"{corpus}/{model}"]
        valid_names += condition_names
        if not names or any(name in names for name in condition_names):
            selected.append((corpus, model))
    for name in names:
        if name not in valid_names:
            raise InputError(f"there is no condition '{name}'; there is: {', '.join(dict.fromkeys(valid_names))}")
    return selected


@dataclass(frozen=True)
class ExperimentJob:
    """The inputs of one call of `Experiment.run`."""

    parameters: dict[str, Any]  # an element of `Experiment.plan_jobs`
    sampling: SamplingOptions  # from the config's `words` and `seed`
    corpora: list[StoredCorpus]
    store: VectorStore
    model: str  # its name in the config
    build_corpus: Callable[[CorpusOptions, Path, str], StoredCorpus]  # takes options, an output directory and a name

    @property
    def seed(self) -> int:
        return self.sampling.seed

    def open_ranking(self) -> EmbeddedVocabulary:
        """Return the first corpus's ranked vocabulary under this job's model."""
        from wordbreadth.embedding.store.vocabulary import EmbeddedVocabulary

        return EmbeddedVocabulary(self.corpora[0].paths.get_ranking(self.model), self.store)


@dataclass(frozen=True)
class Outcome:
    """An experiment's output for one subject."""

    corpus: str
    model: str
    options: Any  # the experiment
    results: pd.DataFrame  # the argument of `Experiment.summarize`
    table: pd.DataFrame  # its return value

    @property
    def title(self) -> str:
        return f"{self.corpus}, {self.model}"


class Experiment(Section):
    """The base class of experiments. A subclass's fields are its options in the config's `experiments`."""

    VERSION: ClassVar[int] = 1  # increment it when `run` returns different results, so that its jobs rerun
    COLUMNS: ClassVar[list[str]] = []  # of its table, after `corpus` and `model`
    FIGURES: ClassVar[tuple[str, ...]] = ()
    RULE: ClassVar[str | None] = None  # the rule that calls `run`; with None, the ranking is summarized instead
    USES_THREADS: ClassVar[bool] = False
    NEEDS_SENSES: ClassVar[bool] = False
    ON_BY_DEFAULT: ClassVar[bool] = False
    IS_LIST: ClassVar[bool] = False  # the config takes a list of these

    def select_subjects(self, conditions: Sequence[tuple[str, str]]) -> list[Subject]:
        """Return what to run the experiment on, given the (corpus, model) `conditions` that are ranked."""
        raise NotImplementedError

    def plan_jobs(self, test: PairTestOptions) -> list[dict[str, Any]]:
        """Return the JSON-serializable `parameters` of each job for one subject. A change in them reruns the job."""
        return [{}]

    def run(self, job: ExperimentJob) -> pd.DataFrame:
        """Return the results of one job."""
        raise NotImplementedError

    def summarize(self, results: pd.DataFrame) -> pd.DataFrame:
        """Return a table with `COLUMNS`, from the concatenated `results` of one subject's jobs."""
        return results.reindex(columns=self.COLUMNS)

    @classmethod
    def draw_figure(cls, name: str, outcomes: Sequence[Outcome]) -> Figure:
        """Return the figure `name`, which is one of `FIGURES`."""
        raise NotImplementedError


class CorpusExperiment(Experiment):
    """An experiment on one corpus, which need not be ranked."""

    IS_LIST = True

    corpus: str
    model: OptionalString = None

    def select_subjects(self, conditions: Sequence[tuple[str, str]]) -> list[Subject]:
        return [([self.corpus], self.model)]


class RankingExperiment(Experiment):
    """An experiment on each ranking in `conditions`, such as `brown` or `brown/modernbert`; by default, on all."""

    conditions: StringList = []

    def select_subjects(self, conditions: Sequence[tuple[str, str]]) -> list[Subject]:
        return [([corpus], model) for corpus, model in select_conditions(self.conditions, conditions)]
