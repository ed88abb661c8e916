"""Model loading: every architecture either matches transformers or raises an error."""

import json
import re
import sys

import numpy as np
import pytest
import torch
from helpers import TINY_MODEL, normalize_rows, run_command
from huggingface_hub.errors import GatedRepoError
from transformers import AutoConfig, AutoModel, AutoTokenizer, XLNetTokenizer

from wordbreadth import Encoder, InputError
from wordbreadth.embedding.models import ModelSpec, download_model, resolve_model
from wordbreadth.storage.cache import get_cache_directory

SENTENCES = ["The bank by the other bank lent unsurprisingly little.", "Go.", "A river rose over its bank."]
SPANS = [[match.span() for match in re.finditer(r"\w+", sentence)] for sentence in SENTENCES]
SMALL_CONFIG = {
    "hidden_size": 32,
    "num_hidden_layers": 3,
    "num_attention_heads": 2,
    "initializer_range": 0.2,
    "intermediate_size": 64,
    "max_position_embeddings": 64,
    "pad_token_id": 0,
}
# The model type and config of each architecture.
ARCHITECTURES = {
    "bert": ("bert", SMALL_CONFIG),
    "decoder": ("bert", SMALL_CONFIG | {"is_decoder": True}),
    "causal": ("bert", SMALL_CONFIG | {"is_causal": True}),
    "relu": ("bert", SMALL_CONFIG | {"hidden_act": "relu"}),
    "xlm-roberta": ("xlm-roberta", SMALL_CONFIG),
    "modernbert": ("modernbert", SMALL_CONFIG | {"local_attention": 8, "attention_bias": True, "norm_bias": True}),
    "big_bird": ("big_bird", SMALL_CONFIG | {"block_size": 2, "num_random_blocks": 2}),
    "albert": ("albert", SMALL_CONFIG | {"embedding_size": 16}),
    "mpnet": ("mpnet", SMALL_CONFIG),
    "xlnet": ("xlnet", {"d_model": 32, "n_layer": 3, "n_head": 2, "d_head": 16, "d_inner": 64}),
    "xlm": ("xlm", {"emb_dim": 32, "n_layers": 3, "n_heads": 2, "pad_index": 0, "init_std": 0.2}),
}


def save_model(directory, model_type, config, vocab_size=30522):
    torch.manual_seed(0)
    model = AutoModel.from_config(AutoConfig.for_model(model_type, vocab_size=vocab_size, **config))
    model.save_pretrained(directory)


def save_tokenizer(directory):
    AutoTokenizer.from_pretrained(TINY_MODEL, model_input_names=["input_ids"]).save_pretrained(directory)


def save_architecture(directory, architecture):
    """Save a random model of `architecture` and a tokenizer, and return `directory`."""
    save_model(directory, *ARCHITECTURES[architecture])
    save_tokenizer(directory)
    return directory


def compute_reference_hidden_states(directory, layer, sentence):
    inputs = AutoTokenizer.from_pretrained(directory)(sentence, return_tensors="pt")
    with torch.no_grad():
        outputs = AutoModel.from_pretrained(directory)(**inputs, output_hidden_states=True)
    return outputs.hidden_states[layer][0].numpy()


def compute_reference_vectors(directory, layer, sentence, spans):
    offsets = AutoTokenizer.from_pretrained(directory)(sentence, return_offsets_mapping=True).offset_mapping
    token_starts, token_ends = np.array(offsets).T
    hidden_states = compute_reference_hidden_states(directory, layer, sentence)
    return normalize_rows([hidden_states[(token_starts < end) & (token_ends > start)].mean(0) for start, end in spans])


@pytest.fixture(autouse=True)
def isolated_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("WORDBREADTH_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_each_architecture_matches_transformers(tmp_path, architecture):
    # Layer 3 tests ModernBERT's final normalization, and layer 1 tests the removal of unused layers.
    layer = 3 if architecture == "modernbert" else 1
    save_architecture(tmp_path, architecture)
    long_sentence = "bank " * 700
    long_spans = [(0, 4), (len(long_sentence) - 5, len(long_sentence) - 1)]
    vectors = Encoder(tmp_path, layer).embed([long_sentence, *SENTENCES], [long_spans, *SPANS])
    assert np.isfinite(vectors).all()
    assert vectors[2:11] == pytest.approx(compute_reference_vectors(tmp_path, layer, SENTENCES[0], SPANS[0]), abs=1e-4)
    assert vectors[12:] == pytest.approx(compute_reference_vectors(tmp_path, layer, SENTENCES[2], SPANS[2]), abs=1e-4)


@pytest.mark.parametrize("architecture", ["albert", "xlnet", "xlm", "modernbert"])
def test_embed_layers_matches_transformers(tmp_path, architecture):
    save_architecture(tmp_path, architecture)
    for layer, vectors in enumerate(Encoder(tmp_path, 2).embed_layers(SENTENCES[:1], SPANS[:1], [0, 1, 2])):
        assert vectors == pytest.approx(compute_reference_vectors(tmp_path, layer, SENTENCES[0], SPANS[0]), abs=1e-4)


def test_xlnet_receives_its_suffix_tokens_and_token_types(tmp_path):
    tokens = ["<unk>", "<s>", "</s>", "<cls>", "<sep>", "<pad>", "<mask>", "▁a", "▁bank", "▁river"]
    input_names = ["input_ids", "token_type_ids", "attention_mask"]
    XLNetTokenizer(vocab=[(token, -1.0) for token in tokens], model_input_names=input_names).save_pretrained(tmp_path)
    model_type, config = ARCHITECTURES["xlnet"]
    save_model(tmp_path, model_type, config | {"initializer_range": 0.3}, vocab_size=16)
    vectors = Encoder(tmp_path).embed(["a river bank"], [[(8, 12)]])
    hidden_states = compute_reference_hidden_states(tmp_path, 3, "a river bank")
    assert vectors == pytest.approx(normalize_rows(hidden_states[[2]]), abs=1e-4)


def test_relative_position_embeddings_raise(tmp_path):
    save_model(tmp_path, "bert", SMALL_CONFIG | {"position_embedding_type": "relative_key"})
    save_tokenizer(tmp_path)
    with pytest.raises(InputError, match="relative_key position"):
        Encoder(tmp_path)


def test_tokens_with_bpe_continuation_markers_are_aligned(tmp_path):
    (tmp_path / "vocab.txt").write_text("".join(f"{token} 1\n" for token in ["ba@@", "n@@", "k", "a", "bank@@", "s"]))
    (tmp_path / "bpe.codes").write_text("b a 1\n")
    (tmp_path / "tokenizer_config.json").write_text(json.dumps({"tokenizer_class": "BertweetTokenizer"}))
    save_model(tmp_path, "roberta", SMALL_CONFIG | {"pad_token_id": 1}, vocab_size=16)
    sentence = "a bank z bank"
    assert AutoTokenizer.from_pretrained(tmp_path).tokenize(sentence)[:4] == ["a", "ba@@", "n@@", "k"]
    hidden_states = compute_reference_hidden_states(tmp_path, 3, sentence)
    vectors = Encoder(tmp_path).embed([sentence], [[(2, 6), (9, 13), (7, 8)]], missing="nan")
    assert vectors[:2] == pytest.approx(
        normalize_rows([hidden_states[2:5].mean(0), hidden_states[6:9].mean(0)]), abs=1e-4
    )
    assert np.isnan(vectors[2]).all()


def test_inaccurate_native_pass_is_not_used_despite_a_cache_entry(tmp_path, monkeypatch):
    Encoder(save_architecture(tmp_path, "bert"))
    monkeypatch.setattr(
        "wordbreadth.embedding.forward.scaled_dot_product_attention", lambda query, key, value, *_, **__: value
    )
    vectors = Encoder(tmp_path).embed(SENTENCES[:1], SPANS[:1])
    assert vectors == pytest.approx(compute_reference_vectors(tmp_path, 3, SENTENCES[0], SPANS[0]), abs=1e-4)


def test_overwriting_a_local_model_invalidates_the_cache(tmp_path):
    Encoder(save_architecture(tmp_path, "bert"))
    save_model(tmp_path, *ARCHITECTURES["decoder"])
    vectors = Encoder(tmp_path).embed(SENTENCES[:1], SPANS[:1])
    assert vectors == pytest.approx(compute_reference_vectors(tmp_path, 3, SENTENCES[0], SPANS[0]), abs=1e-4)


def test_cached_load_needs_neither_transformers_nor_private_operators():
    expected = Encoder(TINY_MODEL, 2).embed(["A [SEP] Café bank"], [[(8, 12)]])
    script = f"""
import sys, torch
sys.modules["transformers"] = None
torch.ops.mkldnn = torch.ops.onednn = object()
from wordbreadth import Encoder
print(Encoder("{TINY_MODEL}", 2).embed(["A [SEP] Café bank"], [[(8, 12)]]).tolist())
"""
    output = run_command(sys.executable, "-c", script).stdout
    assert np.array(json.loads(output)) == pytest.approx(expected, abs=1e-5)


def test_gated_model_error_advises_logging_in(monkeypatch):
    def raise_gated_error(*_, **__):
        raise GatedRepoError.__new__(GatedRepoError)

    monkeypatch.setattr("huggingface_hub.hf_hub_download", raise_gated_error)
    monkeypatch.setattr("huggingface_hub.snapshot_download", raise_gated_error)
    with pytest.raises(InputError, match="log in"):
        resolve_model("someone/gated")
    with pytest.raises(InputError, match="log in"):
        download_model(ModelSpec("someone/gated", "0" * 40, 1))


def test_read_only_hub_cache_falls_back_to_the_wordbreadth_cache(tmp_path, monkeypatch):
    (tmp_path / "home").touch()  # even root cannot create a directory under a file
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "home" / "hub"))
    monkeypatch.setenv("HF_XET_CACHE", str(tmp_path / "xet"))
    encoder = Encoder(TINY_MODEL, 1)
    model_directory = download_model(encoder.model)
    assert model_directory.is_relative_to(get_cache_directory())
    expected = compute_reference_vectors(model_directory, 1, SENTENCES[0], SPANS[0])
    assert encoder.embed(SENTENCES[:1], SPANS[:1]) == pytest.approx(expected, abs=1e-4)


def test_auto_precision_is_resolved():
    assert Encoder(TINY_MODEL, precision="auto").model.precision == "float32"


def test_unknown_precision_raises():
    with pytest.raises(InputError, match="unknown precision"):
        Encoder(TINY_MODEL, precision="int4")
