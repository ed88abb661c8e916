"""Which jobs a change reruns, which vectors it computes, and that the result equals a clean rebuild's.

A dry run checks the triggers of each change alone. One real run then checks several changes together.
"""

import os
import re
import shutil

import pandas as pd
import pytest
from helpers import BASE_CONFIG, NOUNS, ROOT, TABLES_TARGET, TINY_MODEL, Project, run_wordbreadth, write_corpus

from wordbreadth.embedding import models

AGGREGATES = {"summarize_results", "write_tables"}
TESTS = {"test_named_pair", "test_pair_table"} | AGGREGATES
RANKING = {"rank_words", "pair_by_rank_gap"} | TESTS
SAMPLING = {"sample_words", "embed_sample"} | RANKING
CORPUS = {"tokenise_part", "index_corpus"} | SAMPLING
WORDS = BASE_CONFIG["words"]


def run_and_diff(project, **options):
    """Return the rules that rule_names and the vectors that they added, after checking that none was embedded twice."""
    before, logs = set(project.list_vectors()), project.get_log_times()
    rule_names = set(project.run(TABLES_TARGET, **options))
    new_logs = [
        project.directory / "results/logs" / log
        for log, time in project.get_log_times().items()
        if logs.get(log) != time
    ]
    embedded_counts = [count for log in new_logs for count in re.findall(r"Embedded ([\d,]+) uses", log.read_text())]
    added = set(stored := project.list_vectors()) - before
    assert len(stored) == len(set(stored)) and len(added) == sum(
        int(count.replace(",", "")) for count in embedded_counts
    )
    return rule_names, added


def check_against_clean_build(project):
    """Check the tables against a clean build, and return the vectors that it needed."""
    ignored = shutil.ignore_patterns("results", ".snakemake")
    clean = Project(shutil.copytree(project.directory, project.directory.with_name("clean"), ignore=ignored))
    clean.run(TABLES_TARGET)
    assert project.read_tables() == clean.read_tables()
    needed = set(clean.list_vectors())
    shutil.rmtree(clean.directory)
    return needed


def test_nothing_reruns(project, finished_project):
    (project.directory / "texts" / "00.txt").touch()
    project.configure(compute={"batch_tokens": 64, "device": "cpu", "threads": 1})
    assert not project.run()  # in a moved directory, too
    assert project.read_tables() == finished_project.read_tables()


CONFIG_CHANGES = {
    "test": ({"test": {"permutations": 299, "alpha": 0.2}}, TESTS),
    "pair added": ({"pairs": [["bank", "river"], ["light", "stood"]]}, {"test_named_pair"} | AGGREGATES),
    "word added": ({"words": WORDS | {"list": [*NOUNS, "sold"], "max_occurrences": 50}}, SAMPLING),
    "word removed": ({"words": WORDS | {"list": NOUNS[:-1], "max_occurrences": 30}}, SAMPLING),
    "renamed": ({"corpora": {"renamed": {"path": "texts", "pattern": "{number}"}}}, CORPUS),
    "model": (
        {"models": BASE_CONFIG["models"] | {"other": {"name": TINY_MODEL, "layer": 1}}},
        {"fetch_model"} | SAMPLING,
    ),
}


def apply_config_changes(project, *names):
    for name in names:
        project.configure(**CONFIG_CHANGES[name][0])


@pytest.mark.parametrize("name", CONFIG_CHANGES)
def test_a_config_change_triggers_only_its_own_rules(project, name):
    apply_config_changes(project, name)
    assert project.list_planned_rules(TABLES_TARGET) == CONFIG_CHANGES[name][1]


def test_config_changes_that_need_no_new_vector(project, finished_project):
    apply_config_changes(project, "test", "word removed", "renamed")
    assert run_and_diff(project) == (CORPUS, set())
    ranking = project.read_table("ranking")
    assert "engine" not in set(ranking["word"]) and set(ranking["occurrences"]) == {30}
    assert set(project.read_table("pair_tests")["corpus_x"]) == {"renamed"}
    assert project.read_table("pair_tests")["p_householder"][0] == pytest.approx(2 / 300, rel=1e-4)
    assert check_against_clean_build(project) <= set(finished_project.list_vectors())


def test_config_changes_that_embed_only_the_new_uses(project, finished_project):
    apply_config_changes(project, "pair added", "word added", "model")
    rule_names, added = run_and_diff(project)
    assert rule_names == {"fetch_model"} | SAMPLING and project.read_tables() != finished_project.read_tables()
    assert added == check_against_clean_build(project) - set(finished_project.list_vectors())
    (old_shard,) = finished_project.list_shards()
    new_shards = set(project.directory.glob(f"results/store/vectors/{old_shard.parent.name}/*.arrow"))
    new_words = {word for path in new_shards if path.name != old_shard.name for word in pd.read_feather(path)["word"]}
    assert new_words == {*NOUNS, "sold", "stood"} and len({encoder for encoder, *_ in added}) == 2


def edit_file_keeping_size_and_time(texts):
    status = (texts / "00.txt").stat()
    (texts / "00.txt").write_text((texts / "00.txt").read_text().replace("light", "table"))
    os.utime(texts / "00.txt", ns=(status.st_atime_ns, status.st_mtime_ns))


def add_backdated_files(texts):
    for path in write_corpus(texts / "more", seed=1, documents=2).iterdir():
        os.utime(path, (0, 0))


def delete_file(texts):
    (texts / "01.txt").unlink()


FILE_CHANGES = [edit_file_keeping_size_and_time, add_backdated_files, delete_file]


@pytest.mark.parametrize("change", FILE_CHANGES)
def test_a_changed_file_triggers_its_corpus(project, change):
    change(project.directory / "texts")
    assert project.list_planned_rules(TABLES_TARGET) == CORPUS


def test_changed_files_embed_only_their_new_sentences(project, finished_project):
    for change in FILE_CHANGES:
        change(project.directory / "texts")
    rule_names, added = run_and_diff(project)
    stored = set(finished_project.list_vectors())
    assert rule_names == CORPUS and project.read_tables() != finished_project.read_tables()
    assert added == check_against_clean_build(project) - stored and 0 < len(added) < len(stored) / 4


def test_a_use_outside_the_sample_still_changes_the_frequency(project, finished_project):
    with (project.directory / "texts/25.txt").open("a") as text:
        text.write("Some river.\n")
    assert not run_and_diff(project)[1]
    before, after = (
        run.read_table("ranking").set_index("word")["frequency"]["river"] for run in (finished_project, project)
    )
    assert after == before + 1


def test_going_back_embeds_nothing_even_without_snakemakes_records(project, finished_project):
    project.configure(models={"tiny": {"name": TINY_MODEL, "layer": 1}})
    assert len(run_and_diff(project)[1]) == len(finished_project.list_vectors())
    assert project.read_tables() != finished_project.read_tables()
    project.configure(BASE_CONFIG)
    shutil.rmtree(project.directory / ".snakemake")
    assert not run_and_diff(project)[1] and project.read_tables() == finished_project.read_tables()

    assert "Deleted 2 files" in run_wordbreadth("clean", cwd=project.directory).stdout
    assert project.list_vectors() == finished_project.list_vectors() and not project.run(TABLES_TARGET)


def test_a_local_model_is_known_by_its_files(project, finished_project):
    from safetensors.numpy import load_file, save_file

    model_directory = shutil.copytree(
        models.download_model(models.resolve_model(TINY_MODEL)), project.directory / "my model"
    )
    project.configure(models={"tiny": "my model"})
    project.run(TABLES_TARGET)
    assert project.read_tables() == finished_project.read_tables()
    weights = load_file(model_directory / "model.safetensors")
    weights["bert.embeddings.position_embeddings.weight"] *= 2
    save_file(weights, model_directory / "model.safetensors")
    assert len(run_and_diff(project)[1]) == len(finished_project.list_vectors())
    assert project.read_tables() != finished_project.read_tables()


def install_upgrade(directory, *stages):
    """Copy the package with edited source and these stages' versions raised. Return the environment that uses it."""
    for name in ("workflow", "config", "envs"):
        shutil.copytree(ROOT / name, directory / name)
    package = directory / "workflow/wordbreadth"
    edits = dict.fromkeys(["corpus/text/segment.py", "embedding/forward.py", "stats/permutation.py"], "# edited\n")
    edits["storage/versions.py"] = "".join(f"VERSIONS[{stage!r}] += 1\n" for stage in stages)
    for file, lines in edits.items():
        (package / file).write_text((package / file).read_text("utf-8") + lines, "utf-8")
    return {"PYTHONPATH": str(package.parent)}


@pytest.mark.parametrize(("stages", "rules"), [([], set()), (["tokenize"], CORPUS), (["study"], TESTS)])
def test_an_upgrade_triggers_only_the_stages_from_a_raised_version(project, tmp_path, stages, rules):
    assert project.list_planned_rules(TABLES_TARGET, env=install_upgrade(tmp_path / "upgraded", *stages)) == rules


@pytest.mark.parametrize(
    ("stages", "rules"), [(["tokenize", "study"], CORPUS), (["embed"], {"fetch_model", "embed_sample"} | RANKING)]
)
def test_an_upgrade_embeds_again_only_if_the_encoders_version_rose(project, finished_project, tmp_path, stages, rules):
    rule_names, added = run_and_diff(project, env=install_upgrade(tmp_path / "upgraded", *stages))
    assert rule_names == rules and len(added) == (len(finished_project.list_vectors()) if stages == ["embed"] else 0)
    assert project.read_tables() == finished_project.read_tables()


def test_cores_and_job_sizes_change_no_table_and_embed_nothing(project, finished_project):
    sizes = {"megabytes_per_job": 0.015, "occurrences_per_job": 300}
    project.configure(test={"permutations": 199, "pairs_per_job": 3}, compute=sizes)
    rule_names = project.run(TABLES_TARGET, "--cores", "1")
    assert rule_names["test_pair_table"] == rule_names["tokenise_part"] == rule_names["embed_sample"] == 2
    assert project.read_tables() == finished_project.read_tables()
    assert project.list_vectors() == finished_project.list_vectors()
