"""Extract the columns of a text from its TEI header: title, author, genre, date, and those of its speakers."""

import re
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

from wordbreadth.corpus.io.xmlstream import XML_ID, extract_header_columns, extract_text

_HEADER_PATHS = {
    "title": (".//titleStmt/title",),
    "author": (".//titleStmt/author", ".//sourceDesc//author"),
    "genre": (".//textClass//term", ".//textClass/classCode"),
}
_ORIGIN_DATE_PATHS = (
    ".//creation//date",
    ".//origDate",
    ".//correspAction[@type='sent']/date",
    ".//settingDesc//date",
    ".//recording/date",
)
_FIRST_EDITION_PATHS = (".//sourceDesc//*[@type='firstEdition']//date", ".//sourceDesc//date[@type='firstPublication']")
_START_ATTRIBUTES = ("when", "when-iso", "from", "notBefore")
_END_ATTRIBUTES = ("when", "when-iso", "to", "notAfter")
# In a source description, the dates inside these describe a person, a later edition or a download.
_UNRELATED_DATE_TAGS = {"author", "editor", "title", "persName", "respStmt", "availability", "note", "listPerson"}
_UNRELATED_DATE_TYPES = {"digitalSource", "originalSource", "printSource", "access", "accessed", "download"}
_MAX_PUBLICATION_DELAY_YEARS = 10
_YEAR = re.compile(r"^-\d{1,4}|(?<!\d)\d{4}(?!\d)")
_PARTY_ROLES = ("parliamentaryGroup", "politicalParty")  # in ParlaMint's order of precedence


def extract_text_columns(metadata: Element) -> dict[str, str]:
    """Return the columns of one text. The children of `metadata` are its <teiHeader> and <standOff> elements."""
    columns = extract_header_columns(metadata, _HEADER_PATHS)
    date = _find_work_date(metadata)
    if date:
        columns["date"] = date
    elif source_date := _get_first_date(metadata.iterfind(".//sourceDesc//date")):
        columns["source_date"] = source_date
    return columns


def _find_work_date(metadata: Element) -> str:
    """Return the date of the work or sitting, or an empty string if the header only dates an edition."""
    return (
        _find_date(metadata, _ORIGIN_DATE_PATHS)
        or _find_play_date(metadata)
        or _find_date(metadata, _FIRST_EDITION_PATHS)
        or _find_source_date(metadata)
    )


def _find_play_date(metadata: Element) -> str:
    """Return DraCor's normalized date: the first print or premiere, unless the play was written long before."""
    dates = {}
    for event_type in ("written", "print", "premiere"):
        events = metadata.findall(f".//listEvent/event[@type='{event_type}']")
        events += metadata.findall(f".//sourceDesc//date[@type='{event_type}']")
        date = _get_first_date(events, _END_ATTRIBUTES + _START_ATTRIBUTES)
        if _YEAR.search(date):
            dates[event_type] = date
    written_date = dates.pop("written", "")
    if not dates:
        return written_date
    public_date = min(dates.values(), key=_parse_year)
    if written_date and _parse_year(public_date) - _parse_year(written_date) > _MAX_PUBLICATION_DELAY_YEARS:
        return written_date
    return public_date


def _find_source_date(metadata: Element) -> str:
    """Return the date in the source description, if it is unambiguous and not marked as that of an edition."""
    dates: list[str] = []
    for source_description in metadata.iterfind(".//sourceDesc"):
        dates += filter(_YEAR.search, _iterate_source_dates(source_description))
    if len(set(map(_parse_year, dates))) != 1:
        return ""
    # A source cannot be later than the publication of its text, so such a date is that of a download.
    publication_date = _find_date(metadata, ("teiHeader/fileDesc/publicationStmt/date",))
    if _YEAR.search(publication_date) and _parse_year(publication_date) < _parse_year(dates[0]):
        return publication_date
    return dates[0]


def _iterate_source_dates(element: Element) -> Iterator[str]:
    if element.tag in _UNRELATED_DATE_TAGS or element.get("type") in _UNRELATED_DATE_TYPES:
        return
    if element.tag in ("bibl", "biblFull", "monogr") and element.find(".//editor") is not None:
        return
    if element.tag == "date":
        yield _get_first_date([element])
        return
    for child in element:
        yield from _iterate_source_dates(child)


def _find_date(metadata: Element, paths: Iterable[str]) -> str:
    return _get_first_date(element for path in paths for element in metadata.iterfind(path))


def _get_first_date(elements: Iterable[Element], attributes: tuple[str, ...] = _START_ATTRIBUTES) -> str:
    """Return the first date in `elements`, taken from one of `attributes` or else from the text."""
    for element in elements:
        date = _get_first_attribute(element, attributes) or extract_text(element)
        if date:
            return date
    return ""


def _get_first_attribute(element: Element, names: Iterable[str]) -> str:
    return next(filter(None, map(element.get, names)), "")


def _parse_year(date: str) -> int:
    return int(_YEAR.findall(date)[0])


class Participants:
    """The persons and organizations that the headers of a file declare, by xml:id."""

    def __init__(self) -> None:
        self._persons: dict[str, Element] = {}
        self._organizations: dict[str, Element] = {}

    def add_declarations(self, header: Element) -> None:
        for person in header.iterfind(f".//person[@{XML_ID}]"):
            self._persons[person.attrib[XML_ID]] = person
        for organization in header.iterfind(f".//org[@{XML_ID}]"):
            self._organizations[organization.attrib[XML_ID]] = organization

    def get_speaker_columns(self, person_id: str, date: str) -> dict[str, str]:
        """Return the name and gender of a person, and their party on the ISO `date`, under ParlaMint's names."""
        person = self._persons.get(person_id)
        if person is None:
            return {}
        name = person.find("persName")
        sex = person.find("sex")
        affiliations = [element for element in person.iterfind("affiliation") if _is_valid_on(element, date)]
        columns = {
            "speaker_name": "" if name is None else _format_person_name(name),
            "speaker_gender": person.get("sex", "") if sex is None else sex.get("value") or extract_text(sex),
            "speaker_party": self._find_party(affiliations),
            "speaker_affiliation": ";".join(filter(None, ((element.text or "").strip() for element in affiliations))),
        }
        return {column: value for column, value in columns.items() if value}

    def _find_party(self, affiliations: list[Element]) -> str:
        organization_ids = dict.fromkeys(element.get("ref", "").removeprefix("#") for element in affiliations)
        organizations = [self._organizations[key] for key in organization_ids if key in self._organizations]
        for role in _PARTY_ROLES:
            names = [_get_short_name(element) for element in organizations if element.get("role") == role]
            if names:
                return ";".join(names)
        return ""


def _is_valid_on(affiliation: Element, date: str) -> bool:
    """Return whether the period of `affiliation` includes `date`. ISO dates are compared at their common precision."""
    start = _get_first_attribute(affiliation, _START_ATTRIBUTES)
    end = _get_first_attribute(affiliation, _END_ATTRIBUTES)
    if not date[:4].isdecimal():
        return not (start or end)
    return start[: len(date)] <= date[: len(start)] and date[: len(end)] <= end[: len(date)]


def _format_person_name(name: Element) -> str:
    surnames = " ".join(map(extract_text, name.iterfind("surname")))
    forenames = " ".join(map(extract_text, name.iterfind("forename")))
    return f"{surnames}, {forenames}" if surnames and forenames else extract_text(name)


def _get_short_name(organization: Element) -> str:
    paths = ("orgName[@full='abb']", "orgName[@full='init']", "orgName")
    return extract_header_columns(organization, {"name": paths}).get("name", organization.attrib[XML_ID])
