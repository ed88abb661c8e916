"""Detect the encoding of a file, with one call of chardet."""

from typing import NamedTuple

from wordbreadth.config.options import AUTO

# Below this confidence, as on a short file, chardet's first candidate is often another language's code page.
_MIN_CONFIDENCE = 0.3
# ISO 8859-15 ties with Windows-1252 and decodes ½ as œ. Corrupt text matches the others, which have no byte-order mark.
_EXCLUDED_ENCODINGS = ("iso8859-15", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
# Of the Mac encodings, only Mac Roman is tried. On short texts, the others outscore the Windows code pages.
_EXCLUDED_MAC_ENCODINGS = ("mac-cyrillic", "mac-greek", "mac-iceland", "mac-latin2", "mac-turkish")
# If a text's few non-ASCII bytes fit no code page, Mac Roman ties with Windows-1252, which is far more common.
_MAC_ROMAN_WEIGHT = 0.999


class DetectedEncoding(NamedTuple):
    encoding: str = "utf-8"  # also if no encoding matches, so that decoding reports the first invalid byte
    media_type: str = "text/plain"


def detect_encoding(sample: bytes, language: str) -> DetectedEncoding:
    """Return the encoding and media type of `sample`. `language` is AUTO if it is not known yet."""
    if _is_mostly_utf8(sample):
        return DetectedEncoding()
    import chardet
    from chardet.registry import REGISTRY

    candidates = chardet.detect_all(
        sample,
        ignore_threshold=True,
        max_bytes=len(sample),
        encoding_era=chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO | chardet.EncodingEra.LEGACY_MAC,
        exclude_encodings=_EXCLUDED_ENCODINGS + _EXCLUDED_MAC_ENCODINGS,
        prefer_superset=True,
        compat_names=False,
    )
    for candidate in candidates:
        if candidate["encoding"] == "mac-roman":
            candidate["confidence"] *= _MAC_ROMAN_WEIGHT
    candidates.sort(key=lambda candidate: candidate["confidence"], reverse=True)
    if language != AUTO and not any(language in encoding.languages for encoding in REGISTRY.values()):
        language = "en"  # most languages that chardet does not list, such as Catalan, use the English code page
    for candidate in candidates:
        name = candidate["encoding"]
        if not name:
            continue
        if candidate["confidence"] >= _MIN_CONFIDENCE or language == AUTO or language in REGISTRY[name].languages:
            return DetectedEncoding(name)
    return DetectedEncoding(media_type=candidates[0]["mime_type"] or "text/plain")


def _is_mostly_utf8(sample: bytes) -> bool:
    # chardet reports a code page for UTF-8 with one invalid byte. Text in a code page is never mostly valid UTF-8.
    if b"\0" in sample or b"\x1b$" in sample:  # UTF-16, binary data, or ISO-2022
        return False
    text = sample.decode("utf-8", "replace")
    non_ascii_count = len(text) - len(text.encode("ascii", "ignore"))
    return 2 * text.count("\ufffd") <= non_ascii_count
