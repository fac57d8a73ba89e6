"""Seeded damage to good inputs. A reader may refuse one by name, but never fails otherwise or passes its limit.

`make fuzz` sets FRONTIER_FUZZ_ROUNDS. A failure names its seed: `damaged(reader, seed)` makes the input again.
"""

import io
import json
import os
import random
import re
import zipfile
from contextlib import suppress
from datetime import date
from functools import cache, partial

import pytest

from frontier_assets.docket.content import Content
from frontier_assets.filings.lists import read_lists
from frontier_assets.filings.totals import stated_totals
from frontier_assets.model import Item, ItemKind, SourceError
from frontier_assets.readers.blocks import Paragraph, table_of
from frontier_assets.readers.deadlines import find_deadline
from frontier_assets.readers.diff.comparison import compare
from frontier_assets.readers.documents.read import read_document
from frontier_assets.readers.html.board.read import read_listing
from frontier_assets.readers.html.notice.read import read_notice
from frontier_assets.rulebook.assemble import assemble
from frontier_assets.rulebook.facts import articles_of, facts_of
from frontier_assets.sources.arxiv.oai import read_authors, read_page
from frontier_assets.sources.arxiv.tex import readable
from frontier_assets.sources.capture.parse import read_captures
from frontier_assets.sources.feeds.identity import identify
from frontier_assets.sources.feeds.opml import read_opml
from frontier_assets.sources.feeds.parse import parse_feed
from frontier_assets.text.dates import parse_date
from frontier_assets.text.decode import decode, decode_page
from frontier_assets.text.links import link_key, site_of, web_link
from frontier_assets.text.markdown import to_markdown, to_plain
from frontier_assets.workers import PAGE, bounded_each
from frontier_assets_tests.filings.registry_site import DEEP, GENERATIVE, deep_rows, generative_rows
from frontier_assets_tests.project import MONDAY
from frontier_assets_tests.readers.documents import files
from frontier_assets_tests.readers.documents.test_formats import HTML, MHT
from frontier_assets_tests.readers.html import skins
from frontier_assets_tests.sources.feeds.made_up import posts

ROUNDS = int(os.environ.get("FRONTIER_FUZZ_ROUNDS", 100))
SEEDS_A_CALL = 25
RULE = "\n".join(files.RULE)
ODD = (
    *"<>&\"'/\\{}[]()$%#:=\x00\x01\x7f\n\r\t\u2028\u202e\ufeff\u0301²٣①〇零十百万年月日至条🚀",
    *("<table>", "<tr>", '<td colspan="99999" rowspan="0">', "</div>", "<li>", '<ol start="x">', "<!--", "<![CDATA["),
    *('<a href="http://[">', '<base href="//[x">', "<img src>", "<a href>", "<iframe src>", "<meta content>", "<svg>"),
    *("&#0;", "&#xD800;", "&#99999999999;", "\\ud83d", "http://[v1.\x01]/a", "http://a:b", "//\u2100", "%ff", "null"),
    *(
        "9999年12月31日",
        "0000-00-00",
        "2026年2月30日",
        "31 Dec 9999 24:00",
        "+99:99",
        "9" * 5000,
        "-1",
        "1e999",
        "第零条",
    ),
)
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom" xml:base="https://a.example/"><title>T</title><entry><id>1</id>
<title type="html">A</title><link href="/1"/><updated>2026-10-01T08:00:00+08:00</updated><author><name>N</name></author>
<content type="xhtml"><div><p>Text</p></div></content></entry></feed>"""
JSON_ITEM = {"id": 1, "url": "/1", "title": "A", "content_html": "<p>B</p>", "tags": ["c"], "authors": [{"name": "N"}]}
OAI = """<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/"><ListRecords><record><header><identifier>x</identifier>
<datestamp>2026-10-01</datestamp></header><metadata><arXivRaw xmlns="http://arxiv.org/OAI/arXivRaw/"><id>2610.00001</id>
<version><date>Thu, 01 Oct 2026 08:00:00 GMT</date></version><title>On $x^2$</title><authors>A. One (1)</authors>
</arXivRaw></metadata></record></ListRecords></OAI-PMH>"""
RTF = r"{\rtf1\ansi\ansicpg936 \'b0\'ec\par\trowd a\cell \u20057?\cell\row {\pict 00}end}"
WORD_XML = f'<?xml version="1.0"?><w:wordDocument {files.NAMESPACE}>{files.paragraph("甲")}</w:wordDocument>'
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
RELATED = f'<Relationships><Relationship Id="r1" Type="{RELATIONS}/{{}}" Target="{{}}"/></Relationships>'
WORKBOOK = {
    "_rels/.rels": RELATED.format("officeDocument", "xl/workbook.xml"),
    "xl/workbook.xml": f'<workbook xmlns:r="{RELATIONS}"><sheets><sheet name="清单" r:id="r1"/></sheets></workbook>',
    "xl/_rels/workbook.xml.rels": RELATED.format("worksheet", "a.xml"),
    "xl/a.xml": '<worksheet><sheetData><row r="1"><c r="C1"><v>30</v></c></row></sheetData></worksheet>',
}
OFD = {
    "OFD.xml": "<OFD><DocBody><DocRoot>Document.xml</DocRoot></DocBody></OFD>",
    "Document.xml": '<Document><Pages><Page ID="1" BaseLoc="1.xml"/></Pages></Document>',
    "1.xml": """<Page><Content><Layer><TextObject ID="1" Boundary="20 50 170 8" Size="5">
<TextCode X="0" Y="5" DeltaX="g 3 5">第一条为</TextCode></TextObject></Layer></Content></Page>""",
}
ARCHIVE = {"说明.txt": RULE, "草案.rtf": RTF, "草案.docx": files.docx(*files.RULE)}
RULE_NOTICES = [  # each begins with its title
    f"关于《示范模型服务管理办法（征求意见稿）》公开征求意见的通知\n{RULE}",
    f"示范模型服务管理办法\n示范管理局令\n第3号\n现予公布，自2026年11月1日起施行。\n{RULE}",
    "关于修改和废止部分规章的决定\n一、将《示范办法》的名称修改为《模型办法》。\n二、废止《模型规定》（局令第3号）。",
]
FILING_LISTS = {
    "境内深度合成服务算法备案清单（2026年9月）": [DEEP, *deep_rows(range(3))],
    "生成式人工智能服务已备案信息": [GENERATIVE, *generative_rows(range(1, 4))],
}
TOTALS = "截至2026年8月31日，累计有538款生成式人工智能服务完成备案，263款生成式人工智能应用或功能完成登记。"


def rule(data):
    title, _, body = decode(data).partition("\n")
    content, absent = Content(title=title, body=body), dict.fromkeys(("url", "link_key", "author", "placement"))
    text = {"title": title, "summary": "", "content": content.text, "details": json.dumps(content.details)}
    known = {"source": "office", "kind": ItemKind.NOTICE, "published_at": MONDAY, "first_seen": MONDAY}
    notice = Item(id=1, version=1, content_hash="", **text, **known, **absent)
    assemble(facts_of(notice), lambda facts: {fact: articles_of(notice, fact.part) for fact in facts})


def filings(data):
    title, *rows = decode(data).split("\n")
    read_lists([Paragraph(title), *table_of(row.split("|") for row in rows)], title)


def feed(data):
    identify(parse_feed(decode(data), skins.URL).entries, skins.URL, ())


def link(data):
    if url := web_link(decode(data), skins.URL):
        link_key(url), site_of(url)


@cache
def readers():
    """For each: good inputs, and a function of their bytes."""
    notices = [skin(skins.Page()) for skin in skins.NOTICE_SKINS]
    boards = [skins.board(skins.rows(skin)) for skin in skins.BOARD_SKINS]
    json_feed = json.dumps({"version": "https://jsonfeed.org/version/1.1", "items": [JSON_ITEM]})
    deadlines = [
        "意见反馈截止时间为2026年11月15日。",
        "请于发布之日起30个工作日内反馈意见。",
        "公示期为10月8日至14日，延长七天",
    ]
    return {
        "notice": (notices, lambda data: read_notice(decode_page(data), skins.URL)),
        "list": (boards, lambda data: read_listing(decode_page(data), skins.BOARD_URL)),
        "markdown": (notices, lambda data: to_plain(to_markdown(decode(data), skins.URL))),
        "feed": ([posts(1, 2), ATOM, json_feed], feed),
        "opml": (['<opml><body><outline xmlUrl="https://a.example/f"/></body></opml>'], lambda d: read_opml(decode(d))),
        "arxiv": ([OAI], read_page),
        "tex": ([r"J. M\"uller (KEK), $\frac{a}{b}^{2}$ \emph{c}"], lambda d: read_authors(readable(decode(d)))),
        "captures": (["- 值得一读 https://a.example/1\n[标题](https://b.example)"], lambda d: read_captures(decode(d))),
        "date": (["Thu, 01 Oct 2026 08:00:00 +0800", "2026年10月1日 下午3:00"], lambda data: parse_date(decode(data))),
        "link": (["https://u:p@www.a.example:80/p?q=1#f", "../a"], link),
        "deadline": (deadlines, lambda data: find_deadline(decode(data), date(2026, 10, 1))),
        "diff": ([RULE], lambda data: compare(RULE, decode(data))),
        "document": ([files.docx(*files.RULE), files.typeset(files.RULE, 30, 6)], read_document),
        "other document": ([RTF, WORD_XML, HTML, MHT, *map(files.zipped, (WORKBOOK, OFD, ARCHIVE))], read_document),
        "rule": (RULE_NOTICES, rule),
        "filings": ([f"{title}\n" + "\n".join(map("|".join, rows)) for title, rows in FILING_LISTS.items()], filings),
        "totals": ([TOTALS], lambda data: list(stated_totals(decode(data), date(2026, 10, 1)))),
    }


def damaged(reader, seed):
    chance = random.Random(f"{reader} {seed}")
    good = chance.choice(readers()[reader][0])
    data = good.encode() if isinstance(good, str) else good
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return mutated(data, chance)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    name = chance.choice(list(parts))  # with more, the reader would seldom get past the first
    return files.zipped(parts | {name: mutated(parts[name], chance)})


def mutated(data, chance):
    pieces = re.findall(rb"[\xc0-\xff][\x80-\xbf]*|\w+|.", data, re.S)
    for _ in range(chance.choice([1, 1, 2, 4, 16])):
        start = chance.randrange(len(pieces) + 1)
        end, odd = start + chance.choice([0, 1, 1, 3, 30]), chance.choice(ODD).encode()
        repeated = [b"".join(pieces[start:end])[:200] * chance.choice([2, 300])]
        pieces[start:end] = chance.choice([[], [odd], [odd], [odd], [chance.randbytes(1)], repeated])
    return b"".join(pieces)


def read_damaged(reader, seed):
    with suppress(SourceError):
        readers()[reader][1](damaged(reader, seed))


@pytest.mark.parametrize("reader", readers())
def test_damaged_input_is_read_or_refused_within_its_limit(reader):
    failures = {}
    for first in range(0, ROUNDS, SEEDS_A_CALL):
        seeds = range(first, first + SEEDS_A_CALL)
        for seed, error in zip(seeds, bounded_each(partial(read_damaged, reader), seeds, PAGE), strict=True):
            if error:
                where = "".join(getattr(error, "__notes__", ())).splitlines()[-4:]
                failures.setdefault("\n".join(where), f"seed {seed}: {error!r:.200}")
    assert not failures, "\n".join(f"{what}\n{where}" for where, what in failures.items())
