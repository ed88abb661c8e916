"""Methods paragraphs that are ready for a paper, and the works that they cite."""

import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path

import wordbreadth
from wordbreadth.analysis.estimation import MIN_CELL_DOCUMENTS
from wordbreadth.analysis.findings import (
    SHIFT_PERMUTATIONS,
    AnyFinding,
    ComparisonFinding,
    Contrast,
    CorpusSummary,
    Finding,
    Method,
    ScanFinding,
)
from wordbreadth.config.options import SamplingOptions
from wordbreadth.embedding.models import ModelSpec
from wordbreadth.report.finding_tables import list_term_findings
from wordbreadth.report.text import format_confidence_level
from wordbreadth.sampling.vocabulary import VocabularyMetadata
from wordbreadth.stats import MIN_DOCUMENTS
from wordbreadth.stats.shift import MAX_USES

_REFERENCES_PATH = Path(__file__).with_name("references.toml")
_MODEL_CITATIONS = {"roberta": "Liu et al. 2019", "xlm-roberta": "Conneau et al. 2020"}
_BUNDLED_LENSES = ("english", "multilingual")
_POOLING_DESCRIPTIONS = {
    "word": "the mean of its word pieces' vectors in its sentence",
    "marked": "the mean vector of its sentence, with the word marked,",
    "sentence": "the mean vector of its sentence",
}


def format_study_methods(findings: Sequence[AnyFinding]) -> str:
    """Return the paragraph for one finding, or for named pairs that are one family of tests."""
    method = findings[0].method
    sentences = [
        _describe_corpora(method.corpora, method.study.where),
        _describe_question(findings),
        _describe_sampling(method.study.sampling, _list_sampling_strata(method)),
        _describe_model(method.model),
        _describe_spread("runs of sentences" if has_sentence_runs(method) else "documents"),
        _describe_effect(findings[0]),
        *_describe_inference(findings[0]),
        *_describe_baseline(findings),
        *_describe_multiple_testing(findings),
        *_describe_permutation_tests(findings),
        *_describe_shift(findings),
        *_describe_reasons(findings),
        _describe_software(),
    ]
    return " ".join(sentences)


def format_ranking_methods(name: str, corpus: CorpusSummary, model: ModelSpec, vocabulary: VocabularyMetadata) -> str:
    """Return the paragraph for the ranking of the corpus called `name`."""
    sentences = [
        _describe_corpora({name: corpus}, None),
        f"We ranked {len(vocabulary['words']):,} words by breadth.",
        _describe_sampling(vocabulary["sampling"], []),
        _describe_model(model.shorten_paths()),
        _describe_spread(vocabulary["unit"]),
        "The 95% intervals come from a jackknife of log spread that leaves out one of these at a time.",
        _describe_software(),
    ]
    return " ".join(sentences)


def list_references(paragraphs: Iterable[str]) -> list[str]:
    """Return the full reference of each work that `paragraphs` cite."""
    text = " ".join(paragraphs)
    return [reference for citation, reference in _read_references().items() if citation in text]


def has_sentence_runs(method: Method) -> bool:
    """Return whether any group has so few documents that runs of sentences are its independent units."""
    return any(unit.startswith("runs") for unit in method.units)


@cache
def _read_references() -> dict[str, str]:
    return tomllib.loads(_REFERENCES_PATH.read_text("utf-8"))


def _describe_corpora(corpora: Mapping[str, CorpusSummary], where: str | None) -> str:
    descriptions = []
    for name, corpus in corpora.items():
        noun = "document" if corpus["documents"] == 1 else "documents"
        size = f"{corpus['words']:,} words in {corpus['documents']:,} {noun}"
        if corpus["repeated_sentences"]:
            size += f"; {corpus['repeated_sentences']:,} repeated sentences were dropped"
        descriptions.append(f"{name} ({size})")
    restriction = f", restricted to those with {where}" if where else ""
    return f"The texts were {' and '.join(descriptions)}{restriction}."


def _describe_question(findings: Sequence[AnyFinding]) -> str:
    if len(findings) > 1:
        return f"We compared the breadth of the two terms in each of {len(findings):,} pairs."
    (finding,) = findings
    if isinstance(finding, ScanFinding):
        subject = f"each of {finding.word_count:,} words, chosen once from all of the texts,"
    else:
        subject = " and ".join(f"“{term}”" for term in dict.fromkeys([finding.x, finding.y]))

    groups = finding.method.groups
    if finding.is_over_time:
        return f"We followed the breadth of {subject} over {len(groups)} periods, from {groups[0]} to {groups[-1]}."
    if finding.has_many_groups:
        column = finding.method.study.by or "corpus"
        return f"We compared the breadth of {subject} between {len(groups)} groups by {column}."
    if groups[0] == groups[1]:
        return f"We compared the breadth of {subject}."
    return f"We compared the breadth of {subject} between {groups[0]} and {groups[1]}."


def _list_sampling_strata(method: Method) -> list[str]:
    """Return the names of what a term's uses are sampled separately in."""
    strata = []
    if method.study.over:
        strata.append("period")
    elif method.study.by:
        strata.append("group")
    elif len(method.corpora) > 1:
        strata.append("corpus")
    if method.study.within:
        strata.append(method.study.within)
    return strata


def _describe_sampling(sampling: SamplingOptions, strata: Sequence[str]) -> str:
    matching = f"Uses were found by {'lemma' if sampling.unit == 'lemma' else 'word form'}"
    if sampling.pos:
        matching += f" (as {' or '.join(sampling.pos)})"
    if not sampling.max_occurrences:
        return f"{matching}, and all were analysed."
    sample = f"up to {sampling.max_occurrences:,} of each term were drawn at random"
    if strata:
        sample += f" in each {' and '.join(strata)}"
    return f"{matching}, and {sample} (seed {sampling.seed})."


def _describe_model(model: ModelSpec) -> str:
    details = []
    if citation := _MODEL_CITATIONS.get(Path(model.name).name.removesuffix("-base").removesuffix("-large")):
        details.append(citation)
    if model.revision:
        details.append(f"revision {model.revision[:8]}")
    details.append(f"{model.precision} arithmetic")
    representation = (
        f"Each use was represented by {_POOLING_DESCRIPTIONS[model.pooling]} at layer {model.layer} of {model.name} "
        f"({'; '.join(details)})"
    )
    if not model.lens:
        return f"{representation}, scaled to unit length."
    training_data = "SemCor (Miller et al. 1993)" if model.lens in _BUNDLED_LENSES else "sense-tagged text"
    return (
        f"{representation}, after case, quotation marks and spacing had been normalised. The vector was passed through "
        f"a fixed linear map (the lens “{Path(model.lens).stem}”), fitted on {training_data} to separate a word's "
        "senses and to discount its inflections, and was scaled to unit length."
    )


def _describe_spread(units: str) -> str:
    return (
        f"Breadth was measured as spread: the mean cosine distance between two uses from different {units}, pairing "
        "only uses of the same word or phrase where a term has several. Spread estimates one minus the squared mean "
        "resultant length, on which contextual diversity is based (Nagata and Tanaka-Ishii 2025), without bias from "
        "the number of uses."
    )


def _describe_effect(finding: Finding) -> str:
    study = finding.method.study
    strata = f", with a separate level for each {study.within}" if study.within else ""
    if finding.is_over_time:
        return (
            f"A straight line was fitted to log spread against the mean {study.over} of each period's uses, each "
            f"period weighted by its effective number of documents{strata}. The ratio reported is that of the fitted "
            "spread in the last measured period to the first."
        )
    sides = "each group's spread to the geometric mean of the others'" if finding.has_many_groups else "the two spreads"
    return f"The effect is the ratio of {sides}, tested on the log scale{strata}."


def _describe_inference(finding: Finding) -> Iterator[str]:
    sidedness = "two-sided" if finding.method.study.alternative == "two-sided" else "one-sided"
    units = " or ".join(finding.method.units).replace("clusters by ", "the groups of documents that share a ")
    yield (
        f"The independent units were {units}. Standard errors were jackknifed and summed within these units, with a "
        f"correction for leverage (Bell and McCaffrey 2002). They give two-sided {format_confidence_level(finding)} "
        f"intervals and a {sidedness} t test at α = {finding.alpha:g}, with approximate degrees of freedom "
        "(Welch 1947)."
    )
    if finding.is_over_time:
        yield f"Periods in which a term is in fewer than {MIN_CELL_DOCUMENTS} documents were left out."
    else:
        yield f"A group needed uses in {MIN_DOCUMENTS} units to be compared."
    if finding.is_over_time and units != "documents" and not isinstance(finding, ScanFinding):
        yield f"A single period's interval treats documents as independent if it has fewer than {MIN_DOCUMENTS} units."
    if finding.limited_to:
        yield f"With so few independent sources, the conclusions hold for {finding.limited_to} only."


def _describe_baseline(findings: Sequence[AnyFinding]) -> Iterator[str]:
    if isinstance(findings[0], ScanFinding) and findings[0].typical:
        yield "Each word's ratio was tested against that of the median word, allowing for the errors of both."
    elif any(isinstance(finding, ComparisonFinding) and finding.typical_effect is not None for finding in findings):
        yield (
            "As the languages differ, each ratio was tested against the ratio of the median spreads of the two "
            "corpora's most frequent content words."
        )


def _describe_multiple_testing(findings: Sequence[AnyFinding]) -> Iterator[str]:
    finding = findings[0]
    is_scan = isinstance(finding, ScanFinding)
    if is_scan or len(findings) > 1 or finding.has_many_groups:
        yield f"Verdicts control the false discovery rate at {finding.alpha:g} (Benjamini and Hochberg 1995)."
    if finding.has_many_groups and not is_scan:
        yield "The overall p-value combines the groups' tests (Simes 1986)."


def _describe_permutation_tests(findings: Sequence[AnyFinding]) -> Iterator[str]:
    if any(isinstance(finding, ComparisonFinding) and finding.p_householder is not None for finding in findings):
        yield (
            "Beside the verdict we give the naive and Householder-aligned permutation tests (Ehara 2026) and a "
            f"cross-fitted form of the latter, with {findings[0].method.study.permutations:,} permutations; these "
            "treat every use as independent."
        )


def _describe_shift(findings: Sequence[AnyFinding]) -> Iterator[str]:
    contrasts: list[Contrast] = []
    for finding in findings:
        contrasts += finding.word_contrasts if isinstance(finding, ScanFinding) else [finding]
    if all(contrast.shift is None for contrast in contrasts):
        return

    finding = findings[0]
    if finding.is_over_time:
        sides = "the earlier half of the periods and the later"
    else:
        sides = "a group and the rest" if finding.has_many_groups else "the two sides"
    yield (
        f"Shift is the proportion by which the mean distance between {sides} exceeds the mean distance within them, "
        f"pairing only uses from different units, and at most {MAX_USES:,} uses a side; its interval is from a "
        "jackknife and from permutations, both over whole units."
    )
    if list_term_findings(finding):
        subject = "For the leading words, its" if isinstance(finding, ScanFinding) else "Its"
        correction = ", multiplied by the number of groups" if finding.has_many_groups else ""
        yield f"{subject} p-value is from {SHIFT_PERMUTATIONS:,} such permutations{correction}."


def _describe_reasons(findings: Sequence[AnyFinding]) -> Iterator[str]:
    term_findings = [term_finding for finding in findings for term_finding in list_term_findings(finding)]
    reasons = [reason for term_finding in term_findings for reason in term_finding.reasons]
    if reasons:
        yield (
            "To describe the result, uses were grouped by hierarchical clustering (Ward 1963), with the number of "
            "groups chosen by silhouette width (Rousseeuw 1987)."
        )
    if any(reason["phrases"] for reason in reasons):
        yield "The estimate was then repeated without each of the commonest phrases in turn; this step is exploratory."


@cache
def _describe_software() -> str:
    return (
        f"The analysis used wordbreadth {wordbreadth.__version__}, with PyTorch {version('torch')} and "
        f"Transformers {version('transformers')}."
    )
