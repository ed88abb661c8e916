"""The paper's Table 1: the rejection rate of closely ranked pairs, with equal and with different sense counts."""

from typing import TYPE_CHECKING

import pandas as pd
from pydantic import PositiveInt

from wordbreadth.evaluation.experiments.pair_testing import PairExperiment
from wordbreadth.evaluation.experiments.rates import ALPHAS, TYPE_I_ERROR_RATE, Rate, find_rejections
from wordbreadth.stats import METHODS

if TYPE_CHECKING:
    from wordbreadth.analysis.pairs import GapStratum

_POWER = Rate("power", "different_rejected", "different_pairs")


class ErrorRates(PairExperiment):
    COLUMNS = ["alpha", "method", "pairs_asked", *TYPE_I_ERROR_RATE.columns, *_POWER.columns]
    RULE = "test_error_rates"
    NEEDS_SENSES = True

    max_gap: PositiveInt = 10

    def build_strata(self) -> list[GapStratum]:
        from wordbreadth.analysis.pairs import GapStratum

        gaps = tuple(range(1, self.max_gap + 1))
        return [GapStratum(gaps, self.pairs, "equal"), GapStratum(gaps, self.pairs, "different")]

    def summarize(self, results: pd.DataFrame) -> pd.DataFrame:
        has_equal_senses = results["senses_x"] == results["senses_y"]
        rows = []
        for alpha in ALPHAS:
            for method in METHODS:
                row = {"alpha": alpha, "method": method, "pairs_asked": self.pairs}
                row |= TYPE_I_ERROR_RATE.estimate(find_rejections(results[has_equal_senses], method, alpha))
                row |= _POWER.estimate(find_rejections(results[~has_equal_senses], method, alpha))
                rows.append(row)
        return pd.DataFrame(rows, columns=self.COLUMNS)


EXPERIMENT = ErrorRates
