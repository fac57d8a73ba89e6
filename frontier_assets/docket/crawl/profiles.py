"""What is particular to CAC, TC260 and MIIT: a few selectors, and the lists that they serve as JSON."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cache, partial
from html import unescape
from typing import Any
from urllib.parse import parse_qsl, quote, urljoin, urlsplit

from msgspec import DecodeError, json
from selectolax.lexbor import LexborHTMLParser

from frontier_assets.docket.crawl.pages import went_home
from frontier_assets.docket.identity import address
from frontier_assets.model import Cause, SourceError, Validators, sha256
from frontier_assets.net.fetcher import Fetcher, Reply
from frontier_assets.readers.html.board.read import Row, read_listing
from frontier_assets.settings.boards import BoardSelectors, NoticesSource
from frontier_assets.text.decode import decode_page
from frontier_assets.text.links import web_link
from frontier_assets.text.plain import one_line

_SELECTORS = {
    "notices": BoardSelectors(),
    "cac": BoardSelectors(rows="#loadingInfoPage > li", title="h1.title", date="#pubtime", body="#BodyLabel"),
    "tc260": BoardSelectors(
        rows="div.publication div.right div.item", title="h1 ucaptitle", date="publishtime", body="#xw_box"
    ),
    "miit": BoardSelectors(title="#con_title", date="#con_time", body="#con_con"),
}

_CAC_CHANNEL = re.compile(r"/(A\d+)index_1\.htm$")
_CAC_PAGE_SIZE = 20

_TC260_API = "/projectOpinion/list"
_TC260_PAGE_SIZE = 50

_MIIT_API = "/api-gateway/jpaas-publish-server/front/page/build/unit"
_MIIT_PAGE_SIZE = 24
_MIIT_QUERY = {
    "parseType": "buildstatic",
    "webId": "8d828e408d90447786ddbe128d495e9e",
    "tplSetId": "209741b2109044b5b7695700b2bec37e",
    "pageType": "column",
    "tagId": "右侧内容",
    "editType": "null",
}
_MIIT_COLUMNS = {
    "/gzcy/yjzj/index.html": "ff3aac0962cb45e48e8e4da69450e847",
    "/zwgk/zcwj/wjfb/tz/index.html": "3e3ad1a3bec74939890a0d3e54815141",
    "/zwgk/wjgs/index.html": "a7180b76aadf4a2ca625f403045cbaae",
    "/xwfb/gxdt/sjdt/index.html": "028da85b0dbd4c9cb96fd5f421cd32b8",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class ListPage:
    rows: tuple[Row, ...]
    more: "Callable[[], ListPage] | None" = None
    full: bool = False  # older rows are known to lie beyond this page
    whole: bool = False  # none ever do
    validators: Validators | None = None  # when the board's own bytes hold the rows
    redirected_to: str | None = None
    misfit: bool = False  # the selector matched nothing, so the general reader found the rows


@dataclass(frozen=True, slots=True)
class Site:
    """Reads the pages of one board."""

    fetcher: Fetcher
    kind: str
    url: str
    selector: str | None

    def first_page(self, fetch: Callable[[], Reply]) -> ListPage | None:
        """None when the page is as it was."""
        if rows_stand_alone(self.url):
            return self._tc260(1)
        if self.kind == "miit":
            return self._miit_column(fetch)
        return None if (reply := fetch()).unchanged else self._html(reply)

    def _html(self, reply: Reply) -> ListPage:
        if went_home(self.url, reply.url):
            raise SourceError(Cause.MOVED, "it now leads to the site's home page")
        listing = read_listing(decode_page(reply.body), reply.url, self.selector)
        more: Callable[[], ListPage] | None = None
        if self.kind == "cac" and listing.by_selector and (channel := _CAC_CHANNEL.search(urlsplit(reply.url).path)):
            more = partial(self._cac, channel[1], 2)
        elif listing.next_url:
            more = partial(self._next_html, listing.next_url)
        misfit = bool(self.selector) and not listing.by_selector
        full = bool(listing.next_url) or (bool(more) and len(listing.rows) >= _CAC_PAGE_SIZE)
        return ListPage(
            rows=listing.rows,
            more=more,
            full=full,
            validators=reply.validators,
            redirected_to=None if address(reply.url) == address(self.url) else reply.url,
            misfit=misfit,
        )

    def _next_html(self, url: str) -> ListPage:
        return self._html(self.fetcher.get(url))

    def _cac(self, channel: str, number: int) -> ListPage:
        form = {"channelCode": channel, "perPage": str(_CAC_PAGE_SIZE), "pageno": str(number)}
        form |= {"condition": "0", "fuhao": "=", "value": ""}
        answer = self.fetcher.get(urljoin(self.url, "/cms/JsonList"), form=form).json()
        rows = tuple(
            Row(_title(record.get("topic")), link, _day(record.get("pubtime")))
            for record in _records(answer, "list")
            if (link := web_link(str(record.get("infourl") or ""), self.url))
        )
        return ListPage(rows=rows, more=partial(self._cac, channel, number + 1) if rows else None)

    def _tc260(self, number: int) -> ListPage:
        query = {"pageSize": str(_TC260_PAGE_SIZE), **_query(self.url), "pageNum": str(number)}
        answer = self.fetcher.get(self.url.partition("?")[0], params=query).json()
        records, total = _records(answer, "data", "rows"), str(_member(answer, "data", "total"))
        rows = tuple(filter(None, map(self._tc260_row, records)))
        if records and not rows:
            raise SourceError(Cause.RESTRUCTURED, "its rows no longer have a projectId and a title")
        if not rows and number == 1:
            raise SourceError(Cause.EMPTY, "the list has no rows")
        # A server may send fewer rows than it was asked for, and still have more.
        full = str(len(records)) == query["pageSize"] or (total.isdecimal() and int(total) > len(records) > 0)
        return ListPage(rows=rows, more=partial(self._tc260, number + 1) if full else None, full=full, whole=not full)

    def _tc260_row(self, record: dict[str, Any]) -> Row | None:
        title = _title(record.get("title") or record.get("recordTitle"))
        if record.get("projectId") is None or not title:
            return None
        path = f"/tc260/bzzqyj/bzkdetail.shtml?id={quote(str(record['projectId']))}&type=gjbzjh"
        return Row(title, urljoin(self.url, path), _day(record.get("stime")), _day(record.get("etime")))

    def _miit_column(self, fetch: Callable[[], Reply]) -> ListPage | None:
        """A column's page is an empty shell, whose script says where the rows are."""
        path = urlsplit(self.url).path
        if path == _MIIT_API:
            return self._miit(_MIIT_API, _query(self.url), 1)
        try:
            shell = fetch()
            calls = list(_miit_calls(decode_page(shell.body)))
            if not calls:
                return None if shell.unchanged else self._html(shell)
        except SourceError as error:
            if path not in _MIIT_COLUMNS or error.retry_after:
                raise
            with suppress(SourceError):
                return self._miit(_MIIT_API, {**_MIIT_QUERY, "pageId": _MIIT_COLUMNS[path]}, 1)
            raise
        # Menus are drawn the same way, so prefer the usual slot and take the first that has rows.
        *others, last = [call for call in calls if call[1].get("tagId") == _MIIT_QUERY["tagId"]] or calls
        for call in others:
            with suppress(SourceError):
                return self._miit(*call, 1)
        return self._miit(*last, 1)

    def _miit(self, api: str, query: dict[str, str], number: int) -> ListPage:
        paging = {"paramJson": f'{{"pageNo":{number},"pageSize":{_MIIT_PAGE_SIZE}}}'} if number > 1 else {}
        answer = self.fetcher.get(urljoin(self.url, api), params=query | paging).json()
        if not isinstance(fragment := _member(answer, "data", "html"), str):
            raise SourceError(Cause.RESTRUCTURED, "the reply has no data.html")
        rows = read_listing(fragment, self.url, self.selector).rows
        return ListPage(rows=rows, more=partial(self._miit, api, query, number + 1), full=len(rows) >= _MIIT_PAGE_SIZE)


def selectors_for(source: NoticesSource, board_url: str) -> BoardSelectors:
    """The profile's selectors, overridden by the board's own."""
    own = next((board.selectors for board in (*source.boards, *source.pages) if board.url == board_url), None)
    profile = BoardSelectors() if rows_stand_alone(board_url) else _SELECTORS[source.kind]
    return profile.model_copy(update=own.model_dump(exclude_none=True)) if own else profile


@cache
def selectors_hash(selectors: BoardSelectors) -> str:
    return sha256(selectors.model_dump_json())[:8]


def rows_stand_alone(board_url: str) -> bool:
    """TC260's draft standards: each row is a complete item, and its page may be an empty shell."""
    return urlsplit(board_url).path.endswith(_TC260_API)


def _miit_calls(shell: str) -> Iterator[tuple[str, dict[str, str]]]:
    """The address and the query of each list that the page would draw."""
    for script in LexborHTMLParser(shell).css("script[querydata]"):
        with suppress(DecodeError):
            query = json.decode((script.attrs["querydata"] or "").replace("'", '"'), type=dict[str, Any])
            values = {name: "null" if value is None else str(value) for name, value in query.items()}
            yield script.attrs.get("url") or _MIIT_API, values


def _query(url: str) -> dict[str, str]:
    return dict(parse_qsl(urlsplit(url).query))


def _member(value: Any, *names: str) -> Any:
    for name in names:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _records(answer: Any, *names: str) -> list[dict[str, Any]]:
    if not isinstance(records := _member(answer, *names), list):
        raise SourceError(Cause.RESTRUCTURED, f"the reply has no {'.'.join(names)}")
    return [record for record in records if isinstance(record, dict)]


def _title(value: Any) -> str:
    return one_line(unescape(re.sub(r"<br\s*/?>|[\r\n]+", "", str(value or ""), flags=re.I)))


def _day(value: Any) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(str(value)[:10])
    return None
