"""`where` and groups select first, and the order and spelling of a table change nothing."""

import random

import pandas as pd
import pytest
from helpers import FRAMES, NOUNS, TINY_MODEL

from wordbreadth import Corpus, InputError
from wordbreadth.config.options import CorpusOptions
from wordbreadth.config.study import Study
from wordbreadth.pipeline.command_store import CommandStore
from wordbreadth.pipeline.corpora import plan_corpus
from wordbreadth.pipeline.stages import build_corpus, run_workflow_study
from wordbreadth.storage.paths import CorpusPaths

ENGLISH = "The committee changed its policies after the {} meeting, and nobody in the town liked them."
GERMAN = "Der Ausschuss änderte nach der {}. Sitzung seine Meinung, und niemand in der Stadt war darüber glücklich."
RUSSIAN = "После {} заседания комитет изменил своё мнение, и никому в городе это не понравилось."
COUNT_KEYS = ("documents", "sentences", "words", "language", "repeated_sentences", "frequent_words", "unit")


def make_speeches(seed):
    """Return a table with many sentences that several speakers share, a copy and a near-copy."""
    rng = random.Random(seed)
    rows = []
    for index in range(48):
        party = ["Labour", "Liberal"][index % 2]
        sentences = [rng.choice(FRAMES).format("bank", rng.choice(NOUNS), rng.randrange(4)) for _ in range(5)]
        if party == "Labour":
            sentences += [f"We sat by the {rng.choice(NOUNS)} on the muddy bank for {index} hours."] * 2
        rows.append(
            {
                "party": party,
                "speaker": f"Member {index % 16}",
                "author_name": f"Clerk {index % 14}",
                "chamber": ["Lower House", "Upper House"][index // 24],
                "text": " ".join(sentences),
            }
        )
    rows.append(rows[0] | {"speaker": "Member 2"})
    rows.append(rows[3] | {"speaker": "Member 5", "text": rows[3]["text"] + " That is all."})
    return pd.DataFrame(rows)


def count_words(corpus, **options):
    summary = corpus.check(**options)
    return {key: summary[key] for key in COUNT_KEYS} | {"near_copies": len(summary["near_copies"])}


@pytest.fixture(scope="module")
def shared_store():
    return CommandStore(cache=False)


@pytest.fixture
def make_corpus(shared_store, monkeypatch):
    """The corpora share a store, so that each sentence is embedded once."""
    monkeypatch.setattr("wordbreadth.api.corpus.CommandStore", lambda *_, **__: shared_store)
    return lambda table: Corpus(table, model=TINY_MODEL, permutations=9, max_occurrences=50)


def test_where_gives_the_counts_and_uses_of_the_selected_documents_alone(make_corpus):
    table = make_speeches(0)
    whole, alone = make_corpus(table), make_corpus(table[table["party"] == "Liberal"])
    assert count_words(whole, where="party == liberal") == count_words(alone) != count_words(whole)
    uses = whole.uses("bank", where="party == liberal").drop(columns="document")
    pd.testing.assert_frame_equal(uses, alone.uses("bank").drop(columns="document"))


def test_a_groups_frequency_does_not_fall_because_another_said_the_same(make_corpus):
    table = make_speeches(0)
    result = make_corpus(table).compare("bank", by="party")
    expected = [len(make_corpus(rows).uses("bank")) for _, rows in table.groupby("party")]
    assert result.groups["frequency"].tolist() == expected
    assert sum(expected) > len(make_corpus(table).uses("bank"))


@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_rows_and_columns_and_the_case_of_labels_change_nothing(make_corpus, seed):
    table, rng = make_speeches(seed), random.Random(seed)
    shuffled = table.sample(frac=1, random_state=seed)[rng.sample(list(table.columns), len(table.columns))]
    for name in ("party", "speaker", "author_name", "chamber"):
        shuffled[name] = [rng.choice([str.upper, str.lower, str.title])(label) for label in shuffled[name]]
    corpora = make_corpus(table), make_corpus(shuffled)
    assert count_words(corpora[0]) == count_words(corpora[1])
    for options in ({}, {"within": "chamber", "cluster": "speaker"}, {"where": "chamber == 'lower house'"}):
        expected, actual = (corpus.compare("bank", by="party", **options) for corpus in corpora)
        assert actual.verdict.lower() == expected.verdict.lower()
        assert (actual.effect, actual.pvalue) == pytest.approx((expected.effect, expected.pvalue), rel=1e-4)
        counts = ["uses", "documents", "clusters", "frequency", "per_million", "unit"]
        pd.testing.assert_frame_equal(actual.groups[counts], expected.groups[counts])


def test_the_copy_that_is_kept_depends_on_neither_the_file_name_nor_the_party(tmp_path):
    sentences = [f"The bank closed branch {index}." for index in range(200)]
    kept_sentences = []
    for names in ("ab", "ba"):
        directory = tmp_path / names
        directory.mkdir()
        for name, party in zip(names, ["Labour", "Liberal"], strict=True):
            pd.DataFrame({"party": party, "text": sentences}).to_csv(directory / f"{name}.csv", index=False)
        uses = Corpus(directory).uses("bank")
        assert len(uses) == 200
        kept_sentences.append(set(uses["right"][uses["party"] == "Labour"]))
    assert kept_sentences[0] == kept_sentences[1] and 70 < len(kept_sentences[0]) < 130


def test_an_excerpt_is_the_near_copy_even_if_it_comes_first():
    words = [f"word{index}" for index in range(100)]
    summary = Corpus(pd.DataFrame({"text": [" ".join(words[:50]), " ".join(words)]})).check()
    assert summary["words"] == 100 and summary["near_copies"] == {"table.parquet/1": "table.parquet/2"}


def test_a_missing_label_makes_no_group_and_equal_labels_make_one_cluster(make_corpus):
    table = make_speeches(0).drop(columns="author_name")[:48]
    table.loc[:5, "party"] = "NA"
    table["speaker"] = [["Ann", "Bo", "ANN", "bo ", "Cy", "Di", "cy", "DI"][index % 8] for index in range(48)]
    result = make_corpus(table).compare("bank", by="party")
    assert result.groups["group"].tolist() == ["Labour", "Liberal"] and result.method.unassigned_documents == 6
    assert result.verdict.endswith("for these values of speaker only")


def make_bilingual_table(template):
    rows = [{"lang": "other", "text": template.format(index)} for index in range(60)]
    return pd.DataFrame(rows + [{"lang": "en", "text": ENGLISH.format(index)} for index in range(3)])


@pytest.mark.parametrize(("template", "language"), [(GERMAN, "de"), (RUSSIAN, "ru")])
def test_the_language_is_that_of_the_selected_documents(template, language):
    corpus = Corpus(make_bilingual_table(template))
    assert [corpus.check(where=where)["language"] for where in (None, "lang == en")] == [language, "en"]
    assert corpus.uses("policy", where="lang == en", unit="lemma")["word"].tolist() == ["policies"] * 3


def test_another_script_is_an_error_only_in_the_selected_documents():
    corpus = Corpus(make_bilingual_table(RUSSIAN), language="en")
    assert len(corpus.uses("committee", where="lang == en")) == 3
    for where in (None, "lang == other"):
        with pytest.raises(InputError, match=r"another script \(ru\), but the language is 'en'"):
            corpus.uses("committee", where=where)


def test_a_workflows_study_cannot_select_another_language(tmp_path):
    make_bilingual_table(GERMAN).to_csv(tmp_path / "texts.csv", index=False)
    plan = plan_corpus(CorpusOptions(path=str(tmp_path / "texts.csv")), lemmatize=False)
    corpus = build_corpus(plan, CorpusPaths(tmp_path / "store"), "texts")
    study = Study(kind="compare", terms=["town", "meeting"], where="lang == en")
    with pytest.raises(InputError, match="an entry of `corpora` that has `language: en`"):
        run_workflow_study([corpus], None, study, tmp_path / "findings.json")


def test_the_labels_of_transcripts_are_a_column_but_no_default_unit(tmp_path):
    for meeting in range(6):
        turns = [f"P{turn % 5}: The bank shut on day {turn} of month {meeting}." for turn in range(10)]
        (tmp_path / f"Chair{meeting}.txt").write_text("\n".join(turns))
    corpus = Corpus(tmp_path)
    assert corpus.check()["unit"] == "documents" and len(corpus.uses("bank", where="speaker == P1")) == 12
    uses = corpus.uses("bank", pattern="{speaker}", where="speaker == Chair2")
    assert uses["speaker_label"].tolist() == [f"P{turn % 5}" for turn in range(10)]
