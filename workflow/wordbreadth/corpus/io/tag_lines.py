"""Parse structural lines such as <text id="a"> in vertical and similar files, which are seldom valid XML."""

import html
import re
from typing import NamedTuple

DOCUMENT_TAGS = ("doc", "text", "document", "article", "file")

_TAG_LINE = re.compile(r"\s*<(/?)([A-Za-z_][\w.:-]*)(\s.*?)?(/?)>\s*")
_ATTRIBUTE = re.compile(r"""(?<![\w.:-])([\w.:-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")


class Tag(NamedTuple):
    name: str
    attributes: dict[str, str]
    is_opening: bool
    is_closing: bool


def parse_tag(line: str) -> Tag | None:
    """Return the tag that `line` consists of, without its empty attributes, or None if it is not a tag."""
    match = _TAG_LINE.fullmatch(line)
    if not match:
        return None
    leading_slash, name, attribute_text, trailing_slash = match.groups()
    attributes = {}
    for key, double_quoted, single_quoted, unquoted in _ATTRIBUTE.findall(attribute_text or ""):
        attributes[key] = html.unescape(double_quoted or single_quoted or unquoted).strip()
    attributes = {key: value for key, value in attributes.items() if value}
    is_opening = not (leading_slash or trailing_slash)
    return Tag(name.lower(), attributes, is_opening, is_closing=bool(leading_slash))
