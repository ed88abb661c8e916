"""The real wordnets and SemCor, which are downloaded if they are not installed."""

import zipfile

import pandas as pd
import pytest
from helpers import TINY_MODEL, Project

from wordbreadth.analysis.senses import count_senses
from wordbreadth.corpus import datasets, nltk_data


def test_sense_counts_exclude_inflections():
    english, japanese = count_senses("en"), count_senses("ja")
    assert (english["works"], english["work"], english["bank"], english["years"]) == (4, 34, 18, 3)
    assert "banked" not in english
    assert japanese["山"] == 6
    assert count_senses("fi") == {}


def test_zip_on_nltk_search_path_is_used_without_download(tmp_path, monkeypatch):
    (tmp_path / "corpora").mkdir()
    with zipfile.ZipFile(tmp_path / "corpora" / "brown.zip", "w") as archive:
        archive.writestr("brown/ca01", "A/at bank/nn")
    monkeypatch.setattr("nltk.data.path", [str(tmp_path)])
    monkeypatch.setenv("WORDBREADTH_CACHE", str(tmp_path / "cache"))
    monkeypatch.delattr(nltk_data, "_download_nltk_package")
    assert (datasets.locate_dataset("brown") / "ca01").read_text() == "A/at bank/nn"


def test_calibration_on_real_text(tmp_path):
    project = Project(tmp_path)
    project.configure(
        {
            "corpora": {"semcor": "nltk:semcor"},
            "models": {"tiny": TINY_MODEL},
            "words": {"unit": "lemma", "pos": "NOUN", "count": 40, "max_occurrences": 100},
            "sampled_pairs": False,
            "experiments": {"calibration": {"trials": 400, "power_trials": 100, "permutations": 199}},
        }
    )
    project.run("results/tables/calibration.tsv")

    table = project.read_table("calibration").query("alpha == 0.05")
    rates = pd.pivot_table(table, "rejection_rate", ["truth", "split", "widening"], "method")
    assert rates["document"]["same"].tolist() == pytest.approx([0.05, 0.05], abs=0.025)
    assert rates.loc[("same", "document", 1), "householder"] > 0.075
    assert rates.loc[("widened", "independent", 1.2), "document"] > 0.5
    assert table.query("truth == 'senses'")["trials"].min() > 50  # not the power: BERT-tiny does not separate senses
    assert project.read_table("ranking")["senses"].notna().all()
