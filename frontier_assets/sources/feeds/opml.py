"""Reads the feed addresses of an OPML file, well-formed or not."""

import re

from frontier_assets.model import Cause, SourceError
from frontier_assets.settings.secrets import PLACEHOLDER
from frontier_assets.text.links import web_link
from frontier_assets.text.plain import one_line, unescaped

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
# Exports often leave quotes, & and < unescaped in titles, which stops an XML parser before the address.
_ADDRESS = re.compile(r"""xmlUrl\s*[=＝]\s*(?:["“”]([^"“”<>]*)|['‘’]([^'‘’<>]*)|((?:[^\s<>/]|/(?!>))+))""", re.I)
_BARE_HOST = re.compile(r"[\w-]+(?:\.[\w-]+)+(?::\d+)?(?:/|$)")
_FEED_SCHEME = re.compile(r"^feed:(?://|(?=https?:))", re.I)


def is_opml(text: str) -> bool:
    return bool(re.search(r"<opml\b", text[:2000], re.I))


def read_opml(text: str) -> list[str]:
    """Every feed's address, once, in order. An address in the file can never name a secret."""
    if not is_opml(text):
        raise SourceError(Cause.NOT_A_FEED, "this is not an OPML file")
    links = (_link("".join(spellings)) for spellings in _ADDRESS.findall(_COMMENT.sub("", text)))
    if addresses := list(dict.fromkeys(filter(None, links))):
        return addresses
    raise SourceError(Cause.EMPTY, "the OPML file lists no feeds")


def without_placeholders(url: str) -> str:
    """The same address, spelled so that it reads no secret when it is fetched like one from the config."""
    return PLACEHOLDER.sub(r"%24%7B\1%7D", url)


def _link(written: str) -> str:
    """An address that cannot be mended is kept, so that it fails in the heartbeat."""
    address = re.sub(r"^(\w+)[:：][/／]{2}", r"\1://", one_line(unescaped(written)))
    address = _FEED_SCHEME.sub(lambda scheme: "http://" if scheme[0].endswith("/") else "", address)
    link = web_link(address) or (web_link(f"https://{address}") if _BARE_HOST.match(address) else None)
    return without_placeholders(link or address[:200])
