from datetime import date
from urllib.parse import urljoin

import pytest
from msgspec.structs import replace

from frontier_assets.model import Cause, SourceError
from frontier_assets.readers.html.board.read import Row, read_listing
from frontier_assets_tests.readers.html.skins import BOARD_SKINS, BOARD_URL, NOTICE_SKINS, ROWS, Page, board, rows

EXPECTED = tuple(Row(title, urljoin(BOARD_URL, url), date.fromisoformat(day)) for title, url, day in ROWS)
every_skin = pytest.mark.parametrize("skin", BOARD_SKINS)


def read(main, selector=None):
    return read_listing(board(main), BOARD_URL, selector)


def cause_of(html):
    with pytest.raises(SourceError) as raised:
        read_listing(html, BOARD_URL)
    return raised.value.cause


@every_skin
def test_every_skin_gives_the_same_rows(skin):
    assert read(rows(skin)).rows == EXPECTED


@every_skin
def test_a_board_of_one_row(skin):
    assert read(rows(skin, ROWS[:1])).rows == EXPECTED[:1]


@every_skin
def test_a_fragment(skin):
    assert read_listing(rows(skin), BOARD_URL).rows == EXPECTED


@every_skin
def test_rows_without_dates(skin):
    found = read(rows(skin, [(title, url, "") for title, url, _ in ROWS])).rows
    assert found == tuple(Row(row.title, row.url) for row in EXPECTED)


@every_skin
def test_a_board_that_lost_its_rows_is_empty(skin):
    assert cause_of(board(rows(skin, ()))) == Cause.EMPTY


@pytest.mark.parametrize("pinned", ['<div class="top-news">{}</div>', "<div><b>置顶</b>{}</div>", "{}"])
def test_pinned_rows_count_once(pinned):
    assert read(pinned.format(rows("cut titles", ROWS[:2])) + rows("list", ROWS[1:])).rows == EXPECTED


@pytest.mark.parametrize("heading", ["最新通知", "相关政策", "其他栏目"])
def test_a_sidebar_of_other_notices_is_not_the_board(heading):
    others = rows("list", [("关于召开年度工作会议的通知", "/tz/202603/t9.html", "2026-03-04")] * 2)
    html = Page().document(
        f'<div><div class="a">{rows("list")}</div><div class="b"><h3>{heading}</h3>{others}</div></div>'
    )
    assert read_listing(html, BOARD_URL).rows == EXPECTED


@pytest.mark.parametrize(
    ("beside", "published", "deadline"),
    [
        ("[截止日期:2026-04-01]", None, date(2026, 4, 1)),
        ("2026-03-02 至 2026-04-01", date(2026, 3, 2), date(2026, 4, 1)),
        ("截止时间：2026年4月1日 发布时间：2026年3月2日", date(2026, 3, 2), date(2026, 4, 1)),
        ('2026/3/2<span class="endtime" style="display:none">1775059200000</span>', date(2026, 3, 2), date(2026, 4, 1)),
        ("<div><b>02</b><i>2026-03</i></div>", date(2026, 3, 2), None),
        ("03-02", None, None),
        ("2026-13-45", None, None),
    ],
)
def test_the_dates_of_a_row(beside, published, deadline):
    (row,) = read(f'<ul><li><a href="/1.html">{ROWS[0][0]}</a>{beside}</li></ul>').rows
    assert (row.published, row.deadline) == (published, deadline)


def test_a_longer_list_under_another_heading_is_not_the_board():
    page = Page(title="意见征集")
    news = f"<div><h3>工作动态</h3><ul>{page.news('<li>{}2026-03-01</li>', 10)}</ul></div>"

    def beside_news(listed):
        return page.document(f"<div><h2>意见征集</h2>{rows('list', listed)}</div>{news}")

    assert read_listing(beside_news(ROWS[:1]), BOARD_URL).rows == EXPECTED[:1]
    assert cause_of(beside_news(())) == Cause.EMPTY


def test_a_link_that_a_function_builds():
    script = "<script>function show(id, end) { window.location.href = '/detail/' + id; }</script>"
    (row,) = read(f"""{script}<div><a onclick="show('9f3a','2026-04-01')">{ROWS[0][0]}</a>2026-03-02</div>""").rows
    assert row.url == "https://wxb.example.gov.cn/detail/9f3a"


@pytest.mark.parametrize(
    ("pager", "following"),
    [
        ('<a href="index_1.html">下一页 &gt;</a><a href="index_9.html">尾页</a>', "index_1.html"),
        ('<b>1</b><a href="index_2.html">2</a><a href="index_3.html">3</a>', "index_2.html"),
        ("""<a href="#" onclick="go('index_2.html')">下页</a>""", "index_2.html"),
        ("<script>createPageHTML('page_div', 20, 1, 'list', 'shtml', 200);</script>", "list_2.shtml"),
        ("<script>createPageHTML('page_div', 20, 20, 'list', 'shtml', 200);</script>", None),
        ('<a href="javascript:void(0)">下一页</a>', None),
    ],
)
def test_the_next_page(pager, following):
    listing = read(f"{rows('list')}<div>{pager}</div>")
    assert (listing.rows, listing.next_url) == (EXPECTED, following and urljoin(BOARD_URL, following))


def test_a_selector_overrides_and_says_so():
    listing = read(rows("list"), ".r li")
    assert (listing.by_selector, len(listing.rows)) == (True, 5)


def test_a_selector_that_stops_matching_falls_to_the_general_method():
    listing = read(rows("list"), "#gone li")
    assert (listing.by_selector, listing.rows) == (False, EXPECTED)


def test_a_home_page_is_not_a_board():
    columns = ""
    for name in ("tzgg", "zcfg"):
        listed = [(title, f"/{name}{url}", day) for title, url, day in ROWS]
        columns += f'<div><h2>{name}<a href="/{name}/">更多</a></h2>{rows("list", listed)}</div>'
    assert cause_of(Page().document(columns, window="示例市网信网")) == Cause.RESTRUCTURED


@pytest.mark.parametrize("skin", NOTICE_SKINS)
def test_a_notice_is_not_a_board(skin):
    assert cause_of(skin(Page())) in (Cause.RESTRUCTURED, Cause.EMPTY)


def test_a_cut_off_board_is_not_a_shorter_board():
    html = board(rows("list"))
    assert cause_of(html[: html.index(ROWS[2][0])]) == Cause.TRUNCATED


def listed(row):
    return "".join(row.format(title=title, url=url, day=day, month=day[:7], date=day[8:]) for title, url, day in ROWS)


@pytest.mark.parametrize(
    "row",
    [
        '<a href="{url}"><i>[正在征求意见]</i> - {title}(点击数：12)</a>{day}',
        '<a href="{url}"><p>{title}</p><p>为规范有关活动，现公开征求意见。</p></a>{day}',
        '<a href="{url}"><span class="tag">网管处</span><span>{title}</span><span>{day}</span></a>',
        '<div><i>{month}</i><b>{date}</b></div><a href="{url}">{title}</a>',
        '<span>{title}</span><span>{day}</span><a href="{url}">查看详情</a>',
        '<h4>{title}</h4>{day}<a href="{url}"></a>',
        '<a href="{url}">{title}</a><a href="{url}.pdf">全文下载</a><a href="{url}?j">政策解读</a>'
        '<a href="/t">图解</a>{day}',
        """<script>document.write('<a href="{url}">{title}</a>{day}')</script>""",
    ],
)
def test_unusual_rows(row):
    assert read(f"<ul>{listed(f'<li>{row}</li>')}</ul>").rows == EXPECTED


def test_a_table_s_headings_say_which_date_is_which():
    cells = listed('<tr><td><a href="{url}">{title}</a><td>2025-12-30<td>2026-04-01<td>{day}')
    found = read(f"<table><tr><th>标题<th>成文日期<th>截止日期<th>发布日期{cells}</table>").rows
    assert found == tuple(replace(row, deadline=date(2026, 4, 1)) for row in EXPECTED)


def test_a_box_named_as_a_sidebar_is_the_board_when_nothing_else_could_be():
    hot = f'<div class="hot">{rows("list")}</div>'
    assert read_listing(Page().document(f"<div>{Page().menu()}</div>{hot}"), BOARD_URL).rows == EXPECTED
    assert cause_of(Page().document(f'<div class="main"></div>{hot}')) == Cause.EMPTY


def test_a_long_list_in_such_a_box_is_read_whole_or_not_at_all():
    many = [(f"关于召开第{number}次工作会议的通知", f"/tz/202603/t{number}.html", "2026-03-04") for number in range(30)]
    hot = f'<div class="hot">{rows("list", many)}</div>'
    assert [row.title for row in read_listing(Page().document(hot), BOARD_URL).rows] == [title for title, _, _ in many]
    assert read_listing(Page().document(f"{hot}<div>{rows('list')}</div>"), BOARD_URL).rows == EXPECTED


def test_unnamed_news_beside_a_board_is_never_its_rows():
    def beside_news(main):
        return Page().document(f"<div>{main}</div><div><ul>{Page().news('<li>{}2026-03-01</li>', 8)}</ul></div>")

    assert read_listing(beside_news(rows("list")), BOARD_URL).rows == EXPECTED
    assert cause_of(beside_news("<ul></ul>")) == Cause.EMPTY


def test_the_list_with_the_pager_is_the_board():
    others = rows("list", [(f"关于召开第{n}次会议的通知", f"/tz/{n}.html", "2026-03-04") for n in range(8)])
    html = Page().document(f'<div class="a">{rows("list")}共1页</div><div class="b">{others}</div>')
    assert read_listing(html, BOARD_URL).rows == EXPECTED


def test_a_long_list_with_no_dates_is_a_board_only_with_a_pager():
    news = f"<ul>{Page().news('<li>{}</li>', 8).replace('</a>', '（图文）</a>')}</ul>"
    assert len(read_listing(Page().document(f"{news}共3页"), BOARD_URL).rows) == 8
    assert cause_of(Page().document(news)) == Cause.EMPTY


@pytest.mark.parametrize(
    "row",
    [
        '<a href="/dw/fgc/">示例市互联网信息办公室政策法规处</a><a href="{url}">{title}</a>{day}',
        '<a href="{url}">{title}</a><a href="{url}">为贯彻落实有关规定，现将有关事项通知如下…</a>{day}',
        '<a href="{url}">{title}</a><ul><li><a href="{url}?j">负责同志就起草情况和主要内容答问</a></li></ul>{day}',
        '<a href="{url}"><span>1</span><span>{title}</span><span>示网办〔2026〕3号</span><span>{day}</span></a>',
        '<div><a href="{url}">{title}</a><p>（2020年1月2日示例市人民政府令第3号公布）</p></div>{day}',
        '<a href="{url}">{title}（{day}）</a>',
        '<a href="{url}"><span>{date}</span><span>{month}</span><span>{title}</span></a>',
        '<a href="{url}"><span class="tag">省级</span><span>{title}</span></a>{day}',
    ],
)
def test_longer_texts_and_other_dates_in_a_row(row):
    assert read(f"<ul>{listed(f'<li>{row}</li>')}</ul>").rows == EXPECTED


def test_headings_say_which_date_is_which_in_a_table_made_of_lists():
    cells = listed('<ul><li><a href="{url}">{title}</a><li>2025-12-30<li>{day}</ul>')
    assert read(f"<div><ul><li>标题<li>成文日期<li>发布日期</ul>{cells}</div>").rows == EXPECTED


@pytest.mark.parametrize("count", [3, 15])
def test_a_headed_box_of_other_notices_is_never_the_board(count):
    others = rows("list", [(f"关于召开第{n}次会议的通知", f"/tz/{n}.html", "2026-03-04") for n in range(count)])

    def beside_others(main):
        return Page().document(f"<div><div>{main}</div><div><b>本周关注</b>{others}</div></div><p>共1页</p>")

    assert read_listing(beside_others(rows("list")), BOARD_URL).rows == EXPECTED
    assert cause_of(beside_others("<ul></ul>")) == Cause.EMPTY


def test_an_empty_side_box_does_not_hide_the_board():
    side = '<div><b>栏目导航</b><ul id="sub"></ul></div><script src="/a.js"></script>'
    html = Page().document(f"{side}<div><div><b>信息列表</b>{rows('list')}</div></div>")
    assert read_listing(html, "https://wxb.example.gov.cn/col/1.html").rows == EXPECTED
