from datetime import timedelta
from email.utils import format_datetime
from xml.sax.saxutils import escape

import pytest

from frontier_assets.demo.arxiv import Arxiv
from frontier_assets.enrich.stage import enrich, model_warnings
from frontier_assets.ingest.classify import classify
from frontier_assets.ingest.collect import collect
from frontier_assets.ingest.normalize import normalize
from frontier_assets.ingest.version import version
from frontier_assets.store.run import reading, writing
from frontier_assets_tests.enrich.model_service import KEY, ModelService
from frontier_assets_tests.project import MONDAY


class Desk:
    """A project whose stages are called one by one, up to the digest."""

    def __init__(self, project, web):
        self.project = project
        self.web = web
        self.posts = {"news": {}, "rules": {}}
        for name in self.posts:
            web.routes[f"/{name}"] = lambda _, name=name: self._feed(name)
        self.sources = {
            "news": {"kind": "feed", "url": f"{web.origin}/news"},
            "rules": {"kind": "feed", "url": f"{web.origin}/rules", "category": "regulation"},
        }

    def use_model(self, **llm):
        self.project.environment["ANTHROPIC_API_KEY"] = KEY
        self.project.configure(llm={"api_url": self.web.origin, **llm}, sources=self.sources)

    def publish(self, *titles, text="正文。", feed="news", old=False):
        for title in titles:
            self.posts[feed][title] = (text, MONDAY - timedelta(days=100 if old else 0, hours=1))

    def gather(self, now=MONDAY):
        with writing(self.project.settings, now) as run:
            collect(run, list(run.settings.sources))
            normalize(run)
            version(run)
            classify(run)

    def enrich(self, now=MONDAY):
        self.gather(now)
        with writing(self.project.settings, now) as run:
            return enrich(run)

    def warnings(self, now=MONDAY):
        with reading(self.project.settings, now) as run:
            return model_warnings(run)

    @property
    def glosses(self):
        return {row["title"]: row["title_en"] for row in self.project.rows("SELECT title, title_en FROM items")}

    @property
    def spent(self):
        return self.project.column("SELECT total(tokens) FROM llm_spend")[0]

    def _feed(self, name):
        entries = "".join(
            f"<item><title>{escape(title)}</title><link>https://{name}.example/{number}</link>"
            f"<description>{escape(text)}</description><pubDate>{format_datetime(date)}</pubDate></item>"
            for number, (title, (text, date)) in enumerate(self.posts[name].items())
        )
        return f'<rss version="2.0"><channel><title>{name}</title>{entries}</channel></rss>'


@pytest.fixture
def desk(project, web):
    return Desk(project, web)


@pytest.fixture
def model(desk, web):
    desk.use_model()
    return ModelService(web)


@pytest.fixture
def arxiv(project, web):
    arxiv = Arxiv(web)
    roster = {
        "Northlab": {"authors": ["Northlab Team"], "aliases": ["Northwind"], "affiliations": ["Northlab"]},
        "Southlab": {"authors": ["Southlab Team"]},
    }
    project.configure(
        sources={"arxiv": {"kind": "arxiv"}},
        arxiv={"categories": ["cs.AI"], "keywords": ["LLM"], "roster": roster},
        http={"mirrors": arxiv.mirrors},
    )
    return arxiv
