"""The stage that combines the jobs of each family, so that the report has no statistic left to compute."""

from typing import cast

import pandas as pd

from wordbreadth.analysis.findings import ComparisonFinding, ScanFinding, read_findings, write_findings
from wordbreadth.analysis.pairs import add_percentiles, adjust_pair_family
from wordbreadth.evaluation.experiments import EXPERIMENTS
from wordbreadth.report.run import Condition, Family
from wordbreadth.storage.serialization import read_parquet, write_parquet


def summarize_results(families: list[Family]) -> None:
    """Write each family's `summary_path`."""
    for family in families:
        if family.kind in EXPERIMENTS:
            _summarize_experiment(family)
        else:
            _summarize_findings(family)


def _summarize_experiment(family: Family) -> None:
    results = pd.concat(map(read_parquet, family.job_paths), ignore_index=True)
    write_parquet(family.summary_path, EXPERIMENTS[family.kind].model_validate(family.options).summarize(results))


def _summarize_findings(family: Family) -> None:
    findings = [finding for path in family.job_paths for finding in read_findings(path)]
    rankings = [read_parquet(Condition(corpus, family.model).paths.ranking) for corpus in family.corpora]
    if family.kind == "scan":
        add_percentiles(cast(ScanFinding, findings[0]).word_contrasts, rankings[0], rankings[-1])
    else:
        pairs = cast(list[ComparisonFinding], findings)
        adjust_pair_family(pairs)
        add_percentiles(pairs, rankings[0], rankings[-1])
    write_findings(family.summary_path, findings)
