"""Read sense-tagged text: a table with one row per use, or a corpus with sense annotations, such as SemCor."""

import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from wordbreadth.config.options import ReadOptions
from wordbreadth.corpus.io.source import Source
from wordbreadth.corpus.reading import read_file
from wordbreadth.errors import InputError
from wordbreadth.evaluation.judgments.dataset import SAME_MEANING, UNRELATED, Judgments, parse_span, read_tsv_records

MIN_USES = 20  # for a word to be scored
MAX_USES = 50  # sampled per word and period
_USE_COLUMNS = ["word", "sense", "period", "document", "text", "start", "end"]
_REQUIRED_TABLE_COLUMNS = ["document", "text", "start", "end", "lemma", "sense"]
_HOLDOUT_MODULUS = 5  # one lemma in five is held out


def read_tagged(root: Path, files: Sequence[Path]) -> pd.DataFrame:
    """Return the sense-tagged uses in `files`, which are relative to `root`."""
    rows: list[tuple[object, ...]] = []
    for file in files:
        if file.suffix == ".tsv":
            rows += _read_table_uses(root / file)
        else:
            rows += _read_corpus_uses(root, file)
    if not rows:
        location = root / files[0] if len(files) == 1 else root
        raise InputError(f"no word in {location} is tagged with a sense")
    return pd.DataFrame(rows, columns=_USE_COLUMNS)


def is_held_out(words: pd.Series) -> pd.Series:
    """Return a mask of the lemmas that are reserved for evaluation. No lens is fitted on them."""
    return words.map(lambda word: zlib.crc32(word.encode()) % _HOLDOUT_MODULUS == 0)


def convert_to_judgments(tagged_uses: pd.DataFrame) -> Judgments:
    """Rate each pair of a frequent word's uses in different documents by whether their senses are equal."""
    word_frequencies = tagged_uses.groupby("word")["word"].transform("size")
    frequent_uses = tagged_uses[word_frequencies >= MIN_USES]
    if frequent_uses.empty:
        raise InputError(f"scoring requires a word with {MIN_USES} or more tagged uses; found none")
    sampled_uses = frequent_uses.sample(frac=1, random_state=0).groupby(["word", "period"]).head(MAX_USES)
    uses = sampled_uses.sort_index().reset_index(drop=True)

    indexed_uses = uses[["word", "sense", "document"]].reset_index()
    use_pairs = indexed_uses.merge(indexed_uses, on="word").query("index_x < index_y and document_x != document_y")
    ratings = np.where(use_pairs["sense_x"] == use_pairs["sense_y"], SAME_MEANING, UNRELATED)
    pairs = pd.DataFrame({"first": use_pairs["index_x"], "second": use_pairs["index_y"], "rating": ratings})
    return Judgments(uses, pairs.reset_index(drop=True), from_senses=True)


def extract_forms(uses: pd.DataFrame) -> pd.Series:
    """Return the case-folded inflected form of each use."""
    forms = [text[start:end] for text, start, end in zip(uses["text"], uses["start"], uses["end"], strict=True)]
    return pd.Series(forms, uses.index).str.casefold()


def _read_table_uses(path: Path) -> Iterator[tuple[object, ...]]:
    source = Source(path, ReadOptions(language="en", encoding="utf-8"))
    for record in read_tsv_records(source, _REQUIRED_TABLE_COLUMNS, is_quoted=True):
        if record["sense"]:
            start, end = parse_span(source, record["text"], [record["start"], record["end"]])
            period = record.get("period") or ""
            yield record["lemma"], record["sense"], period, record["document"], record["text"], start, end


def _read_corpus_uses(root: Path, file: Path) -> Iterator[tuple[object, ...]]:
    for sentence in read_file(root / file, ReadOptions(language="en"), file.as_posix()):
        words = zip(sentence.lemmas or (), sentence.senses or (), sentence.starts, sentence.ends, strict=False)
        for lemma, sense, start, end in words:
            if lemma and sense:
                yield lemma, sense, "", sentence.document, sentence.text, start, end
