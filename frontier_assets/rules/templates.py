"""Tells a site's template from its notices by what changes on all of a board's pages at once."""

import re
from collections.abc import Sequence
from dataclasses import replace

from frontier_assets.text.chrome import is_surely_notice_text
from frontier_assets.text.meaning import canonical
from frontier_assets.text.parts import Content

_FEWEST_PAGES = 3
_ASIDE = re.compile(r"(?![\d(]|.{1,3}、).{1,60}")  # short, and not numbered
_DIGITS = re.compile(r"\d+")


def template_lines(pages: Sequence[tuple[Content, Content]]) -> set[str]:
    """The shapes of the lines that came or went on every page, each given before and after. Never a clause."""
    if len(pages) < _FEWEST_PAGES:
        return set()
    return set.intersection(*(_changed_shapes(old, new) for old, new in pages))


def without(shapes: set[str], content: Content) -> Content:
    if not shapes:
        return content
    return replace(content, body="\n".join(line for line in content.body.split("\n") if _shape(line) not in shapes))


def _changed_shapes(old: Content, new: Content) -> set[str]:
    changed = set(map(canonical, old.body.split("\n"))) ^ set(map(canonical, new.body.split("\n")))
    return {_shape(line) for line in changed if _ASIDE.fullmatch(line) and not is_surely_notice_text(line)}


def _shape(line: str) -> str:
    """Each page has its own count."""
    return _DIGITS.sub("0", canonical(line))
