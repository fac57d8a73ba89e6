"""Secrets: read from the environment, and kept out of everything that is stored or shown."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from html import escape
from urllib.parse import quote, quote_plus, unquote

from msgspec import json

from frontier_assets.model import Cause, SourceError

SERVICE_SECRETS = (
    "POSTMARK_SERVER_TOKEN",
    "RESEND_API_KEY",
    "SMTP_PASSWORD",
    "TELEGRAM_BOT_TOKEN",
    "GITHUB_TOKEN",
    "HF_TOKEN",
    "ANTHROPIC_API_KEY",
    "TURSO_DATABASE_URL",
    "TURSO_AUTH_TOKEN",
)
PLACEHOLDER = re.compile(r"\$\{(\w+)\}")
_CREDENTIAL = re.compile(
    r"""(?ix)
    (?: ://[^/\s:@]*:(?=[^/\s@]+@)
      | [?&](?:[\w-]*(?:token|secret|password|passwd|signature|auth)|(?:api|access|private|feed)?[_-]?key|sig)=
    )(?P<value>(?!\$\{)[^\s&\#@"'<>]+)"""
)
_SEARCH_WORDS = re.compile(r"(?!.{17})(?:[A-Z]?[a-z]++\d?[-+]?){1,3}|.*[一-鿿].*")
# Replacing a shorter value wherever it occurs would damage ordinary text.
_SHORTEST_SECRET = 8

# Below this level they log addresses and headers, tokens and all.
for _library in ("httpx", "httpcore", "httpx2", "httpcore2", "urllib3", "anthropic"):
    logging.getLogger(_library).setLevel(logging.WARNING)


def mask_url(text: str) -> str:
    """Hide passwords and token parameters that are written out in any address in `text`."""
    return _CREDENTIAL.sub(lambda match: match[0].removesuffix(match["value"]) + "***", text)


def _spellings(value: str) -> list[str]:
    """As a server may echo it: in an address, in HTML, or in JSON as PHP and Gson escape it."""
    in_address = [quote(value, safe=""), quote(value), quote_plus(value), unquote(value)]
    return [value, *in_address, escape(value), value.replace("/", "\\/"), value.replace("=", "\\u003d")]


class Secrets:
    """The environment as this config sees it. `config_values` are searched for ${NAME} and written-out tokens."""

    def __init__(self, environment: Mapping[str, str], config_values: Iterable[str] = ()) -> None:
        self._environment = environment
        masks = {
            spelling: mask
            for value, mask in self._find("\n".join(config_values))
            for spelling in _spellings(value)
            if len(value) >= _SHORTEST_SECRET
        }
        self._masks = sorted(masks.items(), key=lambda pair: -len(pair[0]))

    def _find(self, config_text: str) -> Iterator[tuple[str, str]]:
        for name in {*SERVICE_SECRETS, *PLACEHOLDER.findall(config_text)}:
            value = self.get(name) or ""
            config_text += f"\n{value}"
            # A bare origin or host is no secret, and every link of its site begins with it.
            is_host = re.search(rf"://\$\{{{name}\}}(?:/|:\d|$)", config_text, re.M)
            if name in SERVICE_SECRETS or not (is_host or re.fullmatch(r"https?://[^/@?]+/?", value)):
                yield value, f"${{{name}}}"
        for match in _CREDENTIAL.finditer(config_text):
            # `key=` also gives the words of a search, which must stay as they are in every title.
            if not (match[0][1:].startswith("key=") and _SEARCH_WORDS.fullmatch(unquote(match["value"]))):
                yield match["value"], "***"

    def get(self, name: str) -> str | None:
        return self._environment.get(name, "").strip() or None

    def expand(self, configured: str) -> str:
        """Fill in each ${NAME}. Only for text from the config: content must never read the environment."""

        def value(match: re.Match[str]) -> str:
            if found := self.get(match[1]):
                return found
            raise SourceError(Cause.NEEDS_SECRET, f"needs {match[1]}")

        return PLACEHOLDER.sub(value, configured)

    def scrub(self, content: str) -> str:
        """Replace this config's own secrets, which a server may echo back."""
        for value, mask in self._masks:
            content = content.replace(value, mask)
        return content

    def are_in_json(self, encoded: bytes) -> bool:
        """Whether `scrub` might change any string in what msgspec encoded."""
        return any(json.encode(value)[1:-1] in encoded for value, _ in self._masks)

    def scrub_bytes(self, content: bytes) -> bytes:
        for value, mask in self._masks:
            content = content.replace(value.encode(errors="replace"), mask.encode())
        return content

    def redact(self, message: str) -> str:
        """Make an error or an address safe to store and show."""
        return mask_url(self.scrub(message))
