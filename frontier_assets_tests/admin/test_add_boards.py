"""`frontier add` for regulators, each against a mock of its site, and then polled and paged back."""

import json
import re
from datetime import date, datetime, time, timedelta
from urllib.parse import parse_qsl, urlsplit

import pytest

from frontier_assets.admin.regulators import REGULATORS
from frontier_assets.demo.server import Response
from frontier_assets.docket.crawl.profiles import PLATFORM_CALL
from frontier_assets.model import BEIJING
from frontier_assets_tests.docket.paged_board import PagedBoard, page
from frontier_assets_tests.docket.regulator import word_file
from frontier_assets_tests.project import MONDAY

TODAY = MONDAY.date()
ORIGINS = {
    f"{(url := urlsplit(board)).scheme}://{url.netloc}"
    for one in REGULATORS
    for board in one.consultations + one.boards
}
ORIGINS |= {"https://yyglxxbsgw.ndrc.gov.cn", "https://www.cac.gov.cn", "https://www.miit.gov.cn"}
TEXT = "为了促进人工智能健康发展，现将第{}号文件予以公布，请各单位结合实际认真贯彻执行。"


def title(number):
    return f"关于印发第{number}号文件的通知"


def day(number):
    return TODAY - timedelta(days=10 + number)


def part(number, size, count=60):
    return range(count)[(int(number) - 1) * int(size) :][: int(size)]


@pytest.fixture
def site(project, web):
    def notice(request):
        if not request.path.startswith("/art/"):
            return Response("Not Found", 404)
        number = int(request.path[5:-5])
        body = f'<div class="article" id="UCAP-CONTENT"><p>{TEXT.format(number) * 4}</p></div>'
        return page(title(number), f"<h1>{title(number)}</h1>{body}")

    web.routes["*"] = notice
    project.configure(sources={}, keywords=["人工智能"], http={"mirrors": dict.fromkeys(ORIGINS, web.origin)})
    return web.routes


def static_rows(numbers, form="%Y-%m-%d", extra=""):
    rows = (f'<li><a href="/art/{n}.html">{title(n)}</a>{extra}<span>{day(n):{form}}</span></li>' for n in numbers)
    return f'<ul class="u-list newsMsgList_zzy">{"".join(rows)}</ul>'


def static(site, first, later, pager="", **options):
    for at in range(3):
        path = later.format(before=at, number=at + 1) if at else first
        site[path] = page("通知公告", static_rows(part(at + 1, 20), **options) + pager.format(at))


def state_council(site):
    def library(request):
        rows = [
            {
                "title": title(n).replace("文件", "<em>文件</em>"),
                "url": f"https://www.gov.cn/art/{n}.html",
                "pubtime": int(datetime.combine(day(n), time(), BEIJING).timestamp() * 1000),
                "pubtimeStr": None,
            }
            for n in part(request.query["p"], request.query["n"])
        ]
        if request.query["t"].endswith("gw"):
            return json.dumps({"searchVO": {"totalCount": 0, "listVO": [], "catMap": {"gongwen": {"listVO": rows}}}})
        return json.dumps({"searchVO": {"totalCount": 60, "listVO": rows}})

    site["/search-gov/data"] = library
    latest = [
        {"TITLE": title(n), "URL": f"https://www.gov.cn/art/{n}.html", "DOCRELPUBTIME": str(day(n))} for n in range(60)
    ]
    site["/zhengce/zuixin/ZUIXINZHENGCE.json"] = json.dumps(latest)


def moj(site):
    folder = "/pub/sfbgw/lfyjzj/lflfyjzj/"
    static(site, folder, folder + "index_{before}.html", '<script>createPageHTML(3, {}, "index", "html")</script>')
    first, again = site[folder], Response("", 302, {"Location": folder, "Set-Cookie": "visit=1; Path=/"})
    site[folder] = lambda request: first if request.headers["Cookie"] == "visit=1" else again


def nda(site):
    nested = '<div class="popbox"><a href="/commentary.html">专家解读：关于文件的几点认识与体会</a></div>'
    for folder in ("/sjj/zwgk/zcfb/list/", "/sjj/zwgk/tzgg/list/"):
        static(site, folder + "index_pc_1.html", folder + "index_pc_{number}.html", form="%Y.%m.%d", extra=nested)


def folders(*paths, first="", pager=""):
    return lambda site: [static(site, path + first, path + "index_{before}.html", pager) for path in paths]


def ndrc(site):
    folders(*(f"/xxgk/zcfb/{one}/" for one in ("tz", "gg", "ghxwj", "fzggwl")), first="index.html")(site)
    site["/hdjl/yjzq/"] = page("意见征求", static_rows(range(3)))


def platform(page_id, spelling):
    def rows(request):
        if (request.query["pageId"], request.query["parseType"]) != (page_id, spelling):
            return json.dumps({"success": False})
        paging = json.loads(request.query.get("paramJson", '{"pageNo": 1, "pageSize": 15}'))
        return json.dumps({"data": {"html": static_rows(part(paging["pageNo"], paging["pageSize"]))}})

    return lambda site: site.update({PLATFORM_CALL: rows})


def export_controls(site):
    def rows(request):
        form = dict(parse_qsl(request.body.decode()))
        assert form["columnID"] == "1"
        rows = [
            {"title": title(n), "url": f"/art/{n}.html", "publishTimeStr": f"{day(n)} 10:00"}
            for n in part(form["pageNumber"], 10)
        ]
        return json.dumps({"pageInfo": {"total": 60, "maxPageNum": 6, "rows": rows}})

    site["/edi_ecms_web_front/front/column/getColumnList"] = rows


SCRIPT = '<script>createPageHTML(3, {}, "index", "html")</script>'
MOCKS = {
    "state_council": state_council,
    "moj": moj,
    "ndrc": ndrc,
    "nda": nda,
    "most": folders("/tztg/", "/xxgk/xinxifenlei/fdzdgknr/fgzc/gfxwj/"),
    "samr": platform("b00644872e354a96b66e3cd954e9996f", "bulidstatic"),
    "mofcom": platform("fc8bdff48fa345a48b651c1285b70b8f", "buildstatic"),
    "export_controls": export_controls,
    "beijing": folders("/zhengce/zfwj/zfwj2016/szfwj/", "/zhengce/zfwj/zfwj2016/bgtwj/", pager=SCRIPT),
    "shanghai": folders("/nw11407/", "/nw11408/", pager=SCRIPT),
}


@pytest.mark.parametrize("name", MOCKS)
def test_a_named_regulator_is_added_polled_and_paged_back(project, site, name):
    MOCKS[name](site)
    said = project.cli("add", name).stdout
    assert f"{day(0)}  {title(0)}" in said and "untried" in said and "✗" not in said

    history = project.poll(since=day(54)).history
    assert [(one.error, one.progress.covered_from) for one in history if one.progress.pages > 1][-1] == (None, day(54))
    assert not any(one.error for one in history)
    items = project.rows(
        "SELECT items.title, published_on, content FROM items JOIN item_versions v ON v.id = version_id"
    )
    assert sorted((one["title"], one["published_on"]) for one in items) == sorted(
        (title(n), str(day(n))) for n in range(55)
    )
    assert all("贯彻执行" in one["content"] for one in items)
    assert project.column("SELECT DISTINCT warnings FROM feeds") == ["[]"]
    assert "Nothing changed" in project.cli("add", name).stdout


def test_npc_drafts_are_read_through_their_calls_over_http(project, web, site):
    def draft(key, name, ends):
        row = {
            "flxxId": key,
            "flxxmc": f"{name}（草案）征求意见",
            "ksrq": f"{TODAY} 00:00:00",
            "jsrq": f"{ends} 23:59:59",
        }
        text = f"<p>常委会会议对《{name}（草案）》进行了审议，现予公布，社会公众可以提出意见。征求意见期限为30日。</p>"
        site[f"/flcaw/flca/{key}/info/"] = lambda request: json.dumps(row | {"tsy": text, "gzrs": len(web.requests)})
        site[f"/flcaw/flca/{key}/fjxx/"] = json.dumps({"fileName": f"{name}（草案）.PDF"})
        site[f"/flcaw/flca/{key}/attachment.pdf"] = word_file([f"第一条 为了规范有关活动，制定{name}。"])
        return row

    def listing(request):
        rows = lists[request.query["flag"]]
        return json.dumps({"total": len(rows), "rows": [row | {"gzyj": len(web.requests)} for row in rows]})

    def poll():
        project.poll(MONDAY + timedelta(hours=next(hours)))
        assert project.column("SELECT source FROM source_runs WHERE NOT ok OR incidents IS NOT NULL") == []
        return project.column("SELECT kind || ' ' || deadline FROM docket_changes")

    hours, site["/flcaw/flca-list"] = iter(range(99)), listing
    lists = {"0": [], "1": [draft("a1", "渔业法", TODAY)]}
    assert "it says that it has nothing" in project.cli("add", "NPC").stdout
    assert poll() == []
    lists["0"] = [draft("b2", "人工智能法", "2026-11-20"), draft("c3", "森林法", "2026-11-20")]
    assert poll() == poll() == ["new 2026-11-20"]
    [item] = project.rows(
        "SELECT url, content FROM items JOIN item_versions v ON v.id = version_id WHERE tier = 'alert'"
    )
    assert item["url"] == "http://www.npc.gov.cn/flcaw/userIndex.html?lid=b2"
    assert "进行了审议" in item["content"] and "制定人工智能法" in item["content"]
    lists["0"][0]["jsrq"] = "2026-11-30 23:59:59"
    assert poll()[1:] == ["deadline 2026-11-30"]
    lists = {"0": [], "1": lists["0"] + lists["1"]}
    assert len(poll()) == len(poll()) == 2
    assert project.column("SELECT count(*) FROM items") == [3]


def test_ndrc_rows_differ_by_fragment_and_their_state_is_no_change(project, site):
    def publish(label):
        rows = "".join(
            f'<li><a href="https://yyglxxbsgw.ndrc.gov.cn/sa.html#/{key}">{label.format(name)}</a><span>2026/09/30</span></li>'
            for key, name in names.items()
        )
        site["/hdjl/yjzq/"] = page("意见征求", f'<ul class="u-list">{rows}<li class="empty"></li></ul>')

    def detail(request):
        name = names[request.query["articleId"].removeprefix("id-")]
        text = f"<p>我们起草了{name[6:-5]}，现向社会公开征求意见。意见反馈截止日期为2026年10月30日。</p>"
        return json.dumps({"data": {"articleTitle": name, "publishDate": "2026-09-30 09:00", "articleContent": text}})

    names = {"rgzn": "关于公开征求《人工智能电力办法》意见的公告", "sd": "关于公开征求《售电办法》意见的公告"}
    site["/public/submission-service/column/getArticleDetail"] = detail
    site["/public/submission-service/article/access-url"] = lambda request: json.dumps(
        {"data": f"https://yyglxxbsgw.ndrc.gov.cn/htmls/article/article.html?articleId=id-{request.query['shortKey']}"}
    )
    publish("【进行中】{}")
    assert "【进行中】" not in project.cli("add", "https://www.ndrc.gov.cn/hdjl/yjzq/").stdout
    project.poll()
    publish("{}[已结束]")
    project.poll(MONDAY + timedelta(hours=4))
    assert sorted(project.column("SELECT title FROM item_versions")) == sorted(names.values())
    assert project.column("SELECT deadline FROM docket") == ["2026-10-30"]
    assert not project.new_mail()


def test_a_period_in_the_row_is_the_deadline(project, site):
    row = '<li><div><a href="/art/{0}.html">关于公开征求《人工智能第{0}号办法》意见的通知</a></div><div>2026-09-2{0}至2026-10-2{0}</div><div>(进行中)</div></li>'  # noqa: E501
    site["/hd/zjdc/"] = (
        """<html><body><script queryData="{'tagId':'内容区域','pageId':'new'}"></script></body></html>"""
    )
    site[PLATFORM_CALL] = json.dumps({"data": {"html": f"<ul>{''.join(map(row.format, (3, 2, 1)))}</ul>"}})
    assert "(until 2026-10-23)" in project.cli("add", "samr").stdout
    project.poll()
    assert project.column("SELECT deadline FROM docket ORDER BY 1") == ["2026-10-21", "2026-10-22", "2026-10-23"]


@pytest.mark.parametrize("kind", ["cac", "tc260", "miit"])
def test_the_starters_regulators_page_back_too(project, web, site, kind):
    def cac(request):
        form = dict(parse_qsl(request.body.decode()))
        rows = [
            {"topic": title(n), "infourl": f"/art/{n}.html", "pubtime": str(day(n))} for n in part(form["pageno"], 20)
        ]
        return json.dumps({"totalRec": "60", "list": rows})

    def tc260(request):
        numbers = part(request.query["pageNum"], request.query["pageSize"])
        return json.dumps(
            {"data": {"rows": [{"projectId": n, "title": title(n), "stime": str(day(n))} for n in numbers]}}
        )

    platform("ff3aac0962cb45e48e8e4da69450e847", "buildstatic")(site)
    site |= {"/cms/JsonList": cac, "/api/projectOpinion/list": tc260}
    site["/A093802index_1.htm"] = page(
        "网信", f'<div id="loadingInfoPage">{static_rows(range(20)).partition(">")[2][:-5]}</div>'
    )
    path = {"cac": "/A093802index_1.htm", "tc260": "/api/projectOpinion/list", "miit": "/gzcy/yjzj/index.html"}[kind]
    project.configure(sources={kind: {"kind": kind, "boards": [web.origin + path]}})
    [report] = project.poll(since=date(2020, 1, 1)).history
    assert (report.error, report.progress.has_all) == (None, True)
    assert project.column("SELECT count(*) FROM items") == [60]


def test_an_unknown_board_is_recognised_and_the_config_keeps_its_comments(project, web):
    board = PagedBoard(web, 8)
    project.path.write_text(
        "http: {allow_hosts: [127.0.0.1], delay: 0}\nsources:\n  notes: {kind: capture, file: notes.md}  # mine\n"
    )
    said = project.cli("add", board.url, "--name", "city").stdout
    assert "2026-09-20  关于第0批人工智能试点名单的通告" in said
    assert project.path.read_text().endswith(
        f'# mine\n  city:\n    kind: notices\n    boards:\n      - "{board.url}"\n'
    )
    assert "Already following" in project.cli("add", board.url).stdout


def test_a_blogs_index_is_no_board_unless_the_user_says_so(project, web):
    rows = "".join(f'<li><a href="/p/{n}">Thoughts on scaling, part {n}</a> 2026-09-1{n}</li>' for n in range(5))
    web.routes["/"] = page("Blog", f"<ul>{rows}</ul>")
    assert "--category regulation" in project.configure(sources={}).cli("add", web.origin).stderr
    assert project.cli("add", web.origin, "--category", "regulation").exit_code == 0


def test_the_list_of_names_and_a_site_that_is_down(project, site):
    assert all(one.name in project.cli("add", "--list").stdout for one in REGULATORS)
    assert {one.name for one in REGULATORS} == {*MOCKS, "npc"}
    assert "--list" in project.cli("add", "npcc").stderr
    result = project.cli("add", "justice")
    assert result.exit_code == 0 and "HTTP 404" in result.stdout
    assert list(project.settings.sources) == ["moj"]


@pytest.mark.parametrize(
    ("url", "sample", "first"),
    [
        ("https://sousuo.www.gov.cn/search-gov/data?t=zhengce", "govcn_library_bm.json", "2026-10-16  国家"),
        ("https://www.moj.gov.cn/pub/sfbgw/lfyjzj/lflfyjzj/", "moj_list.html", "2026-03-20  司法部、中国人民银行"),
        ("https://www.ndrc.gov.cn/hdjl/yjzq/", "ndrc_yjzq_list.html", "2026-09-04  国家发展改革委关于"),
        ("http://www.npc.gov.cn/flcaw/flca-list?flag=0", "npc_flca_list.json", "2026-08-28  企业破产法"),
        (f"https://www.samr.gov.cn{PLATFORM_CALL}?pageId=1", "samr_zjdc_list.json", "市场监管总局关于公开征求"),
    ],
)  # fmt: skip
def test_real_lists_are_recognised(project, site, samples, url, sample, first):
    text = (samples / "boards" / sample).read_text(encoding="utf-8")
    site[urlsplit(url).path] = re.sub(r"\{\{DATE([+-]\d+)}}", lambda at: str(TODAY + timedelta(int(at[1]))), text)
    said = project.cli("add", url).stdout
    assert first in said and "3 rows" in said
