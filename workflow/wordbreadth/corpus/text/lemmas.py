"""Lemmatize unannotated text, with simplemma."""

from wordbreadth.corpus.text.scripts import UNSPACED_LANGUAGES
from wordbreadth.corpus.text.sentence import normalize_word
from wordbreadth.errors import InputError

_SIMPLEMMA_CODES = {"no": "nb", "hr": "hbs", "bs": "hbs", "sr": "hbs"}


def guess_lemma(word: str, language: str) -> str:
    """Return the normalized lemma of a surface form. Case matters: German Reise is a noun, and reise a verb."""
    form = normalize_word(word, language)
    if language in UNSPACED_LANGUAGES or len(form) < 2:  # the M of M. Dupont is not mètre
        return form
    import simplemma

    # An all-uppercase word has no case information, and simplemma would lowercase a Turkish I incorrectly.
    if word[0].isupper() and (language == "de" or not word.isupper()) and language not in ("tr", "az"):
        form = form.capitalize()
    try:
        lemma = simplemma.lemmatize(form, _SIMPLEMMA_CODES.get(language, language))
    except ValueError as error:
        raise InputError(f"cannot find lemmas for language '{language}'; set `unit` to form") from error
    return normalize_word(lemma, language)


def is_in_dictionary(word: str, language: str) -> bool:
    import simplemma

    try:
        return simplemma.is_known(word, _SIMPLEMMA_CODES.get(language, language))
    except ValueError:  # there is no dictionary for the language
        return False
