import os
import subprocess
import sys

import pytest
from helpers import TINY_MODEL, write_corpus

from wordbreadth import InputError, compare
from wordbreadth.cli.main import main, parse_arguments
from wordbreadth.cli.options import create_corpora
from wordbreadth.config.base import declare_option
from wordbreadth.config.options import DesignOptions
from wordbreadth.pipeline.workflow_config import load_config


def test_the_help_of_run_fits_on_a_screen(monkeypatch, capsys):
    monkeypatch.setenv("COLUMNS", "80")
    with pytest.raises(SystemExit):
        parse_arguments(["run", "--help"])
    assert 10 < len(capsys.readouterr().out.splitlines()) <= 24


def test_a_declared_option_becomes_a_flag_with_its_help(monkeypatch, capsys):
    class ExtendedOptions(DesignOptions):
        window_size: int = declare_option(3, "the sentences on each side", commands=("trend",))

    monkeypatch.setattr("wordbreadth.cli.options.KEYWORD_SECTIONS", (ExtendedOptions,))
    assert parse_arguments(["trend", "bank", "--corpus", "texts", "--window-size", "5"]).window_size == "5"
    with pytest.raises(SystemExit):
        parse_arguments(["trend", "--help"])
    assert "the sentences on each side (default: 3)" in " ".join(capsys.readouterr().out.split())
    with pytest.raises(SystemExit):
        parse_arguments(["scan", "--corpus", "texts", "--window-size", "5"])


def test_a_language_is_given_once_or_for_each_corpus(tmp_path):
    corpora = ["--corpus", str(write_corpus(tmp_path, documents=1))] * 2
    for languages, expected in [(["de"], ["de", "de"]), (["de", "fr"], ["de", "fr"])]:
        arguments = parse_arguments(["scan", *corpora, *(f"--language={code}" for code in languages)])
        assert [corpus.check()["language"] for corpus in create_corpora(arguments)] == expected
    with pytest.raises(SystemExit, match="give --language once, or once for each --corpus"):
        main(["scan", *corpora, "--language=de", "--language=fr", "--language=en"])


def test_files_are_written_when_the_reader_of_standard_output_has_exited(tmp_path):
    read_end, write_end = os.pipe()
    os.close(read_end)
    command = [sys.executable, "-P", "-m", "wordbreadth", "compare", "bank", "river", "--model", TINY_MODEL]
    command += ["--corpus", write_corpus(tmp_path / "texts"), "--table", tmp_path / "groups.tsv"]
    command += ["--language", "en", "--uses", "/dev/stdout"]
    process = subprocess.run(command, stdout=write_end, stderr=write_end)
    os.close(write_end)
    assert process.returncode == 0 and "river" in (tmp_path / "groups.tsv").read_text()


@pytest.mark.parametrize(
    "arguments",
    [
        "compare bank --corpus texts --within era --within party",
        "trend bank --corpus texts --period 10 --period 20",
        "scan --corpus texts --table a.tsv --table b.tsv",
        "check --corpus texts --where a=1 --where b=2",
        "uses bank --corpus texts --unit form --unit lemma",
        "init --model a --model b",
        "run --profile cpu --profile gpu",
        "benchmark --device cpu --device cuda",
    ],
)
def test_a_repeated_single_valued_flag_raises(arguments, capsys):
    with pytest.raises(SystemExit):
        parse_arguments(arguments.split())
    assert f"argument {arguments.split()[-2]}: given more than once" in capsys.readouterr().err


def test_a_repeated_flag_of_snakemake_raises():
    with pytest.raises(SystemExit, match="--config is given more than once"):
        main(["run", "--config", "seed=1", "--keep-going", "--config", "senses=false"])


def test_a_repeated_list_flag_extends():
    assert parse_arguments(["scan", "--corpus", "texts", "--groups", "A", "B", "--groups", "C"]).groups == list("ABC")
    assert parse_arguments(["run", "--configfile", "a", "--configfile", "b"]).configfile == ["a", "b"]


def test_too_many_permutations_raise_before_any_work():
    with pytest.raises(SystemExit, match=r"permutations: .* 10000000 "):
        main(["compare", "bank", "river", "--corpus", "absent", "--permutations", "100000000000"])
    with pytest.raises(InputError, match="at most 10,000,000"):
        compare([[1.0, 0.0]] * 9, [[0.0, 1.0]] * 9, method="naive", permutations=10**11)
    experiment_names = ("calibration", "error_rates", "gap_precision", "gap_rejection", "timing")
    sections = [{"experiments": {name: {"permutations": 10**11}}} for name in experiment_names]
    for section in [{"test": {"permutations": 10**11}}, *sections]:
        with pytest.raises(InputError, match=r"permutations: .* 10000000 "):
            load_config({"corpora": {"main": "texts"}} | section)
