import sys
import time
from pathlib import Path

from wordbreadth.evaluation.experiments import EXPERIMENTS
from wordbreadth.pipeline import project
from wordbreadth.pipeline.rules import (
    encode_json,
    exit_on_input_error,
    get_store_generation,
    make_job_command,
    scale_resource,
)
from wordbreadth.pipeline.workflow_config import load_config
from wordbreadth.pipeline.workflow_plan import WorkflowPlan
from wordbreadth.storage.paths import PROJECT_MARKER_PATH, PROJECT_STORE
from wordbreadth.storage.serialization import read_json
from wordbreadth.storage.versions import VERSIONS

START_TIME = time.time()
with exit_on_input_error():
    plan = WorkflowPlan(load_config(config, workflow.configfiles))
    store_generations = {model: get_store_generation(model) for model in plan.config.models | plan.models}
    if workflow.is_main_process:
        project.check_outputs_are_owned(plan.run.list_outputs())

compute = plan.config.compute
JOB = make_job_command(workflow.deployment_settings.deployment_method, compute)
GPU_COUNT = int(compute.device == "cuda")
TORCH_MB = 6000  # a CUDA build of torch takes 4 GB on import
ENVIRONMENT = "../../envs/environment.yaml"


wildcard_constraints:
    corpus="[^/]+",
    model="[^/]+",
    name="[^/]+",
    job="[0-9]+",


def get_dataset_input(name):
    return [PROJECT_STORE.get_dataset(name.split("/")[0])] if name else []


def get_corpus_parts(wildcards):
    paths = PROJECT_STORE.get_corpus(wildcards.corpus)
    part_count = plan.corpora[wildcards.corpus].index_task.part_count
    return paths.list_sentence_parts(part_count) + paths.list_record_parts(part_count)


def get_corpus_inputs(*corpora):
    """A job is given each corpus's `counts`, and also reads its `data`."""
    inputs = {"counts": [], "data": []}
    for corpus in corpora:
        paths = PROJECT_STORE.get_corpus(corpus)
        inputs["counts"].append(paths.counts)
        inputs["data"] += paths.list_data_files(plan.corpora[corpus].index_task.part_count)
    return inputs


def get_job_inputs(job):
    """A job on a ranked corpus runs after the ranking, whose vectors it shares."""
    ranked_corpora = [corpus for corpus in job.corpora if (corpus, job.model) in plan.sample_tasks]
    return get_corpus_inputs(*job.corpora) | {
        "model": PROJECT_STORE.get_model(job.model),
        "rankings": [
            PROJECT_STORE.get_corpus(name).get_ranking(job.model).ranking for name in ranked_corpora
        ],
        "wordnet": get_dataset_input(job.wordnet),
    }


def get_study_job(wildcards):
    return plan.study_jobs[wildcards.name, int(wildcards.job)]


def get_pair_table_job(wildcards):
    return plan.pair_table_jobs[wildcards.corpus, wildcards.model, int(wildcards.job)]


def get_experiment_job(kind, wildcards):
    return plan.experiment_jobs[kind, wildcards.name, int(wildcards.job)]


def get_named_pair_threads(wildcards):
    """One pair in one corpus has little to embed. Across corpora, a job may embed each one's typical words."""
    job = get_study_job(wildcards)
    return 1 if len(job.task.pairs) == len(job.corpora) == 1 else compute.threads


def get_model(wildcards):
    with exit_on_input_error():
        return plan.models[plan.add_model(wildcards.model)]


def get_embedding_outputs(wildcards):
    with exit_on_input_error():
        vocabulary = read_json(Path(checkpoints.sample_words.get(**wildcards).output.vocabulary))
    return expand(rules.embed_sample.output[0], job=range(vocabulary["jobs"]), **wildcards)
