"""Test every word of one vocabulary between groups or over time, each against the typical word."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pandas as pd

from wordbreadth.analysis.baselines import MIN_BASELINE_WORDS, Baselines
from wordbreadth.analysis.design import Design
from wordbreadth.analysis.estimation import DesignFit, fit_design
from wordbreadth.analysis.findings import ScanFinding, TypicalEffect, WordContrast
from wordbreadth.analysis.samples import TermSample, load_term_samples
from wordbreadth.analysis.summaries import (
    format_title,
    set_effect,
    set_qvalues,
    set_shift,
    summarize_effect,
    summarize_method,
)
from wordbreadth.analysis.terms import Detail, analyze_terms
from wordbreadth.embedding.store.vector_store import VectorStore
from wordbreadth.errors import InputError
from wordbreadth.sampling.counts import count_words, sort_by_frequency
from wordbreadth.sampling.vocabulary import Vocabulary, choose_vocabulary
from wordbreadth.stats.breadth import NoVerdictError, compute_log_breadth
from wordbreadth.stats.contrast import Estimate, estimate_median

MAX_LEADING_WORDS = 10
_SHIFT_PERMUTATIONS = 99  # enough for an interval; a scan gives no verdict on shifts


def scan_vocabulary(design: Design, store: VectorStore) -> ScanFinding:
    vocabulary = _choose_scan_vocabulary(design)
    term_tuples = {term.name: (term,) * len(design.parts) for term in vocabulary.terms}
    contrasts, baselines = compare_words(design, load_term_samples(design, list(term_tuples.values()), store))
    for contrast in contrasts:
        contrast.p_shift = None  # only the shuffled_labels experiment reports it
    scan = ScanFinding(
        title=format_title(design, ()),
        method=summarize_method(design, store.model.spec),
        limited_to=design.limited_to,
        word_contrasts=contrasts,
        typical=[_summarize_baseline(design, key, estimate) for key, estimate in baselines.items()],
        dropped=vocabulary.dropped,
    )

    significant_words = dict.fromkeys(contrast.word for contrast in scan.list_significant_contrasts())
    leading_terms = [term_tuples[word] for word in significant_words][:MAX_LEADING_WORDS]
    qvalues = {(contrast.word, contrast.group): contrast.qvalue for contrast in contrasts}
    for finding in analyze_terms(design, leading_terms, store, baselines, Detail.CONCORDANCE):
        finding.qvalue = qvalues[finding.x, finding.group]  # a word that a scan selected is judged as one of many
        scan.leading_findings.append(finding)
    return scan


def compare_words(design: Design, samples: Iterable[TermSample]) -> tuple[list[WordContrast], Baselines]:
    """Return a row for each word and contrast, and the typical word's estimate of each contrast."""
    contrasts: list[WordContrast] = []
    pending: dict[int, list[tuple[WordContrast, Estimate, float]]] = defaultdict(list)  # until the baseline is known
    for sample in samples:
        try:
            fit = fit_design(design, sample)
        except NoVerdictError as error:
            contrasts.append(_create_word_contrast(design, sample, note=str(error)))
            continue
        for key, estimate in fit.estimates.items():
            contrast = _create_word_contrast(design, sample)
            _set_group_fields(contrast, design, fit, key)
            set_shift(contrast, design, sample, fit, key, _SHIFT_PERMUTATIONS)
            contrasts.append(contrast)
            pending[key].append((contrast, estimate, fit.time_span))

    baselines: Baselines = {}
    for key, words in sorted(pending.items()):
        if len(words) >= MIN_BASELINE_WORDS:
            baselines[key] = estimate_median([estimate.scale(1 / time_span) for _, estimate, time_span in words])
        for contrast, estimate, time_span in words:
            set_effect(contrast, design, estimate, time_span, baselines.get(key))
    set_qvalues(contrasts)
    set_qvalues(contrasts, "p_document", "q_document")

    # The first row is the word that is broadest in the last group or period, relative to the first.
    sign = -1 if design.is_over_time else 1
    contrasts.sort(key=lambda contrast: (np.inf if contrast.note else sign * contrast.effect, contrast.word))
    return contrasts, baselines


def _choose_scan_vocabulary(design: Design) -> Vocabulary:
    """Return one vocabulary for all groups, from their documents taken together."""
    first_corpus = design.parts[0].corpus
    part_counts = [count_words(part.corpus.type_counts, first_corpus.language, part.sampling) for part in design.parts]
    counts = pd.concat(part_counts).groupby("word", as_index=False).agg({"frequency": "sum", "content": "all"})
    vocabulary = choose_vocabulary(
        first_corpus, sort_by_frequency(counts), design.study.vocabulary, design.study.sampling
    )
    if not vocabulary.terms:
        reasons = list(vocabulary.dropped.values())[:3] or ["lower `min_frequency`"]
        raise InputError(f"no word is frequent enough to scan: {'; '.join(reasons)}")
    return vocabulary


def _create_word_contrast(design: Design, sample: TermSample, note: str = "") -> WordContrast:
    forms = sample.count_forms()
    contrast = WordContrast(
        word=sample.terms[0], frequency=sum(forms.values()), uses=len(sample.uses), forms=", ".join(forms), note=note
    )
    if design.has_two_groups:
        groups, segments = sample.uses["group"].to_numpy(), sample.uses["document_segment"].to_numpy()
        contrast.n_x, contrast.n_y = np.bincount(groups, minlength=2).tolist()
        contrast.documents_x, contrast.documents_y = (len(np.unique(segments[groups == group])) for group in range(2))
        contrast.frequency_x, contrast.frequency_y = (sum(sample.count_forms(group).values()) for group in range(2))
    return contrast


def _set_group_fields(contrast: WordContrast, design: Design, fit: DesignFit, key: int) -> None:
    if design.has_many_groups:
        contrast.group = design.groups[key].name
    elif design.has_two_groups and len(fit.cells) == 2:  # with strata, a group has no single spread
        spreads = np.exp([cell.spread.log_value for cell in fit.cells])
        log_breadths = compute_log_breadth(1 - spreads, fit.cells[0].spread.dimension)
        contrast.spread_x, contrast.spread_y = spreads.tolist()
        contrast.statistic = float(log_breadths[0] - log_breadths[1])


def _summarize_baseline(design: Design, key: int, baseline: Estimate) -> TypicalEffect:
    if not design.is_over_time:
        return TypicalEffect(group=design.groups[key].name, **summarize_effect(baseline, design.study.alpha))
    time_span = np.ptp(design.compute_period_times())
    return TypicalEffect(slope=baseline.value, **summarize_effect(baseline.scale(time_span), design.study.alpha))
