"""A real one-node Slurm cluster with no network. Run with: ./run test -m slurm"""

import re
import shutil
import subprocess
import sys

import pytest
from helpers import ROOT

RUN_AND_LIST_JOBS = """
"$0" -P -m wordbreadth run --profile my-profile --slurm-status-command squeue \
    --slurm-init-seconds-before-status-checks 1 --seconds-between-status-checks 1 && scontrol show jobs --oneliner
"""


@pytest.mark.slurm
def test_the_slurm_profile_asks_for_gpus_and_gives_the_local_tables(project, finished_project):
    shutil.rmtree(project.directory / "results")
    project.configure(compute={"device": "cpu"})  # the cluster's GPU is simulated
    # As the first release's manual had users copy it, with a rule that no longer exists.
    profile = (ROOT / "config/profiles/slurm/config.yaml").read_text() + "  embed_word: {gpu: 1}\n"
    (project.directory / "my-profile").mkdir()
    (project.directory / "my-profile/config.yaml").write_text(profile)
    command = [ROOT / "tests/pipeline/with_slurm.sh", "bash", "-c", RUN_AND_LIST_JOBS, sys.executable]
    process = subprocess.run(command, cwd=project.directory, capture_output=True, text=True, timeout=600)
    assert process.returncode == 0, process.stderr[-6000:]
    assert project.read_tables() == finished_project.read_tables()

    jobs = {re.search(r"Comment=rule_(\w+?)(_wildcards|\s)", job)[1]: job for job in process.stdout.splitlines()}
    assert all("JobState=COMPLETED" in job for job in jobs.values())
    on_gpu = {rule for rule, job in jobs.items() if re.search(r"TresPer\w+=\S*gpu:1", job)}
    assert on_gpu == {"embed_sample", "test_named_pair", "test_pair_table"}
    assert {"tokenise_part", "rank_words", "write_report"} < jobs.keys() and "fetch_model" not in jobs
    assert "TimeLimit=00:36:00" in jobs["tokenise_part"] and "mem=1500M" in jobs["tokenise_part"]
