"""Subtitles, transcripts and speeches with ids: only what is said is text, and each turn keeps its columns."""

import json

import pytest
from corpus_files import make_zip, write_files

from wordbreadth import InputError
from wordbreadth.config.options import ReadOptions
from wordbreadth.corpus.io.source import NoTextError
from wordbreadth.corpus.reading import read_file


@pytest.fixture
def read_turns(tmp_path):
    def read_turns(name, content, column="speaker", language="en", document_count=1, **options):
        """Return each sentence's value of `column`, and its text."""
        write_files(tmp_path, {name: content})
        sentences = list(read_file(tmp_path / name, ReadOptions(language=language, **options)))
        assert len({sentence.document for sentence in sentences}) == document_count
        label_column = "speaker_label" if column == "speaker" else column
        return [(item.columns.get(column) or item.columns.get(label_column), item.text) for item in sentences]

    return read_turns


def make_docx(paragraphs):
    body = "".join(f"<w:p><w:r><w:t>{paragraph}</w:t></w:r></w:p>" for paragraph in paragraphs)
    return make_zip({"word/document.xml": f'<w:document xmlns:w="w"><w:body>{body}</w:body></w:document>'})


def make_cues(*texts, separator=","):
    """Return consecutive cues of one second."""
    return "".join(
        f"{index + 1}\n00:00:{index:02}{separator}000 --> 00:00:{index + 1:02}{separator}000\n{text}\n\n"
        for index, text in enumerate(texts)
    )


def make_vtt(*texts):
    return "WEBVTT\nKind: captions\n\nNOTE Not said.\n\n" + make_cues(*texts, separator=".")


TURNS = [
    ("Ann", "Who runs the mill?"),
    ("Dr. van Dyke", "The miller does."),
    ("Ann", "Since when?"),
    ("Dr. van Dyke", "Since May."),
    ("Dr. van Dyke", "The reason is: nobody else would."),
    ("P3", "True."),
]
LINES = [text if text.startswith("The reason") else f"{speaker}: {text}" for speaker, text in TURNS]
TRANSCRIPTS = {
    "lines.txt": "\n".join(LINES),
    "paragraphs.txt": "\n\n".join(LINES),
    "tabs.txt": "\n".join(LINES).replace("Ann: ", "Ann:\t").replace("Dyke: ", "Dyke:\t"),
    "label-lines.txt": "\n\n".join(LINES).replace("Ann: ", "Ann:\n").replace("Dyke: ", "Dyke:\n"),
    "timed.txt": "\n".join(LINES).replace("Ann:", "[00:01:02] Ann:").replace("Dyke:", "Dyke (01:15):"),
    "a.docx": make_docx(LINES),
    "a.html": "".join(f"<p>{line}</p>\n" for line in LINES).replace("Ann:", "<b>Ann:</b>"),
    "cell.json": json.dumps([{"n": 1, "text": "\n".join(LINES)}]),
    "labels.vtt": make_vtt(*LINES),
    "voices.vtt": make_vtt(*(f"<v {speaker}>{text}</v>" for speaker, text in TURNS)),
    "one-cue.vtt": make_vtt("\n".join(f"<v {speaker}>{text}" for speaker, text in TURNS)),
}


@pytest.mark.parametrize("name", TRANSCRIPTS)
def test_speaker_labels_become_a_column(read_turns, name):
    assert read_turns(name, TRANSCRIPTS[name]) == TURNS


def test_wrapped_transcript_without_blank_lines(read_turns):
    content = "Q: Who runs\nthe mill\nA: The miller\ndoes.\nQ: Since\nwhen?\nA: May.\n"
    expected = [("Q", "Who runs the mill"), ("A", "The miller does."), ("Q", "Since when?"), ("A", "May.")]
    assert read_turns("a.txt", content, line_breaks="join") == expected


def test_full_width_colon_ends_a_label_but_not_a_quotative(read_turns):
    assert read_turns("a.txt", "甲：你好。\n乙：再见。\n" * 2, language="zh")[:2] == [
        ("甲", "你好。"),
        ("乙", "再见。"),
    ]
    assert read_turns("a.txt", "他说：“你好。”\n她说：“再见。”\n" * 2, language="zh")[0] == (None, "他说：“你好。”")


@pytest.mark.parametrize(
    ("lines", "options"),
    [
        (["Note: the mill shut.", "It rained.", "Note: it is open.", "Warning: the river rose."], {}),
        (["Note: the mill shut.", "Source: the miller.", *["It rained."] * 4] * 2, {}),
        (["He said: go.", "She said: stay."] * 2, {}),
        (["Ann: Go.", "Bob: Stay."] * 2, {"format": "text"}),
    ],
)
def test_labels_in_prose_are_text(read_turns, lines, options):
    assert read_turns("a.txt", "\n\n".join(lines), **options) == [(None, line) for line in lines]


def test_a_speaker_column_takes_precedence_over_labels(read_turns):
    content = json.dumps([{"speaker": "Eve", "text": "\n".join(LINES)}])
    assert {speaker for speaker, _ in read_turns("a.json", content)} == {"Eve"}


CUE_TEXTS = ["[thunder]\nThe mill", "<i>shut</i> in\nMay.", "(sighs)", "- Why\n- Rain &amp; snow."]
SUBTITLES = {
    "a.srt": make_cues(*CUE_TEXTS, ""),
    "srt.txt": make_cues(*CUE_TEXTS),
    "a.vtt": make_vtt(*CUE_TEXTS).replace("02.000\n", "02.000 align:start position:0%\n"),
    "a.sbv": "0:00:01.000,0:00:02.000\nThe mill\n\n0:00:02.000,0:00:03.000\nshut in May.\n>> Why\n>> Rain & snow.\n",
    "roll-up.vtt": make_vtt(
        " \nThe<00:00:00.200><c> mill</c><00:00:00.400><c> shut</c>",
        "The mill shut\n ",
        "The mill shut\nin May.",
        "in May.\n>> Why",
        ">> Why\n>> Rain &amp; snow.",
    ),
}


@pytest.mark.parametrize("name", SUBTITLES)
def test_subtitles_are_joined_into_sentences(read_turns, name):
    assert [text for _, text in read_turns(name, SUBTITLES[name])] == ["The mill shut in May.", "Why", "Rain & snow."]


def test_subtitle_that_is_said_twice_counts_twice(read_turns):
    assert read_turns("a.srt", make_cues("Go away.", "Go away.")) == [(None, "Go away.")] * 2


def test_pause_or_line_breaks_option_ends_a_subtitle_sentence(read_turns):
    content = make_cues("the mill", "shut")
    expected = [(None, "the mill"), (None, "shut")]
    assert read_turns("a.srt", content, line_breaks="split") == expected
    assert read_turns("a.srt", content.replace("00:01,000 --> 00:00:02", "00:31,000 --> 00:00:32")) == expected


CHAT = (
    "@UTF8\n@Begin\n@Languages:\teng\n@Participants:\tCHI Target_Child, FAT Father\n@Date:\t12-MAR-1990\n"
    "*FAT:\tsee the\n\tmill ? \x1510_20\x15\n%mor:\tv|see det|the n|mill ?\n@Comment:\tNot said\n"
    "*CHI:\t&-uh big [/] big mill &=laughs .\n%act:\tpoints\n@End\n"
)


@pytest.mark.parametrize(("name", "options"), [("a.cha", {}), ("a.txt", {}), ("a.cha", {"format": "text"})])
def test_chat_main_tiers(read_turns, name, options):
    assert read_turns(name, CHAT, **options) == [("FAT", "see the mill ?"), ("CHI", "big mill .")]


def test_chat_columns(read_turns):
    assert [role for role, _ in read_turns("a.cha", CHAT, "role")] == ["Father", "Target_Child"]
    assert {date for date, _ in read_turns("a.cha", CHAT, "date")} == {"1990-03-12"}
    two_sessions = CHAT.replace("@Comment:\tNot said", "@Date:\t02-MAY-1992")
    assert [date for date, _ in read_turns("a.cha", two_sessions, "date")] == ["1990-03-12", "02-MAY-1992"]


@pytest.mark.parametrize("options", [{}, {"format": "text"}, {"format": "id_text"}])
def test_each_line_with_an_utterance_id_is_a_document(read_turns, options):
    content = 'd.u1\t"The mill [[Shouts: [sic] no]] shut. It rained.\nd.u2\t[[Applause]]\nd.u3\t\nd.u4\tOrder.\n'
    expected = [("d.u1", '"The mill shut.'), ("d.u1", "It rained."), ("d.u4", "Order.")]
    assert read_turns("a.txt", content, "id", document_count=2, **options) == expected


@pytest.mark.parametrize("prefix", ["", "00:00:0", "Gen.1."])
def test_lines_with_other_ids_are_one_document(read_turns, prefix):
    turns = read_turns("a.txt", f"{prefix}1\tThe mill was shut.\n{prefix}2\tIt rained all day.\n", "id")
    assert turns == [(f"{prefix}1", "The mill was shut."), (f"{prefix}2", "It rained all day.")]


def test_metadata_table_is_not_read_as_text(read_turns):
    with pytest.raises(NoTextError, match="no text column"):
        read_turns("a.tsv", "ID\tparty\nd.u1\tGreen\n", format="text")
    assert read_turns("a.csv", "a mill\na river\n", format="text") == [(None, "a mill"), (None, "a river")]


NEXIS_LINES = ["Terms: (mill)", "   1 of 2 DOCUMENTS", "The mill shut."]


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.srt", "The mill shut.\n", {}, "malformed SRT subtitles"),
        ("a.srt", "\n" + make_cues("One.", "Two.").replace("02,000", "0x"), {}, "line 6: expected a subtitle's times"),
        ("a.ass", "[Script Info]\n", {}, "convert these subtitles"),
        ("a.txt", "u1\tThe mill shut.\nIt rained.\n", {"format": "id_text"}, "line 2: expected an id, a tab"),
        ("a.txt", "\n\n".join(NEXIS_LINES), {}, "Nexis exports are not supported.*one article per row"),
        ("a.docx", make_docx(["The mill shut.", "Load-Date:\xa0May 1, 2001"]), {}, "Nexis exports"),
        ("a.html", "<p>The mill shut.</p><p>Document MILL000020010501dx5100001</p>", {}, "Factiva exports"),
        ("a.txt", "The mill shut.\n\nProQuest document ID: 1234\n", {}, "ProQuest exports"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_malformed_or_unsupported_file_raises(read_turns, name, content, options, message):
    with pytest.raises(InputError, match=message):
        read_turns(name, content, **options)


def test_news_export_is_read_with_an_explicit_format_or_from_a_table(read_turns):
    content = "\n\n".join(NEXIS_LINES)
    assert read_turns("a.txt", content, format="text") == read_turns("a.json", json.dumps([content]))
