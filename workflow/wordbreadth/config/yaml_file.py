"""Read a config file, with the checks for errors that Snakemake reports without a line number, or not at all."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, ClassVar

import yaml

from wordbreadth.errors import InputError


class _StringLoader(yaml.SafeLoader):
    """Loads every scalar as the string that was typed, and resolves merge keys."""

    yaml_implicit_resolvers: ClassVar = {"<": yaml.SafeLoader.yaml_implicit_resolvers["<"]}  # type: ignore[misc]


def read_config_text(path: Path) -> str:
    """Return the text of a config file, after checking that it is a YAML mapping without duplicate keys."""
    try:
        text = path.read_text("utf-8-sig")
        root = yaml.compose(text, _StringLoader)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8; save it again as UTF-8") from None
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark or error.problem_mark
        raise InputError(f"{path}, line {mark.line + 1 if mark else 1}: not valid YAML: {error.problem}") from None
    except yaml.YAMLError:
        raise InputError(f"{path} is binary, or not UTF-8") from None
    if not isinstance(root, yaml.MappingNode):
        raise InputError(f"{path} has no keys; it needs at least `corpora`")
    _check_unique_keys(path, root)
    return text


def restore_literal_strings(config: Mapping[str, Any], files: Iterable[str | Path]) -> Mapping[str, Any]:
    """Undo YAML's conversion of scalars in `config`, which Snakemake read from `files`: no and 007 can be words."""
    for file in files:
        text = read_config_text(Path(file))
        config = _restore_value(config, yaml.safe_load(text), yaml.load(text, _StringLoader))
    return config


def _restore_value(value: Any, parsed: Any, literal: Any) -> Any:
    """`parsed` and `literal` are the file's two readings of `value`, which --config may have overridden."""
    if isinstance(value, Mapping) and isinstance(parsed, dict):
        # YAML merges keys such as 1 and 01, in which case only those that it left unchanged are restored.
        same_keys = len(parsed) == len(literal)
        literal_keys = dict(zip(parsed, literal, strict=True)) if same_keys else {key: key for key in literal}
        restored = {}
        for key, item in value.items():
            if key in parsed and key in literal_keys:
                restored[literal_keys[key]] = _restore_value(item, parsed[key], literal[literal_keys[key]])
            else:
                restored[key] = item
        return restored
    if isinstance(value, list) and isinstance(parsed, list) and len(value) == len(parsed):
        return list(map(_restore_value, value, parsed, literal, strict=True))
    return literal if isinstance(literal, str) and repr(value) == repr(parsed) else value


def _check_unique_keys(path: Path, node: yaml.Node) -> None:
    """YAML would keep only the last value of a key, and so lose, for example, a first list of pairs."""
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _check_unique_keys(path, item)
    elif isinstance(node, yaml.MappingNode):
        keys_with_values = []
        for key, value in node.value:
            if key.value in keys_with_values:
                raise InputError(f"{path}, line {key.start_mark.line + 1}: '{key.value}' is given twice")
            if value.value:
                keys_with_values.append(key.value)
            _check_unique_keys(path, value)
