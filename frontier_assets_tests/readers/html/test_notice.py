import re
from datetime import date

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from frontier_assets.readers.html.notice.read import Attachment, Hints, Selectors, read_notice
from frontier_assets.text.meaning import canonical
from frontier_assets_tests.readers.html.skins import NOTICE_SKINS, PARAGRAPHS, TABLE, TITLE, URL, Page, flat, portal

every_skin = pytest.mark.parametrize("skin", NOTICE_SKINS)
BODY = [
    *PARAGRAPHS[:3],
    "登录示例市政府门户网站的意见征集栏目提交",
    *PARAGRAPHS[4:6],
    PARAGRAPHS[6].replace("<sup>25</sup>", "²⁵"),
    PARAGRAPHS[7],
    *("等级 | 下载次数", "一级 | 1", "二级 | 50"),
    *PARAGRAPHS[9:],
]
FURNITURE = [
    "<p>浏览次数：{n}</p>",
    "<p>阅读 {n}　点赞 {n}</p>",
    "<div>阅读（{n}） | 评论（{n}）</div>",
    "<p>已有{n}人阅读。</p>",
    "<p>本页已被访问{n}次</p>",
    "<p>您是第 {n} 位访客</p>",
    "<p>该附件已被下载{n}次</p>",
    "<p>（累计下载：{n}次）</p>",
    "<p>已收到意见 {n} 条　距离征集结束还有 {n} 天</p>",
    "<div><h3>网友意见（{n}）</h3><p>网友{n}：第三条应当删除。</p></div>",
    "<p>Views: {n}</p>",
    "<p>阅读 {n}　点赞 3　在看 1</p><p>好评({n}) 差评(0)</p><p>撰写：法规处　阅读：{n}</p>",
    "<p>本次意见征集已结束，感谢您的参与！</p>",
    "<div><h4>公众留言</h4><p>网友{n}</p><p>建议明确适用范围。</p></div>",
    '<div><h3>其他征集</h3><p><a href="/{n}.html">关于第{n}号办法征求意见的通知</a> 截止日期：2026-04-01</p></div>',
    "<xml><w:WordDocument><w:Zoom>{n}</w:Zoom></w:WordDocument></xml>",
    "<p>截至目前，本通知已被查阅{n}次。</p><p>距截止日期还剩 {n} 天 3 小时</p>",
    "<p>将本文分享给朋友</p><p>访问统计：今日{n}人，累计{n}人</p><p>Share | Print</p>",
    '<p><a href="javascript:big()">老年模式{n}</a></p><p>上一条 <a href="/{n}.html">关于第{n}批的公告</a></p>',
    '<p>本周热门</p><p><a href="/{n}.html">第{n}届博览会圆满落幕</a></p>'
    '<p><a href="/1.html">志愿者培训班顺利结业</a></p>',
    "<p>页面生成时间：2026-03-04 10:{n:02}:00</p>",
    "<p>本页最后更新于 2026年3月4日 10:{n:02}</p>",
    "<p>更新于{n}分钟前</p>",
    "<p>【打印】【关闭】</p>",
    "<p>打印 | 关闭 | 返回顶部</p>",
    "<p>【字体：大 中 小】 【我要纠错】 【收藏本文】</p>",
    '<p>分享到：<a href="https://s.example/?n={n}">微信</a> <a href="https://s.example/">新浪微博</a></p>',
    "<p>（责任编辑：编辑{n}）</p>",
    "<p>初审：甲{n} 复审：乙 终审：丙</p>",
    '<p><img src="/qrcode?n={n}"><br>扫一扫在手机上查看本页</p>',
    "<p>微信扫码关注我们</p><p>欢迎关注我局微信公众号，获取更多资讯。</p>",
    '<p>上一篇：<a href="/{n}.html">关于第{n}批备案的公告</a></p>',
    '<p>相关链接：</p><p><a href="/{n}.html">第{n}届博览会开幕</a></p>',
    '<div><h4>延伸阅读</h4><ul><li><a href="/{n}.html">第{n}届博览会开幕</a> 2026-03-01</li></ul></div>',
    '<ul class="related-news"><li><a href="/{n}.html">第{n}届博览会开幕</a></li></ul>',
    '<p><a href="/{n}.html">专家解读｜第{n}个亮点</a></p>',
    '<p style="display: none">缓存节点{n}应当刷新。</p><span hidden>{n}</span><script>count({n})</script><!-- {n} -->',
]


def meaning(html, hints=None):
    notice = read_notice(html, URL, hints or Hints())
    return canonical(notice.title), canonical(notice.body), [file.name for file in notice.attachments]


ORIGINAL = (canonical(TITLE), canonical("".join(BODY)), ["评测规程.pdf", "意见反馈表"])


def with_body(*paragraphs):
    return read_notice(portal(Page(paragraphs=(PARAGRAPHS[1], *paragraphs), files=())), URL)


@every_skin
@pytest.mark.parametrize(
    "hints", [Hints(), Hints(title=TITLE[:20] + "...", previous="\n".join(BODY))], ids=["alone", "hinted"]
)
def test_every_skin_gives_the_same_notice(skin, hints):
    notice = read_notice(skin(Page()), URL.replace("20260302", "1"), hints)
    assert notice.title == TITLE
    assert notice.published == date(2026, 3, 2)
    assert notice.body.splitlines() == [" ".join(line.split()) for line in BODY]
    assert notice.attachments == (
        Attachment("评测规程.pdf", "https://wxb.example.gov.cn/files/a1.pdf"),
        Attachment("意见反馈表", "https://wxb.example.gov.cn/cms/downloadfile.jsp?filepath=Ab~c/d="),
    )
    assert notice.next_url is None


@pytest.mark.parametrize("place", ["inside", "after"])
@pytest.mark.parametrize("furniture", FURNITURE)
def test_furniture_is_not_text(furniture, place):
    page = Page(tick=3, **{place: furniture.format(n=17)})
    assert {skin.__name__: meaning(skin(page)) for skin in NOTICE_SKINS} == {
        skin.__name__: ORIGINAL for skin in NOTICE_SKINS
    }


@st.composite
def retyped(draw, text):
    """The same words with other spans, spaces, widths and invisible characters."""
    if "<" in text:
        return text.replace(
            "<sup>25</sup>",
            draw(st.sampled_from(["²⁵", "<sup>2</sup><sup>５</sup>", '<span style="vertical-align: super">25</span>'])),
        )
    if draw(st.booleans()):
        text = re.sub(r"[!-~]", lambda found: chr(ord(found[0]) + 0xFEE0), text)
    at = draw(st.integers(0, len(text)))
    wedge = draw(
        st.sampled_from(["", " ", "&nbsp;", "\u200b", "\ufeff", "\n\t", "</span><span>", "<b></b>", "<!-- x -->"])
    )
    return f"<span>{text[:at]}{wedge}{text[at:]}</span>"


@given(st.sampled_from(NOTICE_SKINS), st.integers(0, 50), st.lists(st.sampled_from(FURNITURE), max_size=3), st.data())
def test_no_change_of_chrome_alters_the_meaning(skin, tick, furniture, data):
    paragraphs = tuple(data.draw(retyped(text)) for text in PARAGRAPHS)
    page = Page(paragraphs=paragraphs, tick=tick, inside="".join(furniture).format(n=tick))
    assert meaning(skin(page)) == ORIGINAL


@given(st.sampled_from(NOTICE_SKINS), st.sampled_from(["", "7", "不", "。", "%", "x"]), st.data())
def test_any_changed_character_alters_the_meaning(skin, new, data):
    text = "\0".join(PARAGRAPHS)
    at = data.draw(
        st.sampled_from([found.start() for found in re.finditer(r"<[^>]*>|[^\s\0]", text) if len(found[0]) == 1])
    )
    assume(text[at] != new)
    paragraphs = tuple(f"{text[:at]}{new}{text[at + 1 :]}".split("\0"))
    assert meaning(skin(Page(paragraphs=paragraphs))) != ORIGINAL


@every_skin
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("10<sup>25</sup>", "1025"),
        ("<sup>25</sup>", "<sub>25</sub>"),
        ("1.5万", "15万"),
        ("一级</td><td>1", "一级1</td><td>"),
        ("，从重处罚", "<del>，从重处罚</del>"),
    ],
)
def test_changes_that_look_like_markup_alter_the_meaning(skin, old, new):
    assert meaning(skin(Page()).replace(old, new)) != ORIGINAL


@every_skin
@pytest.mark.parametrize(
    "text", ["补充说明：反馈期限延长十日。", "第三条　境外模型参照执行", "联系电话：010-00000000", "评测免收费用。"]
)
def test_text_in_a_block_beside_the_body_counts(skin, text):
    body = meaning(skin(Page(after=f'<div class="more"><p>{text}</p></div>')))[1]
    if text.startswith("第"):  # a counter that now stands between two clauses is kept
        body = body.replace("本文已被浏览1204次", "")
    assert body == ORIGINAL[1] + canonical(text)


@every_skin
def test_a_changed_title_is_read_from_the_page(skin):
    title = TITLE.replace("管理办法", "暂行规定")
    assert read_notice(skin(Page(title=title)), URL, Hints(title=TITLE)).title == title


@every_skin
def test_a_notice_of_one_sentence(skin):
    assert meaning(skin(Page(paragraphs=("详见附件。",), tick=2))) == (ORIGINAL[0], "详见附件。", ORIGINAL[2])


@every_skin
def test_a_body_that_is_only_pictures(skin):
    pictures = ('<img src="p1.png">', '<a href="big.png"><img src="p2.png"></a>')
    notice = read_notice(skin(Page(paragraphs=pictures, files=())), URL, Hints(title=TITLE))
    assert (notice.body, [url.rpartition("/")[2] for url in notice.images]) == ("", ["p1.png", "p2.png"])


@every_skin
def test_a_body_that_is_only_a_table(skin):
    assert read_notice(skin(Page(paragraphs=(TABLE,))), URL).body == "等级 | 下载次数\n一级 | 1\n二级 | 50"


@every_skin
def test_a_body_that_is_only_files(skin):
    assert meaning(skin(Page(paragraphs=()))) == (ORIGINAL[0], "", ORIGINAL[2])


@pytest.mark.parametrize(
    "embed",
    [
        '<iframe src="/pdfjs/web/viewer.html?file=%2Fattach%2Fdraft.pdf#page=1"></iframe>',
        '<iframe src="/show.html" fileurl="/attach/draft.pdf"></iframe>',
        '<embed src="/attach/draft.pdf#toolbar=0">',
        '<object data="/attach/draft.pdf" type="application/pdf">浏览器不支持</object>',
        """<a href="javascript:void(0)" onclick="save('/attach/draft.pdf')">点击下载</a>""",
    ],
)
def test_embedded_files_are_attachments(embed):
    notice = with_body(embed, '<iframe src="/feedback.html"></iframe>')
    assert notice.attachments == (Attachment("draft.pdf", "https://wxb.example.gov.cn/attach/draft.pdf"),)
    assert notice.body == PARAGRAPHS[1]


def test_files_in_a_box_called_related_are_attachments():
    page = Page(files=(), after='<ul class="related-files"><li><a href="/a.pdf">起草说明</a></li></ul>')
    assert meaning(portal(page)) == (*ORIGINAL[:2], ["起草说明"])


def test_a_sentence_that_links_a_file_is_text_without_its_figures():
    notice = with_body('请填写<a href="/f.docx">反馈表</a>（36 KB，下载12次）并寄回。')
    assert (notice.body.splitlines()[-1], notice.attachments[0].name) == ("请填写反馈表并寄回。", "反馈表")


def test_a_stamp_after_the_last_sentence_is_dropped():
    assert with_body("特此通知。<span>（编辑：某某 点击量：9）</span>").body.endswith("\n特此通知。")


@pytest.mark.parametrize(
    "line",
    [
        "来源：训练数据的来源应当合法",
        "标签：指用于标注的信息",
        "初审：5个工作日",
        "下载量100万次以上",
        "阅读量；",
        "该信息被点击5000次以上的，予以处罚。",
        "本文所称分享是指向他人提供",
        "分享次数：每日5次",
        "前一条所称数据，是指电子记录",
        "当前位置信息属于敏感个人信息",
        "转发至 a@example.org",
        "扫码查看征求意见稿全文",
        "发布时间：2026-01-05 截止时间：2026-02-05",
    ],
)
def test_text_that_sounds_like_furniture_is_kept(line):
    assert with_body(line).body.splitlines()[-1] == line


def test_text_spilled_by_a_stray_closing_tag_is_kept():
    spilled = Page(paragraphs=PARAGRAPHS[:8], inside="</div></div></div>" + Page(paragraphs=PARAGRAPHS[8:]).body())
    assert meaning(portal(spilled)) == ORIGINAL


def test_the_body_holds_no_markup():
    body = with_body("&lt;script&gt;x&lt;/script&gt; ![a](javascript:b) 1&lt;2\x1b[2J").body
    assert body.endswith("＜script>x＜/script> ![a]（javascript:b) 1<2[2J")


def test_a_decree_keeps_the_text_above_its_repeated_title():
    decree = "<p>已经审议通过，现予公布。</p><h1>算法备案规定</h1><p>第一条 略。</p>"
    html = Page(title="算法备案规定").document(f'<div class="title">算法备案规定</div><div>{decree}</div>')
    assert read_notice(html, URL).body == "已经审议通过，现予公布。\n算法备案规定\n第一条 略。"


def test_a_menu_above_the_title_leaves_the_same_markup_below_it_alone():
    menu = "<ul>" + "".join(f'<li><a href="/{number}.html">第{number}批</a></li>' for number in range(6)) + "</ul>"
    html = portal(Page(inside=menu)).replace("<body>", f"<body>{menu}")
    assert read_notice(html, URL, Hints(title=TITLE)) == read_notice(html, URL)


def test_a_column_named_in_the_window_is_not_the_title():
    html = portal(Page()).replace(f"<title>{TITLE}", "<title>通知公告").replace("<body>", "<body><h2>通知公告</h2>")
    assert meaning(html) == meaning(html, Hints(title=TITLE)) == ORIGINAL


def test_a_summary_under_the_title_does_not_hide_the_body():
    html = Page().document(f"<div><h1>{TITLE}</h1><p>摘要：办法共两条。</p></div><div>{Page().body()}</div>")
    assert meaning(html)[1] == ORIGINAL[1]


@every_skin
def test_a_standing_page_of_one_sentence_is_still_itself_after_an_edit(skin):
    before = "截至本月底，已完成备案的服务共有302款，名单如下。"
    after = before.replace("302", "346")
    html = skin(Page(title="备案信息", paragraphs=(after,), files=())).removesuffix("</body></html>")
    assert read_notice(html, URL, Hints(previous=before)).body == after


def test_a_standing_page_changes_when_a_link_is_added():
    def standing(batches):
        links = "".join(f'<li><a href="/{number}.html">第{number}批备案清单</a></li>' for number in range(batches))
        return with_body(f"<ul>{links}</ul>").body

    assert standing(7) == standing(6) + "\n第6批备案清单"


@pytest.mark.parametrize(
    ("pager", "following"),
    [
        ('<a href="t20260302_1001_2.html">下一页</a>', "t20260302_1001_2.html"),
        (
            '<b>1</b> <a href="t20260302_1001_2.html">[2]</a> <a href="t20260302_1001_3.html">[3]</a>',
            "t20260302_1001_2.html",
        ),
        ('<a href="?page=2">下一页</a> 共2页', "t20260302_1001.html?page=2"),
        ('<script>createPageHTML(2, 0, "t20260302_1001", "html");</script>', "t20260302_1001_1.html"),
        ('<script>createPageHTML(1, 0, "t20260302_1001", "html");</script>', None),
        ('<a href="t20260302_1002.html">下一页</a>', None),
    ],
)
def test_the_next_page_of_a_long_notice(pager, following):
    html = portal(Page(inside=f"<div>{pager}</div>"))
    assert read_notice(html, URL).next_url == (following and f"https://wxb.example.gov.cn/yjzj/202603/{following}")
    assert meaning(html) == ORIGINAL


def test_selectors_override_the_general_method():
    page = Page(after='<div id="own"><h5>别名</h5><i>2025-01-02</i><p>只读这里</p><a href="/get/7">表格</a></div>')
    selectors = Selectors(title="#own h5", date="#own i", body="#own p", attachments="#own a")
    notice = read_notice(portal(page), URL, Hints(selectors=selectors))
    assert (notice.title, notice.published, notice.body) == ("别名", date(2025, 1, 2), "只读这里")
    assert (notice.attachments, notice.stale_selectors) == (
        (Attachment("表格", "https://wxb.example.gov.cn/get/7"),),
        (),
    )


def test_selectors_that_stop_matching_are_named_and_change_nothing():
    hints = Hints(selectors=Selectors(title=".art_tit", body=".TRS_Editor"))
    assert meaning(portal(Page()), hints) == meaning(flat(Page()), hints) == ORIGINAL
    assert read_notice(flat(Page()), URL, hints).stale_selectors == ("title", "body")


def test_what_the_page_held_last_time_is_kept_when_it_moves_out_of_the_body():
    html = portal(Page(paragraphs=PARAGRAPHS[:-1], after=f"<div>{PARAGRAPHS[-1]}</div>"))
    assert meaning(html) != ORIGINAL
    assert meaning(html, Hints(previous="\n".join(BODY))) == ORIGINAL


def page_of(main):
    page = Page()
    return page.document(
        f"<div>{page.menu('{} ')}</div>{main.format(title=TITLE, text=page.body(), files=page.links())}"
    )


HEADING = "<h1>{title}</h1><div>2026-03-02</div>"
LAYOUTS = {
    "a copy for phones": f"<div>{HEADING}<div>{{text}}{{files}}</div></div>" * 2,
    "a copy of the body": f"<div>{HEADING}<div>{{text}}{{files}}</div><div>{{text}}{{files}}</div></div>",
    "hidden on phones": f'{HEADING}<div class="d-none d-md-block">{{text}}{{files}}</div>',
    "hidden until a script runs": f'<div style="display:none">{HEADING}{{text}}{{files}}</div>',
    "files above the title": f"<div>{{files}}</div><div>{HEADING}{{text}}</div>",
    "files written by a script": f"{HEADING}{{text}}<script>var f = '{{files}}'; document.write(f)</script>",
    "files under a related heading": f"{HEADING}<div>{{text}}</div><div><h3>相关文档</h3>{{files}}</div>",
    "a title repeated in two lines": f"{HEADING}<div><p>{TITLE[:15]}</p><p>{TITLE[15:]}</p>{{text}}{{files}}</div>",
    "a title in two lines": f"<p>发布时间：2026-03-02</p><p><b>{TITLE[:15]}</b></p><p>{TITLE[15:]}</p>"
    "{text}{files}",
    "a date above the title": "<article><time>2026-03-02</time><h1>{title}</h1>{text}{files}</article>",
    "a catalogue as a list": "<h1>{title}</h1><ul><li>索 引 号 0001/2026-305</li><li>发布机关 示例部办公厅</li>"
    "<li>生成日期 2026-03-02</li><li>文 号 示办函〔2026〕3号</li></ul><div>{text}{files}</div>",
    "a form for comments": f"{HEADING}<div>{{text}}{{files}}</div><form>联系电话：<input><textarea></textarea></form>",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_unusual_layouts_give_the_same_notice(layout):
    html = page_of(LAYOUTS[layout])
    assert meaning(html) == ORIGINAL
    assert read_notice(html, URL.replace("20260302", "1")).published == date(2026, 3, 2)


def test_a_copy_that_differs_is_kept():
    html = page_of(LAYOUTS["a copy of the body"])
    assert "处15万元" in meaning("15万".join(html.rsplit("1.5万", 1)))[1]


def test_a_credit_between_sentences_is_an_item_of_a_clause():
    lines = ["应当标注下列信息：", "来源：公开数据集", "审核：省级网信部门", "标注保存三年。"]
    assert with_body(*lines, "来源：网管处").body.splitlines()[1:] == lines


@every_skin
def test_a_short_line_at_the_end_of_any_body_counts(skin):
    assert meaning(skin(Page(inside="<p>附则</p>")))[1] == ORIGINAL[1] + "附则"


def test_a_title_that_only_its_byline_points_out():
    html = Page().document(
        "<div><h5>全市数字经济大会昨日开幕</h5><div>发布时间：2026-03-02</div><p>大会为期三天。</p></div>", "示例市网"
    )
    assert meaning(html) == ("全市数字经济大会昨日开幕", "大会为期三天。", [])


@pytest.mark.parametrize(
    "fields",
    [
        "<div>征集时间：2026-03-02 至 2026-04-01</div>",
        "<p>日期：2026-03-02 阅读：310次 截止日期：2026-04-01</p>",
        "<div>发布日期：2026-03-02 来源：法规处 截止日期：2026年4月1日</div>",
        "<table><tr><td>索引号</td><td>1</td></tr><tr><td>发布日期</td><td>2026-03-02</td><td>截止日期</td>"
        "<td>2026-04-01</td></tr></table>",
    ],
)
def test_a_deadline_among_the_fields_under_the_title(fields):
    html = page_of(f"<h1>{{title}}</h1>{fields}<div>{{text}}{{files}}</div>")
    assert read_notice(html, URL).deadline == date(2026, 4, 1)
    assert meaning(html) == ORIGINAL


def test_a_counter_or_status_leaves_the_fields_beside_it():
    rows = [("征集部门", "法规处", "浏览量", 22), ("征集状态", "已结束", "联系人", "法规处")]
    table = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    assert with_body(f"<table>{table}</table>").body.splitlines()[1:] == ["征集部门 | 法规处", "联系人 | 法规处"]


def test_what_only_looks_like_furniture_stays():
    clause, names = "第九条 本办法适用于大型应用（下载量100万次）", ["训练数据安全基本要求", "训练数据标注安全指引"]
    links = [f'<a href="/{number}.html">{name}</a>' for number, name in enumerate(names)]
    assert with_body(clause, "名称如下：", *links).body.splitlines()[1:] == [clause, "名称如下：", *names]


def test_a_pager_that_a_script_writes_out():
    script = r'var currentPage = 0; var countPage = 2; write("<a href=\"a"+"_" + nextPage + "."+"html\">下一页")'
    notice = read_notice(portal(Page(inside=f"<script>{script}</script>")), "https://example.org/a.html")
    assert notice.next_url == "https://example.org/a_1.html"


@pytest.mark.parametrize("number", ["一百零一", "一千零一", "两百", "一○一"])
def test_articles_folded_behind_a_button_are_read_whatever_their_numbers(number):
    articles = [f"第{number}条 自然人享有姓名权。", f"第{number}条之一 法人享有名称权。"]
    folded = "".join(f"<p>{article}</p>" for article in articles)
    html = f'<h1>{TITLE}</h1><div><p>现予公布，请遵照执行。</p><div style="display:none">{folded}</div></div>'
    assert read_notice(html, URL).body.split("\n")[1:] == articles
