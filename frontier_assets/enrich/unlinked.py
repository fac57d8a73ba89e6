"""Machine-made text, made fit for a mail: one bounded line in which no mail client finds a link."""

import re
import unicodedata

from frontier_assets.text.plain import one_line, shorten

_MARKDOWN_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()\s]*[:/][^()]*\)")
_ADDRESS = re.compile(
    r"""(?ix)
      [a-z]*:// \S* | (?:mailto|tel|sms|javascript):\S+ | www\.\S+
    | [\w.+-]+ @ [\w-]+ \. [a-z]\S*
    | [\w.-]+ \. [a-z]{2,} / \S*
    | \d+(?:\.\d+){3} [:/] \S+"""
)
# "Z.ai" and "llama.cpp" are names worth keeping, yet clients would link them.
_DOT_IN_HOST = re.compile(r"(?<=\w)\.(?=[^\W\d_]{2})")


def unlinked(text: str, length: int) -> str:
    visible = "".join(letter for letter in one_line(text[: length * 4]) if unicodedata.category(letter) != "Cf")
    return shorten(_DOT_IN_HOST.sub("[.]", without_addresses(visible)), length)


def without_addresses(text: str) -> str:
    return _ADDRESS.sub(" ", _MARKDOWN_LINK.sub(r"\1", text))
