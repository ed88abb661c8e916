"""Sampled pairs of uses in the word usage graph layout, for people to judge."""

import math
import re
import zipfile
from itertools import combinations_with_replacement
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd

_USE_HEADER = [
    *("lemma", "pos", "date", "grouping", "identifier", "description"),
    *("context", "indexes_target_token", "indexes_target_sentence"),
]
_JUDGMENT_HEADER = ["identifier1", "identifier2", "annotator", "judgment", "comment", "lemma"]
_MAX_LEMMA_LENGTH = 60
_OVERSAMPLING_FACTOR = 20  # duplicates, and pairs of a use with itself, are discarded


def write_usage_graph(file: Path | IO[bytes], uses: pd.DataFrame, pair_count: int, seed: int) -> None:
    """Write a zip of data/WORD/uses.csv and judgments.csv, whose `judgment` is blank. `uses` is a concordance.

    Each term's `pair_count` pairs are divided evenly between each group and each two groups, in a random order.
    """
    rng = np.random.default_rng(seed)
    lemmas: set[str] = set()
    with zipfile.ZipFile(file, "w") as archive:
        for term_number, (term, term_uses) in enumerate(uses.groupby("term", sort=False), 1):
            lemma = re.sub(r"\W+", "_", term).strip("_")[:_MAX_LEMMA_LENGTH]
            if lemma in lemmas:
                lemma += f"_{term_number}"
            lemmas.add(lemma)

            pairs = _sample_use_pairs(term_uses, pair_count, rng)
            indices = sorted({index for pair in pairs for index in pair})
            use_rows = [_build_use_row(lemma, index, term_uses.iloc[index]) for index in indices]
            judgment_rows = [[f"{lemma}-{first}", f"{lemma}-{second}", "", "", "", lemma] for first, second in pairs]
            _write_rows(archive, f"data/{lemma}/uses.csv", [_USE_HEADER, *use_rows])
            _write_rows(archive, f"data/{lemma}/judgments.csv", [_JUDGMENT_HEADER, *judgment_rows])


def _sample_use_pairs(uses: pd.DataFrame, pair_count: int, rng: np.random.Generator) -> list[tuple[int, int]]:
    """Return up to `pair_count` pairs of positions in `uses`."""
    strata = list(combinations_with_replacement(uses.groupby("group", sort=False).indices.values(), 2))
    pairs_per_stratum = math.ceil(pair_count / len(strata))
    candidate_count = _OVERSAMPLING_FACTOR * pairs_per_stratum
    pairs = []
    for first_indices, second_indices in strata:
        candidates = np.sort(
            [rng.choice(first_indices, candidate_count), rng.choice(second_indices, candidate_count)], 0
        )
        unique_pairs = dict.fromkeys((first, second) for first, second in candidates.T.tolist() if first != second)
        pairs += list(unique_pairs)[:pairs_per_stratum]
    return [pairs[index] for index in rng.permutation(len(pairs))[:pair_count]]


def _build_use_row(lemma: str, index: int, use: pd.Series) -> list[str]:
    left = _escape_cell(use["left"])
    context = left + use["word"] + use["right"]
    token_span = f"{len(left)}:{len(left) + len(use['word'])}"
    date, group, document = (
        _escape_cell(str(value)) if pd.notna(value) else ""
        for value in (use.get("year"), use["group"], use["document"])
    )
    return [lemma, "", date, group, f"{lemma}-{index}", document, context, token_span, f"0:{len(context)}"]


def _write_rows(archive: zipfile.ZipFile, name: str, rows: list[list[str]]) -> None:
    """The layout is tab-separated, with no quoting."""
    lines = ["\t".join(re.sub(r"\s", " ", cell) for cell in row) for row in rows]
    archive.writestr(zipfile.ZipInfo(name), "\n".join(lines) + "\n")


def _escape_cell(text: str) -> str:
    """A spreadsheet would run a formula, or join rows after an unmatched quotation mark."""
    return f"'{text}" if re.match(r'\s*["=+@-]', text) else text
