"""The paper's Table 3: the rejection rate of pairs at large gaps in the ranking."""

from typing import TYPE_CHECKING

import pandas as pd

from wordbreadth.config.base import Alpha, OptionalPermutationCount, RankGaps
from wordbreadth.evaluation.experiments.pair_testing import PairExperiment
from wordbreadth.evaluation.experiments.rates import PAIR_REJECTION_RATE, find_rejections
from wordbreadth.stats import METHODS

if TYPE_CHECKING:
    from wordbreadth.analysis.pairs import GapStratum


class GapRejection(PairExperiment):
    COLUMNS = ["gap", "method", "alpha", "pairs_asked", *PAIR_REJECTION_RATE.columns]
    RULE = "test_gap_rejection"

    gaps: RankGaps = [50, 100]
    permutations: OptionalPermutationCount = 5000
    alpha: Alpha = 0.05

    def build_strata(self) -> list[GapStratum]:
        from wordbreadth.analysis.pairs import GapStratum

        return [GapStratum((gap,), self.pairs) for gap in self.gaps]

    def summarize(self, results: pd.DataFrame) -> pd.DataFrame:
        rows = []
        for gap in self.gaps:
            for method in METHODS:
                is_rejected = find_rejections(results[results["gap"] == gap], method, self.alpha)
                row = {"gap": gap, "method": method, "alpha": self.alpha, "pairs_asked": self.pairs}
                rows.append(row | PAIR_REJECTION_RATE.estimate(is_rejected))
        return pd.DataFrame(rows, columns=self.COLUMNS)


EXPERIMENT = GapRejection
