"""Convert the part-of-speech tags of each tagset to those in `config.choices.POS_TAGS`."""

import re
from collections.abc import Callable, Iterable
from functools import cache

UNIVERSAL_TAGS = {
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM",
    "VERB", "X",
}  # fmt: skip

_CLAWS_ONLY_TAG = re.compile(r"nn[012]|np[012]|vv[0bi]|vbd[rz]|at[01]|pp[hi]s?[12]", re.IGNORECASE)
_ENGLISH_PREFIXES = {
    "OTHER": ("vb0", "vbb", "vbdr", "vbdz", "vbi", "vbm", "vbr"),  # the forms of "be" in CLAWS
    "PROPN": ("np", "nnp"),
    "NOUN": ("nn", "noun"),
    "VERB": ("vb", "vv", "verb"),
    "ADJ": ("jj", "aj", "adj"),
    "ADV": ("rb", "av0", "adv", "rr", "rg", "rl", "rt", "ra", "rex"),
    "NUM": ("cd", "crd", "od", "ord", "num", "mc", "mf"),
}
_JAPANESE_PREFIXES = {
    "PROPN": ("名詞-固有名詞",),
    "NUM": ("名詞-数",),
    "OTHER": ("名詞-非自立", "名詞-代名詞", "名詞-接尾", "名詞-助動詞", "形状詞-助動詞", "動詞-接尾", "動詞-非自立-"),
    "ADJ": ("形容詞", "形状詞", "名詞-形容動詞"),
    "NOUN": ("名詞",),
    "VERB": ("動詞",),
    "ADV": ("副詞",),
}


@cache
def convert_english_tag(tag: str) -> str:
    """Return the part of speech for a tag of the Brown, Penn or universal tagset, or one that only CLAWS has."""
    return _match_prefix(tag.lower().replace("propn", "np"), _ENGLISH_PREFIXES)


@cache
def convert_claws_tag(tag: str) -> str:
    """Return the part of speech for a CLAWS5 or CLAWS7 tag. Unlike in other tagsets, VB is "be" and MD an ordinal."""
    prefix = tag[:2].lower()
    if prefix == "vb":
        return "OTHER"
    return "NUM" if prefix == "md" else convert_english_tag(tag)


def choose_english_converter(sample_tags: Iterable[str]) -> Callable[[str], str]:
    """Return the function that converts the tags of the file that `sample_tags` come from."""
    is_claws = any(map(_CLAWS_ONLY_TAG.fullmatch, sample_tags))
    return convert_claws_tag if is_claws else convert_english_tag


@cache
def convert_japanese_tag(tag: str) -> str:
    """Return the part of speech for a UniDic or IPADIC tag whose levels are joined by hyphens."""
    # The final hyphen distinguishes IPADIC's auxiliary uses from UniDic's verbs that merely can be auxiliaries.
    return _match_prefix(f"{tag}-", _JAPANESE_PREFIXES)


def _match_prefix(tag: str, prefixes_by_pos: dict[str, tuple[str, ...]]) -> str:
    for pos, prefixes in prefixes_by_pos.items():
        if tag.startswith(prefixes):
            return pos
    return "OTHER"
