"""A made-up world behind every address of the starter config, at the size of a usual day or a multiple of it."""

import json
import random
from collections import defaultdict
from contextlib import ExitStack
from datetime import datetime
from itertools import count
from pathlib import Path
from urllib.parse import urlsplit
from zlib import crc32

import yaml

from benchmarks.sites import COUNTER, Sites
from frontier_assets.admin.init import STARTER
from frontier_assets.demo.arxiv import Arxiv, Paper
from frontier_assets.demo.feeds import Post, rss
from frontier_assets.demo.server import Request, Response, Server, serve

PAPERS_A_DAY = 700
POSTS_A_DAY = 10  # for each feed
_ROW = {
    "cac": '<li><h5><a href={} title="{}">{}</a></h5><div class="times">{}</div></li>',
    "tc260": '<div class="item"><a href="{}" title="{}">{}</a><span class="date">{}</span></div>',
    "miit": '<li><a href="{}" title="{}">{}</a><span class="fr">{}</span></li>',
}
_LIST = {
    "cac": '<div id="loadingInfoPage">{}</div>',
    "tc260": '<div class="publication"><div class="right">{}</div></div>',
    "miit": "<ul>{}</ul>",
}
_BODY = {"cac": "BodyLabel", "tc260": "xw_box", "miit": "con_con"}
_PAPER_PAGE = (
    '<html><body><div class="ltx_authors"><span class="ltx_personname">An Author</span>'
    '<span class="ltx_contact ltx_role_affiliation">Example University</span></div>'
    f'<div class="ltx_abstract"><p>The abstract.</p></div>{"<p>Text of the paper.</p>" * 20_000}</body></html>'
)


class StarterWorld:
    """`advance` publishes one more day: a notice on each board, posts, papers, and a moved counter on every page."""

    def __init__(self, stack: ExitStack, scale: int = 1) -> None:
        self._scale, self._sites, self._chance, self._numbers = scale, Sites(), random.Random(0), count(1)
        self._servers: defaultdict[str, Server] = defaultdict(lambda: stack.enter_context(serve()))
        self._config = yaml.safe_load((STARTER / "config.yaml").read_text(encoding="utf-8"))
        self._arxiv = Arxiv(self._servers["arxiv.org"])
        self._held: defaultdict[str, list] = defaultdict(list)
        self._pages: dict[tuple[str, str], bytes] = {}
        self._servers["arxiv.org"].routes["*"] = _PAPER_PAGE
        self._servers["api.github.com"].routes["*"] = self._repositories
        self._servers["api.github.com"].routes["/rate_limit"] = Response(status=404)
        self._servers["huggingface.co"].routes["/api/models"] = self._models

    def write_config(self, folder: Path) -> None:
        mirrors = {f"https://{host}": server.origin for host, server in self._servers.items()} | self._arxiv.mirrors
        config = self._config | {"data_dir": "data", "http": {"mirrors": mirrors, "delay": 0}}
        (folder / "config.yaml").write_text(yaml.safe_dump(config, allow_unicode=True), encoding="utf-8")
        (folder / ".env").write_text("JIQIZHIXIN_TOKEN=made-up-token\n")

    def advance(self, now: datetime) -> None:
        self._arxiv.announce(now.date(), [self._paper(now) for _ in range(PAPERS_A_DAY * self._scale)])
        for source in self._config["sources"].values():
            for board in source.get("boards", ()):
                self._board(source["kind"], board["url"] if isinstance(board, dict) else board, now)
            for page in source.get("pages", ()):
                if (place := urlsplit(page["url"])[1:3]) not in self._pages:
                    self._pages[place] = self._notice("cac", "关于发布已备案信息的公告", now)
            for url in source.get("urls") or filter(None, [source.get("url")]):
                self._feed(url, now)
        visits = str(next(self._numbers)).encode()
        for (host, path), page in self._pages.items():
            self._servers[host].routes[path] = page.replace(COUNTER, visits)

    def _paper(self, now: datetime) -> Paper:
        topic = self._chance.choices(("", " LLM agent", " Qwen3"), (60, 35, 5))[0]
        title, abstract = self._sites.english.text(1), self._sites.english.text(15) + topic
        authors = [f"Author {self._chance.randrange(10**6)}" for _ in range(6)]
        categories = self._chance.sample(self._config["arxiv"]["categories"], self._chance.choice((1, 2)))
        return Paper(f"{now:%y%m}.{next(self._numbers):05}", title, abstract, authors, categories)

    def _notice(self, kind: str, title: str, now: datetime) -> bytes:
        return self._sites.notice(title, now.date(), body_id=_BODY[kind])

    def _board(self, kind: str, url: str, now: datetime) -> None:
        (host, path), rows = urlsplit(url)[1:3], self._held[url]
        for _ in range(self._scale if rows else 20):
            number = next(self._numbers)
            title = f"关于{self._sites.chinese.text(1)}{'公开征求意见' if number % 3 == 0 else ''}的通知"
            rows.insert(0, (f"/{now:%Y%m}/c_{number}.htm", title, title, now.date().isoformat()))
            self._pages[host, rows[0][0]] = self._notice(kind, title, now)
        if "api" in path:
            drafts = [{"projectId": link[10:-4], "title": title, "stime": day} for link, title, _, day in rows]
            self._pages[host, path] = json.dumps({"data": {"rows": drafts}}).encode()
        else:
            listing = _LIST[kind].format("".join(_ROW[kind].format(*row) for row in rows[:20]))
            self._pages[host, path] = self._sites.page("通知公告", listing)

    def _feed(self, url: str, now: datetime) -> None:
        (host, path), posts, prose = urlsplit(url)[1:3], self._held[url], self._sites.chinese
        for _ in range(POSTS_A_DAY * self._scale):
            posts.insert(0, Post(prose.text(1), f"https://{host}/{next(self._numbers)}", now, prose.text(60)))
        self._pages[host, path] = rss(host, posts[: 2 * POSTS_A_DAY * self._scale]).encode()

    def _repositories(self, request: Request) -> str:
        org = request.path.split("/")[2]
        dates = dict.fromkeys(("created_at", "pushed_at"), "2026-01-01T00:00:00Z")
        names = {f"r{n}": f"{org}/r{n}" for n in range(40)}
        listed = [
            dates
            | {"id": crc32(full.encode()), "name": name, "full_name": full, "html_url": f"https://github.com/{full}"}
            for name, full in names.items()
        ]
        return json.dumps(listed if request.path.endswith("/repos") else [])

    def _models(self, request: Request) -> str:
        dates = dict.fromkeys(("createdAt", "lastModified"), "2026-01-01T00:00:00Z")
        return json.dumps([{"id": f"{request.query['author']}/m{n}", "sha": "1", **dates} for n in range(150)])
