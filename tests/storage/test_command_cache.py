"""What the commands leave on disk, and what eviction and `clean` delete."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest
from helpers import TINY_MODEL, write_corpus

from wordbreadth import Corpus
from wordbreadth.cli.main import main
from wordbreadth.embedding.store.vector_store import VectorStore
from wordbreadth.storage import memos
from wordbreadth.storage.digests import hash_files


@pytest.fixture(autouse=True)
def cache_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("WORDBREADTH_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("WORDBREADTH_CACHE_MB")
    monkeypatch.chdir(tmp_path)
    write_corpus(tmp_path / "texts", documents=6)
    return tmp_path / "cache"


def list_files(directory):
    return {path for path in Path(directory).rglob("*") if path.is_file()}


def compare_words(source="texts", **options):
    return Corpus(source, model=TINY_MODEL, language="en", permutations=9, **options).compare("bank", "river")


def test_files_in_use_are_neither_evicted_nor_cleaned(cache_directory, monkeypatch):
    monkeypatch.setenv("WORDBREADTH_CACHE_MB", "0.000001")
    embed_missing = VectorStore.embed_missing

    def embed_and_run_other_commands(store, *arguments):
        embed_missing(store, *arguments)
        used_files = list_files(store.paths.directory)
        Corpus("texts/01.txt", language="en").check()
        main(["clean", "--cache"])
        assert list_files(store.paths.directory) == used_files

    monkeypatch.setattr(VectorStore, "embed_missing", embed_and_run_other_commands)
    frame = pd.DataFrame({"text": [path.read_text() for path in Path("texts").iterdir()]})
    assert compare_words(frame).verdict == "bank is broader"
    assert {path.name for path in list_files(cache_directory / "store")} <= {"choosing.lock"}


def test_only_wordbreadths_files_are_evicted_or_cleaned(cache_directory, monkeypatch):
    Corpus("texts", language="en").check()
    (entry,) = (cache_directory / "store/commands").iterdir()
    names = ["store/notes.txt", "store/commands/mine/a.parquet", "store/vectors/mine/a.arrow", "digests/notes.json"]
    user_files = {entry / "notes.txt", *(cache_directory / name for name in names)}
    for path in user_files:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("mine")
    (entry / ".counts.parquet.0123abcd.partial").touch()
    (cache_directory / ".pins" / "killed.pin").touch()
    main(["clean", "--cache"])
    assert list_files(cache_directory) - {cache_directory / ".pins/deletion.lock"} == user_files

    monkeypatch.setenv("WORDBREADTH_CACHE_MB", "0.000001")
    Corpus("texts", language="en").check()
    assert user_files <= list_files(cache_directory) and not (entry / "counts.parquet").exists()


def test_a_project_gets_nothing_of_another_corpus(cache_directory, project, tmp_path, monkeypatch):
    monkeypatch.chdir(project.directory)
    expected_files = list_files("results")
    compare_words(tmp_path / "texts")
    Corpus("texts", model=TINY_MODEL).compare("bank", corpus=tmp_path / "texts", permutations=9, max_occurrences=20)
    assert list_files("results") == expected_files and list_files(cache_directory / "store")


@pytest.mark.parametrize("arguments", [[], ["--cache"]])
def test_clean_deletes_what_commands_stored_in_a_project(project, monkeypatch, arguments):
    monkeypatch.chdir(project.directory)
    expected_files = list_files("results/store")
    for name in ("table-0123456789abcdef/table.parquet", "0123456789abcdef/sentences/0.parquet"):
        path = Path("results/store/commands", name)
        path.parent.mkdir(parents=True)
        pd.DataFrame({"text": ["private"]}).to_parquet(path)
    main(["clean", *arguments])
    assert not Path("results/store/commands").exists()
    assert {path for path in expected_files if "corpora" in path.parts} <= list_files("results/store")


def test_no_cache_records_nothing(cache_directory):
    main(["check", "--corpus", "texts", "--no-cache", "--pattern", "{number}", "--where", "number > 1"])
    assert not list_files(cache_directory)


def test_the_digests_are_bounded(cache_directory, monkeypatch):
    monkeypatch.setattr(memos, "MAX_MEMO_COUNT", 3)
    for path in Path("texts").iterdir():
        hash_files(Path(), [path])
    assert len(list_files(cache_directory / "digests")) == 3


@pytest.mark.parametrize("signal_number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_unwinds_a_command(monkeypatch, signal_number):
    monkeypatch.setattr("wordbreadth.cli.check.run_command", lambda arguments: signal.raise_signal(signal_number))
    previous_handler = signal.signal(signal_number, signal.SIG_DFL)
    try:
        with pytest.raises(SystemExit, match=str(128 + signal_number)):
            main(["check", "--corpus", "texts"])
        assert signal.getsignal(signal_number) == signal.SIG_DFL
    finally:
        signal.signal(signal_number, previous_handler)


def test_a_terminated_program_leaves_no_text(tmp_path):
    temporary_directory = tmp_path / "temporary"
    temporary_directory.mkdir()
    code = (
        "import os, signal, wordbreadth\n"
        "corpus = wordbreadth.Corpus('texts', language='en', cache=False)\n"
        "corpus.check()\n"
        "assert os.listdir('temporary')\n"
        "os.killpg(0, signal.SIGTERM)"
    )
    env = os.environ | {"TMPDIR": str(temporary_directory)}
    assert subprocess.run([sys.executable, "-c", code], env=env, start_new_session=True).returncode == -signal.SIGTERM
    deadline = time.monotonic() + 30
    while any(temporary_directory.iterdir()) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert not any(temporary_directory.iterdir())
