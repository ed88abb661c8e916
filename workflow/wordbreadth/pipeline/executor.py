"""Run a plan in this process. Where Snakemake compares a task with the last run's, this looks up its digest."""

from contextlib import suppress
from dataclasses import asdict

from wordbreadth.analysis.findings import AnyFinding, read_findings
from wordbreadth.config.options import AUTO
from wordbreadth.errors import InputError
from wordbreadth.pipeline import stages
from wordbreadth.pipeline.command_store import StoreHandle
from wordbreadth.pipeline.corpora import CorpusPlan
from wordbreadth.pipeline.plan import Plan
from wordbreadth.sampling.selection import detect_selected_language, select_documents
from wordbreadth.sampling.stored_corpus import StoredCorpus
from wordbreadth.storage.digests import compute_digest
from wordbreadth.storage.paths import CorpusPaths, StorePaths
from wordbreadth.storage.versions import VERSIONS


def open_corpora(plan: Plan, where: str | None, handle: StoreHandle) -> list[StoredCorpus]:
    """Return the documents of each of the plan's corpora that satisfy `where`, building those that are not stored."""
    project_store = handle.get_project_store()
    # Others may read a project's results, so they get nothing of a corpus that its runs have not stored.
    if project_store and all(_is_workflow_corpus(corpus, project_store) for corpus in plan.corpora.values()):
        handle.paths = project_store
    corpora = []
    for name, options in plan.config.corpora.items():
        corpus = _load_corpus(plan.corpora[name], handle, name)
        language = detect_selected_language(corpus, where) if options.language == AUTO else corpus.language
        if language != corpus.language:
            plan.set_language(name, language)
            corpus = _load_corpus(plan.corpora[name], handle, name)
        corpora.append(select_documents(corpus, where))
        stages.print_corpus_summary(corpora[-1], options.language == AUTO)
    return corpora


def execute_study(plan: Plan, name: str, handle: StoreHandle) -> AnyFinding:
    """Return the finding of a study of all the plan's corpora, running it unless it is stored."""
    where = plan.plan_study(name).task.where  # this checks the study before any corpus is read
    corpora = open_corpora(plan, where, handle)
    job = plan.plan_study(name)  # in the languages of the selected documents
    model = plan.models[job.model]
    vector_paths = _choose_vector_store(corpora, handle)
    for directory_name in model.list_directory_names():
        handle.pin_entry(vector_paths.vectors / directory_name, vector_paths)
    vector_store = stages.open_vector_store(vector_paths, model, plan.config.compute)
    corpus_keys = [(corpus.name, corpus.metadata["key"]) for corpus in corpora]
    key = compute_digest(corpus_keys, job.task.model_dump(), asdict(vector_store.model), VERSIONS)
    output = handle.paths.get_command_result(key)
    handle.pin_entry(output.parent)
    with suppress(InputError):
        return read_findings(output)[0]
    stages.run_study(corpora, vector_store, job.task, output)
    return read_findings(output)[0]


def _load_corpus(plan: CorpusPlan, handle: StoreHandle, name: str) -> StoredCorpus:
    """Return the corpus with this plan's key, whether the workflow or a command stored it, or else build it."""
    command_paths = handle.paths.get_command_corpus(plan.index_task.key)
    for paths in [*_list_workflow_corpora(handle.paths), command_paths]:
        handle.pin_entry(paths.directory)
        if _is_stored(plan, paths):
            return StoredCorpus(paths, name)
    return stages.build_corpus(plan, command_paths, name)


def _choose_vector_store(corpora: list[StoredCorpus], handle: StoreHandle) -> StorePaths:
    """A project's own texts share its vectors, even when they are read with other columns or by another release."""
    project_store = handle.get_project_store()
    if project_store is None:
        return handle.paths
    project_sources = set()
    for paths in _list_workflow_corpora(project_store):
        with suppress(InputError):
            project_sources.add(StoredCorpus(paths).metadata["source"])
    return project_store if all(corpus.metadata["source"] in project_sources for corpus in corpora) else handle.paths


def _is_workflow_corpus(plan: CorpusPlan, store: StorePaths) -> bool:
    return any(_is_stored(plan, paths) for paths in _list_workflow_corpora(store))


def _list_workflow_corpora(store: StorePaths) -> list[CorpusPaths]:
    return [CorpusPaths(directory) for directory in store.corpora.glob("*")]


def _is_stored(plan: CorpusPlan, paths: CorpusPaths) -> bool:
    """Return whether `paths` has the complete corpus with this plan's key."""
    corpus = StoredCorpus(paths)
    try:
        has_key = corpus.metadata["key"] == plan.index_task.key
    except InputError:
        return False
    return has_key and all(path.exists() for path in paths.list_data_files(corpus.part_count))
