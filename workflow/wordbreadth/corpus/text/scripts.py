"""The writing systems of languages."""

import re

from wordbreadth.config.options import AUTO

UNSPACED_LANGUAGES = frozenset({"ja", "zh", "yue", "lzh", "th", "lo", "km", "my"})

_UNSPACED_SCRIPT_RANGES = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_OTHER_NON_LATIN_RANGES = "\u0370-\u0dff\u10a0-\u137f\uac00-\ud7af"
_LATIN_SCRIPT_LANGUAGES = {
    "ca", "cs", "da", "de", "en", "es", "et", "fi", "fr", "hr", "hu", "id", "is", "it", "lt",
    "lv", "nb", "nl", "nn", "no", "pl", "pt", "ro", "sk", "sl", "sv", "sw", "tr", "vi",
}  # fmt: skip


def compile_foreign_script_pattern(language: str) -> re.Pattern[str] | None:
    """Return a pattern for runs of letters that `language` is never written in, or None if none are known."""
    if language in (AUTO, "ko") or language in UNSPACED_LANGUAGES:
        return None
    ranges = _UNSPACED_SCRIPT_RANGES
    if language in _LATIN_SCRIPT_LANGUAGES:
        ranges += _OTHER_NON_LATIN_RANGES
    return re.compile(f"[{ranges}]+")


def is_foreign_script(text: str, language: str) -> bool:
    """Return whether most of `text` is in letters that `language` is never written in."""
    pattern = compile_foreign_script_pattern(language)
    return pattern is not None and len(pattern.sub("", text)) < len(text) / 2
