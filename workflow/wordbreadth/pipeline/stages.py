"""The stages. A job of the workflow calls one, and the in-process executor calls the same ones in turn.

Each imports its own heavy dependencies, because every job pays for the imports of this module.
"""

import time
from dataclasses import asdict
from pathlib import Path

from wordbreadth import progress
from wordbreadth.config.datasets import WORDNETS
from wordbreadth.config.options import CorpusOptions, DeviceOptions
from wordbreadth.config.study import Study
from wordbreadth.corpus.datasets import list_dataset_files, locate_dataset
from wordbreadth.embedding.models import download_model
from wordbreadth.embedding.store.format1 import migrate_vectors
from wordbreadth.embedding.store.identity import ModelIdentity
from wordbreadth.embedding.store.shards import count_lost_shards
from wordbreadth.embedding.store.vector_store import VectorStore
from wordbreadth.embedding.store.vocabulary import EmbeddedVocabulary
from wordbreadth.errors import InputError
from wordbreadth.pipeline.corpora import CorpusPlan, TokenizeTask, plan_corpus
from wordbreadth.pipeline.tasks import ExperimentTask, PairSampleTask, PairTableTask, SampleTask
from wordbreadth.sampling import index, vocabulary
from wordbreadth.sampling.selection import check_script, detect_selected_language
from wordbreadth.sampling.stored_corpus import StoredCorpus
from wordbreadth.storage.digests import hash_file
from wordbreadth.storage.memos import redirect_memos
from wordbreadth.storage.paths import PROJECT_STORE, CorpusPaths, RankingPaths, StorePaths
from wordbreadth.storage.serialization import read_json, read_parquet, write_json, write_parquet

_MAX_LISTED_FILES = 5


def fetch_data(name: str, output: Path) -> None:
    full_name = next((wordnet for wordnet in WORDNETS.values() if wordnet.startswith(name)), name)
    write_json(output, {"directory": str(locate_dataset(full_name))})


def fetch_model(model: ModelIdentity, generation: int, device_options: DeviceOptions, output: Path) -> None:
    """Download a model, and record its store of vectors. `rules.get_store_generation` explains `generation`."""
    download_model(model.spec)
    store = open_vector_store(PROJECT_STORE, model, device_options)
    record = {
        "vectors": store.directory.name,
        "generation": generation,
        "lost_shards": count_lost_shards(store.directory),
        "opened": time.time(),  # Snakemake skips a job whose inputs were rewritten with the same content
    }
    write_json(output, asdict(store.model) | record)


def has_lost_vectors(paths: StorePaths, model: str) -> bool:
    """Return whether any of a model's vectors were deleted since `fetch_model` recorded them."""
    record = read_json(paths.get_model(model))
    directory = paths.vectors / record["vectors"]
    return not directory.is_dir() or count_lost_shards(directory) > record.get("lost_shards", 0)


def open_vector_store(paths: StorePaths, model: ModelIdentity, device_options: DeviceOptions) -> VectorStore:
    store = VectorStore(paths, model, device_options)
    store.directory.mkdir(parents=True, exist_ok=True)
    migrate_vectors(store)
    return store


def tokenize_part(task: TokenizeTask, sentences: Path, records: Path) -> None:
    from wordbreadth.corpus.tokenization import tokenize_files

    root, files = task.root, list(map(Path, task.file_hashes))
    if task.dataset:
        root, files = list_dataset_files(task.dataset)
        start, stop = (part * len(files) // task.part_count for part in (task.part_index, task.part_index + 1))
        files = files[start:stop]
    for name, sha256 in task.file_hashes.items():
        if hash_file(root / name) != sha256:
            raise InputError(f"{root / name} changed during the run; run again")
    tokenize_files(root, files, task.options, sentences, records, task.lemmatize)


def index_corpus(corpus: StoredCorpus, task: index.IndexTask) -> None:
    index.index_corpus(corpus.paths, task)
    print_corpus_summary(corpus, task.is_language_detected)


def build_corpus(plan: CorpusPlan, paths: CorpusPaths, name: str) -> StoredCorpus:
    """Run a corpus's tokenization and indexing in this process."""
    part_count = len(plan.tokenize_tasks)
    outputs = zip(paths.list_sentence_parts(part_count), paths.list_record_parts(part_count), strict=True)
    for task, (sentences, records) in zip(plan.tokenize_tasks, outputs, strict=True):
        tokenize_part(task, sentences, records)
    index.index_corpus(paths, plan.index_task)
    return StoredCorpus(paths, name)


def print_corpus_summary(corpus: StoredCorpus, is_language_detected: bool) -> None:
    metadata = corpus.metadata
    language = f"recognised as {corpus.language}" if is_language_detected else corpus.language
    line = (
        f"Read {corpus.name}: {metadata['words']:,} words in {metadata['documents']:,} documents, language {language}"
    )
    if left_out := list(metadata["left_out"]):
        line += f"; no text in {', '.join(left_out[:_MAX_LISTED_FILES])}"
    if len(left_out) > _MAX_LISTED_FILES:
        line += f" and {len(left_out) - _MAX_LISTED_FILES:,} more"
    if metadata["near_copies"]:
        line += f"; {len(metadata['near_copies']):,} near-copies of documents dropped"
    progress.print_status(line)


def sample_words(ranking: RankingPaths, task: SampleTask) -> None:
    check_script(StoredCorpus(ranking.corpus))
    vocabulary.sample_vocabulary(ranking, task.vocabulary, task.sampling, task.occurrences_per_job)


def embed_sample(ranking: RankingPaths, store: VectorStore, job: int, output: Path) -> None:
    uses = read_parquet(ranking.uses, job=job)
    store.embed_missing(StoredCorpus(ranking.corpus), uses)
    write_json(output, {"uses": len(uses)})


def rank_words(ranking: RankingPaths, store: VectorStore, senses: bool) -> None:
    from wordbreadth.analysis.ranking import rank_words

    write_parquet(ranking.ranking, *rank_words(EmbeddedVocabulary(ranking, store), senses))


def sample_pairs(ranking: RankingPaths, task: PairSampleTask, output: Path) -> None:
    from wordbreadth.analysis.pairs import GapStratum, sample_pairs

    strata = [GapStratum((gap,), task.pairs_per_gap) for gap in task.gaps]
    write_parquet(output, sample_pairs(read_parquet(ranking.ranking), strata, "rank", task.seed))


def compare_pair_table(
    corpus: StoredCorpus, store: VectorStore, pairs: Path, task: PairTableTask, output: Path
) -> None:
    from wordbreadth.analysis.findings import write_findings
    from wordbreadth.analysis.pairs import compare_sampled_pairs

    write_findings(
        output, compare_sampled_pairs(corpus, read_parquet(pairs)[task.start : task.stop], task.study, store)
    )


def run_study(corpora: list[StoredCorpus], store: VectorStore, study: Study, output: Path) -> None:
    from wordbreadth.analysis.findings import write_findings
    from wordbreadth.analysis.study import run_study

    write_findings(output, run_study(corpora, study, store))


def run_workflow_study(corpora: list[StoredCorpus], store: VectorStore, study: Study, output: Path) -> None:
    """A workflow fixes each corpus's language before any job runs, so `where` must not select another."""
    for corpus in corpora:
        language = detect_selected_language(corpus, study.where) if corpus.metadata["recognised"] else corpus.language
        if language != corpus.language:
            raise InputError(
                f"the documents of {corpus.name} with {study.where} are in '{language}', but the corpus was recognised "
                f"as '{corpus.language}'; give this study an entry of `corpora` that has `language: {language}`"
            )
    run_study(corpora, store, study, output)


def run_experiment(corpora: list[StoredCorpus], store: VectorStore, task: ExperimentTask, output: Path) -> None:
    from wordbreadth.evaluation.experiments import EXPERIMENTS
    from wordbreadth.evaluation.experiments.base import ExperimentJob

    def build_experiment_corpus(options: CorpusOptions, directory: Path, name: str) -> StoredCorpus:
        directory.mkdir(parents=True, exist_ok=True)
        with redirect_memos(directory):  # its files are temporary
            plan = plan_corpus(options, lemmatize=False)
        return build_corpus(plan, CorpusPaths(directory), name)

    for corpus in corpora:
        check_script(corpus)
    job = ExperimentJob(task.parameters, task.sampling, corpora, store, task.model, build_experiment_corpus)
    write_parquet(output, EXPERIMENTS[task.kind].model_validate(task.options).run(job))
