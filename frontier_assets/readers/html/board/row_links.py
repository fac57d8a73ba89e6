"""Where a board's links lead, and the deadlines hidden beside them."""

import re
from datetime import date, datetime, timedelta

from selectolax.lexbor import LexborNode

from frontier_assets.model import BEIJING
from frontier_assets.readers.html import page_regions
from frontier_assets.text.links import web_link

_QUOTED = re.compile(r"""["']([^"']*)["']""")
_ADDRESS = re.compile(r"[^\s<>]*(?:/|\.(?:s?html?|jsp|aspx?|php|pdf|docx?))[^\s<>]*")
_CALL = re.compile(r"""(\w{1,60})\(\s*["']?([\w-]+)""")


class Links:
    """Reads the addresses of a page's links, including those that a script follows."""

    def __init__(self, html: str, base: str):
        self.html, self.base = html, base
        self.prefixes: dict[str, str | None] = {}

    def address(self, link: LexborNode) -> str | None:
        attributes = link.attrs
        for name in ("href", "data-href", "data-url"):
            value = attributes.sget(name).strip()
            if (not value.startswith("#") or value.startswith("#/")) and (url := web_link(value, self.base)):
                return url
        script = f"{attributes.sget('onclick')} {attributes.sget('href')}"[:500]
        for quoted in _QUOTED.findall(script):
            if _ADDRESS.fullmatch(quoted) and not re.fullmatch(page_regions.DAY, quoted):
                return web_link(quoted, self.base)
        call = _CALL.search(script)
        prefix = self._prefix(call[1]) if call else None
        return web_link(prefix.format(call[2]), self.base) if call and prefix else None

    def _prefix(self, function: str) -> str | None:
        """The address that a function such as `function show(id) { location = "/detail/" + id }` builds."""
        if function not in self.prefixes and len(self.prefixes) < 20:
            pattern = (
                rf"""function\s+{function}\s*\(\s*(\w+)[^}}]{{0,400}}?["']([^"'\s{{}}]{{0,200}}[/=_])["']\s*\+\s*\1\b"""
                r"""(?:\s*\+\s*["'](\.\w+))?"""
            )
            found = re.search(pattern, self.html)
            self.prefixes[function] = f"{found[2]}{{}}{found[3] or ''}" if found else None
        return self.prefixes.get(function)


def stated_deadlines(page: LexborNode, links: Links) -> dict[str, date]:
    """Deadlines that rows carry unseen, in epoch milliseconds, by the row's address."""
    found = {}
    for node in page.css("[class*=endtime i],[date-end]"):
        stamp = (node.attrs.sget("date-end") or node.text()).strip()
        link = node.parent.css_first("a[href]") if node.parent and re.fullmatch(r"[12]\d{12}", stamp) else None
        if link and (url := links.address(link)):
            # Midnight ends the day before.
            found[url] = (datetime.fromtimestamp(int(stamp) / 1000, BEIJING) - timedelta(seconds=1)).date()
    return found
