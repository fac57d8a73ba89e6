"""What is kept, what is followed, and what is said to be unread."""

import pickle
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from frontier_assets.model import SourceError
from frontier_assets.readers.blocks import Paragraph, Table
from frontier_assets.readers.html.board.read import read_listing
from frontier_assets.readers.html.error_pages import ElsewhereError
from frontier_assets.readers.html.notice.read import read_notice
from frontier_assets.readers.html.records import Hints, Listing, Role, Selectors, Skip
from frontier_assets_tests.readers.html.skins import (
    BOARD_URL,
    NOTICE_SKINS,
    ROWS,
    TABLE,
    TITLE,
    URL,
    Page,
    portal,
    rows,
)

SITE = "https://wxb.example.gov.cn"
FOURTH, FIFTH = "第四条 下列平台应当备案：", "第五条 本办法自公布之日起施行。"
LOOKS_LIKE_THE_SITE_S = [
    "访问量：100万人次",
    "下载量：5万次",
    "发布时间：每年3月",
    "来源：省级部门",
    "【打印】",
    "相关链接",
    "版权所有",
]


def notice(*paragraphs, **more):
    return read_notice(portal(Page(paragraphs=paragraphs, files=(), **more)), URL)


def roles(found):
    return {part.block.text: part.role for part in found.parts if isinstance(part.block, Paragraph)}


@given(st.sampled_from(NOTICE_SKINS), st.lists(st.sampled_from(LOOKS_LIKE_THE_SITE_S), unique=True, max_size=3))
def test_whatever_stands_between_clauses_is_kept(skin, lines):
    found = read_notice(skin(Page(paragraphs=(FOURTH, *lines, FIFTH))), URL)
    assert [part.block.text for part in found.parts if part.role is Role.CORE] == [FOURTH, *lines, FIFTH]


@pytest.mark.parametrize("line", LOOKS_LIKE_THE_SITE_S)
def test_it_is_kept_under_a_selector_too(line):
    html = portal(Page(paragraphs=(FOURTH, line, FIFTH), files=()))
    assert read_notice(html, URL, Hints(selectors=Selectors(body=".view"))).body.splitlines() == [FOURTH, line, FIFTH]


def test_the_edges_are_told_apart():
    found = notice(
        "导读：办法共五条。", "各单位", FOURTH, FIFTH, "电话：010-00000000", "本文热力值 107", "审核：省级主管部门"
    )
    site, edge, core = Role.SITE, Role.EDGE, Role.CORE
    assert list(roles(found).values()) == [site, edge, core, core, core, edge, site]
    assert pickle.loads(pickle.dumps(found)) == found


def test_a_table_is_rows_and_cells():
    last = notice(FOURTH, TABLE).parts[-1]
    assert (last.block, last.role) == (Table((("等级", "下载次数"), ("一级", "1"), ("二级", "50"))), Role.CORE)


def test_drawn_numbers_read_as_typed_ones():
    drawn = notice(FOURTH, inside="<ol start=3><li><p>搜索平台；</p></li><li>社交平台。</li></ol>")
    assert drawn.body == notice(FOURTH, "3. 搜索平台；", "4. 社交平台。").body


def test_a_style_sheet_hides_text_unless_another_rule_shows_it():
    sheet = "<style>.n,.m{display:none} .m.on{display:block} @media print{.p{display:none}}</style>"
    lines = '<p class="n">节点7</p><p class="m on">甲类</p><p class="p">乙类</p>'
    assert notice(FOURTH, sheet + lines, FIFTH).body.splitlines() == [FOURTH, "甲类", "乙类", FIFTH]


def test_a_masked_address_is_read():
    code = bytes([7, *(byte ^ 7 for byte in b"a@example.org")]).hex()
    assert notice(f'请寄<a href="/cdn-cgi/l/x" data-cfemail="{code}">[protected]</a>。').body == "请寄a@example.org。"


@pytest.mark.parametrize(
    ("markup", "path"),
    [
        ('<div class="wp_pdf_player" pdfsrc="/f/1"></div>', "/f/1"),
        ("""<a onclick="save('草案.doc','/f/W1.doc')">草案</a>""", "/f/W1.doc"),
        ('<script>showPdf("/f/1.pdf", "100%")</script>', "/f/1.pdf"),
        ('<p>附件：</p><p>1.<a href="/res/8f">办法草案</a></p>', "/res/8f"),
        ('<p>附件：<a href="/att/9.html">办法草案</a></p>', "/att/9.html"),
    ],
)
def test_files_that_do_not_look_like_files(markup, path):
    assert [file.url for file in notice(FIFTH, inside=markup).attachments] == [SITE + path]


def test_a_query_is_sent_in_the_page_s_encoding():
    html = portal(Page(files=(("草案", "/文/download.jsp?n=草"),))).replace("<head>", '<head><meta charset="gb2312">')
    assert read_notice(html, URL).attachments[0].url == f"{SITE}/文/download.jsp?n=%B2%DD"


def test_frames_pictures_and_what_cannot_be_read():
    found = notice(
        FOURTH,
        '<iframe src="/inner/1.html"></iframe><iframe src="/share.html"></iframe><video src="/a.mp4"></video>',
        '<img src="/wait.gif" data-original="/p1.png">',
        "{{ article.text }}",
        FIFTH,
    )
    assert (found.frames, found.images) == ((f"{SITE}/inner/1.html",), (f"{SITE}/p1.png",))
    assert [one.kind for one in found.unread] == [Skip.MEDIA, Skip.SCRIPT]


@pytest.mark.parametrize("read", [read_notice, read_listing])
@pytest.mark.parametrize(
    "html",
    [
        '<meta http-equiv="refresh" content="0; URL=/real/1.html"><p>正在跳转</p>',
        "<script>location.replace('/real/1.html')</script>",
        '<frameset><frame src="/top.html"><frame name="main" src="/real/1.html"></frameset>',
        '<iframe src="/real/1.html"></iframe>',
    ],
)
def test_a_page_that_only_leads_elsewhere(read, html):
    with pytest.raises(ElsewhereError) as raised:
        read(html, URL)
    assert pickle.loads(pickle.dumps(raised.value)).urls[0] == f"{SITE}/real/1.html"


def test_a_row_may_lead_to_a_page_with_another_title():
    html = portal(Page(title="我市举行算力发布会", paragraphs=("会议于昨日举行。",), files=()))
    assert read_notice(html, URL, Hints(title=TITLE)).title == "我市举行算力发布会"


@pytest.mark.parametrize(
    ("top", "title"),
    [
        ("<h1>示例部令</h1><p>发布日期：2026-03-02</p>", "示例部令（第3号）算法备案规定"),
        ('<h1>算法备案规定<a href="/jd.html">政策解读</a></h1><p>【发布日期】2026-03-02</p>', "算法备案规定"),
        (
            "<h2>算法备案规定</h2><p>[发布时间] 2026年3月2日</p><div><h5>分享到微信</h5><p>点右上角即可。</p></div>",
            "算法备案规定",
        ),
    ],
)
def test_titles_dates_and_files_above_the_text(top, title):
    main = f'<div><a href="/a.docx">下载文字版</a></div><div>{top}<div><p>{FOURTH}</p><p>{FIFTH}</p></div></div>'
    found = read_notice(Page(title=title).document(main), f"{SITE}/1.html")
    assert (found.title, found.published, len(found.attachments)) == (title, date(2026, 3, 2), 1)
    assert found.body.endswith(f"{FOURTH}\n{FIFTH}")
    assert "右上角" not in found.body


@pytest.mark.parametrize(
    "row",
    [
        '<li><a href="/{n}.html">{title}</a> 26-03-0{n}</li>',
        '<p><a href="/{n}.html">{title}</a></p><p>摘录。</p><i>2026-03-0{n}</i>',
    ],
)
def test_short_titles_short_years_and_flat_rows(row):
    titles = [ROWS[0][0], "公示", ROWS[1][0]]
    html = "<div>" + "".join(row.format(n=n, title=title) for n, title in enumerate(titles, 1)) + "</div>"
    found = read_listing(html, BOARD_URL).rows
    assert [(one.title, one.published) for one in found] == [(one, date(2026, 3, n)) for n, one in enumerate(titles, 1)]


@pytest.mark.parametrize(
    "top",
    [
        f"<p>{TITLE}</p><p>2026年03月02日 网管处</p>",
        f"<table><tr><td>名称<td>{TITLE}<tr><td>内容概述<td>征求意见。<tr><td>发文日期<td>2026-03-02</table>",
    ],
)
def test_a_title_that_neither_a_heading_nor_the_window_shows(top):
    main = f"<div>{top}<div><p>{FOURTH}</p><p>{FIFTH}</p></div><div class='tip'>您可以给本页打分。</div></div>"
    found = read_notice(Page().document(main, "示例市网"), f"{SITE}/1.html")
    assert (found.title, found.published, found.body) == (TITLE, date(2026, 3, 2), f"{FOURTH}\n{FIFTH}")


OTHERS = rows("list", [(f"关于召开第{n}次会议的通知", f"/tz/{n}.html", "2026-03-04") for n in range(5)])


@pytest.mark.parametrize("beside", ["", f"<div>{OTHERS}</div>"])
@pytest.mark.parametrize(
    ("main", "expected"),
    [
        ('<div id="app"></div><script src="/app.js"></script>', Listing((), needs_script=True)),
        ("<ul class='rows'></ul><script>$('.rows').load('/api')</script>", Listing((), needs_script=True)),
        ("<div id='t'>暂无数据</div><script>fill('#t')</script>", Listing((), needs_script=True)),
        ("<ul></ul><p>暂无信息</p><script>count()</script>", Listing((), says_empty=True)),
    ],
)
def test_a_board_with_no_rows_says_why(main, expected, beside):
    assert read_listing(Page().document(f"<div><div>{main}</div>{beside}</div>"), BOARD_URL) == expected


@pytest.mark.parametrize("read", [read_notice, read_listing])
@pytest.mark.parametrize(
    "html",
    [
        "<li><dd>x" * 30_000,
        "".join(f"<p><font id={n}>文。" for n in range(5000)),
        "<p " + " ".join(f"a{n}=1" for n in range(100_000)) + ">文",
    ],
    ids=["items in items", "open fonts", "attributes"],
)
def test_tangled_markup_is_refused_before_it_is_parsed(read, html):
    with pytest.raises(SourceError, match=r"nest|tangle"):
        read(html, URL)


def test_thousands_of_small_lists():
    html = "".join(f'<div><ul><li><a href="/{n}.html">{TITLE}</a>2026-03-02</li></ul></div>' for n in range(5000))
    assert len(read_listing(html, BOARD_URL).rows) == 5000


@pytest.mark.parametrize(
    "markup",
    [
        "<script>document.write('<p>{}</p>')</script>",
        "<textarea readonly>{}</textarea>",
        '<iframe srcdoc="<p>{}</p>"></iframe>',
        "<svg><desc>drawn by a tool</desc><text>{}</text></svg>",
        '<p><a href="/law/1.html">{}</a></p>',
        '<p style="font-size:0"><b style="font-size:16px">{}</b><span style="font-size:0">x7k</span></p>',
    ],
)
def test_a_clause_is_read_wherever_a_browser_shows_it(markup):
    found = notice(FOURTH, inside=markup.format(FIFTH))
    assert roles(found) == {FOURTH: Role.CORE, FIFTH: Role.CORE}


def test_a_draft_that_a_script_loads_or_a_sentence_links_is_followed():
    link = '全文请见<a href="/d/1.html">《评测办法（征求意见稿）》</a>。'
    found = notice(link, inside="<div id=d></div><script>$('#d').load('/inner/1.html')</script>")
    assert (found.frames, found.attachments[0].url) == ((f"{SITE}/inner/1.html",), f"{SITE}/d/1.html")


@pytest.mark.parametrize(
    "main",
    [
        "<div>{title}<small>发布日期：2026-03-02</small></div><div>{text}</div>",
        "<div><p>2026</p><p>03/02</p></div><div><h1>{title}</h1><div>{text}</div></div>",
        "<div><h1>{title}</h1><div>{text}</div><div>来源：网管处 时间：2026-03-02</div></div>",
        "<div>{title:.6}<br>{rest}</div><div>发布时间：2026-03-02</div><div>{text}</div>",
        "<h1>{title}</h1><p>2026-03-02</p><div>{text}</div><div>意见：<textarea></textarea><p>请文明留言。</p></div>",
    ],
)
def test_titles_and_dates_in_unusual_places(main):
    html = Page().document(main.format(title=TITLE, rest=TITLE[6:], text=f"<p>{FOURTH}</p><p>{FIFTH}</p>"), "示例市网")
    found = read_notice(html, f"{SITE}/1.html")
    assert (found.title, found.published, found.body) == (TITLE, date(2026, 3, 2), f"{FOURTH}\n{FIFTH}")
