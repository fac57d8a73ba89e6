"""Made-up RSS."""

from collections.abc import Iterable
from datetime import datetime
from email.utils import format_datetime
from html import escape
from typing import NamedTuple


class Post(NamedTuple):
    title: str
    link: str
    published: datetime
    summary: str = ""


def rss(title: str, posts: Iterable[Post]) -> str:
    items = "".join(
        f"<item><title>{escape(post.title)}</title><link>{escape(post.link)}</link><guid>{escape(post.link)}</guid>"
        f"<pubDate>{format_datetime(post.published)}</pubDate><description>{escape(post.summary)}</description></item>"
        for post in posts
    )
    about = f"<title>{escape(title)}</title><link>https://example.org/</link><description>A feed.</description>"
    return f'<?xml version="1.0" encoding="UTF-8"?><rss version="2.0"><channel>{about}{items}</channel></rss>'
