"""The content of each section of a run's report, for templates/run_page.html."""

from dataclasses import dataclass

from wordbreadth.analysis.findings import AnyFinding, ComparisonFinding
from wordbreadth.embedding.store.identity import ModelIdentity
from wordbreadth.report import page_tables
from wordbreadth.report.html_table import HtmlTable
from wordbreadth.report.methods import format_ranking_methods, format_study_methods
from wordbreadth.report.results import RunResults
from wordbreadth.report.run import Condition, Family
from wordbreadth.report.tables import build_pair_table, build_table
from wordbreadth.report.terminal import format_extreme_words
from wordbreadth.report.text import format_confidence_level
from wordbreadth.sampling.concordance import Snippet

_MAX_WORDS_WITH_EXAMPLES = 3000

type TemplateIds = dict[str, str]  # from the first cell of a row to the id of the <template> that the row expands


@dataclass(kw_only=True)
class Section:
    title: str
    methods: str


@dataclass(kw_only=True)
class StudySection(Section):
    finding: AnyFinding
    template_ids: list[TemplateIds]  # in a scan of two ranked corpora, a word's examples from each ranking


@dataclass(kw_only=True)
class PairSection(Section):
    findings: list[ComparisonFinding]
    significant_count: int
    table: HtmlTable
    template_ids: TemplateIds


@dataclass(kw_only=True)
class RankingSection(Section):
    corpus: str
    ranked_count: int
    extreme_words: str
    table: HtmlTable
    examples: list[tuple[str, list[Snippet], list[Snippet]]]  # a word, its typical uses and its outlying uses
    template_ids: TemplateIds


@dataclass(kw_only=True)
class RunSections:
    studies: list[StudySection]
    pairs: list[PairSection]
    rankings: list[RankingSection]
    calibration: HtmlTable | None = None
    dropped: HtmlTable | None = None


def build_run_sections(results: RunResults) -> RunSections:
    run = results.run
    rankings = {
        condition: _build_ranking_section(results, condition, index) for index, condition in enumerate(run.conditions)
    }
    study_families = run.select_families("study") + run.select_families("scan")
    pair_families = run.select_families("named", "cross_lingual")
    sections = RunSections(
        studies=[_build_study_section(results, family, rankings) for family in study_families],
        pairs=[_build_pair_section(results, family, index) for index, family in enumerate(pair_families)],
        rankings=list(rankings.values()),
    )
    if "calibration" in run.table_names:
        sections.calibration = page_tables.build_calibration_table(build_table(results, "calibration"))
    if run.conditions:
        sections.dropped = page_tables.build_dropped_table(build_table(results, "dropped"))
    return sections


def _build_ranking_section(results: RunResults, condition: Condition, section_index: int) -> RankingSection:
    ranking = results.read_ranking(condition)
    vocabulary = results.read_vocabulary(condition)
    model = ModelIdentity.from_file(results.run.model_paths[condition.model]).spec
    ranked_words = ranking.dropna(subset="rank")["word"].tolist()
    example_rows = ranking[ranking["typical"].map(len) > 0].nlargest(_MAX_WORDS_WITH_EXAMPLES, "frequency")
    return RankingSection(
        title=f"Ranking of {condition.corpus} ({condition.model})",
        methods=format_ranking_methods(condition.corpus, results.read_corpus_metadata(condition), model, vocabulary),
        corpus=condition.corpus,
        ranked_count=len(ranked_words),
        extreme_words=format_extreme_words(ranked_words),
        table=page_tables.build_ranking_table(ranking, vocabulary["unit"]),
        examples=list(zip(example_rows["word"], example_rows["typical"], example_rows["outlying"], strict=True)),
        template_ids={word: f"sentences-{section_index}-{index}" for index, word in enumerate(example_rows["word"])},
    )


def _build_study_section(
    results: RunResults, family: Family, rankings: dict[Condition, RankingSection]
) -> StudySection:
    finding = results.read_finding(family)
    ranked_corpora = family.corpora if family.kind == "scan" else []
    return StudySection(
        title=f"{family.name}: {finding.title}" if family.name else f"{finding.title} ({family.model})",
        methods=format_study_methods([finding]),
        finding=finding,
        template_ids=[rankings[Condition(corpus, family.model)].template_ids for corpus in ranked_corpora],
    )


def _build_pair_section(results: RunResults, family: Family, section_index: int) -> PairSection:
    findings = results.read_pairs(family)
    table = page_tables.build_pair_table(build_pair_table(results, family), format_confidence_level(findings[0]))
    return PairSection(
        title=f"Pairs in {' and '.join(family.corpora)} ({family.model})",
        methods=format_study_methods(findings),
        findings=findings,
        significant_count=sum(finding.is_significant(finding) for finding in findings),
        table=table,
        template_ids={pair: f"pair-{section_index}-{index}" for index, pair in enumerate(table.data["pair"])},
    )
