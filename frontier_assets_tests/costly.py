"""Small inputs that once cost a reader seconds or gigabytes. Each is made at a given multiple of its usual size."""

import random
from datetime import date

from frontier_assets.readers.deadlines import find_deadline
from frontier_assets.readers.diff.comparison import compare
from frontier_assets.readers.documents.read import read_document
from frontier_assets.readers.html.board.read import read_listing
from frontier_assets.readers.html.notice.read import read_notice
from frontier_assets.text.markdown import to_markdown
from frontier_assets.workers import ENTRY, FILE, PAGE
from frontier_assets_tests.readers.documents.files import docx

URL = "https://office.example/notice/1.html"


def numbered(template, count):
    return "".join(template.format(n=n) for n in range(int(count)))


def prose(seed, length):
    return "".join(map(chr, random.Random(seed).choices(range(0x4E00, 0x5400), k=int(length))))


MARKUP = {
    "unclosed tags before many paragraphs": lambda size: (
        "<p>" + numbered("<b a={n}>", 900) + numbered("<p>x</p>", 10_000 * size)
    ),
    "lists that never close": lambda size: numbered("<li><dd>x", 30_000 * size),
    "an unclosed font in each paragraph": lambda size: numbered("<p><font id={n}>文字</p>", 1900 * size),
    "attributes on one tag": lambda size: f"<p {numbered('a{n} ', 100_000 * size)}>x</p>",
    "small groups of links": lambda size: numbered(
        '<ul><li><a href="/a{n}">关于第{n}号事项的通知</a></li><li><a href="/b{n}">另一份文件{n}</a></li></ul>',
        5000 * size,
    ),
    "每年 repeated": lambda size: f"<p>请反馈意见，{'每年' * int(45_000 * size)}于2026年11月1日前</p>",
}


def page(body):
    return f"<html><head><title>通知</title></head><body><h1>关于公开征求意见的通知</h1><div>{body}</div></body></html>"


def empty_paragraphs(size):
    return docx("第一条 本办法自发布之日起施行。", "<w:p/>" * int(3_000_000 * size))


# For each: the reader, its limit, and a function from a size to its arguments.
COSTLY = {
    **{
        f"{name}, as {role}": (reader, limit, lambda size, make=make: (page(make(size)), URL))
        for name, make in MARKUP.items()
        for role, reader, limit in (
            ("an entry", to_markdown, ENTRY),
            ("a notice", read_notice, PAGE),
            ("a list", read_listing, PAGE),
        )
    },
    "每年 repeated, for a deadline": (
        find_deadline,
        PAGE,
        lambda size: (MARKUP["每年 repeated"](size), date(2026, 10, 1)),
    ),
    "a DOCX of empty paragraphs": (read_document, FILE, lambda size: (empty_paragraphs(size),)),
    "a diff of two unrelated lines": (compare, PAGE, lambda size: (prose(1, 300_000 * size), prose(2, 300_000 * size))),
}
