"""Counting, deduplication, terms and sampling, with no model."""

import math
import random
import re
import unicodedata
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from corpus_files import make_conllu
from helpers import write_corpus

from wordbreadth import Corpus, InputError
from wordbreadth.config.options import CorpusOptions, SamplingOptions, VocabularyOptions
from wordbreadth.corpus import tokenization
from wordbreadth.pipeline.corpora import plan_corpus
from wordbreadth.pipeline.stages import build_corpus
from wordbreadth.sampling.clusters import RUN_COUNT, choose_clustering
from wordbreadth.sampling.concordance import split_context
from wordbreadth.sampling.counts import count_words
from wordbreadth.sampling.suggestions import explain_absence
from wordbreadth.sampling.terms import parse_term
from wordbreadth.sampling.uses import sample_uses
from wordbreadth.sampling.vocabulary import choose_vocabulary
from wordbreadth.storage.paths import CorpusPaths

TERM_TEXT = """Health care and health-care reform. For health, care is all.
Social Security is not security. Terror, terrorism and counterterrorism terrorise.
C and C++ in the U.S. today."""


@pytest.fixture(scope="module")
def make_corpus(tmp_path_factory):
    def make_corpus(texts=None, file_name="a.txt", language="en", lemmatize=False, **options):
        """Store a corpus of one text, of a mapping from file names to texts or, by default, of `write_corpus`."""
        directory = tmp_path_factory.mktemp("corpus")
        text_directory = directory / "texts"
        text_directory.mkdir()
        if texts is None:
            write_corpus(text_directory)
        elif isinstance(texts, str):
            (text_directory / file_name).write_text(texts, "utf-8")
        else:
            for name, text in texts.items():
                (text_directory / name).write_text(text, "utf-8")
        planned = plan_corpus(
            CorpusOptions(path=str(text_directory), language=language, **options), lemmatize=lemmatize
        )
        return build_corpus(planned, CorpusPaths(directory / "store"), "texts")

    return make_corpus


@pytest.fixture(scope="module")
def default_corpus(make_corpus):
    return make_corpus()


@pytest.fixture(scope="module")
def term_corpus(make_corpus):
    return make_corpus(TERM_TEXT)


@pytest.fixture(scope="module")
def lemmatized_corpus(make_corpus):
    return make_corpus("The mice like the colour of the café in 은행이.", lemmatize=True)


def count_frequencies(corpus, **options):
    counts = count_words(corpus.type_counts, corpus.language, SamplingOptions(**options))
    return counts.set_index("word")["frequency"].to_dict()


def sample_terms(corpus, texts, max_occurrences=None, record_cells=None, **options):
    terms = [parse_term(text, corpus.language) for text in texts]
    return sample_uses(corpus, terms, SamplingOptions(max_occurrences=max_occurrences, **options), record_cells).uses


def list_matches(corpus, term, **options):
    """Return the text of each use of `term`, in corpus order."""
    uses = sample_terms(corpus, [term], **options).sort_values(["sentence", "start"])
    texts = corpus.read_sentences(uses["sentence"])
    return [text[start:end] for text, start, end in zip(texts, uses["start"], uses["end"], strict=True)]


def label_group_uses(corpus, column, value):
    """Return the uses of "bank" in the records where `column` is `value`, with their clusters."""
    selected_records = (corpus.documents[column] == value).to_numpy()
    uses = sample_terms(corpus, ["bank"], record_cells=np.where(selected_records, 0, -1))
    return choose_clustering(corpus, selected_records).label_uses(corpus, uses)


def generate_words(seed, word_count=400):
    """Return random words, of which every twentieth ends a sentence."""
    rng = random.Random(seed)
    words = [f"w{rng.randrange(3000)}" for _ in range(word_count)]
    for index in range(19, word_count, 20):
        words[index] += ". "
    return words


def make_csv(row_count, document_count, author_count=None):
    lines = ["doc,text,author" if author_count else "doc,text,other"]
    for row in range(row_count):
        document = row % document_count
        lines.append(f"{document},Bank number {row}.,{document % (author_count or 1)}")
    return "\n".join(lines)


def test_frequencies_equal_a_regex_count(make_corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(tokenization, "_WORDS_PER_ROW_GROUP", 50)
    corpus = make_corpus()
    unique_lines = {line for path in write_corpus(tmp_path).iterdir() for line in path.read_text().splitlines()}
    assert count_frequencies(corpus) == Counter(re.findall(r"\w+", " ".join(unique_lines).lower()))
    assert corpus.metadata["repeated_sentences"] == 26 * 23 - len(unique_lines) > 0
    assert not corpus.metadata["near_copies"]


def test_substrings_of_other_words_are_not_sampled(make_corpus):
    uses = sample_terms(make_corpus("Art is art, not a party or an artist."), ["art"])
    assert list(zip(uses["start"], uses["end"], strict=True)) == [(0, 3), (7, 10)]


@pytest.mark.parametrize(("deduplicate", "expected_count"), [(True, 1), (False, 30)])
def test_deduplication_ignores_case_and_spacing(make_corpus, deduplicate, expected_count):
    variants = "Don't click to bank.\nDON’T CLICK TO BANK!\nDon't  click, to bank .\n"
    corpus = make_corpus(variants * 10 + "A river.", deduplicate=deduplicate)
    assert count_frequencies(corpus)["bank"] == expected_count
    assert corpus.metadata["repeated_sentences"] == 30 - expected_count
    assert len(sample_terms(corpus, ["bank"], 10)) == min(expected_count, 10)


def test_near_copies_of_documents_are_dropped(make_corpus):
    originals = {f"a{seed}.txt": " ".join(generate_words(seed)) for seed in range(4)}
    copies = {
        "b0.txt": " ".join(generate_words(0)).upper().replace(".", ""),  # so that no sentence is the same
        "b1.txt": " ".join("typo" if index % 25 == 7 else word for index, word in enumerate(generate_words(1))),
    }
    corpus = make_corpus(originals | copies)
    near_copies = corpus.metadata["near_copies"]
    assert sorted(map(sorted, near_copies.items())) == [["a0.txt", "b0.txt"], ["a1.txt", "b1.txt"]]
    kept_texts = {name: text for name, text in (originals | copies).items() if name not in near_copies}
    assert corpus.metadata["documents"] == 4
    assert count_frequencies(corpus) == count_frequencies(make_corpus(kept_texts))


def test_a_long_quotation_or_a_shared_footer_is_not_a_near_copy(make_corpus):
    texts = {f"a{seed}.txt": " ".join(generate_words(seed, 20) + generate_words(99, 100)) for seed in range(15)}
    texts["b.txt"] = " ".join(generate_words(50))
    texts["c.txt"] = " ".join(generate_words(50, 160) + generate_words(51, 240))
    metadata = make_corpus(texts).metadata
    assert not metadata["near_copies"]
    assert metadata["documents"] == 17


@pytest.mark.parametrize(("word", "language"), [("café", "fr"), ("ガス", "ja")])
def test_nfc_and_nfd_are_counted_as_one_word(make_corpus, word, language):
    text = f"1 {word}。\n2 {unicodedata.normalize('NFD', word)}。\n"
    assert count_frequencies(make_corpus(text, language=language))[word] == 2


def test_counting_by_lemma(make_corpus):
    corpus = make_corpus("The mice saw a mouse in the United States.", lemmatize=True)
    assert count_frequencies(corpus, unit="lemma")["mouse"] == 2
    assert list_matches(corpus, "mouse", unit="lemma") == ["mice", "mouse"]
    assert list_matches(corpus, "United States", unit="lemma") == ["United States"]


def test_counting_by_part_of_speech_needs_tags(make_corpus, lemmatized_corpus):
    with pytest.raises(InputError, match="no parts of speech"):
        count_frequencies(lemmatized_corpus, pos=["NOUN"])
    corpus = make_corpus(make_conllu("# sent_id = 1", "1|Banks|bank|NOUN", "2|bank|bank|VERB", "3|bank|bank|NOUN"))
    assert count_frequencies(corpus, unit="lemma", pos=["NOUN"]) == {"bank": 2}
    assert list_matches(corpus, "bank", unit="lemma", pos=["NOUN"]) == ["Banks", "bank"]


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("health care", ["Health care", "health-care"]),
        (' "Health  Care" ', ["Health care", "health-care"]),
        ("terror|terrorism", ["Terror", "terrorism"]),
        ("terror*", ["Terror", "terrorism", "terrorise"]),
        ("*terrorism", ["terrorism", "counterterrorism"]),
        ("terror* -terrorise", ["Terror", "terrorism"]),
        ('security -"social security"', ["security"]),
        ("security -“social security”", ["security"]),
        ("health|health care", ["Health care", "health-care", "health"]),
        ("soc* security", ["Social Security"]),
        ("c++", ["C"]),
        ("u.s.", ["U.S"]),
        ("(a+)+$", []),
    ],
)
def test_term_syntax(term_corpus, term, expected):
    assert list_matches(term_corpus, term) == expected


@pytest.mark.parametrize("term", [" ", "*", "bank|", "a*b*c*d*e*f", pytest.param("a" * 3000, id="too_long")])
def test_an_empty_or_oversized_term_raises(term):
    with pytest.raises(InputError):
        parse_term(term, "en")


def test_a_phrase_matches_a_single_token_of_a_tagged_corpus(make_corpus):
    corpus = make_corpus("A/at well-known/jj bank/nn is/bez well/rb known/vbn ./.\n", file_name="ca01")
    assert list_matches(corpus, "well known") == list_matches(corpus, "well-known") == ["well-known", "well known"]


def test_japanese_terms_match_across_token_boundaries(make_corpus):
    corpus = make_corpus("図書館で図書を読む。社会保障と安全保障。", language="ja")
    assert list_matches(corpus, "図書館") == ["図書館"]
    assert list_matches(corpus, "図書 -図書館") == ["図書"]
    assert list_matches(corpus, "社会保障|安全保障") == ["社会保障", "安全保障"]
    assert list_matches(corpus, "書") == []
    assert list_matches(corpus, '保障 -"社会保障"') == ["保障"]
    assert list_matches(corpus, "読*") == ["読む"]


@pytest.mark.parametrize(
    ("term", "options", "message"),
    [
        ("color", {}, "absent from texts; the nearest that occur are colour (1)"),
        ("cafe", {}, "café (1)"),
        ("은행", {}, "은행이 (1), and '은행*' finds the longer ones"),
        ("mice", {"unit": "lemma"}, "only as a form; counted by lemma, it is mouse (1)"),
    ],
)
def test_an_absent_word_gets_suggestions(lemmatized_corpus, term, options, message):
    assert message in explain_absence(lemmatized_corpus, term, SamplingOptions(**options))


def test_a_korean_word_reports_its_forms_with_particles(capsys):
    corpus = Corpus(pd.DataFrame({"text": ["학교가 멀다.", "학교 앞에서 학교를 보았다."]}), language="ko")
    assert len(corpus.uses("학교")) == 1
    assert "학교가 (1), 학교를 (1); '학교*' finds" in capsys.readouterr().err
    assert len(corpus.uses("학교*")) == 3


def test_a_sample_is_independent_of_other_terms_and_of_block_size(make_corpus, default_corpus, monkeypatch):
    expected = sample_terms(default_corpus, ["bank"], 25)
    monkeypatch.setattr(tokenization, "_WORDS_PER_ROW_GROUP", 100)
    corpus = make_corpus()
    uses = sample_terms(corpus, ["river", "bank", "the", "wide river"], 25)
    assert uses["word"].value_counts().tolist() == [25] * 4
    assert uses[uses["word"] == "bank"].reset_index(drop=True).equals(expected)
    assert set(sample_terms(corpus, ["bank"]).nsmallest(25, "priority")["priority"]) == set(expected["priority"])


def test_each_cell_is_sampled_separately(default_corpus):
    record_cells = np.array([0] * 3 + [-1] * 3 + [1] * 20)
    uses = sample_terms(default_corpus, ["river"], 8, record_cells)
    assert uses["cell"].value_counts().tolist() == [8, 8]
    assert (record_cells[uses["record"]] == uses["cell"]).all()


def test_sampling_is_uniform_over_sentences(make_corpus):
    corpus = make_corpus("\n".join("A bank " + "and more " * length + "here." for length in range(20)))
    sentences = np.concatenate([sample_terms(corpus, ["bank"], 5, seed=seed)["sentence"] for seed in range(200)])
    counts = np.bincount(sentences, minlength=20)
    assert counts.min() > 28
    assert counts.max() < 75


@pytest.mark.parametrize(
    ("document_count", "author_count", "options", "cluster_column", "description", "limited_to"),
    [
        (5, None, {}, None, "documents", ""),
        (4, None, {}, None, "runs of 10 sentences", "these texts"),
        (4, None, {"document_column": "doc"}, None, "documents", ""),
        (20, 5, {}, None, "clusters by author", ""),
        (20, 5, {}, "document", "documents", ""),
        (20, 2, {}, None, "documents", "these values of author"),
        (20, 2, {}, "Author", "clusters by author", ""),
    ],
)
def test_choice_of_the_independent_unit(
    make_corpus, document_count, author_count, options, cluster_column, description, limited_to
):
    corpus = make_corpus(make_csv(200, document_count, author_count), file_name="a.csv", **options)
    clustering = choose_clustering(corpus, cluster_column=cluster_column)
    assert (clustering.description, clustering.limited_to) == (description, limited_to)


def test_interleaved_groups_each_get_their_own_runs(make_corpus):
    """In this transcript, the host speaks every tenth sentence."""
    lines = [f"talk,{'guest' if row % 10 else 'host'},Bank number {row}." for row in range(2000)]
    corpus = make_corpus("\n".join(["doc,role,text", *lines]), file_name="a.csv")
    host_runs, guest_runs = (label_group_uses(corpus, "role", role)["cluster"] for role in ("host", "guest"))
    assert host_runs.value_counts().tolist() == [10] * RUN_COUNT
    assert guest_runs.value_counts().tolist() == [90] * RUN_COUNT
    assert set(host_runs).isdisjoint(guest_runs)


def test_consecutive_groups_in_one_document_share_no_run(make_corpus):
    lines = [f"book,{'preface' if row < 180 else 'body'},Bank number {row}." for row in range(1980)]
    corpus = make_corpus("\n".join(["doc,section,text", *lines]), file_name="a.csv")
    preface_runs, body_runs = (
        label_group_uses(corpus, "section", section)["cluster"] for section in ("preface", "body")
    )
    assert preface_runs.nunique() == body_runs.nunique() == RUN_COUNT
    assert set(preface_runs).isdisjoint(body_runs)


def test_runs_of_an_uninterrupted_document_are_aligned_to_the_corpus(make_corpus):
    """Neither a repeat nor an earlier document moves a boundary."""
    lines = [f"{'a' if row < 25 else 'b'},Bank number {0 if row % 7 == 0 else row}." for row in range(225)]
    uses = label_group_uses(make_corpus("\n".join(["doc,text", *lines]), file_name="a.csv"), "document", "b")
    run_length = math.ceil(len(uses) / RUN_COUNT)
    assert pd.factorize(uses["cluster"])[0].tolist() == pd.factorize(uses["sentence"] // run_length)[0].tolist()


def test_vocabulary_filters(default_corpus):
    counts = count_words(default_corpus.type_counts, "en", SamplingOptions())

    def build_vocabulary(**options):
        return choose_vocabulary(default_corpus, counts, VocabularyOptions(**options), SamplingOptions())

    def choose_words(**options):
        return set(build_vocabulary(**options).frequencies)

    assert {"bank", "null"} <= choose_words()
    assert "the" not in choose_words()
    assert "the" in choose_words(content_only=False)
    assert len(choose_words(count=3)) == 3
    assert len(choose_words(count=3, include=["the", "absent"])) == 4
    assert choose_words(list=["the", "Bank", "river", "wide river"], exclude=["river"]) == {"the", "bank", "wide river"}
    assert choose_words(min_frequency=10_000) == set()
    assert "stood" not in choose_words(max_frequency=100)

    dropped = build_vocabulary(list=["bank", "rivers", "the"], min_frequency=200).dropped
    assert set(dropped) == {"bank", "rivers"}
    assert "`min_frequency` is 200" in dropped["bank"]
    assert "river (" in dropped["rivers"]


def test_a_long_context_is_truncated_between_words():
    text = "extraordinary " * 20 + "bank" + " extraordinary" * 20
    left, word, right = split_context(text, 280, 284, 40)
    assert (left, word, right) == ("… extraordinary extraordinary ", "bank", " extraordinary extraordinary …")


def test_contexts_are_bounded_in_a_text_without_punctuation():
    uses = Corpus(pd.DataFrame({"text": ["bank " * 20_000]}), deduplicate=False).uses("bank")
    assert len(uses) == 20_000
    assert uses["left"].str.len().max() < 500
