"""The tables in results/tables, with the columns of each. docs/outputs.md describes them."""

from collections.abc import Sequence

import pandas as pd

from wordbreadth.analysis.findings import ScanFinding
from wordbreadth.evaluation.experiments import EXPERIMENTS
from wordbreadth.report.finding_tables import build_finding_table, convert_records_to_table
from wordbreadth.report.records import EFFECT_KEYS, RELATIVE_KEYS, SHIFT_KEYS, SLOPE_KEYS, SPREAD_KEYS, select_fields
from wordbreadth.report.results import RunResults
from wordbreadth.report.run import PAIR_KINDS, Condition, Family
from wordbreadth.stats import METHODS

_FAMILY_COLUMNS = ["corpus_x", "corpus_y", "model"]
_VERDICT_COLUMNS = ["verdict", *EFFECT_KEYS, "statistic"]
_SIZE_COLUMNS = ["n_x", "n_y", "documents_x", "documents_y"]
_PERCENTILE_COLUMNS = ["percentile_x", "percentile_y"]
_TEST_COLUMNS = [f"{prefix}_{method}" for prefix in "pq" for method in METHODS]
_RELATIVE_COLUMNS = [*RELATIVE_KEYS, "pvalue", "qvalue"]
_FORM_COLUMNS = ["forms_x", "forms_y"]
_STUDY_STATISTICS = [*EFFECT_KEYS, "pvalue", *SLOPE_KEYS, *SHIFT_KEYS, "p_shift"]
# fmt: off
_PAIR_FIELDS = ["gap", "x", "y", *_VERDICT_COLUMNS, *_PERCENTILE_COLUMNS, *_SIZE_COLUMNS, *_TEST_COLUMNS,
                *_RELATIVE_COLUMNS, *SHIFT_KEYS, "p_shift", "spread_x", "spread_y"]
COLUMNS = {
    "ranking": ["corpus", "model", "rank", "word", "frequency", "occurrences", "documents", "mrl", "kappa", "breadth",
                "breadth_unbiased", "breadth_low", "breadth_high", "percentile", "senses", "mrl_rank", "unit", "note",
                *SPREAD_KEYS, "forms"],
    "dropped": ["corpus", "model", "what", "count", "why"],
    "pair_tests": [*_FAMILY_COLUMNS, "set", "gap", "x", "y", *_VERDICT_COLUMNS, *_SIZE_COLUMNS, *_TEST_COLUMNS, "unit",
                   *_FORM_COLUMNS],
    "cross_lingual": [*_FAMILY_COLUMNS, "x", "y", *_VERDICT_COLUMNS, *_PERCENTILE_COLUMNS, *_SIZE_COLUMNS,
                      *_TEST_COLUMNS, "unit", *_RELATIVE_COLUMNS, *SHIFT_KEYS, "p_shift", *_FORM_COLUMNS],
    "scan": [*_FAMILY_COLUMNS, "word", *_VERDICT_COLUMNS, "p_document", "q_document", *_PERCENTILE_COLUMNS,
             *_SIZE_COLUMNS, "unit", *_RELATIVE_COLUMNS, *SHIFT_KEYS, "forms"],
    "studies": ["study", "question", "model", "verdict", *_STUDY_STATISTICS, "unit"],
    **{name: ["corpus", "model", *experiment.COLUMNS] for name, experiment in EXPERIMENTS.items()},
}
# fmt: on


def build_table(results: RunResults, name: str) -> pd.DataFrame:
    """Return the table called `name`, which is one of the run's `table_names`."""
    if name in results.run.studies:
        return build_finding_table(results.read_finding(results.run.studies[name]))
    parts = [part for part in _build_table_parts(results, name) if len(part)]
    table = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()
    return table.reindex(columns=COLUMNS[name])


def build_pair_table(results: RunResults, family: Family) -> pd.DataFrame:
    """Return a row for each pair of `family`, with the columns of both `pair_tests` and `cross_lingual`."""
    records = []
    for pair in results.read_pairs(family):
        record = select_fields(pair, _PAIR_FIELDS)
        record["ratio_numerator"], record["ratio_denominator"] = pair.get_ratio_names()
        record["forms_x"] = ", ".join(pair.forms_x or {})
        record["forms_y"] = ", ".join(pair.forms_y or {})
        record["unit"] = "; ".join(pair.method.units)
        records.append(record)
    table = convert_records_to_table(records) if records else pd.DataFrame(columns=_PAIR_FIELDS)
    table = table.astype({"gap": "Int64"}).assign(set="sampled" if family.kind == "sampled" else "named")
    return _add_family_columns(table, family)


def _build_table_parts(results: RunResults, name: str) -> Sequence[pd.DataFrame]:
    """Return the rows of each condition or family that contributes to the table called `name`."""
    run = results.run
    match name:
        case "ranking":
            return [_build_ranking_table(results, condition) for condition in run.conditions]
        case "dropped":
            return [_build_dropped_table(results, condition) for condition in run.conditions]
        case "pair_tests":
            return [build_pair_table(results, family) for family in run.select_families(*PAIR_KINDS)]
        case "cross_lingual":
            return [build_pair_table(results, family) for family in run.select_families(name)]
        case "scan":
            return [_build_scan_table(results, family) for family in run.select_families(name)]
        case "studies":
            return [_build_studies_table(results)]
        case _:
            return [results.read_experiment_table(family) for family in run.select_families(name)]


def _build_ranking_table(results: RunResults, condition: Condition) -> pd.DataFrame:
    unit = results.read_vocabulary(condition)["unit"]
    return results.read_ranking(condition).assign(corpus=condition.corpus, model=condition.model, unit=unit)


def _build_dropped_table(results: RunResults, condition: Condition) -> pd.DataFrame:
    ranking = results.read_ranking(condition)
    vocabulary = results.read_vocabulary(condition)
    metadata = results.read_corpus_metadata(condition)
    excluded_type_count = max(vocabulary["word_types"] - len(ranking), 0)
    unsampled_counts = ranking["frequency"] - ranking["occurrences"] - ranking["left_out"]
    rows = [
        ("sentences", metadata["repeated_sentences"], "repeats of an earlier sentence, or in a near-copy"),
        ("word types", excluded_type_count, "outside the vocabulary: too rare, not content words, or filtered"),
        ("occurrences", unsampled_counts.sum(), "beyond the cap for one word"),
        ("occurrences", ranking["left_out"].sum(), "the model cannot spell them"),
        ("word types", ranking["rank"].isna().sum(), "unranked: in too few documents, or without variation"),
        *(("listed word", 1, reason) for reason in vocabulary["dropped"].values()),
        *(("file", 1, f"{file}: {reason}") for file, reason in metadata["left_out"].items()),
        *(
            ("document", 1, f"{copy} is a near-copy of {original}")
            for copy, original in metadata["near_copies"].items()
        ),
    ]
    table = pd.DataFrame(rows, columns=["what", "count", "why"]).astype({"count": int})
    return table.assign(corpus=condition.corpus, model=condition.model)


def _build_scan_table(results: RunResults, family: Family) -> pd.DataFrame:
    scan = results.read_scan(family)
    percentiles = [select_fields(contrast, _PERCENTILE_COLUMNS) for contrast in scan.word_contrasts]
    table = build_finding_table(scan).join(convert_records_to_table(percentiles))
    return _add_family_columns(table.assign(unit="; ".join(scan.method.units)), family)


def _build_studies_table(results: RunResults) -> pd.DataFrame:
    records = []
    for family in results.run.select_families("study"):
        finding = results.read_finding(family)
        record = {"study": family.name, "question": finding.title, "model": family.model, "verdict": finding.verdict}
        record["unit"] = "; ".join(finding.method.units)
        if not isinstance(finding, ScanFinding):
            record |= select_fields(finding, _STUDY_STATISTICS)
        records.append(record)
    return convert_records_to_table(records)


def _add_family_columns(table: pd.DataFrame, family: Family) -> pd.DataFrame:
    return table.assign(corpus_x=family.corpora[0], corpus_y=family.corpora[-1], model=family.model)
