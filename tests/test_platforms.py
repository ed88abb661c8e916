"""Other interpreters and operating systems, as far as Linux can simulate them."""

import os
import shutil
import sys
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib.metadata import PackageNotFoundError
from pathlib import Path

import psutil
import pytest
from helpers import ROOT, TINY_MODEL, run_command, run_wordbreadth, write_corpus

from wordbreadth import Corpus, InputError
from wordbreadth.config.options import ReadOptions
from wordbreadth.corpus.io.archives import iterate_members
from wordbreadth.corpus.io.source import Source
from wordbreadth.corpus.text import japanese
from wordbreadth.report import provenance
from wordbreadth.storage.cache import get_cache_directory


@pytest.fixture
def without_fugashi(monkeypatch):
    japanese._load_tagger.cache_clear()
    monkeypatch.setitem(sys.modules, "fugashi", None)


def test_without_fugashi_japanese_text_gives_one_error(without_fugashi, tmp_path):
    for number in range(3):
        (tmp_path / f"{number}.txt").write_text("子供たちは川の前で父を待っていた。", "utf-8")
    with pytest.raises(InputError, match=r"^tokenizing Japanese requires fugashi.*under Python 3\.14$"):
        Corpus(tmp_path).check()


def test_without_fugashi_annotated_japanese_is_read(without_fugashi, tmp_path):
    (tmp_path / "a.chasen").write_text("川\tカワ\t川\t名詞-一般\nだ\tダ\tだ\t助動詞\nEOS\n", "utf-8")
    corpus = Corpus(tmp_path, language="ja")
    assert corpus.uses("川")["right"].tolist() == ["だ"] and corpus.uses("山").empty


def test_provenance_skips_a_library_that_is_not_installed(monkeypatch):
    def get_version(name):
        if name == "fugashi":
            raise PackageNotFoundError(name)
        return "1"

    monkeypatch.setattr(provenance, "version", get_version)
    assert "torch" in provenance.get_library_versions() and "fugashi" not in provenance.get_library_versions()


def test_a_comparison_needs_no_getuid(tmp_path, monkeypatch, tiny_encoder):
    monkeypatch.setenv("WORDBREADTH_CACHE", str(get_cache_directory()))
    monkeypatch.delattr(os, "getuid")
    assert Corpus(write_corpus(tmp_path), model=TINY_MODEL).compare("bank", "river").verdict == "bank is broader"


@pytest.mark.parametrize(("variable", "expected"), [("HOME", ".cache/wordbreadth"), ("XDG_CACHE_HOME", "wordbreadth")])
def test_the_cache_keeps_its_location_on_linux(tmp_path, monkeypatch, variable, expected):
    for name in ("WORDBREADTH_CACHE", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv(variable, str(tmp_path))
    assert get_cache_directory() == tmp_path / expected


def test_a_tar_member_is_closed_before_it_is_reopened(tmp_path, monkeypatch):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "temporary"))
    with tarfile.open(tmp_path / "texts.tar", "w") as archive:
        archive.add(write_corpus(tmp_path / "texts", documents=2), "texts")
    texts = []
    for member in iterate_members(Source(tmp_path / "texts.tar", ReadOptions())):
        assert tmp_path / "temporary" not in {Path(file.path).parent for file in psutil.Process().open_files()}
        texts.append(member.read_text())
    assert texts == [path.read_text() for path in sorted((tmp_path / "texts").iterdir())]
    assert not list((tmp_path / "temporary").iterdir())


def test_redirected_output_is_utf8_under_a_legacy_code_page(tmp_path):
    (tmp_path / "a.txt").write_text("Вечером дети сидели перед домом.", "utf-8")
    output = run_wordbreadth(
        "uses", "дети", "--corpus", tmp_path, "--language", "ru", env={"PYTHONIOENCODING": "cp1252"}
    )
    assert "\tдети\t" in output.stdout


def test_a_huge_hub_timeout_does_not_overflow(tmp_path):
    requested_paths = []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requested_paths.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        env = {"HF_ENDPOINT": f"http://localhost:{server.server_port}", "HF_HUB_ETAG_TIMEOUT": "1500000000"}
        code = "from wordbreadth.embedding.models import resolve_model; resolve_model('nobody/nothing')"
        output = run_command(sys.executable, "-c", code, env=env | {"HF_HOME": str(tmp_path)}, check=False)
        server.shutdown()
    assert requested_paths and "unknown model" in output.stderr and "too large" not in output.stderr


@pytest.mark.parametrize("installed", [True, False])
def test_the_run_script_looks_for_its_python_version(tmp_path, installed):
    for name in ("run", ".python-version", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    shutil.copytree(ROOT / "envs", tmp_path / "envs")
    (tmp_path / "bin").mkdir()
    for program in ("bash", "cat", "cksum", "dirname"):
        (tmp_path / "bin" / program).symlink_to(shutil.which(program))
    interpreters = {"python3": "3.15"} | ({"python3.14": "3.14"} if installed else {})
    for program, version in interpreters.items():
        script = f'#!/bin/sh\n[ "$1" = -c ] && echo {version} && exit\necho "{program} $1 $2" >&2; exit 1\n'
        (tmp_path / "bin" / program).write_text(script)
        (tmp_path / "bin" / program).chmod(0o755)
    (line,) = run_command(
        tmp_path / "run", env={"PATH": str(tmp_path / "bin"), "PYTHON": ""}, check=False
    ).stderr.splitlines()
    assert line == "python3.14 -m venv" if installed else "uv python install 3.14" in line
