"""Compare terms, or follow one over time. Named pairs, sampled pairs and a scan's leading words all come here."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from enum import IntEnum
from typing import Any

import numpy as np
import pandas as pd

from wordbreadth.analysis.baselines import Baselines
from wordbreadth.analysis.contexts import ContextIndex
from wordbreadth.analysis.design import Design
from wordbreadth.analysis.estimation import DesignFit, estimate_cells, fit_design, get_sides
from wordbreadth.analysis.findings import (
    SHIFT_PERMUTATIONS,
    ComparisonFinding,
    Contrast,
    Method,
    TermFinding,
    TrendFinding,
)
from wordbreadth.analysis.permutations import add_permutation_tests
from wordbreadth.analysis.reasons import explain_fit
from wordbreadth.analysis.samples import TermSample, load_term_samples
from wordbreadth.analysis.summaries import (
    format_title,
    set_effect,
    set_qvalues,
    set_shift,
    summarize_groups,
    summarize_method,
)
from wordbreadth.corpus.metadata.values import find_column, match_column
from wordbreadth.embedding.store.vector_store import VectorStore
from wordbreadth.embedding.store.vocabulary import MAX_VECTORS_IN_MEMORY
from wordbreadth.sampling.concordance import build_concordance
from wordbreadth.sampling.suggestions import describe_uncounted_forms, explain_absence
from wordbreadth.sampling.terms import Term
from wordbreadth.stats.breadth import NoVerdictError, compute_log_breadth

# The prefix of the finding's field for each field of a group's summary, as in n_x.
_SIDE_FIELDS = {
    "name": "group",
    "uses": "n",
    "spread": "spread",
    "spread_low": "spread_low",
    "spread_high": "spread_high",
    "left_out": "left_out",
    "documents": "documents",
    "clusters": "clusters",
    "frequency": "frequency",
    "per_million": "per_million",
    "unit": "unit",
    "forms": "forms",
}


class Detail(IntEnum):
    """How much a finding holds. Each level includes the lower ones."""

    TESTS = 1
    REASONS = 2
    CONCORDANCE = 3  # and the plots of the Householder test


def analyze_terms(
    design: Design, term_tuples: Sequence[tuple[Term, ...]], store: VectorStore, baselines: Baselines, detail: Detail
) -> Iterator[ComparisonFinding | TrendFinding]:
    """Yield a finding for each of `term_tuples`, which has a term for each part of `design`."""
    method = summarize_method(design, store.model.spec)
    columns = _choose_concordance_columns(design)
    for samples in _batch_samples(load_term_samples(design, term_tuples, store)):
        findings, fits = zip(*(_test_sample(design, sample, method, baselines) for sample in samples), strict=True)
        if detail >= Detail.REASONS:
            meaning_numbers = _add_reasons(design, samples, fits, findings)
        if design.study.kind == "compare":
            add_permutation_tests(design, samples, findings, store.device_options.device, detail >= Detail.CONCORDANCE)
        if detail >= Detail.CONCORDANCE:  # last, as both this and those tests need much memory for a large sample
            for finding, sample, numbers in zip(findings, samples, meaning_numbers, strict=True):
                finding.concordance = _build_sample_concordance(design, sample, numbers, columns)
        yield from findings


def _batch_samples(samples: Iterable[TermSample]) -> Iterator[list[TermSample]]:
    """Yield lists of consecutive samples. A list ends with the sample that reaches the limit on vectors in memory."""
    batch, vector_count = [], 0
    for sample in samples:
        batch.append(sample)
        vector_count += len(sample.vectors)
        if vector_count >= MAX_VECTORS_IN_MEMORY:
            yield batch
            batch, vector_count = [], 0
    if batch:
        yield batch


def _test_sample(
    design: Design, sample: TermSample, method: Method, baselines: Baselines
) -> tuple[ComparisonFinding | TrendFinding, DesignFit | None]:
    """Return a finding that has the fields of its main contrast, and the fit if there is a verdict."""
    corpus_terms = dict.fromkeys(zip((part.corpus for part in design.parts), sample.terms, strict=True))
    not_counted = list(filter(None, (describe_uncounted_forms(corpus, term) for corpus, term in corpus_terms)))
    try:
        fit, note = fit_design(design, sample), ""
    except NoVerdictError as error:
        fit, note = None, _explain_absent_term(design, sample) or "; ".join([str(error), *not_counted])
    contrasts = _build_contrasts(design, sample, fit, baselines) if fit else {}
    main_contrast = contrasts[fit.main_contrast] if fit else Contrast(note=note)

    finding_class = TrendFinding if design.is_over_time else ComparisonFinding
    finding = finding_class(
        **asdict(main_contrast),
        title=format_title(design, sample.terms),
        method=method,
        limited_to=design.limited_to,
        x=sample.terms[0],
        y=sample.terms[-1],
        not_counted=not_counted,
        group_summaries=summarize_groups(design, sample, fit.cells if fit else estimate_cells(sample)[0]),
    )
    if fit:
        sides = get_sides(design, fit, fit.main_contrast)
        finding.sides = [[design.groups[group].name for group in side] for side in sides]
        if fit.main_contrast in baselines:
            finding.typical_effect = float(np.exp(baselines[fit.main_contrast].value * fit.time_span))
    if isinstance(finding, ComparisonFinding):
        if design.has_two_groups:
            _add_two_group_fields(finding, design, sample)
        elif fit:
            _add_group_contrasts(finding, list(contrasts.values()))
    return finding, fit


def _build_contrasts(design: Design, sample: TermSample, fit: DesignFit, baselines: Baselines) -> dict[int, Contrast]:
    """Return a contrast for each of `fit.estimates`, under the same key."""
    contrasts = {}
    for key, estimate in fit.estimates.items():
        contrast = Contrast(group=design.groups[key].name if design.has_many_groups else None)
        set_effect(contrast, design, estimate, fit.time_span, baselines.get(key))
        if sample.is_single_term:  # two different words always differ in meaning
            set_shift(contrast, design, sample, fit, key, SHIFT_PERMUTATIONS)
        contrasts[key] = contrast
    return contrasts


def _add_group_contrasts(finding: ComparisonFinding, contrasts: list[Contrast]) -> None:
    """Add each group's contrast with the rest, and replace the p-values of `finding` by those of overall tests."""
    set_qvalues(contrasts)
    finding.group_contrasts = contrasts
    finding.pvalue = min(contrast.adjusted_pvalue for contrast in contrasts)  # Simes's test
    if finding.p_shift is not None:
        finding.p_shift = min(finding.p_shift * len(contrasts), 1.0)


def _add_two_group_fields(finding: ComparisonFinding, design: Design, sample: TermSample) -> None:
    for side, summary, part in zip("xy", finding.group_summaries, (design.parts[0], design.parts[-1]), strict=True):
        for summary_field, prefix in _SIDE_FIELDS.items():
            setattr(finding, f"{prefix}_{side}", getattr(summary, summary_field))
        setattr(finding, f"repeated_sentences_{side}", part.corpus.metadata["repeated_sentences"])
    if not finding.note:
        first, second = (
            compute_log_breadth(1 - group.spread, sample.vectors.shape[1]) for group in finding.group_summaries
        )
        finding.statistic = float(first - second)


def _add_reasons(
    design: Design, samples: Sequence[TermSample], fits: Sequence[DesignFit | None], findings: Sequence[TermFinding]
) -> list[np.ndarray]:
    """Set each finding's reasons, and return the meaning number of each use of each sample."""
    index = ContextIndex(design, pd.concat([sample.uses for sample in samples]))
    meaning_numbers = []
    for sample, fit, finding in zip(samples, fits, findings, strict=True):
        numbers = np.zeros(len(sample.uses), int)
        if fit:
            finding.reasons, numbers = explain_fit(design, sample, fit, index.get_contexts(sample.uses))
        meaning_numbers.append(numbers)
    return meaning_numbers


def _explain_absent_term(design: Design, sample: TermSample) -> str | None:
    for index, (part, term) in enumerate(zip(design.parts, sample.terms, strict=True)):
        if not (sample.counts["part"] == index).any():
            message = explain_absence(part.corpus, term, part.sampling)
            return f"{message} (where {design.study.where})" if design.study.where else message
    return None


def _choose_concordance_columns(design: Design) -> set[str] | None:
    """Return the user's columns that the design uses or the study requests, or None for all."""
    study = design.study
    if study.columns is None:
        return None
    names = [study.by, study.over, study.within, *(group.clustering.column for group in design.groups), *study.columns]
    frames = [part.corpus.user_columns for part in design.parts]
    columns = set()
    for name in filter(None, dict.fromkeys(names)):
        matches = [column for frame in frames if (column := match_column(frame, name))]
        columns.update(matches or [find_column(frames[0], name)])  # that raises, and lists the columns
    return columns


def _build_sample_concordance(
    design: Design, sample: TermSample, meaning_numbers: np.ndarray, columns: set[str] | None
) -> dict[str, list[Any]]:
    uses = sample.uses.assign(meaning=meaning_numbers).sort_values(["group", "sentence", "start"])
    group_names = np.array([group.name for group in design.groups], object)
    tables = [
        build_concordance(
            design.parts[part].corpus,
            part_uses,
            columns,
            term=part_uses["word"].to_numpy(),
            group=group_names[part_uses["group"]],
            meaning=part_uses["meaning"].to_numpy(),
        )
        for part, part_uses in uses.groupby("part")
    ]
    return pd.concat(tables).to_dict("list") if tables else {}
