"""The summary of a scan."""

from collections import defaultdict

from wordbreadth.analysis.findings import ScanFinding, WordContrast
from wordbreadth.report.text.formatting import (
    capitalize_first,
    format_confidence_level,
    format_estimate_interval,
    format_list,
    format_ratio,
)

_MAX_SIGNIFICANT_WORDS = 15
_MAX_SHIFTED_WORDS = 8
_MAX_DROPPED_REASONS = 8


def format_scan_paragraphs(scan: ScanFinding) -> list[str]:
    paragraphs = [_format_scan_headline(scan), *format_significant_words(scan, _MAX_SIGNIFICANT_WORDS)]
    if scan.typical:
        paragraphs.append(_format_typical_effects(scan))
    if shifted_words := _list_shifted_words(scan)[:_MAX_SHIFTED_WORDS]:
        paragraphs.append(
            f"The clearest shifts in meaning, on which a scan gives no verdict: {', '.join(shifted_words)}."
        )
    if untested_count := scan.word_count - scan.tested_word_count:
        paragraphs.append(f"{untested_count:,} more words have too few uses or documents for a verdict.")
    paragraphs += [f"Not scanned: {reason}." for reason in list(scan.dropped.values())[:_MAX_DROPPED_REASONS]]
    if other_dropped_words := list(scan.dropped)[_MAX_DROPPED_REASONS:]:
        paragraphs.append(f"Also not scanned: {', '.join(other_dropped_words)}.")
    return paragraphs


def format_significant_words(scan: ScanFinding, max_count: int) -> list[str]:
    """Return a sentence for each direction of difference, with up to `max_count` words, the smallest p-value first."""
    words_by_direction = defaultdict(list)
    for contrast in scan.list_significant_contrasts():
        words_by_direction[capitalize_first(format_direction(scan, contrast))].append(contrast.word)
    return [
        f"{direction} ({len(words)}): {format_list(words, max_count)}."
        for direction, words in sorted(words_by_direction.items())
    ]


def format_direction(scan: ScanFinding, contrast: WordContrast) -> str:
    """Return what a significant contrast shows, without the word."""
    is_above_one = contrast.tested_effect > 1
    if scan.is_over_time:
        return "broadened" if is_above_one else "narrowed"
    numerator, denominator = scan.get_ratio_names(contrast.group)
    if is_above_one:
        return f"broader in {numerator}"
    return f"narrower in {numerator}" if scan.has_many_groups else f"broader in {denominator}"


def _format_scan_headline(scan: ScanFinding) -> str:
    headline = scan.verdict
    if scan.typical:
        headline += " from the typical word"
    headline += f", at a false discovery rate of {scan.alpha:g}"
    if scan.limited_to:
        headline += f", for {scan.limited_to} only"
    return f"{headline}."


def _format_typical_effects(scan: ScanFinding) -> str:
    level = format_confidence_level(scan)
    if len(scan.typical) > 1:
        effects = "; ".join(
            f"{typical['group']} {format_ratio(typical['effect'])} ({format_estimate_interval(typical)})"
            for typical in scan.typical
        )
        return f"The typical word's spread in each group over that in the others, with {level} intervals: {effects}."
    (typical,) = scan.typical
    numerator, denominator = scan.get_ratio_names(typical.get("group"))
    return (
        f"The typical word's uses lie {format_ratio(typical['effect'])} times as far apart in {numerator} as in "
        f"{denominator} ({level} interval {format_estimate_interval(typical)}; p = {typical['pvalue']:.2g})."
    )


def _list_shifted_words(scan: ScanFinding) -> list[str]:
    """Return the words whose shift has a positive lower bound, the largest bound first."""
    lower_bounds = [(contrast.word, contrast.shift_low or 0) for contrast in scan.word_contrasts]
    lower_bounds.sort(key=lambda item: -item[1])
    return list(dict.fromkeys(word for word, lower_bound in lower_bounds if lower_bound > 0))
