"""Tokenize Japanese, using MeCab with UniDic."""

import re
import unicodedata
from functools import cache, lru_cache
from itertools import accumulate, compress
from operator import sub
from types import ModuleType
from typing import Any

from wordbreadth.corpus.text.sentence import Columns, Sentence, is_word
from wordbreadth.corpus.text.tagsets import convert_japanese_tag
from wordbreadth.errors import MissingDependencyError

_REPEAT_MARK = re.compile(r"(?:([ぁ-ヺ])([ぁ-ヺ])|[一-鿿])(／″?＼|[〳〴]〵|[〱〲])")
_VOICED_REPEAT_MARKS = ("／″＼", "〴〵", "〲")
_HISTORICAL_KANA = re.compile(r"つ(?<=[一-鿿だなか]つ)(?<![一二三四五六七八九幾]つ)(?:た(?![めびち])|て(?<!かつて))")
_GEMINATE_TSU = re.compile(r"(?<![一二三四五六七八九幾])つ(?=て|た(?![めびち]))(?!(?<=(?<![一-鿿])かつ)て)")
_MODERN_OKURIGANA = {"は": "わ", "ひ": "い", "ふ": "う", "へ": "え"}


def expand_repeat_marks(text: str) -> str:
    """Expand the two-character repeat mark of vertical writing: いろ／＼ becomes いろいろ, and 時／″＼ 時々."""
    if "＼" in text or "〵" in text or "〱" in text or "〲" in text:
        return _REPEAT_MARK.sub(_expand_repeat_mark, text)
    return text


def _expand_repeat_mark(match: re.Match[str]) -> str:
    first_kana, second_kana, mark = match.groups()
    if not first_kana:
        kanji = match[0][0]
        return kanji + "々"
    voiced_kana = unicodedata.normalize("NFC", first_kana + "\u3099")
    if len(voiced_kana) == 1 and mark in _VOICED_REPEAT_MARKS:
        return first_kana + second_kana + voiced_kana + second_kana
    return first_kana + second_kana + first_kana + second_kana


def tokenize_japanese(document: str, text: str, columns: Columns) -> Sentence:
    """Return the sentence `text` with the spans, lemmas and tags of its words."""
    modern_text = _modernize_spelling(text)
    token_lines = _load_tagger().parse(modern_text).split("\n")[:-1]
    if not token_lines:
        return Sentence(document, text, (), (), ())
    # A Python loop over the tokens would take longer than MeCab. Only words have a tag, so `tags` is the mask.
    widths, forms, lemmas, tags = zip(*map(_parse_token, token_lines), strict=True)
    ends = tuple(compress(accumulate(widths), tags))
    forms = tuple(compress(forms, tags))
    starts = tuple(map(sub, ends, map(len, forms), strict=False))
    if modern_text != text:
        forms = tuple(map(text.__getitem__, map(slice, starts, ends, strict=False)))
    lemmas = tuple(compress(lemmas, tags))
    tags = tuple(filter(None, tags))
    return Sentence(document, text, starts, ends, forms, lemmas, tags, None, columns)


def _modernize_spelling(text: str) -> str:
    """Convert pre-war kana and kanji to the dictionary's spelling, one for one so that spans are preserved."""
    if "っ" not in text and ("ゐ" in text or "ゑ" in text or _HISTORICAL_KANA.search(text)):
        text = _GEMINATE_TSU.sub("っ", text).replace("ゐ", "い").replace("ゑ", "え")
    old_kanji_pattern, translation_table = _load_kanji_table()
    if old_kanji_pattern.search(text):
        return text.translate(translation_table)
    return text


@cache
def _load_kanji_table() -> tuple[re.Pattern[str], dict[int, int]]:
    """Return a pattern that matches old kanji forms, and a translation table to their modern forms."""
    import joyokanji

    all_kanji = "".join(map(chr, range(0x4E00, 0xA000)))
    modern_kanji = joyokanji.convert(all_kanji)
    table = {ord(old): ord(new) for old, new in zip(all_kanji, modern_kanji, strict=True) if old != new}
    old_kanji = "".join(map(chr, table))
    return re.compile(f"[{old_kanji}]"), table


def choose_lemma(base_form: str, lexeme: str) -> str | None:
    """Return the lemma that users type: UniDic's written base form, not its lexeme, which writes 帰る as 返る."""
    lexeme = lexeme.partition("-")[0]  # a gloss may follow, as in パン-pao
    if not base_form or ("々" in lexeme and "々" not in base_form):  # いろいろ is 色々 with the repeat expanded
        return lexeme or None
    for suffix_length in range(1, min(len(base_form), len(lexeme), 3)):
        # Pre-war kana, as in 思ふ and 考へる.
        if _MODERN_OKURIGANA.get(base_form[-suffix_length]) == lexeme[-suffix_length]:
            return base_form[:-suffix_length] + lexeme[-suffix_length:]
    return base_form


@lru_cache(maxsize=1 << 18)
def _parse_token(line: str) -> tuple[int, str, str | None, str | None]:
    """Return a token's width including leading whitespace, its form, its lemma and, if it is a word, its tag."""
    surface, base_form, lexeme, unidic_tag = line.split("\t")
    tag = convert_japanese_tag(unidic_tag) if is_word(surface) else None
    return len(surface), surface.lstrip(), choose_lemma(base_form, lexeme), tag


def import_mecab() -> tuple[ModuleType, ModuleType]:
    """Return the modules fugashi and unidic_lite, which are not installed under Python 3.15."""
    try:
        import fugashi
        import unidic_lite
    except ImportError as error:
        raise MissingDependencyError(
            f"tokenizing Japanese requires fugashi and unidic-lite, but {error.name} is not installed. "
            "fugashi has no build for Python 3.15: install wordbreadth under Python 3.14"
        ) from error
    return fugashi, unidic_lite


@cache
def _load_tagger() -> Any:
    fugashi, unidic_lite = import_mecab()

    # MeCab prints only the required fields, because building node objects takes longer than parsing.
    format_options = r"""-O "" -F '%M\t%f[10]\t%f[7]\t%F-[0,1]\n' -U '%M\t\t\t%F-[0,1]\n' -E 'EOS'"""
    return fugashi.GenericTagger(f'-r "{unidic_lite.DICDIR}/mecabrc" -d "{unidic_lite.DICDIR}" {format_options}')
