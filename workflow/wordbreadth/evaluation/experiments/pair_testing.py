"""Run all four test methods on pairs of words, and the base class of the paper's experiments on such pairs."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd
from pydantic import PositiveInt

from wordbreadth.config.base import OptionalPermutationCount
from wordbreadth.config.options import PairTestOptions
from wordbreadth.evaluation.experiments.base import ExperimentJob, RankingExperiment
from wordbreadth.stats import METHODS

if TYPE_CHECKING:
    from wordbreadth.analysis.pairs import GapStratum
    from wordbreadth.embedding.store.vocabulary import EmbeddedVocabulary

PVALUE_COLUMNS = [f"p_{method}" for method in METHODS]
_RESULT_TYPES = {
    **dict.fromkeys(["n_x", "n_y", "documents_x", "documents_y"], "int64"),
    **dict.fromkeys(["statistic", "effect", "standard_error", "degrees_of_freedom", *PVALUE_COLUMNS], "float64"),
    "note": "str",
}


class PairExperiment(RankingExperiment):
    """The paper's protocol: rank by uncorrected MRL, truncate a pair to equal sizes, and test that x is broader."""

    pairs: PositiveInt = 500  # in each stratum
    permutations: OptionalPermutationCount = None  # by default, the config's `test.permutations`

    def build_strata(self) -> list[GapStratum]:
        raise NotImplementedError

    def plan_jobs(self, test: PairTestOptions) -> list[dict[str, Any]]:
        """Each job tests the rows from `start` to `stop` of the sampled pairs."""
        max_pair_count = sum(stratum.pair_count for stratum in self.build_strata())
        permutations = self.permutations or test.permutations
        return [
            {"start": start, "stop": min(start + test.pairs_per_job, max_pair_count), "permutations": permutations}
            for start in range(0, max_pair_count, test.pairs_per_job)
        ]

    def run(self, job: ExperimentJob) -> pd.DataFrame:
        """Return a row for each of this job's pairs. A small vocabulary may leave it none."""
        from wordbreadth.analysis.pairs import sample_pairs
        from wordbreadth.embedding.store.vocabulary import split_by_memory

        vocabulary = job.open_ranking()
        pairs = sample_pairs(vocabulary.ranking, self.build_strata(), "mrl_rank", job.seed)
        pairs = pairs[job.parameters["start"] : job.parameters["stop"]].reset_index(drop=True)
        word_pairs = list(zip(pairs["x"], pairs["y"], strict=True))

        occurrences = vocabulary.ranking.set_index("word")["occurrences"].to_dict()
        vector_counts = [occurrences[x] + occurrences[y] for x, y in word_pairs]
        tables = [pd.DataFrame(columns=list(_RESULT_TYPES)).astype(_RESULT_TYPES)]
        for batch in split_by_memory(vector_counts):
            tables.append(_compare_at_equal_sizes(vocabulary, word_pairs[batch], job))
        return pairs.join(pd.concat(tables, ignore_index=True))


def compare_by_methods(
    embeddings: Mapping[Any, Any], pairs: Sequence[Any], documents: Mapping[Any, Any], **options: Any
) -> pd.DataFrame:
    """Return the "document" method's table, with `PVALUE_COLUMNS`. The arguments are those of `compare_pairs`."""
    from wordbreadth.stats.comparison import compare_pairs

    table = compare_pairs(embeddings, pairs, method="document", documents=documents, **options)
    for method in METHODS:
        method_table = table if method == "document" else compare_pairs(embeddings, pairs, method=method, **options)
        table[f"p_{method}"] = method_table["pvalue"]
    return table


class _SampleKey(NamedTuple):
    """Identifies the first `size` vectors of `word`."""

    word: str
    size: int

    def __str__(self) -> str:  # as it appears in the `note` of `compare_pairs`
        return self.word


def _compare_at_equal_sizes(
    vocabulary: EmbeddedVocabulary, word_pairs: Sequence[tuple[str, str]], job: ExperimentJob
) -> pd.DataFrame:
    word_vectors = vocabulary.read_words(word for pair in word_pairs for word in pair)
    embeddings, documents, key_pairs = {}, {}, []
    for x, y in word_pairs:
        size = min(len(word_vectors[x]), len(word_vectors[y]))
        key_pair = (_SampleKey(x, size), _SampleKey(y, size))
        key_pairs.append(key_pair)
        for key in key_pair:
            embeddings[key] = word_vectors[key.word].vectors[:size]
            documents[key] = word_vectors[key.word].documents[:size]

    table = compare_by_methods(
        embeddings,
        key_pairs,
        documents,
        alternative="greater",
        permutations=job.parameters["permutations"],
        seed=job.seed,
        device=job.store.device_options.device,
    )
    document_counts = {key: len(set(document_ids)) for key, document_ids in documents.items()}
    table["documents_x"] = [document_counts[x_key] for x_key, _ in key_pairs]
    table["documents_y"] = [document_counts[y_key] for _, y_key in key_pairs]
    return table[list(_RESULT_TYPES)].astype(_RESULT_TYPES)
