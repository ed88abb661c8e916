"""Result classes of the two-sample tests. Every field has one element per pair of words."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordbreadth.stats.breadth import FloatArray


@dataclass(frozen=True)
class PairTestResult:
    """The test statistics and both one-sided p-values."""

    statistic: FloatArray
    pvalue_greater: FloatArray
    pvalue_less: FloatArray
    is_tied: NDArray[np.bool_]  # True where the two-sided p-value is exactly 1

    def compute_pvalues(self, alternative: str) -> FloatArray:
        """Return the p-values for `alternative`. A two-sided p-value is twice the smaller tail, capped at 1."""
        if alternative == "greater":
            return self.pvalue_greater
        if alternative == "less":
            return self.pvalue_less
        smaller_tail = np.minimum(self.pvalue_greater, self.pvalue_less)
        return np.where(self.is_tied, 1, np.minimum(2 * smaller_tail, 1))


@dataclass(frozen=True)
class DocumentTestResult(PairTestResult):
    """The result of the `document` test, which also estimates an effect size."""

    effect: FloatArray  # spread of x divided by spread of y
    standard_error: FloatArray  # of log(effect)
    degrees_of_freedom: FloatArray
