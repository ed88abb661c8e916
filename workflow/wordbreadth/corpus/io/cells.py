"""A table's cell as text, and the definition of equal and of missing labels."""

import re
from decimal import Decimal
from typing import Any

from wordbreadth.corpus.text.sentence import normalize_word

# What R, pandas, SQL, Stata and spreadsheets write for a missing value. "None" and "unknown" may be real groups.
_MISSING_VALUE = re.compile(r"|[-–—]+|\?+|\.|#?n/?a|<na>|nan|null|\\n|#(?:null|value|ref|num|div/0)!")
# An exponent needs its sign, as in R's 1e+05: 12e3 may be a hexadecimal id.
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]\d\d?)?", re.ASCII)


def normalize_label(text: str) -> str | None:
    """Return the key under which labels are equal, or None if `text` is a missing value.

    Case, spacing, Unicode form and the notation of a number (1, 01, 1.0) do not affect the key.
    """
    # Upper case first, and no dot above i, so that ß equals SS and Turkish İ and ı equal their other case.
    key = normalize_word(text.upper().casefold()).replace("i\u0307", "i")
    key = " ".join(key.split())
    if _MISSING_VALUE.fullmatch(key):
        return None
    if _NUMBER.fullmatch(key):
        digits = format(Decimal(key), "f")  # exact, whereas a float would round a long id
        return digits.rstrip("0").removesuffix(".") if "." in digits else digits
    return key


def format_cell(value: Any) -> str:
    """Return a cell value as a user would type it. Missing values, containers and bytes give an empty string."""
    if isinstance(value, str):
        return value.strip()
    if value is None or value != value or isinstance(value, list | dict | bytes):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).removesuffix(" 00:00:00")
