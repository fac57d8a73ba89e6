"""Made-up feeds, and a reader who polls one through the real pipeline."""

from datetime import timedelta
from email.utils import format_datetime
from xml.sax.saxutils import escape

from frontier_assets_tests.project import MONDAY

DAY = timedelta(days=1)


def item(number, **fields):
    """An RSS item; a field set to None is left out."""
    usual = {
        "title": f"Post {number:03}",
        "link": f"https://blog.example/p/{number}",
        "guid": f"post-{number}",
        "pubDate": format_datetime(MONDAY - DAY + timedelta(minutes=number)),
        "description": f"Text of post {number}.",
    }
    children = (f"<{name}>{escape(text)}</{name}>" for name, text in (usual | fields).items() if text is not None)
    return f"<item>{''.join(children)}</item>"


def rss(*items, title="A blog"):
    head = f"<title>{title}</title><link>https://blog.example/</link>"
    return f'<rss version="2.0"><channel>{head}{"".join(items)}</channel></rss>'


def posts(*numbers):
    return rss(*map(item, numbers))


class Subscriber:
    """Each poll or digest happens a day after the one before."""

    def __init__(self, project, web):
        self.project, self.web = project, web
        self.url = f"{web.origin}/feed"
        self.now = MONDAY - DAY
        self.follow(url=self.url)

    def follow(self, **source):
        self.project.configure(sources={"blog": {"kind": "feed", **source}})

    def poll(self, answer=None, after=DAY, alerts_only=True):
        if answer is not None:
            self.web.routes["/feed"] = answer
        self.now += after
        failures = self.project.run(self.now, alerts_only=alerts_only).failures
        assert not failures, failures

    def digest(self, answer=None, after=DAY):
        self.poll(answer, after, alerts_only=False)
        (mail,) = self.project.new_mail()
        return mail.text

    @property
    def titles(self):
        return sorted(self.project.column("SELECT title FROM items"))

    @property
    def feed(self):
        (row,) = self.project.rows("SELECT * FROM feeds WHERE active")
        return row
