"""Makes the TeX in arXiv's titles, names and abstracts readable.

They are prose with scraps of TeX, in which % and $ often mean what they say, so only the scraps are converted.
"""

import logging
import re
import unicodedata
from functools import lru_cache
from itertools import accumulate
from typing import Any

from pylatexenc.latex2text import LatexNodes2Text

from frontier_assets.text.numerals import LOWERED, RAISED

_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_SCRAP = re.compile(
    rf"""(?x) (?=[h\\${{]) (?:
      (?P<address>https?://[^\s{{}}$]+)
    | \\(?:url|href)\{{(?P<link>[^{{}}]*)\}} (?P<label>{_GROUP})?
    | \$\$[^$]+\$\$ | \$(?:\\.|[^\s$\\])(?:\\.|[^$\\]){{0,300}}(?<!\s)\$(?!\d) | \$\s?(?:\\[^$]{{1,80}}|[<>~])\$
    | \\\(.{{1,300}}?\\\)
    | \\(?:['"`^~=.]|[cvuHkr]\s)(?:\\[ij]\b\s?|[A-Za-z])
    | \\(?:[oOlL]|ss|aa|AA|ae|i)\s(?=[a-z])
    | \\(?:[A-Za-z]+|.)(?:{_GROUP})*
    | (?={{\\|{{[\w-]+}}){_GROUP} )"""
)
_SCRIPT = re.compile(r"([_^])(?:\{([\d+-]+)\}|(\d))")
_DEEPEST = 6  # of braces; the converter's work multiplies with each level
_SHIFTS = {"^": RAISED, "_": LOWERED}
_FONT = re.compile(
    r"""(?x) \\(?: text(?:bf|it|tt|sc|sf|rm)? | math[a-z]+ | emph | operatorname | boldsymbol | bm | mbox )(?=\{)
    | \\(?: em | bf | it | rm | tt | sc | sf | xspace )\b\s?"""
)


class _Converter(LatexNodes2Text):  # type: ignore[misc]
    """Keeps an author's own macro, such as \\ours, as a word. It would otherwise vanish."""

    def macro_node_to_text(self, node: Any) -> Any:
        if self.latex_context.get_macro_spec(node.macroname) is None and node.macroname.isalpha():
            return node.macroname + node.macro_post_space
        return super().macro_node_to_text(node)


_CONVERTER = _Converter(strict_latex_spaces={"between-latex-constructs": True})
logging.getLogger("pylatexenc").setLevel(logging.ERROR)


def readable(tex: str) -> str:
    """One line of plain text."""
    text = " ".join(tex.split())
    if "\\" in text or "$" in text or "{" in text:
        # Some records come with every backslash doubled.
        text = re.sub(r"""\\\\(?=[\w'"`^~])""", r"\\", text)
        text = unicodedata.normalize("NFC", " ".join(_SCRAP.sub(_replace, text).split()))
    return text.replace("``", '"').replace("''", '"') if "``" in text else text


def _replace(scrap: re.Match[str]) -> str:
    if address := scrap["address"] or scrap["link"]:
        address, label = address.replace("\\", ""), readable((scrap["label"] or "")[1:-1])
        return f"{label}: {address}" if label and label not in address else address
    return _convert(scrap[0])


@lru_cache(maxsize=4096)
def _convert(scrap: str) -> str:
    tex = _SCRIPT.sub(lambda script: (script[2] or script[3]).translate(_SHIFTS[script[1]]), scrap)
    if tex.startswith("\\footnote{"):
        return f" ({readable(scrap.partition('{')[2][:-1])})"
    tex = re.sub(r"(?<!\\)[%&#]", r"\\\g<0>", _FONT.sub("", tex))
    if not re.search(r"\\(?![%&#_])", tex):
        return re.sub(r"[\\${}]", "", tex)
    if max(accumulate((mark == "{") - (mark == "}") for mark in tex)) > _DEEPEST:
        return scrap
    try:
        text = str(_CONVERTER.latex_to_text(tex))
    except Exception:  # pylatexenc fails in many ways on a macro that lacks its arguments
        return scrap
    return scrap if "%s" in text else text.replace("^∘", "°").replace("<cit.>", "")
