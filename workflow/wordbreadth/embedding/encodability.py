"""Check that a model's tokens encode a word without loss. Otherwise its vector would be that of another word."""

import re
import unicodedata
from collections.abc import Iterable

from wordbreadth.embedding.tokenizer import Span, Tokenizer, canonicalize_text, has_alphanumeric

# Combining marks that writers often omit: accents, Hebrew and Arabic points, and variation selectors.
_OPTIONAL_MARK = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0670\ufe00-\ufe0f\U000e0100-\U000e01ef]")
# Cyrillic й, ў and ї, and the vowels that are specific to Vietnamese.
_LETTER_WITH_REQUIRED_MARK = re.compile("[йўїơư\u1ea0-\u1ef9]", re.IGNORECASE)


class EncodabilityChecker:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._is_distinct_by_word: dict[str, bool] = {}

    def is_encodable(self, sentence: str, span: Span, token_offsets: Iterable[Span]) -> bool:
        """Return whether the tokens at `token_offsets` cover every letter of `span` and preserve its required marks."""
        start, end = span
        covered_end = start
        uncovered_text = ""
        for token_start, token_end in token_offsets:
            uncovered_text += sentence[covered_end:token_start]
            covered_end = max(covered_end, token_end)
        uncovered_text += sentence[covered_end:end]
        if uncovered_text and has_alphanumeric(canonicalize_text(uncovered_text)):
            return False
        word = sentence[start:end]
        if word.isascii():
            return True
        if word not in self._is_distinct_by_word:
            self._is_distinct_by_word[word] = self._is_distinct_from_unmarked(word)
        return self._is_distinct_by_word[word]

    def _is_distinct_from_unmarked(self, word: str) -> bool:
        """Return whether `word` has no required marks, or has different token ids without them."""
        composed_word = unicodedata.normalize("NFC", word)
        unmarked_word = "".join(map(_strip_required_marks, composed_word))
        if unmarked_word == composed_word:
            return True
        (token_ids, _), (unmarked_token_ids, _) = self._tokenizer.encode_sentences([word, unmarked_word])
        return token_ids != unmarked_token_ids


def _strip_required_marks(character: str) -> str:
    """Return `character` without its combining marks if any of them is required, and otherwise unchanged."""
    decomposed = unicodedata.normalize("NFD", character)
    marks = [part for part in decomposed if unicodedata.category(part) == "Mn"]
    if _LETTER_WITH_REQUIRED_MARK.match(character) or not all(map(_OPTIONAL_MARK.match, marks)):
        return "".join(part for part in decomposed if part not in marks)
    return character
