"""Made-up feeds and boards, of the sizes and with the markup that real ones have."""

import random
from datetime import UTC, datetime, timedelta

from benchmarks.large_store import Prose
from frontier_assets.demo.feeds import Post, rss

COUNTER = b"{visits}"


class Sites:
    def __init__(self, seed: int = 0) -> None:
        self._chance = random.Random(seed)
        self.english, self.chinese = (Prose(self._chance, chinese=chinese) for chinese in (False, True))

    def feed(self, name: str, entries: int = 50, first: int = 0) -> bytes:
        """About 2 KB an entry, in Chinese or English HTML."""
        prose, now = self._chance.choice((self.english, self.chinese)), datetime.now(UTC)

        def post(number: int) -> Post:
            link = f"https://{name}.example.org/{number}"
            html = "".join(f'<p>{prose.text(4)} <a href="{link}/{n}"><b>{n}</b></a></p>' for n in range(4))
            return Post(prose.text(1), link, now - timedelta(days=number - first), html)

        return rss(name, map(post, range(first, first + entries))).encode()

    def board(self, name: str, notices: int = 20) -> dict[str, bytes]:
        """Path -> page. A notice is about 35 KB, a sixth of it text; replace COUNTER before serving."""
        labels = [self.chinese.text(1)[:12] for _ in range(230)]
        links = [f'<li><a href="/col/{n}.html" target="_blank">{label}</a></li>' for n, label in enumerate(labels)]
        script = "function f(a){return document.getElementById(a).innerHTML}\n" * 120

        def page(title: str, main: str) -> bytes:
            return (
                f'<!DOCTYPE html><html><head><meta charset="utf-8"><title>{title}</title><script>{script}</script>'
                f'</head><body><div class="nav"><ul>{"".join(links[:120])}</ul></div><div class="main">{main}</div>'
                f'<div class="side"><ul>{"".join(links[120:])}</ul></div>'
                f'<div class="foot">主办单位：示例市　访问量：{COUNTER.decode()}</div></body></html>'
            ).encode()

        pages, rows = {}, ""
        for number in range(notices):
            day = datetime.now(UTC).date() - timedelta(days=5 + number)
            path, title = f"/{name}/{day:%Y%m}/t{number}.html", f"关于《{self.chinese.text(1)}办法》公开征求意见的通知"
            due = day + timedelta(days=45)
            body = "".join(f"<p>第{n}条　{self.chinese.text(3)}。</p>" for n in range(1, 27))
            body += f"<p>意见反馈截止时间为{due.year}年{due.month}月{due.day}日。</p>"
            rows += f'<li><a href="{path}">{title}</a><span>{day}</span></li>'
            pages[path] = page(title, f'<h1>{title}</h1><div>发布时间：{day}</div><div id="zoom">{body}</div>')
        return pages | {f"/{name}/index.html": page("意见征集", f'<ul class="list">{rows}</ul>')}
