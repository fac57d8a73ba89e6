"""Adds a source to the config file, leaving its comments, layout, encoding and line ends as they are."""

import json
import shutil
from collections.abc import Mapping
from itertools import count
from typing import Any

import yaml

from frontier_assets.model import InputError
from frontier_assets.settings import DELIVERY_SOURCES, Settings
from frontier_assets.settings.load import as_yaml, parse_settings, read_user_file


def free_name(settings: Settings, wanted: str) -> str:
    taken = {*settings.sources, *DELIVERY_SOURCES}
    return next(name for number in count(1) if (name := wanted if number == 1 else f"{wanted}_{number}") not in taken)


def add_source(settings: Settings, name: str, source: Mapping[str, str]) -> Settings:
    """The file is replaced whole, and only if it then says what it did before and this source besides."""
    path = settings.path
    text = read_user_file(path)
    before = parse_settings(text, path, {})
    try:
        edited = _with_source(text, name, source)
        after = parse_settings(edited, path, {})
    except InputError:
        after = before
    expected = before.model_dump()
    if name not in after.sources or after.model_dump(exclude={"sources": {name}}) != expected:
        raise InputError(f"{path} was left as it is. Add this under `sources` by hand:\n  {_line(name, source)}")

    draft = path.with_name(f".{path.name}.new")
    try:
        shutil.copy2(path, draft)  # for its permissions
        draft.write_bytes(edited.encode(json.detect_encoding(path.read_bytes())))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    return after


def _with_source(text: str, name: str, source: Mapping[str, str]) -> str:
    document: Any = yaml.compose(as_yaml(text), yaml.CSafeLoader)
    sources = next((value for key, value in document.value if key.value == "sources"), document)
    last_name, last_source = sources.value[-1]
    newline = "\r\n" if "\r\n" in text else "\n"
    indent = " " * last_name.start_mark.column
    lines = text.split("\n")

    if sources.flow_style:
        is_json = last_name.style == '"'
        entry = json.dumps({name: dict(source)}, ensure_ascii=False)[1:-1] if is_json else _line(name, source)
        gap = " " if last_name.start_mark.line == sources.start_mark.line else newline + indent
        row, column = last_source.end_mark.line, last_source.end_mark.column
        lines[row] = f"{lines[row][:column]},{gap}{entry}{lines[row][column:]}"
        return "\n".join(lines)

    if last_source.flow_style:
        added = [_line(name, source)]
    else:
        step = " " * max(1, last_source.start_mark.column - len(indent))
        added = [f"{_scalar(name)}:", *(f"{step}{key}: {_scalar(value)}" for key, value in source.items())]
    # The last source's lines are those indented beneath its name, its own comments among them.
    end = last_name.start_mark.line + 1
    for row, line in enumerate(lines[end : sources.end_mark.line + 1], end):
        content = as_yaml(line).rstrip()
        if content.startswith(f"{indent} ") or content.lstrip().startswith(("}", "]")):
            end = row + 1
    head = "\n".join(lines[:end]).removesuffix("\r")
    return head + "".join(newline + indent + line for line in added) + newline + "\n".join(lines[end:])


def _line(name: str, source: Mapping[str, str]) -> str:
    fields = ", ".join(f"{key}: {_scalar(value)}" for key, value in source.items())
    return f"{_scalar(name)}: {{{fields}}}"


def _scalar(value: str) -> str:
    is_plain = value.isidentifier() and value.lower() != "null"
    return value if is_plain else json.dumps(value, ensure_ascii=False)
