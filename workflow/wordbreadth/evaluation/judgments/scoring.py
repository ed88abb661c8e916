"""Measure the agreement of vectors with judgments, with bootstrap confidence intervals over words.

| metric | Spearman correlation of | with |
| level | a word's spread in one period | the mean rated dissimilarity of its pairs of uses in that period |
| change | the log ratio of its spread in a period to that in the previous one | the difference of those means |
| shift | the mean distance between its uses in two such periods | the mean rated dissimilarity of those pairs |
| pair | the cosine of two uses | their rating |

Sense tags also give two ratios to the distance between uses of one form in one sense: `inflection`, for another
form in the same sense, and `sense`, for the same form in another sense.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from wordbreadth.errors import InputError
from wordbreadth.evaluation.judgments.dataset import SAME_MEANING, Judgments
from wordbreadth.evaluation.judgments.tagged import extract_forms
from wordbreadth.stats.breadth import Embeddings, FloatArray, NoVerdictError, estimate_spread

_MIN_WORDS = 5
_RESAMPLE_COUNT = 1000
_PAIRS_PER_BLOCK = 8192
_ITEM_COLUMNS = ["word", "model", "human"]

# Takes the number of times that each item is counted, and returns the value of a metric.
Statistic = Callable[[FloatArray], float]


class _Metric(NamedTuple):
    name: str
    item_words: pd.Series  # the word of each item
    statistic: Statistic


def score_vectors(judgments: Judgments, vectors: NDArray[np.float32], seed: int = 0) -> pd.DataFrame:
    """Return one row per metric that `judgments` supports, with its value and its 95% confidence interval.

    `vectors` has a unit vector for each use, or a row of NaN for an excluded use.
    """
    pairs = _build_pair_table(judgments, vectors)
    word_items = pd.DataFrame(_iterate_word_items(judgments.uses, pairs, vectors), columns=["metric", *_ITEM_COLUMNS])
    word_items = word_items.round({"human": 9})  # equal means must tie, regardless of summation order
    items_by_metric = {name: word_items[word_items["metric"] == name].dropna() for name in ("level", "change", "shift")}
    pair_items = pairs.rename(columns={"distance": "model", "dissimilarity": "human"})
    items_by_metric["pair"] = pair_items[_ITEM_COLUMNS].dropna()

    metrics = [_Metric(name, items["word"], _make_spearman_statistic(items)) for name, items in items_by_metric.items()]
    if judgments.from_senses:
        metrics += _iterate_ratio_metrics(pairs)
    rows = []
    for name, item_words, statistic in metrics:
        word_count = item_words.nunique()
        if word_count >= _MIN_WORDS:
            value, low, high = _bootstrap_statistic(statistic, item_words, seed)
            rows.append((name, value, low, high, word_count, len(item_words)))
    if not rows:
        raise InputError(f"scoring requires judgments of {_MIN_WORDS} or more words that the model can encode")
    return pd.DataFrame(rows, columns=["figure", "value", "low", "high", "words", "items"])


def _build_pair_table(judgments: Judgments, vectors: NDArray[np.float32]) -> pd.DataFrame:
    """Return the word, periods, cosine distance and rated dissimilarity of each pair."""
    uses, pairs = judgments.uses, judgments.pairs
    first = pairs["first"].to_numpy()
    second = pairs["second"].to_numpy()
    cosines = np.empty(len(pairs))
    for start in range(0, len(pairs), _PAIRS_PER_BLOCK):
        block = slice(start, start + _PAIRS_PER_BLOCK)
        cosines[block] = np.einsum("ij,ij->i", vectors[first[block]], vectors[second[block]])
    periods = _encode_periods(uses)
    forms = extract_forms(uses).to_numpy()
    return pd.DataFrame(
        {
            "word": uses["word"].to_numpy()[first],
            "earlier": np.minimum(periods[first], periods[second]),
            "later": np.maximum(periods[first], periods[second]),
            "same_form": forms[first] == forms[second],
            "distance": 1 - cosines,
            "dissimilarity": SAME_MEANING - pairs["rating"].to_numpy(),
        }
    )


def _encode_periods(uses: pd.DataFrame) -> NDArray[np.intp]:
    """Return the index of each use's period in natural sort order, in which 10 follows 9."""
    padded_names = uses["period"].str.replace(r"\d+", lambda match: match[0].zfill(8), regex=True)
    return pd.factorize(padded_names, sort=True)[0]


def _iterate_word_items(
    uses: pd.DataFrame, pairs: pd.DataFrame, vectors: NDArray[np.float32]
) -> Iterator[tuple[str, str, float, float]]:
    """Yield (metric, word, model value, human value): a level per period, and a change and a shift between periods."""
    mean_dissimilarities = pairs.groupby(["word", "earlier", "later"])["dissimilarity"].mean()
    dissimilarity = defaultdict(lambda: np.nan, mean_dissimilarities.to_dict())
    embedded_uses = uses.assign(period=_encode_periods(uses))[~np.isnan(vectors[:, 0])]
    for word, word_uses in embedded_uses.groupby("word"):
        log_spreads = {}
        mean_vectors = {}
        for period, period_uses in word_uses.groupby("period"):
            try:
                embeddings = Embeddings(vectors[period_uses.index])
                log_spreads[period] = estimate_spread(embeddings, period_uses["document"].to_numpy()).log_value
            except NoVerdictError:
                continue
            mean_vectors[period] = embeddings.mean
            yield "level", word, log_spreads[period], dissimilarity[word, period, period]
        for earlier, later in pairwise(log_spreads):
            human_change = dissimilarity[word, later, later] - dissimilarity[word, earlier, earlier]
            yield "change", word, log_spreads[later] - log_spreads[earlier], human_change
            yield "shift", word, 1 - mean_vectors[earlier] @ mean_vectors[later], dissimilarity[word, earlier, later]


def _make_spearman_statistic(items: pd.DataFrame) -> Statistic:
    # The values are sorted once, so that each resample is ranked by counting.
    model_codes = pd.factorize(items["model"], sort=True)[0]
    human_codes = pd.factorize(items["human"], sort=True)[0]

    def compute_correlation(counts: FloatArray) -> float:
        x = _compute_centered_ranks(model_codes, counts)
        y = _compute_centered_ranks(human_codes, counts)
        return (counts @ (x * y)) / np.sqrt((counts @ (x * x)) * (counts @ (y * y)))

    return compute_correlation


def _compute_centered_ranks(sorted_codes: NDArray[np.intp], counts: FloatArray) -> FloatArray:
    """Return each item's midrank minus the mean rank, when the items are repeated `counts` times."""
    tie_counts = np.bincount(sorted_codes, counts)
    return (tie_counts.cumsum() - tie_counts / 2 - counts.sum() / 2)[sorted_codes]


def _iterate_ratio_metrics(pairs: pd.DataFrame) -> Iterator[_Metric]:
    """Yield `inflection` and `sense`. An item is a word that has both kinds of pair, with its mean distances."""
    same_form = pairs["same_form"]
    same_sense = pairs["dissimilarity"] == 0
    baseline_distances = pairs[same_form & same_sense].groupby("word")["distance"].mean()
    for name, mask in [("inflection", ~same_form & same_sense), ("sense", same_form & ~same_sense)]:
        distances = pairs[mask].groupby("word")["distance"].mean()
        items = pd.DataFrame({"distance": distances, "baseline": baseline_distances}).dropna()
        statistic = partial(_compute_ratio, items["distance"].to_numpy(), items["baseline"].to_numpy())
        yield _Metric(name, items.index.to_series(), statistic)


def _compute_ratio(numerators: FloatArray, denominators: FloatArray, counts: FloatArray) -> float:
    return float(counts @ numerators / (counts @ denominators))


def _bootstrap_statistic(statistic: Statistic, item_words: pd.Series, seed: int) -> tuple[float, float, float]:
    """Return the value of `statistic` and the bounds of its 95% percentile interval."""
    # The items of a word are not independent, so words are the resampling unit.
    word_codes, unique_words = pd.factorize(item_words)
    word_count = len(unique_words)
    rng = np.random.default_rng(seed)
    resampled_counts = rng.multinomial(word_count, np.full(word_count, 1 / word_count), _RESAMPLE_COUNT)
    with np.errstate(invalid="ignore"):  # a correlation with a constant is NaN
        value = statistic(np.ones(len(word_codes)))
        distribution = pd.Series([statistic(counts[word_codes].astype(np.float64)) for counts in resampled_counts])
    low, high = distribution.quantile([0.025, 0.975])
    return value, low, high
