"""A run as the report sees it: its options, the stored results that it reads, and the files that it writes."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from wordbreadth.evaluation.experiments import EXPERIMENTS
from wordbreadth.storage.paths import (
    FIGURES_DIRECTORY,
    PROJECT_STORE,
    PROVENANCE_PATH,
    REPORT_PATH,
    TABLES_DIRECTORY,
    USES_DIRECTORY,
    RankingPaths,
)

PAIR_KINDS = ("named", "cross_lingual", "sampled")
# The tables that do not belong to an experiment or to one study, with the figures of each.
_TABLE_FIGURES = {
    "ranking": ("ranking", "alignment"),
    "dropped": (),
    "pair_tests": ("pair_tests",),
    "cross_lingual": ("cross_lingual",),
    "scan": ("scan",),
    "studies": (),
}


@dataclass(frozen=True)
class Condition:
    """One corpus ranked under one model."""

    corpus: str
    model: str

    @property
    def paths(self) -> RankingPaths:
        return PROJECT_STORE.get_corpus(self.corpus).get_ranking(self.model)


@dataclass(kw_only=True)
class Family:
    """Results that belong together: a set of pairs, a scan of two corpora, a study, or an experiment on one subject."""

    kind: str  # one of PAIR_KINDS, "scan", "study", or an experiment's name
    corpora: list[str]
    model: str
    name: str = ""  # of a study
    options: dict[str, Any] = field(default_factory=dict)  # an experiment's, or a study's `usage_graph`
    job_paths: list[Path]  # the outputs of its jobs
    summary_path: Path  # its final findings as JSON or, for an experiment, its table as Parquet


@dataclass(kw_only=True)
class Run:
    conditions: list[Condition]
    families: list[Family]
    alpha: float
    seed: int
    provenance: dict[str, Any]

    def select_families(self, *kinds: str) -> list[Family]:
        return [family for family in self.families if family.kind in kinds]

    @property
    def studies(self) -> dict[str, Family]:
        """By the name of each one's table and figure."""
        return {f"study_{family.name}": family for family in self.select_families("study")}

    @property
    def table_names(self) -> list[str]:
        names = {family.kind for family in self.families}
        if self.studies:
            names.add("studies")
        if self.conditions:
            names |= {"ranking", "dropped", "pair_tests"}
        return [name for name in [*_TABLE_FIGURES, *EXPERIMENTS] if name in names] + list(self.studies)

    @property
    def figure_names(self) -> list[str]:
        table_figures = _TABLE_FIGURES | {name: experiment.FIGURES for name, experiment in EXPERIMENTS.items()}
        return [figure for table in self.table_names for figure in table_figures.get(table, (table,))]

    @property
    def model_paths(self) -> dict[str, Path]:
        names = [condition.model for condition in self.conditions] + [family.model for family in self.families]
        return {name: PROJECT_STORE.get_model(name) for name in names}

    def list_inputs(self) -> list[Path]:
        """Return the stored files that the tables, figures and page are made from."""
        paths = []
        for condition in self.conditions:
            paths += [condition.paths.ranking, condition.paths.vocabulary, condition.paths.corpus.counts]
        for family in self.families:
            paths += [*family.job_paths, family.summary_path]
        return list(dict.fromkeys([*paths, *self.model_paths.values()]))

    def list_tables(self, extension: str) -> list[Path]:
        return [TABLES_DIRECTORY / f"{name}.{extension}" for name in self.table_names]

    def list_figures(self, extension: str) -> list[Path]:
        return [FIGURES_DIRECTORY / f"{name}.{extension}" for name in self.figure_names]

    def list_use_exports(self) -> list[Path]:
        """Return each study's concordance, and its usage graph if it has one."""
        studies = self.select_families("study")
        graphs = [USES_DIRECTORY / f"{study.name}.zip" for study in studies if study.options["usage_graph"]]
        return [USES_DIRECTORY / f"{study.name}.tsv" for study in studies] + graphs

    def list_outputs(self) -> list[Path]:
        tables = self.list_tables("tsv") + self.list_tables("tex")
        figures = self.list_figures("png") + self.list_figures("pdf")
        return [*tables, *figures, *self.list_use_exports(), REPORT_PATH, PROVENANCE_PATH]
