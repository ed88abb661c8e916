"""Notes on the forms that a study counted, and on what it left out."""

from collections import Counter, defaultdict
from math import isnan

from wordbreadth.analysis.findings import AnyFinding, ScanFinding, TermFinding
from wordbreadth.report.text.formatting import capitalize_first, format_list

_MAX_FORMS = 8
_MAX_GROUPS = 15


def format_count_notes(finding: AnyFinding) -> list[str]:
    notes = []
    if not isinstance(finding, ScanFinding):
        notes += _format_term_notes(finding)
    elif all(contrast.forms == contrast.word for contrast in finding.word_contrasts):
        notes.append("Each word was counted in the one form shown.")
    if repeat_count := sum(corpus["repeated_sentences"] for corpus in finding.method.corpora.values()):
        notes.append(f"{repeat_count:,} repeated sentences were dropped.")
    if document_count := finding.method.unassigned_documents:
        notes.append(f"{document_count:,} documents were left out, as they have no value in a column that was needed.")
    if scope := finding.limited_to:
        notes.append(f"With so few independent sources, the verdict holds for {scope}, not for others like them.")
    return notes


def _format_term_notes(finding: TermFinding) -> list[str]:
    groups = finding.group_summaries
    term_forms: dict[str, Counter[str]] = defaultdict(Counter)
    for index, group in enumerate(groups):
        term_forms[finding.x if index == 0 else finding.y].update(group.forms)

    notes = []
    for term, form_counts in term_forms.items():
        if forms := [f"{form} ({count:,})" for form, count in form_counts.most_common()]:
            notes.append(f"Counted as {term}: {format_list(forms, _MAX_FORMS)}.")
    notes += [f"{capitalize_first(message)}." for message in finding.not_counted]
    if unmeasured_groups := [group.name for group in groups if isnan(group.spread)]:
        notes.append(f"Too few documents to measure: {format_list(unmeasured_groups, _MAX_GROUPS)}.")
    if unencodable_count := sum(group.left_out for group in groups):
        notes.append(f"{unencodable_count:,} uses were left out, as the model cannot spell them.")
    return notes
