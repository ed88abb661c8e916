"""The flags that come from the declarations in config/options.py, and the corpora that they describe."""

from argparse import ArgumentParser, Namespace, _ActionsContainer
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from wordbreadth.config.base import get_interface
from wordbreadth.config.keywords import KEYWORD_SECTIONS, iterate_keywords
from wordbreadth.config.options import CorpusOptions, DesignOptions, WordOptions
from wordbreadth.errors import InputError

if TYPE_CHECKING:
    from wordbreadth.api.corpus import Corpus

TERM_HELP = """A TERM is a word, a phrase ('health care'), alternatives ('terror|terrorism'), a wildcard ('terror*'), or
any of these less a phrase ('security -"social security"')."""
CORPUS_HELP = "a file, directory, glob or example:sotu"
_GROUP_TITLES = {CorpusOptions: "the corpus", DesignOptions: "the documents", WordOptions: "the words"}
_DEFAULT_GROUP_TITLE = "the model and the test"


def add_corpus_arguments(parser: ArgumentParser, command: str) -> None:
    """Add --corpus, and a flag for each option that is declared for `command`."""
    parser.add_argument("--corpus", action="append", required=True, metavar="PATH", help=CORPUS_HELP)
    parser.add_argument("--json", action="store_true", help="print the result as one JSON object")
    parser.add_argument("--no-cache", dest="cache", action="store_false", help="keep no sentences or vectors on disk")
    groups: dict[str, _ActionsContainer] = {}
    for title, name, field in _iterate_command_options(command):
        if title not in groups:
            groups[title] = parser.add_argument_group(title)
        add_option(groups[title], name, field)


def add_option(parser: _ActionsContainer, name: str, field: FieldInfo) -> None:
    """Add an option's flag. Its value stays a string, or None if it is absent, for the config to validate."""
    interface = get_interface(field)
    if interface.flag:
        parser.add_argument(
            interface.flag, dest=name, action="store_const", const=not field.default, help=field.description
        )
        return
    description = field.description or ""
    if field.default not in (None, []) and "default" not in description:
        description += f" (default: {field.default})"
    if interface.per_corpus:
        description += "; once, or once for each corpus"
    is_repeatable = interface.per_corpus or (get_origin(field.annotation) is list and not interface.nargs)
    action = "append" if is_repeatable else "store"
    parser.add_argument(
        f"--{name.replace('_', '-')}",
        action="extend" if interface.extends else action,
        nargs=interface.nargs,
        choices=_list_choices(field.annotation) or None,
        metavar=interface.metavar,
        help=description,
    )


def expand_per_corpus(arguments: Namespace, name: str, corpus_count: int) -> list[str | None]:
    """Return a value for each corpus, from a flag that was given once or once for each."""
    values = getattr(arguments, name) or [None]
    if len(values) not in (1, corpus_count):
        raise InputError(f"give --{name} once, or once for each --corpus")
    return values * (corpus_count // len(values))


def create_corpora(arguments: Namespace) -> list[Corpus]:
    from wordbreadth.api.corpus import Corpus

    corpus_count = len(arguments.corpus)
    keywords: list[dict[str, Any]] = [{} for _ in range(corpus_count)]
    for _, name, field in _iterate_command_options(arguments.command):
        values = [getattr(arguments, name)] * corpus_count
        if get_interface(field).per_corpus:
            values = expand_per_corpus(arguments, name, corpus_count)
        for corpus_keywords, value in zip(keywords, values, strict=True):
            corpus_keywords[name] = value
    return [
        Corpus(path, cache=arguments.cache, **options) for path, options in zip(arguments.corpus, keywords, strict=True)
    ]


def create_corpus(arguments: Namespace) -> Corpus:
    if len(arguments.corpus) > 1:
        raise InputError(f"`{arguments.command}` takes one --corpus, got {len(arguments.corpus)}")
    return create_corpora(arguments)[0]


def _iterate_command_options(command: str) -> Iterator[tuple[str, str, FieldInfo]]:
    """Yield the help group, the keyword and the field of each option of `command`."""
    for section in KEYWORD_SECTIONS:
        for name, _, field in iterate_keywords(section):
            if command in get_interface(field).commands:
                yield _GROUP_TITLES.get(section, _DEFAULT_GROUP_TITLE), name, field


def _list_choices(annotation: Any) -> list[str]:
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [choice for member in get_args(annotation) for choice in _list_choices(member)]
