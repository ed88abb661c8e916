"""Tokenization, normalization and lemmatization in each language, and language detection."""

import random
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from corpus_files import PNG_BYTES, make_bccwj_tsv, make_conllu, write_files

from wordbreadth import InputError
from wordbreadth.config.options import AUTO, ReadOptions
from wordbreadth.corpus.language import detect_language
from wordbreadth.corpus.listing import list_files
from wordbreadth.corpus.reading import read_file
from wordbreadth.corpus.text.function_words import get_function_words
from wordbreadth.corpus.text.segment import split_words
from wordbreadth.corpus.text.sentence import normalize_word
from wordbreadth.corpus.tokenization import tokenize_files


@pytest.fixture(autouse=True)
def empty_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("WORDBREADTH_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture
def tokenize_text(tmp_path):
    def tokenize_text(text, language, column="form", name="a.txt"):
        """Return the stored values of `column`, joined by spaces."""
        write_files(tmp_path, {name: text})
        options = ReadOptions(language=language)
        sentences_path = tmp_path / "sentences"
        tokenize_files(tmp_path, [Path(name)], options, sentences_path, tmp_path / "records", column == "lemma")
        words = pq.read_table(sentences_path)[column].combine_chunks().flatten()
        return " ".join(words.to_pylist())

    return tokenize_text


def detect_directory_language(directory, **options):
    root, files = list_files(str(directory))
    return detect_language(root, files, ReadOptions(**options))


TOKENIZATION_CASES = [
    (
        "en",
        "At two o'clock O'Neill's men'll go; I do n't, hav'n't.",
        "at two o'clock o'neill s men ll go i do n't hav'n't",
    ),
    ("fr", "Qu’il vienne aujourd’hui jusqu'à l'eau.", "qu il vienne aujourd'hui jusqu à l eau"),
    ("fr", "C' est pour aujourd ' hui .", "c est pour aujourd'hui"),
    ("de", "U\u0364ber die Ho\u0364fe ſa\u0364en.", "über die höfe säen"),
    ("it", "Il canto dell'acqua.", "il canto dell acqua"),
    ("ca", "L'escola col·labora.", "l escola col·labora"),
    ("uk", "П'ять дерев’яних обʼєктів.", "п'ять дерев'яних об'єктів"),
    ("ru", "За́мок и замок.", "замок и замок"),
    ("tr", "İzmir'de IRMAK, ırmak ve ilik.", "izmir de ırmak ırmak ve ilik"),
    ("es", "Gritó,¡Vuelve ya!", "gritó vuelve ya"),
    ("ar", "قَلَم قلـــم قلم", "قلم قلم قلم"),
    ("hi", "क्\u200dया क्या", "क्या क्या"),
    ("fa", "كتاب کتاب", "کتاب کتاب"),
    ("zh", "学生在学校看😀电影。", "学生 在 学校 看 电影"),
    ("th", "แมวกินปลา", "แมว กิน ปลา"),
    ("ja", "博物館へ行つてゐた。", "博物 館 へ 行つ て ゐ た"),
]


@pytest.mark.parametrize(("language", "text", "expected_words"), TOKENIZATION_CASES)
def test_corpus_text_and_queries_are_tokenized_alike(tokenize_text, tmp_path, language, text, expected_words):
    assert tokenize_text(text, language) == " ".join(split_words(text, language)) == expected_words
    (sentence,) = read_file(tmp_path / "a.txt", ReadOptions(language=language))
    spans = zip(sentence.starts, sentence.ends, strict=True)
    assert [sentence.text[start:end] for start, end in spans] == list(sentence.forms)


@pytest.mark.parametrize(
    ("language", "text", "expected_lemmas"),
    [
        ("de", "Eine Frage im HAUS: wir fragen Häuser", "ein frage im haus wir fragen haus"),
        ("en", "Rivers RAN", "river run"),
        ("ja", "家に帰って、我に返った。大阪で絵を描く", "家 に 帰る て 我 に 返る た 大阪 で 絵 を 描く"),
        ("ja", "學校へ行つて、山を思ふ", "学校 へ 行く て 山 を 思う"),
        ("ja", "だん／＼寒い。かつて立つために待つた", "段々 寒い かつて 立つ ため に 待つ た"),
        ("zh", "学生看电影", "学生 看 电影"),
    ],
)
def test_lemmas_are_derived_from_surface_forms(tokenize_text, language, text, expected_lemmas):
    assert tokenize_text(text, language, "lemma") == expected_lemmas


def test_annotated_japanese_uses_the_written_base_form(tokenize_text):
    row = make_bccwj_tsv({"A": [[("帰っ", "返る", "動詞")]]}).split("\t")
    row[21] = "帰る"
    treebank = make_conllu("1|帰っ|返る|VERB|UnidicInfo=カエル,返る,帰っ,帰る,カエッ")
    assert tokenize_text("\t".join(row), "ja", "lemma") == "帰る"
    assert tokenize_text(treebank, "ja", "lemma", "a.conllu") == "帰る"


@pytest.mark.parametrize("language", [AUTO, "tr", "fa"])
def test_normalize_word_is_idempotent(language):
    rng = random.Random(0)
    letters = "aIİiıßẞΣςǅﬁＡ㍿ｶﾞеЕ’ʼŉ´ \u0301\u0307\u0308\u200d\u0640\u064e\ufe71ي"
    for _ in range(3000):
        normalized = normalize_word("".join(rng.choices(letters, k=4)), language)
        assert normalize_word(normalized, language) == normalized


SAMPLES = {
    "de": "Am Abend saßen die Kinder vor dem Haus und warteten auf ihren Vater.",
    "fr": "Les enfants attendaient leur père devant la maison.",
    "ru": "Вечером дети сидели перед домом и ждали отца.",
    "ja": "子供たちは家の前で父を待っていた。",
    "zh": "孩子們在家門口等父親回來。",
    "he": "הילדים ישבו לפני הבית וחיכו לאביהם.",
    "tr": "Çocuklar akşam evin önünde babalarını bekledi.",
    "en": "zork bank w12 blip bank frob. Café.",
}


@pytest.mark.parametrize("language", SAMPLES)
def test_language_detection_ignores_markup_and_invalid_files(tmp_path, language):
    page = f"<html><script>{'the reader should never see this text; ' * 50}</script><p>{SAMPLES[language]}</p></html>"
    write_files(tmp_path, {"a.png": PNG_BYTES, "b.txt": "", "c.jsonl": "{", "d.html": page})
    assert detect_directory_language(tmp_path, language="sv") == language


def test_language_detection_ignores_a_few_foreign_words(tmp_path):
    write_files(
        tmp_path, {"a.txt": "学生电影\nShe said mill twice.\nIt rained on the river bank.\nA bank of cloud rose."}
    )
    assert detect_directory_language(tmp_path) == "en"


def test_language_detection_is_cached_by_sample(tmp_path, monkeypatch):
    write_files(tmp_path, {"a.txt": SAMPLES["de"]})
    assert detect_directory_language(tmp_path) == "de"
    monkeypatch.setattr("wordbreadth.corpus.language.classify_language", lambda text: ("fr", 1.0))
    assert detect_directory_language(tmp_path) == "de"
    write_files(tmp_path, {"a.txt": SAMPLES["fr"]})
    assert detect_directory_language(tmp_path) == "fr"


def test_language_detection_samples_evenly_spaced_files(tmp_path):
    english = "The children sat in front of the house and waited."
    write_files(tmp_path, {f"{index:03}.txt": english if index < 20 else SAMPLES["de"] for index in range(100)})
    assert detect_directory_language(tmp_path) == "de"


@pytest.mark.parametrize(("configured_language", "text_language"), [("en", "ru"), ("de", "ja"), ("ru", "zh")])
def test_script_mismatch_raises(tmp_path, configured_language, text_language):
    write_files(tmp_path, {"a.txt": SAMPLES[text_language]})
    message = rf"a.txt: the text is .*\({text_language}.*language is '{configured_language}'"
    with pytest.raises(InputError, match=message):
        list(read_file(tmp_path / "a.txt", ReadOptions(language=configured_language)))


@pytest.mark.parametrize(
    ("language", "content_words"),
    [("de", "abend saßen kinder haus warteten vater"), ("fr", "enfants attendaient père maison")],
)
def test_function_words_exclude_content_words(language, content_words):
    words = split_words(SAMPLES[language].replace("devant", "jusqu'à"), language)
    assert [word for word in words if word not in get_function_words(language)] == content_words.split()


@pytest.mark.parametrize(
    "language", ["ar", "da", "de", "en", "es", "fr", "hi", "it", "ja", "nl", "no", "pl", "pt", "ru", "sv", "tr", "zh"]
)
def test_function_words_are_normalized(language):
    function_words = get_function_words(language)
    assert function_words
    assert {normalize_word(word, language) for word in function_words} == function_words


def test_function_words_of_languages_without_a_file():
    assert get_function_words("nb") == get_function_words("nn") == get_function_words("no")
    assert get_function_words("und") == frozenset()


def test_reading_plain_text_imports_no_heavy_libraries(tmp_path):
    write_files(tmp_path, {"a.txt": "The bank shut."})
    script = (
        "import sys, pathlib, wordbreadth.corpus.datasets\n"
        "from wordbreadth.corpus.language import ReadOptions, detect_language\n"
        "print(detect_language(pathlib.Path(), [pathlib.Path('a.txt')], ReadOptions()), *sys.modules)"
    )
    process = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    language, *imported_modules = process.stdout.split()
    assert language == "en"
    assert {"pandas", "pyarrow", "pypdfium2", "simplemma", "fugashi"}.isdisjoint(imported_modules)
