"""Read a run's stored results."""

from functools import cache
from typing import cast

import pandas as pd

from wordbreadth.analysis.findings import AnyFinding, ComparisonFinding, ScanFinding, read_findings
from wordbreadth.analysis.ranking import RankingMetadata
from wordbreadth.config.display_paths import shorten_paths
from wordbreadth.evaluation.experiments import EXPERIMENTS
from wordbreadth.evaluation.experiments.base import Outcome
from wordbreadth.report.run import Condition, Family, Run
from wordbreadth.sampling.stored_corpus import CorpusMetadata
from wordbreadth.sampling.vocabulary import VocabularyMetadata, read_vocabulary_metadata
from wordbreadth.storage.serialization import read_parquet, read_parquet_metadata


class RunResults:
    """Findings, tables and vocabularies are cached, so callers must not modify them."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self._read_findings = cache(read_findings)
        self._read_parquet = cache(read_parquet)
        self._read_vocabulary_metadata = cache(read_vocabulary_metadata)

    def read_finding(self, family: Family) -> AnyFinding:
        """Return the only finding of a family of kind "study" or "scan"."""
        (finding,) = self._read_findings(family.summary_path)
        return finding

    def read_scan(self, family: Family) -> ScanFinding:
        return cast(ScanFinding, self.read_finding(family))

    def read_pairs(self, family: Family) -> list[ComparisonFinding]:
        return cast(list[ComparisonFinding], self._read_findings(family.summary_path))

    def read_ranking(self, condition: Condition) -> pd.DataFrame:
        return self._read_parquet(condition.paths.ranking)

    def read_ranking_metadata(self, condition: Condition) -> RankingMetadata:
        return cast(RankingMetadata, read_parquet_metadata(condition.paths.ranking))

    def read_vocabulary(self, condition: Condition) -> VocabularyMetadata:
        return self._read_vocabulary_metadata(condition.paths)

    def read_corpus_metadata(self, condition: Condition) -> CorpusMetadata:
        return cast(CorpusMetadata, read_parquet_metadata(condition.paths.corpus.counts))

    def read_experiment_table(self, family: Family) -> pd.DataFrame:
        table = self._read_parquet(family.summary_path).assign(corpus=_get_corpus_name(family), model=family.model)
        if family.kind == "judgments":  # each row has the experiment's `path`
            paths = [other.options["path"] for other in self.run.select_families(family.kind)]
            table["judgments"] = shorten_paths(paths)[paths.index(family.options["path"])]
        return table.reindex(columns=["corpus", "model", *EXPERIMENTS[family.kind].COLUMNS])

    def read_outcome(self, family: Family) -> Outcome:
        """Return what an experiment draws its figures from."""
        return Outcome(
            corpus=_get_corpus_name(family),
            model=family.model,
            options=EXPERIMENTS[family.kind].model_validate(family.options),
            results=pd.concat([self._read_parquet(path) for path in family.job_paths], ignore_index=True),
            table=self.read_experiment_table(family),
        )


def _get_corpus_name(family: Family) -> str:
    """An experiment may have no corpus."""
    return family.corpora[0] if family.corpora else ""
