"""CHAT transcripts, as in CHILDES and TalkBank: the words of the main tiers. A file is a document."""

from collections.abc import Iterator

from wordbreadth.corpus.io.source import Source
from wordbreadth.corpus.text.segment import segment_passages
from wordbreadth.corpus.text.sentence import Passage, Sentence
from wordbreadth.corpus.text.speakers import SPEAKER_COLUMN


def matches_format(source: Source) -> bool:
    return source.suffix == ".cha" or source.head.startswith(("@UTF8\n", "@Begin\n"))


def read_sentences(source: Source) -> Iterator[Sentence]:
    return segment_passages(source, _iterate_passages(source))


def _iterate_passages(source: Source) -> Iterator[Passage]:
    from rustling.chat import CHAT, ChangeableHeader

    text = source.read_text()
    try:
        transcript = CHAT.from_strs([text], parallel=False, strict=False, mor_tier=None, gra_tier=None)
    except ValueError as error:
        raise source.make_error(f"malformed CHAT ({error})") from error
    roles = {participant.code: participant.role for participant in transcript.participants()}
    date: object = transcript.headers()[0].date
    for utterance in transcript.utterances():
        if isinstance(utterance.changeable_header, ChangeableHeader.Date):  # a later session in the same file
            date = utterance.changeable_header.value
        if not (utterance.participant and utterance.tokens):  # a header between utterances
            continue
        columns = {SPEAKER_COLUMN: utterance.participant}
        if role := roles.get(utterance.participant):
            columns["role"] = role
        if date:
            columns["date"] = str(date)
        yield Passage(source.name, [" ".join(token.word for token in utterance.tokens)], columns)
