"""Reads the config file, as people type and save it."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml
from dotenv import dotenv_values
from pydantic import ValidationError

from frontier_assets.model import InputError
from frontier_assets.settings import Settings
from frontier_assets.settings.mistakes import explain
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
        mistakes = "\n".join(f"  {mistake}" for mistake in explain(error, document))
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
