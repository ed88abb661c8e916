"""The title and caption of the figure of a comparison or a trend."""

from wordbreadth.analysis.findings import NO_DIFFERENCE, TermFinding
from wordbreadth.report.text.formatting import capitalize_first
from wordbreadth.report.text.reasons import format_effect_without_phrase, select_leading_phrases
from wordbreadth.report.text.terms import (
    format_effect,
    format_shift_statistics,
    format_verdict,
    has_significant_shift,
    list_side_names,
)


def format_figure_title(finding: TermFinding) -> str:
    """Return the verdict. A figure may be seen alone, so this names the terms even where the verdict does not."""
    if not finding.verdict.startswith(NO_DIFFERENCE):
        return format_verdict(finding)
    null_result = "no detectable change in breadth" if finding.is_over_time else f"{NO_DIFFERENCE} in breadth"
    terms = " and ".join(dict.fromkeys([finding.x, finding.y]))
    return f"{terms}: {finding.verdict.replace(NO_DIFFERENCE, null_result)}"


def format_caption(finding: TermFinding) -> list[str]:
    """Return sentences on the effect, on the effect without each term's leading phrase, and on a significant shift."""
    sentences = [capitalize_first(format_effect(finding))]
    for reason in finding.reasons:
        phrases = select_leading_phrases(finding, reason)
        if phrases and phrases[0]["without"]:
            sentences.append(f"Without “{phrases[0]['phrase']}”, {format_effect_without_phrase(finding, phrases[0])}.")
    if has_significant_shift(finding):
        sides = " and ".join(list_side_names(finding))
        statistics = format_shift_statistics(finding)
        sentences.append(f"Its meaning shifted by {finding.shift:.1%} between {sides} ({statistics}).")
    return sentences
