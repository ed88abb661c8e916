"""Findings as sentences. Every ratio has the direction of `effect`, and is given with the names of both sides."""

from wordbreadth.analysis.findings import AnyFinding, ScanFinding
from wordbreadth.report.text.counts import format_count_notes
from wordbreadth.report.text.formatting import format_confidence_level
from wordbreadth.report.text.reasons import (
    format_meaning_sentence,
    format_neighbors,
    format_phrase_sentence,
    format_shares,
    select_leading_phrases,
)
from wordbreadth.report.text.scans import format_scan_paragraphs, format_significant_words
from wordbreadth.report.text.terms import format_headline, format_shift_sentence

__all__ = [
    "format_confidence_level",
    "format_count_notes",
    "format_headline",
    "format_neighbors",
    "format_paragraphs",
    "format_shares",
    "format_significant_words",
]


def format_paragraphs(finding: AnyFinding) -> list[str]:
    """Return the verdict with its statistics, then the shift in meaning, then the reasons."""
    if isinstance(finding, ScanFinding):
        return format_scan_paragraphs(finding)
    if finding.note:
        return [format_headline(finding)]
    paragraphs = [format_headline(finding), format_shift_sentence(finding)]
    paragraphs += [format_meaning_sentence(finding, reason) for reason in finding.reasons]
    for reason in finding.reasons:
        paragraphs += [format_phrase_sentence(finding, phrase) for phrase in select_leading_phrases(finding, reason)]
    return [paragraph for paragraph in paragraphs if paragraph]
