"""Extracting the text of prose files: cleaning, dehyphenation and boilerplate."""

import json

import pytest
from corpus_files import write_files

from wordbreadth.config.options import ReadOptions
from wordbreadth.corpus.reading import read_file


@pytest.fixture
def read_texts(tmp_path):
    def read_texts(content, name="a.txt", language="en", **options):
        write_files(tmp_path, {name: content})
        sentences = read_file(tmp_path / name, ReadOptions(language=language, **options))
        return [sentence.text for sentence in sentences]

    return read_texts


CLEANED_SENTENCES = {
    "&gt; Salt &amp;amp; pepper&#39;s&nbsp;place": ["Salt & pepper's place"],
    "a dull film . &nbsp ; see www . reviews . com today": ["a dull film .", "see today"],
    'Dull<br /><br />A <a href="x.html">fine</a> <I>cast</I>': ["Dull", "A fine cast"],
    "Read [this page](https://a.example/b_(c)) or http://a.example/b?c=d, or t.co/x1.": ["Read this page or , or ."],
    "RT @ann_1: ask @Bob or bob@a.example and /u/carl about the ri…": ["ask or and about the"],
    "RT@ann Votes are in #tonight https:/…": ["Votes are in #tonight"],
    "A thin\x05plot and a ri\u200bver\x1b": ["A thin plot and a river"],
    "The cafÃ©â€™s man\x9cuvre": ["The café’s manœuvre"],
}
CLEAN_TEXTS = ["AT&T and R&D; a <b and c> d", "Ten @ $5 and/or 1/2", "NÃO É isso, irmã…", "It is ART but RTs differ"]


@pytest.mark.parametrize("text", [*CLEANED_SENTENCES, *CLEAN_TEXTS])
def test_markup_and_addresses_are_removed(read_texts, text):
    table = "\n".join(json.dumps({"body": body}) for body in (text, "[deleted]"))
    assert read_texts(text + " \n" + "\n" * 100) == read_texts(table, "a.jsonl") == CLEANED_SENTENCES.get(text, [text])


@pytest.mark.parametrize("line_breaks", ["auto", "join"])
def test_hyphenated_words_are_joined_across_lines(read_texts, line_breaks):
    lines = "The parlia-\nment met a well-\n  known Anglo-\nSaxon car\xad\npet mer¬\nchant."
    expected = ["The parliament met a well-known Anglo-Saxon carpet merchant."]
    assert read_texts(lines, line_breaks=line_breaks) == expected
    assert read_texts(json.dumps({"text": lines}), "a.json", line_breaks=line_breaks) == expected


def test_trailing_dash_does_not_join_lines(read_texts):
    lines = ["He left--", "and stayed away.", "Pages 10-", "12 follow."]
    assert read_texts("\n".join(lines)) == lines


def test_gutenberg_boilerplate_is_removed(read_texts):
    book = (
        "A Project Gutenberg title\n\n*** START OF THIS PROJECT GUTENBERG EBOOK A LONG\nTITLE ***\n\n"
        "Produced by Ann\nand Bob\n\n{}\n\nEnd of Project Gutenberg's Title\n\n"
        "*** END OF THIS PROJECT GUTENBERG EBOOK ***\n\nThe licence.\n"
    )
    assert read_texts(book.format("It rained.") + book.format("It snowed.")) == ["It rained.", "It snowed."]


def test_aozora_brackets_and_repeat_marks_are_decoded(read_texts):
    brackets = "※［＃始め二重山括弧、1-1-52］山《やま》※［＃終わり二重山括弧、1-1-53］"
    assert read_texts(f"{brackets}を人／″＼がしみ／″＼見る。", language="ja") == ["《山》を人々がしみじみ見る。"]


def test_wrapped_chinese_is_joined_without_spaces(read_texts):
    assert read_texts("学生在学\n校看电影。", language="zh", line_breaks="join") == ["学生在学校看电影。"]


def test_fraktur_hyphen_joins_a_word(read_texts):
    lines = "Die Ge⸗\nſellſchaft der Gemu\u0364⸗\nther in Nord⸗\nAmerika."
    assert read_texts(lines, language="und") == ["Die Geſellſchaft der Gemu\u0364ther in Nord⸗Amerika."]


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("no", ["Vi ser f.eks. Oslo kl. 12 den 17. mai.", "Slik det var.", "F.eks. Bergen, Voss osv.", "Det går."]),
        ("nb", ["Vi kommer (ca. kl. 9) med ost, egg osv. i kurven.", "Det går."]),
        ("sv", ["Vi ser t.ex. Lund kl. 12.", "Det gick till.", "T.ex. Malmö."]),
        ("sv", ["hon kom hem.", "han gick ut."]),
        ("da", ["Vi ser f.eks. Aarhus kl. 12 i dag.", "Bl.a. Odense."]),
    ],
)
def test_scandinavian_abbreviations_do_not_end_a_sentence(read_texts, language, sentences):
    assert read_texts(" ".join(sentences), language=language) == sentences
