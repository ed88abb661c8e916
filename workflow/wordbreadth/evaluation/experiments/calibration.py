"""Error rates on tests whose truth is known, which are built by splitting one word's occurrences into two samples.

The first sample is then reflected to another word's mean direction, which preserves its breadth. Under a null
hypothesis nothing else changes. Under an alternative the first sample is widened, or it mixes senses while the second
has only one.
"""

import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import batched, product
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import NonNegativeInt, PositiveInt

from wordbreadth.config.base import PermutationCount
from wordbreadth.config.options import PairTestOptions
from wordbreadth.evaluation.experiments.base import ExperimentJob, Outcome, RankingExperiment
from wordbreadth.evaluation.experiments.pair_testing import PVALUE_COLUMNS, compare_by_methods
from wordbreadth.evaluation.experiments.rates import ALPHAS, TRIAL_REJECTION_RATE, find_rejections
from wordbreadth.plotting.style import METHOD_COLORS, create_panels, draw_message
from wordbreadth.stats import METHODS, MIN_DOCUMENTS

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from wordbreadth.embedding.store.vocabulary import EmbeddedVocabulary

_WIDENING_FACTORS = (1.0, 1.03, 1.06, 1.1, 1.2)
_MAX_WORD_COUNT = 500
_MAX_OCCURRENCES = 400
_MIN_SENSE_OCCURRENCES = 10
_TRIALS_PER_JOB = 1000
_TRIALS_PER_BATCH = 100
_SCENARIO_COLUMNS = ["truth", "split", "sizes", "widening"]
_RESULT_TYPES = {
    **dict.fromkeys(["truth", "split", "sizes"], "str"),
    "widening": "float64",
    "trial": "int64",
    "word": "str",
    **dict.fromkeys(PVALUE_COLUMNS, "float64"),
}
_POWER_PANEL_TITLES = {
    "independent": "independent occurrences",
    "document": "split by document",
    "sense": "a mix of senses against one",
}

type IndexArray = NDArray[np.intp]


@dataclass(frozen=True)
class _Scenario:
    """How the two samples of a trial are built."""

    truth: Literal["same", "widened", "senses"]  # "same" is a true null hypothesis
    split: Literal["occurrence", "independent", "document", "sense"]  # "independent" keeps one use of each document
    share: float = 0.5  # the first sample's fraction of the occurrences or documents
    widening: float = 1.0

    @property
    def has_equal_sizes(self) -> bool:
        return self.share == 0.5

    @property
    def seed(self) -> int:
        """A checksum of the fields. Any change to this string changes the trials."""
        key = f"Cell(truth={self.truth!r}, split={self.split!r}, share={self.share}, widening={self.widening})"
        return zlib.crc32(key.encode())


_SCENARIOS = [
    *(_Scenario("same", "occurrence", share) for share in (0.5, 0.2)),
    *(_Scenario("same", "document", share) for share in (0.5, 0.2)),
    *(_Scenario("widened", "independent", widening=factor) for factor in _WIDENING_FACTORS),
    *(_Scenario("widened", "document", widening=factor) for factor in _WIDENING_FACTORS),
    _Scenario("senses", "sense"),
]


@dataclass(frozen=True)
class _Word:
    name: str
    vectors: NDArray[np.float32]
    document_codes: IndexArray  # for each vector, from 0
    sense_codes: IndexArray  # for each vector, from 0; -1 if it has no sense tag
    mean_direction: NDArray[np.float64]

    @property
    def document_count(self) -> int:
        return int(self.document_codes.max()) + 1


class _Trial(NamedTuple):
    number: int
    word: str
    vectors: tuple[np.ndarray, np.ndarray]  # of the two samples
    document_codes: tuple[IndexArray, IndexArray]


class Calibration(RankingExperiment):
    COLUMNS = [*_SCENARIO_COLUMNS, "alpha", "method", *TRIAL_REJECTION_RATE.columns, "words"]
    FIGURES = ("calibration_qq", "power")
    RULE = "test_calibration"
    ON_BY_DEFAULT = True

    trials: PositiveInt = 200
    power_trials: NonNegativeInt = 40
    permutations: PermutationCount = 399

    @property
    def job_count(self) -> int:
        return math.ceil(self.trials / _TRIALS_PER_JOB)

    def plan_jobs(self, test: PairTestOptions) -> list[dict[str, Any]]:
        return [{"index": index} for index in range(self.job_count)]

    def run(self, job: ExperimentJob) -> pd.DataFrame:
        """Return a row for each of this job's trials. A scenario for which no word can be split has none."""
        words = _load_frequent_words(job.open_ranking())
        tables = [pd.DataFrame(columns=list(_RESULT_TYPES)).astype(_RESULT_TYPES)]
        for scenario in _SCENARIOS:
            eligible_words = [word for word in words if _can_split(word, scenario)]
            if len(words) < 2 or not eligible_words:
                continue
            trial_count = self.trials if scenario.truth == "same" else self.power_trials
            trial_numbers = range(job.parameters["index"], trial_count, self.job_count)
            for batch in batched(trial_numbers, _TRIALS_PER_BATCH, strict=False):
                trials = [_build_trial(scenario, number, eligible_words, words, job.seed) for number in batch]
                tables.append(self._test_trials(scenario, trials, job))
        return pd.concat(tables, ignore_index=True)

    def _test_trials(self, scenario: _Scenario, trials: Sequence[_Trial], job: ExperimentJob) -> pd.DataFrame:
        embeddings, documents, key_pairs = {}, {}, []
        for trial in trials:
            x_key, y_key = (trial.number, "x"), (trial.number, "y")
            embeddings[x_key], embeddings[y_key] = trial.vectors
            documents[x_key], documents[y_key] = trial.document_codes
            key_pairs.append((x_key, y_key))
        device = job.store.device_options.device
        table = compare_by_methods(
            embeddings, key_pairs, documents, permutations=self.permutations, seed=job.seed, device=device
        )
        table = table.assign(
            truth=scenario.truth,
            split=scenario.split,
            sizes="equal" if scenario.has_equal_sizes else "20:80",
            widening=scenario.widening,
            trial=[trial.number for trial in trials],
            word=[trial.word for trial in trials],
        )
        return table[list(_RESULT_TYPES)]

    def summarize(self, results: pd.DataFrame) -> pd.DataFrame:
        rows = []
        for scenario_values, trials in results.groupby(_SCENARIO_COLUMNS):
            for alpha, method in product(ALPHAS, METHODS):
                row = dict(zip(_SCENARIO_COLUMNS, scenario_values, strict=True))
                row |= {"alpha": alpha, "method": method, "words": trials["word"].nunique()}
                rows.append(row | TRIAL_REJECTION_RATE.estimate(find_rejections(trials, method, alpha)))
        return pd.DataFrame(rows, columns=self.COLUMNS)

    @classmethod
    def draw_figure(cls, name: str, outcomes: Sequence[Outcome]) -> Figure:
        return _draw_power_figure(outcomes) if name == "power" else _draw_qq_figure(outcomes)


def _load_frequent_words(vocabulary: EmbeddedVocabulary) -> list[_Word]:
    ranked = vocabulary.ranking.dropna(subset="rank").sort_values(["frequency", "word"], ascending=[False, True])
    words = []
    for name, word_vectors in vocabulary.read_words(ranked["word"][:_MAX_WORD_COUNT], _MAX_OCCURRENCES).items():
        vector_sum = word_vectors.vectors.sum(axis=0, dtype=np.float64)
        document_codes, _ = pd.factorize(word_vectors.documents)
        sense_codes, _ = pd.factorize(word_vectors.occurrences["sense"])
        mean_direction = vector_sum / np.linalg.norm(vector_sum)
        words.append(_Word(name, word_vectors.vectors, document_codes, sense_codes, mean_direction))
    return words


def _build_trial(
    scenario: _Scenario, number: int, eligible_words: list[_Word], words: list[_Word], seed: int
) -> _Trial:
    """Split one of `eligible_words`, and reflect its first sample to the mean direction of another of `words`."""
    from wordbreadth.stats.pool import compute_reflection_axis, reflect_vectors

    rng = np.random.default_rng([seed, number, scenario.seed])
    word = eligible_words[rng.integers(len(eligible_words))]
    x_rows, y_rows = _split_rows(word, scenario, rng)
    other_words = [other for other in words if other is not word]
    target_word = other_words[rng.integers(len(other_words))]

    # The direction is the whole word's, not the sample's, so that the transformation is independent of the split.
    x = word.vectors[x_rows].astype(np.float64)
    projections = np.outer(x @ word.mean_direction, word.mean_direction)
    x = scenario.widening * x + (1 - scenario.widening) * projections
    x = reflect_vectors(x, compute_reflection_axis(word.mean_direction, target_word.mean_direction))
    document_codes = (word.document_codes[x_rows], word.document_codes[y_rows])
    return _Trial(number, word.name, (x, word.vectors[y_rows]), document_codes)


def _can_split(word: _Word, scenario: _Scenario) -> bool:
    if scenario.split == "sense":
        return _compute_sense_sample_size(word) >= _MIN_SENSE_OCCURRENCES
    return word.document_count * scenario.share >= MIN_DOCUMENTS


def _compute_sense_sample_size(word: _Word) -> int:
    """Return the largest even n for which there are 3n/2 uses of the most frequent sense and n/2 of the others."""
    sense_frequencies = np.bincount(word.sense_codes[word.sense_codes >= 0], minlength=1)
    main_frequency = sense_frequencies.max()
    return 2 * int(min(main_frequency // 3, sense_frequencies.sum() - main_frequency))


def _split_rows(word: _Word, scenario: _Scenario, rng: np.random.Generator) -> tuple[IndexArray, IndexArray]:
    """Return the row indices of the two samples."""
    rows = rng.permutation(len(word.vectors))
    if scenario.split == "sense":
        return _split_rows_by_sense(word, rows)
    if scenario.split == "document":
        document_ranks = rng.permutation(word.document_count)
        is_in_x = document_ranks[word.document_codes] < round(scenario.share * word.document_count)
        return np.flatnonzero(is_in_x), np.flatnonzero(~is_in_x)
    if scenario.split == "independent":
        _, first_indices = np.unique(word.document_codes[rows], return_index=True)
        rows = rng.permutation(rows[first_indices])
    x_size = round(scenario.share * len(rows) - 0.25)  # half of an odd count is rounded down
    y_stop = 2 * x_size if scenario.has_equal_sizes else len(rows)
    return rows[:x_size], rows[x_size:y_stop]


def _split_rows_by_sense(word: _Word, shuffled_rows: IndexArray) -> tuple[IndexArray, IndexArray]:
    """Return a sample of which half has the most frequent sense, and one of equal size that has only that sense."""
    size = _compute_sense_sample_size(word)
    sense_codes = word.sense_codes[shuffled_rows]
    is_tagged = sense_codes >= 0
    has_main_sense = sense_codes == np.bincount(sense_codes[is_tagged]).argmax()
    main_rows = shuffled_rows[has_main_sense]
    other_rows = shuffled_rows[is_tagged & ~has_main_sense]
    mixed_rows = np.concatenate([main_rows[size : size + size // 2], other_rows[: size // 2]])
    return mixed_rows, main_rows[:size]


def _draw_qq_figure(outcomes: Sequence[Outcome]) -> Figure:
    panels = list(product(("occurrence", "document"), ("equal", "20:80")))
    figure, grid = create_panels(len(outcomes), len(panels), 2.9, 3.0)
    for outcome, row_axes in zip(outcomes, grid, strict=True):
        null_trials = outcome.results[outcome.results["truth"] == "same"]
        for (split, sizes), axes in zip(panels, row_axes, strict=True):
            axes.set_title(f"{outcome.title}\nsplit by {split}, {sizes}", fontsize=9)
            trials = null_trials[(null_trials["split"] == split) & (null_trials["sizes"] == sizes)]
            _draw_quantiles(axes, trials, outcome.options.permutations)
    _add_legend(figure, "Below the dashed line, p-values are too small")
    return figure


def _draw_quantiles(axes: Axes, trials: pd.DataFrame, permutations: int) -> None:
    if trials.empty:
        draw_message(axes, "no word is in enough documents")
        return
    for method, color in METHOD_COLORS.items():
        observed = np.sort(trials[f"p_{method}"].dropna())
        expected = np.arange(1, len(observed) + 1) / (len(observed) + 1)
        axes.plot(expected, observed, color=color, label=method)
    min_pvalue = 2 / (permutations + 1)  # of a two-sided permutation test
    limits = (0.9 * min_pvalue, 1)
    axes.plot(limits, limits, "--", color="black", linewidth=0.8)
    axes.set(xscale="log", yscale="log", xlim=limits, ylim=limits, xlabel="expected p", ylabel="observed p")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:g}")
        axis.set_minor_formatter("")


def _draw_power_figure(outcomes: Sequence[Outcome]) -> Figure:
    splits = ["independent", "document"]
    if any((outcome.table["truth"] == "senses").any() for outcome in outcomes):
        splits.append("sense")
    figure, grid = create_panels(len(outcomes), len(splits), 3.7, 3.0)
    for outcome, row_axes in zip(outcomes, grid, strict=True):
        rates = outcome.table[(outcome.table["alpha"] == 0.05) & (outcome.table["truth"] != "same")]
        for split, axes in zip(splits, row_axes, strict=True):
            axes.set_title(f"{outcome.title}\n{_POWER_PANEL_TITLES[split]}", fontsize=9)
            _draw_power(axes, rates[rates["split"] == split], split)
    _add_legend(figure, "Power, which is fair only for a method that starts on the dashed line")
    return figure


def _draw_power(axes: Axes, rates: pd.DataFrame, split: str) -> None:
    if rates.empty:
        draw_message(axes, "no trials")
        return
    for method, color in METHOD_COLORS.items():
        method_rows = rates[rates["method"] == method]
        positions = [method] if split == "sense" else method_rows["widening"]
        axes.vlines(positions, method_rows["rejection_rate_low"], method_rows["rejection_rate_high"], color, alpha=0.4)
        axes.plot(positions, method_rows["rejection_rate"], "o-", color=color, markersize=3, label=method)
    axes.axhline(0.05, color="black", linestyle="--", linewidth=0.8)
    axes.set(ylim=(0, 1.02), ylabel="rejected at 0.05", xlabel="" if split == "sense" else "widening (1: none)")


def _add_legend(figure: Figure, title: str) -> None:
    """Add the legend of the first panel that has lines, if there is one."""
    for axes in figure.axes:
        if axes.lines:
            figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=4, title=title)
            return


EXPERIMENT = Calibration
