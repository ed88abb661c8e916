"""Reject files that must not be read as prose: media, source code, and formats that have no reader."""

import re
from collections.abc import Iterable, Iterator

from wordbreadth.corpus.io.archives import ARCHIVE_EXTENSIONS
from wordbreadth.corpus.io.source import Source
from wordbreadth.corpus.text.cleaning import clean_paragraph

# .pl and .ts are omitted because they are also language codes.
_CODE_EXTENSION = re.compile(
    r"\.(py|pyc|ipynb|r|rmd|qmd|jl|do|sh|bat|ps1|rb|php|js|css|c|h|cpp|java|go|rs|sql|smk|ya?ml|toml|ini|cfg|"
    r"dtd|xsd|xslt?|rng|bib|svg)"
)
_TEXT_EXTENSION = re.compile(r"|\.(txt|text|md|csv|tsv|jsonl?|ndjson|xml|html?|conllu?|vrt|chasen|srt|vtt|sbv|cha)")
_CODE_LINE = re.compile(
    r"#!/|#include\b|(import|package) [\w.]+( as \w+)?;?$|from [\w.]+ import |library\(|(def|function|class) \w+[(:]"
    r"|\s*[\w.$]++ ?(=|<-) ?\S.*[)\]};\d\"']$|\s*[\w.]++\(.*\);?$|.*+(?<=\) \{)|\s*\}[;,]?$"
)
_CODE_REASON = "source code or settings"
_MEDIA_REASONS = {"image": "a picture", "audio": "a sound file", "video": "a video", "font": "a font"}
_CONVERSION_ADVICE = {
    (".doc", ".rtf", ".pages", ".wpd"): "save it as .docx or as plain text",
    (".epub", ".mobi", ".tex", ".pptx", ".ppt", ".eml", ".mbox", ".msg"): (
        "convert it to plain text, for example with pandoc"
    ),
    (".rds", ".sav", ".dta", ".feather", ".arrow", ".numbers"): "export it as CSV",
    (".ass", ".ssa", ".ttml", ".dfxp", ".smi"): "convert these subtitles to .srt or .vtt",
    (".eaf", ".textgrid"): "export the transcript as a table, with the columns `text` and `speaker`",
    (".7z", ".rar"): "extract it first",
}
_CLOSING_TAG = re.compile(r"</[A-Za-z][\w.:-]*>")
# Bracketed parse trees, as in the Penn Treebank.
_PARSE_TREE_LINE = re.compile(r"\s*\((\s*\(|(S|NP|VP|PP|SBAR)\b\S* |[^\s()]+(\s*$| +\(| [^\s()]+( [^\s()]+)?\)\)))")
# The field tags of PubMed, RIS, Web of Science and EndNote.
_BIBLIOGRAPHY_FIELD = re.compile(r"[A-Z][A-Z\d ]{3}- |%[A-Z\d] |(PT|AU|AF|TI|SO|AB|PY|DE|ID|UT|FN|VR) |ER\s*$")
# The lines that news databases add to each article of a download.
_NEWS_EXPORT_LINE = re.compile(
    r"(?P<Nexis>\d+ of \d+ DOCUMENTS?|Dokument \d+ von \d+|(?:LOAD-DATE|Load-Date):\s.*)"
    r"|(?P<Factiva>Do[ck]ument \w{8}\d{8}\w{9})"
    r"|(?P<ProQuest>ProQuest document ID:\s\d+)"
)
_MAX_NEWS_EXPORT_LINE_CHARACTERS = 100


def check_file_type(source: Source) -> None:
    """Raise NoTextError if the file type has no text, and InputError if it has text but is not supported."""
    if _CODE_EXTENSION.fullmatch(source.suffix):
        raise source.make_no_text_error(_CODE_REASON)
    for extensions, advice in _CONVERSION_ADVICE.items():
        if source.suffix in extensions:
            raise source.make_error(f"{source.suffix} files are not supported; {advice}")
    if source.suffix in ARCHIVE_EXTENSIONS:
        raise source.make_error("an archive inside an archive is not supported; extract the outer one first")
    top_level_type = source.media_type.partition("/")[0]
    if top_level_type in _MEDIA_REASONS:
        raise source.make_no_text_error(_MEDIA_REASONS[top_level_type])
    # With a text extension, binary data means a corrupt file, and the reader will report the line.
    if "\0" in source.head[:1000] and not _TEXT_EXTENSION.fullmatch(source.suffix):
        raise source.make_no_text_error("binary data")


def check_plain_text(source: Source) -> None:
    """Raise InputError if a file that matches no other format is not prose either."""
    lines = source.get_first_lines(40)
    if source.suffix in (".xml", ".sgm", ".sgml") or (lines and lines[0].lstrip().startswith("<?xml")):
        raise source.make_error("unknown XML format; set `format` to html to read all of its text")
    if _has_unknown_markup(lines):
        raise source.make_error("unknown markup tags; set `format` to html to read all of its text")
    if _is_parser_output(lines):
        raise source.make_error("parser output is not supported; provide the plain text, or convert it to CoNLL-U")
    if _is_bibliography(lines):
        raise source.make_error(
            "bibliographic records with tagged fields are not supported; export them as a table, and set `text_column`"
        )
    if _is_source_code(lines):
        raise source.make_no_text_error(_CODE_REASON)


def check_news_export(source: Source, paragraphs: Iterable[str]) -> Iterator[str]:
    """Yield `paragraphs`. Raise InputError at one that shows the file to be a download from a news database."""
    for paragraph in paragraphs:
        is_short = len(paragraph) <= _MAX_NEWS_EXPORT_LINE_CHARACTERS
        if is_short and (match := _NEWS_EXPORT_LINE.fullmatch(paragraph.strip())):
            raise source.make_error(
                f"{match.lastgroup} exports are not supported (found {match[0]!r}); convert it to a table with one "
                "article per row and the columns `text` and `date` (for Nexis, R's LexisNexisTools does so), or set "
                "`format` to read it as one document, with its cover page and fields",
                line_number=0,
            )
        yield paragraph


def _has_unknown_markup(lines: list[str]) -> bool:
    """Return whether closing tags remain in several paragraphs after HTML is removed."""
    paragraphs = []
    for line in lines:
        if "</" in line:
            paragraphs += clean_paragraph(line[:1000])
    return sum(1 for paragraph in paragraphs if _CLOSING_TAG.search(paragraph)) > 1


def _is_parser_output(lines: list[str]) -> bool:
    tree_line_count = sum(1 for line in lines if _PARSE_TREE_LINE.match(line))
    return tree_line_count > 0.5 * len(lines) or "EOS" in lines


def _is_bibliography(lines: list[str]) -> bool:
    unindented_lines = [line for line in lines if not line[0].isspace()]
    prefixes = {line[:2] for line in unindented_lines}
    field_count = sum(1 for line in unindented_lines if _BIBLIOGRAPHY_FIELD.match(line))
    return len(prefixes) > 2 and field_count > 0.5 * len(unindented_lines)


def _is_source_code(lines: list[str]) -> bool:
    code_line_count = sum(1 for line in lines if _CODE_LINE.match(line[:200]))
    return len(lines) > 2 and code_line_count > 0.3 * len(lines)
