"""Pooling modes: average the tokens of the word, of its sentence, or of its sentence with the word marked."""

from collections.abc import Iterable, Iterator, Sequence

from wordbreadth.embedding.tokenizer import Span, Tokenizer
from wordbreadth.embedding.windows import Window, WindowBuilder

_START_MARKER = "<t>"
_END_MARKER = "</t>"
_MAX_MARKED_LENGTH = 128  # the input length that XL-LEXEME was trained with


class SentenceWindowBuilder(WindowBuilder):
    """Pools all tokens of the input, including special tokens, as sentence-transformers' mean pooling does."""

    def build_windows(self, sentences: Sequence[str], spans: Sequence[Sequence[Span]]) -> Iterator[Window]:
        for window in super().build_windows(sentences, spans):
            yield _build_fully_pooled_window(window.input_ids, window.positions_by_span)


class MarkedWindowBuilder(WindowBuilder):
    """Builds one input per span, centered on the span between its markers, and pools all its tokens."""

    def __init__(self, tokenizer: Tokenizer, max_length: int) -> None:
        super().__init__(tokenizer, min(max_length, _MAX_MARKED_LENGTH))
        self._start_marker_ids = self._encode_marker(_START_MARKER)
        self._end_marker_ids = self._encode_marker(_END_MARKER)

    def build_windows(self, sentences: Sequence[str], spans: Sequence[Sequence[Span]]) -> Iterator[Window]:
        encodable_indices: list[int] = []
        for window in super().build_windows(sentences, spans):
            encodable_indices.extend(window.positions_by_span)
        uses: list[tuple[str, Span]] = []
        for sentence, sentence_spans in zip(sentences, spans, strict=True):
            uses.extend((sentence, span) for span in sentence_spans)

        for span_index in sorted(encodable_indices):
            sentence, (start, end) = uses[span_index]
            segments = [sentence[:start].rstrip(), sentence[start:end], sentence[end:]]
            left_ids, word_ids, right_ids = (token_ids for token_ids, _ in self.tokenizer.encode_sentences(segments))
            marked_ids = self._start_marker_ids + word_ids + self._end_marker_ids
            context_length = self.window_size - len(marked_ids)
            if context_length < 0:
                continue
            left_length = min(len(left_ids), max(context_length // 2, context_length - len(right_ids)))
            right_length = context_length - left_length
            window_ids = left_ids[len(left_ids) - left_length :] + marked_ids + right_ids[:right_length]
            yield _build_fully_pooled_window(self.special_tokens.build_input_ids(window_ids), [span_index])

    def _encode_marker(self, marker: str) -> list[int]:
        """A model that was trained with `marker` may have one token for it. Other models encode it as text."""
        token_id = self.tokenizer.get_token_id(marker)
        if token_id is not None:
            return [token_id]
        token_ids, _ = next(self.tokenizer.encode_sentences([marker]))
        return token_ids


def _build_fully_pooled_window(input_ids: list[int], span_indices: Iterable[int]) -> Window:
    all_positions = list(range(len(input_ids)))
    return Window(input_ids, dict.fromkeys(span_indices, all_positions))


WINDOW_BUILDERS: dict[str, type[WindowBuilder]] = {
    "word": WindowBuilder,
    "marked": MarkedWindowBuilder,
    "sentence": SentenceWindowBuilder,
}
