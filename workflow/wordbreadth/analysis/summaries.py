"""Convert designs, samples and estimates to the fields of findings."""

from collections.abc import Sequence

import numpy as np

from wordbreadth.analysis.design import Design
from wordbreadth.analysis.estimation import Cell, DesignFit, estimate_sample_shift, get_sides
from wordbreadth.analysis.findings import Contrast, CorpusSummary, EffectEstimate, GroupSummary, Method
from wordbreadth.analysis.samples import TermSample
from wordbreadth.config.options import VocabularyOptions
from wordbreadth.embedding.models import ModelSpec
from wordbreadth.stats import MIN_DOCUMENTS
from wordbreadth.stats.contrast import Estimate, LinearModel, subtract_baseline
from wordbreadth.stats.multiple_testing import adjust_pvalues

_MAX_LOG_RATIO = 700  # its exponential is finite


def format_title(design: Design, terms: Sequence[str]) -> str:
    study = design.study
    subject = " and ".join(dict.fromkeys(terms)) or "Frequent words"
    corpora = " and ".join(dict.fromkeys(part.corpus.name for part in design.parts))
    clauses = {"by": study.by or study.over, "within": study.within, "where": study.where}
    return " ".join([subject, "in", corpora, *(f"{word} {value}" for word, value in clauses.items() if value)])


def summarize_method(design: Design, model: ModelSpec) -> Method:
    corpora = {}
    for part in design.parts:
        metadata = part.corpus.metadata
        corpora[part.corpus.name] = CorpusSummary(
            documents=metadata["documents"], words=metadata["words"], repeated_sentences=metadata["repeated_sentences"]
        )
    return Method(
        study=design.study.model_copy(update={"pairs": [], "vocabulary": VocabularyOptions()}),  # these may be long
        corpora=corpora,
        model=model.shorten_paths(),
        groups=[group.name for group in design.groups],
        units=list(dict.fromkeys(group.clustering.description for group in design.groups)),
        unassigned_documents=design.unassigned_documents,
    )


def summarize_effect(estimate: Estimate, alpha: float, alternative: str = "two-sided") -> EffectEstimate:
    """Return the ratio whose logarithm `estimate` is."""
    log_values = [estimate.value, *estimate.compute_interval(1 - alpha)]
    effect, low, high = np.exp(np.clip(log_values, -_MAX_LOG_RATIO, _MAX_LOG_RATIO)).tolist()
    return EffectEstimate(
        effect=effect,
        effect_low=low,
        effect_high=high,
        standard_error=estimate.standard_error,
        degrees_of_freedom=estimate.degrees_of_freedom,
        pvalue=estimate.compute_pvalue(alternative),
    )


def set_effect(
    contrast: Contrast, design: Design, estimate: Estimate, time_span: float, baseline: Estimate | None
) -> None:
    """Fill in the effect of `contrast`. `baseline` is the typical word's estimate; in a trend, for one unit of time."""
    alpha, alternative = design.study.alpha, design.study.alternative
    for name, value in summarize_effect(estimate, alpha, alternative).items():
        setattr(contrast, name, value)
    contrast.p_document = contrast.pvalue
    if design.is_over_time:
        slope = estimate.scale(1 / time_span)
        contrast.slope = slope.value
        contrast.slope_low, contrast.slope_high = slope.compute_interval(1 - alpha)
    if baseline:
        relative = summarize_effect(subtract_baseline(estimate, baseline.scale(time_span)), alpha, alternative)
        contrast.relative_effect = relative["effect"]
        contrast.relative_low = relative["effect_low"]
        contrast.relative_high = relative["effect_high"]
        contrast.pvalue = relative["pvalue"]


def set_shift(
    contrast: Contrast, design: Design, sample: TermSample, fit: DesignFit, key: int, permutations: int
) -> None:
    """Fill in the shift of `contrast`, which is `fit.estimates[key]`, if it can be estimated."""
    shift = estimate_sample_shift(design, sample, get_sides(design, fit, key), permutations)
    if shift:
        contrast.shift = float(shift.value)
        contrast.shift_low = float(shift.low)
        contrast.shift_high = float(shift.high)
        contrast.p_shift = float(shift.pvalue)


def set_qvalues(contrasts: Sequence[Contrast], pvalue_name: str = "pvalue", qvalue_name: str = "qvalue") -> None:
    """Adjust one p-value of each of `contrasts` for false discoveries, treating them as one family of tests."""
    qvalues = adjust_pvalues([getattr(contrast, pvalue_name) for contrast in contrasts])
    for contrast, qvalue in zip(contrasts, qvalues.tolist(), strict=True):
        setattr(contrast, qvalue_name, None if np.isnan(qvalue) else qvalue)


def summarize_groups(design: Design, sample: TermSample, cells: list[Cell]) -> list[GroupSummary]:
    """Return a summary of each group or period. With strata, its spread is the mean over those that were compared."""
    use_groups, segments, clusters = (sample.uses[name].to_numpy() for name in ("group", "document_segment", "cluster"))
    summaries = []
    for index, group in enumerate(design.groups):
        in_group = use_groups == index
        forms = sample.count_forms(index)
        frequency = sum(forms.values())
        summary = GroupSummary(
            name=group.name,
            uses=int(in_group.sum()),
            left_out=int(sample.unencodable_counts[index]),
            documents=len(np.unique(segments[in_group])),
            clusters=len(np.unique(clusters[in_group])),
            frequency=frequency,
            per_million=1e6 * frequency / max(group.word_count, 1),
            unit=group.clustering.description,
            forms=forms,
        )
        group_cells = [cell for cell in cells if cell.group == index]
        if group_cells:
            mean = summarize_effect(_estimate_mean_log_spread(group_cells), design.study.alpha)
            summary.spread, summary.spread_low, summary.spread_high = (
                mean["effect"],
                mean["effect_low"],
                mean["effect_high"],
            )
        if design.is_over_time:
            summary.effective_documents = sum(cell.spread.degrees_of_freedom + 1 for cell in group_cells)
            use_times = sample.uses["time"][in_group]
            summary.time = float(
                use_times.mean() if in_group.any() else design.compute_period_times().get(index, np.nan)
            )
        summaries.append(summary)
    return summaries


def _estimate_mean_log_spread(cells: list[Cell]) -> Estimate:
    """The error is by clusters where there are enough of them, and else by documents."""
    clusters = [cell.clusters for cell in cells]
    if len(np.unique(np.concatenate(clusters))) < MIN_DOCUMENTS:
        clusters = [np.asarray(cell.spread.documents, np.intp) for cell in cells]
    model = LinearModel([cell.spread for cell in cells], clusters, np.eye(len(cells)))
    return model.estimate(np.full(len(cells), 1 / len(cells)))
