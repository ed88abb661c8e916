"""Recognize wordbreadth's outputs by their first bytes, wherever they were saved and under any name."""

import re
from pathlib import Path

PREFIX_BYTES = 4096
# In a table, [\t,;] also matches the file after a spreadsheet has saved it again.
_SIGNATURES = (
    # a page
    rb'<!doctype html>\s+<html lang="en">\s+<head>\s.*\s<style>\s+/\* [^*]* \*/\s+\.wordbreadth \{',
    # uses
    rb"document[\t,;]left[\t,;]word[\t,;]right[\t,;\r\n]",
    # the table of a comparison or a trend, and that of a scan
    rb"(term[\t,;])?(group|period)[\t,;]spread[\t,;]spread_low[\t,;]spread_high[\t,;]",
    rb"word[\t,;]verdict[\t,;]effect[\t,;]effect_low[\t,;]effect_high[\t,;]",
    # a usage graph, whose members are not compressed, and one without members
    rb"PK\x03\x04.{26}data/[^/]*/uses\.csvlemma\tpos\tdate\tgrouping\tidentifier\tdescription\tcontext\t",
    rb"PK\x05\x06\x00{18}\Z",
    # --json of a comparison or a trend, a scan, `check` and `uses`
    rb'\{"x": "[^\n]*", "y": "[^\n]*", "limited_to": ',
    rb'\{"words": \[\{"word": "[^\n]*", "effect": [^,]*, "effect_low": ',
    rb'\{"documents": \d+, "sentences": \d+, "words": \d+, "language": ',
    rb'\{"term": "[^\n]*", "count": \d+, "forms": \{',
)
_OUTPUT_PATTERN = re.compile(b"|".join(_SIGNATURES), re.DOTALL)
_UTF8_BOM = b"\xef\xbb\xbf"


def is_output_file(path: Path) -> bool:
    """Return whether a regular file is a page, table, list of uses, usage graph or JSON result of wordbreadth's."""
    with path.open("rb", buffering=0) as stream:
        return has_output_signature(stream.read(PREFIX_BYTES))


def has_output_signature(prefix: bytes) -> bool:
    """`prefix` is a file's first `PREFIX_BYTES` bytes."""
    return _OUTPUT_PATTERN.match(prefix.removeprefix(_UTF8_BOM)) is not None
