"""Classify the language of a text, with py3langid."""

from collections import defaultdict
from functools import cache
from typing import Any

_CHUNK_LENGTH = 2000


def classify_language(text: str) -> tuple[str, float]:
    """Return the ISO 639-1 code of the language that most of `text` is in, and its probability."""
    # The classifier discounts repeated n-grams, so on a whole mixed text it would favor the more varied language.
    probabilities: dict[str, float] = defaultdict(float)
    for start in range(0, len(text), _CHUNK_LENGTH):
        chunk = text[start : start + _CHUNK_LENGTH]
        for language, probability in _load_classifier().rank(chunk):
            probabilities[language] += probability * len(chunk) / len(text)
    return max(probabilities.items(), key=lambda item: item[1], default=("und", 0.0))


@cache
def _load_classifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    classifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    # Most three-letter labels are close to a major language (pcm, wuu, arz, hbo), and match its informal or old texts.
    classifier.set_languages([label for label in classifier.labels if len(label) == 2])
    return classifier
