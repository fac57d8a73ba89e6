"""Reads the config file, as people type and save it. A mistake is reported with its key and the likely fix."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args
from zoneinfo import available_timezones

import yaml
from dotenv import dotenv_values
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from frontier_assets.model import InputError
from frontier_assets.settings import Settings
from frontier_assets.settings.base import Section
from frontier_assets.settings.secrets import Secrets, mask_url

DEFAULT_PATH = Path("config/config.yaml")

_SPACES = str.maketrans({"\u00a0": " ", "\u3000": "  "})
_WIDE_COLON_AFTER_KEY = re.compile(r"(?m)(^[ -]*[\w.-]+|[{,，] *[a-z_]+)： *")
_WIDE_COMMA_BEFORE_KEY = re.compile(r"，(?= *[a-z_]+: )")
_WIDE_BRACKETS = re.compile(r"(?m)(?<=: )[【［](.*)[】］](?= *(?:#.*)?\r?$)")


class _Loader(yaml.CSafeLoader):
    """Leaves scalars as text for the schema to read, so that `17:30` is a time and `no` a word."""

    yaml_implicit_resolvers = {
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.CSafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"the key {key.value!r} appears twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        # A key with nothing after it takes its default.
        return {key: value for key, value in super().construct_mapping(node, deep).items() if value is not None}

    def construct_scalar(self, node: yaml.ScalarNode | yaml.MappingNode) -> str:
        return re.sub(r"^[“‘]([^“”‘’]*)[”’]$", r"\1", str(super().construct_scalar(node)))


def config_path(given: Path | None = None) -> Path:
    return (given or Path(os.environ.get("FRONTIER_CONFIG") or DEFAULT_PATH)).expanduser().resolve()


def project_folder(config: Path) -> Path:
    """The folder whose `.env` belongs to this config."""
    return config.parent.parent if config.parent.name == DEFAULT_PATH.parent.name else config.parent


def read_user_file(path: Path) -> str:
    try:
        data = path.read_bytes()
        return data.decode(json.detect_encoding(data))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not Unicode text. Save it as UTF-8.") from None


def load_settings(
    path: Path | None = None, environment: Mapping[str, str] | None = None, *, need_sources: bool = True
) -> Settings:
    """Load the config. Secrets come from `environment`: by default the process's, over the project's `.env`."""
    path = config_path(path)
    if not path.exists():
        raise InputError(f"There is no config at {path}. Run `frontier init`, or pass --config FILE.")
    if environment is None:
        saved = dotenv_values(project_folder(path) / ".env", interpolate=False, encoding="utf-8-sig")
        environment = {name: value for name, value in saved.items() if value} | dict(os.environ)
    settings = parse_settings(read_user_file(path), path, environment)
    if need_sources and not settings.sources:
        raise InputError(f"{path} needs mending:\n  sources: this key is required. `frontier add URL` adds a feed.")
    return settings


def parse_settings(text: str, path: Path, environment: Mapping[str, str]) -> Settings:
    document = _parse_yaml(text, path)
    try:
        secrets = Secrets(environment, _strings(document))
    except RecursionError:
        raise InputError(f"{path} has an alias (*name) inside the value that it names.") from None
    try:
        return Settings.model_validate(document, context={"path": path, "folder": path.parent, "secrets": secrets})
    except ValidationError as error:
        mistakes = "\n".join(f"  {_key(one, document) or 'the file'}: {_advice(one)}" for one in error.errors())
        raise InputError(secrets.redact(f"{path} needs mending:\n{mistakes}")) from None


def as_yaml(text: str) -> str:
    """Replace the spaces and punctuation of a Chinese keyboard where YAML needs its own. Lines keep their numbers."""
    text = _WIDE_COLON_AFTER_KEY.sub(r"\1: ", text.translate(_SPACES).expandtabs(2))
    return _WIDE_BRACKETS.sub(r"[\1]", _WIDE_COMMA_BEFORE_KEY.sub(", ", text))


def _parse_yaml(written: str, path: Path) -> Any:
    text = as_yaml(written)
    try:
        return yaml.load(text, _Loader) or {}
    except yaml.MarkedYAMLError as error:
        number = error.problem_mark.line if error.problem_mark else 0
        line = mask_url("".join(text.split("\n")[number : number + 1]).strip()[:200])
        hint = "\nInside { } or [ ], put quotes around an address." if re.search(r"[{\[].*://", line) else ""
        hint += "\nThe file has tabs, each read as two spaces. Indent with spaces alone." if "\t" in written else ""
        raise InputError(f"{path}, line {number + 1}: {error.problem}.\n  {line}{hint}") from None
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not YAML: {error}") from None


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)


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
