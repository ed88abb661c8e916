"""What is behind a finding: the term's uses clustered by meaning, and the fixed phrases that it is part of."""

from collections import Counter

import numpy as np
import pandas as pd

from wordbreadth.analysis.contexts import Context
from wordbreadth.analysis.design import Design
from wordbreadth.analysis.estimation import DesignFit, fit_design, get_sides
from wordbreadth.analysis.findings import Meaning, Phrase, Reason, UseShares
from wordbreadth.analysis.samples import TermSample
from wordbreadth.analysis.summaries import summarize_effect
from wordbreadth.sampling.stored_corpus import Mask
from wordbreadth.stats.breadth import NoVerdictError
from wordbreadth.stats.clustering import cluster_vectors

_NEIGHBOR_COUNT = 6
_EXAMPLE_COUNT = 3
_OUTLIER_COUNT = 2
_MIN_FORM_USES = 5
_MAX_PHRASE_COUNT = 4
_MIN_PHRASE_SHARE = 0.05
_MIN_PHRASE_USES = 3


def explain_fit(
    design: Design, sample: TermSample, fit: DesignFit, contexts: list[Context]
) -> tuple[list[Reason], np.ndarray]:
    """Return a reason for each term, and each use's meaning, numbered from 1 within its term."""
    reasons = []
    meaning_numbers = np.zeros(len(sample.uses), int)
    for term in dict.fromkeys(sample.terms):
        explainer = _TermExplainer(design, sample, fit, contexts, term)
        reason, labels = explainer.build_reason()
        reasons.append(reason)
        meaning_numbers[explainer.rows] = labels + 1
    return reasons, meaning_numbers


class _TermExplainer:
    """Masks and row indices are over the whole sample, which may also hold another term."""

    def __init__(self, design: Design, sample: TermSample, fit: DesignFit, contexts: list[Context], term: str) -> None:
        self.design = design
        self.sample = sample
        self.fit = fit
        self.contexts = contexts
        self.term = term
        self.is_term = (sample.uses["word"] == term).to_numpy()
        self.rows = np.flatnonzero(self.is_term)
        self.use_groups = sample.uses["group"].to_numpy()
        self.groups = np.unique(self.use_groups[self.rows]).tolist()
        self.sides = get_sides(design, fit, fit.main_contrast)

    def build_reason(self) -> tuple[Reason, np.ndarray]:
        """Return the reason, and the cluster label of each of `self.rows`."""
        labels, center_distances, outlier_rows = self._cluster_uses()
        meanings = []
        for label in np.unique(labels):
            in_cluster = labels == label
            rows_by_typicality = self.rows[in_cluster][np.argsort(center_distances[in_cluster], kind="stable")]
            meanings.append(self._describe_meaning(int(label) + 1, rows_by_typicality))
        reason = Reason(
            term=self.term,
            groups=[self.design.groups[group].name for group in self.groups],
            meanings=meanings,
            phrases=self._describe_phrases(),
            outlying=[self.contexts[row].snippet for row in outlier_rows],
        )
        return reason, labels

    def _cluster_uses(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        vectors = self.sample.vectors[self.rows]
        _center_forms(vectors, self.sample.uses["variant"].iloc[self.rows])
        labels, center_distances = cluster_vectors(vectors)
        farthest_first = np.argsort(-np.einsum("ij,ij->i", vectors, vectors), kind="stable")
        return labels, center_distances, self.rows[farthest_first[:_OUTLIER_COUNT]]

    def _describe_meaning(self, number: int, rows_by_typicality: np.ndarray) -> Meaning:
        mask = np.zeros(len(self.is_term), bool)
        mask[rows_by_typicality] = True
        shares = self._compute_shares(mask)
        is_first_in_document = ~self.sample.uses["document"].iloc[rows_by_typicality].duplicated().to_numpy()
        candidates = rows_by_typicality[is_first_in_document]
        # The first example comes from the side where this meaning is commoner.
        commoner_side = self.sides[np.argmax([share or 0 for share in shares["side_shares"]])]
        first = np.isin(self.use_groups[candidates], commoner_side).argmax()
        example_rows = [candidates[first], *np.delete(candidates, first)][:_EXAMPLE_COUNT]
        return Meaning(
            **shares,
            number=number,
            examples=[self.contexts[row].snippet for row in example_rows],
            neighbours=self._find_distinctive_neighbors(rows_by_typicality),
        )

    def _compute_shares(self, mask: Mask) -> UseShares:
        def compute_share(groups: list[int]) -> float | None:
            in_groups = self.is_term & np.isin(self.use_groups, groups)
            return float(mask[in_groups].mean()) if in_groups.any() else None

        return UseShares(
            uses=int(mask.sum()),
            share=compute_share(self.groups),
            shares=[compute_share([group]) for group in self.groups],
            side_shares=[compute_share(side) for side in self.sides],
        )

    def _find_distinctive_neighbors(self, rows: np.ndarray) -> list[str]:
        """Return the words that are near these uses, in several documents, more often than near the term's others."""
        segments = self.sample.uses["document_segment"].to_numpy()
        counts = Counter(word for row in rows for word in self.contexts[row].neighbors)
        term_counts = Counter(word for row in self.rows for word in self.contexts[row].neighbors)
        word_segments = {(word, segments[row]) for row in rows for word in self.contexts[row].neighbors}
        document_counts = Counter(word for word, _ in word_segments)
        expected_share = len(rows) / len(self.rows) if len(rows) < len(self.rows) else 0
        scores = {
            word: (count - expected_share * term_counts[word]) / (term_counts[word] + 2) ** 0.5
            for word, count in counts.items()
        }
        words = [word for word, score in scores.items() if score > 0 and document_counts[word] > 1]
        return sorted(words, key=lambda word: (-scores[word], word))[:_NEIGHBOR_COUNT]

    def _describe_phrases(self) -> list[Phrase]:
        """Return the commonest phrases, led by the one whose removal takes away most of the effect."""
        counts = Counter(phrase for row in self.rows for phrase in self.contexts[row].phrases)
        min_count = max(_MIN_PHRASE_SHARE * len(self.rows), _MIN_PHRASE_USES)
        phrases = [
            self._describe_phrase(text) for text, count in counts.most_common(_MAX_PHRASE_COUNT) if count >= min_count
        ]
        return sorted(phrases, key=lambda phrase: np.inf if phrase["explained"] is None else -phrase["explained"])

    def _describe_phrase(self, text: str) -> Phrase:
        mask = self.is_term & np.array([text in context.phrases for context in self.contexts])
        phrase = Phrase(phrase=text, **self._compute_shares(mask), without=None, explained=None)
        try:
            reduced_fit = fit_design(self.design, self.sample.select_uses(~mask))
        except NoVerdictError:
            return phrase
        contrast = self.fit.main_contrast
        if contrast in reduced_fit.estimates:
            reduced_estimate = reduced_fit.estimates[contrast].scale(self.fit.time_span / reduced_fit.time_span)
            phrase["without"] = summarize_effect(reduced_estimate, self.design.study.alpha)
            if self.fit.estimates[contrast].value:
                phrase["explained"] = 1 - reduced_estimate.value / self.fit.estimates[contrast].value
        return phrase


def _center_forms(vectors: np.ndarray, variants: pd.Series) -> None:
    """Move each form to a common center, in place, so that the clusters are not merely the forms."""
    codes = pd.factorize(variants)[0]
    vectors -= vectors.mean(0, np.float64)
    for code in np.flatnonzero(np.bincount(codes) >= _MIN_FORM_USES):  # a single use would land on the center itself
        has_form = (codes == code)[:, None]
        np.subtract(vectors, vectors.mean(0, np.float64, where=has_form), out=vectors, where=has_form)
