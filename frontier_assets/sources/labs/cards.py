"""Reads model cards and release notes, which are Markdown with HTML and a YAML header mixed in."""

import html
import re

from frontier_assets.text.plain import shorten

_HEADER = re.compile(r"\A\s*---\r?\n.*?\n---[ \t]*(?:\r?\n|\Z)", re.S)
_DECORATION = re.compile(r"<!--.*?-->|!\[[^\[\]]*]\([^()]*\)|</?[A-Za-z][^<>]*>", re.S)
_LINK = re.compile(r"\[([^\[\]]*)]\([^()]*\)")
_SUMMARY_CHARACTERS = 200


def card_text(card: str) -> str:
    """What the card says: its words and its licence, without badges, tags and spacing."""
    header = _HEADER.match(card)
    licence = re.findall(r"(?m)^license(?:_name)?:.*", header[0]) if header else []
    body = _DECORATION.sub(" ", card[header.end() if header else 0 :])
    lines = (" ".join(line.split()) for line in [*licence, "", *body.splitlines()])
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def _prose(markdown: str) -> str:
    return html.unescape(re.sub(r"[*`]|^[#>\s-]+", "", _LINK.sub(r"\1", markdown)))


def first_sentences(text: str) -> str:
    """The opening of the first paragraph that is prose, and not a heading, a table or a list of links."""
    paragraphs = (_prose(block) for block in re.sub(r"(?m)^(?:#|(?:\d+\.|[-*]) \[.*\)$).*", "", text).split("\n\n"))
    prose = (block for block in paragraphs if len(block) >= 40 and "|" not in block and "license:" not in block)
    return shorten(next(prose, ""), _SUMMARY_CHARACTERS)


def what_changed(old: str, new: str) -> str:
    for label, text, other in (("Now says", new, old), ("No longer says", old, new)):
        kept = set(other.splitlines())
        if lines := [_prose(line) for line in text.splitlines() if line and line not in kept]:
            return shorten(f"{label}: {' '.join(lines)}", _SUMMARY_CHARACTERS)
    return ""
