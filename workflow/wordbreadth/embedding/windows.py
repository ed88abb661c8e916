"""Tokenize sentences into model inputs, and locate each span's tokens by character offsets."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from wordbreadth.embedding.encodability import EncodabilityChecker
from wordbreadth.embedding.tokenizer import Span, Tokenizer


@dataclass
class Window:
    """One model input, and the token positions to pool for each span index."""

    input_ids: list[int]
    positions_by_span: dict[int, list[int]] = field(default_factory=dict)


class WindowBuilder:
    """Pools the tokens that overlap each span, except the unknown token. A token may belong to several spans."""

    def __init__(self, tokenizer: Tokenizer, max_length: int) -> None:
        self.tokenizer = tokenizer
        self.special_tokens = tokenizer.special_tokens
        self.window_size = max_length - self.special_tokens.added_token_count
        self._checker = EncodabilityChecker(tokenizer)

    def build_windows(self, sentences: Sequence[str], spans: Sequence[Sequence[Span]]) -> Iterator[Window]:
        """Yield the windows. Spans are indexed across all sentences; one that is not encodable is in no window."""
        unknown_id = self.special_tokens.unknown_id
        prefix_length = len(self.special_tokens.prefix_ids)
        encodings = self.tokenizer.encode_sentences(sentences)
        first_span_index = 0
        for sentence, (token_ids, offsets), sentence_spans in zip(sentences, encodings, spans, strict=True):
            token_starts, token_ends = np.array(offsets, np.int64).reshape(-1, 2).T
            is_known = np.array([token_id != unknown_id for token_id in token_ids], bool)
            windows_by_start: dict[int, Window] = {}
            for span_index, (start, end) in enumerate(sentence_spans, first_span_index):
                token_indices = np.flatnonzero((token_starts < end) & (token_ends > start) & is_known).tolist()
                if not token_indices or token_indices[-1] - token_indices[0] >= self.window_size:
                    continue
                if not self._checker.is_encodable(sentence, (start, end), (offsets[index] for index in token_indices)):
                    continue
                window_start = self._choose_window_start(len(token_ids), token_indices[0], token_indices[-1])
                if window_start not in windows_by_start:
                    window_ids = token_ids[window_start : window_start + self.window_size]
                    windows_by_start[window_start] = Window(self.special_tokens.build_input_ids(window_ids))
                positions = [index - window_start + prefix_length for index in token_indices]
                windows_by_start[window_start].positions_by_span[span_index] = positions
            first_span_index += len(sentence_spans)
            yield from windows_by_start.values()

    def _choose_window_start(self, token_count: int, first_index: int, last_index: int) -> int:
        """Return the start of the window that best centers the tokens from `first_index` to `last_index`."""
        # Windows start at multiples of the stride, so that nearby spans share one.
        stride = max(self.window_size // 2, 1)
        centered_start = (first_index + last_index) / 2 - self.window_size / 2
        start = round(centered_start / stride) * stride
        min_start = last_index - self.window_size + 1
        max_start = min(first_index, token_count - self.window_size)
        return max(0, min(max(start, min_start), max_start))
