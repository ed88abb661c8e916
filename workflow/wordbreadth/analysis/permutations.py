"""The paper's permutation tests, which accompany the verdict of a comparison of two groups."""

from collections.abc import Sequence

import numpy as np

from wordbreadth.analysis.design import Design
from wordbreadth.analysis.findings import ComparisonFinding
from wordbreadth.analysis.samples import TermSample
from wordbreadth.embedding.store.shards import Vectors
from wordbreadth.stats import METHODS

PERMUTATION_METHODS = tuple(method for method in METHODS if method != "document")


def add_permutation_tests(
    design: Design, samples: Sequence[TermSample], findings: Sequence[ComparisonFinding], device: str, plot: bool
) -> None:
    """Set each finding's permutation p-values and, with `plot`, its alignment.

    These tests ignore strata and a term's several forms, and so are skipped where there are any.
    """
    study = design.study
    if not design.has_two_groups or study.within:
        return
    embeddings: dict[tuple[int, str], Vectors] = {}  # by group and term, so that pairs share their work
    tested_findings, pairs = [], []
    for sample, finding in zip(samples, findings, strict=True):
        if finding.note or _has_several_variants(sample):
            continue
        pair = [(group, sample.get_term(group)) for group in range(2)]
        for group, term in pair:
            embeddings[group, term] = _get_group_vectors(sample, group)
        tested_findings.append(finding)
        pairs.append(pair)
    if not pairs:
        return

    from wordbreadth.analysis.alignment import compute_alignment  # these import torch
    from wordbreadth.stats.comparison import compare_pairs

    for method in PERMUTATION_METHODS:
        table = compare_pairs(
            embeddings,
            pairs,
            method=method,
            alternative=study.alternative,
            permutations=study.permutations,
            seed=study.sampling.seed,
            device=device,
        )
        for finding, pvalue in zip(tested_findings, table["pvalue"], strict=True):
            setattr(finding, f"p_{method}", None if np.isnan(pvalue) else pvalue)
    if plot:
        for finding, (x, y) in zip(tested_findings, pairs, strict=True):
            finding.alignment = compute_alignment(embeddings[x], embeddings[y], study, device)


def _has_several_variants(sample: TermSample) -> bool:
    return len(set(zip(sample.uses["group"].tolist(), sample.uses["variant"].tolist(), strict=True))) > 2


def _get_group_vectors(sample: TermSample, group: int) -> Vectors:
    """Return a view where the rows are contiguous, as those of one term or corpus are."""
    rows = np.flatnonzero(sample.uses["group"].to_numpy() == group)
    is_contiguous = np.ptp(rows) < len(rows)
    return sample.vectors[rows[0] : rows[-1] + 1] if is_contiguous else sample.vectors[rows]
