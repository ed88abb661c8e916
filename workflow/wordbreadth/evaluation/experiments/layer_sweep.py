"""The correlation of breadth with sense count at each layer, from one forward pass through the model."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from wordbreadth.config.base import OptionalString
from wordbreadth.config.options import SamplingOptions
from wordbreadth.errors import InputError
from wordbreadth.evaluation.experiments.base import Experiment, ExperimentJob, Outcome, Subject
from wordbreadth.plotting.style import create_panels

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_USES_PER_BATCH = 2000
_MIN_WORD_COUNT = 4  # for a standard error


class LayerSweep(Experiment):
    COLUMNS = ["unseen_in", "layer", "words", "spearman", "standard_error", "spearman_frequency"]
    FIGURES = ("layer_sweep",)
    RULE = "embed_layer_sweep"
    USES_THREADS = True
    NEEDS_SENSES = True
    IS_LIST = True

    corpus: str
    model: str
    unseen_in: OptionalString = None  # a corpus whose frequent words are excluded
    words: PositiveInt = 400
    occurrences: Annotated[int, Field(ge=2)] = 20

    def select_subjects(self, conditions: Sequence[tuple[str, str]]) -> list[Subject]:
        corpora = [self.corpus, self.unseen_in] if self.unseen_in else [self.corpus]
        return [(corpora, self.model)]

    def run(self, job: ExperimentJob) -> pd.DataFrame:
        from scipy.stats import spearmanr

        words = self._choose_words(job)
        sampling = job.sampling.model_copy(update={"max_occurrences": self.occurrences})
        vector_sums, vector_counts = _sum_vectors_by_layer(job, words.index, sampling)

        is_complete = vector_counts == self.occurrences  # at one sample size, every word's MRL has the same bias
        words = words[is_complete]
        if len(words) < _MIN_WORD_COUNT:
            raise InputError(
                f"the layer sweep needs {_MIN_WORD_COUNT} words with senses and {self.occurrences} uses; "
                f"found {len(words)}"
            )
        mrls = np.linalg.norm(vector_sums[is_complete], axis=2) / self.occurrences
        correlations = np.array([spearmanr(-layer_mrls, words["senses"]).statistic for layer_mrls in mrls.T])
        return pd.DataFrame(
            {
                "layer": range(len(correlations)),
                "words": len(words),
                "unseen_in": self.unseen_in,
                "spearman": correlations,
                "standard_error": (1 - correlations**2) * np.sqrt(1.06 / (len(words) - 3)),
                "spearman_frequency": spearmanr(words["frequency"], words["senses"]).statistic,
            }
        )

    def _choose_words(self, job: ExperimentJob) -> pd.DataFrame:
        """Return the `frequency` and `senses` of the most frequent eligible words, indexed by word."""
        from wordbreadth.analysis.senses import count_senses
        from wordbreadth.sampling.counts import count_words

        corpus, *excluded_corpora = job.corpora
        counts = count_words(corpus.type_counts, corpus.language, job.sampling)
        counts["senses"] = counts["word"].map(count_senses(corpus.language))
        is_eligible = counts["content"] & (counts["frequency"] >= self.occurrences) & counts["senses"].notna()
        for other in excluded_corpora:
            other_counts = count_words(other.type_counts, other.language, job.sampling)
            is_eligible &= ~counts["word"].isin(other_counts["word"][other_counts["frequency"] >= self.occurrences])
        return counts[is_eligible][: self.words].set_index("word")

    @classmethod
    def draw_figure(cls, name: str, outcomes: Sequence[Outcome]) -> Figure:
        models = list(dict.fromkeys(outcome.model for outcome in outcomes))
        figure, grid = create_panels(1, len(models), 4.8, 3.5)
        for outcome in outcomes:
            axes = grid[0, models.index(outcome.model)]
            layers, correlations, errors = (outcome.table[column] for column in ("layer", "spearman", "standard_error"))
            unseen_in = outcome.options.unseen_in
            label = f"{outcome.corpus}, words rare in {unseen_in}" if unseen_in else outcome.corpus
            axes.plot(layers, correlations, "o-", markersize=3, label=label)
            axes.fill_between(layers, correlations - errors, correlations + errors, alpha=0.15)
            axes.set(title=outcome.model, xlabel="layer", ylabel="Spearman with sense count, ± 1 s.e.")
            axes.locator_params("x", integer=True)
            axes.legend()
        return figure


def _sum_vectors_by_layer(
    job: ExperimentJob, words: pd.Index, sampling: SamplingOptions
) -> tuple[np.ndarray, np.ndarray]:
    """Return the sums of the words' unit vectors as [word, layer, dimension], and each word's vector count."""
    from wordbreadth.embedding.encoder import Encoder
    from wordbreadth.embedding.store.vector_store import group_spans_by_sentence
    from wordbreadth.sampling.terms import Term
    from wordbreadth.sampling.uses import sample_uses

    corpus, spec = job.corpora[0], job.store.model.spec
    encoder = Encoder(
        spec.name,
        layer=-1,
        revision=spec.revision,
        precision=spec.precision,
        device=job.store.device_options.device,
        batch_tokens=job.store.device_options.batch_tokens,
    )
    layers = range(encoder.layer + 1)
    vector_sums = np.zeros((len(words), len(layers), encoder.dimension))
    vector_counts = np.zeros(len(words), int)
    uses = sample_uses(corpus, [Term(word) for word in words], sampling).uses.sort_values("sentence")
    for start in range(0, len(uses), _USES_PER_BATCH):
        batch = uses[start : start + _USES_PER_BATCH]
        sentences, spans = group_spans_by_sentence(batch, corpus.read_sentences(batch["sentence"]))
        use_vectors = encoder.embed_layers(sentences, spans, layers).swapaxes(0, 1)
        for word_index, layer_vectors in zip(words.get_indexer(batch["word"]), use_vectors, strict=True):
            if not np.isnan(layer_vectors[0, 0]):
                vector_sums[word_index] += layer_vectors
                vector_counts[word_index] += 1
    return vector_sums, vector_counts


EXPERIMENT = LayerSweep
