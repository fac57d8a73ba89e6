"""Source text and links, written so that Markdown shows them and does not obey them."""

import re
from urllib.parse import quote

from frontier_assets.text.plain import one_line

_SYNTAX = re.compile(r"[\\`*\[\]<>|~$]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|^[-+#=]")
_LIST_NUMBER = re.compile(r"^(\d+)([.)] )")


def escaped(text: str) -> str:
    return _LIST_NUMBER.sub(r"\1\\\2", _SYNTAX.sub(r"\\\g<0>", one_line(text)))


def linked(text: str, url: str | None) -> str:
    if not url:
        return escaped(text)
    target = re.sub(r"[\s()<>\\\"`]", lambda character: quote(character[0]), url)
    return f"[{escaped(text)}]({target})"
