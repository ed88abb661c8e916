"""Turns, dates and words in TEI, vertical, CoNLL-U and COCA files."""

import pytest
from corpus_files import make_conllu, write_files

from wordbreadth.config.options import ReadOptions
from wordbreadth.corpus.io.source import NoTextError
from wordbreadth.corpus.reading import read_file


@pytest.fixture
def read_content(tmp_path):
    def read_content(name, content, language="en"):
        write_files(tmp_path, {name: content})
        return list(read_file(tmp_path / name, ReadOptions(language=language), "a"))

    return read_content


def make_tei(body="<p>Yes.</p>", header="", stand_off=""):
    return (
        f'<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader>{header}</teiHeader><standOff>{stand_off}</standOff>'
        f"<text><body>{body}</body></text></TEI>"
    )


def make_file_description(source, publication_date="2020"):
    publication = f"<publicationStmt><date>{publication_date}</date></publicationStmt>"
    return f"<fileDesc>{publication}<sourceDesc>{source}</sourceDesc></fileDesc>"


def make_vertical(*lines):
    return "".join(f"{line}\n" if line.startswith("<") else line.replace(" ", "\t") + "\n" for line in lines)


def get_texts(sentences):
    return [sentence.text for sentence in sentences]


EDITION = make_file_description("<bibl><date>1975</date></bibl>")


@pytest.mark.parametrize(
    ("header", "expected_date"),
    [
        (EDITION + '<creation><date notBefore="1710" notAfter="1712"/></creation>', "1710"),
        (EDITION + '<settingDesc><setting><date when="1931-05-04"/></setting></settingDesc>', "1931-05-04"),
        (make_file_description("<date>2019-11-30</date>", "1994-03-02"), "1994-03-02"),
        (make_file_description('<date>1975</date><bibl type="firstEdition"><date>1860</date></bibl>'), "1860"),
        (make_file_description('<bibl type="originalSource"><date type="print" when="1790"/></bibl>'), "1790"),
        (make_file_description("<bibl><author>Lee <date>1801</date></author><date>1860</date></bibl>"), "1860"),
        (make_file_description('<bibl type="originalSource"><date>1975</date></bibl>'), None),
        (make_file_description("<bibl><editor>Lee</editor><date>1975</date></bibl>"), None),
        (make_file_description("<bibl><date>1975</date></bibl><bibl><date>1860</date></bibl>"), None),
        (make_file_description("<biblFull><titleStmt><editor/></titleStmt><date>1975</date></biblFull>"), None),
        (EDITION + '<correspAction type="sent"><date when="1812-03-04"/></correspAction>', "1812-03-04"),
        (make_file_description(""), None),
    ],
)
def test_tei_date_is_that_of_the_work(read_content, header, expected_date):
    (sentence,) = read_content("a.xml", make_tei(header=header))
    assert sentence.columns.get("date") == expected_date
    if expected_date is None and "1975" in header:
        assert sentence.columns["source_date"] == "1975"


@pytest.mark.parametrize(
    ("dates", "expected_date"),
    [
        ({"premiere": "1781-02-03", "print": "1770"}, "1770"),
        ({"written": "1560-01-02"}, "1560-01-02"),
        ({"written": "1765", "print": "1770"}, "1770"),
        ({"written": "1700", "print": "1770"}, "1700"),
        ({"written": "-0430", "premiere": "-0405"}, "-0430"),
    ],
)
def test_tei_play_is_dated_by_its_events(read_content, dates, expected_date):
    events = "".join(f'<event type="{name}" when="{date}"><desc/></event>' for name, date in dates.items())
    (sentence,) = read_content("a.xml", make_tei(header=EDITION, stand_off=f"<listEvent>{events}</listEvent>"))
    assert sentence.columns == {"date": expected_date}


def test_tei_author_has_no_identifier(read_content):
    header = "<titleStmt><author><persName>Ann Lee</persName> <idno>Q1</idno></author></titleStmt>"
    assert read_content("a.xml", make_tei(header=header))[0].columns == {"author": "Ann Lee"}


def test_tei_turn_has_its_attributes_and_no_stage_directions(read_content):
    body = (
        '<head>Act one</head><sp who="#a #b" party="Red" rend="x" xml:id="t1"><speaker>Both</speaker>'
        "<p>We go<stage>(Shouts)</stage>home.</p><stage>(Cy: Why?)</stage></sp><sp><p>No.</p></sp>"
    )
    header, turn, anonymous_turn = sentences = read_content("a.xml", make_tei(body))
    assert get_texts(sentences) == ["Act one", "We go home.", "No."]
    assert turn.columns == {"id": "t1", "speaker": "a b", "party": "Red"}
    assert header.columns == anonymous_turn.columns == {}
    assert {sentence.document for sentence in sentences} == {"a"}


def test_tei_words_keep_their_boundaries_and_lemmas(read_content):
    body = (
        '<p><w lemma="the">The</w><name><w>Old</w></name><w lemma="mill" pos="NOUN">mi-<lb break="no"/>lls</w>'
        '<pc>,</pc><w lemma="shut">shut</w><pc>.</pc>\n<w lemma="we">We</w>\n<w join="right">left</w>\n<pc>!</pc></p>'
    )
    first, second = read_content("a.xml", make_tei(body))
    assert (first.text, second.text) == ("The Old mills, shut.", "We left!")
    assert (first.lemmas, first.tags) == (("the", None, "mill", "shut"), (None, None, "NOUN", None))


def test_tei_header_part_is_skipped(read_content):
    with pytest.raises(NoTextError):
        read_content(
            "a.xml", '<listPerson xmlns="http://www.tei-c.org/ns/1.0"><person><p>Lee</p></person></listPerson>'
        )


PARTICIPANTS = """<listOrg><org xml:id="house" role="parliament"><orgName>House</orgName></org>
<org xml:id="r" role="politicalParty"><orgName>Reds</orgName><orgName full="abb">RED</orgName></org>
<org xml:id="b" role="politicalParty"><orgName full="abb">BLU</orgName></org></listOrg>
<listPerson><person xml:id="Lee"><persName><forename>Ann</forename><surname>Lee</surname></persName><sex value="F"/>
<affiliation ref="#house"/><affiliation ref="#b" to="2000-12"/><affiliation ref="#r" from="2001"/></person>
<person xml:id="Roy"><affiliation ref="#b" from="1999-01-01" to="2001-03-04"/></person></listPerson>"""
SITTING_HEADER = '<titleStmt><meeting n="1"/></titleStmt><settingDesc><date when="2001-03-04"/></settingDesc>'
SITTING_BODY = """<head>Ordre du jour</head><u xml:id="u1" who="#Lee" ana="#chair"><seg><s>
<w lemma="parler" msd="UPosTag=VERB|Mood=Imp">Parlons</w>
<w>du<w norm="de" lemma="de" msd="UPosTag=ADP"/><w norm="le" lemma="le" msd="UPosTag=DET"/></w>
<vocal><desc>Rires</desc></vocal><w lemma="port" msd="UPosTag=NOUN" join="right">port</w>
<pc>…</pc></s></seg></u><note>Pause</note>
<u xml:id="u2" who="#Roy"><seg><s><w lemma="port" msd="UPosTag=NOUN">Ports</w></s></seg></u>"""
SITTING_FILES = {
    "a.xml": f"<teiCorpus><teiHeader>{PARTICIPANTS}</teiHeader>{make_tei(SITTING_BODY, SITTING_HEADER)}</teiCorpus>",
    "a.vert": make_vertical(
        '<text id="day" date="2001-03-04">', '<note type="head" content="Ordre du jour"/>',
        '<speech id="u1" speaker_id="Lee" speaker_party="RED">', '<p id="p1">', '<s id="s1">',
        "Parlons Parlons parler VERB", "du de|le de|le ADP|DET", '<note type="vocal">', "Rires _ _ _", "</note>",
        '<name type="LOC">', "port port port NOUN", "<g/>", "</name>", "… … … PUNCT", "</s>", "</p>", "</speech>",
        '<speech id="u2" speaker_id="Roy" speaker_party="BLU">', "<s>", "Ports Ports port NOUN", "</s>", "</speech>",
        "</text>",
    ),
    "a.conllu": make_conllu(
        "# newdoc id = u1", "# sent_id = s1", "# senti_n = 1.5", "1|Parlons|parler|VERB", "2-3|du|_|_", "2|de|de|ADP",
        "3|le|le|DET", "4|port|port|NOUN|SpaceAfter=No", "5|…|…|PUNCT", "", "# newdoc id = u2", "1|Ports|port|NOUN",
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", SITTING_FILES)
def test_layouts_of_a_sitting_agree(read_content, name):
    first, second = sentences = read_content(name, SITTING_FILES[name], "fr")
    assert get_texts(sentences) == ["Parlons du port…", "Ports"]
    assert [sentence.document for sentence in sentences] == ["a/u1", "a/u2"]
    assert (first.forms, first.lemmas) == (("Parlons", "de", "le", "port"), ("parler", "de", "le", "port"))
    assert first.tags == ("VERB", "OTHER", "OTHER", "NOUN")
    expected_columns = {
        "a.xml": {"speaker": "Lee", "speaker_name": "Lee, Ann", "speaker_gender": "F"},
        "a.vert": {"speaker_id": "Lee", "text_id": "day"},
        "a.conllu": {},
    }[name]
    if name != "a.conllu":
        expected_columns |= {"date": "2001-03-04", "speaker_party": "RED"}
        assert second.columns["speaker_party"] == "BLU"
    assert first.columns == {"id": "u1", **expected_columns}


def test_tei_sitting_has_a_paragraph_per_segment(read_content):
    body = '<u xml:id="u1"><seg>The mill shut</seg><seg>we left</seg></u>'
    assert get_texts(read_content("a.xml", make_tei(body, SITTING_HEADER))) == ["The mill shut", "we left"]


def test_vertical_attributes_of_enclosing_elements_are_columns(read_content):
    content = make_vertical(
        '<text id="t">', '<chapter id="c" topic="Mills">', '<u who="Ann" age="40">', "<s>", "Yes", "</s>", "</u>",
        "</chapter>", "<s>", "No", "</s>", "</text>",
    )  # fmt: skip
    first, second = read_content("a.vrt", content)
    assert first.columns == {"id": "t", "chapter_id": "c", "topic": "Mills", "speaker": "Ann", "age": "40"}
    assert second.columns == {"id": "t"}
    assert first.document == second.document == "a/t"


def test_vertical_turn_continues_across_pages(read_content):
    content = make_vertical(
        '<page n="1">', '<speech id="u1">', "<s>", "Yes", "</s>", "</page>", '<page n="2">', "<s>", "No", "</s>"
    )
    columns = [sentence.columns for sentence in read_content("a.vrt", content)]
    assert columns == [{"id": "u1", "n": "1"}, {"id": "u1", "n": "2"}]


@pytest.mark.parametrize(
    "lines",
    [
        ["Mills mills mill", "shut shut shut"],
        ["Mills mill mills", "shut shut shut"],
        ["Milles mills mill", "shut shut shut", "mill mill mill"],
        ["<!-- #vrt positional-attributes: word stem lemma/ -->", "Mills mil mill", "shut shu shut"],
    ],
)
def test_vertical_lemma_column_is_not_the_normalized_word(read_content, lines):
    assert read_content("a.vrt", make_vertical(*lines))[0].lemmas[:2] == ("mill", "shut")


COCA_TRANSCRIPT = (
    "JO @!LEE , ANCHOR : The mill shut . @(STATION-BREAK) @!MR-ROY-@1: It is TV . @(MUSIC) : So it is . "
    "qwq @!FOX ( voice-over ) : I said : go . @ @ @ @!LEE I left ."
)


def test_coca_labels_and_stage_directions_are_removed(read_content):
    sentences = read_content("a.txt", f"@@1 {COCA_TRANSCRIPT} qwq @ ! FOX : Good .\n")
    expected = ["The mill shut .", "It is TV .", "So it is .", "I said : go .", "I left .", "Good ."]
    assert get_texts(sentences) == expected


def test_tagged_coca_labels_and_stage_directions_are_removed(read_content):
    tokens = COCA_TRANSCRIPT.replace("( voice-over ) ", "").split()
    sentences = read_content("a.vrt", make_vertical("@@1", *tokens))
    assert get_texts(sentences) == ["The mill shut.", "It is TV.", "So it is.", "I said: go.", "I left."]


@pytest.mark.parametrize(("name", "template"), [("a.vrt", "{}\t{}\n"), ("a.txt", "{}_{} ")])
def test_claws7_tags(read_content, name, template):
    words = ["Two", "mills", "were", "being", "slowly", "shut", "first"]
    claws_tags = ["MC", "NN2", "VBDR", "VBG", "RR", "VVN", "MD"]
    (sentence,) = read_content(name, "".join(map(template.format, words, claws_tags, strict=True)))
    assert sentence.tags == ("NUM", "NOUN", "OTHER", "OTHER", "ADV", "VERB", "NUM")


def test_penn_tags_are_not_read_as_claws(read_content):
    (sentence,) = read_content("a.txt", "Mills_NNS may_MD shut_VB down_RP")
    assert sentence.tags == ("NOUN", "OTHER", "VERB", "OTHER")


def test_bnc_speaker_labels_and_stage_directions_are_removed(read_content):
    elements = {"speaker": "Ann", "stage": "Exit", "p": "Yes"}
    body = "".join(f'<{tag}><s><w c5="UNC">{word}</w></s></{tag}>' for tag, word in elements.items())
    assert get_texts(read_content("a.xml", f"<bncDoc><wtext><sp>{body}</sp></wtext></bncDoc>")) == ["Yes"]
