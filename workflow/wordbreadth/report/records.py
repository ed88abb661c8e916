"""Findings as dicts of built-in values: what `--json` prints, and the rows of their tables.

The lists of keys here are a public interface. A key that does not apply to a design is absent, and a value that could
not be estimated is None.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from wordbreadth.analysis.findings import AnyFinding, ComparisonFinding, Contrast, ScanFinding, TermFinding
from wordbreadth.report.text import format_paragraphs

type Record = dict[str, Any]

EFFECT_KEYS = ("effect", "effect_low", "effect_high")
RELATIVE_KEYS = ("relative_effect", "relative_low", "relative_high")
SPREAD_KEYS = ("spread", "spread_low", "spread_high")
SLOPE_KEYS = ("slope", "slope_low", "slope_high")
SHIFT_KEYS = ("shift", "shift_low", "shift_high")
_ERROR_KEYS = ("standard_error", "degrees_of_freedom")
_PERMUTATION_KEYS = ("p_naive", "p_householder", "p_crossfit")
_COUNT_KEYS = ("left_out", "documents", "clusters", "frequency", "per_million", "unit", "forms")
_SIDE_KEY_PREFIXES = ("group", *SPREAD_KEYS, "n", *_COUNT_KEYS, "repeated_sentences")


def convert_finding_to_dict(finding: AnyFinding) -> Record:
    """Return what a command prints with `--json`."""
    record = _build_scan_record(finding) if isinstance(finding, ScanFinding) else _build_term_record(finding)
    record["ratio_numerator"], record["ratio_denominator"] = finding.get_ratio_names()
    model = asdict(finding.method.model)
    model["model"] = model.pop("name")
    record |= model
    record["summary"] = format_paragraphs(finding)

    if isinstance(finding, ScanFinding):
        record["leading"] = [convert_finding_to_dict(leading) for leading in finding.leading_findings]
        return record
    record["periods" if finding.is_over_time else "groups"] = list_group_records(finding)
    record["reasons"] = convert_to_builtin(finding.reasons)
    if isinstance(finding, ComparisonFinding) and finding.group_contrasts:
        record["contrasts"] = list_contrast_records(finding)
    return record


def convert_to_builtin(value: Any) -> Any:
    """Return a deep copy of `value` with Python scalars for NumPy's, lists for tuples, and None for NaN and inf."""
    if isinstance(value, dict):
        return {key: convert_to_builtin(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [convert_to_builtin(item) for item in value]
    if isinstance(value, np.generic):
        value = value.item()
    return None if isinstance(value, float) and not math.isfinite(value) else value


def select_fields(source: object, keys: Iterable[str]) -> Record:
    """Return the attributes of `source` that `keys` names, as built-in values."""
    return {key: convert_to_builtin(getattr(source, key)) for key in keys}


def list_group_records(finding: TermFinding) -> list[Record]:
    """Return a record for each group or period."""
    keys = ["name", *SPREAD_KEYS]
    if finding.is_over_time:
        keys += ["effective_documents", "time"]
    keys += ["uses", *_COUNT_KEYS]
    return [select_fields(group, keys) for group in finding.group_summaries]


def list_contrast_records(comparison: ComparisonFinding) -> list[Record]:
    """Return a record for each of many groups that was tested against the rest."""
    keys = ["group", *_list_contrast_keys(comparison, comparison.group_contrasts), "qvalue"]
    return [
        select_fields(contrast, keys) | {"verdict": comparison.get_verdict(contrast)}
        for contrast in comparison.group_contrasts
    ]


def list_word_records(scan: ScanFinding) -> list[Record]:
    """Return a record for each word and, among many groups, for each group."""
    keys = ["word", *EFFECT_KEYS, "p_document", *RELATIVE_KEYS, "pvalue", "frequency", "uses", "forms"]
    if not scan.is_over_time and not scan.has_many_groups:
        keys += ["n_x", "documents_x", "frequency_x", "n_y", "documents_y", "frequency_y"]
    keys += SHIFT_KEYS
    if scan.has_many_groups:
        keys.append("group")
    if any(contrast.statistic is not None for contrast in scan.word_contrasts):
        keys += ["spread_x", "spread_y", "statistic"]
    keys += ["note", *_ERROR_KEYS]
    if scan.is_over_time:
        keys += SLOPE_KEYS
    keys += ["qvalue", "q_document"]
    return [select_fields(contrast, keys) | {"verdict": scan.get_verdict(contrast)} for contrast in scan.word_contrasts]


def _build_scan_record(scan: ScanFinding) -> Record:
    return {
        "words": list_word_records(scan),
        "tested": scan.tested_word_count,
        "found": scan.significant_word_count,
        **select_fields(scan, ["typical", "dropped", "limited_to", "verdict"]),
    }


def _build_term_record(finding: TermFinding) -> Record:
    keys = ["x", "y", "limited_to", "not_counted"]
    if not finding.note:
        keys += [*_list_contrast_keys(finding, [finding]), "sides"]
    keys += [key for key in ("typical_effect", "group", "statistic") if getattr(finding, key) is not None]
    has_two_groups = not finding.is_over_time and not finding.has_many_groups
    if has_two_groups:
        keys += [f"{prefix}_{side}" for side in "xy" for prefix in _SIDE_KEY_PREFIXES]
    keys.append("verdict")
    if has_two_groups and finding.method.study.kind == "compare":  # a scan's leading words have no permutation tests
        keys += _PERMUTATION_KEYS
    if finding.qvalue is not None:
        keys.append("qvalue")
    return select_fields(finding, keys)


def _list_contrast_keys(finding: TermFinding, contrasts: Sequence[Contrast]) -> list[str]:
    keys = [*EFFECT_KEYS, *_ERROR_KEYS, "pvalue", "p_document"]
    if finding.is_over_time:
        keys += SLOPE_KEYS
    if any(contrast.relative_effect is not None for contrast in contrasts):
        keys += RELATIVE_KEYS
    if finding.x == finding.y:
        keys += [*SHIFT_KEYS, "p_shift"]
    return keys
