"""Proportions in tables: each has columns for its value, its confidence interval and its counts."""

from math import nan
from typing import Any, NamedTuple

import pandas as pd

ALPHAS = (0.05, 0.01)


class Rate(NamedTuple):
    """The column names of one proportion."""

    name: str
    numerator: str
    denominator: str

    @property
    def columns(self) -> list[str]:
        return [self.name, f"{self.name}_low", f"{self.name}_high", self.numerator, self.denominator]

    def estimate(self, is_success: pd.Series) -> dict[str, Any]:
        """Return the proportion of True values, its exact (Clopper-Pearson) 95% interval and its counts, by column."""
        from scipy.stats import binomtest

        success_count, trial_count = int(is_success.sum()), len(is_success)
        proportion = low = high = nan
        if trial_count:
            proportion = success_count / trial_count
            low, high = binomtest(success_count, trial_count).proportion_ci()
        return dict(zip(self.columns, [proportion, low, high, success_count, trial_count], strict=True))


TRIAL_REJECTION_RATE = Rate("rejection_rate", "rejected", "trials")
PAIR_REJECTION_RATE = Rate("rejection_rate", "rejected", "pairs")
TYPE_I_ERROR_RATE = Rate("type_i_error", "equal_rejected", "equal_pairs")


def find_rejections(tests: pd.DataFrame, method: str, alpha: float) -> pd.Series:
    """Return whether `method` rejects at `alpha`, for each row of `tests` in which it has a p-value."""
    return tests[f"p_{method}"].dropna() <= alpha
