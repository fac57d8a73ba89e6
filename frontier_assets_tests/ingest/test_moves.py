"""History follows addresses: a rename or a move hides nothing and repeats nothing."""

import json
from datetime import date, timedelta
from itertools import count

import pytest

from frontier_assets.demo.feeds import Post, rss
from frontier_assets.demo.regulator import Notice
from frontier_assets.demo.world import FIRST_MORNING, SECOND_MORNING, World
from frontier_assets.ingest.collect import collect
from frontier_assets.store.connect import write_store
from frontier_assets.store.database import once
from frontier_assets.store.run import writing
from frontier_assets_tests.project import MONDAY


def renamed(sources):
    return {f"new_{name}": source for name, source in sources.items()}


def rotated(sources):
    names = list(sources)
    return dict(zip([*names[1:], names[0]], sources.values(), strict=True))


def board_moved(sources):
    """The docket board joins another source, and its own keeps a page."""
    cac, miit = sources["cac"], sources["miit"]
    return sources | {"cac": cac | {"boards": []}, "miit": miit | {"boards": [*miit["boards"], *cac["boards"]]}}


@pytest.mark.parametrize("edit", [renamed, pytest.param(rotated, marks=pytest.mark.slow), board_moved])
def test_an_edit_on_the_day_that_a_consultation_opens_and_a_deadline_is_cut(any_store, web, edit):
    project, world = any_store, World(web, any_store.folder)
    config = world.config
    web.routes["/page.html"] = "<title>备案清单</title><h1>备案清单</h1><p>现有120款服务完成备案，名单如下所列。</p>"
    config["sources"]["cac"]["pages"] = ["https://cac.example/page.html"]
    (project.folder / "capture.md").write_text("An old capture https://blog.example/old\n")
    world.first_day()
    project.configure(**config).run(FIRST_MORNING)
    assert "An old capture" in project.new_mail()[-1].text
    before = project.column("SELECT count(*) FROM items")[0]

    board = world._cac
    board.notices[1].paragraphs[1] = "意见反馈截止时间为2026年10月25日。"
    opening = ["现向社会公开征求意见。", "意见反馈截止时间为2026年11月13日。"]
    board.notices.append(Notice("关于《算法审计办法（征求意见稿）》公开征求意见的通知", date(2026, 10, 14), opening))
    board.publish()
    sources = edit(config["sources"])
    assert not project.configure(sources=sources).run(SECOND_MORNING).failures
    alert, digest = project.new_mail()
    assert "算法审计办法" in alert.text and "智能体服务管理办法" in alert.text
    assert sorted(project.column("SELECT kind FROM docket_changes")) == ["deadline", "new"]
    assert "An old capture" not in digest.text and "Who pays" not in digest.text
    [owner] = (name for name, one in sources.items() if "consultations" in str(one))
    assert "智能体" in project.cli("search", "智能体", "--source", owner, "--json").stdout
    assert set(project.column("SELECT source FROM items UNION SELECT name FROM feeds")) == set(sources)

    board.notices[1].paragraphs[1] = "意见反馈截止时间为2026年10月22日。"
    board.publish()
    project.configure(sources=config["sources"]).run(SECOND_MORNING + timedelta(days=1))
    alert, digest = project.new_mail()
    assert "An old capture" not in digest.text
    assert project.column("SELECT source || ' ' || kind FROM docket_changes WHERE id = 3") == ["cac deadline"]
    assert project.column("SELECT count(*) FROM items") == [before + 1]


class Feeds:
    """Feeds named by letters. Each day every feed gains a post, and lists one whose id they all use."""

    def __init__(self, project, web, shared=False):
        self.project, self.web, self.days, self.shared = project, web, count(), shared
        self.posts = {letter: [] for letter in "fgh"}

    def publish(self, layout):
        day = next(self.days)
        now = MONDAY + timedelta(days=day)
        for letter in "".join(layout.values()):
            self.posts[letter].append(Post(f"Post{letter}{day}", f"https://{letter}.example/{day}", now, "A story."))
            common = [Post(f"Common{letter}", "https://all.example/1", MONDAY, letter)] if self.shared else []
            self.web.routes[f"/{letter}"] = rss(letter, [*self.posts[letter], *common])
        urls = {name: [f"{self.web.origin}/{letter}" for letter in letters] for name, letters in layout.items()}
        self.project.configure(
            sources={name: {"kind": "feed", "urls": urls[name], "category": "rivals"} for name in urls}
        )
        return now

    def day(self, **layout):
        assert not self.project.run(self.publish(layout)).failures
        [digest] = self.project.new_mail()
        for name, letters in layout.items():
            posts = [post for letter in letters for post in self.posts[letter]]
            assert {post.title for post in posts if post.title in digest.text} == {
                self.posts[one][-1].title for one in letters
            }
            found = json.loads(self.project.cli("search", "story", "--source", name, "--limit", 99, "--json").stdout)
            assert sorted(hit["title"] for hit in found) == sorted(post.title for post in posts)


@pytest.mark.slow
@pytest.mark.parametrize("addresses_known", [True, False])
def test_feeds_are_split_swapped_merged_and_named_back(any_store, web, addresses_known):
    feeds = Feeds(any_store, web)
    feeds.day(a="fg")
    if not addresses_known:  # as in a store from before items named their address
        with write_store(any_store.settings) as db:
            db.apply([once("UPDATE items SET feed_key = NULL")])
    feeds.day(a="f", b="g")
    feeds.day(a="gh", b="f")
    feeds.day(c="h", d="g", b="f")
    feeds.day(a="fgh")
    assert any_store.column("SELECT count(*) FROM item_versions") == [sum(map(len, feeds.posts.values()))]


@pytest.mark.slow
def test_no_feed_rewrites_another_after_a_swap_or_under_a_name_used_again(any_store, web):
    feeds = Feeds(any_store, web, shared=True)
    for layout in ({"a": "f", "b": "g"}, {"a": "g", "b": "f"}, {"c": "g", "b": "f"}, {"c": "g", "b": "f", "a": "h"}):
        feeds.day(**layout)
    rows = any_store.column("SELECT source || ' ' || title FROM items WHERE title GLOB 'Common*' ORDER BY 1")
    assert rows == ["a Commonh", "b Commonf", "c Commong"]
    assert any_store.column("SELECT max(number) FROM item_versions") == [1]


def test_a_feed_that_has_left_a_source_cannot_rewrite_those_that_stayed(any_store, web):
    feeds = Feeds(any_store, web)
    feeds.day(a="fg")
    for own, other in ("fg", "gf"):
        feeds.posts[own].append(feeds.posts[other][0]._replace(title=f"Rewritten by {own}"))
    any_store.run(feeds.publish({"a": "f", "b": "g"}))
    assert any_store.column("SELECT max(number) FROM item_versions") == [1]


@pytest.mark.parametrize("layout", [{"b": "fg"}, {"a": "f", "b": "g"}])
def test_entries_that_were_waiting_follow_too(any_store, web, layout):
    feeds = Feeds(any_store, web)
    now = feeds.publish({"a": "fg"})
    with writing(any_store.settings, now) as run:
        collect(run, ["a"])
    any_store.run(feeds.publish(layout))
    assert any_store.column("SELECT source FROM items WHERE title GLOB 'Postg*'") == ["b", "b"]
    assert any_store.column("SELECT count(*) FROM items") == [4]


@pytest.mark.parametrize("order", [1, -1], ids=["to a recipe", "to a feed"])
@pytest.mark.parametrize("path", ["/feed", "/page"])
def test_a_source_that_changes_its_kind_repeats_nothing(any_store, web, path, order):
    def publish(*posts):
        web.routes["/feed"] = rss("Blog", posts)
        rows = (f'<li><a href="{post.link}">{post.title}</a><time>{post.published:%Y-%m-%d}</time>' for post in posts)
        web.routes["/page"] = "".join(rows)

    def post(title, name, days_old=0):
        return Post(title, f"https://blog.example/{name}", MONDAY - timedelta(days=days_old))

    css = {"kind": "css", "rows": "li", "fields": {"title": "a", "url": "a@href", "date": "time"}}
    recipe = {"kind": "recipe", "url": web.origin + path, "extract": css if path == "/page" else {"kind": "feed"}}
    before, after = [{"kind": "feed", "url": f"{web.origin}/feed"}, recipe][::order]
    old = [post("Old and told", "1"), post("Old change", "log"), post("Old and never told", "log", days_old=30)]
    publish(*old)
    any_store.configure(sources={"blog": before}).run(MONDAY)
    assert "Old change" in any_store.new_mail()[-1].text

    publish(*old, post("Fresh post", "2"), post("Fresh change", "log"))
    any_store.configure(sources={"blog": after}).run(MONDAY + timedelta(days=1))
    [digest] = any_store.new_mail()
    assert "Fresh post" in digest.text and "Fresh change" in digest.text
    assert "Old " not in digest.text


def test_a_new_edition_under_a_standing_link_and_title_is_told_from_a_new_address(any_store, web):
    def follow(path, *days):
        web.routes[path] = rss("Lab", [Post("Release notes", "https://lab.example/notes", day) for day in days])
        return {"lab": {"kind": "feed", "url": web.origin + path}}

    any_store.configure(sources=follow("/old", MONDAY)).run(MONDAY)
    assert "Release notes" in any_store.new_mail()[-1].text
    later = MONDAY + timedelta(days=10)
    any_store.configure(sources=follow("/new", later, MONDAY)).run(later)
    assert "Release notes" in any_store.new_mail()[-1].text
