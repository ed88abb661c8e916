"""The files that the commands write: what they may replace, and that they are never read as texts."""

import os
import shutil
import stat
import sys
from pathlib import Path

import pandas as pd
import pytest
from helpers import TINY_MODEL, write_corpus

from wordbreadth import Corpus, InputError
from wordbreadth.cli.main import main
from wordbreadth.config.options import CorpusOptions
from wordbreadth.pipeline.corpora import plan_corpus
from wordbreadth.storage.destinations import write_destination
from wordbreadth.storage.signatures import is_output_file

OPTIONS = ["--model", TINY_MODEL, "--language", "en", "--max-occurrences", "30"]


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_corpus(tmp_path / "texts", documents=6)


def run_compare(*arguments):
    main(["compare", "bank", "river", "--corpus", "texts", "--permutations", "9", *OPTIONS, *arguments])


def get_corpus_key(path, **options):
    return plan_corpus(CorpusOptions(path=path, language="en", **options), lemmatize=False).index_task.key


@pytest.mark.parametrize("option", ["--report", "--table", "--uses", "--usage-graph"])
@pytest.mark.parametrize(
    "arguments",
    [
        "--corpus texts texts/01.txt",
        "--corpus texts/*.txt texts/../texts/01.txt",
        "--corpus texts symbolic.txt",
        "--corpus texts hard.txt",
        "--corpus symbolic.txt texts/01.txt",
        "--corpus other --corpus texts texts/01.txt",
        "--corpus other --metadata texts/01.txt texts/01.txt",
        "--corpus other --metadata texts/0*.txt texts/01.txt",
        "--corpus other --words texts/01.txt texts/01.txt",
        "--corpus other --lens texts/01.txt texts/01.txt",
        "--corpus other --model texts texts/01.txt",
    ],
)
def test_no_output_replaces_an_input(option, arguments):
    Path("symbolic.txt").symlink_to("texts/01.txt")
    Path("hard.txt").hardlink_to("texts/01.txt")
    *input_arguments, output = arguments.split()
    with pytest.raises(SystemExit, match=f"{option} .* would replace the input"):
        main(["scan", *input_arguments, option, output])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--table out.tsv --uses ./out.tsv", "--table and --uses are the same file"),
        ("--report link --table out.tsv", "--report and --table are the same file"),
        ("--table .", "it is a directory"),
        ("--table new/", "it is a directory"),
        ("--table texts/01.txt/out.tsv", "Not a directory"),
        ("--uses notes.tsv", "did not write or you have edited"),
    ],
)
def test_an_unusable_output_raises_before_any_work(arguments, message, capsys):
    Path("link").symlink_to("out.tsv")
    Path("notes.tsv").write_text("mine")
    with pytest.raises(SystemExit, match=message):
        run_compare(*arguments.split())
    assert capsys.readouterr() == ("", "")


def test_outputs_in_the_corpus_are_not_read_and_only_unedited_uses_are_replaced(capsys):
    pd.DataFrame({"file": [f"0{number}.txt" for number in range(6)], "year": range(6)}).to_csv("meta.tsv", sep="\t")
    corpora = [("texts", None), ("texts/*", None), ("texts/*.txt", "**/*.tsv")]
    expected_keys = [get_corpus_key(path, metadata=metadata) for path, metadata in corpora]
    outputs = ["--report", "texts/page.html", "--table", "texts/table.txt", "--uses", "texts/uses.tsv"]
    run_compare(*outputs, "--usage-graph", "texts/graph.zip", "--json")
    Path("texts/result.json").write_text(capsys.readouterr().out, "utf-8")
    assert [get_corpus_key(path, metadata=metadata) for path, metadata in corpora] == expected_keys
    assert Corpus("texts/page.html", language="en").check()["documents"] == 1
    with pytest.raises(SystemExit, match="would replace the input"):
        run_compare("--corpus", "texts/page.html", *outputs)

    uses_path = Path("texts/uses.tsv")
    first_uses = uses_path.read_text("utf-8")
    run_compare(*outputs[2:], "--where", "file != 00.txt")
    assert uses_path.read_text("utf-8") != first_uses
    uses_path.write_text(first_uses.replace("\t1\n", "\tmoney\n"), "utf-8")
    with pytest.raises(SystemExit, match="you have edited"):
        run_compare(*outputs)


@pytest.mark.parametrize(("first", "second"), [("--uses", "--table"), ("--usage-graph", "--usage-graph")])
def test_no_output_replaces_annotations(first, second):
    run_compare(first, "annotated")
    with Path("annotated").open("ab") as stream:
        stream.write(b"a judgment")
    with pytest.raises(SystemExit, match="which you have edited"):
        run_compare(second, "annotated")
    assert Path("annotated").read_bytes().endswith(b"a judgment")


def test_the_other_commands_outputs_are_recognized(capsys):
    study_options = ["--pattern", "{number}", "--over", "number", "--period", "5", "--table", "table", *OPTIONS]
    for arguments in [
        ["check", "--language", "en", "--json"],
        ["uses", "bank", "--language", "en"],
        ["uses", "bank", "--language", "en", "--json"],
        ["scan", "--count", "2", "--json", "--usage-graph", "graph", *study_options],
        ["trend", "bank", "--json", *study_options],
    ]:
        main([*arguments, "--corpus", str(write_corpus(Path("texts"), documents=15))])
        Path("printed").write_text(capsys.readouterr().out, "utf-8")
        assert all(is_output_file(path) for path in Path().glob("[!.]*") if path.is_file()), arguments


def test_a_result_does_not_replace_its_inputs(monkeypatch):
    shutil.copy("texts/01.txt", "expected.txt")
    result = Corpus("texts/*.txt", model=TINY_MODEL, language="en").compare("bank", "river", permutations=9)
    monkeypatch.chdir("texts")
    for write in (result.report, result.usage_graph):
        with pytest.raises(InputError, match="would replace the input"):
            write("01.txt")
    assert Path("01.txt").read_bytes() == Path("../expected.txt").read_bytes()


def test_links_and_pipes_are_written_through():
    Path("private.tsv").touch(0o600)
    Path("link.tsv").symlink_to("private.tsv")
    write_destination(Path("link.tsv"), b"table")
    assert Path("link.tsv").is_symlink() and Path("private.tsv").read_bytes() == b"table"
    assert stat.S_IMODE(Path("private.tsv").stat().st_mode) == 0o600

    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:  # noqa: PTH123
        write_destination(Path("pipe"), b"table")
        assert Path("pipe").is_fifo() and reader.read() == b"table"


def test_redirected_standard_output_is_appended_to(monkeypatch):
    with Path("log").open("w") as log:
        monkeypatch.setattr(sys, "stdout", log)
        print("verdict")
        write_destination(Path(f"/dev/fd/{log.fileno()}"), b"table\n")
    assert Path("log").read_text() == "verdict\ntable\n"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_standard_output_raises_and_the_files_are_written(monkeypatch):
    with Path("/dev/full").open("w") as full_device:
        monkeypatch.setattr(sys, "stdout", full_device)
        with pytest.raises(SystemExit, match="could not write to standard output: No space left"):
            run_compare("--table", "table.tsv")
    assert "river" in Path("table.tsv").read_text()
