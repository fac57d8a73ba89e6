import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from frontier_assets.model import Cause, SourceError
from frontier_assets.readers.html.board.read import read_listing
from frontier_assets.readers.html.notice.read import GoneError, Hints, Selectors, read_notice
from frontier_assets_tests.readers.html.skins import (
    NOTICE_SKINS,
    PARAGRAPHS,
    TITLE,
    URL,
    Page,
    board,
    flat,
    portal,
    rows,
)

every_skin = pytest.mark.parametrize("skin", NOTICE_SKINS)
both_readers = pytest.mark.parametrize("read", [read_notice, read_listing])
KNOWN = Hints(title=TITLE, previous=read_notice(portal(Page()), URL).body)


def failure(html, hints=KNOWN):
    with pytest.raises(SourceError) as raised:
        read_notice(html, URL, hints)
    return raised.value


@both_readers
@pytest.mark.parametrize(
    ("html", "cause"),
    [
        (
            "<title>Just a moment...</title><h1>example.gov.cn</h1><p>Enable JavaScript and cookies to continue</p>",
            Cause.BLOCKED,
        ),
        ("<div><h2>提示</h2><p>您的访问过于频繁，请输入验证码后继续。</p></div>", Cause.BLOCKED),
        ("<p>当前访问疑似黑客攻击，已被网站管理员设置为拦截</p><p>事件编号 77</p>", Cause.BLOCKED),
        ("<script>document.cookie=('_')+('_')+('j');location.href=location.pathname</script>", Cause.BLOCKED),
        ("<html><body><noscript>请启用JavaScript后访问</noscript></body></html>", Cause.BLOCKED),
        ("<h1>系统维护中</h1><p>给您带来不便，敬请谅解。</p>", Cause.HTTP_ERROR),
        (" \n", Cause.EMPTY),
        ('<html><body><div id="app"></div></body></html>', Cause.EMPTY),
        ('<html><frameset><frame src="a.html"></frameset></html>', Cause.RESTRUCTURED),
    ],
)
def test_a_page_that_stands_in_for_another_fails_by_name(read, html, cause):
    with pytest.raises(SourceError) as raised:
        read(html, URL)
    assert raised.value.cause == cause


@every_skin
@pytest.mark.parametrize("title", [TITLE, "温馨提示"])
@pytest.mark.parametrize(
    ("says", "withdrawn"),
    [
        ("该文章已被删除。", True),
        ("本通知已撤回。", True),
        ("此内容因故已下线", True),
        ("抱歉，您访问的页面不存在！5秒后返回首页。", False),
    ],
)
def test_a_page_that_says_it_is_gone(skin, title, says, withdrawn):
    error = failure(skin(Page(title=title, paragraphs=(says,), files=())))
    assert isinstance(error, GoneError)
    assert error.withdrawn == withdrawn


def test_a_script_that_says_it_is_gone():
    assert failure("<script>alert('该信息已删除');history.back()</script>").withdrawn


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("关于撤回某标准征求意见稿的公告", "经研究，该文件已撤回。"),
        ("关于规范验证码服务的通知", "用户访问过于频繁的，平台可以要求其输入验证码。"),
        ("关于清理违规信息的通告", "有关违规信息已删除，相关账号已关闭。"),
    ],
)
def test_a_short_notice_may_speak_of_withdrawals_and_captchas(title, text):
    assert read_notice(portal(Page(title=title, paragraphs=(text,), files=())), URL, Hints(title=title)).body == text


@pytest.mark.parametrize(
    "html",
    [
        board(rows("summaries")),
        Page().document(
            f'<h1>示例市网信网</h1><div class="tit"><a href="{URL}">{TITLE}</a></div><p>欢迎访问。</p>', window="首页"
        ),
        "<html><body><h1>稍等片刻</h1><p>马上就好，编号 8812。</p></body></html>",
    ],
    ids=["board", "home page", "unknown wording"],
)
def test_another_page_in_place_of_a_known_notice(html):
    assert failure(html).cause == Cause.RESTRUCTURED


@every_skin
def test_a_page_cut_anywhere_fails_or_reads_the_same(skin):
    html = skin(Page())
    whole = read_notice(html, URL, KNOWN)
    for length in range(1, len(html), 23):
        with contextlib.suppress(SourceError):
            cut = read_notice(html[:length], URL, KNOWN)
            assert cut.body == whole.body
            # With no element left open, nothing shows that files were to follow.
            assert cut.attachments == whole.attachments or skin is flat
    assert failure(html[: html.index("第二条")], Hints()).cause == Cause.TRUNCATED


@every_skin
def test_a_page_that_never_had_closing_tags_is_whole(skin):
    html = skin(Page())
    assert read_notice(html.removesuffix("</body></html>"), URL, KNOWN) == read_notice(html, URL, KNOWN)


def test_a_page_that_closes_nothing_may_lose_its_last_clause():
    def unclosed(paragraphs):
        return f"<html><body><div><h1>{TITLE}</h1><p>" + "<p>".join(paragraphs)

    before = read_notice(unclosed(PARAGRAPHS[:8]), URL).body
    assert read_notice(unclosed(PARAGRAPHS[:7]), URL, Hints(previous=before)).body == before.rpartition("\n")[0]
    assert failure(unclosed(PARAGRAPHS[:8])[:-9], Hints(previous=before)).cause == Cause.TRUNCATED


def test_a_selector_that_is_not_css_is_named():
    assert "'div[' is not a CSS selector" in str(failure(portal(Page()), Hints(selectors=Selectors(body="div["))))


PIECES = st.sampled_from([
    *(f"<{tag}>" for tag in ("div", "p", "table", "tr", "td", "ul", "li", "h1", "sup", "s", "b", "svg", "br")),
    *("</div>", "</a>", "</table>", "</h1>", "</html>", "<!--"),
    *("<body hidden>", "<div hidden>", "<div class>", "<frameset>", "<select>"),
    *("<a href>", "<a href='http://['>", "<a href=/a.pdf>", "<a href=/1.html>", "<a onclick=f(1)>", "<base href=//[>"),
    *("<img src width=²>", "<iframe src='/viewer?file=//['>", "<title>", "<meta name content>", "<p class=endtime>"),
    *(TITLE, "附件", "下一页", "2026-02-30", "2026-03-02", "。", "相关链接", "浏览次数：1", "\ud800", "\0", "²", '"\\'),
])  # fmt: skip


@both_readers
@given(st.lists(PIECES | st.text(max_size=5), max_size=40).map("".join))
def test_any_input_gives_a_result_or_a_named_failure(read, html):
    try:
        result = read(html, URL)
    except SourceError as error:
        assert error.cause != Cause.INTERNAL
    else:
        if read is read_listing:
            assert result.rows or result.needs_script or result.says_empty
        else:
            assert result.body or result.attachments or result.images or result.frames or result.unread


@both_readers
@pytest.mark.parametrize(
    ("html", "cause"),
    [
        ("<div>" * 100_000, Cause.MALFORMED),
        ("<div></x>" * 60_000, Cause.MALFORMED),
        ("<br>" * 500_000, Cause.TOO_LARGE),
    ],
    ids=["deep", "deep despite closing tags", "huge"],
)
def test_a_page_too_costly_to_parse_is_refused(read, html, cause):
    with pytest.raises(SourceError) as raised:
        read(html, URL)
    assert raised.value.cause == cause


def test_unclosed_elements_lose_no_text():
    clauses = "".join(f"<div><font>第{number}条 内容。" for number in range(1000))
    body = read_notice(f"<h1>{TITLE}</h1>{clauses}</body></html>", URL).body
    assert body.count("内容。") == 1000
