"""The verdict and the shift in meaning of a comparison or a trend."""

from collections.abc import Sequence

from wordbreadth.analysis.findings import NO_DIFFERENCE, OTHER_GROUPS, SHIFT_PERMUTATIONS, TermFinding
from wordbreadth.report.text.formatting import (
    capitalize_first,
    format_confidence_level,
    format_ratio,
    format_ratio_interval,
)


def format_headline(finding: TermFinding) -> str:
    if finding.note:
        return f"No verdict: {finding.note}."
    return f"{format_verdict(finding)}: {format_effect(finding)}"


def format_verdict(finding: TermFinding) -> str:
    """Return the verdict as the start of a sentence. One that starts with a term keeps that term's case."""
    verdict = finding.verdict.replace(NO_DIFFERENCE, f"{NO_DIFFERENCE} in breadth")  # a shift may follow
    return verdict if finding.is_significant(finding) else capitalize_first(verdict)


def format_effect(finding: TermFinding) -> str:
    """Return the ratio, with the interval and the p-value of the verdict, as the end of a sentence."""
    numerator, denominator = finding.get_ratio_names()
    predicate = f"lie {format_ratio(finding.effect)} times as far apart"
    if finding.x != finding.y:
        clause = f"the uses of {numerator} {predicate} as those of {denominator}"
    else:
        clause = f"the uses of {finding.x} {predicate} in {numerator} as in {denominator}"
    if finding.is_over_time:
        clause = f"on the fitted line, {clause}"
    elif finding.has_many_groups and not finding.is_significant(finding):
        clause = f"where the groups differ most clearly, {clause}"

    if finding.relative_low is None or finding.relative_high is None:
        interval = format_ratio_interval(finding.effect_low, finding.effect_high)
    else:
        clause += f", which is {format_ratio(finding.tested_effect)} times the typical word's ratio"
        interval = format_ratio_interval(finding.relative_low, finding.relative_high)
    return f"{clause} ({format_confidence_level(finding)} interval {interval}; {_format_pvalue(finding)})."


def has_significant_shift(finding: TermFinding) -> bool:
    return finding.p_shift is not None and finding.p_shift <= finding.alpha


def format_shift_sentence(finding: TermFinding) -> str:
    """Return an empty string for two different terms, which have no shift."""
    if finding.x != finding.y:
        return ""
    sides = " and ".join(list_side_names(finding))
    if finding.shift is None:
        return f"There are too few independent units to measure a shift in meaning between {sides}."
    verdict = "Its meaning shifted" if has_significant_shift(finding) else "No detectable shift in meaning"
    amount = f"{finding.shift:.1%}" if finding.shift >= 0 else "no"
    return (
        f"{verdict} between {sides}: uses lie {amount} further from the other side's uses than from their "
        f"own side's ({format_shift_statistics(finding)})."
    )


def format_shift_statistics(finding: TermFinding) -> str:
    min_pvalue = 1 / (1 + SHIFT_PERMUTATIONS)
    relation = "≤" if finding.p_shift is not None and finding.p_shift <= min_pvalue else "="
    return (
        f"{format_confidence_level(finding)} interval {finding.shift_low:z.1%} to {finding.shift_high:z.1%}; "
        f"permutation p {relation} {finding.p_shift:.2g}"
    )


def list_side_names(finding: TermFinding) -> list[str]:
    """Return a name for each of `finding.sides`, in reading order."""
    names = []
    for groups in finding.sides:
        if finding.is_over_time:
            start, end = groups[0].split("–")[0], groups[-1].split("–")[-1]
            names.append(start if start == end else f"{start}–{end}")
        else:
            names.append(groups[0] if len(groups) == 1 else OTHER_GROUPS)
    return order_sides(finding, names)


def order_sides[T](finding: TermFinding, values: Sequence[T]) -> list[T]:
    """Put a value for each of `finding.sides` in reading order: the earlier periods, or the first group, first."""
    return list(values if finding.is_over_time else reversed(values))


def _format_pvalue(finding: TermFinding) -> str:
    text = f"p = {finding.pvalue:.2g}"
    if finding.has_many_groups:
        text += " allowing for the number of groups"
    if finding.adjusted_pvalue != finding.pvalue:
        text += f", or {finding.adjusted_pvalue:.2g} allowing for the other tests"
    return text if finding.method.study.alternative == "two-sided" else f"one-sided {text}"
