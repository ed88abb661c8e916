"""Text normalization, pooling, lenses and the default encoders."""

import random
import re
import unicodedata
from dataclasses import replace

import numpy as np
import pytest
import torch
from helpers import TINY_MODEL, normalize_rows
from nltk.tokenize import NLTKWordTokenizer, wordpunct_tokenize
from transformers import AutoModel, AutoTokenizer

from wordbreadth import Encoder, InputError
from wordbreadth.embedding.encoder import default_encoder
from wordbreadth.embedding.lens import Lens, resolve_lens_path
from wordbreadth.embedding.models import get_default_spec, get_lens_path
from wordbreadth.embedding.normalization import normalize_text

TEXTS = [
    '"We cannot bank on it," said Mr. O\'Neil\'s aide (a well-known American); "it won\'t cost $3,000.50, or 5%."',
    "The Joneses' bank -- 'our' bank -- isn't open at 9:30, and/or I'm gonna ask: why?",
    "L'homme qu'il a vu à la bank était Große İstanbul ılık ΟΔΟΣ.",
]
TEXT_TRANSFORMS = {
    "lowercase": str.lower,
    "uppercase": str.upper,
    "treebank": lambda text: " ".join(NLTKWordTokenizer().tokenize(text)),
    "curly quotes": lambda text: re.sub(r'"(.*?)"', r"“\1”", text).replace("'", "’").replace(" -- ", "—"),
    "extra whitespace": lambda text: "  " + text.replace(" ", " \u00a0\n"),
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
}
# A word's pattern, and sentences with the word, its inflected form in the same sense, and the word in another sense.
SENSE_EXAMPLES = {
    "en": (
        "banks?",
        [
            "She opened an account at the bank.",
            "Most banks raised their interest rates.",
            "We fished from the muddy bank of the river.",
        ],
    ),
    "de": (
        "bank(en)?",
        [
            "Sie eröffnete ein Konto bei der Bank.",
            "Die meisten Banken erhöhten ihre Zinsen.",
            "Wir saßen im Park auf einer Bank aus Holz.",
        ],
    ),
}


def find_spans(pattern, text):
    return [match.span() for match in re.finditer(pattern, text, re.IGNORECASE)]


def embed_matches(encoder, pattern, sentences):
    return encoder.embed(sentences, [find_spans(pattern, sentence) for sentence in sentences])


@pytest.mark.parametrize("transform", TEXT_TRANSFORMS.values(), ids=TEXT_TRANSFORMS)
@pytest.mark.parametrize("text", TEXTS)
def test_text_variants_have_the_same_normal_form(text, transform):
    normalized_text, spans = normalize_text(text, find_spans("bank", text))
    assert {normalized_text[start:end] for start, end in spans} == {"bank"}
    variant = transform(text)
    assert normalize_text(variant, find_spans("bank", variant)) == (normalized_text, spans)


@pytest.mark.parametrize(
    ("text", "tokenized_text"),
    [
        ("私は「東京タワー」に行く。", "私 は 東京 タワー に 行く 。"),
        (
            "It's a well-known (U.S.) fact, isn't it?",
            " ".join(wordpunct_tokenize("It's a well-known (U.S.) fact, isn't it?")),
        ),
    ],
)
def test_normalization_removes_spaces_inserted_by_tokenizers(text, tokenized_text):
    assert normalize_text(tokenized_text, []) == normalize_text(text, [])


@pytest.mark.parametrize(
    "text", ["हिन्दी भाषा है", "שָׁלוֹם עולם", "می‌خواهم بروم", "한국어 문장", "น้ำ ใจ", "tiếng việt", "м'ясо їжа"]
)
def test_normalization_does_not_split_words_in_other_scripts(text):
    normalized_text, _ = normalize_text(text, [])
    assert normalized_text == " " + unicodedata.normalize("NFKC", text)


def test_spans_stay_aligned_between_random_characters():
    rng = random.Random(0)
    fragments = [*"\"'`“’«—–-.,;(%$ \n\u00ad\u200b´½ﬁßİŉ™…ｶﾞ㍿😀", "e\u0301", "\u1112\u1161\u11ab", " n't", "''"]
    for _ in range(500):
        prefix = "".join(rng.choices(fragments, k=8))
        suffix = "".join(rng.choices(fragments, k=8))
        normalized_text, [(start, end)] = normalize_text(f"{prefix}Wide  Zoo{suffix}", [(len(prefix), len(prefix) + 9)])
        assert normalized_text[start:end] == "wide zoo", (prefix, suffix)


@pytest.fixture(scope="module")
def lens_path(tmp_path_factory):
    rng = np.random.default_rng(0)
    weight = rng.normal(size=(128, 7)).astype(np.float32)
    bias = rng.normal(size=7).astype(np.float32)
    path = tmp_path_factory.mktemp("lens") / "tiny.safetensors"
    Lens(model=TINY_MODEL, revision=None, layer=1, pooling="word", context=16, weight=weight, bias=bias).write(path)
    return path


def test_lens_projects_the_vectors_of_normalized_text(lens_path):
    lens = Lens.read(lens_path)
    encoder = Encoder(TINY_MODEL, lens=lens_path)
    unprojected = embed_matches(Encoder(TINY_MODEL, 1), "river bank", ["the river bank, they said."])
    projected = embed_matches(encoder, "river  bank", ['The "RIVER  Bank" , they said .'])
    assert (encoder.layer, encoder.dimension) == (1, 7)
    assert projected == pytest.approx(normalize_rows(unprojected @ lens.weight + lens.bias), abs=1e-5)


def test_lens_ignores_text_outside_its_window(lens_path):
    near_contexts = ["bank of it", "bank to it"]
    far_contexts = ["so " * 20 + "cat", "so " * 20 + "dog"]
    sentences = [f"{near_context} {far_context}" for near_context in near_contexts for far_context in far_contexts]
    vectors = embed_matches(Encoder(TINY_MODEL, lens=lens_path), "bank", sentences)
    assert vectors[0] == pytest.approx(vectors[1], abs=1e-6)
    assert vectors[0] != pytest.approx(vectors[2], abs=1e-3)


def test_span_removed_by_normalization_has_no_vector(lens_path):
    encoder = Encoder(TINY_MODEL, lens=lens_path)
    sentences = ['a " bank']
    spans = [[(0, 1), (2, 3), (4, 8)]]
    assert np.isnan(encoder.embed(sentences, spans, missing="nan")).all(1).tolist() == [False, True, False]
    assert encoder.is_encodable(sentences, spans).tolist() == [True, False, True]


def test_incompatible_lens_raises(lens_path, tmp_path):
    with pytest.raises(InputError, match="layer 1, not 2"):
        Encoder(TINY_MODEL, lens=lens_path, layer=2)
    with pytest.raises(InputError, match="pooling word, not sentence"):
        Encoder(TINY_MODEL, lens=lens_path, pooling="sentence")
    with pytest.raises(InputError, match="fitted for model roberta-base"):
        Encoder(TINY_MODEL, lens="english")

    lens = Lens.read(lens_path)
    replace(lens, revision="0" * 40).write(tmp_path / "other_revision")
    with pytest.raises(InputError, match="fitted for revision 0000"):
        Encoder(TINY_MODEL, revision="main", lens=tmp_path / "other_revision")
    replace(lens, weight=np.ones((5, 7), np.float32)).write(tmp_path / "other_hidden_size")
    with pytest.raises(InputError, match=r"fitted for hidden size 5, .* has hidden size 128"):
        Encoder(TINY_MODEL, lens=tmp_path / "other_hidden_size")


def test_unknown_or_corrupt_lens_raises(lens_path, tmp_path):
    with pytest.raises(InputError, match=r"unknown lens 'englsh'.*english, multilingual"):
        Encoder(TINY_MODEL, lens="englsh")
    (tmp_path / "truncated").write_bytes(lens_path.read_bytes()[:500])
    with pytest.raises(InputError, match="truncated is not a lens"):
        Encoder(TINY_MODEL, lens=tmp_path / "truncated")


def compute_mean_token_vector(model_name, text):
    inputs = AutoTokenizer.from_pretrained(model_name)(text, return_tensors="pt")
    with torch.no_grad():
        hidden_states = AutoModel.from_pretrained(model_name)(**inputs).last_hidden_state[0]
    return normalize_rows(hidden_states.mean(0))


def test_sentence_pooling_averages_all_tokens():
    text = "The bank by the river bank."
    expected = compute_mean_token_vector(TINY_MODEL, text)
    vectors = embed_matches(Encoder(TINY_MODEL, pooling="sentence"), "bank", [text])
    assert vectors == pytest.approx(np.stack([expected, expected]), abs=1e-5)


@pytest.mark.parametrize("has_marker_tokens", [False, True])
def test_marked_pooling_marks_each_use_separately(tmp_path, has_marker_tokens):
    tokenizer = AutoTokenizer.from_pretrained(TINY_MODEL)
    model = AutoModel.from_pretrained(TINY_MODEL)
    if has_marker_tokens:
        tokenizer.add_tokens(["<t>", "</t>"], special_tokens=True)
        model.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    tokenizer.save_pretrained(tmp_path)
    model.save_pretrained(tmp_path)
    marked_texts = ["The <t> bank </t> by the bank.", "The bank by the <t> bank </t>."]
    expected = np.stack([compute_mean_token_vector(tmp_path, text) for text in marked_texts])
    vectors = embed_matches(Encoder(tmp_path, pooling="marked"), "bank", ["The bank by the bank."])
    assert vectors == pytest.approx(expected, abs=1e-5)


def test_marked_pooling_centers_a_long_sentence_on_the_span():
    vectors = embed_matches(Encoder(TINY_MODEL, pooling="marked"), "bank", ["so " * 600 + "bank" + " it" * 600])
    # 128 tokens: 2 special tokens, 7 for the markers, 1 for the word, and 59 on each side.
    expected = compute_mean_token_vector(TINY_MODEL, "so " * 59 + "<t> bank </t>" + " it" * 59)
    assert vectors[0] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("languages", "lens_name"), [({"en"}, "english"), ({"ja"}, "multilingual"), ({"en", "de"}, "multilingual")]
)
def test_bundled_lenses_are_small_and_specify_a_commit(languages, lens_name):
    spec = get_default_spec(languages)
    assert get_lens_path(spec) == resolve_lens_path(lens_name)
    assert resolve_lens_path(lens_name).stat().st_size < 1_000_000
    assert re.fullmatch("[0-9a-f]{40}", spec.revision)


@pytest.mark.parametrize("language", SENSE_EXAMPLES)
def test_default_encoder_reflects_sense_and_ignores_surface_form(language):
    encoder = default_encoder(language, precision="float32")
    pattern, sentences = SENSE_EXAMPLES[language]
    vectors = embed_matches(encoder, pattern, sentences)
    assert vectors.shape == (3, encoder.dimension)
    base_form, inflected_form, other_sense = vectors
    assert 1 - base_form @ other_sense > 1.2 * (1 - base_form @ inflected_form)
    for transform_name in ("uppercase", "treebank"):
        variants = [TEXT_TRANSFORMS[transform_name](sentence) for sentence in sentences]
        assert embed_matches(encoder, pattern, variants) == pytest.approx(vectors, abs=1e-5)
