"""Turns validation errors into lines that name the key and the likely fix."""

import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from typing import Any, get_args
from zoneinfo import available_timezones

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from frontier_assets.settings import Settings
from frontier_assets.settings.base import Section


def explain(error: ValidationError, document: Any) -> Iterator[str]:
    for detail in error.errors():
        yield f"{_key(detail, document) or 'the file'}: {_advice(detail)}"


def _key(detail: ErrorDetails, document: Any) -> str:
    """The path as the file spells it, without the union tags and list positions that validation adds."""
    key = ""
    for step in detail["loc"]:
        if isinstance(document, list) and isinstance(step, int) and step < len(document):
            key, document = f"{key}[{step}]", document[step]
        elif isinstance(document, dict) and step in document:
            key, document = f"{key}.{step}", document[step]
    if detail["type"] == "missing":
        key += f".{detail['loc'][-1]}"
    if detail["type"].startswith("union_tag"):
        key += ".kind"
    return key.lstrip(".")


def _advice(detail: ErrorDetails) -> str:
    given, context = detail["input"], detail.get("ctx", {})
    match detail["type"]:
        case "extra_forbidden":
            return "unknown key." + _for_unknown(str(detail["loc"][-1]))
        case "missing" | "union_tag_not_found":
            return "this key is required."
        case "union_tag_invalid" | "literal_error" | "enum":
            value = context.get("tag", given)
            choices = re.findall("'(.*?)'", context.get("expected_tags") or context["expected"])
            return f"{value!r} is not one of {', '.join(choices)}." + _nearest(str(value), choices)
        case "zoneinfo_str":
            nearest = _nearest(str(given), available_timezones()) or " Use a name such as Europe/London."
            return f"{given!r} is not a time zone.{nearest}"
        case "model_type" | "dict_type" | "model_attributes_type":
            return f"expected `key: value` pairs, not {given!r:.60}. Check the indentation and the space after `:`."
        case "string_pattern_mismatch" if detail["loc"][-1] == "[key]":
            return "a name may hold only letters, digits, `_`, `-` and `.`."
        case "value_error":
            return f"{context['error']}."
        case _:
            return f"{detail['msg'].removeprefix('Input ')}, not {given!r:.60}."


def _nearest(word: str, choices: Iterable[str]) -> str:
    by_lower_case = {choice.lower(): choice for choice in choices}
    match = get_close_matches(word.lower(), by_lower_case, n=1)
    return f" Did you mean {by_lower_case[match[0]]}?" if match else ""


def _for_unknown(key: str) -> str:
    homes = [section for section in sections() if key in _keys(section)]
    if not homes:
        return _nearest(key, (known for section in sections() for known in _keys(section))) or " Remove it."
    if Settings in homes:
        return " It belongs at the top level; check the indentation."
    for name, field in Settings.model_fields.items():
        if not {field.annotation, *get_args(field.annotation)}.isdisjoint(homes):
            return f" It belongs under {name}; check the indentation."
    return " It belongs to another kind of source, or deeper in one."


def sections(parent: type[Section] = Section) -> Iterator[type[Section]]:
    for section in parent.__subclasses__():
        yield section
        yield from sections(section)


def _keys(section: type[Section]) -> list[str]:
    return [field.alias or name for name, field in section.model_fields.items()]
