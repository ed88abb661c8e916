"""What the commands and a finished run print."""

import shutil
import sys
import textwrap
from typing import TYPE_CHECKING

from wordbreadth.analysis.findings import AnyFinding, ComparisonFinding, ScanFinding, TrendFinding
from wordbreadth.report.finding_tables import build_finding_table
from wordbreadth.report.text import format_count_notes, format_headline, format_paragraphs
from wordbreadth.stats import METHODS

if TYPE_CHECKING:  # these import every experiment
    from wordbreadth.report.results import RunResults
    from wordbreadth.report.run import Condition, Family

_MAX_LINE_WIDTH = 110
_MAX_PAIRS = 12
_MAX_DROPPED_WORDS = 20
_EXTREME_WORD_COUNT = 5
_GROUP_COLUMNS = ["term", "group", "period", "spread", "uses", "documents", "per million", "verdict"]


def format_finding(finding: AnyFinding) -> str:
    """Return the output of `compare`, `trend` or `scan`. Lines are wrapped only if stdout is a terminal."""
    blocks = [_wrap_line(paragraph) for paragraph in format_paragraphs(finding)]
    if isinstance(finding, ScanFinding):
        for leading_finding in finding.leading_findings:
            headline, *details = format_paragraphs(leading_finding)
            lines = [_wrap_line(headline), *(_wrap_line(detail, indent="  ") for detail in details)]
            blocks.append("\n".join(lines))
    else:
        blocks.insert(1, _format_group_table(finding))
    blocks.append("\n".join(_wrap_line(note) for note in _list_footnotes(finding)))
    return "\n\n".join(blocks)


def format_run_summary(results: RunResults) -> list[str]:
    """Return a few lines on each study, set of named pairs and ranking, with a blank line after each."""
    sections = []
    for family in results.run.select_families("study", "scan"):
        finding = results.read_finding(family)
        sections.append([finding.title, *format_paragraphs(finding)])
    sections += [_summarize_pairs(results, family) for family in results.run.select_families("named", "cross_lingual")]
    sections += [_summarize_ranking(results, condition) for condition in results.run.conditions]

    lines = []
    for title, *details in sections:
        lines += [title, *(f"  {detail}" for detail in details), ""]
    return lines


def format_extreme_words(ranked_words: list[str]) -> str:
    """Name the broadest and narrowest of `ranked_words`. Return an empty string if there are fewer than two."""
    count = min(_EXTREME_WORD_COUNT, len(ranked_words) // 2)
    if not count:
        return ""
    return f"Broadest: {', '.join(ranked_words[:count])}. Narrowest: {', '.join(ranked_words[::-1][:count])}."


def _format_group_table(finding: ComparisonFinding | TrendFinding) -> str:
    table = build_finding_table(finding)
    table["spread"] = [
        f"{group.spread:.3f} ({group.spread_low:.3f} to {group.spread_high:.3f})" if group.spread > 0 else "too few"
        for group in finding.group_summaries
    ]
    table["per million"] = table["per_million"].round(1)
    document_header = "runs" if table["unit"].str.startswith("runs").all() else "documents"
    table = table.filter(_GROUP_COLUMNS).rename(columns={"documents": document_header})
    return table.to_string(index=False, na_rep="")


def _list_footnotes(finding: AnyFinding) -> list[str]:
    notes = format_count_notes(finding)
    if isinstance(finding, ComparisonFinding) and finding.p_householder is not None:
        pvalues = {method: getattr(finding, f"p_{method}") for method in METHODS}
        labeled_pvalues = [f"{method} {pvalue:.2g}" for method, pvalue in pvalues.items() if pvalue is not None]
        notes.append(f"p-values: {', '.join(labeled_pvalues)}")
    notes.append(f"Independent units: {'; '.join(finding.method.units)}.")
    model = finding.method.model
    model_note = f"model: {model.name}, layer {model.layer}"
    notes.append(f"{model_note}, with a lens" if model.lens else model_note)
    return notes


def _wrap_line(line: str, indent: str = "") -> str:
    if not sys.stdout.isatty():
        return indent + line
    width = min(shutil.get_terminal_size().columns, _MAX_LINE_WIDTH)
    return textwrap.fill(line, width, initial_indent=indent, subsequent_indent=indent)


def _summarize_pairs(results: RunResults, family: Family) -> list[str]:
    """Pairs without a verdict come first, since the user may need to correct them."""
    pairs = sorted(results.read_pairs(family), key=lambda pair: 0 if pair.note else pair.pvalue)
    lines = [f"Pairs in {' and '.join(family.corpora)} ({family.model})"]
    lines += [f"{pair.x}, {pair.y}. {format_headline(pair)}" for pair in pairs[:_MAX_PAIRS]]
    if len(pairs) > _MAX_PAIRS:
        lines.append(f"{len(pairs) - _MAX_PAIRS:,} more are in tables/pair_tests.tsv.")
    return lines


def _summarize_ranking(results: RunResults, condition: Condition) -> list[str]:
    ranked_words = results.read_ranking(condition).dropna(subset="rank")["word"].tolist()
    dropped_reasons = list(results.read_vocabulary(condition)["dropped"].values())
    lines = [f"{len(ranked_words):,} words ranked in {condition.corpus} ({condition.model})"]
    if extreme_words := format_extreme_words(ranked_words):
        lines.append(extreme_words)
    lines += [f"Not ranked: {reason}." for reason in dropped_reasons[:_MAX_DROPPED_WORDS]]
    if len(dropped_reasons) > _MAX_DROPPED_WORDS:
        lines.append(f"{len(dropped_reasons) - _MAX_DROPPED_WORDS:,} more are in tables/dropped.tsv.")
    return lines
