"""Which corpora an option reaches, and the types of the results."""

import dataclasses

import pandas as pd
import pytest
from helpers import TINY_MODEL, write_corpus

from wordbreadth import ComparisonResult, Corpus, InputError, ScanResult, TrendResult


@pytest.fixture(scope="module")
def directories(tmp_path_factory):
    return [write_corpus(tmp_path_factory.mktemp("texts"), seed) for seed in (0, 1)]


@pytest.fixture(scope="module")
def corpus(directories):
    return Corpus(directories[0], model=TINY_MODEL, pattern="{number}", permutations=99)


@pytest.fixture(scope="module")
def scan_table(corpus):
    return corpus.scan(over="number", count=3)


@pytest.mark.parametrize("convert", [str, Corpus])
def test_the_options_of_a_call_reach_every_corpus(directories, convert):
    first, second = directories
    options = {"model": TINY_MODEL, "permutations": 99, "exclude": "2*.txt", "pattern": "{number}"}
    result = Corpus(first).compare("bank", corpus=convert(second), where="number >= 5", **options)
    assert [summary["documents"] for summary in result.method.corpora.values()] == [15, 15]
    assert 10 < result.documents_x <= 15 and 10 < result.documents_y <= 15


def test_a_second_corpus_cannot_have_its_own_study_option(corpus, directories):
    with pytest.raises(InputError, match=r"`where` applies to all corpora of a study.*'number < 9'"):
        corpus.compare("bank", corpus=Corpus(directories[1], where="number < 9"))
    other_corpus = Corpus(directories[1], model=TINY_MODEL, seed=0, device="cpu")
    assert corpus.compare("bank", corpus=other_corpus).pvalue > 0


def test_an_uncached_second_corpus_leaves_no_text_in_the_cache(directories, tmp_path, monkeypatch, tiny_encoder):
    monkeypatch.setenv("WORDBREADTH_CACHE_MB", "100")
    monkeypatch.setenv("WORDBREADTH_CACHE", str(tmp_path))
    Corpus(directories[0], model=TINY_MODEL).compare("bank", corpus=Corpus(directories[1], cache=False), permutations=9)
    assert not [path for path in (tmp_path / "store").rglob("*") if path.is_file()]


def test_results_are_typed_and_have_each_json_key_as_an_attribute(corpus, scan_table):
    results = {
        ComparisonResult: corpus.compare("bank", "river"),
        TrendResult: corpus.trend("bank", "number"),
        ScanResult: scan_table.result,
    }
    for result_class, result in results.items():
        assert type(result) is result_class and not hasattr(result_class, "__getattr__")
        declared_names = {field.name for field in dataclasses.fields(result_class)} | set(dir(result_class))
        assert result.to_dict().keys() <= declared_names
        for key, value in result.to_dict().items():
            if isinstance(value, str | int | float):
                assert getattr(result, key) == value, key


def test_a_scan_table_plots_itself_or_as_a_dataframe(scan_table):
    import matplotlib.pyplot as plt
    from matplotlib.figure import Figure

    assert isinstance(scan_table, pd.DataFrame) and isinstance(scan_table.plot(), Figure)
    (line,) = scan_table.plot(x="frequency", y="effect").lines
    assert line.get_ydata().tolist() == scan_table["effect"].tolist()
    assert scan_table.plot.scatter("frequency", "effect").get_xlabel() == "frequency"
    plt.close("all")
