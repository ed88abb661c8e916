"""Parsing numbers, dates and `where` conditions."""

import numpy as np
import pandas as pd
import pytest

from wordbreadth import InputError
from wordbreadth.corpus.metadata.conditions import select_rows
from wordbreadth.corpus.metadata.values import find_column, parse_numbers


def parse_values(*values, name="when"):
    return parse_numbers(pd.Series(values, name=name, dtype="str")).tolist()


def compute_fractional_year(iso_date):
    timestamp = pd.Timestamp(iso_date)
    year_start = pd.Timestamp(timestamp.year, 1, 1)
    year_end = pd.Timestamp(timestamp.year + 1, 1, 1)
    return timestamp.year + (timestamp - year_start) / (year_end - year_start)


DATE_FORMATS = {
    "1990": ["1990", " 1990.0", "１９９０", "1990s", "1990's", "1990年", "1990年代", "c. 1990", "1990-1999", "平成2年"],
    "1990-04": ["1990-04", "1990/4", "4/1990", "April 1990", "Apr-1990", "1990年4月", "1990Q2", "Q2 1990"],
    "2000-04-23": [
        *["2000-04-23", "2000/4/23", "20000423", "23/04/2000", "4/23/2000", "23.4.2000", "2000年4月23日"],
        *["23 April 2000", "April 23rd, 2000", "23-Apr-2000", "Sunday, April 23, 2000", "2000-04-23 00:00:00"],
        *["4/23/00", "23.04.00", "23-Apr-00", "23apr2000", "23. April 2000", "23 avril 2000", "23 апреля 2000 г."],
        *["23 de abril de 2000", "2000. április 23."],
    ],
    "2015-07-24 22:42:49": [
        *["2015-07-24T22:42:49Z", "2015-07-24 22:42:49.000+00:00", "Fri Jul 24 22:42:49 +0000 2015"],
        *["7/24/2015 10:42:49 PM", "1437777769", "1437777769000", "Fri, 24 Jul 2015 22:42:49 GMT"],
        *["2015-07-24 22:42:49 CEST", "Fri Jul 24 22:42:49 JST 2015", "2015-07-24T22:42:49+02:00[Europe/Oslo]"],
        *["24JUL2015:22:42:49", "20150724224249"],
    ],
}


@pytest.mark.parametrize("iso_date", DATE_FORMATS)
def test_date_formats(iso_date):
    for text in DATE_FORMATS[iso_date]:
        assert parse_values(text) == pytest.approx([compute_fractional_year(iso_date)], abs=1e-9), text


def test_numbers_and_missing_values():
    numbers = parse_values("3", "-1.5", "2,5", "1,234.5", "1e3", "1\u00a0200,5", None, "NA", "n.d.")
    np.testing.assert_equal(numbers, [3, -1.5, 2.5, 1234.5, 1000, 1200.5, np.nan, np.nan, np.nan])
    with pytest.raises(InputError, match="days since 1900, as Excel does, or since 1960"):
        parse_values("36639", name="Date")
    assert parse_values("36639") == [36639]
    timestamps = pd.Series(pd.to_datetime(["2000-04-23", None]))
    np.testing.assert_allclose(parse_numbers(timestamps), [compute_fractional_year("2000-04-23"), np.nan], rtol=1e-12)


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("date", ["199001", "1991", "19920101"], [1990, 1991, 1992]),
        ("date", ["1200 BC", "c. 44 B.C.E.", "100-44 BC", "AD 98", "-0044-01-01"], [-1200, -44, -100, 98, -44]),
        ("date", ["950-1050", "1990-00-00", "1/1/30", "1/1/29"], [950, 1990, 1930, 2029]),
        ("year", ["1998-99", "1999-00", "2001-02"], [1998, 1999, 2001]),
        ("session", ["2001/02", "2002/03"], [2001, 2002]),
        ("month", ["2001-02", "2001-01"], [2001 + 31 / 365, 2001]),
        ("year", ["1990", "9999", "unknown"], [1990, np.nan, np.nan]),
        ("endDate", ["1990", "9999-12-31", "99999999"], [1990, np.nan, np.nan]),
        ("candidate_votes", ["4000", "9999"], [4000, 9999]),
        ("speaking_time", ["4000", "36639"], [4000, 36639]),
        ("population", ["19900423", "20010911"], [19900423, 20010911]),
        ("votes", ["1.200,5", "34.000", "1.000.000"], [1200.5, 34_000, 1_000_000]),
        ("budget", ["1437777769"], [1437777769]),
    ],
)
def test_column_determines_how_values_are_parsed(name, values, expected):
    np.testing.assert_allclose(parse_values(*values, name=name), expected, rtol=1e-12)


@pytest.mark.parametrize("value", ["199013", "2020-13", "5 listopada 2001", "Jan-Mar 1990", "Jan-17", "17-01-20"])
def test_invalid_value_in_a_date_column_raises(value):
    with pytest.raises(InputError, match=f"'{value}' in column 'date'"):
        parse_values(value, name="date")


def test_one_unambiguous_date_resolves_day_month_order():
    assert parse_values("01/02/2024", "13/02/2024")[0] == pytest.approx(compute_fractional_year("2024-02-01"), abs=1e-9)
    assert parse_values("01/02/2024", "02/13/2024")[0] == pytest.approx(compute_fractional_year("2024-01-02"), abs=1e-9)


@pytest.mark.parametrize("value", ["01/02/2024", "1/2/24", "1,234", "spring", "2024-02-30", "Apr 5", "inf"])
def test_ambiguous_or_invalid_value_raises(value):
    with pytest.raises(InputError, match=f"'{value}' in column 'when'"):
        parse_values("1990", value)


DOCUMENTS = pd.DataFrame(
    {
        "year": ["1959", "1960", "1989", "2001", None],
        "Party Name": ["Democratic", "Labour Party", "democratic", "O'Neill's", None],
        "date": ["1959-01-09", "1960-12-31", "2001-09-10", "2001-09-11 08:46", None],
        "score": ["10", "9", "2.0", "-1", "2"],
        "id": ["624530164626534400", "624530164626534401", "3", "4", "5"],
    },
    dtype="str",
)
EXPECTED_ROWS = {
    "year >= 1960": [1, 2, 3],
    "year<1960 or year=2001": [0, 3],
    "party_name == Democratic AND year < 1960": [0],
    'party name = "Labour Party"': [1],
    "`Party Name` == Labour Party & score > 1": [1],
    "partyname in (democratic, O'Neill's)": [0, 2, 3],
    "partyname not in ['Democratic']": [1, 3],
    "partyname != democratic": [1, 3],
    "not (year >= 1960 and year < 2000)": [0, 3],
    "year == 1959 or year == 1960 and score == 2": [0],
    "1960 <= year < 2001": [1, 2],
    "1960 > year": [0],
    "year == 1980s": [2],
    "date >= 2001-09-11": [3],
    "date == 2001-09-11": [3],
    "date <= 1960": [0, 1],
    "date > 1960": [2, 3],
    "date == 2001": [2, 3],
    "score > 9": [0],
    "score == 2": [2, 4],
    "score < -0.5": [3],
    "id == 624530164626534401": [1],
}


@pytest.mark.parametrize("where", EXPECTED_ROWS)
def test_condition_selects_expected_rows(where):
    assert np.flatnonzero(select_rows(DOCUMENTS, where)).tolist() == EXPECTED_ROWS[where]


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("decade > 1", "no column 'decade'; the columns are year, Party Name"),
        ("party name == Democrat", "no document has 'Democrat'.*Labour Party"),
        ("party name > 3", "cannot parse 'Democratic'"),
        ("year > soon", "cannot compare column 'year' with 'soon'"),
        ("party name == NA", "'NA' is a missing value"),
        ("id > 2001-09-11", "the column holds numbers"),
        ("year >", "at its end"),
        ("", "at its end"),
        ("(year > 1", r"expected '\)'"),
        ('year == "1960', "not closed"),
        ("__import__('os').getcwd()", "cannot parse the condition"),
        ("(" * 100 + "year > 1" + ")" * 100, "nested past the limit"),
    ],
)
def test_invalid_condition_raises(where, message):
    with pytest.raises(InputError, match=message):
        select_rows(DOCUMENTS, where)


@pytest.mark.parametrize(
    ("where", "values", "expected_rows"),
    [
        ("date == 2020-03-05", ["2020-03-05", "2020-03-05 09:30:00", "2020-03-06"], [0, 1]),
        ("date == 20200305", ["2020-03-05", "2020-03-05 09:30:00", "2020-03-06"], [0, 1]),
        ("date == 01/02/2024", ["01/02/2024", "02/01/2024"], [0]),
        ("date >= 2000", ["199705", "200106"], [1]),
        ("date <= -44", ["-0044-03-15", "43 BC", "120 BC"], [0, 2]),
        ("year == 2000-01", ["1999-00", "2000-01", "2001-02"], [1]),
        ("year > 2000", ["2001", "9999"], [0]),
        ("party != red", ["Red", "NA", "None", "#N/A"], [2]),
        ("arm == 1", ["1", "1.0", "control"], [0, 1]),
    ],
)
def test_condition_on_one_column(where, values, expected_rows):
    frame = pd.DataFrame({where.split()[0]: values}, dtype="str")
    assert np.flatnonzero(select_rows(frame, where)).tolist() == expected_rows


def test_find_column_ignores_case_and_separators():
    assert {find_column(DOCUMENTS, name) for name in ("party name", " PARTY_NAME", "party-name")} == {"Party Name"}
