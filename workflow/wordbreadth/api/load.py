"""Open what a finished run has stored."""

import os
from pathlib import Path
from typing import Any

from wordbreadth.corpus.text.sentence import normalize_word
from wordbreadth.embedding.store import format1
from wordbreadth.embedding.store.identity import ModelIdentity
from wordbreadth.embedding.store.vector_store import VectorStore
from wordbreadth.embedding.store.vocabulary import EmbeddedVocabulary, WordVectors
from wordbreadth.errors import InputError
from wordbreadth.pipeline.stages import has_lost_vectors
from wordbreadth.sampling.clusters import choose_clustering
from wordbreadth.sampling.terms import parse_term
from wordbreadth.sampling.uses import sample_uses
from wordbreadth.storage.paths import RESULTS_DIRECTORY, StorePaths, get_project_store
from wordbreadth.storage.serialization import read_json, read_parquet

_OCCURRENCE_COLUMNS = ["unit", "document", "sentence", "text", "start", "end", "sense", "cluster"]


def load_word(
    word: str,
    results: str | os.PathLike[str] = RESULTS_DIRECTORY,
    *,
    corpus: str | None = None,
    model: str | None = None,
) -> WordVectors:
    """Return a ranked or named word's stored `vectors`, with its `documents` and `occurrences`.

    `corpus` and `model` are names from the config, needed only if the run has several.
    """
    paths = get_project_store(Path(results))
    condition = _select_condition(paths, corpus, model)
    if "shards" in condition:
        word_vectors = format1.read_word(paths, condition, normalize_word(word))
    else:
        word_vectors = _read_word(paths, condition["corpus"], condition["model"], word)
    if not word_vectors:
        raise InputError(f"no vectors of '{word}' are stored: it is absent, or neither ranked nor named in a pair")
    occurrences = word_vectors.occurrences.assign(unit=word_vectors.documents)
    return WordVectors(word_vectors.vectors, occurrences[_OCCURRENCE_COLUMNS], word_vectors.left_out)


def _select_condition(paths: StorePaths, corpus: str | None, model: str | None) -> dict[str, Any]:
    if not paths.provenance.exists():
        raise InputError(f"{paths.provenance.parent} holds no finished run")
    conditions = read_json(paths.provenance)["conditions"]
    matches = [item for item in conditions if corpus in (None, item["corpus"]) and model in (None, item["model"])]
    if len(matches) != 1:
        names = ", ".join(f"corpus={item['corpus']!r} model={item['model']!r}" for item in conditions)
        raise InputError(f"choose one of this run's conditions: {names or 'it ranked no corpus'}")
    return matches[0]


def _read_word(paths: StorePaths, corpus_name: str, model_name: str, word: str) -> WordVectors | None:
    store = VectorStore(paths, ModelIdentity.from_file(paths.get_model(model_name)))
    vocabulary = EmbeddedVocabulary(paths.get_corpus(corpus_name).get_ranking(model_name), store)
    corpus = vocabulary.corpus
    term = parse_term(word, corpus.language)
    is_ranked = term.name in vocabulary.metadata["words"]
    if is_ranked:
        uses = read_parquet(vocabulary.paths.uses, word=term.name)
    else:
        sample = sample_uses(corpus, [term], vocabulary.metadata["sampling"])
        uses = choose_clustering(corpus).label_uses(corpus, sample.uses)
    is_complete = store.find_missing(uses).empty
    if not is_complete and (is_ranked or has_lost_vectors(paths, model_name)):
        raise InputError(f"some vectors of '{word}' were deleted from {store.directory}; run again to rebuild them")
    if not is_complete or uses.empty:
        return None
    texts = corpus.read_sentences(uses["sentence"])
    return WordVectors.from_uses(uses.assign(text=texts), store.get_vectors(corpus, uses))
