"""`wordbreadth check`: what would be read."""

import json
from argparse import ArgumentParser, Namespace
from typing import Any

from wordbreadth.cli.options import add_corpus_arguments, create_corpus
from wordbreadth.cli.streams import print_output

_MAX_LISTED_ITEMS = 20
_MAX_LISTED_VALUES = 5


def add_arguments(parser: ArgumentParser) -> None:
    add_corpus_arguments(parser, "check")


def run_command(arguments: Namespace) -> None:
    summary = create_corpus(arguments).check()
    print_output(json.dumps(summary, ensure_ascii=False) if arguments.json else "\n".join(_format_summary(summary)))


def _format_summary(summary: dict[str, Any]) -> list[str]:
    lines = [
        f"{summary['documents']:,} documents, {summary['sentences']:,} sentences, {summary['words']:,} words",
        f"Language: {summary['language']}",
        f"Files by format: {_format_counts(summary['formats'])}",
        f"Independent units: {summary['unit']}",
        f"Repeated sentences dropped: {summary['repeated_sentences']:,}",
        f"Frequent words: {_format_counts(summary['frequent_words'])}",
    ]
    columns = [_format_column(name, column) for name, column in summary["columns"].items()]
    near_copies = [f"{copy}, of {original}" for copy, original in summary["near_copies"].items()]
    lines += _format_section("Columns", columns) or ["Columns: none; --pattern or --metadata can add some"]
    lines += _format_section("Left out", [f"{file}: {reason}" for file, reason in summary["left_out"].items()])
    lines += _format_section("Near-copies dropped", near_copies)
    lines += _format_section("It begins", [sentence[:200] for sentence in summary["first_sentences"]])
    return lines


def _format_column(name: str, column: dict[str, Any]) -> str:
    missing = f", {column['missing']:,} missing" if column["missing"] else ""
    return f"{name}: {column['values']:,} values{missing}; {_format_counts(column['commonest'], _MAX_LISTED_VALUES)}"


def _format_counts(counts: dict[str, int], max_count: int = _MAX_LISTED_ITEMS) -> str:
    return ", ".join(f"{name[:40]} ({count:,})" for name, count in list(counts.items())[:max_count])


def _format_section(title: str, items: list[str]) -> list[str]:
    if not items:
        return []
    if len(items) > _MAX_LISTED_ITEMS:
        items = [*items[:_MAX_LISTED_ITEMS], f"and {len(items) - _MAX_LISTED_ITEMS:,} more (--json lists all)"]
    return [f"{title}:", *(f"  {item}" for item in items)]
