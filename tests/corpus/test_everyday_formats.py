"""The same two texts in each common file format, with its standard extension or another one."""

import gzip
import io
import json
import tarfile

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from corpus_files import make_bnc_xml, make_conllu, make_xlsx, make_zip, write_files
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from xopen import xopen

from wordbreadth import InputError
from wordbreadth.config.options import ReadOptions
from wordbreadth.corpus.io.source import NoTextError
from wordbreadth.corpus.reading import read_file

FIRST_TEXT, SECOND_TEXT = TEXTS = ["The mill shut.", "A river rose."]
RECORDS = [{"n": 1, "text": FIRST_TEXT}, {"n": 2, "text": SECOND_TEXT}]
TABLE = pd.DataFrame(RECORDS)
JSON_LINES = "\n".join(map(json.dumps, RECORDS))
VERTICAL_TEXTS = (
    "The\tDT\tthe\nmill\tNN\tmill\nshut\tVBD\tshut\n.\tSENT\t.\n",
    "A\tDT\ta\nriver\tNN\triver\nrose\tVBD\trise\n.\tSENT\t.\n",
)


@pytest.fixture
def read_content(tmp_path):
    def read_content(name, content, **options):
        write_files(tmp_path, {name: content})
        return list(read_file(tmp_path / name, ReadOptions(language="en", **options)))

    return read_content


def make_tar_gz(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    return buffer.getvalue()


def compress_zstd(text):
    buffer = io.BytesIO()
    with xopen(buffer, "wb", format="zst", threads=0) as stream:
        stream.write(text.encode())
    return buffer.getvalue()


TWO_DOCUMENT_FILES = {
    "array.json": json.dumps(RECORDS, indent=1),
    "array.txt": json.dumps(RECORDS),
    "nan.jsonl": json.dumps([{**record, "n": float("nan")} for record in RECORDS]),
    "titled.txt": "My corpus\n\n" + TABLE.to_csv(index=False),
    "strings.json": json.dumps(TEXTS),
    "wrapped.json": json.dumps({"version": 1, "data": RECORDS}, indent=1),
    "columns.json": TABLE.to_json(),
    "keyed.json": json.dumps(dict(enumerate(RECORDS))),
    "lines.json": JSON_LINES,
    "lines.gz": gzip.compress(JSON_LINES.encode()),
    "lines.zst": compress_zstd(JSON_LINES),
    "commas.txt": TABLE.to_csv(index=False),
    "indexed.dat": TABLE.to_csv(sep=";"),
    "bracketed.csv": f"[n],text\n@@1,{FIRST_TEXT}\n@@2,{SECOND_TEXT}\n",
    "bars": TABLE.to_csv(sep="|", index=False),
    "row-names.txt": f'"n"\t"text"\n"1"\t1\t"{FIRST_TEXT}"\n"2"\t2\t"{SECOND_TEXT}"\n',
    "sheet.xlsx": make_xlsx([["My corpus"], [], ["n", "Text"], [1, FIRST_TEXT], [2, SECOND_TEXT]]),
    "table.pq": TABLE.to_parquet(),
    "texts.zip": make_zip(
        {"a/1.txt": FIRST_TEXT, "a/2.txt": SECOND_TEXT, "a/README": "No.", "__MACOSX/a/1.txt": "No."}
    ),
    "texts.tar.gz": make_tar_gz({"./1.txt": FIRST_TEXT, "./2.html": f"<p>{SECOND_TEXT}</p>"}),
    "coca.txt": f"\n@@1 <p> {FIRST_TEXT} @ @ @ @ @\n@@2\n@!HOST {SECOND_TEXT}\n",
    "vertical.txt": "".join(
        f'<doc id="{index}">\n<s>\n{rows}</s>\n</doc>\n' for index, rows in enumerate(VERTICAL_TEXTS)
    ),
    "wlp.txt": "".join(f"@@{index}\t\t\n{rows}" for index, rows in enumerate(VERTICAL_TEXTS)),
    "corpus.xml": "<teiCorpus>" + "".join(f"<TEI><text><p>{text}</p></text></TEI>" for text in TEXTS) + "</teiCorpus>",
}
ONE_DOCUMENT_FILES = {
    "page.txt": (
        f"<!DOCTYPE html><title>No</title><nav>No</nav><h1>The <b>m</b>ill\nshut.</h1>{SECOND_TEXT}<script>no</script>"
    ),
    "novel.xml": (
        '<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><title>No</title></teiHeader><text><front>No</front><body>'
        "<p>The <choice><sic>mil</sic> <corr>mill</corr></choice><note>No</note>\n shut.</p>"
        '<lg><l>A ri-\n<lb break="no"/>ver</l>\n<l><w>rose</w><pc>.</pc></l></lg></body></text></TEI>'
    ),
    "letter.docx": make_zip(
        {
            "word/document.xml": '<w:document xmlns:w="w"><w:body><w:p><w:r><w:t>The mi</w:t></w:r><w:r><w:t>ll</w:t>'
            "<w:tab/><w:t>shut.</w:t></w:r><w:del><w:r><w:delText>No</w:delText></w:r></w:del></w:p>"
            f"<w:tbl><w:p><w:r><w:t>{SECOND_TEXT}</w:t></w:r></w:p></w:tbl></w:body></w:document>"
        }
    ),
    "letter.odt": make_zip(
        {"content.xml": f"<body><h>{FIRST_TEXT}</h><p>A<s/>river<note><p>No</p></note> rose.</p></body>"}
    ),
    "record.json": json.dumps({"title": "No", "text": f"{FIRST_TEXT}\n{SECOND_TEXT}"}, indent=1),
    "treetagger.tsv": "".join(VERTICAL_TEXTS),
    "spaced.txt": "\n".join(VERTICAL_TEXTS).replace("\t", " "),
    "underscores.txt": "The_DT mill_NN shut_VBD ._.\nA_DT river_NN rose_VBD ._.\n",
    "one-a-line.txt": "The_DT\nmill_NN\nshut_VBD\n._.\nA_DT\nriver_NN\nrose_VBD\n._.\n",
    "numbered.txt": f"1.\t{FIRST_TEXT}\n(ii)\t{SECOND_TEXT}\n",
    "debate.pt": "\n".join(TEXTS),
    "debate.pl": "\n".join(TEXTS),
    "tokens.txt": "The\nmill\nshut\n.\nA\nriver\nrose\n.\n",
    "treebank.txt": make_conllu("1|The|_|_", "2|mill|_|_", "3|shut.|_|_", "", "1|A|_|_", "2|river|_|_", "3|rose.|_|_"),
    "spaces.xml": make_bnc_xml(
        [[("The  ", "", "AT0"), (" mill\n", "", "NN1"), ("shut.", "", "VVD")], [(SECOND_TEXT, "", "UNC")]]
    ),
}


@pytest.mark.parametrize("name", [*TWO_DOCUMENT_FILES, *ONE_DOCUMENT_FILES])
def test_format_is_detected_and_read(read_content, name):
    sentences = read_content(name, (TWO_DOCUMENT_FILES | ONE_DOCUMENT_FILES)[name])
    assert [sentence.text for sentence in sentences] == TEXTS
    expected_document_count = 2 if name in TWO_DOCUMENT_FILES else 1
    assert len({sentence.document for sentence in sentences}) == expected_document_count


def test_pdf_running_headers_are_removed(read_content):
    buffer = io.BytesIO()
    with PdfPages(buffer) as pdf:
        for page_number, body in enumerate(["The parlia-\nment met", "at noon.", SECOND_TEXT], 1):
            figure = Figure()
            figure.text(0.1, 0.3, f"Annual Report\n{body}\n{page_number}", fontsize=12)
            pdf.savefig(figure)
    sentences = read_content("a.pdf", buffer.getvalue())
    assert [sentence.text for sentence in sentences] == ["The parliament met at noon.", SECOND_TEXT]


@pytest.mark.parametrize("column_order", [(0, 1, 2), (0, 2, 1)])
def test_vertical_lemma_and_tag_columns_in_either_order(read_content, column_order):
    rows = [line.split("\t") for line in VERTICAL_TEXTS[1].splitlines()]
    lines = ["\t".join(row[column] for column in column_order) for row in rows]
    (sentence,) = read_content("a.vrt", "\n".join(lines))
    assert (sentence.lemmas, sentence.tags) == (("a", "river", "rise"), ("OTHER", "NOUN", "VERB"))


def test_backslash_escaped_quotes(read_content):
    content = 'id,text\n1,"Say \\"mill\\""\n2,"\\"Go\\", he said"\n'
    assert [sentence.text for sentence in read_content("a.csv", content)] == ['Say "mill"', '"Go", he said']
    assert read_content("a.csv", 'id,text\n1,"In C:\\"\n')[0].text == "In C:\\"


@pytest.mark.parametrize(
    "prose",
    [
        "Dear reader, text, and more\nOne, two, three\nRed, green, blue\n",
        "\tAn indented line.\n\tAnother one.\n\tA third.\n",
        "Text\nThe first line.\nThe second.\n",
        "[Applause] Thank you.\n{Laughter} Good night.\n",
        "(Applause.)\n(He sits down.)\n",
        "<ann> the mill shut\n<bob> <i>so</i> soon\n<ann> <b>yes</b>\n",
        "mill\nriver\nstone\nbridge\nroad\n",
        "## 1 A heading\nThe mill shut.\n",
        "ANN: We go.\nBOB: We stay.\nAL - Why?\n",
        "MILL BUYS 4,000 TONNES\n  It bought 4,000 tonnes of\n  wheat overnight, traders\n  said.\n",
        "31.\tThe mill shut in the spring.\n32.\tA river rose in the autumn.\n(a)\tIt rained all year.\n",
        "ANN:\tWe go.\nBOB:\tWe stay.\nAL:\tWhy?\n",
    ],
)
def test_prose_is_detected_as_plain_text(read_content, prose):
    assert read_content("a.txt", prose) == read_content("a.txt", prose, format="text")


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.txt", "TY  - JOUR\nTI  - Mills\nAB  - One shut.\nER  - \n", {}, "export them as a table"),
        ("a.txt", FIRST_TEXT, {"text_column": "AB"}, "`text_column` is set, but this file is text"),
        ("a.txt", f"yes\t{FIRST_TEXT * 2}\nno\t{SECOND_TEXT * 2}\nno\t{FIRST_TEXT * 2}\n", {}, "no header"),
        ("a.tsv", f"1\t{FIRST_TEXT * 2}\n2\t{SECOND_TEXT * 2}\n3\t{FIRST_TEXT * 2}\n", {}, "no header"),
        ("a.xml", '<text><u><w pos="NN1">mill</w></u></text>', {"format": "bnc"}, "BNC2014"),
        ("a.txt", "( (S\n  (NP (DT The) (NN mill))\n  (VP (VBD shut))))\n", {}, "parser output is not supported"),
        ("a.txt", "<DOCNO>1</DOCNO>\n<LEAD>The mill shut.</LEAD>\n", {}, "unknown markup tags"),
        ("a.doc", b"\xd0\xcf\x11\xe0", {}, "save it as .docx"),
        ("a.json", '[{"text": "a"},\n{"te', {}, "line 2: malformed or truncated JSON"),
        ("a.xlsx", make_xlsx([["text"], [FIRST_TEXT]])[:-30], {}, "truncated or corrupt"),
        ("a.pdf", "%PDF-1.4 cut", {}, "truncated or corrupt"),
        ("a.zip", make_zip({"b.zip": make_zip({"c.txt": FIRST_TEXT})}), {}, "inside an archive"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_unsupported_or_corrupt_file_raises(read_content, name, content, options, message):
    with pytest.raises(InputError, match=message) as exc_info:
        read_content(name, content, **options)
    assert not isinstance(exc_info.value, NoTextError)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("import os\n\ndef main():\n    names = os.listdir()\n    print(names)\n", "source code"),
        ("file,year\na.txt,1990\nb.txt,1991\n", "no text column"),
    ],
)
def test_code_and_metadata_with_a_text_extension_are_skipped(read_content, content, reason):
    with pytest.raises(NoTextError, match=reason):
        read_content("a.txt", content)


def make_repeated_text_parquet():
    text = pa.DictionaryArray.from_arrays([0] * 100_000, [" " * 4_000_000])
    buffer = io.BytesIO()
    pq.write_table(pa.table({"text": text}), buffer, compression="zstd", store_schema=False)
    return buffer.getvalue()


OVERSIZED_FILES = {
    "a.parquet": (make_repeated_text_parquet, "200 times"),
    "a.xlsx": (lambda: make_xlsx([["text"], [" " * 20_000_000]]), "200 times"),
    "a.docx": (lambda: make_zip({"word/document.xml": " " * 20_000_000}), "200 times"),
    "a.tgz": (lambda: make_tar_gz({"a.txt": " " * 20_000_000}), "200 times"),
    # The last row is malformed: it would be the error if the sentence were read to its end.
    "a.conllu": (lambda: make_conllu(*[f"1|{'a' * 100}|_|_"] * 2000, "cut"), "line 1001: a sentence is longer"),
    "a.vrt": (lambda: "<s>\n" + "a\n" * 200_000, "line 100002: a sentence is longer"),
}


@pytest.mark.parametrize("name", OVERSIZED_FILES)
def test_size_limit_raises_as_soon_as_it_is_exceeded(read_content, name):
    make_content, message = OVERSIZED_FILES[name]
    with pytest.raises(InputError, match=message):
        read_content(name, make_content())
