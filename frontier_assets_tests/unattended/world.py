"""A regulator's board and a news feed on loopback. Each thing that happens has a mark that can be found in mail."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from email.utils import format_datetime
from itertools import count

from frontier_assets.demo.server import Response

HTML = {"Content-Type": "text/html; charset=utf-8"}
OUTAGES = {
    "down": lambda page: Response("Service Unavailable", 503),
    "blocked": lambda page: Response("<html><title>访问被拒绝</title><body>请完成安全验证</body></html>", 200, HTML),
    "cut off": lambda page: Response(page[: len(page) // 2], 200, HTML),
}
_CLAUSES = [
    "为了促进人工智能健康发展和规范应用，维护国家安全和社会公共利益，保护公民的合法权益，制定本办法。",
    "在中华人民共和国境内向公众提供人工智能服务的，适用本办法。法律、行政法规另有规定的，从其规定。",
    "提供者应当依法开展训练数据处理活动，使用具有合法来源的数据，并且采取有效措施提高数据质量。",
]


@dataclass
class Consultation:
    mark: str
    day: date
    clauses: list[str] = field(default_factory=lambda: list(_CLAUSES))

    @property
    def title(self):
        return f"关于《人工智能{self.mark}管理办法（征求意见稿）》公开征求意见的通知"


class World:
    def __init__(self, web, now):
        self.web = web
        self.now = now - timedelta(days=10)
        self.posts, self.consultations = [], []
        self.outages = {}  # "board" or "news" -> a key of OUTAGES
        self._numbers, self._views = count(1001), count(1)
        self.sources = {
            "board": {"kind": "notices", "boards": [{"url": f"{web.origin}/board/", "docket": True}]},
            "news": {"kind": "feed", "url": f"{web.origin}/news/feed.xml", "category": "discourse"},
        }
        self._serve("board", "", self._listing)
        self._serve("news", "feed.xml", self._feed)
        for _ in range(3):
            self.post()
            self.consult()
        self.now = now

    def post(self):
        self.posts.append((f"P{next(self._numbers)}", self.now))
        return self.posts[-1][0]

    def consult(self):
        consultation = Consultation(f"C{next(self._numbers)}", self.now.date())
        self.consultations.append(consultation)
        self._serve("board", f"{consultation.mark}.html", lambda: self._notice(consultation))
        return consultation.mark

    def amend(self, consultation):
        mark = f"A{next(self._numbers)}"
        consultation.clauses.append(f"提供者应当保存{mark}号记录。")
        return mark

    def _serve(self, site, path, make):
        def answer(request):
            headers = HTML if site == "board" else {"Content-Type": "application/rss+xml"}
            return OUTAGES[self.outages[site]](make()) if site in self.outages else Response(make(), 200, headers)

        self.web.routes[f"/{site}/{path}"] = answer

    def _page(self, title, body):
        return (
            f"<html><head><title>{title}</title></head><body><nav><a href='/'>首页</a></nav>{body}"
            f"<footer>访问量：{next(self._views)}</footer></body></html>"
        )

    def _listing(self):
        rows = "".join(
            f"<li><a href='/board/{one.mark}.html'>{one.title}</a><span>{one.day}</span></li>"
            for one in reversed(self.consultations)
        )
        return self._page("征求意见", f"<ul class='list'>{rows}</ul>")

    def _notice(self, one):
        clauses = "".join(f"<p>第{number}条 {clause}</p>" for number, clause in enumerate(one.clauses, 1))
        return self._page(one.title, f"<h1>{one.title}</h1><p>{one.day}</p><div class='content'>{clauses}</div>")

    def _feed(self):
        items = "".join(
            f"<item><title>Story {mark}</title><link>https://news.example/{mark.lower()}</link>"
            f"<pubDate>{format_datetime(at)}</pubDate><description>人工智能的新进展。</description></item>"
            for mark, at in reversed(self.posts[-60:])
        )
        about = "<title>News</title><link>https://news.example/</link><description>News</description>"
        return f'<rss version="2.0"><channel>{about}{items}</channel></rss>'
