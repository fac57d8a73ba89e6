"""What is particular to each regulator's site, as data. `lists.py` and `json_notices.py` act on it.

A list or a notice is known by its address, so a board needs no setting to be read in the right way.
"""

import re
from collections.abc import Mapping
from functools import cache
from urllib.parse import urlsplit

from msgspec import Struct, field

from frontier_assets.model import sha256
from frontier_assets.settings.boards import BoardSelectors, NoticesSource
from frontier_assets.text.links import canonical_link, site_of


class StaticList(Struct, frozen=True, kw_only=True):
    """A list in HTML. It needs describing only where the general reader can use a hint."""

    under: str  # the start of its boards' addresses, without scheme or www
    selectors: BoardSelectors = field(default_factory=BoardSelectors)
    later_pages: str | None = None  # when no pager can be read: `{number}` counts from 1, and `{before}` is one less


class JsonList(Struct, frozen=True, kw_only=True):
    """A list served as JSON. A field is a dotted path, in which `*` is every member; `a|b` takes the first present."""

    path: str  # a pattern for the end of the board's path
    rows: str
    title: str
    link: str  # with the row's fields in braces
    published: str
    deadline: str = ""
    total: str = ""
    page: str | None = None  # the parameter that counts pages from 1; with none, one reply holds every row
    size: str | None = None  # the parameter for `page_size`
    page_size: int = 50
    query: Mapping[str, str] = {}  # the board's own query overrides it; `{0}` is from `path`
    post: bool = False
    call: str | None = None  # the board is a page that holds the first rows, and this address has the others
    rolling: str | None = None  # a query that lists only what is open: rows leave, and there may be none
    stands_alone: bool = False  # each row is a complete item, and its page may be an empty shell


class JsonNotice(Struct, frozen=True, kw_only=True):
    """A notice whose page is an empty shell. `{id}` is the group that `link`, and then `lookup`, found."""

    link: str  # a pattern for its address
    lookup: tuple[str, str] | None = None  # a call, and a pattern for the id that its reply gives
    call: str
    title: str
    body: str
    published: str
    deadline: str = ""
    file: tuple[str, str, str] | None = None  # a call, the field of its reply that names the file, and the file's link


_BY_KIND = {
    "notices": BoardSelectors(),
    "cac": BoardSelectors(rows="#loadingInfoPage > li", title="h1.title", date="#pubtime", body="#BodyLabel"),
    "tc260": BoardSelectors(
        rows="div.publication div.right div.item", title="h1 ucaptitle", date="publishtime", body="#xw_box"
    ),
    "miit": BoardSelectors(title="#con_title", date="#con_time", body="#con_con"),
}

_KIND_OF_SITE = {"cac.gov.cn": "cac", "tc260.org.cn": "tc260", "miit.gov.cn": "miit"}

_FROM_0 = "index_{before}.html"
_STATE_COUNCIL = BoardSelectors(body="#UCAP-CONTENT")
_STATIC_LISTS = (
    StaticList(under="sousuo.www.gov.cn/search-gov/data", selectors=_STATE_COUNCIL),
    StaticList(under="gov.cn/zhengce/zuixin/ZUIXINZHENGCE.json", selectors=_STATE_COUNCIL),
    StaticList(under="moj.gov.cn/pub/sfbgw/lfyjzj/", selectors=BoardSelectors(rows="ul.newsMsgList_zzy > li")),
    StaticList(under="ndrc.gov.cn/hdjl/yjzq", selectors=BoardSelectors(rows="ul.u-list > li")),
    StaticList(under="ndrc.gov.cn/xxgk/zcfb/", later_pages=_FROM_0),
    StaticList(
        under="nda.gov.cn/sjj/zwgk/",
        selectors=BoardSelectors(rows="ul.u-list > li > a", body="div.article"),  # a row nests links to commentary
        later_pages="index_pc_{number}.html",
    ),
    StaticList(under="most.gov.cn/tztg", later_pages=_FROM_0),
    StaticList(under="most.gov.cn/xxgk/xinxifenlei/", later_pages=_FROM_0),
)

_JSON_LISTS = (
    JsonList(  # CAC
        path=r"/(A\d+)index_1\.htm",
        call="/cms/JsonList",
        post=True,
        query={"channelCode": "{0}", "perPage": "", "pageno": "", "condition": "0", "fuhao": "=", "value": ""},
        page="pageno",
        size="perPage",
        page_size=20,
        rows="list",
        total="totalRec",
        title="topic",
        link="{infourl}",
        published="pubtime",
    ),
    JsonList(  # TC260's draft standards
        path="/projectOpinion/list",
        page="pageNum",
        size="pageSize",
        rows="data.rows",
        total="data.total",
        title="title|recordTitle",
        link="/tc260/bzzqyj/bzkdetail.shtml?id={projectId}&type=gjbzjh",
        published="stime",
        deadline="etime",
        stands_alone=True,
    ),
    JsonList(  # the State Council's library
        path="/search-gov/data",
        query={"q": "", "sort": "pubtime", "sortType": "1"},
        page="p",
        size="n",
        rows="searchVO.listVO|searchVO.catMap.*.listVO|catMap.*.listVO",
        total="searchVO.totalCount",
        title="title",
        link="{url}",
        published="pubtime|pubtimeStr",
    ),
    JsonList(path=r"/ZUIXINZHENGCE\.json", rows="", title="TITLE", link="{URL}", published="DOCRELPUBTIME"),
    JsonList(  # the NPC's drafts
        path="/flcaw/flca-list",
        query={"flag": "0", "type": "0"},
        rolling="flag=0",
        page="page",
        size="per_page",
        page_size=20,
        rows="rows",
        total="total",
        title="flxxmc",
        link="/flcaw/userIndex.html?lid={flxxId}",
        published="ksrq",
        deadline="jsrq",
    ),
    JsonList(  # MOFCOM's export controls
        path="/front/column/getColumnList",
        post=True,
        query={"title": ""},
        page="pageNumber",
        rows="pageInfo.rows",
        total="pageInfo.total",
        title="title",
        link="{url}",
        published="publishTimeStr",
    ),
)

# MIIT, SAMR and MOFCOM share a platform, whose column pages are shells that name this call and its query.
PLATFORM_CALL = "/api-gateway/jpaas-publish-server/front/page/build/unit"
_COLUMN = {"parseType": "buildstatic", "pageType": "column", "editType": "null"}
_MIIT = _COLUMN | {
    "webId": "8d828e408d90447786ddbe128d495e9e",
    "tplSetId": "209741b2109044b5b7695700b2bec37e",
    "tagId": "右侧内容",
}
_SAMR = _COLUMN | {
    "parseType": "bulidstatic",  # as the site spells it
    "webId": "29e9522dc89d4e088a953d8cede72f4c",
    "tplSetId": "5c30fb89ae5e48b9aefe3cdf49853830",
    "tagId": "内容区域",
}
_MOFCOM = _COLUMN | {
    "webId": "8f43c7ad3afc411fb56f281724b73708",
    "tplSetId": "52551ea0e2c14bca8c84792f7aa37ead",
    "tagId": "分页列表",
}
LIST_SLOTS = {site["tagId"] for site in (_MIIT, _SAMR, _MOFCOM)}
_PLATFORM_COLUMNS = {
    "miit.gov.cn/gzcy/yjzj": _MIIT | {"pageId": "ff3aac0962cb45e48e8e4da69450e847"},
    "miit.gov.cn/zwgk/zcwj/wjfb/tz": _MIIT | {"pageId": "3e3ad1a3bec74939890a0d3e54815141"},
    "miit.gov.cn/zwgk/wjgs": _MIIT | {"pageId": "a7180b76aadf4a2ca625f403045cbaae"},
    "miit.gov.cn/xwfb/gxdt/sjdt": _MIIT | {"pageId": "028da85b0dbd4c9cb96fd5f421cd32b8"},
    "samr.gov.cn/hd/zjdc": _SAMR | {"pageId": "b00644872e354a96b66e3cd954e9996f"},
    "mofcom.gov.cn/zwgk/zcfb": _MOFCOM | {"pageId": "fc8bdff48fa345a48b651c1285b70b8f"},
}

JSON_NOTICES = (
    JsonNotice(  # the NPC
        link=r"/flcaw/userIndex\.html\?(?:.*&)?lid=(\w+)",
        call="/flcaw/flca/{id}/info/",
        title="flxxmc",
        body="tsy",
        published="ksrq",
        deadline="jsrq",
        file=("/flcaw/flca/{id}/fjxx/", "fileName", "/flcaw/flca/{id}/attachment.pdf"),
    ),
    *(
        JsonNotice(  # NDRC, by its short link or its long one
            link=link,
            lookup=lookup,
            call="/public/submission-service/column/getArticleDetail?articleId={id}",
            title="data.articleTitle",
            body="data.articleContent",
            published="data.publishDate",
        )
        for link, lookup in (
            (
                r"/sa\.html#/([\w-]+)",
                ("/public/submission-service/article/access-url?shortKey={id}", r'articleId[=":\s]+([\w-]+)'),
            ),
            (r"/htmls/article/article\.html\?(?:.*&)?articleId=([\w-]+)", None),
        )
    ),
)


def kind_of(url: str) -> str:
    """The source kind whose selectors fit this address."""
    return _KIND_OF_SITE.get(site_of(url).removeprefix("wap."), "notices")


def static_list(board_url: str) -> StaticList | None:
    link = canonical_link(board_url)
    return next((one for one in _STATIC_LISTS if link.startswith(one.under)), None)


@cache
def json_list(board_url: str) -> tuple[JsonList, tuple[str, ...]] | None:
    """The list at this address, with the groups of its `path`."""
    path = urlsplit(board_url).path
    return next(((one, found.groups()) for one in _JSON_LISTS if (found := re.search(f"{one.path}$", path))), None)


def platform_column(kind: str, board_url: str) -> Mapping[str, str] | None:
    """The query for the column's rows, for when its shell cannot be read."""
    host, slash, path = canonical_link(board_url).removesuffix("/index.html").partition("/")
    return _PLATFORM_COLUMNS.get(f"{'miit.gov.cn' if kind == 'miit' else host}{slash}{path}")


def selectors_for(source: NoticesSource, board_url: str) -> BoardSelectors:
    """The profile's selectors, overridden by the board's own."""
    own = next((board.selectors for board in (*source.boards, *source.pages) if board.url == board_url), None)
    if known := static_list(board_url):
        profile = known.selectors
    else:
        profile = BoardSelectors() if rows_stand_alone(board_url) else _BY_KIND[source.kind]
    return profile.model_copy(update=own.model_dump(exclude_none=True)) if own else profile


@cache
def selectors_hash(selectors: BoardSelectors) -> str:
    return sha256(selectors.model_dump_json())[:8]


def rows_stand_alone(board_url: str) -> bool:
    return (found := json_list(board_url)) is not None and found[0].stands_alone
