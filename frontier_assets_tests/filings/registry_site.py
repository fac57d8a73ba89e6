"""Made-up lists of filings, and a site that serves them as CAC does."""

from dataclasses import dataclass, field
from datetime import date
from html import escape

from frontier_assets.demo.server import Response
from frontier_assets.model import sha256
from frontier_assets_tests.readers.documents.files import docx, paragraph

DEEP = ["序号", "算法名称", "角色", "主体名称", "应用产品", "主要用途", "备案编号", "备注"]
GENERATIVE = ["序号", "属地", "模型名称", "备案单位", "备案号", "备案时间"]
PURPOSE = "应用于对话生成场景，根据用户输入的文本生成回答。"
LANTERN = "北京提灯（示例）科技有限公司"


def number(filer, district="110108"):
    return f"网信算备{district}{filer:07}01240019号"


def deep_rows(filers, district="110108"):
    return [
        [
            str(at),
            f"示例{filer}号生成算法",
            "服务提供者",
            f"示例{filer}科技有限公司",
            f"小样{filer}(APP)",
            PURPOSE,
            number(filer, district),
            "",
        ]
        for at, filer in enumerate(filers, 1)
    ]


def generative_rows(serials, mark="", day="2026/8/18"):
    return [
        [str(at), "上海市", f"潮生{at}", f"上海潮生{at}有限公司", f"Shanghai-ChaoSheng-20260801{mark}{at:04}", day]
        for at in serials
    ]


def word_file(*parts):
    """Each part is a paragraph's text or a table's rows."""

    def table(rows):
        cells = ("".join(f"<w:tc>{paragraph(escape(cell)) if cell else ''}</w:tc>" for cell in row) for row in rows)
        return f"<w:tbl><w:tr>{'</w:tr><w:tr>'.join(cells)}</w:tr></w:tbl>"

    return docx(*(part if isinstance(part, str) else table(part) for part in parts))


def deep_file(month, rows):
    return word_file("附件", f"境内深度合成服务算法备案清单（{month}）", [DEEP, *rows])


@dataclass
class Post:
    title: str
    day: date
    files: dict = field(default_factory=dict)  # name -> bytes, or None for one that cannot be had
    text: str = "根据《互联网信息服务深度合成管理规定》，现公开发布境内深度合成服务算法备案信息，具体信息见附件。"
    listed: bool = True


class Site:
    def __init__(self, web):
        self.web, self.board = web, f"{web.origin}/wxfb/index_1.htm"
        self.posts = [
            Post(f"关于开展第{n}次网络安全宣传活动的通知", date(2022, 1, n), text="请各地按期报送结果。")
            for n in (1, 2)
        ]

    def add(self, *details, **named):
        self.posts.append(Post(*details, **named))
        return self.posts[-1]

    def path(self, post):
        return f"/{post.day:%Y-%m/%d}/c_{[id(one) for one in self.posts].index(id(post))}.htm"

    def publish(self):
        rows = ""
        for post in sorted(self.posts, key=lambda post: post.day, reverse=True):
            path, links = self.path(post), ""
            for at, (name, data) in enumerate(post.files.items()):
                file = f"{path[:-4]}_{at}.{'pdf' if data and data.startswith(b'%PDF') else 'docx'}"
                self._serve(file, data)
                links += f'<p>附件：<a href="{file}">{name}</a></p>'
            head = f'<h1 class="title">{post.title}</h1><span id="pubtime">{post.day} 17:00</span>'
            self._serve(path, _page(post.title, f"{head}<div id=BodyLabel><p>{post.text}</p>{links}</div>"))
            if post.listed:
                rows += f'<li><h5><a href={path} title="{post.title}">{post.title}</a></h5>'
                rows += f'<div class="times">{post.day}</div></li>'
        self.web.routes["/wxfb/index_1.htm"] = _page("网信发布", f'<div id="loadingInfoPage">{rows}</div>')

    def _serve(self, path, data):
        def answer(request):
            if data is None:
                return Response("Busy", 503)
            tag = {"ETag": f'"{sha256(data)}"'}
            return (
                Response(b"", 304, tag) if request.headers["If-None-Match"] == tag["ETag"] else Response(data, 200, tag)
            )

        self.web.routes[path] = answer


def _page(title, main):
    return f'<!DOCTYPE html><html><head><meta charset="utf-8"><title>{title}</title></head><body>{main}</body></html>'
