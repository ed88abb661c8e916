"""The workflow from a wheel, in another directory, as a module, and in its conda environment."""

import re
import shutil
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
import yaml
from filelock import SoftFileLock
from helpers import ROOT, TINY_MODEL, Project, list_code_blocks, run_command, run_wordbreadth, write_corpus

from wordbreadth import InputError
from wordbreadth.evaluation.experiments import EXPERIMENTS
from wordbreadth.pipeline.project import lock_project


@pytest.mark.parametrize("profile", ["gpu", "slurm"])
def test_a_gpu_profile_names_every_rule_that_can_use_one(profile):
    rules = [rule for file in ROOT.glob("workflow/rules/*.smk") for rule in file.read_text().split("\n\n\n")]
    gpu_rules = {match[1] for rule in rules if "gpu=GPU_COUNT" in rule and (match := re.match(r"rule (\w+)", rule))}
    gpu_rules |= {experiment.RULE for experiment in EXPERIMENTS.values() if experiment.RULE} | {"test_named_pair"}
    profile_config = yaml.safe_load((ROOT / "config/profiles" / profile / "config.yaml").read_text())
    assert profile_config["set-resources"] == {rule: {"gpu": 1} for rule in gpu_rules}


def test_the_wheel_holds_the_workflow(tmp_path):
    # The new environment borrows this one's libraries, but not its editable wordbreadth.
    venv.create(tmp_path / "env", symlinks=True)
    packages = Path(sysconfig.get_path("purelib", vars={"base": tmp_path / "env"}))
    pip = [sys.executable, "-m", "pip"]
    run_command(*pip, "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", tmp_path, ROOT)
    run_command(*pip, "--python", tmp_path / "env", "install", "--no-deps", *tmp_path.glob("*.whl"))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    location = run_command(tmp_path / "env/bin/python", "-c", "import wordbreadth; print(wordbreadth.__file__)")
    assert location.stdout.startswith(str(packages))

    installed, project = tmp_path / "env/bin/wordbreadth", Project(tmp_path / "私の study")
    write_corpus(project.directory / "本文 files")
    run_command(installed, "init", "--corpus", "本文 files", "--model", TINY_MODEL, cwd=project.directory)
    config = project.directory / "config.yaml"
    edited = config.read_text("utf-8").replace("#  - [bank", "  - [bank").replace("senses: true", "senses: no")
    config.write_text(edited + "experiments: {calibration: {trials: 20, power_trials: 0}}\n", "utf-8")
    run_command(installed, "run", cwd=project.directory)
    assert project.read_table("pair_tests")["verdict"].tolist() == ["bank is broader"]
    assert "already exists" in run_wordbreadth("init", cwd=project.directory, check=False).stderr


def test_plain_snakemake_and_wordbreadth_run_exclude_each_other(project):
    project.configure(seed=1)
    with lock_project(project.directory):
        assert not project.run(check=False) and "another run is still going" in project.output.stderr
        snakemake = [sys.executable, "-m", "snakemake", "--snakefile", ROOT / "workflow/Snakefile", "--cores", "2"]
        assert "another run is still going" in run_command(*snakemake, cwd=project.directory, check=False).stderr
        assert "embed_sample" in run_command(*snakemake, "--dry-run", cwd=project.directory).stdout


def test_a_stale_soft_lock_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr("wordbreadth.storage.locks.FileLock", SoftFileLock)
    path = tmp_path / ".snakemake/wordbreadth.lock"
    path.parent.mkdir()
    path.write_text("1\nanother-host\n")
    with pytest.raises(InputError, match=f"if that run was killed, delete {path}"):
        lock_project(tmp_path)


def snapshot_files(directory):
    """Return each file's modification time, except those that Snakemake itself writes in any dry run."""
    files = [path for path in directory.rglob("*") if path.is_file()]
    return {path: path.stat().st_mtime_ns for path in files if path.parent.name not in ("log", "iocache")}


@pytest.mark.parametrize("as_module", [False, True])
def test_reading_the_snakefile_changes_no_file(project, as_module):
    """Not even in a project that has a lost shard, no marker, and another workflow's lock."""
    project.list_shards()[0].unlink()
    (project.directory / ".snakemake/wordbreadth.trusted").unlink()
    (project.directory / ".snakemake/wordbreadth.lock").unlink(missing_ok=True)
    (project.directory / ".snakemake/locks/0.output.lock").parent.mkdir(exist_ok=True)
    (project.directory / ".snakemake/locks/0.output.lock").write_text("other.txt\n")
    snakefile = ROOT / "workflow/Snakefile"
    if as_module:
        (block,) = list_code_blocks("snakemake")
        snakefile = project.directory / "Snakefile"
        snakefile.write_text(block.replace("wordbreadth/workflow", str(ROOT / "workflow")))
    files = snapshot_files(project.directory)
    output = run_command(sys.executable, "-m", "snakemake", "--dry-run", "-s", snakefile, cwd=project.directory)
    assert "embed_sample" in output.stdout and snapshot_files(project.directory) == files


def test_plain_snakemake_in_another_directory(project, finished_project):
    shutil.rmtree(project.directory / "results/tables")
    arguments = ["--directory", project.directory, "--configfile", project.directory / "config.yaml"]
    run_command(sys.executable, "-m", "snakemake", "--cores", "2", *arguments, cwd=ROOT)
    assert project.read_tables() == finished_project.read_tables()  # so nothing of the demo's config leaked in


def test_as_a_module(project, finished_project):
    shutil.rmtree(project.directory / "results")
    (project.directory / "wordbreadth").symlink_to(ROOT)
    (project.directory / "Snakefile").write_text(*list_code_blocks("snakemake"))
    run_command(sys.executable, "-m", "snakemake", "--cores", "2", cwd=project.directory)
    assert project.read_tables() == finished_project.read_tables()


@pytest.mark.conda
def test_in_the_conda_environment(finished_project, tmp_path):
    project = Project(tmp_path / "project")
    shutil.copytree(finished_project.directory / "texts", project.directory / "texts")
    shutil.copy(finished_project.directory / "config.yaml", project.directory)
    project.run("--sdm", "conda")
    assert list(project.directory.glob(".snakemake/conda/*/bin/python"))
    assert project.read_tables() == finished_project.read_tables()
