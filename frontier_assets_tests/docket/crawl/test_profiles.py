"""CAC, TC260 and MIIT as they are built."""

import csv
import json
from collections import defaultdict
from datetime import UTC, date, datetime, time, timedelta

import pytest

from frontier_assets.demo.server import Response
from frontier_assets.docket.content import asks_for_comments
from frontier_assets_tests.docket.events import SHALL
from frontier_assets_tests.docket.regulator import CHALLENGE, TODAY, Post, Regulator, draft, word_file, written

CAC, TC260, MIIT = "https://www.cac.gov.cn", "https://www.tc260.org.cn", "https://www.miit.gov.cn"
TC260_API = "/tc260-webapp/api/projectOpinion/list"
TC260_PAGE = "/tc260/bzzqyj/bzkdetail.shtml"
MIIT_API = "/api-gateway/jpaas-publish-server/front/page/build/unit"
MIIT_COLUMN = "/gzcy/yjzj/index.html"


@pytest.fixture
def watch(project, web, poll):
    def configure(kind, url):
        mirrors = dict.fromkeys((CAC, TC260, MIIT), web.origin)
        project.configure(
            sources={kind: {"kind": kind, "boards": {"url": url, "docket": True}}}, http={"mirrors": mirrors}
        )

    return configure


def health(project):
    return project.column("SELECT error_kind FROM source_runs WHERE source != 'alert'")


def test_cac_pages_back_through_its_json_list(project, web, poll, board, watch):
    def routes():
        rows = "".join(
            f'<li><h5><a href=//www.cac.gov.cn/gov/{post.path} title="{post.title}">{post.title}</a></h5>'
            f'<div class="times">{post.day}</div></li>'
            for post in board.posts[:2]
        )
        later = [
            {
                "topic": post.title.replace("》", "》<br>"),
                "infourl": f"//www.cac.gov.cn/gov/{post.path}",
                "pubtime": f"{post.day} 09:00",
            }
            for post in board.posts[2:]
        ]
        return {
            "/hdfw/wxan/A093802index_1.htm": f'<html><body><div id="loadingInfoPage">{rows}</div></body></html>',
            "/cms/JsonList": json.dumps({"totalRec": "6", "list": later}),
        }

    board.design = "cac"
    watch("cac", f"{CAC}/hdfw/wxan/A093802index_1.htm")
    poll(routes=routes())
    assert all(request.method == "GET" for request in web.requests)
    board.posts[:0] = [draft(number, 0) for number in (4, 5, 6)]

    [mail] = poll(routes=routes())
    assert mail.subject.endswith("and 2 more changes") and mail.text.count("NEW CONSULTATION") == 3
    assert f"{CAC}/gov/art/6.html" in mail.text
    [form] = [request.body for request in web.requests if request.method == "POST"]
    assert form == b"channelCode=A093802&perPage=20&pageno=2&condition=0&fuhao=%3D&value="
    assert health(project) == [None, None]


def test_a_tc260_row_is_a_docket_item_without_its_page(project, poll, board, watch):
    def standard(number, age):
        day = TODAY - timedelta(age)
        title = f"关于国家标准《网络安全技术 第{number}部分》\n征求意见的通知"
        return {
            "projectId": number,
            "title": title,
            "stime": f"{day} 00:00:00",
            "etime": f"{day + timedelta(60)} 00:00:00",
        }

    def kinds(page=None):
        shell = f"<html><body><h1>标准征求意见</h1><p>欢迎访问，今日访问{len(health(project))}次。</p></body></html>"
        poll(routes={TC260_API: json.dumps({"data": {"rows": rows}}), TC260_PAGE: page or shell})
        return project.column("SELECT kind FROM docket_changes")

    def readable(request):
        post = Post(
            "p", rows[0]["title"].replace("\n", ""), TODAY, ["现将该标准面向社会公开征求意见，恳切希望您提出宝贵意见。"]
        )
        return Regulator("x", posts=[post]).routes()["/x/p"] if request.query["id"] == "73" else CHALLENGE

    rows = [standard(72, 10), standard(60, 200)]
    watch("tc260", TC260 + TC260_API)
    poll(routes={TC260_API: json.dumps({"data": {"rows": rows}})})
    rows.insert(0, standard(73, 0))
    assert kinds() == kinds(readable) == kinds() == ["new"]
    assert "and 2 others: its page is not read" in project.column("SELECT warnings FROM feeds")[0]
    rows[0]["etime"] = rows[1]["etime"] = "2026-12-31"
    assert kinds() == ["new", "deadline", "deadline"]
    del rows[:2]
    assert kinds() == ["new", "deadline", "deadline"]
    assert kinds()[3:] == ["withdrawn", "withdrawn"]
    assert set(health(project)) == {None}
    assert project.column("SELECT url FROM docket_changes")[0] == f"{TC260}{TC260_PAGE}?id=73&type=gjbzjh"


def test_half_an_emoji_in_a_tc260_row_costs_nothing_else(project, poll, watch):
    watch("tc260", TC260 + TC260_API)
    rows = [{"projectId": 1, "title": "第1部分征求意见", "stime": str(TODAY)}]
    poll(routes={TC260_API: json.dumps({"data": {"rows": rows}})})
    rows += [rows[0] | {"projectId": n, "title": f"第{n}部分征求意见{end}"} for n, end in ((2, "\ud83d"), (3, "🚀"))]
    for _ in range(2):
        poll(routes={TC260_API: json.dumps({"data": {"rows": rows}})})
    titles = project.column("SELECT title FROM item_versions ORDER BY title")
    assert titles == ["第1部分征求意见", "第2部分征求意见", "第3部分征求意见🚀"]
    assert project.column("SELECT kind FROM docket_changes") == ["new", "new"]


def test_a_tc260_row_pushed_off_a_short_page_is_not_withdrawn(project, poll, watch):
    watch("tc260", TC260 + TC260_API)
    for newest in (2, 3, 3, 3):
        rows = [
            {"projectId": number, "title": f"第{number}部分征求意见", "stime": str(TODAY - timedelta(3 - number))}
            for number in (newest, newest - 1)
        ]
        poll(routes={TC260_API: json.dumps({"data": {"rows": rows, "total": newest + 1}})})
    assert project.column("SELECT kind FROM docket_changes") == ["new"]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (CHALLENGE, "blocked"),
        (Response("", 404), "moved"),
        ('{"data": {"records": []}}', "restructured"),
        ('{"data": {"rows": [{"id": 1}]}}', "restructured"),
        ('{"data": {"rows": []}}', "empty"),
    ],
)
def test_a_bad_json_list_names_its_cause(project, poll, watch, answer, cause):
    watch("tc260", TC260 + TC260_API)
    poll(routes={TC260_API: answer})
    assert health(project) == [cause]


def test_miit_is_read_through_its_shell_or_without_it(project, web, poll, board, watch):
    def api(request):
        number = json.loads(request.query.get("paramJson", "{}")).get("pageNo", 1)
        rows = "".join(
            f'<li><span class="fr">{post.day}</span><a href="/gov/{post.path}">{post.title}</a></li>'
            for post in board.posts[3 * number - 3 : 3 * number]
        )
        return json.dumps({"success": True, "data": {"html": f"<ul>{rows}<li></li></ul>"}})

    def page_ids():
        return [request.query["pageId"] for request in web.requests if "pageId" in request.query]

    shell = """<html><body><script queryData="{'tagId':'左侧栏目','pageId':'menu'}"></script>
               <script url="/v2/unit" queryData="{'tagId':'右侧内容','pageId':'rows'}"></script></body></html>"""
    board.newest.lines.append('附件：<a href="https://jyhwzhq.miit.gov.cn/cms_files/a.docx">编制说明.docx</a>')
    routes = {MIIT_API: api, "/v2/unit": api, "/cms_files/a.docx": word_file(["起草经过"])}
    watch("miit", MIIT + MIIT_COLUMN)
    poll(routes=routes | {MIIT_COLUMN: shell})
    assert page_ids() == ["rows"]
    assert MIIT_API not in [request.path for request in web.requests]
    assert "起草经过" in project.column("SELECT content FROM item_versions")[0]
    board.newest.rewrite(*SHALL)
    board.posts[:0] = [draft(number, 0) for number in range(4, 8)]

    [mail] = poll(routes=routes | {MIIT_COLUMN: Response("", 521)})
    assert (mail.text.count("NEW CONSULTATION"), mail.text.count("TEXT CHANGED")) == (4, 1)
    assert page_ids() == ["ff3aac0962cb45e48e8e4da69450e847"] * 2
    poll(routes={MIIT_COLUMN: Response("", 521)})
    assert health(project) == [None, None, "blocked"]


@pytest.mark.parametrize(
    ("kind", "url", "listing", "page", "path", "deadline"),
    [
        ("cac", f"{CAC}/hdfw/wxan/A093802index_1.htm", "list_trimmed_consultations_2026-09.html",
         "detail_trimmed_consultation_attachments.html", "/2026-06/26/c_1784217637474922.htm", "2026-08-25"),
        ("tc260", f"{TC260}/tc260/tzgg/list.shtml", "list_trimmed_notices_2026-10.html",
         "detail_trimmed_notice_2026-10.html", "/tc260/tzgg/202610/2ac025d624a046199d8895fd6eeee5aa.shtml", None),
        ("miit", f"{MIIT}{MIIT_API}?pageId=1", "list_trimmed_consultations_2026-09.json",
         "detail_trimmed_consultation_radio.html", "/gzcy/yjzj/art/2026/art_ebc8c235df1b4582bcbdb5b54a1d0125.html",
         "2026-10-14"),
    ],
)  # fmt: skip
def test_real_pages_fit_their_profile(project, poll, watch, samples, kind, url, listing, page, path, deadline):
    folder = samples / "regulators"
    [expected] = [
        one for line in (folder / "expected.jsonl").open() if (one := json.loads(line))["file"] == f"{kind}/{page}"
    ]
    watch(kind, url)
    poll(
        routes={
            "/" + url.split("/", 3)[3].partition("?")[0]: (folder / kind / listing).read_bytes(),
            path: (folder / kind / page).read_bytes(),
        }
    )

    [row] = project.rows(
        "SELECT * FROM items JOIN item_versions AS v ON v.id = version_id WHERE url LIKE ?", f"%{path}"
    )
    details = json.loads(row["details"])
    assert (row["title"], details["deadline"], len(details["files"])) == (
        expected["title"],
        deadline,
        expected["attachments"],
    )
    assert all(text in "".join(row["content"].split()) for text in expected["must_contain"])
    assert not json.loads(project.column("SELECT state FROM feeds")[0])["misfit"]


@pytest.mark.slow
def test_the_real_dates_of_consultations_stay_within_the_budget(project, poll, board, samples):
    """The figure in docs/docket.md: CAC's and TC260's notices, replayed day by day on one docket board."""
    first, last = date(2026, 6, 26), date(2026, 10, 15)
    days = defaultdict(list)
    with (samples / "regulators" / "titles.tsv").open(newline="") as table:
        for number, row in enumerate(csv.DictReader(table, delimiter="\t")):
            if row["body"] != "MIIT" and first <= (day := date.fromisoformat(row["date"])) <= last:
                text = row["deadline_sentence"] or (
                    f"请于{written(date.fromisoformat(row['deadline']))}前反馈意见。"
                    if row["deadline"]
                    else "详见正文。"
                )
                days[day].append(
                    Post(f"art/real{number}.html", row["title"], day, [f"{row['title']}，现予发布。", text])
                )
    board.posts = [draft(0, 400)]
    poll(datetime.combine(first - timedelta(1), time(12), UTC))
    messages = 0
    for day, posts in sorted(days.items()):
        board.posts[:0] = posts
        messages += len(poll(datetime.combine(day, time(12), UTC)))

    consultations = [post for posts in days.values() for post in posts if asks_for_comments(post.title)]
    assert project.column("SELECT kind FROM docket_changes") == ["new"] * len(consultations)
    assert (sum(map(len, days.values())), len(consultations), messages) == (29, 13, 7)
