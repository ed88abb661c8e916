"""The vector store, and the commands' cache."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, TINY_MODEL, Project, list_stored_vectors, normalize_rows, run_wordbreadth, write_corpus

from wordbreadth import Corpus, InputError, load_word
from wordbreadth.embedding.models import resolve_model
from wordbreadth.embedding.store.identity import ModelIdentity
from wordbreadth.embedding.store.leases import lease_keys
from wordbreadth.embedding.store.shards import list_shards, write_shard
from wordbreadth.embedding.store.vector_store import VectorStore
from wordbreadth.storage import serialization
from wordbreadth.storage.cache import get_cache_directory
from wordbreadth.storage.paths import StorePaths

USES = pd.DataFrame({"word": ["river", "bank", "null"] * 30, "text_hash": np.arange(90, dtype=np.uint64) // 2})
USES = USES.assign(start=np.arange(90) % 2, end=9, sentence=0)
VECTORS = normalize_rows(np.random.default_rng(0).normal(size=(90, 8))).astype(np.float32)


@pytest.fixture
def store(tmp_path):
    store = VectorStore(StorePaths(tmp_path), ModelIdentity.from_spec(resolve_model(TINY_MODEL)))
    for rows in (slice(20), slice(20, None)):
        write_shard(store.directory, USES[rows], VECTORS[rows])
    return store


@pytest.fixture
def cache_store(tmp_path, monkeypatch):
    """Enable the cache, in a working directory that has the corpus `texts`. Return the cache's store directory."""
    monkeypatch.setenv("WORDBREADTH_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("WORDBREADTH_CACHE_MB")
    monkeypatch.chdir(tmp_path)
    write_corpus(tmp_path / "texts")
    return tmp_path / "cache" / "store"


def compare_words(x, y, path="texts", **options):
    return Corpus(path, model=TINY_MODEL, permutations=99, **options).compare(x, y)


def list_files(directory):
    return [path for path in directory.rglob("*") if path.is_file()]


def test_vectors_are_looked_up_by_sentence_and_span(store):
    rows = np.random.default_rng(0).integers(0, 90, 200)
    assert (store.get_vectors(None, USES.take(rows).assign(word="another name")) == VECTORS[rows]).all()
    assert len(store.find_missing(pd.concat([USES, USES.assign(end=10), USES.assign(end=10)]))) == 90


@pytest.mark.parametrize("corruption", ["truncated", "empty", "zeroed"])
def test_the_error_for_a_corrupt_shard_names_it(store, corruption):
    path = max(list_shards(store.directory), key=os.path.getsize)
    content = path.read_bytes()
    corrupt_contents = {
        "truncated": content[:-300],
        "empty": b"",
        "zeroed": content.replace(VECTORS[60].tobytes(), bytes(32)),
    }
    path.write_bytes(corrupt_contents[corruption])
    with pytest.raises(InputError, match=rf"{path.name} .* Delete it and run again"):
        store.get_vectors(None, USES)


def test_a_later_format_version_raises(store, monkeypatch):
    monkeypatch.setattr(serialization, "FORMAT_VERSION", 1)
    with pytest.raises(InputError, match="format version 2; upgrade"):
        store.get_vectors(None, USES)


def test_auto_precision_resolves_to_that_of_the_stored_vectors(tmp_path):
    paths = StorePaths(tmp_path)
    model = ModelIdentity.from_spec(resolve_model(TINY_MODEL, precision="auto"))
    write_shard(paths.vectors / model.with_precision("float16").directory_name, USES, VECTORS)
    assert VectorStore(paths, model).model.spec.precision == "float16"
    assert len(VectorStore(paths, model.with_precision("float32")).find_missing(USES)) == 90


def test_a_lease_is_valid_only_while_its_owner_holds_the_lock(tmp_path):
    keys = np.arange(5, dtype=np.uint64)
    keys.tofile(tmp_path / "killed.keys")
    with (
        lease_keys(tmp_path, lambda leased_keys: np.setdiff1d(keys, leased_keys)[:3]) as first_keys,
        lease_keys(tmp_path, lambda leased_keys: np.setdiff1d(keys, leased_keys)) as second_keys,
    ):
        assert (first_keys.tolist(), second_keys.tolist()) == ([0, 1, 2], [3, 4])
    assert not list(tmp_path.glob("*.keys"))


def test_concurrent_commands_embed_each_use_once(cache_store):
    options = ["--corpus", "texts", "--model", TINY_MODEL, "--permutations", "99", "--json"]
    processes = [
        subprocess.Popen(
            [sys.executable, "-m", "wordbreadth", "compare", "bank", word, *options], stdout=subprocess.PIPE
        )
        for word in ("river", "light")
    ]
    first, second = (json.loads(process.communicate()[0]) for process in processes)
    assert len(list_stored_vectors(cache_store)) == first["n_x"] + first["n_y"] + second["n_y"]


def test_the_cache_is_private_bounded_and_can_be_cleared_or_disabled(cache_store, monkeypatch):
    expected = compare_words("bank", "river", cache=False).to_dict()
    assert not cache_store.exists()

    assert compare_words("bank", "river").to_dict() == expected
    assert cache_store.stat().st_mode & 0o077 == 0
    assert len(list_stored_vectors(cache_store)) == expected["n_x"] + expected["n_y"]

    monkeypatch.setenv("WORDBREADTH_CACHE_MB", "0.15")
    compare_words("light", "table")
    assert 0 < sum(path.stat().st_size for path in list_files(cache_store)) <= 150_000
    assert compare_words("bank", "river").to_dict() == expected

    run_wordbreadth("clean", "--cache")
    assert not list_files(cache_store)


def test_in_a_project_the_commands_use_the_workflows_store(cache_store, project, finished_project, monkeypatch):
    monkeypatch.chdir(project.directory)
    compare_words("light", "table", max_occurrences=40)
    assert project.list_vectors() == finished_project.list_vectors()
    assert not cache_store.exists()
    assert len(list(project.directory.rglob("sentences"))) == 1

    compare_words("light", "table", max_occurrences=40, pattern="{private_column}")
    assert not list(cache_store.rglob("*.arrow")) and project.list_vectors() == finished_project.list_vectors()
    assert len(list(project.directory.rglob("sentences"))) == len(list(cache_store.rglob("sentences"))) == 1


def test_an_unwritable_cache_falls_back_to_a_private_temporary_directory(tmp_path, monkeypatch):
    (tmp_path / "file").touch()  # not even root can create a directory under a file
    monkeypatch.setenv("WORDBREADTH_CACHE", str(tmp_path / "file" / "cache"))
    monkeypatch.delenv("WORDBREADTH_CACHE_MB")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    assert compare_words("bank", "river", write_corpus(tmp_path / "texts")).verdict == "bank is broader"
    assert get_cache_directory().parent == tmp_path
    assert get_cache_directory().stat().st_mode & 0o077 == 0


def test_results_of_format_1_are_readable_and_their_vectors_are_reused(tmp_path, tiny_encoder):
    project = Project(shutil.copytree(ROOT / "tests/format1", tmp_path / "old", copy_function=shutil.copy))
    results_directory = project.directory / "results"
    write_corpus(project.directory / "texts", documents=6)
    old_words = {word: load_word(word, results_directory) for word in ("bank", "light", "river")}
    for word_vectors in old_words.values():
        uses = word_vectors.occurrences
        spans = [[span] for span in zip(uses["start"], uses["end"], strict=True)]
        assert len(word_vectors) == 12
        assert word_vectors.vectors == pytest.approx(tiny_encoder.embed(uses["text"].tolist(), spans), abs=1e-5)
    old_tables = {name: project.read_table(name) for name in ("ranking", "pair_tests")}
    assert "run once" in run_wordbreadth("clean", cwd=project.directory, check=False).stderr

    project.run()
    assert not any("Embedded" in log.read_text() for log in project.directory.rglob("*.log"))
    for name, old_table in old_tables.items():
        pd.testing.assert_frame_equal(project.read_table(name)[old_table.columns], old_table)

    run_wordbreadth("clean", cwd=project.directory)
    assert not (results_directory / "store/shards").exists()
    for word, old_vectors in old_words.items():
        new_vectors = load_word(word, results_directory)
        assert (new_vectors.vectors == old_vectors.vectors).all()
        assert new_vectors.occurrences.equals(old_vectors.occurrences)
