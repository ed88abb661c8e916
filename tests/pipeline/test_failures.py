import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from functools import partial

import psutil
import pytest
import torch
from helpers import TABLES_TARGET, run_wordbreadth

from wordbreadth import InputError, load_word
from wordbreadth.pipeline import gpu

RUN_COMMAND = [sys.executable, "-P", "-m", "wordbreadth", "run"]
# CI spreads 20 kills over 2 runs. KILLS_PER_RUN=1 gives each kill a run of its own.
KILLS_PER_RUN = int(os.environ.get("KILLS_PER_RUN", "10"))


@pytest.mark.parametrize("seed", range(20 // KILLS_PER_RUN))
def test_a_killed_run_resumes_to_the_same_tables(project, finished_project, seed):
    """Each kill comes a moment after a job starts, so that it falls in the run however fast the machine is."""
    shutil.rmtree(project.directory / "results")
    rng, log, seen_shards, interruption_count = random.Random(seed), project.directory / "run.log", set(), 0
    for _ in range(KILLS_PER_RUN):
        previous_logs, job_count = project.get_log_times().items(), rng.randint(1, 2 + 10 // KILLS_PER_RUN)
        with log.open("w") as stream:
            process = subprocess.Popen(RUN_COMMAND, cwd=project.directory, stderr=stream, start_new_session=True)
        while process.poll() is None:
            with suppress(FileNotFoundError):
                if len(project.get_log_times().items() - previous_logs) >= job_count:
                    break
            time.sleep(0.05)
        time.sleep(rng.uniform(0, 0.8))
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        assert process.wait() in (0, -signal.SIGKILL), log.read_text()
        interruption_count += process.returncode != 0 and not (project.directory / "results/report.html").exists()
        seen_shards |= set(project.list_shards())
    project.run()
    assert interruption_count and project.read_tables() == finished_project.read_tables()
    assert seen_shards <= set(project.list_shards()) and sorted(project.list_vectors()) == sorted(
        finished_project.list_vectors()
    )


@pytest.mark.parametrize(
    ("send_signal", "signal_number"),
    [(os.kill, signal.SIGTERM), (os.killpg, signal.SIGTERM), (os.killpg, signal.SIGINT)],
)
def test_a_stopped_run_leaves_nothing_running(project, send_signal, signal_number):
    project.configure(test={"permutations": 1_000_000})
    previous_logs = project.get_log_times()
    # A shell's background job ignores SIGINT, and so would a run that it starts.
    restore_sigint = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    process = subprocess.Popen(RUN_COMMAND, cwd=project.directory, start_new_session=True, preexec_fn=restore_sigint)
    while process.poll() is None and not project.get_log_times().items() - previous_logs.items():
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.05)
    children = psutil.Process(process.pid).children(recursive=True)
    send_signal(process.pid, signal_number)
    assert process.wait(60) == 130
    assert len(children) > 1 and not list(filter(is_running, children))


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


def test_a_truncated_shard_is_named_and_a_deleted_one_is_rebuilt(project, finished_project):
    (shard,) = project.list_shards()
    os.truncate(shard, shard.stat().st_size // 2)
    project.configure(test={"permutations": 9})
    project.run(check=False)
    last_line = project.output.stderr.strip().splitlines()[-1]
    assert str(shard.relative_to(project.directory)) in last_line and "Delete it and run again" in last_line
    shard.unlink()
    project.configure(test={"permutations": 199})
    assert project.run(TABLES_TARGET)["embed_sample"] == 1 and project.read_tables() == finished_project.read_tables()

    project.list_shards()[0].unlink()  # now with nothing else to do
    with pytest.raises(InputError, match="run again"):
        load_word("bank", project.directory / "results")
    assert project.run("--until", "embed_sample")["embed_sample"] == 1
    assert len(load_word("bank", project.directory / "results")) == 40


def test_a_write_that_fails_midway_is_named_and_leaves_nothing(project, finished_project):
    """A limit on file size makes the write fail as a full disk does."""
    shutil.rmtree(project.directory / "results")

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    process = subprocess.run(
        RUN_COMMAND, cwd=project.directory, preexec_fn=limit_file_size, capture_output=True, text=True
    )
    assert process.returncode and "could not write results/store/vectors/" in process.stderr
    assert "Free some space" in process.stderr
    assert not project.list_shards() and not list(project.directory.rglob("*.partial"))
    assert "tokenise_part" not in project.run(TABLES_TARGET)
    assert project.read_tables() == finished_project.read_tables()


def test_the_users_own_files_in_results_are_never_replaced_or_deleted(project):
    results = project.directory / "results"
    user_files = [results / name for name in ("tables/timing.tsv", "figures/power.png", "store/notes/a.parquet")]
    for path in [*user_files, results / "report.html"]:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    project.configure(pairs=[])
    assert not project.run(check=False) and "would replace results/report.html" in project.output.stderr
    user_files.append((results / "report.html").rename(results / "mine.html"))
    assert project.run()["write_report"]
    assert "Deleted 2 files" in run_wordbreadth("clean", cwd=project.directory).stdout  # the named pair's
    assert [path.read_text() for path in user_files] == ["mine"] * 4


def test_clean_keeps_an_interrupted_runs_vectors(project, finished_project):
    config = (project.directory / "config.yaml").read_text()
    (project.directory / "other.yaml").write_text(config.replace('"layer": 2', '"layer": 1'))
    project.run("--configfile", "other.yaml", "--until", "embed_sample")
    run_wordbreadth("clean", cwd=project.directory)
    assert len(project.list_vectors()) == 2 * len(finished_project.list_vectors())


def test_every_corrupt_file_is_named_before_any_embedding(project):
    texts = project.directory / "texts"
    (texts / "empty.txt").touch()
    (texts / "photo.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    (texts / "about.csv").write_text("file,year\n00.txt,1990\n01.txt,1991\n")
    (texts / "cut.jsonl").write_text('{"text": "A bank."}\n{"text": "A ri')
    (texts / "more/").mkdir()
    (texts / "more/cut.xml").write_text("<bncDoc>\n<s><w>cut")
    project.configure(compute={"megabytes_per_job": 0.015})
    assert set(project.run(check=False)) == {"tokenise_part", "index_corpus"}
    message = project.output.stderr.splitlines()
    assert len(message) == 4 and "cut.jsonl, line 2" in message[1] and "cut.xml" in message[2]
    project.configure(corpora={"main": {"path": "texts", "exclude": ["cut.jsonl", "more/cut.xml"]}})
    project.run(TABLES_TARGET)
    left_out = project.read_table("dropped").query("what == 'file'")["why"].str.partition(":")[0]
    assert set(left_out) == {"empty.txt", "photo.png", "about.csv"}


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine with no GPU")
def test_a_job_given_a_gpu_fails_clearly_without_cuda(project):
    project.configure(test={"permutations": 9})
    project.run("--profile", "gpu", check=False)
    assert "finds no such CUDA device" in project.output.stderr.strip().splitlines()[-1]


@pytest.mark.parametrize("is_exclusive", [True, False])
def test_jobs_spread_over_the_gpus_and_see_only_their_own(monkeypatch, tmp_path, is_exclusive):
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho '0, GPU-a'; echo '1, GPU-b'; echo '2, GPU-c'")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))

    def start_job(stack):
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "1,2")
        stack.enter_context(gpu.reserve_gpu(is_exclusive))
        return os.environ["CUDA_VISIBLE_DEVICES"]

    with ExitStack() as first:
        assert start_job(first) == "1"
        for _ in range(2):
            with ExitStack() as second:
                assert start_job(second) == "2"
