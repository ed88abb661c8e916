"""config/paper.yaml from end to end, on small files in the BNC and BCCWJ formats, with small models."""

import random

import numpy as np
import pytest
import yaml
from corpus_files import make_bccwj_tsv, make_bnc_xml
from helpers import ROOT, TINY_MODEL, Project
from scipy import stats

from wordbreadth.evaluation.experiments import EXPERIMENTS

DOCUMENT_COUNT = 30
SENTENCES_PER_DOCUMENT = 12
WORDS_PER_SENTENCE = 6
FIGURES_BY_TABLE = {
    "ranking": ("ranking", "alignment"),
    "dropped": (),
    "pair_tests": ("pair_tests",),
    "cross_lingual": ("cross_lingual",),
}


def write_bnc(directory, words, rng):
    def make_sentence():
        nouns = [(f"{word} ", word, "NN1") for word in rng.sample(words, WORDS_PER_SENTENCE)]
        return [*nouns, (".", "", "PUN")]

    directory.mkdir()
    for index in range(DOCUMENT_COUNT):
        sentences = [make_sentence() for _ in range(SENTENCES_PER_DOCUMENT)]
        (directory / f"A{index}.xml").write_text(make_bnc_xml(sentences), "utf-8")


def write_bccwj(path, words, rng):
    def make_sentence():
        tokens = []
        for word in rng.sample(words, WORDS_PER_SENTENCE):
            tokens += [(word, word, "名詞-普通名詞"), ("と", "と", "助詞")]
        return tokens

    samples = {}
    for index in range(DOCUMENT_COUNT):
        samples[f"PB{index}"] = [make_sentence() for _ in range(SENTENCES_PER_DOCUMENT)]
    path.write_text(make_bccwj_tsv(samples), "utf-8")


def write_wordnets(nltk_directory, japanese_words, english_words):
    """English words have 2 and 1 senses in turn, and Japanese words 1, 2 and 3."""
    english_directory = nltk_directory / "corpora/wordnet"
    english_directory.mkdir(parents=True)
    for pos, words in {"noun": english_words, "verb": english_words[::2], "adj": [], "adv": []}.items():
        (english_directory / f"index.{pos}").write_text("".join(f"{word} n 1 0 1 0 0001\n" for word in words))

    japanese_directory = nltk_directory / "corpora/omw-1.4/jpn"
    japanese_directory.mkdir(parents=True)
    lines = []
    for index, word in enumerate(japanese_words):
        lines += [f"{sense}-n\tjpn:lemma\t{word}\n" for sense in range(index % 3 + 1)]
    (japanese_directory / "wn-data-jpn.tab").write_text("".join(lines), "utf-8")


def scale_down_config(config, japanese_model):
    config["corpora"]["bnc"]["path"] = "bnc"
    config["corpora"]["bccwj"]["path"] = "bccwj.txt"
    for name, model in config["models"].items():
        model["name"] = str(japanese_model) if name == "japanese-bert" else TINY_MODEL
    config["test"] |= {"permutations": 999, "pairs_per_job": 5000}
    config["sampled_pairs"] = {"conditions": "bccwj/japanese-bert"}
    experiments = config["experiments"]
    experiments["gap_rejection"]["gaps"] = [5, 50]
    experiments["timing"]["permutations"] = 200
    experiments["meaning_frequency"] = {"bin_size": 4}
    experiments["calibration"] = {"trials": 10, "power_trials": 3, "conditions": "bnc/modernbert"}
    experiments["layer_sweep"] = [{"corpus": "bnc", "model": "modernbert"}]


def test_paper_config_runs_every_experiment(tmp_path, japanese_model):
    config = yaml.safe_load((ROOT / "config/paper.yaml").read_bytes())
    pairs = config["across"][0]["pairs"]
    assert len(pairs) == 16
    japanese_words, english_words = zip(*pairs, strict=True)
    rng = random.Random(0)
    write_bnc(tmp_path / "bnc", english_words, rng)
    write_bccwj(tmp_path / "bccwj.txt", japanese_words, rng)
    write_wordnets(tmp_path / "nltk", japanese_words, english_words)
    scale_down_config(config, japanese_model)

    project = Project(tmp_path)
    project.configure(config)
    project.run(env={"NLTK_DATA": str(tmp_path / "nltk")})

    check_output_files(project, FIGURES_BY_TABLE | {name: EXPERIMENTS[name].FIGURES for name in config["experiments"]})
    check_pair_counts(project)
    check_cross_lingual_tables(project, pairs)
    for row in project.read_table("calibration").itertuples():
        expected_interval = stats.binomtest(row.rejected, row.trials).proportion_ci()
        assert (row.rejection_rate_low, row.rejection_rate_high) == pytest.approx(expected_interval, abs=1e-5)
    bins = project.read_table("meaning_frequency").query("corpus == 'bnc' and model == 'modernbert'")
    expected_slope, _ = np.polyfit(bins["log_frequency"], bins["log_breadth"], 1)
    assert bins["slope"].iloc[0] == pytest.approx(expected_slope, abs=0.01)
    assert project.read_table("layer_sweep")["layer"].tolist() == [0, 1, 2]


def check_output_files(project, figures_by_table):
    results_directory = project.directory / "results"
    table_texts = project.read_tables()
    for table, figures in figures_by_table.items():
        assert len(project.read_table(table)) > 0
        assert table_texts[f"{table}.tex"].endswith("\\end{tabular}\n")
        for figure in figures:
            assert (results_directory / f"figures/{figure}.png").read_bytes().startswith(b"\x89PNG")
            assert (results_directory / f"figures/{figure}.pdf").read_bytes().startswith(b"%PDF")
    assert "Glyph" not in (results_directory / "logs/draw_figures.log").read_text()


def check_pair_counts(project):
    """The vocabulary has fewer pairs than were requested, so all of them are tested."""
    ranking = project.read_table("ranking").query("corpus == 'bnc' and model == 'modernbert'")
    sense_counts = ranking.sort_values("mrl_rank")["senses"].to_numpy()
    has_equal_senses = np.concatenate([sense_counts[gap:] == sense_counts[:-gap] for gap in range(1, 11)])
    error_rates = project.read_table("error_rates")
    assert set(error_rates["equal_pairs"]) == {has_equal_senses.sum()}
    assert set(error_rates["different_pairs"]) == {(~has_equal_senses).sum()}
    assert set(error_rates["pairs_asked"]) == {500}

    gap_rejection = project.read_table("gap_rejection").query("corpus == 'bnc'")
    assert set(zip(gap_rejection["gap"], gap_rejection["pairs"], strict=True)) == {(5, 11), (50, 0)}


def check_cross_lingual_tables(project, expected_pairs):
    table = project.read_table("cross_lingual")
    assert table[["x", "y"]].values.tolist() == expected_pairs
    # BERT-tiny's vocabulary has 山 and 木, but not 油.
    assert table["verdict"][3] == "no verdict: the model cannot spell '油'"
    assert table["percentile_y"].between(0, 100).all()
    assert table["p_document"][:2].notna().all()
    unencodable = project.read_table("dropped").query("model == 'mbert' and why.str.contains('cannot spell')")
    assert unencodable["count"].sum() > 0
