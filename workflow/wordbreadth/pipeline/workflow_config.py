"""The config file: a `Config`, and what only the workflow does. That is rankings, pairs and experiments."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import PositiveInt, create_model

from wordbreadth.config.base import OneOrMany, OptionalString, RankGaps, Section, StringList, Switchable
from wordbreadth.config.options import Config, PairList, WordOptions
from wordbreadth.config.validation import validate_section
from wordbreadth.config.yaml_file import restore_literal_strings
from wordbreadth.errors import InputError
from wordbreadth.evaluation.experiments import EXPERIMENTS

_RANKING_KEYS = {"conditions", "words", "pairs", "sampled_pairs", "across", "experiments"}


class ConditionOptions(Section):
    corpus: str
    model: OptionalString = None
    words: WordOptions = WordOptions()
    pairs: PairList | None = None


class AcrossOptions(Section):
    corpora: tuple[str, str]
    model: StringList = []
    pairs: PairList = []
    scan: bool = False


class SampledPairOptions(Section):
    conditions: StringList = []
    gaps: RankGaps = [1, 10, 100]
    pairs: PositiveInt = 20


def _declare_experiment(experiment: Any) -> tuple[Any, Any]:
    """Return the type and the default of an experiment's key."""
    if experiment.IS_LIST:
        return Annotated[list[experiment], OneOrMany], []
    return Annotated[experiment | None, Switchable], experiment() if experiment.ON_BY_DEFAULT else None


_EXPERIMENT_FIELDS: dict[str, Any] = {name: _declare_experiment(experiment) for name, experiment in EXPERIMENTS.items()}
ExperimentOptions: Any = create_model("ExperimentOptions", __base__=Section, **_EXPERIMENT_FIELDS)


class WorkflowConfig(Config):
    conditions: Annotated[list[ConditionOptions], OneOrMany] = []
    pairs: PairList = []
    sampled_pairs: Annotated[SampledPairOptions | None, Switchable] = None
    across: Annotated[list[AcrossOptions], OneOrMany] = []
    senses: bool = True
    experiments: ExperimentOptions = ExperimentOptions()

    def list_conditions(self) -> list[ConditionOptions]:
        """Return what is ranked: by default every corpus, unless the config has only studies."""
        if self.studies and not self.model_fields_set & _RANKING_KEYS:
            return []
        return self.conditions or [ConditionOptions(corpus=name) for name in self.corpora]


def load_config(values: Mapping[str, Any], files: Iterable[str | Path] = ()) -> WorkflowConfig:
    """Validate `values`, which Snakemake read from `files`."""
    if not values:
        raise InputError("there is no config: run `wordbreadth init`, or pass --configfile")
    return validate_section(WorkflowConfig, restore_literal_strings(values, files), "config: ")
