"""Groups, trends, scans and reasons: in Python, on the command line, and in the workflow."""

import csv
import io
import json
import random
import zipfile

import numpy as np
import pandas as pd
import pytest
from helpers import FRAMES, NOUNS, TINY_MODEL, Project, run_wordbreadth

from wordbreadth import Corpus, InputError, compare
from wordbreadth.analysis.periods import assign_periods

MONEY_TEMPLATES = ["Our bank lent the firm {} dollars in credit.", "Our bank lent a friend {} dollars in credit."]
SHORE_TEMPLATES = ["Ducks swam past the muddy river bank on day {}.", "Ducks slept on the muddy river bank on day {}."]


def make_speeches():
    """Return documents in which "bank" gains a second meaning over the years, and "seal" replaces its meaning."""
    rng = random.Random(0)
    rows = []
    for index in range(120):
        year = 1950 + index // 2
        shore_probability = (year - 1950) / 110
        templates = [
            rng.choice(SHORE_TEMPLATES if rng.random() < shore_probability else MONEY_TEMPLATES) for _ in range(3)
        ]
        templates += ["A grey seal ate {} fish." if year < 1980 else "The wax seal on letter {} broke."] * 2
        lines = [template.format(rng.randrange(1000, 9999)) for template in templates]
        lines += [rng.choice(FRAMES).format(*rng.sample(NOUNS[2:], 2), rng.randrange(1000, 2000)) for _ in range(6)]
        rows.append(
            {
                "year": year,
                "leader": f"L{index // 6}",
                "era": "old" if year < 1980 else "new",
                "genre": "ab"[index % 2],
                "=note": "=1+1",
                "text": " ".join(lines),
            }
        )
    return pd.DataFrame(rows)


@pytest.fixture(scope="module")
def corpus():
    return Corpus(make_speeches(), model=TINY_MODEL)


@pytest.fixture(scope="module")
def bank_trend(corpus):
    return corpus.trend("bank", over="year", cluster="leader")


def embed_uses(uses, encoder):
    spans = [[(len(use.left), len(use.left) + len(use.word))] for use in uses.itertuples()]
    return encoder.embed((uses["left"] + uses["word"] + uses["right"]).tolist(), spans)


def test_two_groups_equal_the_document_test_on_their_uses(corpus, tiny_encoder):
    result = corpus.compare("bank", by="era", groups=["NEW", "old"])
    uses = result.uses
    sides = [uses[uses["era"] == era] for era in ("new", "old")]
    expected = compare(
        *(embed_uses(side, tiny_encoder) for side in sides), documents=[side["document"] for side in sides]
    )
    assert result.verdict == "bank in new is broader"
    assert [result.n_x, result.n_y] == [len(corpus.uses("bank", where=f"era == {era}")) for era in ("new", "old")]
    for key in ("effect", "effect_low", "pvalue", "statistic"):
        assert getattr(result, key) == pytest.approx(getattr(expected, key), rel=1e-3)

    clustered = corpus.compare("bank", by="era", cluster="leader", permutations=99)
    assert clustered.effect == pytest.approx(result.effect)
    assert clustered.degrees_of_freedom < 18
    assert (clustered.clusters_x, clustered.unit_x) == (10, "clusters by leader")


def test_a_trend_has_the_slope_of_its_periods(bank_trend):
    periods = bank_trend.periods
    assert bank_trend.verdict == "bank broadened"
    assert 0 < bank_trend.slope_low < bank_trend.slope < bank_trend.slope_high
    assert len(periods) == 12
    assert periods["period"].tolist()[:2] == ["1950–1954", "1955–1959"]
    assert bank_trend.slope == pytest.approx(np.polyfit(periods["time"], np.log(periods["spread"]), 1)[0], rel=0.02)
    word_count = sum(len(text.split()) for text in make_speeches()["text"][:10])
    assert periods["per_million"][0] == pytest.approx(30 / word_count * 1e6, rel=0.02)


def test_a_trend_reports_the_meaning_and_the_phrase_that_cause_it(corpus, bank_trend):
    meanings = bank_trend.meanings
    shore_meanings = meanings[meanings["neighbours"].str.contains("muddy")]
    assert shore_meanings["1950–1954"].sum() < 0.15
    assert shore_meanings["2005–2009"].sum() > 0.35
    assert "muddy" in repr(bank_trend)

    phrase = bank_trend.reasons[0]["phrases"][0]
    trend_without_phrase = corpus.trend('bank -"river bank"', over="year", cluster="leader")
    assert phrase["phrase"] == "river bank"
    assert phrase["explained"] > 0.8
    assert phrase["without"]["effect"] == pytest.approx(trend_without_phrase.effect, rel=0.02)

    examples = bank_trend.reasons[0]["meanings"][0]["examples"]
    assert len({document for *_, document in examples}) == 3


def test_a_replaced_meaning_is_a_shift(corpus):
    shifted = corpus.trend("seal", over="year")
    assert shifted.p_shift < 0.01
    assert shifted.shift_low > 1
    stable = corpus.trend("table", over="year")
    assert stable.shift_low < 0 < stable.shift_high


def test_several_forms_do_not_increase_the_spread(corpus):
    combined = corpus.compare("light|table", "music")
    spreads = [corpus.compare(word, "music", permutations=99).spread_x for word in ("light", "table")]
    assert min(spreads) * 0.95 < combined.spread_x < max(spreads) * 1.05
    assert set(combined.forms_x) == {"light", "table"}
    assert combined.p_householder is None


def test_strata_remove_a_difference_that_genre_confounds():
    rng = random.Random(0)
    rows = []
    for index in range(120):
        group = "xy"[index % 2]
        is_mixed = index % 12 < (10 if group == "y" else 2)
        templates = MONEY_TEMPLATES + SHORE_TEMPLATES if is_mixed else MONEY_TEMPLATES
        text = " ".join(rng.choice(templates).format(rng.randrange(1000, 9999)) for _ in range(4))
        rows.append({"group": group, "genre": "mixed" if is_mixed else "plain", "text": text})
    corpus = Corpus(pd.DataFrame(rows), model=TINY_MODEL, permutations=99)
    assert corpus.compare("bank", by="group").verdict == "bank in y is broader"
    assert corpus.compare("bank", by="group", within="genre").verdict == "no detectable difference"


def test_many_groups_are_tested_together_and_each_against_the_rest(corpus):
    result = corpus.compare("bank", by="leader", groups=["L0", "L15", "L17", "L19"])
    table = result.table.set_index("group")
    assert table["verdict"]["L0"] == "bank in L0 is narrower"
    assert result.pvalue == table["qvalue"].min()
    log_spreads = np.log(table["spread"])
    assert np.log(table["effect"]["L15"]) == pytest.approx(log_spreads["L15"] - log_spreads.drop("L15").mean())


def test_a_scan_tests_each_word_against_the_typical_word():
    """Every noun is broader in the second group, and one far more so."""
    rng = random.Random(0)
    rows = []
    for index in range(60):
        side = "ab"[index % 2]
        frames = FRAMES if side == "b" else FRAMES[:1]
        templates = MONEY_TEMPLATES + SHORE_TEMPLATES if side == "b" else MONEY_TEMPLATES
        lines = [rng.choice(frames).format(*rng.sample(NOUNS[2:], 2), rng.randrange(1000, 9999)) for _ in range(10)]
        lines += [rng.choice(templates).format(rng.randrange(1000, 9999)) for _ in range(3)]
        rows.append({"side": side, "text": " ".join(lines)})
    scan = Corpus(pd.DataFrame(rows), model=TINY_MODEL).scan(by="side", words=[*NOUNS, "muddy"])

    (baseline,) = scan.result.typical
    tested = scan.dropna(subset="effect").set_index("word")
    assert baseline["effect"] == pytest.approx(tested["effect"].median())
    assert baseline["effect_high"] < 1
    assert tested["relative_effect"].tolist() == pytest.approx((tested["effect"] / baseline["effect"]).tolist())
    assert (tested["q_document"] < 0.05).sum() >= 10
    assert (tested["qvalue"] < 0.05).sum() < 5
    assert tested["verdict"]["bank"] == "bank in b is broader"
    assert scan.result.leading_findings[0].x == "bank"
    assert scan.set_index("word")["verdict"]["muddy"].startswith("no verdict: 'muddy' is too rare in a")
    assert all(contrast.p_shift is None for contrast in scan.result.word_contrasts)


def test_a_verdict_on_few_texts_is_limited_to_them():
    table = make_speeches()
    table["doc"] = table["era"]
    result = Corpus(table, model=TINY_MODEL).compare("bank", by="era", permutations=99)
    assert result.verdict.endswith("broader, for these texts only")
    with pytest.raises(InputError, match="in 1 of the 5 or more documents"):
        Corpus(table, model=TINY_MODEL, document_column="doc").compare("bank", by="era")


def test_a_one_sided_test_does_not_deny_the_opposite(corpus):
    result = corpus.compare("bank", by="era", alternative="less", permutations=99)
    assert result.effect_low > 1
    assert result.verdict == "no evidence that bank in old is broader"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "party"}, "year, leader"),
        ({"by": "era", "groups": ["new", "olden"]}, "no document has era 'olden'; there is: old"),
        ({"by": "era", "where": "year > 1990"}, "needs two groups"),
        ({"by": "year"}, "past the limit of 50"),
        ({"by": "era", "clustr": "leader"}, "did you mean 'cluster'"),
        ({"by": "era", "cluster": "genre"}, "in 2 of the 5 or more clusters by genre"),
        ({"by": "era", "within": "leader"}, "share too few strata"),
    ],
)
def test_an_invalid_or_untestable_design_raises_with_the_reason(corpus, options, message):
    with pytest.raises(InputError, match=message):
        corpus.compare("bank", **options)


@pytest.mark.parametrize(
    ("times", "period", "first_label", "period_count"),
    [
        (np.arange(1945, 2007), (), "1945–1949", 7),
        (np.arange(2010, 2020).repeat(9), (), "2010", 10),
        (np.tile(np.arange(1, 6), 9), (), "1", 5),
        (2020 + np.arange(366) / 366, (), "2020-01", 12),
        (np.arange(1945, 2007), (20,), "1945–1959", 4),
        (np.arange(1945, 2007), (1963, 1989), "1945–1962", 3),
    ],
)
def test_assign_periods(times, period, first_label, period_count):
    labels = assign_periods(pd.Series(times, dtype=float), pd.Series(range(len(times))), period).cat.categories
    assert (labels[0], len(labels)) == (first_label, period_count)


def test_a_usage_graph_has_the_target_spans_and_balanced_pairs(corpus, tmp_path):
    corpus.compare("bank", by="era", permutations=99).usage_graph(tmp_path / "graph.zip", pairs=30)
    with zipfile.ZipFile(tmp_path / "graph.zip") as archive:
        uses, pairs = (
            pd.read_csv(archive.open(f"data/bank/{name}.csv"), sep="\t", quoting=csv.QUOTE_NONE)
            for name in ("uses", "judgments")
        )
    spans = uses["indexes_target_token"].str.split(":")
    assert {text[int(start) : int(end)] for text, (start, end) in zip(uses["context"], spans, strict=True)} == {"bank"}
    groups = uses.set_index("identifier")["grouping"]
    group_pairs = groups[pairs["identifier1"]].to_numpy() + groups[pairs["identifier2"]].to_numpy()
    assert pd.Series(group_pairs).value_counts().tolist() == [10, 10, 10]
    assert pairs["judgment"].isna().all()


def test_the_check_and_uses_commands(tmp_path):
    speeches = make_speeches()
    path = tmp_path / "speeches.csv"
    speeches.to_csv(path, index=False)
    summary = json.loads(run_wordbreadth("check", "--corpus", path, "--json").stdout)
    assert (summary["documents"], summary["language"], summary["columns"]["leader"]["values"]) == (120, "en", 20)

    output = run_wordbreadth("uses", "river bank", "--corpus", path, "--where", "year >= 2000").stdout
    uses = pd.read_csv(io.StringIO(output), sep="\t")
    assert list(uses.columns) == ["document", "left", "word", "right", "year", "leader", "era", "genre", "'=note"]
    assert len(uses) == speeches["text"][100:].str.count("river bank").sum()
    assert set(uses["'=note"]) == {"'=1+1"}

    process = run_wordbreadth("uses", "banks", "--corpus", path)
    header = output.partition("\n")[0]
    assert process.stdout == header + "\n"
    assert "nearest that occur are bank" in process.stderr


def test_python_the_command_and_the_workflow_agree(bank_trend, tmp_path):
    project = Project(tmp_path)
    make_speeches().to_csv(tmp_path / "speeches.csv", index=False)
    studies = {
        "bank": {"trend": "bank", "over": "year", "cluster": "leader", "usage_graph": 10},
        "rare": {"compare": "zebra", "by": "era"},
        "all": {"scan": True, "over": "year"},
    }
    project.configure({"corpora": {"main": "speeches.csv"}, "models": {"tiny": TINY_MODEL}, "studies": studies})
    assert project.run()["test_study"] == 3
    assert "bank broadened" in project.output.stdout
    assert len(project.list_vectors()) == len(set(project.list_vectors()))
    assert len(project.read_table("study_bank")) == 12
    assert len(pd.read_csv(tmp_path / "results/uses/bank.tsv", sep="\t")) == len(bank_trend.uses)
    assert project.read_table("study_all").set_index("word")["verdict"]["bank"] == "bank broadened"

    options = ["--corpus", "speeches.csv", "--model", TINY_MODEL, "--over", "year", "--json", "--report", "page.html"]
    command_result = json.loads(run_wordbreadth("trend", "bank", "--cluster", "leader", *options, cwd=tmp_path).stdout)
    assert len(command_result["periods"]) == 12
    assert "bank broadened" in (tmp_path / "page.html").read_text("utf-8")

    workflow_result = project.read_table("studies").set_index("study").loc["bank"]
    for key in ("slope", "slope_low", "slope_high", "pvalue", "shift"):
        expected = pytest.approx(getattr(bank_trend, key), rel=1e-3, abs=0)
        assert workflow_result[key] == expected
        assert command_result[key] == expected
