"""Write a run's tables, concordances and provenance."""

import json

from wordbreadth.report.finding_tables import build_use_table
from wordbreadth.report.latex import format_latex
from wordbreadth.report.provenance import build_provenance
from wordbreadth.report.results import RunResults
from wordbreadth.report.run import Run
from wordbreadth.report.tables import build_table
from wordbreadth.report.tsv import format_tsv
from wordbreadth.report.usage_graph import write_usage_graph
from wordbreadth.storage.ownership import remove_stale_outputs, write_output, write_text_output
from wordbreadth.storage.paths import PROVENANCE_PATH, TABLES_DIRECTORY, USES_DIRECTORY


def write_tables(run: Run) -> None:
    """Write results/tables, results/uses and provenance.json, and delete what earlier runs wrote there."""
    results = RunResults(run)
    remove_stale_outputs(TABLES_DIRECTORY, run.table_names)
    for name in run.table_names:
        table = build_table(results, name)
        write_text_output(TABLES_DIRECTORY / f"{name}.tsv", format_tsv(table))
        write_text_output(TABLES_DIRECTORY / f"{name}.tex", format_latex(table))
    _write_uses(results)
    write_text_output(PROVENANCE_PATH, json.dumps(build_provenance(run), ensure_ascii=False, indent=1))


def _write_uses(results: RunResults) -> None:
    remove_stale_outputs(USES_DIRECTORY, [])  # a study that remains may no longer have a usage graph
    for study in results.run.select_families("study"):
        uses = build_use_table(results.read_finding(study))
        write_text_output(USES_DIRECTORY / f"{study.name}.tsv", format_tsv(uses))
        if pair_count := study.options["usage_graph"]:
            with write_output(USES_DIRECTORY / f"{study.name}.zip") as temporary_path:
                write_usage_graph(temporary_path, uses, pair_count, results.run.seed)
