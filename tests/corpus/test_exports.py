"""Office files are read as they are displayed, and exports of surveys and tweets without their artifacts."""

import io
import json
import zipfile

import pandas as pd
import pytest
from corpus_files import make_xlsx, make_zip, write_files

from wordbreadth import InputError
from wordbreadth.config.options import ReadOptions
from wordbreadth.corpus.reading import read_file

TEXTS = ["The mill shut.", "A river rose."]
ODF_NAMESPACES = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{prefix}:1.0"'
    for prefix in ("office", "table", "text", "style")
)


@pytest.fixture
def read_content(tmp_path):
    def read_content(name, content, language="en", **options):
        write_files(tmp_path, {name: content})
        return list(read_file(tmp_path / name, ReadOptions(language=language, **options)))

    return read_content


def get_texts(sentences):
    return [sentence.text for sentence in sentences]


def make_xlsx_cell(reference, text):
    return f'<c r="{reference}" t="inlineStr"><is><t>{text}</t></is></c>'


def make_merged_xlsx():
    """Return a workbook whose table starts at B2, with merged cells, a date before 1900 and a hidden sheet."""
    cells = {"B2": "party", "C2": "text", "D2": "date", "B3": "Red", "C3": "One", "C4": "Two", "B5": "Blue"}
    cells |= {"C5": "Three", "B6": "Green", "C7": "Four"}
    sheet_data = ""
    for row in "234567":
        row_data = "".join(make_xlsx_cell(reference, text) for reference, text in cells.items() if reference[1] == row)
        if row == "3":
            row_data += '<c r="D3" s="1"><v>-9000</v></c>'
        sheet_data += f'<row r="{row}">{row_data}</row>'
    merges = '<mergeCells><mergeCell ref="B3:B4"/><mergeCell ref="C5:C6"/></mergeCells>'
    with zipfile.ZipFile(io.BytesIO(make_xlsx([["text"], ["Hidden"]]))) as archive:
        members = {name: archive.read(name).decode() for name in archive.namelist()}
    members["xl/workbook.xml"] = members["xl/workbook.xml"].replace(
        "/></sheets>", ' state="hidden"/><sheet name="Sheet2" sheetId="2" r:id="rId2"/></sheets>'
    )
    relationship = members["xl/_rels/workbook.xml.rels"].removeprefix("<Relationships>")
    second_relationship = relationship.replace("rId1", "rId2").replace("sheet1", "sheet2")
    members["xl/_rels/workbook.xml.rels"] = members["xl/_rels/workbook.xml.rels"].replace(
        "</Relationships>", second_relationship
    )
    members["xl/worksheets/sheet2.xml"] = f"<worksheet><sheetData>{sheet_data}</sheetData>{merges}</worksheet>"
    members["xl/styles.xml"] = '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>'
    return make_zip(members)


def make_merged_ods():
    """Return the table of `make_merged_xlsx` as an OpenDocument spreadsheet, without the date."""

    def make_cell(text, row_span=1):
        attributes = f'office:value-type="string" table:number-rows-spanned="{row_span}"'
        return f"<table:table-cell {attributes}><text:p>{text}</text:p></table:table-cell>"

    def make_table(name, rows):
        content = "".join(f"<table:table-row>{empty}{''.join(row)}</table:table-row>" for row in rows)
        return f'<table:table table:name="{name}" table:style-name="{name}">{content}</table:table>'

    empty = "<table:table-cell/>"
    covered = "<table:covered-table-cell/>"
    rows = [[], [make_cell("party"), make_cell("text")], [make_cell("Red", 2), make_cell("One")]]
    rows += [[covered, make_cell("Two")], [make_cell("Blue"), make_cell("Three", 2)], [make_cell("Green"), covered]]
    rows += [[empty, make_cell("Four")]]
    tables = make_table("hidden", [[make_cell("text")], [make_cell("Hidden")]]) + make_table("visible", rows)
    style = '<style:style style:name="hidden"><style:table-properties table:display="false"/></style:style>'
    content = (
        f"<office:document-content {ODF_NAMESPACES}><office:automatic-styles>{style}</office:automatic-styles>"
        f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body></office:document-content>"
    )
    mimetype = "application/vnd.oasis.opendocument.spreadsheet"
    return make_zip({"mimetype": mimetype, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


@pytest.mark.parametrize(("name", "make_content"), [("a.xlsx", make_merged_xlsx), ("a.ods", make_merged_ods)])
def test_merged_cells_hidden_sheets_and_dates_before_1900(read_content, name, make_content):
    sentences = read_content(name, make_content())
    assert [(sentence.text, sentence.columns) for sentence in sentences] == [
        ("One", {"party": "Red"}),
        ("Two", {"party": "Red"}),
        ("Three", {"party": "Blue"}),
        ("Four", {}),
    ]


def test_docx_main_part_and_hidden_text(read_content):
    def make_run(text, properties=""):
        return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"

    first_paragraph = make_run("The mill") + make_run(" never", "<w:vanish/>") + make_run(" shut.")
    first_paragraph += make_run(" No.", '<w:rStyle w:val="Derived"/>')
    second_paragraph = '<w:pPr><w:pStyle w:val="Hidden"/></w:pPr>'
    second_paragraph += make_run("No. ") + make_run(TEXTS[1], '<w:vanish w:val="0"/>')
    members = {
        "_rels/.rels": '<Relationships><Relationship Type="x/officeDocument" Target="/word/b.xml"/></Relationships>',
        "word/styles.xml": '<w:styles xmlns:w="w"><w:style w:styleId="Derived"><w:basedOn w:val="Hidden"/></w:style>'
        '<w:style w:styleId="Hidden"><w:rPr><w:vanish/></w:rPr></w:style></w:styles>',
        "word/b.xml": f'<w:body xmlns:w="w"><w:p>{first_paragraph}</w:p><w:p>{second_paragraph}</w:p></w:body>',
    }
    assert get_texts(read_content("a.docx", make_zip(members))) == TEXTS


def test_odt_hidden_text(read_content):
    content = f"""<office:document-content {ODF_NAMESPACES}>
    <style:style style:name="T1"><style:text-properties text:display="none"/></style:style>
    <text:p>The mill<text:span text:style-name="T1"> never</text:span> shut.</text:p>
    <text:p text:style-name="T1">No.</text:p><text:section text:display="none"><text:p>No.</text:p></text:section>
    <text:p>No.<text:hidden-paragraph text:is-hidden="true"/></text:p><text:p>{TEXTS[1]}</text:p>
    </office:document-content>"""
    assert get_texts(read_content("a.odt", make_zip({"content.xml": content}))) == TEXTS


@pytest.mark.parametrize(
    ("encoding", "language", "text"),
    [
        ("mac-roman", "de", "Die Mühle am Fluß gehörte früher den Mönchen."),
        ("mac-roman", "en", "It’s late and we don’t know."),
        ("cp1252", "en", "It’s late and we don’t know."),
        ("cp1252", "en", "It was 30° in the shade."),
        ("cp1251", "ru", "дорога через лес закрыта"),
    ],
)
def test_mac_roman_and_windows_encodings_are_distinguished(read_content, encoding, language, text):
    assert get_texts(read_content("a.csv", f"text\r{text}\r".encode(encoding), language)) == [text]


SURVEY_ROWS = [
    ["StartDate", "Q1"],
    ["Start Date", "What happened?"],
    ['{"ImportId":"startDate"}', '{"ImportId":"QID1_TEXT"}'],
    ["2020-01-02", TEXTS[0]],
    ["2020-01-03", TEXTS[1]],
]
SURVEY = pd.DataFrame(SURVEY_ROWS[1:], columns=SURVEY_ROWS[0])
SURVEY_FILES = {
    "a.csv": SURVEY.to_csv(index=False),
    "concatenated.csv": SURVEY[:3].to_csv(index=False) + SURVEY.drop(2).to_csv(index=False),
    "questions-only.csv": SURVEY[["Q1"]].to_csv(index=False),
    "a.tsv": SURVEY.to_csv(index=False, sep="\t").encode("utf-16"),
    "a.xlsx": make_xlsx(SURVEY_ROWS[:2] + SURVEY_ROWS[3:]),  # Qualtrics writes no import ids to a workbook
    "a.json": SURVEY.to_json(orient="records"),
}


@pytest.mark.parametrize("name", SURVEY_FILES)
def test_qualtrics_header_rows_are_not_answers(read_content, name):
    assert get_texts(read_content(name, SURVEY_FILES[name], text_column="Q1")) == TEXTS


TRUNCATED_TWEET = {"text": "The mi… https://t.co/a", "extended_tweet": {"full_text": TEXTS[0]}}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", json.dumps(TRUNCATED_TWEET)),
        ("a.json", json.dumps([{"text": "RT @ann: The mi…", "retweeted_status": TRUNCATED_TWEET}])),
        ("a.csv", pd.json_normalize(TRUNCATED_TWEET).to_csv(index=False)),
        ("complete.csv", f"text,extended_tweet.full_text\n{TEXTS[0]},\n"),
    ],
)
def test_truncated_tweet_is_read_in_full(read_content, name, content):
    (sentence,) = read_content(name, content)
    assert sentence.text == TEXTS[0]
    assert "extended_tweet.full_text" not in sentence.columns


def test_error_suggests_the_column_with_the_most_text(read_content):
    content = "subject\tremarks\n" + f"ON THE CLOSING OF THE MILL.\t{' '.join(TEXTS * 2)}\n" * 3
    with pytest.raises(InputError, match="perhaps to 'remarks'"):
        read_content("a.tsv", content)
