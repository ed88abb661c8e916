"""Joining metadata tables, and telling them from the texts of a corpus."""

import random

import pandas as pd
import pytest
from corpus_files import make_zip, write_files

from wordbreadth import InputError
from wordbreadth.config.options import CorpusOptions
from wordbreadth.corpus.metadata.documents import build_document_table
from wordbreadth.corpus.metadata.joins import join_table
from wordbreadth.corpus.tokenization import tokenize_files
from wordbreadth.pipeline.corpora import plan_corpus

TEXT = "The bank shut at noon."
SPEECHES = {"a.csv": "id,club_id,text\n1,2,One.\n2,2,Two.\n3,1,Three.\n"}
SESSIONS = dict.fromkeys(["NO_1990.txt", "NO_1991.txt", "SE_1990.txt"], TEXT)
POSTS = "year,country,post\n1990,SE,c\n1991,NO,b\n1990,NO,a\n1991,SE,d\n"


@pytest.fixture
def build_table(tmp_path):
    def build_table(files, table=None, **options):
        """Plan and tokenize `files`, and return their document table, with "-" for missing values."""
        write_files(tmp_path / "texts", files)
        if table:
            write_files(tmp_path, {"about.csv": table})
            options["metadata"] = str(tmp_path / "about.csv")
        plan = plan_corpus(CorpusOptions(path=str(tmp_path / "texts"), language="en", **options), lemmatize=False)
        (task,) = plan.tokenize_tasks
        paths = [(task.root / name).relative_to(task.root) for name in task.file_hashes]
        tokenize_files(task.root, paths, task.options, tmp_path / "sentences", tmp_path / "records")
        return build_document_table([tmp_path / "records"], task.root, plan.index_task.options).fillna("-")

    return build_table


@pytest.mark.parametrize(
    ("header", "key"), [("club_id", []), ("club_id", "club_id"), ("id", "club_id=id"), ("code", ["Club ID = code"])]
)
def test_foreign_key_is_joined(build_table, header, key):
    table = build_table(SPEECHES, f"{header},club\n1,Red\n2,Blue\n", metadata_key=key)
    assert table[["id", "club"]].to_numpy().tolist() == [["1", "Blue"], ["2", "Blue"], ["3", "Red"]]


@pytest.mark.parametrize("key", [[], "id"])
@pytest.mark.parametrize("extra_rows", ["", "3,Green\n", "3,Green\n4,Grey\n5,Pink\n"])
def test_own_id_is_not_matched_with_a_foreign_id(build_table, extra_rows, key):
    with pytest.raises(InputError, match=r"club_id=id matches other rows\. Set `metadata_key`"):
        build_table(SPEECHES, f"id,club\n1,Red\n2,Blue\n{extra_rows}", metadata_key=key)


def test_stated_key_is_used_although_another_matches(build_table):
    assert build_table(SPEECHES, "id,club\n1,Red\n2,Blue\n", metadata_key="id=id")["club"].tolist() == [
        "Red",
        "Blue",
        "-",
    ]


def test_shared_column_is_preferred_to_ids_that_contradict_it(build_table):
    files = {"a.csv": "id,who,text\n1,Al,One.\n2,Bo,Two.\n"}
    assert build_table(files, "who_id,who,x\n1,Bo,b\n2,Al,a\n")["x"].tolist() == ["a", "b"]


def test_ids_that_match_one_to_one_are_joined(build_table):
    files = {"a.csv": "id,stars,text\n" + "".join(f"{number},{1 + number % 2},Yes.\n" for number in range(1, 6))}
    assert build_table(files, "id,tag\n5,e\n4,d\n3,c\n2,b\n1,a\n")["tag"].tolist() == list("abcde")


@pytest.mark.parametrize("header", ['""', "X", "Unnamed: 0"])
def test_row_numbers_are_not_a_key(build_table, header):
    files = {"a.csv": f"{header},title,text\n1,Roads,One.\n2,Mills,Two.\n"}
    table = build_table(files, f"{header},title,club\n1,Mills,Red\n2,Roads,Blue\n")
    assert table[["title", "club"]].to_numpy().tolist() == [["Roads", "Blue"], ["Mills", "Red"]]


@pytest.mark.parametrize("key", [[], "country", ["country", "year"]])
def test_key_of_several_columns(build_table, key):
    assert build_table(SESSIONS, POSTS, pattern="{country}_{year}", metadata_key=key)["post"].tolist() == list("abc")


@pytest.mark.parametrize(
    ("files", "table", "message"),
    [
        ({"a.csv": "text\nOne.\nTwo.\n"}, "id,club\n1,Red\n2,Blue\n", "no value in any of its columns"),
        ({"a.csv": "id,title,text\n1,A,One.\n2,B,Two.\n"}, "id,title,x\n1,C,p\n2,A,q\n", "differ .* in 'title'"),
        ({"a.csv": "who,year,text\nAnn,1990,One.\n"}, "who,year,x\nAnn,1950,p\n", "who=who matches, but"),
        ({"a.csv": "id,who,text\n1,Bo,One.\n2,Bo,Two.\n"}, "id,name,x\n1,Al,p\n2,Bo,q\n3,Cy,r\n", "who=name"),
        ({"a.txt": TEXT, "b.txt": TEXT}, "file,reply_to\na.txt,b.txt\nb.txt,a.txt\n", "matches other rows"),
        ({"x/a.txt": TEXT, "y/a.txt": TEXT}, "file,club\na.txt,Red\n", "several directories"),
        (SESSIONS, POSTS, "the texts do not state that column"),
        (SESSIONS, "year,speaker\n1990,Al\n1991,Bo\n", "the texts do not state that column"),
        ({"a.csv": "who,text\nAl,One.\n"}, "who,club\nAl,Red\nAl,Blue\n", "'Al' is in 'who' more than once"),
        (SPEECHES | {"b.csv": "id,club_id,text\n4,NA,Four.\n"}, "id,x\n1,p\n2,q\n3,r\n4,s\n", "club_id=id"),
        ({"a.csv": "id,who,text\n1,Bo,One.\n2,Chair,Two.\n"}, "id,name,x\n1,Al,p\n2,Bo,q\n", "who=name"),
        ({"Lincoln_1.txt": TEXT, "Grant_2.txt": TEXT}, "id,club\n1,Red\n2,Blue\n", "no value in any of its columns"),
    ],
)
def test_ambiguous_key_raises(build_table, files, table, message):
    with pytest.raises(InputError, match=f"{message}.*`metadata_key`"):
        build_table(files, table)


def test_file_does_not_match_a_path_in_another_directory(build_table):
    files = dict.fromkeys(["neg/1.txt", "pos/1.txt", "pos/2.txt"], TEXT)
    assert build_table(files, "path,x\nC:\\data\\pos\\1.txt,a\nneg/2.txt,b\n")["x"].tolist() == ["-", "a", "-"]


def test_long_ids_and_missing_keys_do_not_collide(build_table):
    files = {"a.csv": "user,text\n624530164626534400,One.\n624530164626534401,Two.\nNA,Three.\n"}
    table = build_table(files, "user,x\n624530164626534401.0,b\n624530164626534400,a\nNA,c\n")
    assert table["x"].tolist() == ["a", "b", "-"]


def test_stated_values_are_kept_and_derived_years_replaced(build_table, capsys):
    files = {"a_1990.csv": "id,who,text\nu1,Ann,One.\nu2,NA,Two.\n"}
    table = build_table(files, "id,Who,date\nu1,Eve,2001-02-03\nu2,Bo,2002-03-04\n")
    assert table[["who", "who_metadata", "year"]].to_numpy().tolist() == [["Ann", "Eve", "2001"], ["Bo", "Bo", "2002"]]
    assert "differs from the texts in who" in capsys.readouterr().err


def make_sitting(name):
    """Return the turns of a sitting and their table, in ParlaMint's layout."""
    turns = "".join(f'<doc id="{name}.u{number}" date="1 May 2001">\n{TEXT}\n</doc>\n' for number in (1, 2))
    rows = "".join(f"{name}\t{name}.u{number}\t2001-05-01\tLower house\t{name}{number}\n" for number in (2, 1))
    return {f"2001/{name}.txt": turns, f"2001/{name}-meta.tsv": f"Text_ID\tID\tDate\tBody\tParty\n{rows}"}


@pytest.mark.parametrize("pattern", [None, "texts/**/*-meta.tsv", "texts"])
def test_each_sitting_has_its_own_table(build_table, tmp_path, pattern):
    table = build_table(make_sitting("a") | make_sitting("b"), metadata=pattern and str(tmp_path / pattern))
    assert table["Party"].tolist() == ["a1", "a2", "b1", "b2"]


def test_table_that_names_the_files_is_not_text(build_table):
    files = {"a.txt": TEXT, "b.txt": TEXT, "list.tsv": "file\tBody\na.txt\tLower house\nb.txt\tUpper house\n"}
    assert build_table(files)[["document", "Body"]].to_numpy().tolist() == [
        ["a.txt", "Lower house"],
        ["b.txt", "Upper house"],
    ]


def test_table_can_be_declared_as_metadata(build_table):
    files = SPEECHES | {"clubs.csv": "club_id,Body\n1,Senate\n2,Council\n"}
    assert build_table(files, metadata_tables="clubs.csv")["Body"].tolist() == ["Council", "Council", "Senate"]


def test_table_of_other_texts_is_text(build_table):
    assert len(build_table({"a.txt": TEXT, "more.csv": "source,text\na.txt,One.\nc.txt,Two.\n"})) == 3


def test_archived_table_with_a_text_column_raises(build_table):
    with pytest.raises(InputError, match=r"a-meta\.tsv describes the other files.*extract the archive"):
        build_table({"all.zip": make_zip(make_sitting("a"))})


def test_ambiguous_table_in_the_corpus_is_reported_and_not_joined(build_table, capsys):
    files = SPEECHES | {"clubs.csv": "id,club\n1,Red\n2,Blue\n"}
    assert "club" not in build_table(files)
    assert "clubs.csv is not joined as metadata: the key is ambiguous" in capsys.readouterr().err
    assert build_table(files, metadata_key="club_id=id")["club"].tolist() == ["Blue", "Blue", "Red"]


def test_key_without_a_table_raises(build_table):
    with pytest.raises(InputError, match="`metadata_key` is set"):
        build_table(SPEECHES, metadata_key="id")


@pytest.mark.parametrize("seed", range(3))
def test_join_is_independent_of_order_and_case(tmp_path, seed):
    rng = random.Random(seed)
    rows = [(name, str(year), f"{name}{year}") for name in ("Ann", "Bo", "Éva") for year in (1990, 1991)]
    records = pd.DataFrame(rng.choices(rows, k=9), columns=["who", "year", "expected"], dtype="str")
    records = records.assign(document="a.csv/1", file="a.csv")
    table = pd.DataFrame(rows, columns=["who", "year", "post"], dtype="str")
    table["who"] = [rng.choice([str.upper, str.lower])(name) for name in table["who"]]
    table = table.sample(frac=1, random_state=seed, ignore_index=True).sample(frac=1, axis=1, random_state=seed)
    assert join_table(records, table, tmp_path, [], []).columns["post"].tolist() == records["expected"].tolist()


def test_other_columns_choose_only_among_the_rows_of_a_repeated_key(build_table):
    speeches = {"a.csv": "who,year,text\nAl,1990,One.\nAl,1992,Two.\nBo,1990,Three.\n"}
    table = build_table(speeches, "who,year,club\nAl,1992,Blue\nAl,1990,Red\nBo,1988,Green\n", metadata_key="who")
    assert table["club"].tolist() == ["Red", "Blue", "Green"]


@pytest.mark.parametrize("column", ["year", "date"])
def test_an_authors_row_does_not_date_the_text(build_table, column):
    table = build_table(
        {"Lee_1813.txt": TEXT}, f"author,{column}\nLee,1775\n", pattern="{author}_*", metadata_key="author"
    )
    assert table["year"].tolist() == ["1813"]


def test_a_file_name_does_not_date_rows_that_have_dates(build_table):
    assert "year" not in build_table({"debates_2020.csv": "speech_date,text\n1990-01-02,One.\n"})


def test_file_names_are_not_compared_as_decimals(build_table):
    table = build_table({"1.1.txt": TEXT, "1.10.txt": TEXT}, "file,topic\n1.10.txt,B\n1.1.txt,A\n")
    assert table["topic"].tolist() == ["A", "B"]


def test_a_table_of_texts_that_mentions_a_file_is_still_read(build_table):
    table = build_table({"report.txt": TEXT, "posts.csv": "source,content\nreport.pdf,One.\nweb,Two.\nweb,NA\n"})
    assert table["document"].tolist() == ["posts.csv/1", "posts.csv/2", "report.txt"]
