"""The layout of a project's results and of a store. docs/outputs.md describes the files."""

from dataclasses import dataclass
from pathlib import Path

RESULTS_DIRECTORY = Path("results")
TABLES_DIRECTORY = RESULTS_DIRECTORY / "tables"
FIGURES_DIRECTORY = RESULTS_DIRECTORY / "figures"
USES_DIRECTORY = RESULTS_DIRECTORY / "uses"
LOGS_DIRECTORY = RESULTS_DIRECTORY / "logs"
BENCHMARKS_DIRECTORY = RESULTS_DIRECTORY / "benchmarks"
REPORT_PATH = RESULTS_DIRECTORY / "report.html"
PROVENANCE_PATH = RESULTS_DIRECTORY / "provenance.json"
OWNERSHIP_DIRECTORY = RESULTS_DIRECTORY / ".written"
PROJECT_LOCK_PATH = Path(".snakemake", "wordbreadth.lock")
PROJECT_MARKER_PATH = Path(".snakemake", "wordbreadth.trusted")


@dataclass(frozen=True)
class RankingPaths:
    """One corpus's vocabulary under one model."""

    directory: Path

    @property
    def corpus(self) -> "CorpusPaths":
        return CorpusPaths(self.directory.parent)

    @property
    def uses(self) -> Path:
        return self.directory / "uses.parquet"

    @property
    def vocabulary(self) -> Path:
        return self.directory / "vocabulary.json"

    @property
    def ranking(self) -> Path:
        return self.directory / "ranking.parquet"

    def get_sampled_pair_results(self, job: int) -> Path:
        return self.directory / "tests" / f"{job}.json"


@dataclass(frozen=True)
class CorpusPaths:
    """One tokenized corpus. Each tokenization job writes one part."""

    directory: Path

    @property
    def counts(self) -> Path:
        """Written last, so its existence marks the corpus as complete."""
        return self.directory / "counts.parquet"

    @property
    def documents(self) -> Path:
        return self.directory / "documents.parquet"

    @property
    def repeats(self) -> Path:
        return self.directory / "repeats.parquet"

    def list_sentence_parts(self, part_count: int) -> list[Path]:
        return [self.directory / "sentences" / f"{part}.parquet" for part in range(part_count)]

    def list_record_parts(self, part_count: int) -> list[Path]:
        return [self.directory / "records" / f"{part}.parquet" for part in range(part_count)]

    def list_data_files(self, part_count: int) -> list[Path]:
        """Return the files besides `counts` that reading the corpus needs."""
        return [self.documents, self.repeats, *self.list_sentence_parts(part_count)]

    def get_ranking(self, model: str) -> RankingPaths:
        return RankingPaths(self.directory / model)


@dataclass(frozen=True)
class StorePaths:
    """A project's `results/store`, or the store in the user's cache."""

    directory: Path

    @property
    def corpora(self) -> Path:
        return self.directory / "corpora"

    @property
    def vectors(self) -> Path:
        return self.directory / "vectors"

    @property
    def models(self) -> Path:
        return self.directory / "models"

    @property
    def datasets(self) -> Path:
        return self.directory / "data"

    @property
    def commands(self) -> Path:
        """What the commands and Python store: a directory for each key."""
        return self.directory / "commands"

    @property
    def pins(self) -> Path:
        """The locks of running commands. They are beside the store, which `clean` can then leave empty."""
        return self.directory.parent / ".pins"

    @property
    def findings(self) -> Path:
        """The lines that a run prints when it finishes."""
        return self.directory / "findings.json"

    @property
    def needed_paths(self) -> Path:
        """What the most recently started run needs, which `clean` keeps."""
        return self.directory / "needed.json"

    @property
    def provenance(self) -> Path:
        return self.directory.parent / PROVENANCE_PATH.name

    @property
    def format1_shards(self) -> Path:
        return self.directory / "shards"

    @property
    def format1_markers(self) -> Path:
        return self.directory / "current"

    @property
    def format1_provenance(self) -> Path:
        """A copy of the provenance of format 1, which names its shards."""
        return self.directory / "format1.json"

    def get_corpus(self, name: str) -> CorpusPaths:
        return CorpusPaths(self.corpora / name)

    def get_model(self, name: str) -> Path:
        return self.models / f"{name}.json"

    def get_dataset(self, name: str) -> Path:
        return self.datasets / f"{name}.json"

    def get_study_results(self, name: str, job: int) -> Path:
        return self.directory / "studies" / name / f"{job}.json"

    def get_named_pair_results(self, name: str, job: int) -> Path:
        return self.directory / "named_pairs" / name / f"{job}.json"

    def get_experiment_results(self, kind: str, name: str, job: int) -> Path:
        return self.directory / "experiments" / kind / name / f"{job}.parquet"

    def get_summary(self, kind: str, name: str, index: int, extension: str) -> Path:
        return self.directory / "summaries" / kind / name / f"{index}.{extension}"

    def get_command_corpus(self, key: str) -> CorpusPaths:
        return CorpusPaths(self.commands / key)

    def get_command_result(self, key: str) -> Path:
        return self.commands / f"answer-{key}" / "answer.json"

    def get_command_table(self, key: str) -> Path:
        return self.commands / f"table-{key}" / "table.parquet"


def get_project_store(results_directory: Path = RESULTS_DIRECTORY) -> StorePaths:
    return StorePaths(results_directory / "store")


PROJECT_STORE = get_project_store()
