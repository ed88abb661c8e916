"""The tasks that only the workflow has. A task holds every option that its job's output depends on."""

from dataclasses import dataclass
from typing import Any

from wordbreadth.config.options import SamplingOptions, VocabularyOptions
from wordbreadth.config.study import Study


@dataclass(frozen=True)
class SampleTask:
    vocabulary: VocabularyOptions
    sampling: SamplingOptions
    occurrences_per_job: int


@dataclass(frozen=True)
class PairSampleTask:
    gaps: list[int]
    pairs_per_gap: int
    seed: int


@dataclass(frozen=True)
class PairTableTask:
    """Test the rows from `start` to `stop` of a table of sampled pairs."""

    study: Study
    start: int
    stop: int


@dataclass(frozen=True)
class ExperimentTask:
    kind: str
    options: dict[str, Any]
    parameters: dict[str, Any]  # from the experiment's `plan_jobs`
    model: str
    sampling: SamplingOptions
