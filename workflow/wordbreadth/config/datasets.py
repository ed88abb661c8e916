"""The open corpora that a `path` can name, and the wordnets. `corpus/datasets.py` installs them."""

from typing import NamedTuple


class OpenCorpus(NamedTuple):
    provider: str  # the prefix of its path, as in nltk:brown
    format: str
    language: str
    job_count: int  # for tokenization
    pattern: str | None = None
    document_column: str | None = None


OPEN_CORPORA = {
    "brown": OpenCorpus("nltk", "tagged", "en", 2),
    "gutenberg": OpenCorpus("nltk", "text", "en", 2, "{author}-{title}"),
    "jeita": OpenCorpus("nltk", "chasen", "ja", 6),
    "movie_reviews": OpenCorpus("nltk", "text", "en", 2),
    "semcor": OpenCorpus("nltk", "semcor", "en", 2),
    "state_union": OpenCorpus("nltk", "text", "en", 1, "{year}-{president}"),
    "sotu": OpenCorpus("example", "parquet", "en", 1, document_column="id"),
}
OPEN_CORPUS_PREFIXES = ("nltk:", "example:")
OPEN_CORPUS_NAMES = {f"{corpus.provider}:{name}": name for name, corpus in OPEN_CORPORA.items()}  # by path
WORDNETS = {"en": "wordnet", "ja": "omw-1.4/jpn"}  # by language
