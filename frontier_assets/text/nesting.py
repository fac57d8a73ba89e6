"""Detects HTML that would take quadratic time to parse, so that it is turned away before a time limit is hit."""

import re
from collections import Counter, defaultdict

_TAG = re.compile(r"<(/?)([a-z]\w{0,20})([^<>]{0,100})", re.ASCII)
_VOID = {"br", "hr", "img", "input", "meta", "link", "col", "wbr", "source"}
_NEED_NO_END = _VOID | {"p", "li", "dd", "dt", "td", "th", "tr", "option"}
# Left unclosed, each is opened again in every later paragraph.
_FORMATTING = {"b", "big", "code", "em", "font", "i", "s", "small", "strike", "strong", "tt", "u"}
_MOST_REOPENED = 500_000
_ATTRIBUTE = r"""[\s/]*+[^\s<>=/"']++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s<>]*+))?+"""
_CROWDED_TAG = re.compile(rf"<[a-zA-Z]\w*+(?=\s[^<>]{{1000}})(?:{_ATTRIBUTE}){{5000}}")


def is_tangled(html: str, deepest: int) -> bool:
    """Whether it nests deeper than `deepest`, leaves much formatting open, or has thousands of attributes on a tag."""
    is_crowded = len(html) > 50_000 and bool(_CROWDED_TAG.search(html))
    return is_crowded or (html.count("<") > deepest and _nests_badly(html, deepest))


def _nests_badly(html: str, deepest: int) -> bool:
    depth, reopened, previous = 0, 0, ""
    unclosed: defaultdict[str, list[str]] = defaultdict(list)
    formatting = Counter[tuple[str, str]]()
    for closing, name, attributes in _TAG.findall(html.lower()):
        if name in _NEED_NO_END:
            reopened += len(formatting)
            # An item ends the one before it only if that is of its own kind.
            depth += not closing and name == "li" and previous in {"dd", "dt"}
        elif not closing:
            depth += 1
            unclosed[name].append(attributes)
            if name in _FORMATTING:
                formatting[name, attributes] += 1
        elif unclosed[name]:
            depth -= 1
            if (opened := (name, unclosed[name].pop())) in formatting:
                formatting[opened] -= 1
                if not formatting[opened]:
                    del formatting[opened]
        if depth > deepest or reopened > _MOST_REOPENED:
            return True
        previous = "" if closing else name
    return False
