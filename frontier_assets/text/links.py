"""Links: which are safe to keep, when two spellings are one, and whose site they are on."""

import re
from functools import lru_cache
from urllib.parse import parse_qsl, unquote, urlencode, urljoin, urlsplit

from frontier_assets.model import sha256

ZHIHU = "zhihu.com"
_LONGEST_LINK = 4000
_FROM_ROOT = re.compile(r"(?:https?:/)?/\w")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_TRACKING = re.compile(r"utm_\w+|spm|ref|ref_src|fbclid|gclid|mc_[ce]id|share_\w+|isappinstalled|chksm|scene", re.I)


def web_link(link: str | None, base: str = "") -> str | None:
    """An absolute http or https address with no white space, or None."""
    if not link or not link.strip() or len(link) > _LONGEST_LINK:
        return None
    try:
        if base and _FROM_ROOT.match(link):  # so a site's menus are resolved once, and not for each of its pages
            parts = urlsplit(base)
            base = f"{parts.scheme}://{parts.netloc}" if parts.scheme and parts.netloc else base
        return _resolved(link.strip(), base)
    except ValueError:
        return None


@lru_cache(maxsize=1024)
def _resolved(link: str, base: str) -> str | None:
    url = urljoin(base, link) if base else link
    url = _UNPRINTABLE.sub("", url).replace(" ", "%20")
    parts = urlsplit(url)
    return url if parts.scheme in {"http", "https"} and parts.netloc else None


@lru_cache(maxsize=1024)
def canonical_link(url: str) -> str:
    """The link without what does not identify its page: scheme, www, tracking, parameter order, a last slash."""
    parts = urlsplit(url)
    link = parts.netloc.lower().removeprefix("www.") + unquote(parts.path).rstrip("/")
    if parts.query:
        kept = sorted(
            pair for pair in parse_qsl(parts.query, keep_blank_values=True) if not _TRACKING.fullmatch(pair[0])
        )
        link += f"?{urlencode(kept)}" if kept else ""
    # Changelogs and script-drawn sites tell their entries apart by fragment alone.
    return f"{link}#{parts.fragment}" if parts.fragment else link


def link_key(url: str) -> str:
    return sha256(canonical_link(url))[:20]


def site_of(url: str) -> str:
    host = re.sub(r"^(?:www|m)\.", "", urlsplit(url).hostname or "")
    return ZHIHU if host.endswith(f".{ZHIHU}") else host


@lru_cache(maxsize=1024)
def is_walled(url: str) -> bool:
    """WeChat and Zhihu are captured by hand, and never fetched."""
    return f".{urlsplit(url).hostname}".endswith((".weixin.qq.com", f".{ZHIHU}"))
