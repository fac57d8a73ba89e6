"""What the config's sections share: field types that accept values as people type them, and the limits on HTTP."""

import re
import unicodedata
from pathlib import Path
from typing import Annotated, Any, TypeVar
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationInfo,
)

from frontier_assets.model import Category

T = TypeVar("T")

# A space divides Chinese words, but not those of an English phrase or name. A Chinese space arrives as two.
_BETWEEN_WORDS = re.compile(r"[,，、;；]|(?<=[一-鿿])(?: +(?=[一-鿿])| {2,})| {2,}(?=[一-鿿])")


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        str_strip_whitespace=True,
        validate_by_name=True,
        allow_inf_nan=False,
        defer_build=True,
    )


def as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _as_words(value: Any) -> Any:
    values = as_list(value)
    if not all(isinstance(one, str) for one in values):
        return values
    words = (word.strip().strip("“”‘’") for one in values for word in _BETWEEN_WORDS.split(one))
    return [word for word in words if word]


def folded(value: Any) -> Any:
    """A name from a fixed set, whatever its case or width."""
    return unicodedata.normalize("NFKC", value).strip().lower() if isinstance(value, str) else value


def with_folded_kind(value: Any) -> Any:
    return {**value, "kind": folded(value["kind"])} if isinstance(value, dict) and "kind" in value else value


def _web_address(url: str) -> str:
    if not url.startswith("${"):
        parts = urlsplit(url)
        if parts.scheme not in {"http", "https"} or not parts.hostname:
            raise ValueError("write a whole address, starting with https:// or http://")
    return url


def _beside_config(path: Path, info: ValidationInfo) -> Path:
    folder: Path = info.context["folder"] if info.context else Path()
    try:
        return (folder / path.expanduser()).resolve()
    except RuntimeError:
        raise ValueError(f"{path.parts[0]} is nobody's home folder; for your own, write ~/") from None


def css_selector(selector: str) -> str:
    from selectolax.lexbor import LexborHTMLParser, SelectolaxError

    try:
        LexborHTMLParser("").css(selector)
    except SelectolaxError:
        raise ValueError(f"{selector!r} is not a CSS selector") from None
    return selector


AnyCase = BeforeValidator(folded)
Many = Annotated[tuple[T, ...], BeforeValidator(as_list)]
Words = Annotated[tuple[str, ...], BeforeValidator(_as_words)]
Url = Annotated[str, AfterValidator(_web_address)]
ConfigPath = Annotated[Path, AfterValidator(_beside_config)]
Selector = Annotated[str, AfterValidator(css_selector)]
CategoryName = Annotated[Category, AnyCase]


class Http(Section):
    timeout: PositiveFloat = 20
    retries: NonNegativeInt = 3
    delay: NonNegativeFloat = 1.0
    per_host: PositiveInt = 2
    proxy: str | None = None
    allow_hosts: Words = ()
    mirrors: dict[Url, Url] = {}
    run_deadline: PositiveFloat = 1200


class Tls(Section):
    """For a server that the usual authorities or ciphers do not suit. Its certificate is verified all the same."""

    ca_file: ConfigPath | None = None
    older_ciphers: bool = False


class BaseSource(Tls):
    """What every source may set. A limit that it leaves out comes from `http`."""

    category: CategoryName
    ttl: NonNegativeFloat = 0
    timeout: PositiveFloat | None = None
    retries: NonNegativeInt | None = None
    delay: NonNegativeFloat | None = None
    proxy: str | None = None
