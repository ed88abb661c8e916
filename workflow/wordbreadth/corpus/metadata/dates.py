"""Parse numbers and dates in the formats that people and spreadsheets write. A date becomes a fractional year."""

import calendar
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import cache, lru_cache
from typing import NamedTuple

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)
_COMMA_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_POINT_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+")
_SPACE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}( \d{3})+([.,]\d+)?")
_DECIMAL_COMMA = re.compile(r"[-+]?(\d+|[1-9]\d{0,2}(\.\d{3})+),\d+")
_TIME_OF_DAY = re.compile(
    r"(?:T|\s+|^|(?<=\d{4}):)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?\s*([ap]\.?m\b\.?)?"
    r"\s*(?:(?:Z|UTC|M(?:ES?Z|SK)|(?!OCT|SEPT)[A-Z]{1,4}T)\b)?\s*(?:[-+]\d\d?(?::?\d\d)?)?"  # a zone, an offset
    r"\s*(?:\([\w ]+\)|\[?[A-Z]+/[\w/]+\]?)?",  # (CET), Europe/Berlin
    re.IGNORECASE,
)
_YEAR = re.compile(r"(?:ca?\.? ?|circa |~)?\[?(-?\d{3,4})\??\]?年?")
_YEAR_WITH_ERA = re.compile(
    r"(?:ca?\.? ?|circa |~)?(?:A\.?D\.? ?(?P<ad>\d{1,4})|(?P<first>\d{1,4})(?: ?[-–] ?(?P<last>\d{1,4}))? ?"
    r"(?:(?P<bc>B\.?C\.?(?:E\.?)?|v\. ?Chr\.|av\. ?J\.-C\.)|A\.?D\.?|C\.?E\.?|n\. ?Chr\.))",
    re.IGNORECASE,
)
_DECADE = re.compile(r"(?:the )?(\d{3}0)(?:['’]?s|年代|er|-е)", re.IGNORECASE)
_YEAR_RANGE = re.compile(r"(\d{3,4}) ?[-–/~] ?(\d{2,4})")
_QUARTER = re.compile(r"(?=.*?(\d{4}))(?:\d{4}[- ]?Q([1-4])|Q([1-4])[- ]?\d{4})", re.IGNORECASE)
_YEAR_FIRST_DATE = re.compile(r"(-?\d{4}) ?[-/._年년m] ?(\d{1,2})(?:[月월]|(?: ?[-/._月월] ?(\d{1,2})[日일.]?))?")
_YEAR_LAST_DATE = re.compile(r"(\d{1,2})([-/.]) ?(?:(\d{1,2})\2 ?)?(\d{4}|(?(3)(?<!-)\d\d|(?!)))(?!\d)")
_COMPACT_DATE_FORMATS = {6: "%Y%m", 8: "%Y%m%d", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}  # by digit count
_JAPANESE_ERA_OFFSETS = {"明治": 1867, "大正": 1911, "昭和": 1925, "平成": 1988, "令和": 2018}
_JAPANESE_ERA_YEAR = re.compile(f"({'|'.join(_JAPANESE_ERA_OFFSETS)})(\\d+|元)(?=年)")
_MONTH_NAME_LOCALES = (
    "en en_GB af bg ca cs cy da de de_AT el es et eu fi fr gl hr hu id is it lt lv nb nl pl pt ro ru sk sl sr sr_Latn "
    "sv tr uk"
)
_UNIX_EPOCH = datetime(1970, 1, 1)
_SECONDS_PER_DAY = 86_400
MAX_YEAR = 3000


class Interval(NamedTuple):
    """A half-open interval: the year 1990 is (1990, 1991). For a number or an instant, `start` equals `end`."""

    start: float
    end: float


class Conventions(NamedTuple):
    """What the values of a column show about notations that are ambiguous in a single value."""

    day_first: bool | None = None  # 01/02/2024 is in February; None if that is unknown
    has_year_ranges: bool = False  # 2001-02 is two years, not a month
    has_decimal_commas: bool = False  # 34.000 is thirty-four thousand


def parse_number(text: str, has_decimal_commas: bool = False) -> float | None:
    """Return the number in `text`, or None. Raise ValueError for 1,234, which differs between English and German."""
    if has_decimal_commas and _POINT_THOUSANDS.fullmatch(text):
        return float(text.replace(".", ""))
    if _NUMBER.fullmatch(text):
        return float(text)
    if _SPACE_THOUSANDS.fullmatch(text):
        return float(text.replace(" ", "").replace(",", "."))
    if _COMMA_THOUSANDS.fullmatch(text):
        if text.count(",") == 1 and "." not in text:
            raise ValueError("the comma may be a thousands or a decimal separator; write the number without it")
        return float(text.replace(",", ""))
    if _DECIMAL_COMMA.fullmatch(text):
        return float(text.replace(".", "").replace(",", "."))
    return None


def normalize_text(text: str) -> str:
    """Return `text` in NFKC form, without a leading apostrophe, and with Japanese era years as Gregorian years."""
    text = unicodedata.normalize("NFKC", text).replace("−", "-").strip().lstrip("'")
    if text.isascii():
        return text
    return _JAPANESE_ERA_YEAR.sub(_convert_era_year, text)


def _convert_era_year(match: re.Match[str]) -> str:
    era, year = match.groups()
    return str(_JAPANESE_ERA_OFFSETS[era] + int(year.replace("元", "1")))


def infer_conventions(texts: Sequence[str]) -> Conventions:
    has_decimal_commas = any(_DECIMAL_COMMA.fullmatch(text) and not _COMMA_THOUSANDS.fullmatch(text) for text in texts)
    return Conventions(_infer_day_first(texts), _has_year_ranges(texts), has_decimal_commas)


def _infer_day_first(texts: Sequence[str]) -> bool | None:
    has_day_first = False
    has_month_first = False
    for match in map(_YEAR_LAST_DATE.match, texts):
        if not match or not match[3]:
            continue
        first_field, separator, second_field, _ = match.groups()
        if int(first_field) > 12 or separator == ".":
            has_day_first = True
        if int(second_field) > 12:
            has_month_first = True
    if has_day_first == has_month_first:
        return None
    return has_day_first


def _has_year_ranges(texts: Sequence[str]) -> bool:
    """Return whether a value such as 1999-00 cannot be a month, or several values are all consecutive years."""
    fields = [(int(match[1]), int(match[2])) for match in map(_YEAR_RANGE.fullmatch, texts) if match]
    if any(not 1 <= last <= 12 for _, last in fields):
        return True
    return len(fields) > 1 and all(last == (first + 1) % 100 for first, last in fields)


def is_year_range(text: str, conventions: Conventions) -> bool:
    return _YEAR_RANGE.fullmatch(text) is not None and (conventions.has_year_ranges or _has_year_ranges([text]))


def parse_date(text: str, conventions: Conventions) -> Interval:
    """Return the interval that a date or timestamp denotes, ignoring its time zone. Raise ValueError if invalid."""
    time_match = _TIME_OF_DAY.search(text)
    if not time_match:
        return _parse_period(text, conventions)
    hours, minutes, seconds = (int(field or 0) for field in time_match.groups()[:3])
    meridiem = time_match[4]
    if meridiem:
        hours %= 12
        if meridiem[0] in "pP":
            hours += 12
    date_text = f"{text[: time_match.start()]} {text[time_match.end() :]}".strip(" ,")
    return _add_time_of_day(_parse_period(date_text, conventions), hours, minutes, seconds)


def convert_number_to_date(number: float) -> Interval:
    """Return the interval of a number in a date column: a year, YYYYMM[DD] or a Unix time."""
    if abs(number) < MAX_YEAR:
        return Interval(number, number + 1 if number.is_integer() else number)
    if 0 < number < 80_000:
        raise ValueError("it may count days since 1900, as Excel does, or since 1960 or 1970; export dates as text")
    digits = f"{number:.0f}"
    with suppress(KeyError, ValueError):
        timestamp = datetime.strptime(digits, _COMPACT_DATE_FORMATS[len(digits)])
        is_exact = timestamp.strftime(_COMPACT_DATE_FORMATS[len(digits)]) == digits
        if is_exact and timestamp.year < MAX_YEAR:
            if len(digits) == 6:
                return _get_month_interval(timestamp.year, timestamp.month)
            return _get_day_interval(*timestamp.timetuple()[:3]) if len(digits) == 8 else _get_instant(timestamp)
    for ticks_per_second in (1, 1e3, 1e6, 1e9):
        if 1e8 <= number / ticks_per_second < 4.2e9:
            return _get_instant(_UNIX_EPOCH + timedelta(seconds=number / ticks_per_second))
    raise ValueError("it is not a year, YYYYMM, YYYYMMDD or a Unix time")


def _get_instant(timestamp: datetime) -> Interval:
    day = _get_day_interval(timestamp.year, timestamp.month, timestamp.day)
    return _add_time_of_day(day, timestamp.hour, timestamp.minute, timestamp.second)


def _add_time_of_day(day: Interval, hours: int, minutes: int, seconds: int) -> Interval:
    total_seconds = 3600 * hours + 60 * minutes + seconds
    instant = day.start + (day.end - day.start) * total_seconds / _SECONDS_PER_DAY
    return Interval(instant, instant)


@lru_cache(maxsize=1 << 16)
def _parse_period(text: str, conventions: Conventions) -> Interval:
    """Return the interval of a year, decade, range of years, quarter, month or day."""
    if match := _YEAR.fullmatch(text):
        year = int(match[1])
        return Interval(year, year + 1)
    if match := _YEAR_WITH_ERA.fullmatch(text):
        sign = -1 if match["bc"] else 1
        year = int(match["ad"] or match["first"])
        return _get_year_interval(sign * year, sign * int(match["last"] or year))
    if match := _DECADE.fullmatch(text):
        year = int(match[1])
        return Interval(year, year + 10)
    if is_year_range(text, conventions):
        return _parse_year_range(text)
    if match := _QUARTER.fullmatch(text):
        quarter = int(match[2] or match[3])
        return _get_month_interval(int(match[1]), 3 * quarter - 2, month_count=3)
    if match := _YEAR_FIRST_DATE.fullmatch(text):
        year, month, day = (int(field or 0) for field in match.groups())
        if day:
            return _get_day_interval(year, month, day)
        return _get_month_interval(year, month) if month else Interval(year, year + 1)  # 1990-00-00 is a year
    if match := _YEAR_LAST_DATE.fullmatch(text):
        first_field, second_field, year = int(match[1]), int(match[3] or 0), _expand_year(match[4])
        if not second_field:
            return _get_month_interval(year, first_field)
        if conventions.day_first is None and first_field != second_field:
            raise ValueError("the order of day and month is ambiguous; write dates as 2024-02-01")
        if conventions.day_first:
            return _get_day_interval(year, second_field, first_field)
        return _get_day_interval(year, first_field, second_field)
    return _parse_date_with_month_name(text)


def _parse_year_range(text: str) -> Interval:
    first_digits, last_digits = re.findall(r"\d+", text)
    first_year, last_year = int(first_digits), int(last_digits)
    if len(last_digits) == 2:
        last_year += first_year // 100 * 100
        if first_year - last_year > 50:  # 1999-00
            last_year += 100
    return _get_year_interval(first_year, last_year)


def _expand_year(digits: str) -> int:
    """Return the year of four digits or, as in Excel, of two: 30 is 1930, and 29 is 2029."""
    if len(digits) > 2:
        return int(digits)
    return 1930 + (int(digits) - 30) % 100


def _parse_date_with_month_name(text: str) -> Interval:
    """Parse a month's name with a year and an optional day. Other words, such as a weekday, are ignored."""
    numbers = re.findall(r"\d+", text)
    numbers.sort(key=lambda digits: len(digits) > 2)  # the year last
    has_year = bool(numbers) and len(numbers[-1]) in ((3, 4) if len(numbers) == 1 else (2, 3, 4))
    months_by_name = _load_month_names()
    months = {month for word in _split_words(text) for month in months_by_name.get(word, ())}
    if len(months) != 1 or not has_year or len(numbers) > 2 or re.search(r"\bB\.?C", text):
        raise ValueError("it is neither a number nor a date; write dates as 2024-02-01")
    year = _expand_year(numbers[-1])
    if len(numbers) == 1:
        return _get_month_interval(year, months.pop())
    return _get_day_interval(year, months.pop(), int(numbers[0]))


def _split_words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]{3,}", text.casefold())


@cache
def _load_month_names() -> dict[str, set[int]]:
    """Return the months that each full or abbreviated name denotes, from ICU's locale data."""
    from icu4py.messageformat import MessageFormat

    months_by_name = defaultdict(set)
    for locale in _MONTH_NAME_LOCALES.split():
        message_format = MessageFormat("{date,date,MMMM MMM LLLL LLL}", locale)
        for month in range(1, 13):
            for name in _split_words(message_format.format({"date": datetime(2001, month, 15)})):
                months_by_name[name].add(month)
    return dict(months_by_name)


def _get_year_interval(first_year: int, last_year: int) -> Interval:
    if last_year < first_year:
        raise ValueError("as a range of years, it ends before it starts")
    return Interval(first_year, last_year + 1)


@lru_cache(maxsize=1 << 16)
def _get_day_interval(year: int, month: int, day: int) -> Interval:
    cycle_year = 2000 + year % 400  # has the same calendar; `date` has no years before 1
    day_index = (date(cycle_year, month, day) - date(cycle_year, 1, 1)).days
    days_in_year = 366 if calendar.isleap(year) else 365
    return Interval(year + day_index / days_in_year, year + (day_index + 1) / days_in_year)


def _get_month_interval(year: int, month: int, month_count: int = 1) -> Interval:
    start = _get_day_interval(year, month, 1).start
    last_month = month + month_count - 1
    _, last_day = calendar.monthrange(year, last_month)
    return Interval(start, _get_day_interval(year, last_month, last_day).end)
