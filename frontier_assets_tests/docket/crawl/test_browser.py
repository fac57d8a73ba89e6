"""Pages that a script draws. The slow tests need Playwright and a Chromium; `make test-browser` runs them."""

import json
import os
import select
import socket
from datetime import timedelta
from itertools import count

import psutil
import pytest

from frontier_assets.demo.server import Response, serve
from frontier_assets.model import Cause, SourceError
from frontier_assets.net.browser import MARK, chromium_path, draw
from frontier_assets.net.fetcher import Fetcher
from frontier_assets.net.network import Network
from frontier_assets.net.session import USER_AGENT
from frontier_assets.store import evidence
from frontier_assets.store.run import reading
from frontier_assets_tests.project import MONDAY

TITLE = "关于《智能体服务管理办法（征求意见稿）》公开征求意见的通知"
CLAUSES = [
    "为规范智能体服务，我办起草了《智能体服务管理办法（征求意见稿）》，现向社会公开征求意见。意见反馈截止时间为2036年11月5日。",
    "第一条 提供者应当在十日内完成备案，并在显著位置标明备案编号。",
    "第二条 提供者应当保存服务日志不少于六个月，并配合有关部门依法开展监督检查。",
]
SCRIPT = """
const box = document.querySelector('#app'), id = new URLSearchParams(location.search).get('id');
if (id) fetch('/api/notice', {method: 'POST', body: JSON.stringify({id})}).then(r => r.json()).then(async n => {
  box.innerHTML = `<h1>${n.title}</h1><div class="date">发布时间：${n.day}</div>
    <div class="content"><p>${n.lead}</p></div>`;
  const rest = await (await fetch('/api/clauses?id=' + id)).json();
  box.querySelector('.content').innerHTML += rest.map(text => `<p>${text}</p>`).join('');
});
else fetch('/api/list').then(r => r.json()).then(rows => box.innerHTML = '<ul>' +
  rows.map(n => `<li><a href="/detail.html?id=${n.id}">${n.title}</a><span>${n.day}</span></li>`).join('') + '</ul>');
"""


def page(body):
    return f'<!DOCTYPE html><html><head><meta charset="utf-8"><title>通知公告</title></head><body>{body}</body></html>'


SHELL = page('<div id="app"></div><script src="/app.js"></script>')


class Site:
    """One consultation, which a script draws, below two notices that need none."""

    def __init__(self, web, project):
        self.project, self.url, self.clauses, self.hours = project, f"{web.origin}/list/", CLAUSES[1:], count(0, 4)
        rows = [{"id": 1, "title": TITLE, "day": "2026-10-01", "lead": CLAUSES[0]}]
        rows += [{"id": n, "title": f"关于第{n}批机关档案整理结果的通告", "day": "2026-01-05"} for n in (2, 3)]
        plain = {
            str(row["id"]): page(f"<h1>{row['title']}</h1><div><p>{'档案整理工作已经结束，现予通告。' * 12}</p></div>")
            for row in rows[1:]
        }
        self.shell = SHELL
        self.plain_list = page(
            "<ul>{}</ul>".format(
                "".join(f"<li><a href='/detail.html?id={n['id']}'>{n['title']}</a>{n['day']}</li>" for n in rows)
            )
        )
        web.routes |= {
            "/list/": SHELL,
            "/detail.html": lambda request: plain.get(request.query["id"], self.shell),
            "/app.js": SCRIPT,
            "/api/list": json.dumps(rows),
            "/api/notice": lambda request: json.dumps(rows[int(json.loads(request.body)["id"]) - 1]),
            "/api/clauses": lambda request: json.dumps(self.clauses) if self.clauses else Response("", 503),
        }

    def poll(self, browser=True):
        """The alerts that it brings."""
        source = {"kind": "notices", "browser": browser, "boards": [{"url": self.url, "docket": True}]}
        self.project.configure(sources={"office": source}).poll(MONDAY + timedelta(hours=next(self.hours)))
        return self.project.new_mail()

    def status(self):
        return self.project.column("SELECT coalesce(error, '') || warnings FROM feeds")[0]


@pytest.fixture
def site(web, project):
    return Site(web, project)


@pytest.fixture
def chromium(project):
    try:
        chromium_path(project.configure(sources={"notes": {"kind": "capture"}}).settings)
    except SourceError as error:
        (pytest.fail if os.environ.get("FRONTIER_NEEDS_BROWSER") else pytest.skip)(str(error))
    yield
    assert not [one for one in psutil.Process().children(recursive=True) if one.name() in {"node", "chromium"}]


def drawn(project, url):
    with Network(project.settings) as network:
        fetcher = Fetcher.of(network)
        return draw(fetcher, fetcher.get(url), lambda reply: True)


def test_without_a_browser_the_heartbeat_and_doctor_say_what_is_missing(site, project, monkeypatch):
    site.poll(browser=False)
    assert "needs `browser: true`" in site.status()
    monkeypatch.setattr("frontier_assets.net.browser.find_spec", lambda name: None)
    site.poll()
    project.run(MONDAY + timedelta(hours=5))
    assert "pip install -e '.[browser]'" in project.new_mail()[0].text
    monkeypatch.setattr("frontier_assets.net.browser.find_spec", lambda name: True)
    said = project.configure(browser={"path": "/nowhere/chromium"}).cli("doctor").output
    assert "✗ office" in said and "not read, because browser.path, /nowhere/chromium, is not a program" in said


def test_a_challenge_is_not_run(site, project, web):
    web.routes["/list/"] = page("<script>document.cookie='__jsl_clearance=1';location.reload()</script>")
    project.configure(browser={"path": "/nowhere/chromium"})
    site.poll()
    assert project.column("SELECT error_kind FROM feeds") == ["blocked"]


@pytest.mark.slow
def test_an_edit_to_a_drawn_notice_alerts_and_a_failed_request_does_not(chromium, site, project, web):
    assert not site.poll() and site.status() == "[]"
    assert {request.headers["User-Agent"] for request in web.requests} == {USER_AGENT}
    assert [request.path for request in web.requests].count("/app.js") == 1
    (digest,) = project.column("SELECT sha256 FROM originals WHERE name = 'page-1-drawn.html'")
    with reading(project.settings) as run:
        original = evidence.original_bytes(run.db, {digest})[digest].decode()
    assert original.startswith(MARK) and CLAUSES[2] in original
    site.clauses = None
    assert not site.poll() and "/api/clauses failed: HTTP 503" in site.status()
    site.clauses = [CLAUSES[1].replace("十日", "三十日"), CLAUSES[2]]
    (alert,) = site.poll()
    assert "第一条" in alert.text and project.column("SELECT kind FROM docket_changes") == ["text"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "served", ["", f"<h1>{TITLE}</h1><div class='content'><p>正在加载，请稍候。</p></div>"], ids=["empty", "loading"]
)
def test_switching_it_on_or_off_raises_no_alert(chromium, site, project, web, served):
    web.routes["/list/"] = site.plain_list
    site.shell = SHELL.replace("</div>", f"{served}</div>")
    assert not site.poll(browser=False)
    assert not site.poll() and site.status() == "[]"
    assert any(CLAUSES[2] in text for text in project.column("SELECT content FROM item_versions"))
    assert not site.poll(browser=False) and "needs `browser: true`" in site.status()
    site.clauses = CLAUSES[1:2]
    assert len(site.poll()) == 1


@pytest.mark.slow
def test_a_list_that_turns_to_a_script_is_not_taken_for_the_box_beside_it(chromium, site, project, web):
    web.routes["/list/"] = site.plain_list
    site.poll(browser=False)
    news = "".join(f"<li><a href='/news/{n}.html'>我办召开第{n}次工作会议</a>2026-05-0{n}</li>" for n in (1, 2))
    web.routes["/list/"] = SHELL.replace("</div>", f"<ul>{news}</ul></div>")
    assert not site.poll(browser=False) and "another box" in site.status()
    assert not site.poll() and site.status() == "[]"


@pytest.mark.slow
def test_a_tc260_draft_that_was_watched_by_its_row_is_then_watched_by_its_text(chromium, site, project, web):
    row = {"projectId": 1, "title": TITLE, "stime": "2026-10-01 00:00:00", "etime": "2036-11-05 00:00:00"}
    site.url = f"{web.origin}/tc260-webapp/api/projectOpinion/list"
    web.routes["/tc260-webapp/api/projectOpinion/list"] = json.dumps({"data": {"rows": [row]}})
    web.routes["/tc260/bzzqyj/bzkdetail.shtml"] = SHELL
    assert not site.poll(browser=False) and "needs `browser: true`" in site.status()
    assert not site.poll() and site.status() == "[]"
    site.clauses = [CLAUSES[1], CLAUSES[2].replace("六个月", "三年")]
    assert "第二条" in site.poll()[0].text


@pytest.mark.slow
def test_add_read_and_fetch_draw_pages(chromium, site, project, web):
    notice = f"{web.origin}/detail.html?id=1"
    assert CLAUSES[2] in json.loads(project.cli("read", notice, "--browser", "--json").stdout)["text"]
    assert TITLE in project.cli("fetch", notice, "--browser").output
    project.path.write_text("data_dir: data\nhttp: {allow_hosts: [127.0.0.1], delay: 0}\n")
    assert "3 rows" in project.cli("add", site.url, "--name", "office").output
    assert project.settings.sources["office"].browser


@pytest.mark.slow
def test_a_page_reaches_no_private_address_by_any_way(chromium, project, web):
    with (
        socket.create_server(("127.0.0.2", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(("127.0.0.2", 0))
        host, stun = f"127.0.0.2:{tcp.getsockname()[1]}", f"127.0.0.2:{udp.getsockname()[1]}"
        private = f"http://{host}"
        worker = f"fetch('{private}/worker'); new WebSocket('ws://{host}/'); new WebTransport('https://{stun}/')"
        attempts = [
            f"fetch('{private}/fetch')",
            "fetch('/redirect')",
            f"new WebSocket('ws://{host}/')",
            f"new WebTransport('https://{stun}/')",
            f"new EventSource('{private}/events')",
            f"navigator.sendBeacon('{private}/beacon')",
            "new Worker('/worker.js')",
            "new SharedWorker('/worker.js')",
            "navigator.serviceWorker.register('/worker.js')",
            f"window.open('{private}/popup')",
            "document.querySelector('a').click()",
            f"const c = new RTCPeerConnection({{iceServers: [{{urls: 'stun:{stun}'}}]}});"
            "c.createDataChannel(''); c.setLocalDescription()",
        ]
        links = "".join(f'<link rel="{rel}" href="{private}/">' for rel in ("preconnect", "prefetch", "stylesheet"))
        rules = json.dumps({kind: [{"urls": [f"{private}/next"]}] for kind in ("prefetch", "prerender")})
        web.routes |= {
            "/redirect": Response(status=302, headers={"Location": f"{private}/redirected"}),
            "/worker.js": worker,
            "/": page(
                f'{links}<img src="{private}/i"><iframe src="{private}/f"></iframe><a download href="{private}/d" '
                f'target="_blank">x</a><script type="speculationrules">{rules}</script>'
                f'<script src="{private}/s.js"></script>{"".join(f"<script>{one}</script>" for one in attempts)}'
                "<script>document.body.append('all ' + 'tried')</script>"
            ),
            "/leave": page(f"<script>location = '{private}/'</script>"),
        }
        drawing = drawn(project, f"{web.origin}/")
        with pytest.raises(SourceError, match="private address"):
            drawn(project, f"{web.origin}/leave")
        assert select.select([tcp, udp], [], [], 0)[0] == []
    assert b"all tried" in drawing.reply.body
    refused = {url for url, error in drawing.failures.items() if error.cause is Cause.REFUSED_ADDRESS}
    assert refused >= {f"{private}/fetch", f"{private}/s.js", f"{web.origin}/redirect"}


@pytest.mark.slow
def test_mirrors_redirects_and_encodings_hold_and_other_sites_replies_stay_unread(chromium, project, web):
    with serve() as other:
        other.routes["/data"] = "for no other site"
        script = (
            f"fetch('{other.origin}/data').then(r => r.text()).catch(() => 'kept ' + 'out')"
            ".then(text => document.body.append(text)); document.cookie = 'pass=1'; setInterval(() => fetch('/n'), 200)"
        )
        web.routes |= {
            "/": page("<script>location = '/old'</script>"),
            "/old": Response(status=302, headers={"Location": "/new/"}),
            "/new/": page(f"<p>{''.join(CLAUSES)}</p><script>{script}</script>").replace("utf-8", "gbk").encode("gbk"),
            "/n": "1",
        }
        project.configure(http={"mirrors": {"http://office.example": web.origin}})
        reply = drawn(project, "http://office.example/").reply
    assert reply.url == "http://office.example/new/" and CLAUSES[1] in reply.body.decode()
    assert b"kept out" in reply.body and not any("Cookie" in request.headers for request in web.requests)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("limit", "cause"),
    [({"browser": {"seconds_per_page": 3}}, Cause.TIMEOUT), ({"http": {"run_deadline": 4}}, Cause.OUT_OF_TIME)],
)
def test_a_page_that_never_ends_is_given_up(chromium, project, web, limit, cause):
    web.routes["/"] = page("<script>for (;;) {}</script>")
    with pytest.raises(SourceError) as raised:
        drawn(project.configure(**limit), f"{web.origin}/")
    assert raised.value.cause is cause
