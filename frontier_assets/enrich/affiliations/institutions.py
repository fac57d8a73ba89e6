"""Reads the institutions on a paper, from arXiv's HTML or GROBID's TEI.

Authors lay out their title blocks freely, so the converter's labels cannot be trusted: an affiliation may hold
names and addresses, and a name may hold the affiliation. What is left of the block without those is taken.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from lxml import etree
from selectolax.lexbor import LexborHTMLParser, LexborNode

from frontier_assets.enrich.unlinked import without_addresses
from frontier_assets.text.plain import has_chinese, one_line

_MOST_BYTES, _BYTES_FROM_ABSTRACT = 400_000, 25_000  # notes with addresses may follow the abstract
_MOST, _LONGEST = 20, 200
_PLACE_NOTES = ", ".join(
    f".ltx_note.ltx_role_{role}" for role in ("affiliation", "affiliationtext", "institute", "institutetext", "address")
)
_NOISE = ", ".join(
    (
        "sup, math, br, .ltx_contact_name, .ltx_note_type, .ltx_tag_note, .ltx_ERROR, .ltx_url, .ltx_font_typewriter",
        *(f".ltx_role_{role}" for role in ("email", "orcid", "url", "homepage")),
        *(f".ltx_affiliation_{part}" for part in ("streetaddress", "city", "state", "postcode", "country")),
    )
)
_BLOCKS = ".ltx_personname, .ltx_contact, .ltx_td, .ltx_p"
_IS_WITH = re.compile(r"\b(?:is|are) (?:also |affiliated )?with (?:the )?(.+?)(?:\(?[Ee]-?mails?\b|(?<=\w{4})\.\s|$)")
_WRAPPED = re.compile(r"(?:(?<=\bof)|(?<=\bfor)|(?<=\band)|(?<=,))\s*\n\s*(?=\w)")
_MAILBOXES = re.compile(r"(?:\{[^{}]{0,500}\} ?|[\w.+-]{0,64})@[\w.-]+")
_DIVIDER = re.compile(r"[\n;|*∗†‡§¶♠♣♦♥⋆✉\u2001-\u2003]|\s{2,}|\\[A-Za-z]+|[{}$^]")
_EDGES = re.compile(r"^(?:[^\w(]|\d(?![\d.])|and\b)+|(?:[^\w).]|\band)+$")
_REMARK = re.compile(
    r"""(?ix) \b(?: equal(?:ly)? | contribut\w+ | correspond\w+ | authors?(?:hip)? | e-?mails? | intern(?:ship)?s?
    | orcid | project\s(?:page|lead\w*) | (?:done|performed|conducted)\s(?:at|during|while|when)
    | supported | formerly )\b
    | ^(?:code|website|homepage|github|hugging\s?face|models?|demo|dataset)\b | :$"""
)
_ASIDE = re.compile(r"\([^()]*\)?|\b[Ee]-?mails?\b.*")
_TEI = {"t": "http://www.tei-c.org/ns/1.0"}


def institutions_in_html(page: bytes, authors: Sequence[str]) -> tuple[str, ...]:
    people = [author for author in authors if " " in author]  # a name of one word is a firm's
    abstract = page.find(b'class="ltx_abstract', 0, _MOST_BYTES)
    front_matter = page[: _MOST_BYTES if abstract < 0 else abstract + _BYTES_FROM_ABSTRACT]
    tree = LexborHTMLParser(front_matter.decode(errors="replace"))
    for node in tree.css(_NOISE):
        node.insert_before("|")
        node.decompose(recursive=False)
    for node in tree.css(_BLOCKS):
        node.insert_before("|")
        node.insert_after("|")
    notes = [*map(_take, tree.css(_PLACE_NOTES))]
    remarks = [*map(_take, tree.css(".ltx_authors .ltx_note"))]
    notes += [place for remark in remarks for place in _IS_WITH.findall(one_line(remark))]
    return _institutions([*map(_take, tree.css(".ltx_authors")), *notes], people)


def institutions_in_tei(document: bytes) -> tuple[str, ...]:
    try:
        root = etree.fromstring(document, etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError:
        return ()
    # An affiliation with no person is a heading that GROBID mistook for one.
    places = root.iterfind(".//t:sourceDesc//t:author[t:persName]/t:affiliation", _TEI)
    names = (", ".join(org.text or "" for org in place.iterfind("t:orgName", _TEI)) for place in places)
    return _institutions(names, people=())


def _take(node: LexborNode) -> str:
    text = node.text()
    node.decompose(recursive=False)
    return text


def _institutions(texts: Iterable[str], people: Sequence[str]) -> tuple[str, ...]:
    known = set(map(_outer_words, people))
    pieces = (piece for text in texts for piece in _pieces(text[:20_000], people))
    found = (piece for piece in pieces if _may_be_a_place(piece) and _outer_words(piece) not in known)
    return tuple(dict.fromkeys(found))[:_MOST]


def _outer_words(name: str) -> frozenset[str]:
    """What stays of a name when the page adds an initial, or puts the surname first."""
    words = name.lower().split()
    return frozenset((*words[:1], *words[-1:]))


def _may_be_a_place(piece: str) -> bool:
    is_proper_name = piece != piece.lower() or has_chinese(piece)
    return 2 <= len(piece) <= _LONGEST and is_proper_name and not _REMARK.search(piece)


def _pieces(text: str, people: Sequence[str]) -> Iterator[str]:
    text = _WRAPPED.sub(" ", text.replace("\xa0", " "))
    for person in sorted(people, key=len, reverse=True):
        text = text.replace(person, "|")
    for piece in _DIVIDER.split(_MAILBOXES.sub("|", text)):
        line = one_line(without_addresses(piece[: _LONGEST * 2]))
        place = _IS_WITH.search(line)
        kept = _ASIDE.sub(lambda aside: "" if _REMARK.search(aside[0]) else aside[0], place[1] if place else line)
        yield _EDGES.sub("", kept)
