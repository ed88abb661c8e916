"""The table of documents, and its metadata columns."""

import gzip
import json

import pandas as pd
import pyarrow.parquet as pq
import pytest
from corpus_files import PNG_BYTES, make_bccwj_tsv, make_conllu, make_zip, write_files

from wordbreadth import InputError
from wordbreadth.config.options import ColumnOptions, ReadOptions
from wordbreadth.corpus.listing import list_files
from wordbreadth.corpus.metadata.documents import build_document_table
from wordbreadth.corpus.tokenization import tokenize_files
from wordbreadth.storage.serialization import read_parquet_metadata

TEXT = "The bank shut."
SPEECHES = dict.fromkeys(["1963-Kennedy.txt", "1965-Johnson-1.txt", "1965-Johnson-2.txt"], TEXT)


@pytest.fixture
def build_table(tmp_path):
    def build_table(files, metadata=None, metadata_key=None, pattern=None, document_column=None):
        """Tokenize `files` and return their document table, with "-" for missing values."""
        write_files(tmp_path / "texts", files)
        root, paths = list_files(str(tmp_path / "texts"))
        read_options = ReadOptions(language="en", document_column=document_column)
        tokenize_files(root, paths, read_options, tmp_path / "sentences", tmp_path / "records")
        metadata_path = None
        if metadata:
            write_files(tmp_path, {"about.csv": metadata})
            metadata_path = str(tmp_path / "about.csv")
        column_options = ColumnOptions(metadata=metadata_path, metadata_key=metadata_key, pattern=pattern)
        return build_document_table([tmp_path / "records"], root, column_options).fillna("-")

    return build_table


def test_transcript_is_one_document_with_several_records(build_table, tmp_path):
    table = build_table(
        {"a.csv": "doc,speaker,file,text\n1,A,x,One. Two.\n1,A,x,Three.\n1,B,,Four.\n1,B,,...\n2,B,,Five.\n"}
    )
    assert table.to_dict("list") == {
        "document": ["a.csv/1", "a.csv/1", "a.csv/2"],
        "file": ["a.csv"] * 3,
        "doc": ["1", "1", "2"],
        "speaker": ["A", "B", "B"],
        "file_original": ["x", "-", "-"],
    }
    assert pq.read_table(tmp_path / "sentences")["record"].to_pylist() == [0, 0, 0, 1, 2]


def test_document_names_of_table_rows(build_table):
    files = dict.fromkeys(["a.csv", "b.csv"], "doc,text\n1,One.\n1,Two.\n")
    assert build_table(files)["document"].tolist() == ["a.csv/1", "b.csv/1"]
    assert build_table(files, document_column="doc")["document"].tolist() == ["1", "1"]
    files = {"a.csv": "text\nOne.\nTwo.\n", "b.csv": "sentence\nOne.\nTwo.\n"}
    assert build_table(files)["document"].tolist() == ["a.csv/1", "a.csv/2", "b.csv"]


def test_json_values_become_strings(build_table):
    record = {"text": TEXT, "user": {"screen_name": "ann", "id": 7}, "tags": [1], "n": 2.0, "cut": "a\ud83d"}
    records = [{"delete": 1}, record, {"text": TEXT, "late": True}]
    table = build_table({"a.jsonl": "\n".join(map(json.dumps, records))})
    assert table[["user", "user.id", "n", "late"]].to_numpy().tolist() == [
        ["ann", "7", "2", "-"],
        ["-", "-", "-", "True"],
    ]
    assert "tags" not in table


def test_skipped_and_invalid_files_are_recorded_in_metadata(build_table, tmp_path):
    files = {"a.txt": TEXT, "empty.txt": "", "dots.txt": "...", "cover.png": PNG_BYTES, "count.py": "import os\n"}
    files |= {"model.pt": b"\x80\x02\x00\x00" * 9}
    files |= {"sizes.csv": "a,b\n1,2\n", "cut.txt": "It’s so’".encode()[:-1], "bad.jsonl": '{"text": "a"}\n{"te'}
    build_table(files)
    metadata = read_parquet_metadata(tmp_path / "records")
    assert metadata["formats"] == {"text": 1}
    assert sorted(metadata["left_out"]) == ["count.py", "cover.png", "dots.txt", "empty.txt", "model.pt", "sizes.csv"]
    locations = [message.removeprefix(f"{tmp_path}/texts/").partition(":")[0] for message in metadata["faults"]]
    assert locations == ["bad.jsonl, line 2", "cut.txt, line 1"]


def test_prose_in_an_unknown_column_is_an_error(build_table, tmp_path):
    build_table({"a.txt": TEXT, "b.csv": f"id,speech\n1,{TEXT * 20}\n"})
    assert "set `text_column`, perhaps to 'speech'" in read_parquet_metadata(tmp_path / "records")["faults"][0]


def test_record_files_keep_their_order(tmp_path):
    write_files(tmp_path, {"b.csv": "x,text\n1,One.\n", "a.csv": "y,text\n2,Two.\n", "c.txt": ""})
    root, files = list_files(str(tmp_path))
    record_paths = [tmp_path / f"{file}.records" for file in reversed(files)]
    for file, record_path in zip(reversed(files), record_paths, strict=True):
        tokenize_files(root, [file], ReadOptions(language="en"), tmp_path / "sentences", record_path)
    table = build_document_table(record_paths, root, ColumnOptions())
    assert table["file"].tolist() == ["b.csv", "a.csv"]
    assert table["x"].isna().tolist() == [False, True]


@pytest.mark.parametrize(
    ("name", "pattern", "expected_columns"),
    [
        ("1965-Johnson-1.txt", "{year}-{president}", {"year": "1965", "president": "Johnson"}),
        ("1917-Lloyd-George.txt.gz", "{year}-{name}", {"year": "1917", "name": "Lloyd-George"}),
        ("fic_1836_748113.txt", "{genre}_{year}_{id}", {"genre": "fic", "year": "1836", "id": "748113"}),
        ("fic_1836_748113.txt", "{genre}_{year}", {"genre": "fic", "year": "1836"}),
        ("lat_-0044_a.txt", "lat_{year}_{work}", {"year": "-0044", "work": "a"}),
        ("x/Green/J.Smith.txt", "{party}/{name}.txt", {"party": "Green", "name": "J.Smith"}),
        ("2001-09-11-a (b).txt", "{date}-*", {"date": "2001-09-11", "year": "2001"}),
    ],
)
def test_pattern_extracts_columns(build_table, name, pattern, expected_columns):
    table = build_table({name: gzip.compress(TEXT.encode()) if name.endswith(".gz") else TEXT}, pattern=pattern)
    assert table.drop(columns=["document", "file"]).to_dict("records") == [expected_columns]


def test_directory_and_year_columns_need_no_pattern(build_table):
    table = build_table({"all/pos/a_1990.txt": TEXT, "all/neg/b_20010911.txt": TEXT})
    assert table[["folder", "year"]].to_numpy().tolist() == [["neg", "2001"], ["pos", "1990"]]


def test_numbered_files_have_no_year(build_table):
    assert "year" not in build_table(dict.fromkeys(["cv1_1990.txt", "cv2_29416.txt", "cv3_0042.txt"], TEXT))


@pytest.mark.parametrize("date", ["01/02/2024", "2024-02-01", "1706745600", "202402", "1/2/24", "Spring 2024"])
def test_year_is_derived_from_a_date_column(build_table, date):
    assert build_table({"1999.csv": f"date,text\n{date},One.\n,Two.\n"})["year"].tolist() == ["2024", "-"]


@pytest.mark.parametrize(
    "metadata",
    [
        "file,party\n1965-Johnson-1.txt,D\n1965-Johnson-2.txt,D\nother.txt,R\n",
        "My speeches;\n\nparty;Name\nD;C:\\texts\\1965-johnson-1\nD;C:\\texts\\1965-Johnson-2.TXT\n",
        "President\tparty\nJohnson\tD\nJohnson\tD\nNixon\tR\n",
        '"president","party"\n"1","Johnson","D"\n',
    ],
)
def test_metadata_key_is_detected(build_table, metadata):
    assert build_table(SPEECHES, metadata, pattern="{year}-{president}")["party"].tolist() == ["-", "D", "D"]


def test_metadata_is_joined_on_text_ids(build_table):
    files = {"text.txt": "@@0012 One .\n@@2 Two .\n", "fic_1836_748113.txt": "Three."}
    table = build_table(files, "words,textID,genre\n2,12,news\n12,2,mag\n5,748113,fic\n")
    assert table["genre"].tolist() == ["fic", "news", "mag"]


def test_metadata_inside_the_corpus_is_joined_automatically(build_table):
    metadata = pd.DataFrame({"name": list(SPEECHES), "born": [1917, 1908, 1908]})
    files = {**SPEECHES, "about.txt": metadata.to_csv(index=False), "z.csv": "a,b\n1,2\n"}
    table = build_table({"all.zip": make_zip({f"speeches/{name}": content for name, content in files.items()})})
    assert table["born"].tolist() == ["1917", "1908", "1908"]
    assert "b" not in table


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metadata": "file,party\n1963-Kennedy,D\n1963-Kennedy.txt,R\n"}, "about.csv: .*more than once"),
        ({"metadata": "file,party\nother,D\n"}, "about.csv: no value in any of its columns"),
        ({"metadata": "file,party\n1963-Kennedy,D\n", "metadata_key": "party"}, "no value in 'party' matches"),
        (
            {"metadata": "file,party\n1963-Kennedy,D\n", "metadata_key": "id"},
            "no column 'id'; the columns are file, party",
        ),
        ({"pattern": "{genre}_{year}"}, "matches none of the files"),
        ({"pattern": "{year-{name}"}, "unmatched brace"),
    ],
)
def test_invalid_metadata_or_pattern_raises(build_table, options, message):
    with pytest.raises(InputError, match=message):
        build_table(SPEECHES, **options)


FILES_WITH_HEADERS = {
    "a.vrt": (
        '<text id="a" year="1990">\n<u who="Ann">\n<s>\nYes\n</s>\n</u>\n<s>\nNo\n</s>\n</text>\n',
        {"id": ["a", "a"], "year": ["1990", "1990"], "speaker": ["Ann", "-"]},
    ),
    "a.conllu": (
        make_conllu("# newdoc id = a", "# meta::genre = news", "# sent_id = 1", "# speaker = Ann", "1|Yes|yes|X", "")
        + make_conllu("# sent_id = 2", "# text = No", "1|No|no|X", "", "# newdoc id = b", "1|So|so|X"),
        {"id": ["a", "a", "b"], "genre": ["news", "news", "-"], "speaker": ["Ann", "-", "-"]},
    ),
    "bnc.xml": (
        '<bncDoc><teiHeader><profileDesc><creation date="1991-09"/><textClass><classCode>S conv</classCode></textClass>'
        '</profileDesc></teiHeader><stext><u who="PS1"><s><w c5="ITJ">Yes</w></s></u></stext></bncDoc>',
        {"genre": ["S conv"], "date": ["1991-09"], "mode": ["spoken"], "speaker": ["PS1"], "year": ["1991"]},
    ),
    "tei.xml": (
        "<TEI><teiHeader><titleStmt><author>Ann Lee</author></titleStmt><publicationStmt><date>2020</date>"
        '</publicationStmt><sourceDesc><date when="1851">MDCCCLI</date></sourceDesc></teiHeader>'
        '<text><sp who="#a"><speaker>A.</speaker><p>Yes.</p></sp></text></TEI>',
        {"author": ["Ann Lee"], "date": ["1851"], "speaker": ["a"], "year": ["1851"]},
    ),
    "bccwj.txt": (make_bccwj_tsv({"OC01_1": [[("a", "a", "名詞")]]}), {"id": ["OC01_1"], "register": ["OC"]}),
    "wiki_00": (
        '<doc id="7" title="Banks &amp; rivers">\nThe bank shut at noon today.\n</doc>\n',
        {"id": ["7"], "title": ["Banks & rivers"]},
    ),
}


@pytest.mark.parametrize("name", FILES_WITH_HEADERS)
def test_columns_are_read_from_format_headers(build_table, name):
    content, expected_columns = FILES_WITH_HEADERS[name]
    assert build_table({name: content}).drop(columns=["document", "file"]).to_dict("list") == expected_columns
