"""One notice and one board, marked up in the ways that government sites do it."""

# ruff: noqa: E501

from dataclasses import dataclass

URL = "https://wxb.example.gov.cn/yjzj/202603/t20260302_1001.html"
TITLE = "关于《生成式模型评测管理办法（征求意见稿）》公开征求意见的通知"
TABLE = "<table><tr><th>等级</th><th>下载次数</th></tr><tr><td>一级</td><td>1</td></tr><tr><td>二级</td><td>50</td></tr></table>"
PARAGRAPHS = (
    "各有关单位：",
    "为规范生成式模型评测活动，我办起草了有关办法，现向社会公开征求意见。",
    "来信请寄：示例市中山路15号网络管理处",
    '<a href="https://yjzj.example.gov.cn/form">登录示例市政府门户网站的意见征集栏目</a>提交',
    "意见反馈截止时间为2026年4月1日。",
    "第一章　总则",
    "第一条　训练算力超过10<sup>25</sup>次浮点运算的模型，应当在2026年7月1日前完成评测。",
    "第二条　浏览次数超过10万的内容，处1.5万元以下罚款；转发量：500次以上的，从重处罚。",
    TABLE,
    "（一）点击量",
    "时间：2026年3月20日 14:00",
    "示例市互联网信息办公室",
    "2026年3月2日",
    "试行三年",
)
FILES = (("评测规程.pdf", "/files/a1.pdf"), ("意见反馈表", "/cms/downloadfile.jsp?filepath=Ab~c/d="))
NEWS = (
    "全市数字经济大会开幕",
    "我办赴开发区调研算力建设",
    "网络文明进校园活动举行",
    "一季度辟谣榜单揭晓",
    "志愿者培训班结业",
)


@dataclass(frozen=True)
class Page:
    title: str = TITLE
    paragraphs: tuple[str, ...] = PARAGRAPHS
    files: tuple[tuple[str, str], ...] = FILES
    tick: int = 0  # moves every counter, stamp and rotating link
    inside: str = ""  # markup at the end of the body
    after: str = ""  # markup beside the body

    @property
    def views(self):
        return 1204 + 977 * self.tick

    @property
    def stamp(self):
        return f"2026-03-{3 + self.tick % 20:02} 0{self.tick % 10}:15:09"

    def news(self, row="<li>{}</li>", count=4):
        titles = [NEWS[(self.tick + at) % len(NEWS)] for at in range(count)]
        return "".join(
            row.format(f'<a href="/xw/2026/{self.tick}0{at}.html">{title}</a>') for at, title in enumerate(titles)
        )

    def menu(self, row="<li>{}</li>"):
        labels = ["首页", "机构概况", "政务公开", "办事服务", "互动交流", f"专题{self.tick}"]
        return "".join(row.format(f'<a href="/c{at}/">{label}</a>') for at, label in enumerate(labels))

    def body(self, paragraph="<p>{}</p>"):
        return (
            "".join(text if text.startswith("<table") else paragraph.format(text) for text in self.paragraphs)
            + self.inside
        )

    def links(self, row="<p>附件{number}：{link}</p>"):
        return "".join(
            row.format(number=number, link=f'<a href="{url}">{name}</a>', name=name, url=url, views=self.views)
            for number, (name, url) in enumerate(self.files, 1)
        )

    def document(self, body, window="{} - 示例市互联网信息办公室"):
        return f"<!DOCTYPE html><html><head><title>{window.format(self.title)}</title></head><body>{body}</body></html>"


def portal(page):
    return page.document(f"""
        <div class="hd"><h1><a href="/">示例市互联网信息办公室</a></h1><ul>{page.menu()}</ul></div>
        <div class="w1200"><div class="pos">当前位置：<a href="/">首页</a> &gt; <a href="/yjzj/">意见征集</a> &gt; 正文</div>
        <div class="art"><div class="art_tit">{page.title}</div>
        <div class="art_ly"><span>日期：2026-03-02 09:30</span><span>来源：网管处</span><span>阅读：{page.views}</span>
        <span>字号：[<a href="javascript:z(1)">大</a> <a href="javascript:z(2)">中</a> <a href="javascript:z(3)">小</a>]</span></div>
        <div class="view TRS_UEDITOR"><div class="TRS_Editor">{page.body()}{page.links()}</div></div>{page.after}
        <div class="qr">扫一扫在手机打开当前页</div>
        <div class="updown"><p>上一篇：<a href="/{page.tick}.html">关于第{page.tick}批名单的通知</a></p><p>下一篇：没有了</p></div>
        </div></div><div class="bt"><p>主办：示例市互联网信息办公室 地址：中山路{page.tick}号</p><p>本站累计访问{page.views}次</p></div>""")


def nested_tables(page):
    return page.document(
        f"""<table><tr>{page.menu("<td>{}</td>")}</tr></table><table><tr><td><table>
        <tr><td height=40 align=center style="font-size:22px">{page.title}</td></tr>
        <tr><td><table><tr><td>发布日期：2026年03月02日</td><td>访问次数：{page.views}</td><td>信息来源：办公室</td></tr></table></td></tr>
        <tr><td>&nbsp;</td></tr><tr><td><font face=宋体>{page.body("&nbsp;&nbsp;{}<br>")}{page.links("{number}.{link}<br>")}</font></td></tr>
        <tr><td>{page.after}</td></tr>
        <tr><td align=right><a href="javascript:print()">打印本页</a> <a href="javascript:close()">关闭窗口</a></td></tr>
        </table></td><td width=180>{page.news("{}<br>")}</td></tr></table>
        <table><tr><td>版权所有 示例市 今天是{page.stamp}</td></tr></table>""",
        window="{}",
    )


def div_per_paragraph(page):
    return page.document(f"""
        <div id="a"><div>{page.menu("{} ")}</div><div id="b"><h2>{page.title}</h2><div>2026/03/02 {page.views}人看过</div>
        <div id="c">{page.body("<div>{}</div>")}</div>{page.after}
        <div id="d"><b>相关附件</b>{page.links("<div>{link}<span>（{views}KB，已下载{views}次）</span></div>")}</div>
        <div id="e"><div>相关新闻</div>{page.news("<div>{}<p>会议指出，各单位应当抓好第" + str(page.tick) + "项工作。</p></div>")}</div>
        </div></div>""")


def flat(page):
    return page.document(f"""{page.menu("{} | ")}<hr><h1>{page.title}</h1><p>发布时间：2026-03-02　点击数：{page.views}</p>
        {page.body()}{page.links()}{page.after}<p>（责任编辑：编辑{page.tick}）</p><h3>相关链接</h3><ul>{page.news()}</ul>
        <hr><p>Copyright © 2026 示例市 访问量 {page.views}</p><p>值班室 {page.tick}</p>""")


def open_government(page):
    return page.document(
        f"""<div class="top">{page.menu("{}")}</div><div class="xxgk"><p class="bt"><b>{page.title}</b></p>
        <table><tr><td>索 引 号</td><td>0001/2026-{page.tick}</td><td>主题分类</td><td>科技</td></tr>
        <tr><td>发文机关</td><td>示例市网信办</td><td>成文日期</td><td>2026-02-27</td></tr>
        <tr><td>发文字号</td><td>示网办〔2026〕3号</td><td>发布日期</td><td>2026-03-02</td></tr></table>
        <div id="UCAP-CONTENT">{page.body()}</div>{page.after}
        <table><tr><th>序号</th><th>文件名称</th><th>大小</th><th>下载次数</th></tr>
        {page.links("<tr><td>{number}</td><td>{link}</td><td>{views} KB</td><td>{views}</td></tr>")}</table></div>
        <div class="tip" style="DISPLAY: none">您即将离开本站，第{page.tick}次提示。</div>""",
        window="政府信息公开 | {}",
    )


def split_header(page):
    return page.document(f"""
        <div class="band"><div class="inner"><h1>{page.title}</h1><div>2026.03.02 09:30 示例日报 {page.views}</div></div></div>
        <div class="cols has-sidebar"><div class="l"><div class="txt">{page.body()}</div>{page.after}
        <div class="fj">{page.links('<p>{name} <a href="{url}">下载</a></p>')}</div><div>责编：编辑{page.tick}</div></div>
        <div class="r"><h3>要闻</h3>{page.news("<dl><dt>{}</dt><dd>活动吸引了" + str(page.views) + "名市民参加。</dd></dl>")}</div></div>
        <div class="end"><p>本网站由示例信息中心建设，已安全运行{page.views}天。</p></div>""")


def word_export(page):
    paragraph = (
        '<p class=MsoNormal style="text-indent:32pt"><span lang=EN-US><font face=仿宋>{}</font><o:p></o:p></span></p>'
    )
    return page.document(f"""
        <form><div class="menu">{page.menu("{}")}</div><div class="box"><center><font size=5>{page.title}</font></center>
        <center>作者：佚名　更新时间：{page.stamp}　发布时间：2026-3-2</center>
        <div class=WordSection1><!--[if gte mso 9]><xml><w:View>Normal</w:View></xml><![endif]--><style>p {{margin:0}}</style>
        {page.body(paragraph)}<p><o:p>&nbsp;</o:p></p>{page.links("<p><img src=/icon_doc.gif>{link}</p>")}
        <p>本文已被浏览 {page.views} 次</p></div>{page.after}</div></form>""")


def sections(page):
    return page.document(
        f"""<header><nav>{page.menu("{}")}</nav></header><main><article>
        <header><h1>{page.title}</h1><time>2026年3月2日</time><button>收藏 {page.tick}</button></header>
        <div class="rich">{page.body("<section><section><span>{}</span></section></section>")}</div>{page.after}
        <footer><h4>附件下载</h4><ul>{page.links("<li>{link} 下载次数：{views}</li>")}</ul></footer></article>
        <aside><p>今日提示：第{page.tick}号台风正在靠近，各单位应当做好防范。</p><a href="/dl/{page.tick}.pdf">办事指南</a></aside></main>""",
        window="示例市网信网",
    )


NOTICE_SKINS = [portal, nested_tables, div_per_paragraph, flat, open_government, split_header, word_export, sections]

BOARD_URL = "https://wxb.example.gov.cn/yjzj/index.html"
ROWS = (
    ("关于《生成式模型评测管理办法（征求意见稿）》公开征求意见的通知", "/yjzj/202603/t1003.html", "2026-03-02"),
    ("关于废止2019年5月1日发布的三项规定的公告", "/yjzj/202602/t1002.html", "2026-02-11"),
    ("数据出境负面清单（2026版）", "/yjzj/202601/t1001.html", "2026-01-09"),
)
# Each is the markup round all the rows, and one row.
BOARD_SKINS = {
    "list": ("<ul>{}</ul>", '<li><span>{day}</span><a href="{url}">{title}</a></li><li class="line"></li>'),
    "cut titles": ("<div>{}</div>", '<div><a href={url} title="{title}">{title:.9}...</a><i>({day})</i></div>'),
    "table": (
        "<table><tr><th>标题</th><th>状态</th><th>日期</th></tr>{}</table>",
        '<tr><td><a href="{url}">{title}</a></td><td>进行中</td><td>{day}</td><td><a href="{url}#f">我要留言</a></td></tr>',
    ),
    "line breaks": ("<p>{}</p>", '·<a href="{url}">{title}</a> [{day}]<br>'),
    "date first": ("<div>{}</div>", '{day} <a href="{url}">{title}</a><br>'),
    "status tags": ("<ul>{}</ul>", '<li><a href="{url}"><span class="state">[进行中]</span>{title}</a>{day}</li>'),
    "status badges": ("<ul>{}</ul>", '<li><a href="{url}"><em>已结束</em>{title}<b>{day}</b></a></li>'),
    "column labels": ("<ul>{}</ul>", '<li><a href="/col/77.html">[意见征集]</a><a href="{url}">{title}</a>{day}</li>'),
    "cards": (
        "<section>{}</section>",
        '<a href="{url}"><div><h3>{title}</h3><p>现向社会公开征求意见。</p><time>{day}</time></div></a>',
    ),
    "summaries": (
        "<div>{}</div>",
        '<div><h4><a href="{url}">{title}</a></h4><p>自2020年1月1日起施行。<a href="{url}">[查看详情]</a></p><p>{day}</p></div>',
    ),
    "issuers": (
        "<table>{}</table>",
        '<tr><td><a href="{url}">{title}</a></td><td><a href="/org/1.html">网管处</a></td><td>{day}</td></tr>',
    ),
    "tooltips": ("<ul>{}</ul>", '<li><a href="{url}" title="标题：{title}&#10;点击数：12">{title:.8}…</a>{day}</li>'),
    "a list of cells": ("<div>{}</div>", '<ul><li><a href="{url}">{title}</a></li><li>{day}</li></ul>'),
    "onclick": (
        "<div>{}</div>",
        """<div><a href="javascript:;" onclick="window.open('{url}')">{title}</a>{day}</div>""",
    ),
    "clickable rows": ("<table>{}</table>", """<tr onclick="location='{url}'"><td>{title}</td><td>{day}</td></tr>"""),
    "definitions": ("<dl>{}</dl>", '<dt><a href="{url}">{title}</a></dt><dd>{day}</dd>'),
    "a list each": ("<div>{}</div>", '<ul class="part"><li><a href="{url}">{title}</a>{day}</li></ul>'),
    "a table each": ("<div>{}</div>", '<table><tr><td><a href="{url}">{title}</a></td><td>{day}</td></tr></table>'),
    "records in a script": (
        '<div><script type="text/xml"><datastore><recordset>{}</recordset></datastore></script></div>',
        '<record><![CDATA[<li><a href="{url}">{title}</a><span>{day}</span></li>]]></record>',
    ),
}


def board(main, page=None):
    """A board's page: `main` among a menu, two sidebars and a footer."""
    page = page or Page(title="意见征集")
    dated = page.news("<li>{}<span>2026-03-05</span></li>", 5)
    return page.document(f"""
        <div class="hd"><ul>{page.menu()}</ul></div><div class="w"><div class="l">{page.news("<p>{}</p>")}</div>
        <div class="m"><div>当前位置：<a href="/">首页</a> &gt; <a href="/yjzj/">意见征集</a></div>{main}</div>
        <div class="r"><h3>热点新闻</h3><ul>{dated}</ul></div></div>
        <div class="bt"><a href="https://beian.example/x1">示ICP备2026001号</a> 更新于 {page.stamp}</div>""")


def rows(skin, listed=ROWS):
    around, row = BOARD_SKINS[skin]
    return around.format("".join(row.format(title=title, url=url, day=day) for title, url, day in listed))
