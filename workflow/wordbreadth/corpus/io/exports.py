"""Handle the conventions of services that export tables: Qualtrics's extra header rows, and truncated tweets."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

Record = dict[str, Any]

# Qualtrics's own columns, and their labels in its second header row.
_QUALTRICS_LABELS = {"StartDate": "Start Date", "ResponseId": "Response ID", "V1": "ResponseID"}
_QUALTRICS_IMPORT_ID_PREFIXES = ('{"ImportId":', "{'ImportId':")
_FULL_TWEET_COLUMNS = ("extended_tweet.full_text", "note_tweet.text", "retweeted_status.full_text")


def skip_survey_headers(records: Iterable[Record]) -> Iterator[Record]:
    """Yield `records` without the labels and import ids that follow the column names of a Qualtrics export.

    No record is read ahead, so that errors report the right line. Labels are therefore recognized by their own text.
    """
    iterator = iter(records)
    for record in islice(iterator, 2):
        if _is_survey_header(record):
            # Concatenated exports repeat their header rows.
            yield from (record for record in iterator if not _is_survey_header(record))
        else:
            yield record
    yield from iterator


def _is_survey_header(record: Record) -> bool:
    if any(record.get(name) == label for name, label in _QUALTRICS_LABELS.items()):
        return True
    return is_import_id_row(record.values())


def is_import_id_row(cells: Iterable[Any]) -> bool:
    """Return whether `cells` are the third header row of a Qualtrics export."""
    return any(isinstance(cell, str) and cell.startswith(_QUALTRICS_IMPORT_ID_PREFIXES) for cell in cells)


def extract_retweet_text(retweeted_status: Record) -> str | None:
    """Return the untruncated text of a retweeted tweet."""
    extended_tweet = retweeted_status.get("extended_tweet")
    tweet = extended_tweet if isinstance(extended_tweet, dict) else retweeted_status
    return tweet.get("full_text") or tweet.get("text")


def restore_full_text(record: Record, text_column: str) -> Record:
    """Return a flattened `record` whose `text_column` has the untruncated text, if it is a tweet that has one."""
    if text_column not in ("text", "full_text") or record.keys().isdisjoint(_FULL_TWEET_COLUMNS):
        return record
    record = dict(record)
    full_texts = [record.pop(name, None) for name in _FULL_TWEET_COLUMNS]
    record[text_column] = next((text for text in full_texts if isinstance(text, str) and text), record[text_column])
    return record
