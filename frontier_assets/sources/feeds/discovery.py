"""Where a site's feed may be, going by one of its pages."""

import re
from urllib.parse import urljoin

from selectolax.lexbor import LexborHTMLParser

from frontier_assets.readers.html.markup import base_url
from frontier_assets.text.links import site_of, web_link

_FEED_TYPE = re.compile(r"application/(?:(?:rss|atom|rdf)\+xml|feed\+json)|(?:application|text)/xml", re.I)
_FEED_PATH = re.compile(r"(?:(?:^|/)(?:feed|rss|atom)/?|(?:feed|rss|atom|index)\.(?:xml|json)|\.rss|\.atom)$", re.I)
_COMMENTS = re.compile("comment|评论", re.I)
_USUAL_PATHS = ("feed", "rss.xml", "index.xml", "atom.xml", "feed.xml", "rss")
_MOST_NAMED = 5


def feed_candidates(html: str, page_url: str) -> list[str]:
    """Best first: feeds that the page declares, those on its site that it links to, then the usual paths."""
    page = LexborHTMLParser(html)
    base = base_url(page, page_url)
    declared = [
        link.attributes for link in page.css("link[href]") if _FEED_TYPE.match(link.attributes.get("type") or "")
    ]
    declared.sort(key=lambda link: bool(_COMMENTS.search(f"{link.get('title')} {link['href']}")))
    linked = (web_link(anchor.attributes["href"], base) for anchor in page.css("a[href]"))
    named = [
        *(web_link(link["href"], base) for link in declared),
        *(url for url in linked if url and _FEED_PATH.search(url) and site_of(url).endswith(site_of(page_url))),
    ]
    folder = page_url.partition("?")[0].rstrip("/") + "/"
    usual = (urljoin(folder, root + path) for root in ("", "/") for path in _USUAL_PATHS)
    return list(dict.fromkeys([*list(dict.fromkeys(filter(None, named)))[:_MOST_NAMED], *usual]))
