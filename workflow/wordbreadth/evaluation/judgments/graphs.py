"""Read word usage graphs in their published layout: data/WORD/uses and data/WORD/judgments."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

import pandas as pd

from wordbreadth.config.options import ReadOptions
from wordbreadth.corpus.io.source import Source
from wordbreadth.errors import InputError
from wordbreadth.evaluation.judgments.dataset import SAME_MEANING, UNRELATED, Judgments, parse_span, read_tsv_records

_USE_COLUMNS = ["identifier", "grouping", "context", "indexes_target_token"]
_JUDGMENT_COLUMNS = ["identifier1", "identifier2", "judgment"]
_UNDECIDED = 0


def list_graph_files(path: Path) -> list[Path]:
    """Return the tables of uses and judgments. `path` is a dataset's directory, or its `data` subdirectory."""
    data_directory = path / "data" if (path / "data").is_dir() else path
    return sorted([*data_directory.glob("*/uses.[ct]sv"), *data_directory.glob("*/judgments.[ct]sv")])


def read_graphs(path: Path) -> Judgments:
    """Return the uses and rated pairs. A pair's rating is the median of its judgments, excluding 0 (undecided)."""
    uses: list[dict[str, Any]] = []
    pairs = []
    for word_directory in sorted({file.parent for file in list_graph_files(path)}):
        row_indices_by_id = {}
        for use in _read_uses(_find_table(word_directory, "uses")):
            row_indices_by_id[use["document"]] = len(uses)
            uses.append({"word": word_directory.name, **use})
        ratings_by_pair = _read_ratings(_find_table(word_directory, "judgments"), row_indices_by_id)
        for (first, second), ratings in ratings_by_pair.items():
            pairs.append((first, second, median(ratings)))
    if not pairs:
        raise InputError(f"{path} has no rated pairs in data/WORD/judgments.csv")
    return Judgments(pd.DataFrame(uses), pd.DataFrame(pairs, columns=["first", "second", "rating"]))


def _find_table(directory: Path, name: str) -> Source:
    for extension in (".csv", ".tsv"):
        path = directory / f"{name}{extension}"
        if path.is_file():
            return Source(path, ReadOptions(language="en", encoding="utf-8"))
    raise InputError(f"{directory} has no {name}.csv or {name}.tsv")


def _read_uses(source: Source) -> Iterator[dict[str, Any]]:
    """Yield each use. If the table has the offsets of its sentence, the context is only that, as in a corpus."""
    for record in read_tsv_records(source, _USE_COLUMNS, is_quoted=False):
        text = record["context"]
        start, end = parse_span(source, text, record["indexes_target_token"].split(":"))
        start_field, _, end_field = (record.get("indexes_target_sentence") or "").partition(":")
        if start_field.isdecimal() and end_field.isdecimal():
            sentence_start, sentence_end = int(start_field), int(end_field)
            if sentence_start <= start and end <= sentence_end:
                text = text[sentence_start:sentence_end]
                start -= sentence_start
                end -= sentence_start
        yield {"period": record["grouping"], "document": record["identifier"], "text": text, "start": start, "end": end}


def _read_ratings(source: Source, row_indices_by_id: dict[str, int]) -> dict[tuple[int, int], list[float]]:
    """Return the judgments of each pair of row indices."""
    ratings_by_pair = defaultdict(list)
    for record in read_tsv_records(source, _JUDGMENT_COLUMNS, is_quoted=False):
        try:
            first, second = sorted(row_indices_by_id[record[column]] for column in ("identifier1", "identifier2"))
            rating = float(record["judgment"] or _UNDECIDED)
        except KeyError as error:
            raise source.make_error(f"the word has no use with the identifier {error}") from None
        except ValueError:
            raise source.make_error(f"the judgment {record['judgment']!r} is not a number") from None
        if rating == _UNDECIDED:
            continue
        if not UNRELATED <= rating <= SAME_MEANING:
            raise source.make_error(
                f"a judgment must be {_UNDECIDED}, or from {UNRELATED} to {SAME_MEANING}, not {record['judgment']}"
            )
        ratings_by_pair[first, second].append(rating)
    return ratings_by_pair
