"""Tab-separated text that is safe to open in a spreadsheet."""

import pandas as pd

_FORMULA_PATTERN = r"^(?:\s*[=+@＝＋＠－-]|[\t\r])"
_NUMBER_PATTERN = r"[+-]?\d+(\.\d+)?"


def format_tsv(table: pd.DataFrame, header: bool = True) -> str:
    """Return `table` as TSV. A cell or column name that a spreadsheet would run gets a leading apostrophe."""
    escaped_table = table.copy()
    for column in table.select_dtypes(exclude="number").columns:
        escaped_table[column] = _escape_formulas(table[column].astype("str"))
    column_names = _escape_formulas(table.columns.to_series().astype("str")).tolist() if header else False
    return escaped_table.to_csv(sep="\t", index=False, header=column_names, float_format="%.6g", lineterminator="\n")


def _escape_formulas(cells: pd.Series) -> pd.Series:
    is_formula = cells.str.contains(_FORMULA_PATTERN) & ~cells.str.fullmatch(_NUMBER_PATTERN)
    return cells.mask(is_formula, "'" + cells)
