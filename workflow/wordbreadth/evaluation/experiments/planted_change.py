"""Whether a trend detects a change of meaning that was planted in real text, and attributes it to the planted uses.

One frequent noun is substituted for another in some of the other's sentences. In the change `broadens`, the share of
these planted uses rises from 0 to 0.5. In `replaced`, it is 0 for the first five periods and 1 for the last five.
"""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from wordbreadth.config.options import CorpusOptions, SamplingOptions
from wordbreadth.config.study import Study
from wordbreadth.errors import InputError
from wordbreadth.evaluation.experiments.base import CorpusExperiment, ExperimentJob
from wordbreadth.evaluation.experiments.rates import Rate

if TYPE_CHECKING:
    from wordbreadth.analysis.findings import TrendFinding

_PERIOD_COUNT = 10
_ALPHA = 0.05
_DETECTION_RATE = Rate("share", "found", "trials")
_PLANTED_SHARES = {  # in each period
    "broadens": np.linspace(0, 0.5, _PERIOD_COUNT),
    "replaced": np.repeat([0, 1], _PERIOD_COUNT // 2),
}
_REPORTED_VERDICTS = {  # the correct one first
    "broadens": ["broadened", "shifted"],
    "replaced": ["shifted", "broadened", "narrowed"],
}


class PlantedChange(CorpusExperiment):
    COLUMNS = ["change", "outcome", *_DETECTION_RATE.columns]
    RULE = "test_planted_change"
    USES_THREADS = True

    pairs: PositiveInt = 50
    uses: PositiveInt = 50  # in each period

    def run(self, job: ExperimentJob) -> pd.DataFrame:
        """Return a row for each pair of nouns and each change."""
        # In `broadens`, three quarters of all uses are the word's own. Rounding adds at most one for each period.
        noun_uses = _sample_noun_uses(job, min_count=_PERIOD_COUNT * self.uses * 3 // 4 + _PERIOD_COUNT)
        rng = np.random.default_rng(job.seed)
        rows = []
        for trial in range(self.pairs):
            word, other = rng.choice(sorted(noun_uses), 2, replace=False).tolist()
            for change, shares in _PLANTED_SHARES.items():
                planted_counts = np.round(shares * self.uses).astype(int)
                own_texts = _assign_periods(noun_uses[word], self.uses - planted_counts, rng)
                planted_texts = _assign_periods(_substitute_word(noun_uses[other], word), planted_counts, rng)
                texts = pd.concat([own_texts.assign(planted=False), planted_texts.assign(planted=True)])
                verdicts = _extract_verdicts(_run_trend(job, word, texts))
                rows.append({"trial": trial, "word": word, "other": other, "change": change} | verdicts)
        return pd.DataFrame(rows)

    def summarize(self, results: pd.DataFrame) -> pd.DataFrame:
        rows = []
        for change, verdicts in _REPORTED_VERDICTS.items():
            trials = results[results["change"] == change]
            outcomes = {verdict: trials[verdict] for verdict in verdicts}
            correct_verdict = verdicts[0]
            is_attributed = trials[correct_verdict] & (trials["planted_share"] > 0.5)
            outcomes[f"{correct_verdict}, and the reason is the planted uses"] = is_attributed
            for outcome, has_outcome in outcomes.items():
                rows.append({"change": change, "outcome": outcome} | _DETECTION_RATE.estimate(has_outcome))
        return pd.DataFrame(rows, columns=self.COLUMNS)


def _sample_noun_uses(job: ExperimentJob, min_count: int) -> dict[str, pd.DataFrame]:
    """Return each noun's uses in sentences that contain it once, for the nouns that have `min_count` of them."""
    from wordbreadth.sampling.clusters import choose_clustering
    from wordbreadth.sampling.counts import count_words
    from wordbreadth.sampling.terms import Term
    from wordbreadth.sampling.uses import sample_uses

    corpus = job.corpora[0]
    sampling = SamplingOptions(pos=["NOUN"], max_occurrences=2 * min_count, seed=job.seed)
    counts = count_words(corpus.type_counts, corpus.language, sampling)
    nouns = counts["word"][counts["content"] & (counts["frequency"] >= min_count)]
    uses = sample_uses(corpus, [Term(noun) for noun in nouns], sampling).uses
    uses = choose_clustering(corpus).label_uses(corpus, uses)
    uses["text"] = corpus.read_sentences(uses["sentence"])

    sentence_forms = corpus.read_sentences(uses["sentence"], "form")
    is_only_use = [forms.count(noun) == 1 for noun, forms in zip(uses["word"], sentence_forms, strict=True)]
    uses = uses[np.array(is_only_use, bool)]
    noun_uses = {noun: group for noun, group in uses.groupby("word") if len(group) >= min_count}
    if len(noun_uses) < 2:
        raise InputError(f"planting a change needs 2 nouns with {min_count} uses each; lower `uses`")
    return noun_uses


def _substitute_word(uses: pd.DataFrame, word: str) -> pd.DataFrame:
    """Return `uses` with `word` replacing the span of each use in its `text`."""
    return uses.assign(text=[use.text[: use.start] + word + use.text[use.end :] for use in uses.itertuples()])


def _assign_periods(uses: pd.DataFrame, period_counts: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    """Return the `text`, `source` segment and a random `period` of the first uses, with `period_counts` in each."""
    periods = rng.permutation(np.repeat(np.arange(_PERIOD_COUNT), period_counts))
    uses = uses[: len(periods)]
    return pd.DataFrame({"text": uses["text"], "source": uses["document_segment"], "period": periods})


def _run_trend(job: ExperimentJob, word: str, texts: pd.DataFrame) -> TrendFinding:
    """Build a temporary corpus from `texts`, and return the trend of `word` in it."""
    from wordbreadth.analysis.study import run_study

    sampling = SamplingOptions(max_occurrences=None, seed=job.seed)
    study = Study(kind="trend", terms=[word], over="period", period=[1], sampling=sampling, alpha=_ALPHA)
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "planted.parquet")
        texts.to_parquet(path, index=False)
        options = CorpusOptions(path=[str(path)], language=job.corpora[0].language, document_column="source")
        corpus = job.build_corpus(options, Path(directory, "corpus"), f"planted {word}")
        (finding,) = run_study([corpus], study, job.store)
    return cast("TrendFinding", finding)


def _extract_verdicts(finding: TrendFinding) -> dict[str, Any]:
    """Return whether `finding` has each verdict, and the share of planted uses in its leading meaning."""
    if finding.note:
        raise InputError(f"planting a change in '{finding.x}': {finding.note}")
    leading_meaning = finding.get_leading_meaning(finding.reasons[0])
    meaning_number = leading_meaning["number"] if leading_meaning else 0
    uses = pd.DataFrame(finding.concordance)
    is_planted = uses["planted"].str.lower() == "true"
    is_significant = finding.is_significant(finding)
    return {
        "broadened": is_significant and finding.effect > 1,
        "narrowed": is_significant and finding.effect < 1,
        "shifted": finding.p_shift is not None and finding.p_shift <= _ALPHA,
        "planted_share": is_planted[uses["meaning"] == meaning_number].mean(),
    }


EXPERIMENT = PlantedChange
