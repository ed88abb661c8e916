"""Tables as LaTeX, with every special character in a user's text escaped."""

from typing import Any

import pandas as pd

# pandas does not escape these. After \\, LaTeX would read [ or * as part of that command.
_EXTRA_ESCAPES = {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}"}


def format_latex(table: pd.DataFrame) -> str:
    """Return `table` as a booktabs `tabular`."""
    column_format = "".join("r" if pd.api.types.is_numeric_dtype(dtype) else "l" for dtype in table.dtypes)
    cells = table.astype(object).map(_format_cell)
    with pd.option_context("styler.render.max_elements", cells.size + 1):
        styler = cells.style.hide().format(escape="latex").format_index(escape="latex", axis=1)
        latex = styler.to_latex(column_format=column_format, hrules=True)
    return "% Needs \\usepackage{booktabs}.\n" + latex.translate(str.maketrans(_EXTRA_ESCAPES))


def _format_cell(value: Any) -> str:
    """Return three significant digits of a float, any other value on one line, and nothing for a missing value."""
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        return f"{value:.3g}" if abs(value) < 100 else f"{value:.0f}"
    return " ".join(str(value).split())
