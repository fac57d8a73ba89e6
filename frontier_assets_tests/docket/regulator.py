"""A made-up regulator whose board can be edited between polls, in several designs."""

import io
import zipfile
from dataclasses import dataclass, field
from datetime import date, timedelta

from frontier_assets.demo.server import Response
from frontier_assets.docket.stage import detect_changes
from frontier_assets.ingest.classify import classify
from frontier_assets.ingest.collect import collect
from frontier_assets.ingest.normalize import normalize
from frontier_assets.ingest.version import version
from frontier_assets.model import sha256
from frontier_assets.store.run import writing
from frontier_assets_tests.project import MONDAY

TODAY = MONDAY.date()
SUBJECTS = [
    "数据出境",
    "语音合成",
    "云平台运维",
    "车载终端",
    "内容审核",
    "身份核验",
    "日志留存",
    "开源组件",
    "政务问答",
]
NOT_FOUND = Response("Not Found", 404)
FORBIDDEN = Response("Forbidden", 403)
CHALLENGE = Response(
    "<html><head><title>访问验证</title></head><body><p>请完成安全验证后继续访问。</p>"
    "<script>document.cookie='ok=1';location.reload()</script></body></html>"
)


def written(day):
    return f"{day.year}年{day.month}月{day.day}日"


def word_file(lines, saved="first"):
    paragraphs = "".join(f"<w:p><w:r><w:t>{line}</w:t></w:r></w:p>" for line in lines)
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        document = f'<w:document xmlns:w="{namespace}"><w:body>{paragraphs}</w:body></w:document>'
        archive.writestr(zipfile.ZipInfo("word/document.xml"), document)
        archive.writestr(zipfile.ZipInfo("docProps/core.xml"), f"<saved>{saved}</saved>")
    return data.getvalue()


def old_word_file(text):
    return b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + text.encode("utf-16")


def picture(text):
    return b"\x89PNG\r\n\x1a\n" + text.encode()


@dataclass
class Upload:
    name: str
    path: str
    answer: bytes | Response


@dataclass
class Post:
    path: str
    title: str
    day: date
    lines: list[str]
    uploads: list[Upload] = field(default_factory=list)
    pictures: list[bytes] = field(default_factory=list)
    second_page: list[str] | Response | None = None
    closes: date | None = None  # as its row shows it
    fields: str = ""  # under its title
    listed: bool = True
    pinned: bool = False
    answer: Response | bytes | None = None  # in place of its page

    def rewrite(self, old, new):
        assert any(old in line for line in self.lines)
        self.lines = [line.replace(old, new) for line in self.lines]

    def take_down(self, answer=NOT_FOUND):
        self.listed, self.answer = False, answer


def draft(number, age, period=40):
    subject, day = f"{SUBJECTS[number % len(SUBJECTS)]}{'二' * (number // len(SUBJECTS))}", TODAY - timedelta(age)
    lines = [
        f"我办组织编制了《{subject}安全规定（征求意见稿）》，现面向社会征求意见。",
        f"请于{written(day + timedelta(period))}前将意见反馈至电子邮箱。",
        f"第一条 为加强{subject}安全管理，保障用户权益，结合本省实际，制定本规定。",
        "第二条 运营者宜每年开展一次风险自查，自查报告留存三年备查。",
        "第三条 训练所用算力超过10²⁵次浮点运算的，应当向省级主管部门报告。",
    ]
    standard = word_file([f"{subject}评估细则", "4.1 抽查比例不低于百分之十。", "4.2 整改期限为三十日。"])
    uploads = [Upload(f"{subject}评估细则.docx", f"files/{number}.docx", standard)]
    return Post(f"art/{number}.html", f"关于征求《{subject}安全规定》意见的函", day, lines, uploads)


def bulletin(number, age, topic="机关食堂"):
    lines = [
        f"近日，我办召开{topic}工作座谈会，总结上半年情况，部署下一阶段重点任务。",
        "会议强调，各单位要压实责任，确保各项工作落到实处。",
    ]
    return Post(f"art/{number}.html", f"我办召开第{number}次工作座谈会", TODAY - timedelta(age), lines)


@dataclass
class Regulator:
    name: str
    design: str = "portal"
    posts: list[Post] = field(default_factory=lambda: [draft(number, 4 + 6 * number) for number in range(3)])
    list_path: str = "list.html"
    page_size: int = 50
    query: str = ""
    views: int = 310
    charset: str = "utf-8"
    answers: dict[str, Response] = field(default_factory=dict)  # by path, or "*"
    config: dict = field(default_factory=dict)  # merged into the board's entry
    kind: str = "notices"

    @property
    def newest(self):
        return self.posts[0]

    def source(self, origin):
        board = {"url": f"{origin}/{self.name}/{self.list_path}", "docket": True, **self.config}
        return {"kind": self.kind, "boards": [board]}

    def routes(self):
        routes = dict(self._lists())
        for post in self.posts:
            routes |= dict(self._pages(post))
        routes |= self.answers
        return {f"/{self.name}/{path}": self.answers.get("*", answer) for path, answer in routes.items()}

    def _lists(self):
        posts = [post for post in self.posts if post.listed and not post.pinned]
        pinned = [post for post in self.posts if post.pinned]
        starts = range(0, max(len(posts), 1), self.page_size)
        for number, start in enumerate(starts):
            rows = "".join(map(self._row, [*pinned, *posts[start : start + self.page_size]]))
            pager = f'<a href="list_{number + 1}.html">下一页</a>' if start != starts[-1] else ""
            main = f"<table>{rows}</table>" if self.design == "legacy" else f'<ul class="rows">{rows}</ul>'
            yield f"list_{number}.html" if number else self.list_path, self._frame("征集调查", f"{main}<p>{pager}</p>")

    def _row(self, post):
        link = f'<a href="/{self.name}/{post.path}{self.query}">{post.title}</a>'
        closes = f"<span>[截至日期:{post.closes}]</span>" if post.closes else ""
        if self.design == "legacy":
            return f"<tr><td>{link}{closes}</td><td>{post.day:%Y/%m/%d}</td></tr>"
        if self.design == "undated":
            return f"<li>{link}</li>"
        return f"<li><em>{post.day}</em>{link}{closes}</li>"

    def _pages(self, post):
        root = f"/{self.name}/"
        lines = [*post.lines, *(f'<img src="{root}{post.path}.{at}.png">' for at in range(len(post.pictures)))]
        lines += [f'附件：<a href="{root}{upload.path}{self.query}">{upload.name}</a>' for upload in post.uploads]
        later = post.path.replace(".html", "_2.html")
        pager = f'<div class="pages"><a href="{root}{later}">下一页</a></div>' if post.second_page else ""
        yield post.path, post.answer or self.article(post, lines, pager)
        if isinstance(post.second_page, list):
            yield later, self.article(post, post.second_page)
        elif post.second_page:
            yield later, post.second_page
        yield from ((f"{post.path}.{at}.png", data) for at, data in enumerate(post.pictures))
        yield from ((upload.path, upload.answer) for upload in post.uploads)

    def article(self, post, lines, pager=""):
        if self.design == "legacy":
            main = (
                f'<table><tr><td class="bt"><b>{post.title}</b></td></tr><tr><td>日期：{post.day} 阅读：{self.views}次'
                f" {post.fields}</td></tr><tr><td>{'<br>'.join(lines)}</td></tr></table>"
            )
        else:
            body = "".join(f"<p>{line}</p>" for line in lines)
            box = "BodyLabel" if self.design == "cac" else "text"
            main = (
                f'<h1 class="title">{post.title}</h1><div class="note">发布日期：{post.day} 访问量：{self.views} '
                f'{post.fields}</div><div id="{box}">{body}</div>'
            )
        return self._frame(post.title, main + pager)

    def _frame(self, title, main):
        menu = "".join(f'<a href="/menu/{at}">{label}</a>' for at, label in enumerate(["首页", "机构职能", "办事服务"]))
        page = (
            f'<html><head><meta charset="{self.charset}"><title>{title} - 示例省数据办</title></head><body>'
            f'<div class="menu">{menu}</div><div class="box">{main}</div>'
            f'<div class="bottom">版权所有：示例省数据办 今日访问：{self.views}</div></body></html>'
        )
        return page.encode(self.charset)


def with_etag(data):
    """An answer that honours If-None-Match."""
    etag = f'"{sha256(data)[:12]}"'
    return lambda request: (
        Response(b"", 304) if request.headers["If-None-Match"] == etag else Response(data, headers={"ETag": etag})
    )


def poll_at(step):
    return MONDAY + timedelta(hours=step)


def run_stages(project, now):
    """A poll without Dagster or delivery."""
    with writing(project.settings, now) as run:
        collect(run, list(run.settings.sources))
        normalize(run)
        version(run)
        detect_changes(run)
        classify(run)
