"""Results are shared, so they have no absolute path, and a workflow's have no column that was not requested."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from helpers import TINY_MODEL, write_corpus

from wordbreadth import Corpus, InputError
from wordbreadth.config.display_paths import shorten_config_paths, shorten_paths
from wordbreadth.embedding.models import download_model, resolve_model
from wordbreadth.pipeline import stages
from wordbreadth.pipeline.workflow_config import load_config
from wordbreadth.pipeline.workflow_plan import WorkflowPlan
from wordbreadth.report.export import write_tables
from wordbreadth.storage.paths import PROJECT_STORE


@pytest.fixture(scope="module")
def private_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("private-home")
    shutil.copytree(download_model(resolve_model(TINY_MODEL)), directory / "local-model")
    for seed, name in enumerate(["old", "new"]):
        write_corpus(directory / name / "texts", seed, documents=10)
    rows = [(f"{number:02}.txt", "AB"[number % 2], f"writer{number}", "secret", 1990) for number in range(10)]
    columns = ["file", "party", "author", "diagnosis", "year"]
    pd.DataFrame(rows, columns=columns).to_csv(directory / "people.csv", index=False)
    return directory


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        (["/home/me/a.csv", "data/a.txt", "example:sotu", "~/b.csv"], ["a.csv", "data/a.txt", "example:sotu", "b.csv"]),
        (["/home/me/texts/**/*.txt", "/home/me/texts/"], ["texts/**/*.txt", "texts"]),
        (["/home/me/old/texts", "/home/me/new/texts", "/home/me/a"], ["old/texts", "new/texts", "a"]),
        (["/home/me/texts", "/home/me/texts/"], ["texts", "texts"]),
    ],
)
def test_shorten_paths(paths, expected):
    assert shorten_paths(paths) == expected


def test_a_configs_paths_are_shortened_but_not_its_words():
    config = {"words": {"list": "/home/me/words.txt", "include": ["/r/politics"]}, "pairs": "/home/me/pairs.txt"}
    assert shorten_config_paths(config) == {
        "words": {"list": "words.txt", "include": ["/r/politics"]},
        "pairs": "pairs.txt",
    }


def test_a_result_has_no_absolute_path(private_directory, tmp_path):
    corpus = Corpus(private_directory / "old/texts", model=private_directory / "local-model", language="en")
    result = corpus.compare("bank", corpus=private_directory / "new/texts", permutations=9, max_occurrences=20)
    assert (result.group_x, result.group_y, result.model) == ("old/texts", "new/texts", "local-model")
    result.report(tmp_path / "page.html")
    result.usage_graph(tmp_path / "graph.zip")
    contents = [json.dumps(result.to_dict()).encode(), *(path.read_bytes() for path in tmp_path.iterdir())]
    assert not any(b"private-home" in content for content in contents)


def run_studies(config):
    """Run the stages of a workflow that has one corpus and only studies, without Snakemake and the figures."""
    plan = WorkflowPlan(load_config(config))
    corpus = stages.build_corpus(plan.corpora["main"], PROJECT_STORE.get_corpus("main"), "main")
    stages.fetch_model(plan.models["local"], 0, plan.config.compute, PROJECT_STORE.get_model("local"))
    store = stages.open_vector_store(PROJECT_STORE, plan.models["local"], plan.config.compute)
    for (name, index), job in plan.study_jobs.items():
        stages.run_study([corpus], store, job.task, PROJECT_STORE.get_study_results(name, index))
    write_tables(plan.run)


def test_a_run_exports_only_requested_columns_and_no_absolute_path(private_directory, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study = {"compare": "bank", "by": "Party", "usage_graph": 5, "words": {"max_occurrences": 20}}
    corpus = {"path": private_directory / "old/texts", "metadata": private_directory / "people.csv", "language": "en"}
    config = {
        "corpora": {"main": {key: str(value) for key, value in corpus.items()}},
        "models": {"local": str(private_directory / "local-model")},
        "studies": {"plain": study, "dated": study | {"columns": "year"}, "full": study | {"columns": "all"}},
        "test": {"permutations": 9},
    }
    run_studies(config)
    columns = {path.stem: set(pd.read_csv(path, sep="\t").columns[7:]) for path in Path("results/uses").glob("*.tsv")}
    assert columns["plain"] == {"party", "author"} and columns["dated"] == {"party", "author", "year"}
    assert "diagnosis" in columns["full"]
    assert "secret" not in PROJECT_STORE.get_study_results("plain", 0).read_text("utf-8")
    outputs = [path for path in Path("results").rglob("*.*") if path.is_file() and "store" not in path.parts]
    assert not any(b"private-home" in path.read_bytes() for path in outputs)

    with pytest.raises(InputError, match="no column 'yaer'"):
        run_studies(config | {"studies": {"misspelled": study | {"columns": ["yaer"]}}})
