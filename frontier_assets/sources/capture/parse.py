"""Reads the capture file: links among notes, in whatever form a phone pasted them."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec import Struct, field

from frontier_assets.sources.capture.links import LINK, WECHAT, identity, publisher_of, tidy_link
from frontier_assets.text.links import site_of
from frontier_assets.text.plain import one_line, shorten

_TITLE_LENGTH = 100
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.S)
_INVISIBLE = re.compile("[\u200b\u200c\u2060\ufeff\ufffc]")
_WIDE_IN_A_LINK = re.compile(r"https?[:：][/／]{2}|[？＆]\w+[=＝]", re.I | re.A)
_IMAGE = re.compile(r"(?<!\w)!\[[^\[\]\n]*\]\([^()\n]*\)")
_APP_BOILERPLATE = re.compile(
    r"[（(]想看更多[^（()）\n]{0,120}[）)]"
    r"|[（(]分享自[^（()）\n]{0,20}[）)]"
    r"|复制(?:此|本条|这条)?(?:链接|信息)[，,] ?打开.{0,40}?[！!]"
)
_BULLET = re.compile(r"(?:[-*+] |[•·]|\d{1,3}(?:[.)] |[、）])) ?(?:\[[ xX]\] )?")
_DIVIDER = re.compile(r"#{1,6} |[-=*_`]{3,}$")
_LABELLED_LINK = re.compile(
    rf"""(?:\[(?P<label>(?:[^\[\]]|\[[^\[\]]*\]){{0,300}})\] ?[(（]<?)?(?P<url>{LINK.pattern})"""
    r"""(?(label)>?(?: "[^"]*")?[)）]?)""",
    LINK.flags,
)
_MARKS_AFTER_A_LINK = " ,;:.!?，。；：、！？|-–—>)）]】」》”*`"
_MARKS_BEFORE_A_LINK = " ,;:，；：、|-–—<(（[【「《“*`"
_SHARE_TITLE = re.compile(r"^[【《「].*[】》」]$| [-–—] 知乎$|[:：]$")
_LETTER = re.compile(r"[^\W\d]")
_ZHIHU_AUTHOR = re.compile(r" [-–—] ([^-–—\n]{1,40})的(?:文章|回答|想法) [-–—] 知乎")
_WECHAT_ACCOUNT = re.compile(r"(?:公众号|来源)[:：] ?([\w·-]{1,30})")
_UNTITLED = {WECHAT: "WeChat article", "zhihu.com": "Zhihu post"}


class Capture(Struct):
    url: str
    label: str = ""
    notes: list[str] = []

    @property
    def key(self) -> str:
        return identity(self.url)

    @property
    def note(self) -> str:
        return "\n".join(dict.fromkeys(self.notes))

    @property
    def title(self) -> str:
        best_first = (self.label, *filter(_SHARE_TITLE.search, self.notes), *filter(_LETTER.search, self.notes))
        words = next(filter(None, best_first), "")
        return shorten(words, _TITLE_LENGTH) or _UNTITLED.get(site_of(self.url)) or shorten(self.key, _TITLE_LENGTH)

    @property
    def publisher(self) -> str | None:
        """From the link, or else from the words that came with it."""
        if known := publisher_of(self.url):
            return known
        app, pattern = ("WeChat", _WECHAT_ACCOUNT) if site_of(self.url) == WECHAT else ("Zhihu", _ZHIHU_AUTHOR)
        named = pattern.search(f"{self.label}\n{self.note}")
        return f"{app} account {named[1]}" if named else None


class _Section(Struct):
    heading: str = ""
    paragraphs: list[list[str]] = field(default_factory=lambda: [[]])  # or list items; each as its lines


Piece = str | list[Capture]  # words, or the links that stand between them


def read_captures(text: str) -> list[Capture]:
    """Each link once, in order, with all that was written about it."""
    for clutter in (_COMMENT, _INVISIBLE, _IMAGE):
        text = clutter.sub("", text)
    text = _WIDE_IN_A_LINK.sub(lambda wide: unicodedata.normalize("NFKC", wide[0]), _APP_BOILERPLATE.sub(" ", text))
    found: dict[str, Capture] = {}
    for section in _sections(text):
        captures = _attach_notes(
            [piece for lines in section.paragraphs for piece in _paragraph_pieces(lines)], apart=True
        )
        if section.heading and len(captures) == 1:
            captures[0].notes.append(section.heading)
        for capture in captures:
            first = found.setdefault(capture.key, capture)
            if first is not capture:
                first.label = first.label or capture.label
                first.notes += capture.notes
    return list(found.values())


def _sections(text: str) -> list[_Section]:
    sections = [_Section()]
    for written in text.splitlines():
        line = one_line(written).lstrip(">| ").rstrip("| ")
        if divider := _DIVIDER.match(line):
            words = line[divider.end() :]
            line = words if LINK.search(words) else ""
            is_about_the_file = divider[0] == "# "
            sections.append(_Section("" if line or is_about_the_file else words))
        bullet = _BULLET.match(line)
        if not line or (bullet and not written[0].isspace()):
            sections[-1].paragraphs.append([])
        if line := line[bullet.end() :] if bullet else line:
            sections[-1].paragraphs[-1].append(line)
    return sections


def _paragraph_pieces(lines: Sequence[str]) -> list[Piece]:
    """A paragraph's links with their notes, or its words if it has no link."""
    pieces: list[Piece] = [_attach_notes(list(_line_pieces(line))) or line for line in lines]
    captures = _attach_notes(pieces)
    return [captures] if captures else pieces


def _line_pieces(line: str) -> Iterator[Piece]:
    position = 0
    for match in _LABELLED_LINK.finditer(line):
        if url := tidy_link(match["url"]):
            before = line[position : match.start()].rstrip(_MARKS_BEFORE_A_LINK)
            yield from filter(None, [before.lstrip(_MARKS_AFTER_A_LINK) if position else before])
            label = (match["label"] or "").strip()
            yield [Capture(url, "" if LINK.match(label) else label)]
            position = match.end()
    yield from filter(None, [line[position:].lstrip(_MARKS_AFTER_A_LINK)])


def _attach_notes(pieces: Sequence[Piece], *, apart: bool = False) -> list[Capture]:
    """Give words to the link before them, unless they read as a title or the writer puts words first throughout.

    `apart` says that the pieces are whole paragraphs. Words before the first link then introduce the file.
    """
    words_first = _puts_words_first(pieces, apart=apart)
    captures: list[Capture] = []
    waiting: list[str] = []
    for is_words, run in groupby(pieces, key=lambda piece: isinstance(piece, str)):
        if is_words:
            waiting = [piece for piece in run if isinstance(piece, str)]
            continue
        links = [capture for piece in run if not isinstance(piece, str) for capture in piece]
        is_bare = not (links[0].notes or links[0].label)
        leads = bool(waiting) and is_bare and bool(words_first or _SHARE_TITLE.search(waiting[-1]))
        ahead = len(waiting) if not captures and not apart else int(leads)
        if captures:
            captures[-1].notes += waiting[: len(waiting) - ahead]
        links[0].notes[:0] = waiting[len(waiting) - ahead :]
        captures += links
        waiting = []
    if captures:
        captures[-1].notes += waiting
    return captures


def _puts_words_first(pieces: Sequence[Piece], *, apart: bool) -> bool:
    """Words open the text, and either a link ends it or each link has a line on both sides."""
    if not pieces or not isinstance(pieces[0], str) or (apart and pieces[0].endswith((".", "。"))):
        return False
    shape = "".join("w" if isinstance(piece, str) else "L" for piece in pieces)
    return shape.endswith("L") or bool(re.fullmatch("(?:wLw+){2,}", shape))
