"""Which labels are equal, and which are missing."""

import pandas as pd
import pytest

from wordbreadth.corpus.io.cells import normalize_label
from wordbreadth.corpus.metadata.labels import unify_labels

EQUAL_LABELS = [
    ["Ann Reed", " ANN\u00a0 reed", "Ａｎｎ Reed"],
    ["Éva", "E\u0301VA"],
    ["Weiß", "WEISS"],
    ["İYİ", "iyi"],
    ["1", "1.0", "01"],
    ["100000", "1e+05"],
    ["12e3"],
    ["12000"],
    ["624530164626534400"],
    ["624530164626534401"],
    ["None"],
    ["unknown"],
    ["Nat"],
]


def test_only_spellings_of_one_label_are_equal():
    keys = [set(map(normalize_label, spellings)) for spellings in EQUAL_LABELS]
    assert all(len(key_set) == 1 for key_set in keys)
    assert len(set.union(*keys) - {None}) == len(EQUAL_LABELS)


@pytest.mark.parametrize("text", ["", " ", "NA", "n/a", "NaN", "NULL", "#N/A", "<NA>", "\\N", "-", "."])
def test_missing_values(text):
    assert normalize_label(text) is None


def test_spelling_is_independent_of_row_order():
    values = pd.Series(["red", "Red", "1.0", "1", "NA", None, "BLUE", "blue", "blue"], dtype="str")
    expected = ["Red", "Red", "1", "1", "-", "-", "blue", "blue", "blue"]
    assert unify_labels(values).fillna("-").tolist() == expected
    assert unify_labels(values[::-1]).fillna("-").tolist() == expected[::-1]
