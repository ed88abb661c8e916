"""A model spreads one language's words more than another's, so words are compared with their own language's."""

from dataclasses import replace

import numpy as np

from wordbreadth.analysis.design import Design
from wordbreadth.analysis.estimation import estimate_cells
from wordbreadth.analysis.samples import load_term_samples
from wordbreadth.embedding.store.vector_store import VectorStore
from wordbreadth.sampling.counts import count_words
from wordbreadth.sampling.terms import Term
from wordbreadth.stats.contrast import Estimate, LinearModel, estimate_median

MIN_BASELINE_WORDS = 10  # fewer have no typical word
_REFERENCE_WORD_COUNT = 100
_REFERENCE_OCCURRENCES = 12

type Baselines = dict[int, Estimate]  # the typical word's estimate of each contrast


def estimate_language_baselines(design: Design, store: VectorStore) -> Baselines:
    """For two corpora in different languages, return the log ratio of their frequent words' median spreads."""
    if len(design.parts) != 2 or design.parts[0].corpus.language == design.parts[1].corpus.language:
        return {}
    parts, term_lists = [], []
    for part in design.parts:
        counts = count_words(part.corpus.type_counts, part.corpus.language, part.sampling)
        term_lists.append(map(Term, counts["word"][counts["content"]][:_REFERENCE_WORD_COUNT]))
        sampling = part.sampling.model_copy(update={"max_occurrences": _REFERENCE_OCCURRENCES})
        parts.append(replace(part, sampling=sampling))

    log_spreads: tuple[list[Estimate], ...] = ([], [])  # of each corpus's words
    for sample in load_term_samples(replace(design, parts=parts), list(zip(*term_lists, strict=False)), store):
        cells, _ = estimate_cells(sample)
        for cell in cells:
            model = LinearModel([cell.spread], [cell.clusters], np.ones((1, 1)))
            log_spreads[cell.group].append(model.estimate(np.ones(1)))
    if min(map(len, log_spreads)) < MIN_BASELINE_WORDS:
        return {}
    first, second = map(estimate_median, log_spreads)
    clusters = np.concatenate([first.clusters, second.clusters])
    scores = np.concatenate([first.scores, -second.scores])
    return {0: Estimate(first.value - second.value, clusters, scores, first.degrees_of_freedom)}
