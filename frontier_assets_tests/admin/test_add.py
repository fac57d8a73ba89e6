import json

import pytest

from frontier_assets.admin.init import STARTER
from frontier_assets.settings.edit import add_source
from frontier_assets.settings.load import load_settings
from frontier_assets_tests.sources.feeds.made_up import item, posts, rss

OLD = '{kind: feed, url: "https://a.example/"}'
NEW = "new: {kind: capture}"
# Each config, with ^ where the new source belongs, and what is put there.
LAYOUTS = [
    (f"# top\nsources:\n  old: {OLD}  # mine^\n\n# next\ntimezone: UTC\n", f"\n  {NEW}"),
    (f"sources:\r\n    old: {OLD}^\r\n", f"\r\n    {NEW}"),
    (f"\ufeffsources：\n\u3000old：{OLD}^\n", f"\n  {NEW}"),
    (f"sources:\n  old: {OLD}^", f"\n  {NEW}\n"),
    ("sources:\n  old: {\n    kind: arxiv\n  }^\n  # off: {kind: arxiv}\n", f"\n  {NEW}"),
    (
        "sources:\n  old:\n    kind: feed\n\n    urls:\n    - https://a.example/\n    # - another^\nhttp: {}",
        "\n  new:\n    kind: capture",
    ),
    (f"sources: {{量子位: {OLD}^}}  # mine\n", f", {NEW}"),
    (f"\ufeffsources: {{\n  old: {OLD}^,\n}}\n", f",\n  {NEW}"),
    ("sources:  # none yet^\r\ntimezone: UTC", f"\r\n  {NEW}"),
    ("sources: {^}\n", NEW),
    ("timezone: UTC^", f"\nsources:\n  {NEW}\n"),
    ("# empty\n^", f"sources:\n  {NEW}\n"),
    ('{"sources": {"old": {"kind": "arxiv"}^}, "timezone": "UTC"}', ', "new": {"kind": "capture"}'),
]


@pytest.mark.parametrize(("layout", "added"), LAYOUTS)
def test_the_config_gains_a_source_and_keeps_every_other_byte(project, layout, added):
    project.path.write_bytes(layout.replace("^", "").encode())
    project.path.chmod(0o600)
    add_source(load_settings(project.path, {}, need_sources=False), "new", {"kind": "capture"})
    assert project.path.read_bytes().decode() == layout.replace("^", added)
    assert project.path.stat().st_mode & 0o777 == 0o600


def test_the_starter_config_keeps_its_comments(project):
    starter = (STARTER / "config.yaml").read_text(encoding="utf-8")
    project.path.write_text(starter, encoding="utf-8")
    assert "new" in add_source(project.settings, "new", {"kind": "capture"}).sources
    assert set(starter.splitlines()) < set(project.path.read_text(encoding="utf-8").splitlines())


@pytest.fixture
def site(project, web):
    project.configure(sources={"mine": {"kind": "capture"}}, http={"mirrors": {"https://blog.lab.example": web.origin}})
    return web.routes


@pytest.mark.parametrize(
    ("page", "path"),
    [
        (
            '<link type="application/rss+xml" href="/comments"><link type="application/atom+xml" href="declared">',
            "/declared",
        ),
        ('<a href="https://other.example/feed">Theirs</a><a href="/x/all.rss">Ours</a>', "/x/all.rss"),
        ('<link type="application/rss+xml" href="/gone">', "/index.xml"),
    ],
)
def test_a_sites_feed_is_found_shown_and_added_once(project, site, page, path):
    site |= {"/": f"<html>{page}</html>", "/comments": posts(9), path: posts(1, 2)}
    output = project.cli("add", "blog.lab.example", "--category", "Research").output
    assert output.index("Post 002") < output.index("Post 001")
    config = project.path.read_bytes()
    added = json.loads(config)["sources"]["lab"]
    assert added == {"kind": "feed", "url": f"https://blog.lab.example{path}", "category": "research"}
    for again in ("https://blog.lab.example/", f"http://blog.lab.example{path}"):
        assert "Nothing changed" in project.cli("add", again).output
    assert project.path.read_bytes() == config


def test_a_chinese_feed_gets_beijing_time_and_a_secret_stays_unexpanded(project, site):
    project.environment = {"TOKEN": "a-long-private-token"}
    site["/feed"] = lambda request: rss(item(1, title=f"模型\x9b{len(request.query['t'])}"), title="某站")
    assert "模型20" in project.cli("add", "https://blog.lab.example/feed?t=${TOKEN}", "--name", "站").output
    source = project.settings.sources["站"]
    assert (source.url, source.timezone.key) == ("https://blog.lab.example/feed?t=${TOKEN}", "Asia/Shanghai")


def test_a_feed_can_be_the_first_source(project, site):
    site["/feed"] = posts(1)
    project.configure(sources={}).cli("add", "blog.lab.example/feed")
    assert list(project.settings.sources) == ["lab"]


@pytest.mark.parametrize("target", ["list.opml", "https://blog.lab.example/list.opml"])
def test_an_opml_file_is_added_once(project, site, target):
    site["/list.opml"] = '<opml><outline xmlUrl="https://a.example/1"/><outline xmlUrl="https://a.example/2"/></opml>'
    (project.folder / "list.opml").write_text(site["/list.opml"], encoding="utf-16")
    assert "Added 2 feeds" in project.cli("add", target, "--name", "many").output
    assert project.settings.sources["many"].opml.exists()
    assert "Nothing changed" in project.cli("add", target).output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["blog.lab.example"], "recipe"),
        (["blog.lab.example/gone"], "404"),
        (["https://mp.weixin.qq.com/s/abc"], "frontier capture"),
        (["missing.opml"], "No such file"),
        (["ftp://blog.lab.example"], "neither"),
        (["https://[blog"], "neither"),
        (["blog.lab.example/real", "--name", "mine"], "taken"),
    ],
)
def test_what_cannot_be_added_says_why_and_changes_nothing(project, site, arguments, message):
    site |= {"/": "<html>No feed</html>", "/real": posts(1)}
    config = project.path.read_bytes()
    result = project.cli("add", *arguments)
    assert (result.exit_code, project.path.read_bytes()) == (2, config)
    assert message in result.output
