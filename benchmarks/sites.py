"""Made-up feeds and boards, of the sizes and with the markup that real ones have."""

import random
from datetime import UTC, date, datetime, timedelta

from benchmarks.large_store import Prose
from frontier_assets.demo.feeds import Post, rss

COUNTER = b"{visits}"
_SCRIPT = "function f(a){return document.getElementById(a).innerHTML}\n" * 120


class Sites:
    def __init__(self, seed: int = 0) -> None:
        self._chance = random.Random(seed)
        self.english, self.chinese = (Prose(self._chance, chinese=chinese) for chinese in (False, True))
        labels = [self.chinese.text(1)[:12] for _ in range(230)]
        self._links = [f'<li><a href="/col/{n}.html" target="_blank">{text}</a></li>' for n, text in enumerate(labels)]

    def feed(self, name: str, entries: int = 50, first: int = 0) -> bytes:
        """About 2 KB an entry, in Chinese or English HTML."""
        prose, now = self._chance.choice((self.english, self.chinese)), datetime.now(UTC)

        def post(number: int) -> Post:
            link = f"https://{name}.example.org/{number}"
            html = "".join(f'<p>{prose.text(4)} <a href="{link}/{n}"><b>{n}</b></a></p>' for n in range(4))
            return Post(prose.text(1), link, now - timedelta(days=number - first), html)

        return rss(name, map(post, range(first, first + entries))).encode()

    def page(self, title: str, main: str) -> bytes:
        """28 KB of scripts, menus and footer around `main`. Replace COUNTER before serving."""
        return (
            f'<!DOCTYPE html><html><head><meta charset="utf-8"><title>{title}</title><script>{_SCRIPT}</script></head>'
            f'<body><div class="nav"><ul>{"".join(self._links[:120])}</ul></div><div class="main">{main}</div>'
            f'<div class="side"><ul>{"".join(self._links[120:])}</ul></div>'
            f'<div class="foot">主办单位：示例市　访问量：{COUNTER.decode()}</div></body></html>'
        ).encode()

    def notice(self, title: str, day: date, body_id: str = "zoom") -> bytes:
        """About 35 KB."""
        body = "".join(f"<p>第{number}条　{self.chinese.text(3)}。</p>" for number in range(1, 27))
        if "征求意见" in title:
            due = day + timedelta(days=45)
            body = f"<p>意见反馈截止时间为{due.year}年{due.month}月{due.day}日。</p>{body}"
        return self.page(title, f'<h1>{title}</h1><div>发布时间：{day}</div><div id="{body_id}">{body}</div>')

    def board(self, name: str, notices: int = 20) -> dict[str, bytes]:
        """Path -> page, for a board of open consultations."""
        pages, rows = {}, ""
        for number in range(notices):
            day = datetime.now(UTC).date() - timedelta(days=5 + number)
            path, title = f"/{name}/{day:%Y%m}/t{number}.html", f"关于《{self.chinese.text(1)}办法》公开征求意见的通知"
            rows += f'<li><a href="{path}">{title}</a><span>{day}</span></li>'
            pages[path] = self.notice(title, day)
        return pages | {f"/{name}/index.html": self.page("意见征集", f'<ul class="list">{rows}</ul>')}
