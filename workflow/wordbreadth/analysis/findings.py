"""The results of studies. The JSON, tables, text and figures are all made from these. docs/outputs.md has the keys.

Every ratio has the direction of `effect`, whose two sides `Finding.get_ratio_names` returns. A statistic that does not
apply is None. Those that every test has are NaN where there is no verdict.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from math import nan
from pathlib import Path
from typing import Annotated, Any, Literal, TypedDict

import numpy as np
from pydantic import Field, TypeAdapter
from pydantic_core import to_jsonable_python

from wordbreadth.config.study import Study
from wordbreadth.embedding.models import ModelSpec
from wordbreadth.sampling.concordance import Snippet
from wordbreadth.storage.serialization import read_json, wrap_read_errors, write_json

NO_DIFFERENCE = "no detectable difference"
OTHER_GROUPS = "the other groups"
SHIFT_PERMUTATIONS = 1999  # behind `p_shift`, except in the rows of a scan


class EffectEstimate(TypedDict):
    """A ratio of spreads with its interval and its test. The error is that of the ratio's logarithm."""

    effect: float
    effect_low: float
    effect_high: float
    standard_error: float
    degrees_of_freedom: float
    pvalue: float


class TypicalEffect(EffectEstimate, total=False):
    """The median word's effect in a scan: for one `group`, or over time with a `slope`."""

    group: str
    slope: float


class UseShares(TypedDict):
    """How some of a term's uses are distributed."""

    uses: int
    share: float | None  # of all the term's uses
    shares: list[float | None]  # in each of the reason's `groups`
    side_shares: list[float | None]  # on each of the finding's `sides`


class Meaning(UseShares):
    number: int  # from 1, the largest first
    examples: list[Snippet]
    neighbours: list[str]


class Phrase(UseShares):
    phrase: str
    without: EffectEstimate | None  # the effect when its uses are left out
    explained: float | None  # the fraction of the log effect that is then lost


class Reason(TypedDict):
    """What is behind a finding, for one term."""

    term: str
    groups: list[str]  # those in which the term is used
    meanings: list[Meaning]
    phrases: list[Phrase]
    outlying: list[Snippet]


class Alignment(TypedDict):
    """What the report plots of the Householder test."""

    observed: float
    null_counts: list[int]  # a histogram of the permuted statistic
    null_edges: list[float]
    points: dict[str, list[list[float]]]  # `x`, `aligned_x` and `y`, projected on a plane


class CorpusSummary(TypedDict):
    documents: int
    words: int
    repeated_sentences: int


@dataclass(kw_only=True)
class Method:
    """How a finding was computed."""

    study: Study
    corpora: dict[str, CorpusSummary]
    model: ModelSpec
    groups: list[str]  # or periods
    units: list[str]  # the independent units
    unassigned_documents: int  # with no value in a column that the study needs


@dataclass(kw_only=True)
class GroupSummary:
    """One term in one group or period. The spread is NaN if there are too few documents."""

    name: str
    spread: float = nan
    spread_low: float = nan
    spread_high: float = nan
    effective_documents: float | None = None  # a period's weight in a trend
    time: float | None = None
    uses: int
    left_out: int
    documents: int
    clusters: int
    frequency: int
    per_million: float
    unit: str
    forms: dict[str, int]


@dataclass(kw_only=True)
class Contrast:
    """One test of a ratio of spreads."""

    note: str = ""  # why there is no verdict
    group: str | None = None  # among more than two groups, the one that is tested against the rest
    effect: float = nan
    effect_low: float = nan
    effect_high: float = nan
    standard_error: float = nan
    degrees_of_freedom: float = nan
    pvalue: float = nan  # against the typical word where there is one, and else `p_document`
    qvalue: float | None = None  # `pvalue` adjusted within its family of tests
    p_document: float = nan
    q_document: float | None = None
    statistic: float | None = None
    slope: float | None = None
    slope_low: float | None = None
    slope_high: float | None = None
    relative_effect: float | None = None
    relative_low: float | None = None
    relative_high: float | None = None
    shift: float | None = None
    shift_low: float | None = None
    shift_high: float | None = None
    p_shift: float | None = None

    @property
    def tested_effect(self) -> float:
        """The ratio that the verdict is about."""
        return self.effect if self.relative_effect is None else self.relative_effect

    @property
    def adjusted_pvalue(self) -> float:
        """The value that the verdict compares with alpha."""
        return self.pvalue if self.qvalue is None else self.qvalue


@dataclass(kw_only=True)
class TwoGroupContrast(Contrast):
    """A contrast that, if it has exactly two groups, also describes the first as x and the second as y."""

    n_x: int | None = None
    n_y: int | None = None
    documents_x: int | None = None
    documents_y: int | None = None
    frequency_x: int | None = None
    frequency_y: int | None = None
    spread_x: float | None = None
    spread_y: float | None = None
    percentile_x: float | None = None  # among the ranked words of similar frequency
    percentile_y: float | None = None


@dataclass(kw_only=True)
class WordContrast(TwoGroupContrast):
    """A row of a scan."""

    word: str
    frequency: int
    uses: int
    forms: str


@dataclass(kw_only=True)
class Finding:
    title: str
    method: Method
    limited_to: str  # what the verdict cannot generalize beyond

    @property
    def verdict(self) -> str:
        raise NotImplementedError

    @property
    def alpha(self) -> float:
        return self.method.study.alpha

    @property
    def is_over_time(self) -> bool:
        return bool(self.method.study.over)

    @property
    def has_many_groups(self) -> bool:
        return len(self.method.groups) > 2 and not self.is_over_time

    def is_significant(self, contrast: Contrast) -> bool:
        return contrast.adjusted_pvalue <= self.alpha

    def get_ratio_names(self, group: str | None = None) -> tuple[str, str]:
        """Return the numerator and the denominator of `effect`. Among many groups, `group` is the one tested."""
        names = self.method.groups
        if self.is_over_time:
            return names[-1], names[0]
        if self.has_many_groups:
            return group or "each group", OTHER_GROUPS
        return names[0], names[1]

    def _format_verdict(self, contrast: Contrast, x: str, y: str) -> str:
        if contrast.note:
            return f"no verdict: {contrast.note}"
        greater_claim, less_claim = self._format_claims(contrast, x, y)
        alternative = self.method.study.alternative
        if self.is_significant(contrast):
            verdict = greater_claim if contrast.tested_effect > 1 else less_claim
        elif alternative == "two-sided":
            verdict = NO_DIFFERENCE
        else:  # the opposite may be obvious, but it was not tested
            verdict = f"no evidence that {greater_claim if alternative == 'greater' else less_claim}"
        return f"{verdict}, for {self.limited_to} only" if self.limited_to else verdict

    def _format_claims(self, contrast: Contrast, x: str, y: str) -> tuple[str, str]:
        """Return what an effect above 1 means, and what one below 1 means."""
        if self.is_over_time:
            return f"{x} broadened", f"{x} narrowed"
        if self.has_many_groups:
            return f"{x} in {contrast.group} is broader", f"{x} in {contrast.group} is narrower"
        first, second = self.method.groups
        if first == second:
            return f"{x} is broader", f"{y} is broader"
        return f"{x} in {first} is broader", f"{y} in {second} is broader"


@dataclass(kw_only=True)
class TermFinding(Contrast, Finding):
    """A finding about the terms `x` and `y`, which are the same unless two are compared."""

    x: str
    y: str
    group_summaries: list[GroupSummary]
    sides: list[list[str]] = field(default_factory=list)  # the groups of the denominator, then of the numerator
    typical_effect: float | None = None
    not_counted: list[str] = field(default_factory=list)  # messages about related forms
    reasons: list[Reason] = field(default_factory=list)  # one for each term
    concordance: dict[str, list[Any]] = field(default_factory=dict)  # the embedded uses, by column

    @property
    def verdict(self) -> str:
        return self.get_verdict(self)

    def get_verdict(self, contrast: Contrast) -> str:
        return self._format_verdict(contrast, self.x, self.y)

    def get_leading_meaning(self, reason: Reason) -> Meaning | None:
        """Return the meaning that gains most on the broader side or, with no difference, on the numerator's."""
        if len(reason["meanings"]) < 2 or len(self.reasons) > 1:
            return None
        sign = -1 if self.is_significant(self) and self.tested_effect < 1 else 1
        return max(reason["meanings"], key=lambda meaning: sign * compute_share_gain(meaning))


@dataclass(kw_only=True)
class TrendFinding(TermFinding):
    """`effect` is the fitted spread in the last measured period over that in the first."""

    kind: Literal["trend"] = "trend"

    @property
    def measured_periods(self) -> list[GroupSummary]:
        return [period for period in self.group_summaries if not np.isnan(period.spread)]

    def get_ratio_names(self, group: str | None = None) -> tuple[str, str]:
        periods = self.measured_periods or self.group_summaries
        return periods[-1].name, periods[0].name

    def predict_spreads(self, times: np.ndarray) -> np.ndarray:
        """Return the fitted line at `times`. It passes through the weighted mean of the measured periods."""
        points = np.array([(period.time, np.log(period.spread)) for period in self.measured_periods], float)
        weights = np.array([period.effective_documents for period in self.measured_periods], float)
        mean_time, mean_log_spread = np.average(points, axis=0, weights=weights)
        return np.exp(mean_log_spread + self.slope * (times - mean_time))


@dataclass(kw_only=True)
class ComparisonFinding(TwoGroupContrast, TermFinding):
    """`effect` is the first group's spread over the second's or, among many, that of `group` over the rest's."""

    kind: Literal["compare"] = "compare"
    group_contrasts: list[Contrast] = field(default_factory=list)  # among many groups, each against the rest
    p_naive: float | None = None
    p_householder: float | None = None
    p_crossfit: float | None = None
    q_naive: float | None = None
    q_householder: float | None = None
    q_crossfit: float | None = None
    alignment: Alignment | None = None
    gap: int | None = None  # in the ranking, for a sampled pair
    group_x: str | None = None
    group_y: str | None = None
    spread_low_x: float | None = None
    spread_low_y: float | None = None
    spread_high_x: float | None = None
    spread_high_y: float | None = None
    left_out_x: int | None = None
    left_out_y: int | None = None
    clusters_x: int | None = None
    clusters_y: int | None = None
    per_million_x: float | None = None
    per_million_y: float | None = None
    unit_x: str | None = None
    unit_y: str | None = None
    forms_x: dict[str, int] | None = None
    forms_y: dict[str, int] | None = None
    repeated_sentences_x: int | None = None
    repeated_sentences_y: int | None = None

    @property
    def group_labels(self) -> list[str]:
        """What distinguishes the groups: their names, their terms, or both."""
        names = self.method.groups
        if self.x == self.y:
            return names
        if names[0] == names[1]:
            return [self.x, self.y]
        return [f"{self.x} in {names[0]}", f"{self.y} in {names[1]}"]

    def get_ratio_names(self, group: str | None = None) -> tuple[str, str]:
        if self.has_many_groups:
            return super().get_ratio_names(group or self.group)
        first, second = self.group_labels
        return first, second


@dataclass(kw_only=True)
class ScanFinding(Finding):
    kind: Literal["scan"] = "scan"
    word_contrasts: list[WordContrast]  # one for each word and, among many groups, for each group
    typical: list[TypicalEffect]
    dropped: dict[str, str]  # why each listed word was not scanned
    leading_findings: list[ComparisonFinding | TrendFinding] = field(default_factory=list)

    @property
    def verdict(self) -> str:
        return f"{self.significant_word_count:,} of {self.tested_word_count:,} words stand out"

    @property
    def word_count(self) -> int:
        return len({contrast.word for contrast in self.word_contrasts})

    @property
    def tested_word_count(self) -> int:
        return len({contrast.word for contrast in self.word_contrasts if not contrast.note})

    @property
    def significant_word_count(self) -> int:
        return len({contrast.word for contrast in self.list_significant_contrasts()})

    def get_verdict(self, contrast: WordContrast) -> str:
        return self._format_verdict(contrast, contrast.word, contrast.word)

    def list_significant_contrasts(self) -> list[WordContrast]:
        """Return the rows that have a positive verdict, the smallest p-value first."""
        return sorted(filter(self.is_significant, self.word_contrasts), key=lambda contrast: contrast.pvalue)


type AnyFinding = ComparisonFinding | TrendFinding | ScanFinding


def compute_share_gain(shares: UseShares) -> float:
    """Return the share on the numerator's side minus that on the denominator's."""
    denominator_share, numerator_share = shares["side_shares"]
    return (numerator_share or 0) - (denominator_share or 0)


def write_findings(path: Path, findings: Sequence[Finding]) -> None:
    content = to_jsonable_python(findings, inf_nan_mode="constants", fallback=lambda scalar: scalar.item())
    write_json(path, {"findings": content})


def read_findings(path: Path) -> list[AnyFinding]:
    with wrap_read_errors(path):
        return _get_findings_adapter().validate_python(read_json(path)["findings"])


@cache
def _get_findings_adapter() -> TypeAdapter[list[AnyFinding]]:
    return TypeAdapter(list[Annotated[ComparisonFinding | TrendFinding | ScanFinding, Field(discriminator="kind")]])
