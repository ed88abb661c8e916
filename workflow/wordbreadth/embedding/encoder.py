"""Embed character spans of sentences as unit vectors."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import embedding_bag

from wordbreadth.embedding.lens import Lens
from wordbreadth.embedding.loading import load_model
from wordbreadth.embedding.models import ModelSpec, get_default_spec, get_lens_path, resolve_model
from wordbreadth.embedding.normalization import normalize_text
from wordbreadth.embedding.packing import PackedBatch
from wordbreadth.embedding.pooling import WINDOW_BUILDERS
from wordbreadth.embedding.precision import resolve_precision
from wordbreadth.embedding.tokenizer import Span
from wordbreadth.embedding.windows import Window
from wordbreadth.errors import InputError
from wordbreadth.hardware import (
    choose_device,
    copy_to_device,
    get_default_batch_tokens,
    map_over_cores,
    use_full_precision,
)

_SENTENCES_PER_CHUNK = 8192


class Encoder:
    """Embed words in context.

    `model` is a Hugging Face Hub name or a local directory; remote code is never run. `layer` indexes transformers'
    `hidden_states`, and later layers are not run. It defaults to the model's recommended layer, or else its last.
    `precision` is float32, which is exact, or bfloat16, float16 or int8, which are faster on some hardware; "auto"
    selects the fastest that is safe for this model on this machine.

    A `lens` (the name of a bundled lens, or a file path) makes the vectors reflect word senses, and ignore case,
    quotation marks and spacing. `pooling` selects the tokens to average: those of the "word", of its "sentence", or
    of the sentence with the word "marked" by <t> and </t>.

    >>> encoder = Encoder("google/bert_uncased_L-2_H-128_A-2", layer=1)
    >>> encoder.embed(["The bank by the bank."], [[(4, 8), (16, 20)]]).shape
    (2, 128)
    """

    def __init__(
        self,
        model: str | os.PathLike[str],
        layer: int | None = None,
        *,
        revision: str | None = None,
        device: str = "auto",
        batch_tokens: int | None = None,
        precision: str = "float32",
        lens: str | os.PathLike[str] | None = None,
        pooling: str = "word",
    ) -> None:
        self.device = choose_device(device)
        self.batch_tokens = batch_tokens or get_default_batch_tokens(self.device)
        lens_name = None if lens is None else os.fspath(lens)
        spec = resolve_model(os.fspath(model), revision, layer, precision, lens_name, pooling)
        self.model = resolve_precision(spec, str(self.device))
        self.layer = self.model.layer

        loaded_model = load_model(self.model, self.device)
        self._forward_pass = loaded_model.forward_pass
        self._hidden_size = loaded_model.hidden_size
        self.dimension = loaded_model.hidden_size
        max_length = loaded_model.max_length

        lens_path = get_lens_path(self.model)
        self._lens = None if lens_path is None else Lens.read(lens_path)
        if self._lens is not None:
            lens_hidden_size = self._lens.weight.shape[0]
            if lens_hidden_size != self._hidden_size:
                raise InputError(
                    f"lens '{lens_name}' was fitted for hidden size {lens_hidden_size}, "
                    f"but model '{model}' has hidden size {self._hidden_size}"
                )
            self.dimension = self._lens.dimension
            max_length = min(max_length, self._lens.context)
        self._window_builder = WINDOW_BUILDERS[pooling](loaded_model.tokenizer, max_length)

    @classmethod
    def from_spec(cls, spec: ModelSpec, device: str = "auto", batch_tokens: int | None = None) -> "Encoder":
        return cls(
            spec.name,
            spec.layer,
            revision=spec.revision,
            device=device,
            batch_tokens=batch_tokens,
            precision=spec.precision,
            lens=spec.lens,
            pooling=spec.pooling,
        )

    def embed(
        self, sentences: Sequence[str], spans: Sequence[Sequence[Span]], *, missing: str = "error"
    ) -> NDArray[np.float32]:
        """Return one unit vector for each (start, end) character span of each sentence, in order.

        A span may cover several words, and includes every token that it overlaps. A span that the model's vocabulary
        cannot fully encode raises `InputError`, or gives a row of NaN if `missing="nan"`.
        """
        if missing not in ("error", "nan"):
            raise InputError(f"missing must be 'error' or 'nan', not {missing!r}")
        vectors = self.embed_layers(sentences, spans, [self.layer], normalize=self._lens is not None)[0]
        if self._lens is not None:
            vectors = self._lens.project_vectors(vectors)
        if missing == "error":
            _check_no_missing_vectors(vectors, sentences, spans)
        return vectors

    def embed_layers(
        self,
        sentences: Sequence[str],
        spans: Sequence[Sequence[Span]],
        layers: Sequence[int],
        *,
        normalize: bool = False,
    ) -> NDArray[np.float32]:
        """Return the unit vectors of several `layers` from one forward pass, as [layer, span, hidden_size].

        No lens is applied, and a span that is not encodable gives a row of NaN. `normalize` applies the text
        normalization that a lens requires.
        """
        sentences, spans = _prepare_inputs(sentences, spans)
        valid_layers = sorted(set(layers) & set(range(self.layer + 1)))
        if list(layers) != valid_layers or not layers:
            raise InputError(f"layers must be strictly increasing and between 0 and {self.layer}, not {layers!r}")
        span_count = sum(map(len, spans))
        vectors = np.full((len(layers), span_count, self._hidden_size), np.nan, np.float32)
        for span_offset, windows in self._generate_window_chunks(sentences, spans, normalize):
            batches = list(self._generate_batches(windows))
            with use_full_precision():
                outputs = map_over_cores(lambda batch: self._embed_with_retry(batch, layers), batches, self.device)
            # The host synchronizes with a GPU only here, so the GPU computes while later batches are packed.
            for batch, output in zip(batches, outputs, strict=True):
                batch_vectors = output.cpu().numpy()
                if not np.isfinite(batch_vectors).all():
                    raise InputError(
                        f"model '{self.model.name}' with precision {self.model.precision} returned "
                        "infinite or NaN values; use precision float32 or bfloat16"
                    )
                vectors[:, _list_span_indices(batch, span_offset)] = batch_vectors
        return vectors

    def is_encodable(self, sentences: Sequence[str], spans: Sequence[Sequence[Span]]) -> NDArray[np.bool_]:
        """Return whether `embed` gives a vector for each span, without running the model."""
        sentences, spans = _prepare_inputs(sentences, spans)
        encodable_mask = np.zeros(sum(map(len, spans)), bool)
        for span_offset, windows in self._generate_window_chunks(sentences, spans, normalize=self._lens is not None):
            encodable_mask[_list_span_indices(windows, span_offset)] = True
        return encodable_mask

    def _generate_window_chunks(
        self, sentences: list[str], spans: list[list[Span]], normalize: bool
    ) -> Iterator[tuple[int, Iterator[Window]]]:
        """For each chunk of sentences, yield the count of spans in earlier chunks, and the chunk's windows."""
        span_offset = 0
        for start in range(0, len(sentences), _SENTENCES_PER_CHUNK):
            chunk_sentences = sentences[start : start + _SENTENCES_PER_CHUNK]
            chunk_spans = spans[start : start + _SENTENCES_PER_CHUNK]
            if normalize:
                for index, sentence in enumerate(chunk_sentences):
                    chunk_sentences[index], chunk_spans[index] = normalize_text(sentence, chunk_spans[index])
            yield span_offset, self._window_builder.build_windows(chunk_sentences, chunk_spans)
            span_offset += sum(map(len, chunk_spans))

    def _generate_batches(self, windows: Iterable[Window]) -> Iterator[list[Window]]:
        """Yield batches of at most `batch_tokens` tokens (or of one longer window), longest windows first."""
        sorted_windows = sorted(windows, key=lambda window: -len(window.input_ids))
        remaining_token_count = _count_tokens(sorted_windows)
        batch: list[Window] = []
        token_count = 0
        for window in sorted_windows:
            # The last batches are smaller, so that all cores finish at the same time.
            max_token_count = min(self.batch_tokens, max(remaining_token_count // 3, self.batch_tokens // 4))
            if batch and token_count + len(window.input_ids) > max_token_count:
                yield batch
                remaining_token_count -= token_count
                batch = []
                token_count = 0
            batch.append(window)
            token_count += len(window.input_ids)
        if batch:
            yield batch

    def _embed_with_retry(self, batch: list[Window], layers: Sequence[int]) -> Tensor:
        """Return `_embed_batch(batch, layers)`. On an out-of-memory error, lower `batch_tokens` and split the batch."""
        token_count = _count_tokens(batch)
        if token_count <= self.batch_tokens or len(batch) == 1:
            try:
                return self._embed_batch(batch, layers)
            except torch.OutOfMemoryError as error:
                if len(batch) == 1:
                    raise InputError(
                        f"device '{self.device}' is out of memory for a single sentence of {token_count} tokens"
                    ) from error
                self.batch_tokens = token_count // 2
        middle = len(batch) // 2
        first_half = self._embed_with_retry(batch[:middle], layers)
        second_half = self._embed_with_retry(batch[middle:], layers)
        return torch.cat([first_half, second_half], 1)

    def _embed_batch(self, batch: list[Window], layers: Sequence[int]) -> Tensor:
        """Return the pooled unit vectors of the batch's spans, as [layer, span, hidden_size]."""
        span_token_indices = []  # for each span, its token indices in the packed batch
        window_offset = 0
        for window in batch:
            for positions in window.positions_by_span.values():
                span_token_indices.append(np.array(positions) + window_offset)
            window_offset += len(window.input_ids)

        # Each requested token is computed once, and each span is one bag of rows of the output.
        output_indices, output_rows = np.unique(np.concatenate(span_token_indices), return_inverse=True)
        span_offsets = np.cumsum([0, *map(len, span_token_indices[:-1])])
        bag_rows = copy_to_device(torch.from_numpy(output_rows), self.device)
        bag_offsets = copy_to_device(torch.from_numpy(span_offsets), self.device)

        packed_batch = PackedBatch.from_sequences([window.input_ids for window in batch], self.device, output_indices)
        span_sums = []
        for hidden_states in self._forward_pass(packed_batch, layers):
            span_sums.append(embedding_bag(bag_rows, hidden_states, bag_offsets, mode="sum"))
        return torch.nn.functional.normalize(torch.stack(span_sums), dim=2)


def default_encoder(language: str, *, precision: str = "auto", **options: Any) -> Encoder:
    """Return the encoder that a run without `models` uses for a corpus in `language`, such as "en" or "ja".

    `options` are `device` and `batch_tokens`, as for `Encoder`.
    """
    return Encoder.from_spec(get_default_spec({language}, precision), **options)


def _count_tokens(windows: Iterable[Window]) -> int:
    return sum(len(window.input_ids) for window in windows)


def _list_span_indices(windows: Iterable[Window], span_offset: int) -> list[int]:
    return [span_offset + span_index for window in windows for span_index in window.positions_by_span]


def _prepare_inputs(sentences: Sequence[str], spans: Sequence[Sequence[Span]]) -> tuple[list[str], list[list[Span]]]:
    """Validate the arguments, and return the sentences that have spans, and their spans."""
    if isinstance(sentences, str):
        raise InputError("sentences must be a list of strings, with a list of (start, end) spans for each, not a str")
    if len(sentences) != len(spans):
        raise InputError(
            f"spans has length {len(spans)}, but sentences has length {len(sentences)}; "
            "expected one list of (start, end) spans for each sentence"
        )
    selected_sentences = []
    selected_spans = []
    for sentence_index, (sentence, sentence_spans) in enumerate(zip(sentences, spans, strict=True)):
        for span in sentence_spans:
            if np.shape(span) != (2,) or not 0 <= span[0] < span[1] <= len(sentence):
                raise InputError(
                    f"spans[{sentence_index}] contains {span!r}; "
                    f"expected a non-empty (start, end) span within sentence {sentence_index}"
                )
        if len(sentence_spans) > 0:
            selected_sentences.append(sentence)
            selected_spans.append(list(sentence_spans))
    return selected_sentences, selected_spans


def _check_no_missing_vectors(
    vectors: NDArray[np.float32], sentences: Sequence[str], spans: Sequence[Sequence[Span]]
) -> None:
    is_missing = np.isnan(vectors[:, 0])
    if not is_missing.any():
        return
    indexed_spans = [(index, span) for index, sentence_spans in enumerate(spans) for span in sentence_spans]
    sentence_index, (start, end) = indexed_spans[is_missing.argmax()]
    span_text = list(sentences)[sentence_index][start:end]
    raise InputError(
        f"the model cannot encode {span_text[:40]!r} in sentence {sentence_index}; "
        "pass missing='nan' to get a row of NaN for such spans"
    )
