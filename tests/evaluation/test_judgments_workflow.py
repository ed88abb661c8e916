"""Fitting a lens and scoring models, through the workflow."""

from functools import partial

import pandas as pd
from helpers import TINY_MODEL, Project, write_corpus
from judged import WORDS, make_tagged_uses, write_graphs, write_semcor, write_tagged

from wordbreadth import Encoder
from wordbreadth.corpus.listing import list_files
from wordbreadth.evaluation.judgments.dataset import embed_uses
from wordbreadth.evaluation.judgments.fitting import Recipe, fit_lens
from wordbreadth.evaluation.judgments.graphs import read_graphs
from wordbreadth.evaluation.judgments.scoring import score_vectors
from wordbreadth.evaluation.judgments.tagged import read_tagged

LENS_PATH = "results/lenses/fitted.safetensors"
HELD_OUT_WORDS = {"bank", "table", "market", "star", "bird", "house"}


def compute_expected_scores(nltk_directory, graphs_directory, lens_path):
    """Fit a lens and score it with the library's functions, without the workflow."""
    fit_lens(Encoder(TINY_MODEL), read_tagged(*list_files(str(nltk_directory))), Recipe()).write(lens_path)
    judgments = read_graphs(graphs_directory)
    return score_vectors(judgments, embed_uses(Encoder(TINY_MODEL, lens=lens_path).embed, judgments.uses))


def test_lens_is_fitted_and_then_scored(tmp_path):
    project = Project(tmp_path / "a project")
    uses = make_tagged_uses(per_period=10)
    write_corpus(project.directory / "texts", documents=6)
    graphs_directory = write_graphs(project.directory / "graphs", uses)
    write_tagged(project.directory / "senses.tsv", uses)
    semcor_uses = make_tagged_uses(sorted({*WORDS, *HELD_OUT_WORDS}), per_period=10)
    nltk_directory = write_semcor(tmp_path / "nltk", semcor_uses)
    run_workflow = partial(project.run, env={"NLTK_DATA": str(nltk_directory)})

    project.configure(
        {
            "corpora": {"main": {"path": "texts", "language": "en"}},
            "models": {"plain": TINY_MODEL, "fitted": TINY_MODEL},
            "conditions": [{"corpus": "main", "model": "plain"}],
            "words": {"list": ["bank", "river"]},
            "sampled_pairs": False,
            "senses": False,
        }
    )
    assert set(run_workflow(LENS_PATH)) == {"initialize_project", "fetch_data", "fetch_model", "fit_lens"}

    entries = [{"path": "graphs", "model": "fitted"}, {"path": "senses.tsv"}, {"path": "nltk:semcor"}]
    models = {"plain": TINY_MODEL, "fitted": {"name": TINY_MODEL, "lens": LENS_PATH}}
    project.configure(models=models, experiments={"calibration": False, "judgments": entries})
    job_counts = run_workflow()
    assert (job_counts["embed_judgments"], job_counts["fit_lens"]) == (3, 0)

    table = project.read_table("judgments")
    graph_scores, tag_scores, semcor_scores = (table[table["judgments"] == entry["path"]] for entry in entries)
    expected = compute_expected_scores(nltk_directory, graphs_directory, tmp_path / "expected.safetensors")
    pd.testing.assert_frame_equal(graph_scores[expected.columns], expected, atol=0.01)
    assert set(tag_scores["model"]) == {"plain"}
    assert tag_scores["figure"].tolist() == ["level", "change", "shift", "pair", "inflection", "sense"]
    assert semcor_scores["words"].max() == len(HELD_OUT_WORDS)
    assert (project.directory / "results/figures/judgments.png").exists()

    with (graphs_directory / "data/bank/judgments.csv").open("a") as file:
        file.write("9-0\tnobody\t4\n")
    assert set(run_workflow(check=False)) == {"embed_judgments"}
    assert "bank/judgments.csv, line 762: the word has no use" in project.output.stderr
