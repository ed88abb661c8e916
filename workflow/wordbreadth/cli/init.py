"""`wordbreadth init`: a config to start from."""

import json
import os
from argparse import ArgumentParser, Namespace
from pathlib import Path
from string import Template

from wordbreadth.cli.options import CORPUS_HELP, add_option, expand_per_corpus
from wordbreadth.cli.streams import print_output
from wordbreadth.config.options import AUTO, ModelOptions, ReadOptions
from wordbreadth.errors import InputError
from wordbreadth.storage.atomic import write_text

_TEMPLATE_PATH = Path(__file__).with_name("config_template.yaml.in")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("directory", nargs="?", default=".", help="default: the current directory")
    parser.add_argument("--corpus", action="append", metavar="PATH", help=CORPUS_HELP)
    add_option(parser, "language", ReadOptions.model_fields["language"])
    add_option(parser, "format", ReadOptions.model_fields["format"])
    add_option(parser, "model", ModelOptions.model_fields["name"])


def run_command(arguments: Namespace) -> None:
    directory = Path(arguments.directory)
    config_path = directory / "config.yaml"
    if config_path.exists():
        raise InputError(f"{config_path} already exists; edit it, or delete it first")
    paths = [_make_relative(path, directory) for path in arguments.corpus] if arguments.corpus else ["corpus"]
    names = _choose_corpus_names(paths)
    languages = expand_per_corpus(arguments, "language", len(paths))
    formats = expand_per_corpus(arguments, "format", len(paths))
    corpora = "".join(map(_format_corpus, names, paths, languages, formats, strict=True))

    models = "# models:\n#   bert: {name: google-bert/bert-base-uncased, layer: 5}"
    if arguments.model:
        models = f"models:\n  model: {{name: {_quote_string(_make_relative(arguments.model, directory))}}}"
    across = "# across:\n#   - {corpora: [earlier, later], scan: true}"
    if len(names) > 1:
        across = f"across:\n  - {{corpora: [{', '.join(map(_quote_string, names[:2]))}], scan: true}}"

    template = Template(_TEMPLATE_PATH.read_text("utf-8"))
    write_text(config_path, template.substitute(corpora=corpora, models=models, across=across))
    print_output(
        f"Wrote {config_path}. Check its corpus path, add your pairs, then run `wordbreadth run` in that directory."
    )


def _format_corpus(name: str, path: str, language: str | None, format_name: str | None) -> str:
    return (
        f"  {_quote_string(name)}:\n"
        f"    path: {_quote_string(path)}  # a file, directory or glob\n"
        f"    language: {language or AUTO}\n"
        f"    format: {format_name or AUTO}\n"
    )


def _choose_corpus_names(paths: list[str]) -> list[str]:
    """Name each of several corpora for its file or directory, if those names are valid and distinct."""
    if len(paths) == 1:
        return ["corpus"]
    names = [Path(path.removeprefix("nltk:").removeprefix("example:")).stem for path in paths]
    are_valid = all(name.replace("-", "").replace("_", "").isalnum() for name in names)
    if are_valid and len(set(names)) == len(names):
        return names
    return [f"corpus{number}" for number in range(1, len(paths) + 1)]


def _make_relative(path: str, directory: Path) -> str:
    """Return a path that was typed in the current directory, as a config in `directory` must give it."""
    is_local = Path(path).exists() or any(character in path for character in "*?[")
    return os.path.relpath(path, directory) if is_local and not Path(path).is_absolute() else path


def _quote_string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
