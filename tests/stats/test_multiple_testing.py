"""The Benjamini-Hochberg adjustment."""

import numpy as np
import pandas as pd
import pytest

from wordbreadth.stats.multiple_testing import adjust_pvalues


@pytest.mark.parametrize("container", [list, pd.Series])
@pytest.mark.parametrize("missing_value", [None, np.nan, pd.NA])
def test_adjust_pvalues_excludes_missing_values(container, missing_value):
    qvalues = adjust_pvalues(container([0.01, missing_value, 0.04, 0.03]))
    assert qvalues.dtype == np.float64
    assert qvalues.tolist() == pytest.approx([0.03, np.nan, 0.04, 0.04], nan_ok=True)


@pytest.mark.parametrize(
    ("pvalues", "expected"), [([], []), ([None, None], [np.nan, np.nan]), ([None, 0.2], [np.nan, 0.2])]
)
def test_adjust_pvalues_accepts_fewer_than_two_tests(pvalues, expected):
    assert adjust_pvalues(pvalues).tolist() == pytest.approx(expected, nan_ok=True)
