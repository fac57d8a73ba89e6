"""Reads the pages of a board in one of three ways: as a static list, as a JSON list, or through MIIT's platform."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from datetime import date
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode, urljoin, urlsplit

from msgspec import DecodeError, Struct, json
from msgspec.structs import replace

from frontier_assets.docket.crawl import json_fields, profiles
from frontier_assets.docket.crawl.pages import WentHomeError, follow, went_home
from frontier_assets.docket.crawl.progress import PageRef, Via
from frontier_assets.docket.crawl.scripts import NeedsScriptError, PageReading, is_enough, read_or_draw
from frontier_assets.docket.identity import address
from frontier_assets.model import Cause, SourceError, Validators
from frontier_assets.net.fetcher import Fetcher, Reply
from frontier_assets.readers.html.board.read import read_listing
from frontier_assets.readers.html.markup import attributes_of
from frontier_assets.readers.html.records import Listing, Row
from frontier_assets.text.decode import decode_page
from frontier_assets.text.links import web_link
from frontier_assets.workers import bounded

_FULL_PAGE = 10  # rows: a list with no pager and fewer than these is taken to be all there is
_REMARKS_SHOWN = 3
_FIELD = re.compile(r"\{(\w+)\}")
# A label that changes when comments close, though the notice does not.
_STATE = r"[【\[（(](?:进行中|征集中|已结束|已截止)[】\]）)]"
_STATE_LABEL = re.compile(rf"^{_STATE}\s*|\s*{_STATE}$")


class ListPage(Struct, frozen=True, kw_only=True):
    rows: tuple[Row, ...]
    next: PageRef | None = None
    full: bool = False  # older rows are known to lie beyond this page
    whole: bool = False  # none ever do
    rolling: bool = False  # it lists only what is open, so rows may all leave between two polls
    validators: Validators | None = None  # when the board's own bytes hold the rows
    redirected_to: str | None = None
    misfit: bool = False  # the selector matched nothing, so the general reader found the rows
    is_drawn: bool = False
    remarks: tuple[str, ...] = ()


class Site(Struct, frozen=True):
    """Reads the pages of one board."""

    fetcher: Fetcher
    kind: str
    url: str
    selector: str | None
    is_drawn: bool = False  # the rows that the page is served with are known not to be the board's

    def first_page(self, fetch: Callable[[], Reply]) -> ListPage | None:
        """None when the page is as it was. No rows means that the board says it has nothing."""
        if (known := profiles.json_list(self.url)) and not known[0].call:
            return self._json(1)
        if urlsplit(self.url).path == profiles.PLATFORM_CALL:
            return self._platform(self.url, 1)
        column = profiles.platform_column(self.kind, self.url)
        try:
            reply = fetch()
            return self._from_shell(reply) or (None if reply.unchanged else self._static(reply, 1))
        except SourceError as error:
            if not column or error.retry_after:
                raise
            with suppress(SourceError):
                return self._platform(self._call(profiles.PLATFORM_CALL, column), 1)
            raise

    def page(self, ref: PageRef) -> ListPage:
        """A later page. One past the end of the list has no rows."""
        try:
            if ref.via is Via.JSON:
                return self._json(ref.number)
            if ref.via is Via.PLATFORM:
                return self._platform(ref.url, ref.number, ref.size)
            return self._static(self.fetcher.get(ref.url), ref.number)
        except SourceError as error:
            if (ref.via, error.cause) in {(Via.GUESS, Cause.MOVED), (Via.PLATFORM, Cause.EMPTY)}:
                return ListPage(rows=())
            raise

    def _listing(self, html: str, url: str) -> Listing:
        listing = bounded(read_listing)(html, url, self.selector)
        if listing.needs_script and not listing.rows:
            raise NeedsScriptError("list")
        rows = (replace(row, title=_STATE_LABEL.sub("", row.title) or row.title) for row in listing.rows)
        return replace(listing, rows=tuple(rows))

    def _read(self, served: Reply) -> PageReading[Listing]:
        def read(reply: Reply) -> Listing:
            return self._listing(decode_page(reply.body), reply.url)

        return read_or_draw(self.fetcher, served, read, was_drawn=self.is_drawn or None)

    def _static(self, reply: Reply, number: int) -> ListPage:
        if went_home(self.url, reply.url):
            raise WentHomeError
        own = reply
        reply, page = follow(self.fetcher.get, own, self._read)
        listing = page.found
        following, full = None, bool(listing.next_url) or len(listing.rows) >= _FULL_PAGE
        known = profiles.static_list(self.url)
        if listing.rows and profiles.json_list(self.url) and (listing.by_selector or not listing.next_url):
            following = PageRef(Via.JSON, number + 1)
        elif listing.next_url:
            following = PageRef(Via.LINK, number + 1, listing.next_url)
        elif listing.rows and known and known.later_pages:
            name = known.later_pages.format(number=number + 1, before=number)
            following = PageRef(Via.GUESS, number + 1, urljoin(reply.url, name))
        return ListPage(
            rows=listing.rows,
            next=following,
            full=full and following is not None,
            validators=own.validators
            if page.reply is own and (is_enough(listing) or not self.fetcher.browser)
            else Validators(),
            redirected_to=None if address(reply.url) == address(self.url) else reply.url,
            misfit=bool(self.selector and listing.rows) and not listing.by_selector,
            is_drawn=page.is_drawn,
            remarks=tuple(page.remarks[:_REMARKS_SHOWN]),
        )

    def _json(self, number: int) -> ListPage:
        if not (known := profiles.json_list(self.url)):
            raise SourceError(Cause.MOVED, "the board is no longer read as JSON")
        shape, groups = known
        query = {name: value.format(*groups) for name, value in shape.query.items()}
        query |= {shape.size: str(shape.page_size)} if shape.size else {}
        query |= parse_qsl(urlsplit(self.url).query, keep_blank_values=True)
        query |= {shape.page: str(number)} if shape.page else {}
        url = urljoin(self.url, shape.call) if shape.call else self.url.partition("?")[0]
        answer = self.fetcher.get(url, form=query if shape.post else None, params=None if shape.post else query).json()
        lists = [one for one in json_fields.values(answer, shape.rows) if isinstance(one, list)]
        total = json_fields.text(answer, shape.total)
        rolling = shape.rolling is not None and shape.rolling in urlencode(query).split("&")
        if not lists and not (total == "0" and rolling) and not (number > 1 and total):
            raise SourceError(Cause.RESTRUCTURED, f"the reply has no {shape.rows.partition('|')[0] or 'list'}")
        records = [record for one in lists for record in one if isinstance(record, dict)]
        rows = [row for record in records if (row := self._json_row(shape, record))]
        if records and not rows:
            raise SourceError(Cause.RESTRUCTURED, "its rows no longer have a title and a link")
        if not rows and number == 1 and not rolling:
            raise SourceError(Cause.EMPTY, "the list has no rows")
        if len(lists) > 1:
            rows.sort(key=lambda row: row.published or date.min, reverse=True)
        if not shape.page:
            more, rows = len(rows) > number * shape.page_size, rows[(number - 1) * shape.page_size :][: shape.page_size]
        else:
            # A server may send fewer rows than it was asked for, and still have more.
            is_full = any(str(len(one)) == query.get(shape.size or "") for one in lists)
            counts_more = int(total) > number * len(records) if total.isdecimal() else number > 1 or not shape.size
            more = bool(rows) and (is_full or counts_more)
        following = PageRef(Via.JSON, number + 1) if more else None
        return ListPage(
            rows=tuple(rows), next=following, full=more, whole=shape.stands_alone and not more, rolling=rolling
        )

    def _json_row(self, shape: profiles.JsonList, record: dict[str, Any]) -> Row | None:
        fields = {name: json_fields.text(record, name) for name in _FIELD.findall(shape.link)}
        if not _FIELD.fullmatch(shape.link):
            fields = {name: quote(value, safe="") for name, value in fields.items()}
        title, link = json_fields.title(record, shape.title), web_link(shape.link.format_map(fields), self.url)
        if not (title and link and all(fields.values())):
            return None
        return Row(title, link, json_fields.day(record, shape.published), json_fields.day(record, shape.deadline))

    def _from_shell(self, shell: Reply) -> ListPage | None:
        """The rows that the page's scripts would fetch from the platform. None if the page itself is the list."""
        html = decode_page(shell.body) if re.search(rb"(?i)querydata", shell.body) else ""
        if not (calls := list(_platform_calls(html))):
            return None
        # Menus are drawn the same way, so prefer the usual slots and take the first that has rows.
        usual = [call for call in calls if call[1].get("tagId") in profiles.LIST_SLOTS]
        if not usual and self.kind != "miit":
            with suppress(SourceError):
                page = self._static(shell, 1)
                if any(row.published for row in page.rows):
                    return page
        *others, last = (self._call(*call) for call in usual or calls)
        for url in others:
            with suppress(SourceError):
                if (page := self._platform(url, 1)).rows:
                    return page
        return self._platform(last, 1)

    def _call(self, path: str, query: Mapping[str, str]) -> str:
        return f"{urljoin(self.url, path)}{'&' if '?' in path else '?'}{urlencode(query)}"

    def _platform(self, call: str, number: int, size: int = 0) -> ListPage:
        paging = {"paramJson": f'{{"pageNo":{number},"pageSize":{size}}}'} if number > 1 else {}
        found = json_fields.values(self.fetcher.get(call, params=paging).json(), "data")
        if not isinstance(fragment := found[0].get("html") if found and isinstance(found[0], dict) else None, str):
            raise SourceError(Cause.RESTRUCTURED, "the reply has no data.html")
        rows = self._listing(fragment, self.url).rows
        # Columns differ in their page size. Page 2 in any other than page 1's would skip or repeat rows.
        size = size if number > 1 else len(rows)
        following = PageRef(Via.PLATFORM, number + 1, call, size) if rows else None
        return ListPage(rows=rows, next=following, full=len(rows) >= _FULL_PAGE)


def _platform_calls(shell: str) -> Iterator[tuple[str, dict[str, str]]]:
    """The address and the query of each list that the page would draw."""
    for script in bounded(attributes_of)(shell, "script[querydata]") if shell else ():
        with suppress(DecodeError):
            query = json.decode((script["querydata"] or "").replace("'", '"'), type=dict[str, Any])
            values = {name: "null" if value is None else str(value) for name, value in query.items()}
            yield script.get("url") or profiles.PLATFORM_CALL, values
