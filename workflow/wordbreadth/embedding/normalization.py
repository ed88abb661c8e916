"""Map texts that differ only in case, quotation marks or spacing to one normal form."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cache
from itertools import accumulate

from wordbreadth.embedding.tokenizer import Span

_PUNCTUATION_TABLE = str.maketrans(
    dict.fromkeys('"“”„‟«»‹›″「」『』〝〞〟', " ")
    | dict.fromkeys("`´‘’‚‛′ʼ", "'")
    | dict.fromkeys("‐‑–−", "-")
    | dict.fromkeys("—―", "--")
    | dict.fromkeys("\u00ad\u200b\ufeff")
)
_UNSPACED_SCRIPTS = "\u3001-\u30ff\u3400-\u9fff"  # Chinese and Japanese
# Applied in order. A rule may add or remove only characters that `_count_preserved_code_points` ignores.
_SPACING_RULES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"''+", " "),
        (r"\s+", " "),
        (r"(?<=\w) ?n ?' ?t\b", "n't"),
        (r"(?<=\w) ?' ?(s|re|ve|ll|d|m)\b", r"'\1"),
        (r"(?<![\w'])([cdjlmnst]|qu) ?' ?(?=\w)", r"\1'"),
        (r"(?<!\w)'|'(?!\w)", " "),
        (r"\b(can(?= not\b)|gon(?= na\b)|wan(?= na\b)|got(?= ta\b)) ", r"\1"),
        (r"[^\w\s'\u0300-\u1fff\u200c\u200d\u3099\u309a]|[،؛؟।]", r" \g<0> "),
        (r" +", " "),
        (r" ?- (?:- ?)+", " -- "),
        (r"(?<!-) - (?!-)", "-"),
        (r" (?=[.,;:!?%)\]}،؛؟।])|(?<=[$£#]) |(?<=\d [.,:]) (?=\d)", ""),
        (rf" (?=[{_UNSPACED_SCRIPTS}])|(?<=[{_UNSPACED_SCRIPTS}]) ", ""),
    ]
]


def normalize_text(text: str, spans: Sequence[Span]) -> tuple[str, list[Span]]:
    """Return `text` in lowercase, without quotation marks and with normalized spacing, and `spans` mapped to it.

    A span that contains only removed characters becomes (0, 0).

    >>> normalize_text("They do n't `` Bank '' here .", [(15, 19)])
    (" they don't bank here.", [(12, 16)])
    """
    normalized_text = _fold_text(text)
    for pattern, replacement in _SPACING_RULES:
        normalized_text = pattern.sub(replacement, normalized_text)
    # Byte-level tokenizers encode a word differently if no space precedes it.
    normalized_text = " " + normalized_text.strip()

    # Preserved code points keep their order, so an offset is identified by the count of those before it.
    original_counts = _accumulate_preserved_counts(text)
    normalized_counts = _accumulate_preserved_counts(normalized_text)
    normalized_spans = []
    for start, end in spans:
        if original_counts[start] < original_counts[end]:
            normalized_start = bisect_right(normalized_counts, original_counts[start]) - 1
            normalized_end = bisect_left(normalized_counts, original_counts[end])
            normalized_spans.append((normalized_start, normalized_end))
        else:
            normalized_spans.append((0, 0))
    return normalized_text, normalized_spans


def _fold_text(text: str) -> str:
    text = unicodedata.normalize("NFKC", text.translate(_PUNCTUATION_TABLE))
    text = text.upper().lower()  # via uppercase, so that ß matches SS, and Turkish ı and İ match I and i
    text = text.translate(_PUNCTUATION_TABLE).replace("i\u0307", "i")
    return unicodedata.normalize("NFC", text)


def _accumulate_preserved_counts(text: str) -> list[int]:
    """Return the count of preserved code points before each offset in `text`, including its end."""
    return list(accumulate(map(_count_preserved_code_points, text), initial=0))


@cache
def _count_preserved_code_points(character: str) -> int:
    """Return how many code points of `character` normalization preserves, independent of Unicode composition."""
    decomposed = unicodedata.normalize("NFKD", _fold_text(character))
    return len(re.sub(r"[\s'\-\u0307]", "", decomposed))
