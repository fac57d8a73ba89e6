"""Writes `d999b50/`: a store, its marker, a backup, and the made-up world as that release last saw it.

It runs only against that commit, so its imports must not follow later renames. From the repository's root:

    git worktree add ../released d999b50
    PYTHONPATH=../released .venv/bin/python frontier_assets_tests/upgrade/make_d999b50.py
"""

import base64
import gzip
import json
import shutil
import struct
import subprocess
import tempfile
import zlib
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest.mock import patch

HERE = Path(__file__).parent / "d999b50"
MONDAY = datetime(2026, 10, 5, 7, 0, tzinfo=UTC)
TUESDAY, WEDNESDAY = MONDAY + timedelta(days=1), MONDAY + timedelta(days=2)
SITES = ("office.example", "news.example", "events.example", "huggingface.co", "oaipmh.arxiv.org", "export.arxiv.org")
CONFIG = {
    "alerts": {"per_week": 50},
    "arxiv": {"categories": ["cs.AI"], "roster": {"Heron Lab": {"authors": ["Heron Team"], "orgs": ["heron-lab"]}}},
    "sources": {
        "office": {
            "kind": "notices",
            "boards": [{"url": "https://office.example/list/", "docket": True}],
            "pages": [{"url": "https://office.example/register.html", "docket": True}],
        },
        "news": {"kind": "feed", "url": "https://news.example/feed.xml"},
        "arxiv": {"kind": "arxiv"},
        "models": {"kind": "huggingface", "orgs": ["heron-lab"]},
        "captures": {"kind": "capture"},
        "events": {
            "kind": "recipe",
            "url": "https://events.example/events.html",
            "extract": {"kind": "css", "rows": "li", "fields": {"title": "a", "url": "a@href"}},
            "dedupe": {"key": "{url}", "bucket": "events"},
        },
    },
}
SUBJECTS = {1: "语音合成", 2: "训练语料", 3: "图像标注", 4: "推荐排序", 5: "模型评测", 6: "算力调度", 7: "内容标识"}


def articles(subject, days=30):
    return [
        f"第一条　为了规范人工智能{subject}服务，保护用户合法权益，制定本办法。",
        f"第二条　向境内公众提供{subject}服务的，适用本办法。科研机构内部研发的除外。",
        f"第三条　{subject}服务提供者应当在{days}日内办理备案，并向社会公示。",
        f"第四条　{subject}服务提供者应当建立投诉渠道，及时处理并反馈结果。",
        "第五条　本办法自公布之日起施行。",
    ]


def paragraphs(lines):
    return "".join(f"<p>{line}</p>" for line in lines)


def page(title, body):
    return (
        f'<html><head><meta charset="utf-8"><title>{title}</title></head><body>'
        f'<ul class="nav"><li><a href="/">首页</a></li></ul>{body}<div class="footer">示例办公室</div></body></html>'
    )


def picture():
    def chunk(data):
        return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))

    header = b"IHDR" + struct.pack(">IIBBBBB", 640, 480, 8, 0, 0, 0, 0)
    pixels = b"IDAT" + zlib.compress(b"".join(b"\0" + bytes([255 * (row // 40 % 2)]) * 640 for row in range(480)))
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(pixels) + chunk(b"IEND")


def rtf(lines):
    body = "".join("".join(f"\\u{(ord(c) + 32768) % 65536 - 32768}?" for c in line) + "\\par\n" for line in lines)
    return f"{{\\rtf1\\ansi\\uc1 {body}}}".encode()


class World:
    def __init__(self, web, folder):
        from frontier_assets.demo.arxiv import Arxiv

        self.web, self.captures, self.arxiv = web, folder / "capture.md", Arxiv(web)
        self.files, self.rows, self.posts, self.models, self.visits = {}, {}, [], [], 4_000
        web.routes["*"] = self._answer

    def _answer(self, request):
        from frontier_assets.demo.server import Response

        body = self.files.get(request.path, Response("Not Found", 404))
        self.visits += 1
        return body.replace("{visits}", str(self.visits)) if isinstance(body, str) else body

    def notice(self, number, title, body, day="2026-09-28"):
        about = f'<h1>{title}</h1><div class="date">发布时间：{day}</div>'
        content = f'<div class="content">{body}<p>浏览次数：{{visits}}</p></div>'
        self.files[f"/notice/{number}.html"] = page(title, about + content)
        self.rows[number] = f'<li><a href="/notice/{number}.html">{title}</a><span>{day}</span></li>'
        self.files["/list/"] = page("通知公告", f"<ul>{''.join(reversed(self.rows.values()))}</ul>")

    def consultation(self, number, days=30, inline=True, extra=""):
        name = f"《人工智能{SUBJECTS[number]}管理办法（征求意见稿）》"
        lines = [f"我办起草了{name}，现向社会公开征求意见。", "意见反馈截止时间为2026年11月8日。"]
        lines += articles(SUBJECTS[number], days) if inline else []
        self.notice(number, f"关于{name}公开征求意见的通知", paragraphs(lines) + extra)

    def attach(self, name, label, data):
        self.files[f"/files/{name}"] = data
        return f'<p><a href="/files/{name}">{label}</a></p>'

    def news(self, word, now, title=None):
        """One post, paper, model and capture, each named after `word`."""
        from frontier_assets.demo.arxiv import Paper
        from frontier_assets.demo.feeds import Post, rss

        number = len(self.posts) + 1
        self.posts.append(Post(title or f"大模型周报 {word}post", f"https://news.example/{number}", now, "本周要闻。"))
        self.files["/feed.xml"] = rss("示例科技", reversed(self.posts))
        abstract = "We introduce an LLM agent that plans ahead."
        paper = Paper(f"2610.9000{number}", f"{word}paper Technical Report", abstract, ("Heron Team", "Mei Example"))
        self.arxiv.announce(now.date(), [paper])
        name, when = f"heron-lab/{word}model", now.isoformat()
        self.models.append({"id": name, "sha": "1", "createdAt": when, "lastModified": when})
        self.files["/api/models"] = json.dumps(self.models[::-1])
        self.files[f"/{name}/resolve/main/README.md"] = "# Card\n\nA language model for long documents in Chinese.\n"
        with self.captures.open("a", encoding="utf-8") as file:
            file.write(f"- https://mp.weixin.qq.com/s/made-up-{number} {word}note\n")

    def frozen(self):
        from frontier_assets.demo.server import Request

        query = {"verb": "ListRecords", "metadataPrefix": "arXivRaw"}
        files = self.files | {"/oai": self.arxiv.list_records(Request("GET", "/oai", query, None, b"")).body}
        return {
            path: {"text": body} if isinstance(body, str) else {"base64": base64.b64encode(body).decode()}
            for path, body in sorted(files.items())
        }


class Vectors:
    """Stands in for the embedding model."""

    def pack(self, documents):
        return [bytes([1, 2, 3, 127]) * len(chunks) for chunks in documents]


def two_days(project, world):
    from frontier_assets_tests.comparison.files import docx

    for number in (1, 4, 5, 6):
        world.consultation(number)
    world.consultation(2, inline=False, extra=world.attach("2.docx", "草案.docx", docx(*articles(SUBJECTS[2]))))
    world.consultation(3, inline=False, extra=world.attach("3.doc", "草案.doc", rtf(articles(SUBJECTS[3]))))
    world.files["/files/7.png"] = picture()
    world.files["/frames/7.html"] = page("说明", paragraphs(["标识分为显式标识和隐式标识，具体样式见流程图。"] * 3))
    shown = '<p><img src="/files/7.png" width="640" height="480"></p><iframe src="/frames/7.html"></iframe>'
    world.consultation(7, extra=shown)
    register = ["现将已备案的生成式人工智能服务公告如下，本页持续更新。", "截至目前，共有120款服务完成备案。"]
    title = "生成式人工智能服务备案清单"
    world.files["/register.html"] = page(title, f'<h1>{title}</h1><div class="content">{paragraphs(register)}</div>')
    world.files["/events.html"] = '<ul><li><a href="/e/1">Baseline workshop</a></li></ul>'
    world.news("Baseline", MONDAY)
    assert not project.run(MONDAY).failures

    world.consultation(1, days=21)
    final = paragraphs(["本办法已经审议通过，现予公布。", *articles(SUBJECTS[2], 45)])
    world.notice(8, "人工智能训练语料管理办法", final, "2026-10-06")
    world.news("Told", TUESDAY)
    world.news("Refused", TUESDAY)
    assert not project.run(TUESDAY).failures
    used = project.column("SELECT id FROM items WHERE title LIKE '%Toldpost'")
    assert project.cli("use", *used, "--issue", 12).exit_code == 0


def interrupted_runs(project, world):
    """Four runs, each stopped a stage sooner than the last, leave work in every queue."""
    from frontier_assets.pipeline.classify import classify
    from frontier_assets.pipeline.collect import collect
    from frontier_assets.pipeline.docket import detect_changes
    from frontier_assets.pipeline.normalize import normalize
    from frontier_assets.pipeline.run import writing
    from frontier_assets.pipeline.version import version

    stages = [normalize, version, classify, detect_changes]
    stops = [("Due", 1, 14, 4), ("Unclassified", 4, 44, 2), ("Normalized", 5, 55, 1), ("Raw", 6, 66, 0)]
    for minutes, (word, number, days, reached) in enumerate(stops):
        now = WEDNESDAY - timedelta(hours=4, minutes=-10 * minutes)
        world.consultation(number, days)
        world.news(word, now)
        with writing(project.settings, now) as run:
            collect(run, list(run.settings.sources))
            for stage in stages[:reached]:
                stage(run)


def main():
    import frontier_assets
    from frontier_assets.demo.server import serve
    from frontier_assets_tests.enrich.model_service import KEY, ModelService, faithful, message
    from frontier_assets_tests.project import Project

    code = Path(frontier_assets.__file__).parent
    subprocess.run(["git", "diff", "--quiet", "d999b50", "--", "."], cwd=code, check=True)
    with serve() as web, tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        project, world = Project(folder), World(web, folder)
        ModelService(web).answer = lambda asked: message("", "refusal") if "Refused" in str(asked) else faithful(asked)
        project.environment["ANTHROPIC_API_KEY"] = KEY
        mirrors = {f"https://{site}": web.origin for site in SITES}
        project.configure(**CONFIG, http={"mirrors": mirrors}, llm={"api_url": web.origin}, search={"meaning": True})
        with patch("frontier_assets.pipeline.embed.load", lambda name: Vectors()):
            two_days(project, world)
        interrupted_runs(project, world)
        assert project.cli("backup", folder / "backup.db").exit_code == 0
        journal = project.data / "frontier.db-wal"
        assert not journal.exists() or not journal.stat().st_size

        HERE.mkdir(exist_ok=True)
        for file in (project.data / "frontier.db", folder / "backup.db"):
            (HERE / f"{file.name}.gz").write_bytes(gzip.compress(file.read_bytes(), mtime=0))
        shutil.copy(folder / "config.store", HERE / "marker")
        shutil.copy(world.captures, HERE / "capture.md")
        frozen = {"config": CONFIG, "sites": SITES, "files": world.frozen()}
        (HERE / "world.json").write_text(json.dumps(frozen, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
