"""A notice that breaks the rulebook or the filings costs only itself, and only until an upgrade."""

import re
from datetime import date, timedelta

import pytest

from frontier_assets.filings import stage as filings
from frontier_assets.rulebook import stage as rulebook
from frontier_assets.store import set_aside
from frontier_assets_tests.filings.registry_site import Site, deep_file, deep_rows
from frontier_assets_tests.project import MONDAY


@pytest.fixture
def site(project, web):
    site = Site(web)
    site.publish()
    project.configure(sources={"cac": {"kind": "cac", "boards": [site.board]}}).run()
    project.new_mail()
    return site


def digest_on(project, site, days):
    site.publish()
    assert not project.run(MONDAY + timedelta(days=days)).failures
    return project.new_mail()[-1].text


def failing(step, is_odd):
    def broken(*arguments):
        if is_odd(*arguments):
            raise KeyError("a bug")
        return step(*arguments)

    return broken


def test_a_list_of_filings(project, site, monkeypatch):
    for batch, filers in (("一", [1, 2]), ("二", [3, 4, 5])):
        files = {"境内深度合成服务算法备案清单": deep_file("2026年10月", deep_rows(filers))}
        site.add(f"关于发布第{batch}批深度合成服务算法备案信息的公告", date(2026, 10, 6), files)
    with monkeypatch.context() as patch:
        patch.setattr(filings, "read_candidate", failing(filings.read_candidate, lambda _, __, title: "二" in title))
        digest = digest_on(project, site, 1)
        assert "set aside “关于发布第二批" in digest
        assert re.findall(r"(\d) deep-synthesis filings added", digest)[-1:] == ["2"]
        assert project.column("SELECT count(*) FROM filings") == [2]
    monkeypatch.setattr(set_aside, "_installed_code", lambda: "newer")
    digest = digest_on(project, site, 2)
    assert set(re.findall(r"(\d) deep-synthesis filings added", digest)) == {"3"}
    assert "set aside" not in digest
    assert project.column("SELECT event FROM filing_history") == ["added"] * 5


def test_a_rule(project, site, monkeypatch):
    for name in ("示范模型", "算力调度"):
        site.add(
            f"关于《{name}管理办法（征求意见稿）》公开征求意见的通知", date(2026, 10, 6), text="现向社会公开征求意见。"
        )
    with monkeypatch.context() as patch:
        patch.setattr(rulebook, "assemble", failing(rulebook.assemble, lambda facts, _: "算力" in str(facts)))
        assert "set aside “关于《算力调度" in digest_on(project, site, 1)
        assert project.column("SELECT name FROM rules") == ["示范模型管理办法"]
    monkeypatch.setattr(set_aside, "_installed_code", lambda: "newer")
    assert "set aside" not in digest_on(project, site, 2)
    assert project.column("SELECT name FROM rules ORDER BY id") == ["示范模型管理办法", "算力调度管理办法"]
