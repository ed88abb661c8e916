"""Remove markup, URLs, email addresses, user names and control characters from a paragraph."""

import html
import re
import unicodedata

from wordbreadth.corpus.io.source import ANSI_COLOR_CODE

_BLOCK_TAG_NAMES = (
    "address|article|aside|blockquote|body|br|caption|center|dd|div|dl|dt|figcaption|figure|footer|h[1-6]?|header|"
    "hr|html|li|main|ol|p|pre|section|table|tbody|td|th|thead|tr|ul"
)
_INLINE_TAG_NAMES = "a|abbr|b|big|cite|code|em|font|i|img|mark|q|s|small|span|strike|strong|sub|sup|tt|u|wbr"
# Attributes must have values, so that "a <b and c> d" remains text.
_TAG_TEMPLATE = r"""</?(?:{})(?:\s+[\w:-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+))*\s*/?>"""
_BLOCK_TAG = re.compile(_TAG_TEMPLATE.format(_BLOCK_TAG_NAMES), re.IGNORECASE)
_INLINE_TAG = re.compile(_TAG_TEMPLATE.format(_INLINE_TAG_NAMES) + "|<!--[^<>]*-->", re.IGNORECASE)
_HTML_ENTITY = re.compile(r"&(?:amp;)*(#?\w{2,10}(?=;)|(?:nbsp|quot|amp|lt|gt)(?= ;)) ?;")
_MARKDOWN_LINK = re.compile(r"!?\[([^\[\]]*)\]\((?:https?:|/|www\.)[^\s()]*(?:\([^\s()]*\)[^\s()]*)?\)")
_URL = re.compile(
    r"(?:(?:https?|ftp) ?: ?//|www\.(?=\w)|(?<![\w.-])[\w.-]+\.(?:com|org|net|gov|edu|co|ly)/)"
    r"""[!-;=?-~]*(?:…|(?<![.,;:!?)\]'"]))"""
    r"|www \. [\w-]+ \. \w\w\w?\b\S*",  # in pre-tokenized text
    re.IGNORECASE | re.ASCII,
)
_ADDRESS_SLASH = re.compile(r"/(?:/|(?<=\.\w\w/)|(?<=\.\w\w\w/)|(?<=\b[ur]/)|(?<=\]\(/))")
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+", re.ASCII)
_MENTION = re.compile(r"(?:\b(?:RT|MT|via):? ?|(?<![\w@]))@!?[A-Za-z_\d][\w-]*(?:['’]s\b|:(?= |$))?", re.ASCII)
_REDDIT_NAME = re.compile(r"(?<![\w/])/?[ur]/\w{3,}", re.ASCII)
_TRUNCATED_WORD = re.compile(r"(?<!\S)\S*…$")
_TRUNCATED_URL = re.compile(r"(?<!\S)h(?:t|tt|ttps?:?/?)…$")
_RETWEET = re.compile(r"(?<![\w#])RT (?=\w+:)|^ *RT:? ")
_DETACHED_APOSTROPHE = re.compile(r"([Aa]ujourd|[Qq]uelqu) ?' (?=[hu])")  # in pre-tokenized French
_INVISIBLE_CHARACTER = re.compile("[\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_CONTROL_CHARACTER = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
# Text that was decoded with the wrong encoding, and then saved.
_MOJIBAKE = re.compile("[€‚ƒ\x80-\xbf](?:(?<=â€)|(?<=[ÂÃÐÑã][^€])|(?<=[\x80-\x84\x86-\x9f]))")
# The number or bullet of a paragraph, which a tab separates from its text: "31.", "(a)", "iv)".
LIST_MARKER = re.compile(r" *(?:\(?(?:\d{1,3}(?:\.\d{1,3})*|[A-Za-z]|[ivxIVX]{2,5})[.)]|[-–*•·]) *\t")
_PLACEHOLDERS = ("[deleted]", "[removed]")


def clean_paragraph(paragraph: str) -> list[str]:
    """Return the cleaned paragraph with single spaces, or several paragraphs if block tags divide it."""
    # Here and below, a substring test guards each regular expression, which keeps clean text fast.
    if not paragraph.isascii() and _MOJIBAKE.search(paragraph):
        import ftfy

        paragraph = ftfy.fix_encoding(paragraph)
    if "' " in paragraph and ("ujourd" in paragraph or "uelqu" in paragraph):
        paragraph = _DETACHED_APOSTROPHE.sub(r"\1'", paragraph)
    if "&" in paragraph:
        paragraph = _HTML_ENTITY.sub(lambda match: html.unescape(f"&{match[1]};"), paragraph)
    if "<" in paragraph:
        blocks = _BLOCK_TAG.split(_INLINE_TAG.sub("", paragraph))
        return [_normalize_text(block) for block in blocks]
    return [_normalize_text(paragraph)]


def _normalize_text(text: str) -> str:
    text = text.strip()
    if text.endswith("…"):  # a tweet is truncated, often inside a word or a URL
        truncated_suffix = _TRUNCATED_WORD if text.startswith("RT ") else _TRUNCATED_URL
        text = truncated_suffix.sub("", text)
    if "@" in text or "www" in text or ("/" in text and _ADDRESS_SLASH.search(text)):
        text = _remove_addresses(text)
    if "RT" in text:
        text = _RETWEET.sub("", text)
    if not text.isprintable():
        if marker := LIST_MARKER.match(text):
            text = text[marker.end() :]
        text = ANSI_COLOR_CODE.sub("", text)
        text = _INVISIBLE_CHARACTER.sub("", text)
        text = _CONTROL_CHARACTER.sub(" ", text)
        text = " ".join(text.split())
    elif "  " in text:
        text = " ".join(text.split())
    if text in _PLACEHOLDERS:
        return ""
    return unicodedata.normalize("NFC", text).lstrip("> ").rstrip()


def _remove_addresses(text: str) -> str:
    text = _MARKDOWN_LINK.sub(r"\1", text)
    text = _URL.sub(" ", text)
    if "@" in text:
        text = _EMAIL.sub(" ", text)
        text = _MENTION.sub(" ", text)
    return _REDDIT_NAME.sub(" ", text)
