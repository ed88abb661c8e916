"""Render HTML that needs no network and no other file: for one finding, or for a whole run."""

from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from wordbreadth.analysis.findings import AnyFinding
from wordbreadth.report import images, methods, page_tables, text
from wordbreadth.report.results import RunResults
from wordbreadth.report.run import Run
from wordbreadth.report.sections import build_run_sections
from wordbreadth.report.terminal import format_run_summary
from wordbreadth.stats import METHODS
from wordbreadth.storage.ownership import write_text_output
from wordbreadth.storage.paths import PROJECT_STORE, REPORT_PATH
from wordbreadth.storage.serialization import write_json


def render_finding_page(finding: AnyFinding) -> str:
    return _render_template("finding_page.html", finding=finding, paragraph=methods.format_study_methods([finding]))


def render_finding_fragment(finding: AnyFinding) -> str:
    """Return HTML for a notebook: it has no script, and its styles apply only to itself."""
    return _render_template("fragment.html", finding=finding, paragraph=methods.format_study_methods([finding]))


def write_report(run: Run) -> None:
    """Write report.html, which embeds the run's figures, and store the summary that the run prints."""
    results = RunResults(run)
    write_text_output(REPORT_PATH, _render_template("run_page.html", run=run, sections=build_run_sections(results)))
    write_json(PROJECT_STORE.findings, {"lines": format_run_summary(results)})


def _render_template(name: str, **context: Any) -> str:
    return _get_environment().get_template(name).render(**context)


@cache
def _get_environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(text=text, tables=page_tables, images=images, methods=methods, TEST_METHODS=METHODS)
    environment.filters["format_number"] = format
    return environment
