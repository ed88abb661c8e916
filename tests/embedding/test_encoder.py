"""Compare the encoder's vectors with those of a transformers forward pass."""

import re
import unicodedata
from functools import lru_cache

import numpy as np
import pytest
import torch
from helpers import TINY_MODEL, normalize_rows
from transformers import AutoConfig, AutoModel, AutoTokenizer

from wordbreadth import Encoder, InputError

SENTENCES = [
    "Art is the art of the party, and art sells.",
    "In the 1980s she left Berlin.",
    "Unbelievably, antidisestablishmentarianism persists.",
    "Go.",
    "The bank raised its rates while the river rose slowly over the other bank, " * 9 + "and so it went.",
]
SPANS = [[match.span() for match in re.finditer(r"\w+", sentence)] for sentence in SENTENCES]


@lru_cache(1)
def load_pretrained(model_name):
    return AutoTokenizer.from_pretrained(model_name), AutoModel.from_pretrained(model_name).eval()


def compute_reference_vectors(model_name, layer, sentence, spans):
    tokenizer, model = load_pretrained(model_name)
    inputs = tokenizer(sentence, return_offsets_mapping=True, return_tensors="pt")
    token_starts, token_ends = inputs.pop("offset_mapping")[0].T
    with torch.no_grad():
        hidden_states = model(**inputs, output_hidden_states=True).hidden_states[layer][0]
    means = [hidden_states[(token_starts < end) & (token_ends > start)].mean(0) for start, end in spans]
    return normalize_rows(np.stack(means))


def compute_all_reference_vectors(model_name, layer):
    vectors = []
    for sentence, spans in zip(SENTENCES, SPANS, strict=True):
        vectors.append(compute_reference_vectors(model_name, layer, sentence, spans))
    return np.concatenate(vectors)


def compute_min_cosine(actual, expected):
    assert actual.shape == expected.shape
    return (actual * expected).sum(-1).min()


@pytest.mark.parametrize(
    ("model_name", "layers"),
    [
        (TINY_MODEL, [0, 1, -1]),
        ("google-bert/bert-base-uncased", [5, -1]),
        ("google-bert/bert-base-multilingual-cased", [8, -1]),
        ("answerdotai/ModernBERT-base", [5, -1]),
        ("FacebookAI/roberta-base", [11]),
        ("FacebookAI/xlm-roberta-base", [11]),
    ],
)
def test_pretrained_models_match_transformers(model_name, layers):
    for layer in layers:
        expected = compute_all_reference_vectors(model_name, layer)
        vectors = Encoder(model_name, layer=layer).embed(SENTENCES, SPANS)
        assert compute_min_cosine(vectors, expected) > 0.9999
        assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("model_type", ["roberta", "distilbert", "gpt2"])
@pytest.mark.parametrize("layer", [1, 3])
def test_other_architectures_match_transformers(tmp_path, model_type, layer):
    torch.manual_seed(0)
    config = AutoConfig.for_model(
        model_type,
        vocab_size=30522,
        pad_token_id=0,
        hidden_size=32,
        num_hidden_layers=3,
        num_attention_heads=2,
        initializer_range=0.2,
    )
    AutoModel.from_config(config).save_pretrained(tmp_path)
    AutoTokenizer.from_pretrained(TINY_MODEL, model_input_names=["input_ids"]).save_pretrained(tmp_path)
    expected = compute_all_reference_vectors(tmp_path, layer)
    assert compute_min_cosine(Encoder(tmp_path, layer).embed(SENTENCES, SPANS), expected) > 0.9999


def test_each_occurrence_of_a_word_has_its_own_vector(tiny_encoder):
    first, second, first_again = tiny_encoder.embed(SENTENCES[:1], [[(11, 14), (33, 36), (11, 14)]])
    assert first @ second < 0.99
    assert (first == first_again).all()


def test_embed_layers_matches_transformers_at_each_layer(tiny_encoder):
    for layer, vectors in enumerate(tiny_encoder.embed_layers(SENTENCES[:1], SPANS[:1], [0, 1, 2])):
        expected = compute_reference_vectors(TINY_MODEL, layer, SENTENCES[0], SPANS[0])
        assert compute_min_cosine(vectors, expected) > 0.9999


def test_long_sentence_uses_a_window_around_each_span(tiny_encoder):
    words = ["river", *["the", "old", "man", "said"] * 400, "bank", *["a", "boy", "ran", "off"] * 400, "money"]
    sentence = " ".join(words)
    spans = [re.search(word, sentence).span() for word in ("river", "bank", "money")]
    expected = []
    for word, window_start in (("river", 0), ("bank", 1275), ("money", len(words) - 510)):
        window = " ".join(words[window_start : window_start + 510])
        expected.append(compute_reference_vectors(TINY_MODEL, 2, window, [re.search(word, window).span()]))
    assert compute_min_cosine(tiny_encoder.embed([sentence], [spans]), np.concatenate(expected)) > 0.9999


def test_spans_stay_aligned_after_dropped_and_unknown_characters(tiny_encoder):
    sentence = "a \u200b\x00 🦄 river bank"
    vectors = tiny_encoder.embed([sentence], [[(2, 4), (5, 6), (13, 17)]], missing="nan")
    assert np.isnan(vectors[:2]).all()
    expected = compute_reference_vectors(TINY_MODEL, 2, "a 🦄 river bank", [(10, 14)])
    assert compute_min_cosine(vectors[2:], expected) > 0.9999
    with pytest.raises(InputError, match="cannot encode '🦄'"):
        tiny_encoder.embed([sentence], [[(5, 6)]])


@pytest.mark.parametrize(
    ("word", "is_encodable"),
    [
        ("学生", True),
        ("学校", False),  # 校 is out of vocabulary
        ("ハス", True),
        ("バス", False),
        (unicodedata.normalize("NFD", "パス"), False),
        ("мой", False),  # encoded as мои
        ("कुल", False),  # encoded as कल
        ("mạ", False),
        ("café", True),
        (unicodedata.normalize("NFD", "café"), True),
        ("ёлка", True),
        ("health care", True),
        ("co\u00adoperate", True),
    ],
)
def test_only_encodable_words_have_vectors(tiny_encoder, word, is_encodable):
    vectors = tiny_encoder.embed([f"a {word} bank"], [[(2, 2 + len(word)), (0, 1)]], missing="nan")
    assert np.isfinite(vectors).all(1).tolist() == [is_encodable, True]


def test_word_with_marks_is_encodable_if_the_tokenizer_preserves_them(japanese_model):
    vectors = Encoder(japanese_model).embed(["ガスと学校。"], [[(0, 2), (3, 5)]], missing="nan")
    assert np.isfinite(vectors).all(1).tolist() == [True, False]


def test_literal_special_tokens_are_encoded_as_text(tiny_encoder):
    vectors = tiny_encoder.embed(["a [SEP] bank"], [[(8, 12)]])
    expected = compute_reference_vectors(TINY_MODEL, 2, "a [ sep ] bank", [(10, 14)])
    assert compute_min_cosine(vectors, expected) > 0.9999


@pytest.mark.parametrize(
    ("sentence", "span", "token_indices"),
    [
        ("山と山を見た。", (2, 3), [3]),
        ("私は 山に\u3000川を見た。", (6, 7), [5]),
        ("鬱蒼と木を見た。", (3, 4), [3]),
        ("山椒と山を見た。", (3, 4), [3]),  # the out-of-vocabulary word also contains 山
        ("ｶﾞｽと油。", (4, 5), [4]),
        ("ｶﾞｽと油。", (0, 3), [1, 2]),
        (unicodedata.normalize("NFD", "ガスと油。"), (4, 5), [4]),
        ("東京に行く。", (1, 2), [1]),  # a token that crosses the span's boundary is included
    ],
)
def test_tokenizer_without_offsets_is_aligned(japanese_model, sentence, span, token_indices):
    tokenizer, model = load_pretrained(japanese_model)
    assert not tokenizer.is_fast
    with torch.no_grad():
        hidden_states = model(**tokenizer(sentence, return_tensors="pt")).last_hidden_state[0]
    expected = normalize_rows(hidden_states[token_indices].mean(0, keepdim=True).numpy())
    vectors = Encoder(japanese_model).embed([sentence], [[span]])
    assert compute_min_cosine(vectors, expected) > 0.9999


@pytest.mark.parametrize("precision", ["float32", "bfloat16", "float16"])
def test_vector_does_not_depend_on_its_batch(tiny_encoder, precision):
    encoder = Encoder(TINY_MODEL, 2, precision=precision)
    batched = encoder.embed(SENTENCES, SPANS)
    unbatched = [encoder.embed([sentence], [spans]) for sentence, spans in zip(SENTENCES, SPANS, strict=True)]
    assert compute_min_cosine(batched, np.concatenate(unbatched)) > 0.9999
    assert compute_min_cosine(batched, tiny_encoder.embed(SENTENCES, SPANS)) > 0.999


def test_batch_tokens_decreases_after_out_of_memory_error(tiny_encoder):
    encoder = Encoder(TINY_MODEL, 2, batch_tokens=4000)
    forward_pass = encoder._forward_pass

    def run_with_memory_limit(batch, layers):
        if len(batch.input_ids) > 200:
            raise torch.OutOfMemoryError
        return forward_pass(batch, layers)

    encoder._forward_pass = run_with_memory_limit
    vectors = encoder.embed(SENTENCES * 5, SPANS * 5)
    assert compute_min_cosine(vectors, tiny_encoder.embed(SENTENCES * 5, SPANS * 5)) > 0.9999
    assert encoder.batch_tokens < 400


def test_no_spans_give_an_empty_array(tiny_encoder):
    assert tiny_encoder.embed(["a bank"], [[]]).shape == (0, 128)
    assert tiny_encoder.embed([], []).shape == (0, 128)


@pytest.mark.parametrize("spans", [[[(2, 7)]], [[(3, 3)]], [(2, 6)], []])
def test_invalid_spans_raise(tiny_encoder, spans):
    with pytest.raises(InputError, match="span"):
        tiny_encoder.embed(["a bank"], spans)


def test_layer_out_of_range_raises():
    with pytest.raises(InputError, match="layers 0 to 2"):
        Encoder(TINY_MODEL, layer=3)
