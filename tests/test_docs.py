"""The commands, code and configs in the docs, run as they are written."""

import os
import random
import re
import shlex
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml
from helpers import FRAMES, NOUNS, PAGES, ROOT, list_code_blocks, run_command, write_corpus

from wordbreadth.cli.benchmark import GROUPS
from wordbreadth.cli.main import parse_arguments
from wordbreadth.pipeline.workflow_config import load_config
from wordbreadth.storage.cache import get_cache_directory


def run_in_shell(command, directory, env=None):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    process = run_command(*command, cwd=directory, env={"PATH": path} | (env or {}))
    return process.stdout + process.stderr


def list_commands(*start):
    lines = [shlex.split(line, comments=True) for block in list_code_blocks("sh") for line in block.splitlines()]
    return [line for line in lines if line and line[: len(start)] == list(start)]


def test_every_command_is_of_a_kind_that_is_tested():
    # test_deployment.py builds and installs the package.
    assert {command[0] for command in list_commands()} == {"wordbreadth", "./run", "pip"}
    assert all(command[-1].startswith(".") or command[2] == "torch" for command in list_commands("pip"))


def write_speeches(directory):
    rng = random.Random(0)
    topics = ["security", "freedom", "health care", "terror", "terrorism", *NOUNS[:8]]
    rows = [
        {"year": 1950 + number, "president": f"P{number // 5}", "party": "AB"[number // 5 % 2], "era": number // 30}
        | {"text": " ".join(rng.choice(FRAMES).format(topic, rng.choice(NOUNS), number) for topic in topics)}
        for number in range(60)
    ]
    pd.DataFrame(rows).to_csv(directory / "speeches.csv", index=False)


@pytest.mark.parametrize("part", ["workflow", "questions"])
def test_the_commands_on_a_users_texts(tmp_path, part):
    write_corpus(tmp_path / "texts/earlier", documents=6)
    write_corpus(tmp_path / "texts/later", seed=1, documents=6)
    write_speeches(tmp_path)
    (tmp_path / "japanese.txt").write_text("".join(f"{n}番目の川で泳いだ。\n" for n in range(9)), "utf-8")
    # The commands share their vectors in a cache of their own, which links to the user's downloads and models.
    (tmp_path / "cache").mkdir()
    for name in ("checked-models", "examples"):
        (get_cache_directory() / name).mkdir(exist_ok=True)
        (tmp_path / "cache" / name).symlink_to(get_cache_directory() / name)
    cache_env = {"WORDBREADTH_CACHE": str(tmp_path / "cache"), "WORDBREADTH_CACHE_MB": "5000"}
    first_study, *other_commands = list_commands("wordbreadth")
    # Only the README's first study runs on the example corpus, in which a scan takes minutes.
    other_commands = [[word.replace("example:sotu", "speeches.csv") for word in command] for command in other_commands]
    for command in [first_study, *other_commands]:
        if command[1] == "benchmark":  # minutes each, so they are only parsed
            assert set(parse_arguments(command[1:]).groups) <= set(GROUPS)
        elif (command[1] in ("init", "run")) != (part == "workflow"):
            continue
        elif command[1] in ("compare", "trend", "scan"):
            assert "95% interval" in run_in_shell(command, tmp_path, cache_env)
        else:
            only_planned = "--profile" in command or "--cache" in command or "lenses" in command[-1]
            run_in_shell([*command, "--dry-run"] if only_planned else command, tmp_path)
    page = tmp_path / ("results/report.html" if part == "workflow" else "security.html")
    assert "Methods" in page.read_text("utf-8")


def test_the_commands_in_a_checkout(tmp_path):
    for command in list_commands("./run"):
        if command[1:2] == ["test"]:
            assert "test_architecture.py" in run_in_shell(
                [*command, "--collect-only", "-q", "tests/test_architecture.py"], ROOT
            )
        else:  # the demo and the replication take minutes, so they are only planned
            assert "embed_sample" in run_in_shell([*command, "--dry-run", "--directory", tmp_path], ROOT)


def test_the_python_examples(project):
    write_speeches(project.directory)
    printed = run_in_shell([sys.executable, "-c", "\n".join(list_code_blocks("python"))], project.directory)
    assert "security" in printed and (project.directory / "security.pdf").exists()
    assert "(3, 768)" in printed and "Comparison(method='document'" in printed


def test_the_config_examples():
    assert all(load_config(yaml.safe_load(block)).corpora for block in list_code_blocks("yaml")) and list_code_blocks(
        "yaml"
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_has_a_target(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headers = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headers]
