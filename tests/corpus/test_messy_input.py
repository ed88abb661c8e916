"""Variants of a file give the same sentences, invalid files raise, and listing skips non-corpus files."""

import bz2
import gzip
import lzma
import unicodedata
from pathlib import Path

import pytest
from corpus_files import make_conllu, make_zip, write_files

from wordbreadth import InputError
from wordbreadth.config.options import ReadOptions
from wordbreadth.corpus.listing import list_files
from wordbreadth.corpus.lists import read_pairs, read_words
from wordbreadth.corpus.reading import read_file

ENGLISH = "The naïve café’s bank shut.\n“Zürich” was cold.\n"
JAPANESE = "ガスと油を買った。\n山に登る。\n"
TABLE = "doc,text\na,The bank shut.\nb,It rained.\n"


def read_content(path, content, language="en", **options):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_file(path, ReadOptions(language=language, **options), "name"))


@pytest.mark.parametrize(
    ("text", "language", "legacy_encoding"),
    [(ENGLISH, "en", "cp1252"), (JAPANESE, "ja", "cp932"), (JAPANESE, "ja", "euc_jp")],
)
def test_encodings_line_endings_and_compression(tmp_path, text, language, legacy_encoding):
    expected = read_content(tmp_path / "clean.txt", text, language=language)
    variants = {f"{encoding}.txt": text.encode(encoding) for encoding in ("utf-8-sig", "utf-16", legacy_encoding)}
    variants |= {"crlf.txt": text.replace("\n", "\r\n"), "cr.txt": text.replace("\n", "\r"), "strip.txt": text.strip()}
    variants |= {"nfd.txt": unicodedata.normalize("NFD", text), "padded.txt": "\n\n" + text.replace("\n", "  \n\n")}
    variants |= {"grep.txt": f"\x1b[01;31m\x1b[K{text[:3]}\x1b[m{text[3:]}"}
    compressors = {
        "gz": gzip.compress,
        "bz2": bz2.compress,
        "xz": lzma.compress,
        "zip": lambda data: make_zip({"a.txt": data}),
    }
    for extension, compress in compressors.items():
        variants[f"a.txt.{extension}"] = compress(text.encode(legacy_encoding))
    for name, content in variants.items():
        assert read_content(tmp_path / name, content, language=language) == expected, name


LEGACY_ENCODING_CASES = [
    ("ru", "Зимой дорога через лес была закрыта, и почту возили по реке.", ["koi8_r", "cp1251", "iso8859_5"]),
    ("pl", "Śnieg padał całą noc, więc droga przez las była zamknięta.", ["cp1250", "iso8859_2"]),
    ("ca", "A l'hivern el camí és tancat.", ["cp1252"]),
    ("zh", "冬天的道路很难走，我们只好坐船。", ["gbk"]),
    ("ko", "겨울에는 길이 막혀서 배를 타고 갔다.", ["cp949"]),
    ("ja", "冬は道が閉ざされる。", ["iso2022_jp"]),
]


@pytest.mark.parametrize(
    ("language", "text", "encodings"), LEGACY_ENCODING_CASES, ids=[case[0] for case in LEGACY_ENCODING_CASES]
)
def test_legacy_encodings_are_detected_and_corrupt_utf8_raises(tmp_path, language, text, encodings):
    for encoding in encodings:
        assert read_content(tmp_path / "a.txt", text.encode(encoding), language=language)[0].text == text
    with pytest.raises(InputError, match="line 2: binary, corrupt"):
        read_content(tmp_path / "a.txt", f"{text}\n".encode() + b"\xe0 " + text.encode(), language=language)


def test_encoding_option_overrides_detection(tmp_path):
    assert read_content(tmp_path / "a.txt", "Банк".encode("koi8_r"), encoding="koi8_r", language="ru")[0].text == "Банк"


@pytest.mark.parametrize(
    "content",
    [
        TABLE.replace(",", ";"),
        "sep=;\n" + TABLE.replace(",", ";"),
        "My corpus,\n,\n" + TABLE + ",\n\n",
        TABLE.replace("doc,text", " Doc , TEXT ").replace("\n", ",,\r\n"),
        TABLE.replace("\nb", "\ndoc,text\nb"),
    ],
)
def test_tables_from_spreadsheets(tmp_path, content):
    sentences = read_content(tmp_path / "saved.csv", content)
    documents_and_texts = [(sentence.document, sentence.text) for sentence in sentences]
    assert documents_and_texts == [("name/a", "The bank shut."), ("name/b", "It rained.")]


INVALID_FILES = [
    ("a.txt", b"", "empty"),
    ("a.txt", b"... !!!\n", "no words"),
    ("a.txt", bytes(range(256)) * 20, "binary"),
    ("a.txt", b"text\nmore\x00\x01\n", "line 2: binary"),
    ("a.txt", "It’s cut’".encode()[:-1], "corrupt or truncated"),
    ("a.txt", JAPANESE, "language is 'en'"),
    ("a.txt", b"ok\n" + b"x" * 10_000_001, "line 2: longer than the limit"),
    ("a.txt.gz", gzip.compress(ENGLISH.encode() * 50)[:-20], "truncated"),
    ("a.txt.gz", gzip.compress((b" " * 99_999 + b"\n") * 400 + b"a"), "limit of 200 times"),
    ("a.zip", make_zip({"a.txt": "a" * 20_000_000}), "limit of 200 times its size"),
    ("a.xml", "<bncDoc>\n<s><w>cut", "truncated XML"),
    ("a.xml", "<bncDoc>" + "<p>" * 200, "nested past the limit"),
    ("a.xml", '<!DOCTYPE a [<!ENTITY b "c">]>\n<bncDoc>&b;</bncDoc>', "line 1: XML entity"),
    ("a.xml", "<other/>", "unknown XML format"),
    ("a.conllu", make_conllu("1|a|a|DET") + "2\tcut\n", "line 3: expected an id"),
    ("a.chasen", "a\tb\tc\td\n", "no EOS"),
    ("a.jsonl", '{"text": "a"}\n{"text": "b', "line 2: expected one JSON object"),
    ("a.jsonl", '{"text": 5}', "not a string"),
    ("a.csv", "doc,words\n1,a\n", "no column 'text' among 'doc', 'words'"),
    ("a.csv", "doc,text\n1,a, b\n", "line 2: expected 2 cells"),
    ("a.csv", 'doc,text\n1,"never closed\n', "never closed"),
    ("a.csv", "doc,text\n,a\n", "line 2: this text has no document id"),
    ("a.parquet", b"PAR1 cut", "truncated"),
]


@pytest.mark.parametrize(("name", "content", "message"), INVALID_FILES, ids=[case[2] for case in INVALID_FILES])
def test_invalid_file_error_includes_the_path(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message) as exc_info:
        read_content(tmp_path / name, content)
    assert str(tmp_path / name) in str(exc_info.value)


@pytest.mark.parametrize(
    "content",
    [
        "bank,river\nnull,NA\n",
        "\ufeffWord 1;Word 2\r\n bank ; river \r\n;\r\nnull;NA",
        "x\ty\tnote\nbank\triver\twhy, though\n\nnull\tNA\t\n",
        'My pairs,,\n,,\nid,x,y\n1,"bank","river"\n2,null,NA\n',
        "y,x\nriver,bank\nNA,null\n",
        "# typed\nbank river\nnull  NA\n",
    ],
)
def test_pair_lists(tmp_path, content):
    (tmp_path / "pairs.csv").write_text(content, "utf-8", newline="")
    assert read_pairs(tmp_path / "pairs.csv", "en") == [("bank", "river"), ("null", "NA")]


def test_word_lists(tmp_path):
    path = tmp_path / "words.csv"
    path.write_bytes("My words\r\nWord,count\r\n油 ,3\r\nTrue,2\r\n".encode("cp932"))
    assert read_words(path, "ja") == ["油", "True"]
    path.write_text("nan\nword\nterm\n")
    assert read_words(path, "en") == ["nan", "word", "term"]
    path.write_text("bank,river\nlonely\n")
    with pytest.raises(InputError, match="line 2: expected two words"):
        read_pairs(path, "en")


def test_listing_skips_ignored_names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ["a [1].txt", "sub/b.txt", ".DS_Store", "README.md", "~$a.docx", "results/logs/a.txt", "config.yaml"]:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).touch()
    assert list_files(".") == (Path(), [Path("a [1].txt"), Path("sub/b.txt")])
    assert list_files("**/*.txt") == list_files(["a [1].txt", "sub"]) == list_files(".")
    with pytest.raises(InputError, match="no corpus files at absent"):
        list_files("absent")


def test_listing_skips_project_results_but_not_other_results_directories(tmp_path):
    project_files = ["study/results/store/a.txt", "study/results/tables/b.txt", "study/.snakemake/log/c.txt"]
    write_files(tmp_path, dict.fromkeys(["a.txt", "results/match.txt", *project_files], ""))
    for pattern in ["", "**/*.txt", "**", "*"]:
        assert list_files(f"{tmp_path}/{pattern}")[1] == [Path("a.txt"), Path("results/match.txt")]


@pytest.mark.parametrize(
    ("exclude", "expected_initials"),
    [
        ("b [1].txt", "a c"),
        ("old/b [1].txt", "a c"),
        ("texts/old/c.csv", "a b"),
        ("old", "a"),
        ("*.txt", "c"),
        ("**/*.csv", "a b"),
        ("ld", "a b c"),
    ],
)
def test_excluded_files(tmp_path, monkeypatch, exclude, expected_initials):
    monkeypatch.chdir(tmp_path)
    write_files(tmp_path / "texts", dict.fromkeys(["a.txt", "old/b [1].txt", "old/c.csv"], ""))
    _, files = list_files("texts", [exclude])
    assert [file.name[0] for file in files] == expected_initials.split()
