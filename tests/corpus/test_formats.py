"""The readers of plain text, annotated corpora and tables."""

import json

import pandas as pd
import pytest
from corpus_files import make_bccwj_tsv, make_bnc_xml, make_conllu

from wordbreadth.config.options import ReadOptions
from wordbreadth.corpus.reading import read_file


@pytest.fixture
def read_content(tmp_path):
    def read_content(name, content, encoding="utf-8", language="en", **options):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode(encoding))
        return list(read_file(tmp_path / name, ReadOptions(language=language, **options)))

    return read_content


def get_texts(sentences):
    return [sentence.text for sentence in sentences]


def get_span_texts(sentence):
    return [sentence.text[start:end] for start, end in zip(sentence.starts, sentence.ends, strict=True)]


def test_plain_text_words(read_content):
    first, second = read_content("a.txt", "Mr. Lee's well-known art won't party in the 1980s. नमस्ते, l’eau!")
    assert get_span_texts(first) == ["Mr", "Lee", "s", "well", "known", "art", "won't", "party", "in", "the", "1980s"]
    assert get_span_texts(second) == ["नमस्ते", "l", "eau"]


def test_wrapped_paragraphs_are_joined(read_content):
    wrapped_text = (
        "Title\n\nThe river ran past the old\nbank and on to the sea. It\nwas late, and then Mr.\nLee went home.\n"
    )
    expected = [
        "Title",
        "The river ran past the old bank and on to the sea.",
        "It was late, and then Mr. Lee went home.",
    ]
    assert get_texts(read_content("a.txt", wrapped_text)) == expected
    assert len(read_content("a.txt", wrapped_text, line_breaks="split")) == 6


@pytest.mark.parametrize(
    "lines",
    [["A heading", "The bank shut.", "It rained.", "We left."], ["the bank shut", "rain fell hard", "we all left"]],
)
def test_one_sentence_per_line_is_not_joined(read_content, lines):
    assert get_texts(read_content("a.txt", "\n".join(lines))) == lines


def test_unpunctuated_text_is_split_without_losing_words(read_content):
    sentences = read_content("a.txt", "river bank " * 5000)
    assert sum(len(sentence.forms) for sentence in sentences) == 10_000
    assert max(map(len, get_texts(sentences))) <= 10_000


def test_japanese_spans_with_ascii_and_ideographic_spaces(read_content):
    first, second = read_content("a.txt", "\u3000私は 山に\u3000登った。「パンだ。」と言った。", language="ja")
    assert get_span_texts(first) == list(first.forms) == ["私", "は", "山", "に", "登っ", "た"]
    assert (first.lemmas[4], first.tags[2], first.tags[4]) == ("登る", "NOUN", "VERB")
    assert second.text == "「パンだ。」と言った。"
    assert second.lemmas[0] == "パン"


def test_aozora_markup_is_removed(read_content):
    horizontal_rule = "-" * 55
    lines = ["題", "著者", "", horizontal_rule, "【テキスト中に現れる記号について】", "《》：ルビ", horizontal_rule]
    lines += [""]
    lines += ["［＃５字下げ］\u3000その｜親《おや》は山［＃「山」に傍点］を※［＃「てへん＋丑」、第4水準2-12-93］った。"]
    lines += ["", "底本：「全集」", "入力：某"]
    assert get_texts(read_content("a.txt", "\r\n".join(lines), "cp932", language="ja")) == ["その親は山を扭った。"]


def test_conllu(read_content):
    content = make_conllu(
        "# newdoc id = one", "1-2|don't|_|_", "1|do|do|AUX", "2|n't|not|PART", "2.1|went|go|VERB",
        "3|New York|New York|PROPN|SpaceAfter=No", "4|_|_|SYM|SpaceAfter=No", "5|.|.|PUNCT", "",
        "# newdoc", "1-2|du|_|_", "1|de|de|ADP", "2|le|le|DET", "3|pain|pain|NOUN",
    )  # fmt: skip
    first, second = read_content("a.conllu", content)
    assert first.text == "don't New York_."
    assert get_span_texts(first) == ["do", "n't", "New York"]
    assert second.text == "du pain"
    assert get_span_texts(second) == ["du", "du", "pain"]
    assert second.forms == ("de", "le", "pain")
    assert first.document != second.document
    assert first.lemmas[1] == "not"
    assert second.tags[2] == "NOUN"


def test_tagged_text(read_content):
    (sentence,) = read_content("ca01", "\n\tThe/at bank's/nn$ 1/2/cd share/nn ,/, ``/`` fell/vbd ''/'' ?/. ?/.\n")
    assert sentence.text == 'The bank\'s 1/2 share, "fell"?'
    assert get_span_texts(sentence) == ["The", "bank", "'s", "1/2", "share", "fell"]
    assert sentence.tags == ("OTHER", "NOUN", "OTHER", "NUM", "NOUN", "VERB")


def test_bnc(read_content):
    tokens = [
        ("It", "it", "PNP"),
        ("'s ", "be", "VBZ"),
        ("R&D ", "r", "NN1"),
        ("banks", "bank", "NN2-VVZ"),
        (".", "", "PUN"),
    ]
    nested_sentence = (
        '<s><pause/><mw><w c5="PRF" hw="of">Of </w><w c5="NN1" hw="course">course </w></mw><gap/><unclear/></s>'
    )
    first, second = read_content("A00.xml", make_bnc_xml([tokens, []]).replace("</p>", nested_sentence + "</p>"))
    assert (first.text, second.text) == ("It's R&D banks.", "Of course")
    assert get_span_texts(first) == ["It", "'s", "R&D", "banks"]
    assert first.lemmas[3] == "bank"
    assert first.tags == ("OTHER", "OTHER", "NOUN", "NOUN")


@pytest.mark.parametrize("long_units", [False, True])
def test_bccwj_tsv(read_content, long_units):
    tokens = [('"', "", "補助記号"), ("パン", "パン-pao", "名詞-普通名詞-一般"), ("見", "見る", "動詞-非自立可能")]
    sentences = read_content(
        "PB.txt", make_bccwj_tsv({"A": [tokens, tokens[1:]], "B": [tokens]}, long_units), language="ja"
    )
    assert get_texts(sentences) == ['"パン見', "パン見", '"パン見']
    assert [sentence.document for sentence in sentences] == ["A", "A", "B"]
    assert (sentences[0].lemmas, sentences[0].tags) == (("パン", "見る"), ("NOUN", "VERB"))


def test_bccwj_xml(read_content):
    content = """<mergedSample><sentence><LUW><SUW lemma="山" pos="名詞-普通名詞"><ruby rubyText="やま">山</ruby></SUW>
      </LUW><LUW><NumTrans originalText="３"><SUW lemma="三" pos="名詞-数詞">三</SUW></NumTrans></LUW>
      <quote><sentence><LUW><SUW lemma="つ" pos="接尾辞">つ</SUW></LUW></sentence></quote></sentence></mergedSample>"""
    (sentence,) = read_content("a.xml", content, language="ja")
    assert sentence.text == "山三つ"
    assert sentence.tags == ("NOUN", "NUM", "OTHER")


def test_chasen_with_eos_after_paragraphs_or_fragments(read_content):
    def make_chasen(*tokens):
        return "".join("EOS\n" if token == "EOS" else f"{token}\tヨミ\t{token}\t名詞-一般\n" for token in tokens)

    assert get_texts(read_content("a.chasen", make_chasen("題", "EOS", "山", "。", "EOS"), language="ja")) == [
        "題",
        "山。",
    ]
    fragments = make_chasen("山", "。", "川", "EOS", "頤", "EOS", "を", "。", "」", "EOS", "new", "york", "EOS")
    assert get_texts(read_content("a.chasen", fragments, language="ja")) == ["山。", "川頤を。」", "new york"]


def test_semcor(read_content):
    content = """<contextfile><s><wf pos="NNP" lemma="person" lexsn="1:03" pn="person">Ann_Lee</wf>
    <wf pos="VB" lemma="take_place" lexsn="2:30">took_place</wf><punc>.</punc></s></contextfile>"""
    (sentence,) = read_content("a.xml", content)
    assert sentence.text == "Ann Lee took place."
    assert sentence.senses == (None, "take_place%2:30")
    assert sentence.lemmas == (None, "take place")


@pytest.mark.parametrize("extension", ["csv", "tsv", "jsonl", "parquet"])
def test_tables(read_content, tmp_path, extension):
    table = pd.DataFrame({"Who": ["NA", "NA", "b"], "Text": ['"Go," he said; now.', "null", "One. Two."]})
    path = tmp_path / f"a.{extension}"
    if extension == "parquet":
        table.to_parquet(path)
    elif extension == "jsonl":
        path.write_text("\n".join(map(json.dumps, table.to_dict("records"))))
    else:
        table.to_csv(path, sep="," if extension == "csv" else "\t", index=False)
    sentences = read_content(path.name, None, document_column="who")
    assert get_texts(sentences) == ['"Go," he said; now.', "null", "One.", "Two."]
    assert [sentence.document for sentence in sentences] == ["NA", "NA", "b", "b"]
    assert [sentence.document for sentence in read_content(path.name, None)] == [f"{path.name}/{row}" for row in "1233"]


def test_unquoted_tsv_keeps_its_quotes(read_content):
    sentences = read_content("a.tsv", 'doc\ttext\n1\t"Go on\n2\the said"\n')
    assert get_texts(sentences) == ['"Go on', 'he said"']
