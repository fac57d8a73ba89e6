"""Identity, hashing and judging, without a store."""

import json
from itertools import pairwise

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from frontier_assets.docket.content import Content, File, asks_for_comments
from frontier_assets.docket.crawl.pages import hints_for, read_page
from frontier_assets.docket.detect.changes import SeenVersion, Verdict, accept, judge
from frontier_assets.docket.detect.findings import describe
from frontier_assets.docket.identity import address
from frontier_assets.settings.boards import BoardSelectors
from frontier_assets_tests.docket.regulator import Regulator

DESIGNS = st.sampled_from(["portal", "legacy", "cac"])


def content_of(board):
    hints = hints_for(board.newest.title, BoardSelectors(), None)
    notice = read_page("https://example.org/a.html", board.routes()["/gov/art/0.html"], hints)
    return Content(title=notice.title, body=notice.body)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("http://wap.cac.gov.cn/2026-09/18/c_17914820.htm?k=9#top", "https://www.cac.gov.cn/2026-09/18/c_17914820.htm"),
        ("https://tc260.org.cn/d.shtml?type=g&id=74&utm_source=x", "https://www.tc260.org.cn/d.shtml?id=74&type=g"),
        ("https://a.gov.cn/show.jsp;jsessionid=1F?id=3&_=1790", "https://a.gov.cn/show.jsp?id=3"),
    ],
)
def test_spellings_of_one_link(one, other):
    assert address(one) == address(other)


@pytest.mark.parametrize(
    "template",
    ["d.shtml?id={}&type=g", "view?token={}", "20260918/show.html?t={}", "#/notice/{}", "t20260918.html?docId={}"],
)
def test_what_identifies_a_link_is_kept(template):
    assert len({address(f"https://a.gov.cn/{template.format(number)}") for number in (1, 2)}) == 2


@pytest.mark.parametrize(
    ("title", "asks"),
    [
        ("关于征求《甲》强制性国家标准意见的通知", True),
        ("公开征集对《乙》的意见", True),
        ("关于征集参编单位的通知", False),
        ("关于促进发展的指导意见", False),
    ],
)
def test_consultation_titles(title, asks):
    assert asks_for_comments(title) is asks


@given(
    DESIGNS,
    st.integers(0, 10**9),
    st.sampled_from(["utf-8", "gb18030"]),
    st.from_regex(r"\?k=[a-z0-9]{1,9}", fullmatch=True),
)
def test_no_change_of_chrome_alters_the_hash(design, views, charset, query):
    dressed = Regulator("gov", design, views=views, charset=charset, query=query)
    assert content_of(dressed).digest == content_of(Regulator("gov")).digest


@given(DESIGNS, st.data(), st.sampled_from(["不", "7", "²", ".", "A", ""]))
def test_any_changed_character_alters_the_hash_and_is_shown(design, data, character):
    board = Regulator("gov", design)
    old, lines = content_of(board), board.newest.lines
    which = data.draw(st.integers(0, len(lines) - 1))
    at = data.draw(st.integers(0, len(lines[which]) - 1))
    assume(lines[which][at] not in {character, " "})
    lines[which] = lines[which][:at] + character + lines[which][at + 1 :]

    new = content_of(board)
    assert new.digest != old.digest
    assert describe(Verdict.CHANGED, old, new).passages


@given(st.lists(st.sampled_from(["A", "B", "C", None]), max_size=12))
def test_new_text_is_told_at_once_and_anything_else_once_it_holds(polls):
    def observed(text):
        return text and SeenVersion(0, text, frozenset([f"part {text}"]))

    accepted, told, ever = accept(observed("A")), "A", {"A", None}
    for before, seen in pairwise(["A", *polls]):
        accepted, verdict = judge(accepted, observed(seen))
        assert (verdict is not Verdict.NOTHING) == (seen != told and (seen not in ever or seen == before))
        told = told if verdict is Verdict.NOTHING else seen
        ever.add(seen)


@given(st.lists(st.lists(st.sampled_from(["正文", "\n", "\n\n## 附件：", " "])).map("".join), min_size=1, max_size=4))
def test_a_stored_version_comes_apart_as_it_was_joined(texts):
    files = tuple(File(name=f"{text}.pdf", url="https://a.gov.cn/f", sha256="1", text=text) for text in texts[1:])
    content = Content(title="通知", body=texts[0], files=files)
    assert Content.of(content.title, content.text, json.dumps(content.details)).digests == content.digests
    schema_8 = {name: value for name, value in content.details.items() if name != "line_counts"}
    assert Content.of("通知", content.text, json.dumps(schema_8)) == Content.of(
        "通知", content.text, json.dumps(content.details)
    )


def test_masking_a_secret_leaves_each_part_in_its_place():
    content = Content(title="通知", body="口令 hunter2hunter2\n正文", files=(File(name="a", url="u", text="第一条"),))
    stored = Content.of("通知", content.text.replace("hunter2hunter2", "***"), json.dumps(content.details))
    assert (stored.body, stored.files[0].text) == ("口令 ***\n正文", "第一条")
