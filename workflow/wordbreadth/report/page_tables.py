"""The tables on a page: the columns of each, and what they mean."""

import pandas as pd

from wordbreadth.analysis.findings import (
    OTHER_GROUPS,
    ComparisonFinding,
    Reason,
    ScanFinding,
    TermFinding,
    TrendFinding,
    WordContrast,
)
from wordbreadth.report.finding_tables import build_finding_table
from wordbreadth.report.html_table import Column, HtmlTable
from wordbreadth.report.methods import has_sentence_runs
from wordbreadth.report.records import EFFECT_KEYS, RELATIVE_KEYS, SHIFT_KEYS, SPREAD_KEYS
from wordbreadth.report.text.formatting import format_confidence_level, format_ratio
from wordbreadth.report.text.reasons import has_raw_effect
from wordbreadth.report.text.scans import format_direction
from wordbreadth.stats import METHODS

_RATIO_NAME_KEYS = ["ratio_numerator", "ratio_denominator"]
_USES_DESCRIPTION = "how many occurrences were sampled and measured."
_METHOD_DESCRIPTIONS = {
    "naive": "shuffles single uses between the sides.",
    "householder": "shuffles them after reflecting one side onto the other's mean direction.",
    "crossfit": "the same, with the direction taken from other uses.",
    "document": "treats whole documents as the independent units, and gives the verdicts.",
}
_USES = Column("uses", ["uses"], ",.0f", _USES_DESCRIPTION)
_FREQUENCY = Column("frequency", ["frequency"], ",.0f", "how many occurrences there are in all.")
_RELATIVE_RATIO = Column(
    "against typical",
    RELATIVE_KEYS,
    ".2f",
    "the ratio over that of the typical (median) word. Texts differ as wholes, so the verdict rests on this.",
)
_QVALUE = Column(
    "adjusted p",
    ["qvalue"],
    ".2g",
    "the p-value after allowing for the other tests in this table: the false discovery rate at which this row would "
    "count as a finding.",
)
_SHIFT = Column(
    "shift",
    SHIFT_KEYS,
    "z.1%",
    "how much further apart uses from different sides lie than uses from one side. It is about 0 if the meaning "
    "stayed put; a word can shift without broadening.",
)


def build_group_table(finding: ComparisonFinding | TrendFinding) -> HtmlTable:
    data = build_finding_table(finding)
    columns = [
        *_create_text_columns("term", "period"),
        Column(finding.method.study.by or "corpus", ["group"]),
        _create_spread_column(format_confidence_level(finding)),
        *_create_test_columns("in this group", f"in {OTHER_GROUPS}"),
        _USES,
        _create_count_column("documents", "documents or runs" if has_sentence_runs(finding.method) else "documents"),
    ]
    if data["clusters"].ne(data["documents"]).any():
        columns.append(_create_count_column("clusters", "", "how many independent units the documents belong to."))
    columns += [_FREQUENCY, Column("per million", ["per_million"], ",.1f", "occurrences in a million words.")]
    download_keys = ["forms"]
    if "effect" in data:
        data[_RATIO_NAME_KEYS] = [finding.get_ratio_names(group) for group in data["group"]]
        download_keys += _RATIO_NAME_KEYS
    return HtmlTable("spreads", data, columns, download_keys)


def build_share_table(reason: Reason) -> HtmlTable:
    """Return a row for each group or period, and a column for each meaning and phrase."""
    shares = {f"meaning {meaning['number']}": meaning["shares"] for meaning in reason["meanings"]}
    shares |= {f"“{phrase['phrase']}”": phrase["shares"] for phrase in reason["phrases"]}
    columns = [Column("share of uses in", ["group"]), *(Column(key, [key], ".0%") for key in shares)]
    return HtmlTable("shares", pd.DataFrame({"group": reason["groups"], **shares}), columns)


def build_phrase_table(finding: TermFinding, reason: Reason) -> HtmlTable:
    numerator, denominator = finding.get_ratio_names()
    data = pd.DataFrame([{**phrase, **(phrase["without"] or {})} for phrase in reason["phrases"]])
    data = data.assign(ratio_numerator=numerator, ratio_denominator=denominator)
    ratio_description = (
        f"the ratio of spreads, {numerator} ÷ {denominator}, with the phrase left out; with it, "
        f"{format_ratio(finding.effect)}."
    )
    columns = [
        Column("phrase", ["phrase"]),
        _create_count_column("uses"),
        Column("share", ["share"], ".0%"),
        Column("ratio without it", EFFECT_KEYS, ".2f", ratio_description),
        Column("p without it", ["pvalue"], ".2g"),
    ]
    if has_raw_effect(finding):
        description = (
            "the part of the log ratio that goes with the phrase; below 0, the phrase works against the effect."
        )
        columns.append(Column("effect lost", ["explained"], "z.0%", description))
    return HtmlTable("phrases", data, columns, _RATIO_NAME_KEYS)


def build_scan_table(scan: ScanFinding, max_rows: int) -> HtmlTable:
    """Return the `max_rows` rows that have the smallest p-values."""
    data = build_finding_table(scan)
    data["finding"] = [_format_short_verdict(scan, contrast) for contrast in scan.word_contrasts]
    if scan.is_over_time:  # the ends of the fitted line differ between words
        data[_RATIO_NAME_KEYS] = "last measured period", "first measured period"
        numerator, denominator = "on the fitted line in the word's last period", "in its first"
    else:
        data[_RATIO_NAME_KEYS] = [scan.get_ratio_names(contrast.group) for contrast in scan.word_contrasts]
        numerator, denominator = (f"in {name}" for name in scan.get_ratio_names("the group"))
    data = data.sort_values("pvalue", kind="stable", ignore_index=True).head(max_rows)
    columns = [
        *_create_text_columns("word", "group"),
        Column("verdict", ["finding"], description="– is no detectable difference."),
        *_create_test_columns(numerator, denominator, format_confidence_level(scan)),
        _USES,
        _FREQUENCY,
        *_create_form_columns(data),
        Column("why no verdict", ["note"]),
    ]
    return HtmlTable("scan", data, columns, ["pvalue", "verdict", *_RATIO_NAME_KEYS])


def build_pair_table(pairs: pd.DataFrame, confidence_level: str) -> HtmlTable:
    """`pairs` is from `tables.build_pair_table`."""
    columns = [
        *_create_text_columns("pair", "verdict"),
        Column("first spread", ["spread_x"], ".3f"),
        Column("second spread", ["spread_y"], ".3f"),
        *_create_test_columns("of the first", "of the second", confidence_level),
    ]
    download_keys = ["x", "y", "n_x", "n_y", "forms_x", "forms_y", *_RATIO_NAME_KEYS]
    return HtmlTable("pairs", pairs.assign(pair=pairs["x"] + ", " + pairs["y"]), columns, download_keys)


def build_ranking_table(ranking: pd.DataFrame, unit: str) -> HtmlTable:
    columns = [
        Column("word", ["word"]),
        _create_count_column("rank"),
        _create_spread_column("95%"),
        Column("percentile", ["percentile"], ".0f", "the share of words of similar frequency that are narrower."),
        _FREQUENCY,
        _create_count_column("occurrences", "uses", _USES_DESCRIPTION),
        _create_count_column("documents", unit, "how many independent units the uses come from."),
        _create_count_column("senses", "", "how many senses WordNet lists."),
        *_create_form_columns(ranking),
        Column("why unranked", ["note"]),
    ]
    return HtmlTable("ranking", ranking, columns, ["mrl", "breadth_unbiased", "breadth_low", "breadth_high"])


def build_calibration_table(calibration: pd.DataFrame) -> HtmlTable:
    """Return each method's false positive rate at an alpha of 0.05."""
    null_rows = calibration.query("truth == 'same' and alpha == 0.05")
    index_keys = ["corpus", "model", "split", "sizes"]
    rates = null_rows.pivot(index=index_keys, columns="method", values="rejection_rate").reindex(columns=list(METHODS))
    rates["trials"] = null_rows.groupby(index_keys)["trials"].min()
    columns = [
        *_create_text_columns("corpus", "model"),
        Column(
            "split", ["split"], description="whether single occurrences or whole documents were dealt to the sides."
        ),
        Column("sizes", ["sizes"]),
        *(Column(method, [method], ".3f", _METHOD_DESCRIPTIONS[method]) for method in METHODS),
        _create_count_column("trials"),
    ]
    return HtmlTable("calibration", rates.reset_index(), columns)


def build_dropped_table(dropped: pd.DataFrame) -> HtmlTable:
    columns = [*_create_text_columns("corpus", "model"), _create_count_column("count")]
    columns += _create_text_columns("what", "why")
    return HtmlTable("dropped", dropped[dropped["count"] > 0], columns)


def _format_short_verdict(scan: ScanFinding, contrast: WordContrast) -> str:
    if contrast.note:
        return ""
    if not scan.is_significant(contrast):
        return "–"
    if scan.has_many_groups:  # the row has a column for the group
        return "broader" if contrast.tested_effect > 1 else "narrower"
    return format_direction(scan, contrast)


def _create_text_columns(*keys: str) -> list[Column]:
    return [Column(key, [key]) for key in keys]


def _create_count_column(key: str, header: str = "", description: str = "") -> Column:
    return Column(header or key, [key], ",.0f", description)


def _create_spread_column(confidence_level: str) -> Column:
    description = (
        "how far apart two uses from different documents lie, as a mean cosine distance; larger is broader. "
        f"Brackets give {confidence_level} intervals."
    )
    return Column("spread", SPREAD_KEYS, ".3f", description)


def _create_test_columns(numerator: str, denominator: str, confidence_level: str = "") -> list[Column]:
    """Pass `confidence_level` for a table that has no spread column, whose description would define the terms."""
    description = f"the spread {numerator} over the spread {denominator}, so that above 1 is broader."
    if confidence_level:
        description += (
            f" Spread is the mean cosine distance between two uses. Brackets give {confidence_level} intervals."
        )
    return [Column("ratio", EFFECT_KEYS, ".2f", description), _RELATIVE_RATIO, _QVALUE, _SHIFT]


def _create_form_columns(words: pd.DataFrame) -> list[Column]:
    """Return no column if every word's only form is the word itself."""
    return [Column("forms counted", ["forms"])] if words["forms"].ne(words["word"]).any() else []
