"""The outputs and provenance of a project that has format version 1."""

import os
import shutil
import time

import pytest
from helpers import ROOT

from wordbreadth.storage.format1 import is_migration_pending, migrate_outputs, read_format1_provenance
from wordbreadth.storage.ownership import is_owned
from wordbreadth.storage.paths import PROJECT_STORE, PROVENANCE_PATH, TABLES_DIRECTORY
from wordbreadth.storage.serialization import write_json


@pytest.mark.parametrize("is_edited", [False, True])
def test_migration_keeps_the_provenance_and_registers_only_unedited_outputs(tmp_path, monkeypatch, is_edited):
    monkeypatch.chdir(shutil.copytree(ROOT / "tests/format1", tmp_path / "old", copy_function=shutil.copy))
    outputs = [PROVENANCE_PATH, *TABLES_DIRECTORY.iterdir()]
    if is_edited:
        edit_time = time.time() + 3600
        for path in outputs:
            os.utime(path, (edit_time, edit_time))
    expected = read_format1_provenance(PROJECT_STORE)

    migrate_outputs()
    assert [is_owned(path) for path in outputs] == [not is_edited] * 3
    assert is_migration_pending(PROJECT_STORE)

    write_json(PROVENANCE_PATH, {})  # as a later run does
    assert not is_migration_pending(PROJECT_STORE)
    assert "keys" in expected
    assert read_format1_provenance(PROJECT_STORE) == expected
