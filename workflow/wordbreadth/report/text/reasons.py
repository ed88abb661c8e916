"""The meanings and phrases behind a finding."""

from wordbreadth.analysis.findings import Meaning, Phrase, Reason, TermFinding, UseShares, compute_share_gain
from wordbreadth.report.text.formatting import format_estimate_interval, format_ratio
from wordbreadth.report.text.terms import has_significant_shift, list_side_names, order_sides

_MIN_SHARE_GAIN = 0.1  # a meaning whose share changes by less explains nothing
_MIN_EXPLAINED_FRACTION = 0.1


def has_raw_effect(finding: TermFinding) -> bool:
    """Return whether `effect` itself differs from 1. A verdict may rest on the typical word's ratio alone."""
    return finding.is_significant(finding) and finding.p_document <= finding.alpha


def format_meaning_sentence(finding: TermFinding, reason: Reason) -> str:
    """Return an empty string if the term has one meaning, or if there is no difference to explain."""
    meanings = reason["meanings"]
    if len(meanings) < 2:
        return ""
    if len(finding.reasons) > 1:
        descriptions = [f"{format_neighbors(meaning, 3)} ({meaning['share']:.0%})" for meaning in meanings]
        return f"The uses of {reason['term']} fall into these meanings: {'; '.join(descriptions)}."

    leading_meaning = finding.get_leading_meaning(reason)
    if leading_meaning is None or not (finding.is_significant(finding) or has_significant_shift(finding)):
        return ""
    if max(abs(compute_share_gain(meaning)) for meaning in meanings) < _MIN_SHARE_GAIN:
        return (
            f"No one meaning accounts for this: each one's share differs by under {100 * _MIN_SHARE_GAIN:.0f} points."
        )
    left, word, right, document = leading_meaning["examples"][0]
    return (
        f"Meaning {leading_meaning['number']}, {format_neighbors(leading_meaning, 4)}, makes up "
        f"{format_shares(finding, leading_meaning)}. For example: “{left}{word}{right}” ({document})."
    )


def format_neighbors(meaning: Meaning, max_count: int) -> str:
    if not meaning["neighbours"]:
        return "in no particular company"
    return f"near {', '.join(meaning['neighbours'][:max_count])}"


def format_shares(finding: TermFinding, shares: UseShares) -> str:
    if len(finding.reasons) > 1:
        return f"{shares['share']:.0%} of the word's uses"
    first_share, second_share = order_sides(finding, shares["side_shares"])
    first_side, second_side = list_side_names(finding)
    return f"{first_share:.0%} of the uses in {first_side} and {second_share:.0%} in {second_side}"


def select_leading_phrases(finding: TermFinding, reason: Reason) -> list[Phrase]:
    """Return the most frequent phrase, preceded by any other that explains more of a significant effect."""
    phrases = reason["phrases"]
    if not phrases:
        return []
    most_frequent = max(phrases, key=lambda phrase: phrase["uses"])
    is_explanatory = has_raw_effect(finding) and (phrases[0]["explained"] or 0) > _MIN_EXPLAINED_FRACTION
    if is_explanatory and phrases[0] is not most_frequent:
        return [phrases[0], most_frequent]
    return [most_frequent]


def format_phrase_sentence(finding: TermFinding, phrase: Phrase) -> str:
    return (
        f"The phrase “{phrase['phrase']}” makes up {format_shares(finding, phrase)}. "
        f"Without it, {format_effect_without_phrase(finding, phrase)}."
    )


def format_effect_without_phrase(finding: TermFinding, phrase: Phrase) -> str:
    estimate, explained = phrase["without"], phrase["explained"]
    if estimate is None:
        return "too few uses are left to test"
    clause = (
        f"the ratio is {format_ratio(estimate['effect'])} ({format_estimate_interval(estimate)}; "
        f"p = {estimate['pvalue']:.2g}) instead of {format_ratio(finding.effect)}"
    )
    if explained is None or not has_raw_effect(finding):
        return clause
    return f"{clause}: the phrase accounts for {_format_fraction(explained)} of the effect"


def _format_fraction(fraction: float) -> str:
    if fraction >= 1:
        return "all"
    return "none" if fraction <= 0 else f"{fraction:.0%}"
