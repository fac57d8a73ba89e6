"""HTML, MHT and plain text as files. Unlike a notice's page, all that they hold is the document."""

import email
import re
from collections.abc import Iterator
from itertools import chain

from selectolax.lexbor import LexborHTMLParser, LexborNode

from frontier_assets.model import sha256
from frontier_assets.readers.blocks import Block, Paragraph, paragraphs_of, table_of, text_of
from frontier_assets.readers.documents.unreadable import Part, UnreadPart, numbered_pictures
from frontier_assets.text.decode import decode
from frontier_assets.text.numerals import LOWERED, RAISED

_NOT_SHOWN = "head, script, style, xml, template, del, s, strike, rt, footer, [hidden]"
_BREAKS = {"p", "div", "br", "li", "dt", "dd", "pre", "blockquote", "section", "center", *(f"h{n}" for n in "123456")}
_FROM_OFFICE = re.compile(rb"(?i)urn:schemas-microsoft-com:office|content=.?(?:Word\.Document|Excel\.Sheet)")


def read_text(data: bytes) -> list[Paragraph]:
    return paragraphs_of(_decoded(data))


def read_html(data: bytes) -> Iterator[Part]:
    return html_parts(_decoded(data))


def read_mht(data: bytes) -> Iterator[Part]:
    pictures = []
    for part in email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip()).walk():
        if not isinstance(body := part.get_payload(decode=True), bytes):
            continue
        if part.get_content_type() == "text/html":
            yield from (block for block in read_html(body) if not isinstance(block, UnreadPart))
        elif part.get_content_maintype() == "image":
            pictures.append(sha256(body))
    yield from numbered_pictures(pictures)


def is_office_html(data: bytes) -> bool:
    """Whether HTML was written as a document or a sheet, and so is no error page."""
    return bool(_FROM_OFFICE.search(data[:4000]) or re.match(rb"(?i)(?:\xef\xbb\xbf)?\s*<table", data))


def html_parts(html: str) -> Iterator[Part]:
    tree = LexborHTMLParser(html)
    for hidden in reversed(tree.css(_NOT_SHOWN)):
        hidden.decompose()
    yield from _blocks(tree.body) if tree.body else ()
    yield from numbered_pictures(dict.fromkeys(sha256(image.attrs.get("src") or "") for image in tree.css("img")))


def _decoded(data: bytes) -> str:
    return decode(data).removeprefix("\ufeff")


def _blocks(root: LexborNode) -> Iterator[Block]:
    text: list[str] = []
    pending: list[LexborNode | None] = [*reversed(list(root.iter(include_text=True)))]  # None ends a paragraph
    while pending:
        node = pending.pop()
        if node is None:
            text.append("\n")
        elif node.is_text_node:
            text.append(re.sub(r"[ \t\r\n]+", " ", node.text_content or ""))
        elif node.tag in {"sup", "sub"}:
            text.append(node.text().translate(RAISED if node.tag == "sup" else LOWERED))
        elif node.tag == "table":
            yield from paragraphs_of("".join(text))
            yield from _table(node)
            text = []
        else:
            edge = [None] * (node.tag in _BREAKS)
            pending += [*edge, *list(node.iter(include_text=True))[::-1], *edge]
    yield from paragraphs_of("".join(text))


def _table(table: LexborNode) -> Iterator[Block]:
    rows = chain.from_iterable(part.iter() if part.tag != "caption" else [table] for part in table.iter())
    cells = [
        [list(_blocks(cell)) for cell in row.iter() if cell.tag in {"td", "th", "caption"}]
        for row in rows
        if row.tag in {"tr", "table"}
    ]
    if all(len(row) < 2 for row in cells):  # one column is a frame around ordinary text
        yield from (block for row in cells for cell in row for block in cell)
    else:
        yield from table_of(map(text_of, row) for row in cells)
