"""Sense counts from WordNet and the Japanese WordNet.

A word's count is the number of synsets that list exactly that word, in any part of speech. Inflections
are not traced to their base: "works" has its own 4 senses and not those of "work", and "years" its own 3.
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from wordbreadth.config.datasets import WORDNETS
from wordbreadth.corpus.datasets import locate_dataset
from wordbreadth.corpus.text.sentence import normalize_word


def count_senses(language: str) -> dict[str, int]:
    """Return each word's number of senses; nothing for a language without a wordnet."""
    if language not in WORDNETS:
        return {}
    read_entries = _read_english_entries if language == "en" else _read_japanese_entries
    word_synsets = defaultdict(set)
    for word, synset in read_entries(locate_dataset(WORDNETS[language])):
        word_synsets[word].add(synset)
    return {word: len(synsets) for word, synsets in word_synsets.items()}


def _read_english_entries(directory: Path) -> Iterator[tuple[str, str]]:
    for pos in ("noun", "verb", "adj", "adv"):
        for line in (directory / f"index.{pos}").read_text("utf-8").splitlines():
            if line.startswith(" "):  # the license is indented
                continue
            lemma, _, synset_count, *fields = line.split()
            for offset in fields[-int(synset_count) :]:
                yield lemma.replace("_", " "), pos + offset


def _read_japanese_entries(directory: Path) -> Iterator[tuple[str, str]]:
    with (directory / "wn-data-jpn.tab").open(encoding="utf-8") as lines:
        for line in lines:
            if "\tjpn:lemma\t" in line:
                synset, _, word = line.split("\t")[:3]
                yield normalize_word(word), synset
