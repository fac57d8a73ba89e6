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


def add_source(settings: Settings, name: str, source: Mapping[str, Any]) -> Settings:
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


def _with_source(text: str, name: str, source: Mapping[str, Any]) -> str:
    document: Any = yaml.compose(as_yaml(text), yaml.CSafeLoader)
    newline = "\r\n" if "\r\n" in text else "\n"
    sections = {key.value: (key, value) for key, value in document.value} if document else {}
    if "sources" not in sections:
        start = newline if text and not text.endswith("\n") else ""
        return f"{text}{start}sources:{newline}  {_line(name, source)}{newline}"
    key, sources = sections["sources"]
    if isinstance(sources, yaml.ScalarNode):  # nothing follows the key
        return _with_lines(text, key.end_mark.line + 1, [f"  {_line(name, source)}"], newline)
    if sources.flow_style:
        entry = json.dumps({name: dict(source)}, ensure_ascii=False)[1:-1] if key.style == '"' else _line(name, source)
        return _in_braces(text, sources, entry, newline)
    return _in_block(text, sources, name, source, newline)


def _in_braces(text: str, sources: yaml.MappingNode, entry: str, newline: str) -> str:
    row, column = sources.start_mark.line, sources.start_mark.column + 1
    if sources.value:
        last_name, last_source = sources.value[-1]
        gap = " " if last_name.start_mark.line == row else newline + " " * last_name.start_mark.column
        row, column, entry = last_source.end_mark.line, last_source.end_mark.column, f",{gap}{entry}"
    lines = text.split("\n")
    lines[row] = lines[row][:column] + entry + lines[row][column:]
    return "\n".join(lines)


def _in_block(text: str, sources: yaml.MappingNode, name: str, source: Mapping[str, Any], newline: str) -> str:
    last_name, last_source = sources.value[-1]
    indent = " " * last_name.start_mark.column
    if last_source.flow_style and not any(isinstance(value, list) for value in source.values()):
        added = [_line(name, source)]
    else:
        step = "  " if last_source.flow_style else " " * max(1, last_source.start_mark.column - len(indent))
        added = [f"{_flow(name)}:"]
        for key, value in source.items():
            if isinstance(value, list):
                added += [f"{step}{key}:", *(f"{step * 2}- {_flow(one)}" for one in value)]
            else:
                added.append(f"{step}{key}: {_flow(value)}")
    # The last source's lines are those indented beneath its name, its own comments among them.
    end = last_name.start_mark.line + 1
    for row, line in enumerate(text.split("\n")[end : sources.end_mark.line + 1], end):
        content = as_yaml(line).rstrip()
        if content.startswith(f"{indent} ") or content.lstrip().startswith(("}", "]")):
            end = row + 1
    return _with_lines(text, end, [indent + line for line in added], newline)


def _with_lines(text: str, row: int, added: list[str], newline: str) -> str:
    lines = text.split("\n")
    return newline.join(("\n".join(lines[:row]).removesuffix("\r"), *added, "\n".join(lines[row:])))


def _line(name: str, source: Mapping[str, Any]) -> str:
    return f"{_flow(name)}: {_flow(source)}"


def _flow(value: Any) -> str:
    if isinstance(value, Mapping):
        return f"{{{', '.join(f'{key}: {_flow(inner)}' for key, inner in value.items())}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(_flow, value))}]"
    is_plain = isinstance(value, str) and value.isidentifier() and value.lower() != "null"
    return str(value) if is_plain else json.dumps(value, ensure_ascii=False)
