"""Validate options, and report the first error in one line."""

import difflib
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from wordbreadth.config.base import Section
from wordbreadth.errors import InputError


def validate_section[Options: Section](section: type[Options], values: Any, prefix: str = "") -> Options:
    """Return `values` as `section`, or raise an `InputError` whose message starts with `prefix`."""
    try:
        return section.model_validate(values)
    except ValidationError as failure:
        # A misspelled key also makes the right one missing. In a union, the deepest error is the relevant one.
        error = max(failure.errors(), key=lambda error: (error["type"] == "extra_forbidden", len(error["loc"])))
        raise InputError(prefix + _format_error(error, section)) from None


def list_keys(section: type[Section]) -> set[str]:
    """Return the keys of `section` and of every section nested in it."""
    keys = set(section.model_fields)
    annotations = [field.annotation for field in section.model_fields.values()]
    while annotations:
        annotation = annotations.pop()
        if isinstance(annotation, type) and issubclass(annotation, Section):
            keys |= list_keys(annotation)
        annotations.extend(getattr(annotation, "__args__", ()))
    return keys


def _format_error(error: ErrorDetails, section: type[Section]) -> str:
    error_type, location, value = error["type"], error["loc"], error["input"]
    key = ".".join(str(part) for part in location if "[" not in str(part) and part != "str")
    if error_type == "extra_forbidden":
        matches = difflib.get_close_matches(str(location[-1]), sorted(list_keys(section) - {location[-1]}), 1, 0.7)
        advice = f"did you mean '{matches[0]}'?" if matches else "see config/README.md"
        return f"unknown key '{key}'; {advice}"
    if error_type == "missing":
        return f"'{key}' is required"
    if error_type == "string_type" and (value is None or isinstance(value, bool)):
        return f"{key}: YAML read this as {value}; put the word in quotes"
    if error_type in ("tuple_type", "too_long") and "pairs" in location:
        return f"{key}: write each pair in brackets of its own, as in [[bank, river]] (got {value!r})"
    if error_type == "string_pattern_mismatch":
        if not value.strip():
            return f"{key} cannot be blank"
        expected = "a code such as en or ja" if location[-1] == "language" else "letters, digits, spaces, - and ."
        return f"{key}: expected {expected} (got {value!r})"
    if error_type == "value_error":
        return f"{key}: {error['msg'].removeprefix('Value error, ')}"
    return f"{key}: {error['msg']} (got {str(value)[:60]!r})"
