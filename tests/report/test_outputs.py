"""The tables and other files that a run writes."""

import json
import re
import sys
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from helpers import BASE_CONFIG, NOUNS, TINY_MODEL, Project, run_command, write_corpus

from wordbreadth import InputError, compare, load_word
from wordbreadth.analysis.ranking import compute_peer_percentiles
from wordbreadth.cli.main import main
from wordbreadth.report.latex import format_latex
from wordbreadth.report.tsv import format_tsv


class ParsedPage(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags = set()
        self.urls = []
        self.text = ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.urls += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_the_ranking_matches_the_stored_vectors(finished_project, tiny_encoder):
    ranking = finished_project.read_table("ranking").set_index("word")
    assert set(ranking.index) == set(NOUNS) and ranking.index[-1] == "river"
    assert ranking["breadth_unbiased"].is_monotonic_decreasing and (ranking["occurrences"] == 40).all()

    stored_word = load_word("NULL", finished_project.directory / "results")
    uses = stored_word.occurrences
    assert {use.text[use.start : use.end] for use in uses.itertuples()} == {"null"}
    spans = [[span] for span in zip(uses["start"], uses["end"], strict=True)]
    expected_vectors = tiny_encoder.embed(uses["text"].tolist(), spans)
    assert stored_word.vectors == pytest.approx(expected_vectors, abs=1e-5)
    mrl = np.linalg.norm(expected_vectors.mean(0))
    kappa = mrl * (128 - mrl**2) / (1 - mrl**2)
    assert ranking.loc["null", ["mrl", "kappa"]].tolist() == pytest.approx([mrl, kappa], rel=1e-4)
    assert ranking.loc["null", "documents"] == uses["document"].nunique()
    with pytest.raises(InputError, match="no vectors of 'stood'"):
        load_word("stood", finished_project.directory / "results")


def test_workflow_command_line_and_python_agree(finished_project, capsys):
    pairs = finished_project.read_table("pair_tests")
    row = pairs.iloc[0]
    x, y = (load_word(word, finished_project.directory / "results") for word in ("bank", "river"))
    expected = compare(x.vectors, y.vectors, documents=(x.documents, y.documents))
    options = ["--corpus", str(finished_project.directory / "texts"), "--model", TINY_MODEL, "--max-occurrences", "40"]
    main(["compare", "Bank", "river", *options, "--json"])
    output = json.loads(capsys.readouterr().out)
    assert row["verdict"] == output["verdict"] == "bank is broader" and output["n_x"] == output["n_y"] == 40
    assert [row["p_document"], output["pvalue"]] == pytest.approx([expected.pvalue] * 2, rel=1e-3, abs=0)
    assert [row["statistic"], output["statistic"]] == pytest.approx([expected.statistic] * 2, rel=1e-4)

    ranks = finished_project.read_table("ranking").set_index("word")["rank"]
    sampled_pairs = pairs[pairs["set"] == "sampled"]
    gaps = ranks[sampled_pairs["y"]].to_numpy() - ranks[sampled_pairs["x"]].to_numpy()
    assert gaps.tolist() == sampled_pairs["gap"].tolist() == [1, 1, 1, 3, 3, 3]


def test_compare_names_an_absent_word(finished_project):
    corpus_directory = finished_project.directory / "texts"
    with pytest.raises(SystemExit) as exit_info:
        main(["compare", "bank", "zebra", "--corpus", str(corpus_directory), "--model", TINY_MODEL])
    assert exit_info.value.code == "wordbreadth: no verdict: 'zebra' is absent from texts"


def test_provenance_and_snakemakes_own_report(project):
    provenance = json.loads((project.directory / "results/provenance.json").read_bytes())
    assert re.fullmatch("[0-9a-f]{40}", provenance["models"]["tiny"]["revision"])
    assert {"digest", "vectors"} <= set(provenance["models"]["tiny"])
    assert provenance["conditions"] == [{"corpus": "main", "model": "tiny"}]
    assert len(provenance["corpora"]["main"]["files"]) == 26 and provenance["config"]["test"]["permutations"] == 199
    assert provenance["seed"] == 0 and provenance["format_version"] == 2
    assert {"torch", "wordbreadth"} <= set(provenance["libraries"])
    project.run("--report", "snakemake.html")
    assert "pair_tests.tsv" in (project.directory / "snakemake.html").read_text("utf-8")


def test_a_scan_with_special_characters(tmp_path):
    """One run checks the scan, pairs with no verdict, and that no output interprets the corpus's text."""
    special_text = "</script><blink>&amp; {{7*7}} $(touch injected) `touch injected` \\input{x}"
    write_corpus(tmp_path / "early")
    later_directory = write_corpus(tmp_path / "later; it's $HOME", seed=1)
    for index, path in enumerate(sorted(later_directory.iterdir())):
        new_uses = f"My river {special_text} {index}.\nRiver of {NOUNS[index % 12]} {index} is no river at all!\n"
        if index == 0:
            new_uses += "A zebra.\n"
        path.write_text(path.read_text() + new_uses)
    project = Project(tmp_path)
    project.configure(
        BASE_CONFIG,
        corpora={"early": "early", "later": later_directory.name},
        pairs=[["river", "=1+1"], ["zebra", "$\\x_{<blink>}$ 100%"], ["river", "bank"], ["zebra", "bank"]],
        across=[{"corpora": ["early", "later"], "scan": True}],
        conditions=[{"corpus": "early", "pairs": []}, {"corpus": "later"}],
        sampled_pairs=False,
    )
    project.run()

    scan = project.read_table("scan")
    assert set(scan["word"]) == set(NOUNS)
    assert scan.iloc[0][["word", "verdict"]].tolist() == ["river", "river in later is broader"]
    assert (scan["verdict"] == "no detectable difference").sum() >= 10
    assert scan[["percentile_x", "percentile_y"]].notna().all(axis=None)
    pairs = project.read_table("pair_tests")
    assert pairs["verdict"][0].startswith("no verdict: '=1+1' is absent from later") and pairs["y"][0] == "'=1+1"
    assert pairs["verdict"][3].startswith("no verdict: 'zebra' is too rare") and pairs["p_document"][2] > 0
    page = ParsedPage((tmp_path / "results/report.html").read_text("utf-8"))
    assert special_text.replace("&amp;", "&") in page.text  # the corpus reader decodes entities
    assert "blink" not in page.tags and {"mark", "svg"} <= page.tags
    assert page.urls and all(url.startswith(("#", "data:")) for url in page.urls)
    assert not list(tmp_path.rglob("injected"))


def test_tsv_and_latex_escape_special_characters():
    table = pd.DataFrame({"word": ["=1+1", "-x", "@a", "null", None, "a\tb"], "value": [-1.5, 0, 0, 0, np.nan, 0]})
    assert format_tsv(table).splitlines()[1:] == ["'=1+1\t-1.5", "'-x\t0", "'@a\t0", "null\t0", "\t", '"a\tb"\t0']
    latex = format_latex(pd.DataFrame({"a_b": [r"\x{$&%#~^}"]}))
    assert r"a\_b \\" in latex and r"\textbackslash x\{\$\&\%\#\textasciitilde \textasciicircum \} \\" in latex


def test_percentiles_compare_words_of_similar_frequency():
    ranking = pd.DataFrame({"word": range(1000), "frequency": range(1000), "spread": np.arange(1000.0)})
    percentiles = compute_peer_percentiles(ranking, [200, 200, 800, 5000], [199.5, 224.5, 224.5, 989.5])
    assert percentiles == pytest.approx([50, 75, 0, 90])


def test_printing_a_finding_and_writing_tables_import_no_heavy_library():
    script = """
import sys
from wordbreadth.report import finding_tables, records, terminal, text, tsv
print(*sys.modules)
from wordbreadth.report import export
print(*sys.modules)
"""
    output = run_command(sys.executable, "-c", script).stdout
    printing_modules, export_modules = (set(line.split()) for line in output.splitlines())
    assert not {"jinja2", "scipy.stats", "wordbreadth.evaluation.experiments"} & printing_modules
    assert not {"matplotlib", "torch"} & export_modules
