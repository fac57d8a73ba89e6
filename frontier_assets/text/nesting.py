"""How deep HTML nests. A parser's work grows with the square of the depth, so this is asked before parsing."""

import re
from collections import Counter

_TAG = re.compile(r"<(/?)([a-z]\w{0,20})", re.ASCII)
_VOID = {"br", "hr", "img", "input", "meta", "link", "col", "wbr", "source"}
_NEED_NO_END = _VOID | {"p", "li", "dd", "dt", "td", "th", "tr", "option"}


def is_deeper_than(deepest: int, html: str) -> bool:
    depth, unclosed = 0, Counter[str]()
    for closing, name in _TAG.findall(html.lower()):
        if name not in _NEED_NO_END and (not closing or unclosed[name]):
            step = -1 if closing else 1
            unclosed[name] += step
            if (depth := depth + step) > deepest:
                return True
    return False
