"""Times each document format, OCR, the browser and a five-year backfill, at a usual size and at ten times that.

python -m benchmarks.inputs [--only formats] [--scales 1 10] [--rounds 3]
"""

import argparse
import json
import shutil
import sqlite3
import subprocess
import tempfile
from base64 import encodebytes
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from functools import partial
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from textwrap import wrap

from benchmarks.measure import Cost, frontier, median
from benchmarks.sites import COUNTER, Sites
from frontier_assets.demo.server import serve
from frontier_assets.readers.documents.pdf import draw_page
from frontier_assets.readers.documents.unreadable import has_ocr
from frontier_assets_tests.readers.documents.files import docx, ofd, typeset, workbook, zipped

ARTICLES = 200  # about 20 pages
NOTICES = 250  # one a week for five years
_ROWS_A_PAGE = 20
Cases = Iterator[tuple[str, Callable[[], Cost]]]


def articles(sites: Sites, count: int) -> list[str]:
    return [f"第{number}条 {sites.chinese.text(3)}。" for number in range(1, count + 1)]


def configure(folder: Path, **keys: object) -> None:
    http = {"allow_hosts": ["127.0.0.1"], "delay": 0}
    (folder / "config.yaml").write_text(json.dumps({"data_dir": "data", "http": http, **keys}))


def formats(folder: Path, sites: Sites, scale: int) -> Cases:
    rule = articles(sites, ARTICLES * scale)
    html = f'<html xmlns="urn:schemas-microsoft-com:office"><p>{"</p><p>".join(rule)}</p></html>'.encode()
    rtf = "\\par ".join("".join(f"\\'{byte:02x}" for byte in one.encode("gbk")) for one in rule)
    files = {
        "pdf": typeset(rule, 38, 30),
        "docx": docx(*rule),
        "ofd": ofd([line for one in rule for line in wrap(one, 30)]),
        "xlsx": workbook({"清单": [[number, *wrap(one, 20)] for number, one in enumerate(rule)]}),
        "rtf": rf"{{\rtf1\ansi\ansicpg936 {rtf}}}".encode(),
        "html": html,
        "mht": b"Content-Type: text/html\nContent-Transfer-Encoding: base64\n\n" + encodebytes(html),
        "txt": "\n".join(rule).encode(),
    }
    files["zip"] = zipped({f"rule.{name}": files[name] for name in ("pdf", "docx")})
    for name, data in files.items():
        (folder / f"rule.{name}").write_bytes(data)
    (folder / "table.csv").write_text("\n".join(",".join(wrap(one, 20)) for one in rule), encoding="utf-8-sig")
    for source, name in (("rule.rtf", "doc"), ("table.csv", "xls")) if shutil.which("soffice") else ():
        convert = ["soffice", f"-env:UserInstallation={(folder / 'office').as_uri()}", "--convert-to", name]
        subprocess.run([*convert, source], cwd=folder, capture_output=True, check=True)
        (folder / source).with_suffix(f".{name}").rename(folder / f"rule.{name}")
    for path in sorted(folder.glob("rule.*")):
        yield f"`read` {path.suffix}", partial(frontier, folder, "read", path.name)


def ocr(folder: Path, sites: Sites, scale: int) -> Cases:
    if has_ocr():
        typed = typeset(articles(sites, 15 * scale), 38, 30)
        first, *rest = (draw_page(typed, number, 1750) for number in range(1, scale + 1))
        first.save(scan := BytesIO(), "PDF", save_all=True, append_images=rest)
        (folder / "scan.pdf").write_bytes(scan.getvalue())
        yield "`read` a scanned page", partial(frontier, folder, "read", "scan.pdf")


def browser(folder: Path, sites: Sites, scale: int) -> Cases:
    if find_spec("playwright"):
        configure(folder)
        with serve() as site:
            site.routes["/text"] = f"<h1>示例办法</h1><div><p>{'</p><p>'.join(articles(sites, 26 * scale))}</p></div>"
            script = "fetch('/text').then(reply => reply.text()).then(text => app.innerHTML = text)"
            site.routes["/"] = f'<html><body><div id="app"></div><script>{script}</script></body></html>'
            yield "`read --browser`", partial(frontier, folder, "read", "--browser", f"{site.origin}/")


def history(folder: Path, sites: Sites, scale: int) -> Cases:
    today, count, span = datetime.now(UTC).date(), NOTICES * scale, timedelta(days=5 * 365)
    pages, rows = {}, []
    for number in range(count):
        day, kind = today - span * number / count, "的通知" if number % 3 else "（征求意见稿）公开征求意见的通知"
        path, title = f"/{day:%Y%m}/t{number}.html", f"关于《{sites.chinese.text(1)}办法》{kind}"
        pages[path] = sites.notice(title, day)
        rows.append(f'<li><a href="{path}">{title}</a><span>{day}</span></li>')
    for start in range(0, count, _ROWS_A_PAGE):
        end = start + _ROWS_A_PAGE
        pager = f'<a href="index_{end // _ROWS_A_PAGE}.html">下一页</a>' * (end < count)
        listing = f"<ul>{''.join(rows[start:end])}</ul>{pager}"
        pages[f"/list/index_{start // _ROWS_A_PAGE}.html" if start else "/list/"] = sites.page("通知公告", listing)

    def backfill() -> Cost:
        shutil.rmtree(folder / "data", ignore_errors=True)
        cost = frontier(folder, "run", "--alerts-only", "--since", str(today - span))
        with closing(sqlite3.connect(folder / "data/frontier.db")) as db:
            assert db.execute("SELECT count(*) FROM items").fetchone() == (count,)
        return cost

    with serve() as site:
        site.routes = {path: page.replace(COUNTER, b"1") for path, page in pages.items()}
        boards = [{"url": f"{site.origin}/list/", "docket": True}]
        configure(folder, keywords=["人工智能"], sources={"office": {"kind": "notices", "boards": boards}})
        yield "`run --since`, five years of a board", backfill


def main() -> None:
    groups = {group.__name__: group for group in (formats, ocr, browser, history)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", choices=groups, help="`ocr` and `browser` need their extras")
    parser.add_argument("--scales", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--rounds", type=int, default=3)
    options, sites = parser.parse_args(), Sites()
    print("| Work | Times the usual size | Wall s | CPU s | Peak MB |\n|---|---|---|---|---|")
    for name in [options.only] if options.only else groups:
        for scale in options.scales:
            with tempfile.TemporaryDirectory() as folder:
                for work, timed in groups[name](Path(folder), sites, scale):
                    print(f"| {work} | {scale} | {median(timed() for _ in range(options.rounds))} |", flush=True)


if __name__ == "__main__":
    main()
