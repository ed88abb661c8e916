"""Adjustment of p-values for multiple testing."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from wordbreadth.stats.breadth import FloatArray


def adjust_pvalues(pvalues: ArrayLike) -> FloatArray:
    """Return the Benjamini-Hochberg adjusted p-values (q-values) of one family of tests, in input order.

    A missing p-value (None or NaN) gives NaN and does not count toward the number of tests.
    """
    from scipy.stats import false_discovery_control  # scipy.stats is slow to import

    pvalues = np.asarray(pvalues)
    has_pvalue = ~pd.isna(pvalues)
    qvalues = np.full(pvalues.shape, np.nan)
    if has_pvalue.any():
        qvalues[has_pvalue] = false_discovery_control(pvalues[has_pvalue].astype(np.float64))
    return qvalues
