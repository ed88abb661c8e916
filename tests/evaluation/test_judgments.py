"""Reading judgments, scoring vectors against them, and fitting a lens."""

from dataclasses import replace
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import TINY_MODEL
from judged import WORDS, make_tagged_uses, write_graphs, write_tagged
from scipy import stats

from wordbreadth import Encoder, InputError
from wordbreadth.evaluation.judgments.dataset import embed_uses
from wordbreadth.evaluation.judgments.fitting import Recipe, fit_lens, fit_projection
from wordbreadth.evaluation.judgments.graphs import read_graphs
from wordbreadth.evaluation.judgments.scoring import score_vectors
from wordbreadth.evaluation.judgments.tagged import convert_to_judgments, extract_forms, is_held_out, read_tagged

USES = make_tagged_uses(per_period=12)


def write_and_read_tagged(directory, uses):
    write_tagged(directory / "uses.tsv", uses)
    return read_tagged(directory, [Path("uses.tsv")])


def normalize_rows(rows):
    rows = np.asarray(rows, np.float64)
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True)


def make_vectors(uses, seed=0, inflection_scale=0.5):
    """Return unit vectors: the sum of a word direction, a sense direction, a plural direction and noise."""
    rng = np.random.default_rng(seed)
    noise = rng.normal(size=(len(uses), 24)) * 0.3
    word_directions = rng.normal(size=(99, 24))
    word_codes, _ = pd.factorize(uses["word"])
    vectors = noise + word_directions[word_codes]
    vectors[:, 0] += 2 * uses["text"].str.contains("wet|green|fish|tree|rain|mud")
    vectors[:, 1] += inflection_scale * extract_forms(uses).str.endswith("s")
    return normalize_rows(vectors).astype(np.float32)


def compute_scores(judgments, vectors):
    return score_vectors(judgments, vectors).set_index("figure")


@pytest.fixture(scope="module")
def graphs(tmp_path_factory):
    return read_graphs(write_graphs(tmp_path_factory.mktemp("graphs"), USES))


def test_graphs_and_sense_tags_give_equal_judgments(graphs, tmp_path):
    tagged = convert_to_judgments(write_and_read_tagged(tmp_path, USES.sort_values("lemma", kind="stable")))
    columns = ["word", "period", "document", "text", "start", "end"]
    pd.testing.assert_frame_equal(graphs.uses[columns], tagged.uses[columns])
    pd.testing.assert_frame_equal(graphs.pairs, tagged.pairs, check_dtype=False)
    assert set(extract_forms(graphs.uses)) == {word + suffix for word in WORDS for suffix in ("", "s")}


def test_metrics_match_a_reference_implementation(graphs):
    vectors = make_vectors(graphs.uses)
    vectors[3] = np.nan
    ratings = {(first, second): rating for first, second, rating in graphs.pairs.itertuples(index=False)}

    def compute_pair_means(pairs):
        """Return the mean cosine distance and the mean rated dissimilarity."""
        distances = [1 - vectors[first].astype(float) @ vectors[second] for first, second in pairs]
        return np.nanmean(distances), 4 - np.mean([ratings[pair] for pair in pairs])

    points = {
        "level": [],
        "change": [],
        "shift": [],
        "pair": [(vectors[first] @ vectors[second], rating) for (first, second), rating in ratings.items()],
    }
    for _, uses in graphs.uses.groupby("word"):
        early_rows = uses.index[uses["period"] == "9"]
        late_rows = uses.index[uses["period"] == "10"]
        before = compute_pair_means(list(combinations(early_rows, 2)))
        after = compute_pair_means(list(combinations(late_rows, 2)))
        points["level"] += [before, after]
        points["change"].append((after[0] / before[0], round(after[1] - before[1], 9)))
        points["shift"].append(compute_pair_means(list(product(early_rows, late_rows))))
    scores = compute_scores(graphs, vectors)
    assert scores.index.tolist() == list(points)
    for metric, values in points.items():
        expected = stats.spearmanr(values, nan_policy="omit").statistic
        assert scores.loc[metric, "value"] == pytest.approx(expected, abs=1e-4), metric

    # The interval resamples words: for `shift`, a word is one point.
    interval = stats.bootstrap(
        np.transpose(points["shift"]),
        lambda x, y: stats.spearmanr(x, y).statistic,
        paired=True,
        method="percentile",
        n_resamples=1000,
        rng=0,
    ).confidence_interval
    assert scores.loc["shift", ["low", "high"]].tolist() == pytest.approx(interval, abs=0.08)


def test_repeated_pairs_do_not_shrink_the_confidence_interval(graphs):
    vectors = make_vectors(graphs.uses)
    original = compute_scores(graphs, vectors).loc["pair"]
    repeated = compute_scores(replace(graphs, pairs=pd.concat([graphs.pairs] * 4)), vectors).loc["pair"]
    assert original["low"] < original["value"] < original["high"]
    assert repeated["high"] - repeated["low"] == pytest.approx(original["high"] - original["low"])


def test_ratio_metrics_of_known_distances(tmp_path):
    judgments = convert_to_judgments(write_and_read_tagged(tmp_path, USES))
    uses = judgments.uses
    is_money = uses["sense"] == "money"
    is_plural = extract_forms(uses).str.endswith("s")
    # The squared norms are 1 for the use, 2 for its sense and 0.5 for its form.
    components = [np.eye(len(uses)), 2**0.5 * np.c_[is_money, ~is_money], 0.5**0.5 * np.c_[is_plural, ~is_plural]]
    scores = compute_scores(judgments, normalize_rows(np.hstack(components)).astype(np.float32))
    assert scores.loc[["inflection", "sense"], "value"].tolist() == pytest.approx([1.5, 3], abs=1e-5)


def test_read_tagged_reads_semcor(tmp_path):
    words = '<wf pos="DT">The</wf><wf pos="NN" lemma="bank" lexsn="1:14:00::">banks</wf><punc>.</punc>'
    (tmp_path / "a.xml").write_text(f'<contextfile><context><p><s snum="1">{words}</s></p></context></contextfile>')
    uses = read_tagged(tmp_path, [Path("a.xml")])
    assert uses.to_numpy().tolist() == [["bank", "bank%1:14:00::", "", "a.xml", "The banks.", 4, 9]]


@pytest.mark.parametrize(
    ("table_name", "row", "message"),
    [
        ("uses", "bank\t9\tx\tA bank.\t2:60\t0:7", r"uses.csv, line 6: characters 2:60"),
        ("uses", "bank\t9\tx\tA bank.\t2-6\t0:7", r"line 6: expected two character offsets"),
        ("uses", "bank\t9\tx", r"line 6: .* as many cells"),
        ("judgments", "9-0\tnobody\t4", r"judgments.csv, line 26: .*'nobody'"),
        ("judgments", "9-0\t9-1\tgood", r"'good' is not a number"),
        ("judgments", "9-0\t9-1\t7", r"from 1 to 4, not 7"),
    ],
)
def test_invalid_row_raises(tmp_path, table_name, row, message):
    write_graphs(tmp_path, make_tagged_uses(["bank"], 2))
    with (tmp_path / f"data/bank/{table_name}.csv").open("a") as table_file:
        table_file.write(row + "\n")
    with pytest.raises(InputError, match=message):
        read_graphs(tmp_path)


def test_insufficient_sense_tags_raise(tmp_path):
    with pytest.raises(InputError, match="with the columns sense"):
        write_and_read_tagged(tmp_path, USES.drop(columns="sense"))
    with pytest.raises(InputError, match="is tagged with a sense"):
        write_and_read_tagged(tmp_path, USES.assign(sense=""))
    with pytest.raises(InputError, match="20 or more"):
        convert_to_judgments(write_and_read_tagged(tmp_path, USES.head(19)))


def test_projection_keeps_sense_and_removes_inflection_in_held_out_words(tmp_path):
    judgments = convert_to_judgments(write_and_read_tagged(tmp_path, make_tagged_uses()))
    uses = judgments.uses
    vectors = make_vectors(uses, inflection_scale=3)
    is_training = uses["word"].isin(WORDS[::2]).to_numpy()
    weight, bias = fit_projection(vectors[is_training], uses[is_training], Recipe(dimension=4, ridge=1))
    held_out_vectors = np.where(is_training[:, None], np.nan, vectors)
    before = compute_scores(judgments, held_out_vectors)["value"]
    after = compute_scores(judgments, normalize_rows(held_out_vectors @ weight + bias))["value"]
    assert before["inflection"] > before["sense"] > 1.5
    assert after["inflection"] < 1.3
    assert after["sense"] > 2 * before["sense"]


def test_fitting_is_deterministic_ignores_held_out_words_and_improves_them(tmp_path, tiny_encoder):
    words = [*WORDS, "door", "hand", "wall", "road", "ship", "star", "bird", "king"]
    tagged = write_and_read_tagged(tmp_path, make_tagged_uses(words, 12))
    held_out_mask = is_held_out(tagged["word"])
    assert 0 < held_out_mask.mean() < 0.5
    fit_lens(tiny_encoder, tagged, Recipe()).write(tmp_path / "all")
    fit_lens(tiny_encoder, tagged[~held_out_mask], Recipe()).write(tmp_path / "training")
    assert (tmp_path / "all").read_bytes() == (tmp_path / "training").read_bytes()

    judgments = convert_to_judgments(tagged[held_out_mask])
    first, second, ratings = judgments.pairs.to_numpy().T

    def compute_separation(encoder):
        vectors = embed_uses(encoder.embed, judgments.uses)
        distances = 1 - (vectors[first] * vectors[second]).sum(1)
        return distances[ratings == 1].mean() / distances[ratings == 4].mean()

    assert compute_separation(Encoder(TINY_MODEL, lens=tmp_path / "all")) > 1.5 * compute_separation(tiny_encoder)


def test_fitting_requires_a_word_with_two_senses(tmp_path, tiny_encoder):
    with pytest.raises(InputError, match="two or more senses"):
        fit_lens(tiny_encoder, write_and_read_tagged(tmp_path, USES.assign(sense="one")), Recipe())
