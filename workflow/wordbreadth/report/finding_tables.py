"""The tables of one finding."""

from collections.abc import Sequence

import pandas as pd

from wordbreadth.analysis.findings import AnyFinding, ComparisonFinding, ScanFinding, TermFinding
from wordbreadth.report.records import Record, list_contrast_records, list_group_records, list_word_records

_USE_COLUMNS = ["document", "left", "word", "right", "term", "group", "meaning"]


def build_finding_table(finding: AnyFinding) -> pd.DataFrame:
    """Return a row for each word of a scan, or else for each group or period."""
    if isinstance(finding, ScanFinding):
        table = convert_records_to_table(list_word_records(finding))
        table.insert(1, "verdict", table.pop("verdict"))
        return table

    table = convert_records_to_table(list_group_records(finding))
    table = table.rename(columns={"name": "period" if finding.is_over_time else "group"})
    table["forms"] = table["forms"].map(", ".join)
    if finding.x != finding.y:
        table.insert(0, "term", [finding.x, finding.y])
    if isinstance(finding, ComparisonFinding) and finding.group_contrasts:
        table = table.merge(convert_records_to_table(list_contrast_records(finding)), how="left", on="group")
    return table


def build_use_table(finding: AnyFinding) -> pd.DataFrame:
    """Return every embedded use with its group and meaning; for a scan, those of its leading words."""
    concordances = [term_finding.concordance for term_finding in list_term_findings(finding)]
    tables = [pd.DataFrame(concordance) for concordance in concordances if concordance]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=_USE_COLUMNS)


def build_meaning_table(finding: AnyFinding) -> pd.DataFrame:
    """Return a row for each meaning, with its share of each group's or period's uses."""
    reasons = [reason for term_finding in list_term_findings(finding) for reason in term_finding.reasons]
    rows = []
    for reason in reasons:
        for meaning in reason["meanings"]:
            left, word, right, _ = meaning["examples"][0]
            labels = {
                "term": reason["term"],
                "meaning": meaning["number"],
                "neighbours": ", ".join(meaning["neighbours"]),
            }
            shares = dict(zip(reason["groups"], meaning["shares"], strict=True))
            rows.append({**labels, **shares, "example": left + word + right})
    return pd.DataFrame(rows)


def list_term_findings(finding: AnyFinding) -> Sequence[TermFinding]:
    """Return a scan's leading findings, or else `finding` itself."""
    return finding.leading_findings if isinstance(finding, ScanFinding) else [finding]


def convert_records_to_table(records: Sequence[Record]) -> pd.DataFrame:
    """Like `pd.DataFrame`, except that a column with only None is NaN, as a partly missing statistic is."""
    table = pd.DataFrame(records)
    return table.astype(dict.fromkeys(table.columns[table.isna().all()], float))
