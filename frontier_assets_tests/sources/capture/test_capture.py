from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from frontier_assets.admin.init import STARTER
from frontier_assets.sources.capture.parse import read_captures
from frontier_assets.text.links import is_walled
from frontier_assets_tests.project import MONDAY
from frontier_assets_tests.sources.feeds.made_up import item, rss

A, B = "https://mp.weixin.qq.com/s/Ab_c-1", "https://zhuanlan.zhihu.com/p/123"
LONG = "https://mp.weixin.qq.com/s?__biz=MzA1Mg==&mid=26&idx=1&sn=7f"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{A}这篇很好。", {A: "这篇很好。"}),
        (f"看看（{A}），重要", {A: "看看\n重要"}),
        (f"See <{A}>.", {A: "See"}),
        (f"{A}，{B}；", {A: "", B: ""}),
        (f"{A},{B}", {A: "", B: ""}),
        (f"{A}{B}", {A: "", B: ""}),
        (f"{A} one {B} two", {A: "one", B: "two"}),
        (f"甲：{A} 乙：{B}", {A: "甲", B: "乙"}),
        (f"{A}\none\nmore\n{B}\ntwo", {A: "one\nmore", B: "two"}),
        (f"one\n{A}\ntwo\n{B}", {A: "one", B: "two"}),
        (f"【甲】\n{A}\none\n【乙】\n{B}\ntwo", {A: "【甲】\none", B: "【乙】\ntwo"}),
        (f"My links\n\n{A}\n\none\n\n## Tuesday\n\nlater\n\n{B}", {A: "one", B: "later\nTuesday"}),
        (f"one\n\n{A}\n\ntwo\n\n{B}", {A: "one", B: "two"}),
        (f"# Links\n\nPaste them here.\n\n{A}\n\none\n\n{B}", {A: "one", B: ""}),
        (f"甲\n{A}\none\n乙\n{B}\ntwo", {A: "甲\none", B: "乙\ntwo"}),
        (f"| one | {A} | two |", {A: "one\ntwo"}),
        (f"![a screenshot](https://a.example/1.png) {A}", {A: ""}),
        (LONG.replace("?", "？"), {LONG: ""}),
        ("https://a.example/新闻/模型.html好", {"https://a.example/新闻/模型.html": "好"}),
        (f"- [ ] {A}\n  - one\n2. {B} two", {A: "one", B: "two"}),
        (f"- [A title]({A}) one", {A: "one"}),
        (f"**{A}**", {A: ""}),
        (f"如何评价 - 知乎 {B}?utm_psn=1（想看更多？下载 @知乎 App：http://weibo.com/p/1 ）", {B: "如何评价 - 知乎"}),
        (f"{A}?scene=1#rd one\n{A} two", {A: "one\ntwo"}),
        (f"{LONG}&chksm=1&pass_ticket=2#rd\n{LONG.replace('&', '&amp;')}&from=timeline", {f"{LONG}&chksm=1": ""}),
        (f"{LONG}\n{LONG.replace('idx=1', 'idx=2')}", {LONG: "", LONG.replace("idx=1", "idx=2"): ""}),
        ("zhuanlan.zhihu.com/p/123\u3000好\u200b", {B: "好"}),
        ("Https：//mp.weixin.qq.com/s/Ab\\_c-1", {A: ""}),
        ("https://link.zhihu.com/?target=https%3A//a.example/1", {"https://a.example/1": ""}),
        (f"https://mp.weixin.qq.com/mp/captcha?token=1&target_url={A.replace('/', '%2F')}", {A: ""}),
        (f"看这个![标题]({A})", {A: "看这个!"}),
        ("(https://zh.wikipedia.org/wiki/算法_(Go))", {"https://zh.wikipedia.org/wiki/算法_(Go)": ""}),
        ("https://web.archive.org/web/1/https://a.example", {"https://web.archive.org/web/1/https://a.example": ""}),
        (f"<!-- like {A} -->\nno link here, javascript:go()", {}),
    ],
)
def test_links_and_notes_as_a_phone_pastes_them(text, expected):
    assert {capture.url: capture.note for capture in read_captures(text)} == expected


@pytest.mark.parametrize(
    ("text", "title", "publisher"),
    [
        (A, "WeChat article", None),
        (LONG, "WeChat article", "WeChat account MzA1Mg=="),
        (f"[标题]({A}) 公众号：某号", "标题", "WeChat account 某号"),
        (f"标题 - 某人的文章 - 知乎\n{B}", "标题 - 某人的文章 - 知乎", "Zhihu account 某人"),
        (f"标题 – 某人的回答 – 知乎 {B}", "标题 – 某人的回答 – 知乎", "Zhihu account 某人"),
        ("- 2026-10-01 https://open.substack.com/pub/letter/p/1 good", "good", "letter.substack.com"),
        ("https://github.com/Org/repo good", "good", "github.com/org"),
        ("https://www.a.example/1", "a.example/1", "a.example"),
    ],
)
def test_title_and_publisher(text, title, publisher):
    (capture,) = read_captures(text)
    assert (capture.title, capture.publisher) == (title, publisher)


def test_the_starter_file_holds_no_capture():
    assert read_captures((STARTER / "capture.md").read_text(encoding="utf-8")) == []


@given(st.lists(st.sampled_from([*"[]()<>#-*：，。\n\r \0", "http://", "www.", "<!--", "1. "]) | st.text(max_size=5)))
def test_any_text_gives_web_links_and_hides_none_that_follows(pieces):
    captures = read_captures("".join(pieces) + f"\n{A}")
    assert all(capture.url.startswith("http") and capture.title for capture in captures)
    assert A in [capture.url for capture in captures]


@pytest.fixture
def file(project):
    project.configure(sources={"mine": {"kind": "capture"}})
    return project.folder / "capture.md"


def digest(project, day):
    project.run(MONDAY + timedelta(days=day))
    (mail,) = project.new_mail()
    return mail.text


def test_a_capture_is_shown_once_and_never_fetched_though_its_note_is_edited(project, web, file):
    file.write_text(f"{web.origin}/page 值得一读\r\n", encoding="utf-16")
    assert "值得一读" in digest(project, 0)
    file.write_text(f"{web.origin}/page?utm_source=x 改过的备注 <b>", encoding="utf-8-sig")
    assert web.origin not in digest(project, 1)
    assert project.column("SELECT content FROM item_versions") == ["值得一读", "改过的备注 \\<b>"]
    assert "/page" in project.cli("search", "备注", "--json").output
    assert not web.requests


def test_a_missing_file_is_a_failure_only_once_it_has_been_read(project, file):
    project.poll()
    file.write_text(A)
    project.poll(MONDAY + timedelta(hours=1))
    file.unlink()
    project.poll(MONDAY + timedelta(hours=2))
    assert project.column("SELECT ok FROM source_runs ORDER BY id") == [1, 1, 0]


def test_three_captures_from_one_publisher_suggest_it_once_unless_it_is_followed(project, web, file):
    web.routes["/feed"] = rss(item(1))
    feed = {"kind": "feed", "url": "https://rss.followed.example/feed"}
    project.configure(
        sources={"mine": {"kind": "capture"}, "blog": feed},
        http={"mirrors": {"https://rss.followed.example": web.origin}},
    )
    counts = {"often.example": 3, "seldom.example": 2, "followed.example": 3}
    file.write_text("\n".join(f"https://{site}/{n}" for site, count in counts.items() for n in range(count)))
    assert "frontier add" in digest(project, 0)
    assert project.column("SELECT ref FROM reports WHERE kind = 'suggestion'") == ["often.example"]
    file.write_text(file.read_text() + "\nhttps://often.example/more")
    assert "frontier add" not in digest(project, 1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_the_command_appends_in_the_files_own_form(project, file, encoding):
    file.write_bytes(f"# Links\r\n{B} one".encode(encoding))
    for _ in range(2):
        assert project.cli("capture", f"{A}?scene=1", "值得", "一读").exit_code == 0
    assert file.read_bytes() == f"# Links\r\n{B} one\r\n- {A} 值得 一读\r\n".encode(encoding)


def test_the_command_adds_a_capture_source_when_there_is_none(project):
    project.configure(sources={})
    assert project.cli("capture", "no link").exit_code == 2
    assert "no capture source" in project.cli("capture", A).output
    assert project.settings.sources["capture"].file.read_text() == f"- {A}\n"


@pytest.mark.parametrize("host", ["mp.weixin.qq.com", "open.weixin.qq.com", "zhihu.com", "zhuanlan.zhihu.com"])
def test_every_host_of_wechat_and_zhihu_is_walled(host):
    assert (is_walled(f"https://{host}/1"), is_walled(f"https://{host}.example/1")) == (True, False)
