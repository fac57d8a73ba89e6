"""Fetches a notice whose text lies behind JSON calls, and sets it out as the page that its script would draw."""

import re
from html import escape
from urllib.parse import urljoin

import httpx

from frontier_assets.docket.crawl import json_fields
from frontier_assets.docket.crawl.profiles import JSON_NOTICES, JsonNotice
from frontier_assets.model import Cause, SourceError, Validators, sha256
from frontier_assets.net.fetcher import Fetcher, Reply


def page_from_json(fetcher: Fetcher, url: str, held: Validators) -> Reply | None:
    """None for an ordinary page. Only the profile's fields are kept, so a count of comments is never an edit."""
    for shape in JSON_NOTICES:
        if found := re.search(shape.link, url):
            body = _page(fetcher, url, shape, found[1]).encode(errors="replace")
            fresh = Validators(body_hash=sha256(body), fetched_in_full_at=held.fetched_in_full_at)
            return Reply(url, 200, httpx.Headers(), body, fresh, unchanged=fresh.body_hash == held.body_hash)
    return None


def _page(fetcher: Fetcher, url: str, shape: JsonNotice, key: str) -> str:
    def link(template: str) -> str:
        return urljoin(url, template.format(id=key))

    if shape.lookup:
        call, pattern = shape.lookup
        if not (found := re.search(pattern, str(fetcher.get(link(call)).json()).replace("'", '"'))):
            raise SourceError(Cause.EMPTY, "the site no longer says where its text is")
        key = found[1]
    answer = fetcher.get(link(shape.call)).json()
    if not (body := json_fields.text(answer, shape.body)):
        raise SourceError(Cause.EMPTY, f"the reply has no {shape.body}")
    if deadline := json_fields.day(answer, shape.deadline):
        body += f"<p>征求意见截止日期：{deadline.year}年{deadline.month}月{deadline.day}日。</p>"
    if shape.file:
        call, field, file = shape.file
        if name := json_fields.title(fetcher.get(link(call)).json(), field):
            body += f'<p>附件：<a href="{escape(link(file))}">{escape(name)}</a></p>'
    title, published = escape(json_fields.title(answer, shape.title)), json_fields.day(answer, shape.published)
    return (
        f'<!DOCTYPE html><html><head><meta charset="utf-8"><title>{title}</title>'
        f'<meta name="ArticleTitle" content="{title}"><meta name="PubDate" content="{published or ""}"></head>'
        f'<body><article><h1>{title}</h1><div class="content">{body}</div></article></body></html>'
    )
