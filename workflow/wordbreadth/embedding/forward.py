"""Native forward passes of BERT, RoBERTa and ModernBERT over packed batches.

They run directly on a checkpoint's tensors, so every linear layer can use the fastest kernel at any precision, and
the last layer computes only the requested tokens. Hidden states have the shape [token_count, hidden_size].
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, Protocol

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

from wordbreadth.embedding.layers import LayerFactory, LayerNorm
from wordbreadth.embedding.packing import PackedBatch

ModelConfig = Mapping[str, Any]  # a transformers config, including its default values

_ALL_TOKENS = slice(None)
_BERT_MODEL_TYPES = ("bert", "roberta", "xlm-roberta", "camembert")


class TransformerLayer(Protocol):
    def __call__(self, hidden_states: Tensor, batch: PackedBatch, output_indices: Tensor | slice) -> Tensor:
        """Return the next hidden states of the tokens at `output_indices`."""


class NativeModel:
    """The embeddings and the first `layer_count` layers of a model, as a `ForwardPass`."""

    layers: Sequence[TransformerLayer]

    def __init__(self, config: ModelConfig, layer_count: int, factory: LayerFactory) -> None:
        raise NotImplementedError

    def embed_tokens(self, batch: PackedBatch) -> Tensor:
        raise NotImplementedError

    def __call__(self, batch: PackedBatch, layers: Collection[int]) -> Iterator[Tensor]:
        last_layer = max(layers)
        hidden_states = self.embed_tokens(batch)
        if 0 in layers:
            yield hidden_states[batch.output_indices]
        for layer, layer_module in enumerate(self.layers[:last_layer], start=1):
            if layer == last_layer:
                yield layer_module(hidden_states, batch, batch.output_indices)
                return
            hidden_states = layer_module(hidden_states, batch, _ALL_TOKENS)
            if layer in layers:
                yield hidden_states[batch.output_indices]


def get_native_model_class(config: ModelConfig) -> type[NativeModel] | None:
    """Return the implementation of this architecture, if any. Callers must verify its output against transformers."""
    if config["model_type"] in _BERT_MODEL_TYPES and config["hidden_act"] == "gelu":
        return _BertModel
    if config["model_type"] == "modernbert" and config["hidden_activation"] == "gelu":
        # Other RoPE types differ only for long inputs, so the verification would not detect them.
        rope_types = {config["rope_parameters"][layer_type]["rope_type"] for layer_type in config["layer_types"]}
        if rope_types == {"default"}:
            return _ModernBertModel
    return None


class _BertModel(NativeModel):
    def __init__(self, config: ModelConfig, layer_count: int, factory: LayerFactory) -> None:
        position_offset = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
        self.word_embeddings = factory.load_tensor("embeddings.word_embeddings.weight")
        self.position_embeddings = factory.load_tensor("embeddings.position_embeddings.weight")[position_offset:]
        self.token_type_embedding = factory.load_tensor("embeddings.token_type_embeddings.weight")[0]
        self.embedding_norm = factory.build_layer_norm("embeddings.LayerNorm", config["layer_norm_eps"])
        self.layers = [_BertLayer(config, layer_index, factory) for layer_index in range(layer_count)]

    def embed_tokens(self, batch: PackedBatch) -> Tensor:
        embeddings = self.word_embeddings[batch.input_ids]
        embeddings += self.token_type_embedding
        embeddings += self.position_embeddings[batch.position_ids]
        return self.embedding_norm(embeddings)


class _BertLayer:
    def __init__(self, config: ModelConfig, layer_index: int, factory: LayerFactory) -> None:
        prefix = f"encoder.layer.{layer_index}"
        eps = config["layer_norm_eps"]
        self.head_count = config["num_attention_heads"]
        self.qkv_projection = factory.build_linear_layer(
            f"{prefix}.attention.self.query", f"{prefix}.attention.self.key", f"{prefix}.attention.self.value"
        )
        self.output_projection = factory.build_linear_layer(f"{prefix}.attention.output.dense")
        self.attention_norm = factory.build_layer_norm(f"{prefix}.attention.output.LayerNorm", eps)
        self.ffn_up = factory.build_linear_layer(f"{prefix}.intermediate.dense")
        self.ffn_down = factory.build_linear_layer(f"{prefix}.output.dense")
        self.ffn_norm = factory.build_layer_norm(f"{prefix}.output.LayerNorm", eps)

    def __call__(self, hidden_states: Tensor, batch: PackedBatch, output_indices: Tensor | slice) -> Tensor:
        residual = hidden_states[output_indices]
        hidden_states = self._apply_attention(hidden_states, batch, output_indices)
        hidden_states += residual
        hidden_states = self.attention_norm(hidden_states)

        residual = hidden_states
        hidden_states = self._apply_feed_forward(hidden_states)
        hidden_states += residual
        return self.ffn_norm(hidden_states)

    def _apply_attention(self, hidden_states: Tensor, batch: PackedBatch, output_indices: Tensor | slice) -> Tensor:
        qkv = self.qkv_projection(hidden_states).unflatten(1, (3, self.head_count, -1))
        query, key, value = qkv.unbind(1)
        attention_output = _compute_attention(batch, query, key, value)
        return self.output_projection(attention_output[output_indices], overwrite_inputs=True)

    def _apply_feed_forward(self, hidden_states: Tensor) -> Tensor:
        intermediate_states = self.ffn_up(hidden_states)
        torch.ops.aten.gelu_(intermediate_states)
        return self.ffn_down(intermediate_states, overwrite_inputs=True)


class _ModernBertModel(NativeModel):
    def __init__(self, config: ModelConfig, layer_count: int, factory: LayerFactory) -> None:
        self.word_embeddings = factory.load_tensor("embeddings.tok_embeddings.weight")
        self.embedding_norm = factory.build_layer_norm("embeddings.norm", config["norm_eps"])
        final_norm = factory.build_layer_norm("final_norm", config["norm_eps"])
        rotary_embeddings = {
            layer_type: _compute_rotary_embedding(config, layer_type).to(factory.device)
            for layer_type in set(config["layer_types"])
        }
        layers = []
        for layer_index, layer_type in enumerate(config["layer_types"][:layer_count]):
            output_norm = final_norm if layer_index == config["num_hidden_layers"] - 1 else None
            layers.append(_ModernBertLayer(config, layer_index, factory, rotary_embeddings[layer_type], output_norm))
        self.layers = layers

    def embed_tokens(self, batch: PackedBatch) -> Tensor:
        return self.embedding_norm(self.word_embeddings[batch.input_ids])


class _ModernBertLayer:
    def __init__(
        self,
        config: ModelConfig,
        layer_index: int,
        factory: LayerFactory,
        rotary_embedding: Tensor,
        output_norm: LayerNorm | None,
    ) -> None:
        prefix = f"layers.{layer_index}"
        eps = config["norm_eps"]
        self.head_count = config["num_attention_heads"]
        self.rotary_embedding = rotary_embedding
        self.window_size = None
        if config["layer_types"][layer_index] == "sliding_attention":
            self.window_size = config["local_attention"] // 2
        self.attention_norm = None
        if layer_index > 0:
            self.attention_norm = factory.build_layer_norm(f"{prefix}.attn_norm", eps)
        qkv_order = _compute_interleaved_qkv_order(config)
        self.qkv_projection = factory.build_linear_layer(f"{prefix}.attn.Wqkv", output_order=qkv_order)
        self.output_projection = factory.build_linear_layer(f"{prefix}.attn.Wo")
        self.ffn_norm = factory.build_layer_norm(f"{prefix}.mlp_norm", eps)
        self.ffn_up = factory.build_linear_layer(f"{prefix}.mlp.Wi")
        self.ffn_down = factory.build_linear_layer(f"{prefix}.mlp.Wo")
        self.output_norm = output_norm

    def __call__(self, hidden_states: Tensor, batch: PackedBatch, output_indices: Tensor | slice) -> Tensor:
        residual = hidden_states[output_indices]
        if self.attention_norm is not None:
            hidden_states = self.attention_norm(hidden_states)
        hidden_states = self._apply_attention(hidden_states, batch, output_indices)
        hidden_states += residual

        residual = hidden_states
        hidden_states = self.ffn_norm(hidden_states)
        hidden_states = self._apply_feed_forward(hidden_states)
        hidden_states += residual
        if self.output_norm is not None:
            hidden_states = self.output_norm(hidden_states)
        return hidden_states

    def _apply_attention(self, hidden_states: Tensor, batch: PackedBatch, output_indices: Tensor | slice) -> Tensor:
        qkv = self.qkv_projection(hidden_states).unflatten(1, (3, self.head_count, -1))
        complex_query_and_key = torch.view_as_complex(qkv[:, :2].unflatten(3, (-1, 2)))
        complex_query_and_key *= self.rotary_embedding[batch.position_ids, None, None]  # rotates them within `qkv`
        query, key, value = qkv.unbind(1)
        attention_output = _compute_attention(batch, query, key, value, self.window_size)
        return self.output_projection(attention_output[output_indices], overwrite_inputs=True)

    def _apply_feed_forward(self, hidden_states: Tensor) -> Tensor:
        intermediate_states, gate = self.ffn_up(hidden_states).chunk(2, 1)
        intermediate_states = intermediate_states.contiguous()
        torch.ops.aten.gelu_(intermediate_states)
        intermediate_states *= gate
        return self.ffn_down(intermediate_states, overwrite_inputs=True)


def _compute_rotary_embedding(config: ModelConfig, layer_type: str) -> Tensor:
    """Return the rotation of each pair of a head's dimensions at each position, as complex numbers."""
    head_size = config["hidden_size"] // config["num_attention_heads"]
    rope_theta = config["rope_parameters"][layer_type]["rope_theta"]
    inverse_frequencies = 1 / rope_theta ** (torch.arange(0, head_size, 2) / head_size)
    angles = torch.arange(config["max_position_embeddings"])[:, None] * inverse_frequencies
    return torch.complex(angles.cos(), angles.sin())


def _compute_interleaved_qkv_order(config: ModelConfig) -> Tensor:
    """Return the permutation of the QKV features that interleaves the two halves of each query and key head.

    In that order, applying the rotary embedding is one complex multiplication.
    """
    indices = torch.arange(3 * config["hidden_size"]).view(3, config["num_attention_heads"], 2, -1)
    query_and_key_indices = indices[:2].transpose(2, 3).flatten()
    value_indices = indices[2].flatten()
    return torch.cat([query_and_key_indices, value_indices])


def _compute_attention(
    batch: PackedBatch, query: Tensor, key: Tensor, value: Tensor, window_size: int | None = None
) -> Tensor:
    """Return the self-attention output within each sequence, for inputs of [token_count, head_count, head_size].

    If `window_size` is given, a token attends to at most that many tokens on each side.
    """
    output = query.new_empty(query.shape)
    groups = zip(*map(batch.split_into_groups, (query, key, value, output)), strict=True)
    for group_query, group_key, group_value, group_output in groups:
        length = group_query.shape[1]
        attention_mask = None
        if window_size is not None and length > window_size + 1:
            attention_mask = query.new_ones((length, length), dtype=torch.bool)
            attention_mask.triu_(-window_size).tril_(window_size)
        head_outputs = scaled_dot_product_attention(
            group_query.transpose(1, 2), group_key.transpose(1, 2), group_value.transpose(1, 2), attention_mask
        )
        group_output.transpose(1, 2).copy_(head_outputs)
    return output.flatten(1)
