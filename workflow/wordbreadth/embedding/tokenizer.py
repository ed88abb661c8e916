"""The part of a model's tokenizer that the encoder needs: each token's id and character offsets."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

Span = tuple[int, int]
Encoding = tuple[list[int], list[Span]]  # a sentence's token ids, and their character offsets

_SUBWORD_MARKER = re.compile(r"^##(?=.)|(?<=.)(@@|</w>)$")


@dataclass(frozen=True)
class SpecialTokens:
    """The ids that a model expects before and after a sentence, and the id of its unknown token."""

    prefix_ids: list[int]
    suffix_ids: list[int]
    unknown_id: int | None

    @classmethod
    def from_tokenizer(cls, tokenizer: Any) -> "SpecialTokens":
        """Return the special tokens of a transformers tokenizer."""
        content_ids = tokenizer("a", add_special_tokens=False)["input_ids"]
        input_ids = tokenizer("a")["input_ids"]
        length = len(content_ids)
        start = next(index for index in range(len(input_ids)) if input_ids[index : index + length] == content_ids)
        return cls(input_ids[:start], input_ids[start + length :], tokenizer.unk_token_id)

    @property
    def added_token_count(self) -> int:
        return len(self.prefix_ids) + len(self.suffix_ids)

    def build_input_ids(self, token_ids: list[int]) -> list[int]:
        return self.prefix_ids + token_ids + self.suffix_ids


class Tokenizer:
    special_tokens: SpecialTokens

    def encode_sentences(self, sentences: Sequence[str]) -> Iterator[Encoding]:
        """Yield each sentence's encoding, without special tokens. A literal "[SEP]" is encoded as ordinary text."""
        raise NotImplementedError

    def get_token_id(self, token: str) -> int | None:
        """Return the id of a special or ordinary token, or None if it is not in the vocabulary."""
        raise NotImplementedError


class FastTokenizer(Tokenizer):
    """Wraps a tokenizer of the tokenizers library, which provides offsets."""

    def __init__(self, backend: Any, special_tokens: SpecialTokens) -> None:
        backend.no_truncation()
        backend.no_padding()
        backend.encode_special_tokens = True
        self.backend = backend
        self.special_tokens = special_tokens

    def encode_sentences(self, sentences: Sequence[str]) -> Iterator[Encoding]:
        encodings = self.backend.encode_batch(list(sentences), add_special_tokens=False)
        return ((encoding.ids, encoding.offsets) for encoding in encodings)

    def get_token_id(self, token: str) -> int | None:
        return self.backend.token_to_id(token)


class SlowTokenizer(Tokenizer):
    """Wraps a pure-Python tokenizer, which provides no offsets. A token that cannot be aligned gets (0, 0)."""

    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        self.special_tokens = SpecialTokens.from_tokenizer(tokenizer)

    def encode_sentences(self, sentences: Sequence[str]) -> Iterator[Encoding]:
        return map(self._encode_sentence, sentences)

    def get_token_id(self, token: str) -> int | None:
        return self._tokenizer.get_vocab().get(token)

    def _encode_sentence(self, sentence: str) -> Encoding:
        """Recover the offsets by matching the canonical tokens to the canonical sentence, from left to right."""
        canonical_characters = [_canonicalize_character(character) for character in sentence]
        canonical_sentence = "".join(canonical_characters)
        source_indices = [index for index, characters in enumerate(canonical_characters) for _ in characters]
        tokens = []
        offsets = []
        cursor = 0
        for word, word_tokens in self._tokenize_words(sentence):
            canonical_word = canonicalize_text(word)
            start = canonical_sentence.find(canonical_word, cursor)
            # Punctuation that the tokenizer rewrote must not match the same character many words later.
            is_aligned = start >= 0 and (
                has_alphanumeric(canonical_word) or not has_alphanumeric(canonical_sentence[cursor:start])
            )
            if is_aligned:
                cursor = start + len(canonical_word)
            for token in word_tokens:
                tokens.append(token)
                canonical_token = canonicalize_text(self._get_token_text(token))
                token_start = -1
                if is_aligned and canonical_token:
                    token_start = canonical_sentence.find(canonical_token, start, cursor)
                if token_start < 0:
                    offsets.append((0, 0))
                    continue
                token_end = token_start + len(canonical_token)
                offsets.append((source_indices[token_start], source_indices[token_end - 1] + 1))
                start = token_end
        return self._tokenizer.convert_tokens_to_ids(tokens), offsets

    def _tokenize_words(self, sentence: str) -> list[tuple[str, list[str]]]:
        """Return each word with its tokens. The word's text keeps the alignment correct after an unknown token."""
        tokenizer = self._tokenizer
        if getattr(tokenizer, "do_word_tokenize", False) and getattr(tokenizer, "do_subword_tokenize", False):
            words = tokenizer.word_tokenizer.tokenize(sentence)
            return [(word, tokenizer.subword_tokenizer.tokenize(word)) for word in words]
        tokens = tokenizer.tokenize(sentence, split_special_tokens=True)
        return [(self._get_token_text(token), [token]) for token in tokens]

    def _get_token_text(self, token: str) -> str:
        if token == self._tokenizer.unk_token:
            return ""
        return _SUBWORD_MARKER.sub("", token)


def canonicalize_text(text: str) -> str:
    """Return the form of `text` that is invariant under any normalization or lowercasing by a tokenizer."""
    return "".join(map(_canonicalize_character, text))


@cache
def _canonicalize_character(character: str) -> str:
    decomposed = unicodedata.normalize("NFKD", character).casefold()
    return "".join(part for part in decomposed if not (unicodedata.combining(part) or part.isspace() or part == "▁"))


def has_alphanumeric(text: str) -> bool:
    return any(map(str.isalnum, text))
