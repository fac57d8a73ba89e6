"""One form for texts that differ only in how they were typed. This is what gets hashed and compared."""

import re
import unicodedata
from functools import cache

from opencc import OpenCC

_INVISIBLE = r"\x00-\x1f\x7f-\x9f\xad\u034f\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff"
# Width and look-alike forms only. NFKC throughout would turn 10²⁵ into 1025 and ① into 1.
_FORMS = [*range(0xF900, 0xFB00), *range(0xFE50, 0xFE6C), *range(0xFF01, 0xFFEF)]
# Fonts draw a radical and its character with one glyph. Unicode decomposes the Kangxi radicals, but not the supplement.
_RADICALS = {chr(code): unicodedata.normalize("NFKC", chr(code)) for code in [0x2E9F, *range(0x2EF3, 0x2FD6)]}
_RADICALS = {radical: character for radical, character in _RADICALS.items() if radical != character}
_SUPPLEMENT = (
    "⺁厂⺇几⺌小⺎兀⺏尣⺐尢⺒巳⺓幺⺔彑⺖忄⺘扌⺙攵⺛旡⺜日⺝月⺞歺⺠民⺡氵⺢氺⺣灬⺤爫⺦丬⺧牛⺨犭⺩王⺪疋⺫目⺬示⺭礻⺮竹⺯糹⺰纟⺱罓⺲罒"
    "⺶羊⺹耂⺺肀⺻聿⺼肉⺽臼⺾艹⺿艹⻀艹⻁虎⻂衤⻃覀⻄西⻅见⻆角⻈讠⻉贝⻊足⻋车⻌辶⻍辶⻎辶⻏阝⻐钅⻑長⻒镸⻓长⻔门⻖阝⻗雨⻘青⻙韦⻚页"
    "⻛风⻜飞⻝食⻟飠⻠饣⻡首⻢马⻣骨⻤鬼⻥鱼⻦鸟⻧卤⻨麦⻩黄⻪黾⻫斉⻬齐⻭歯⻮齿⻯竜⻰龙⻱龜⻲亀⼾户"
)
_RADICALS.update(zip(_SUPPLEMENT[::2], _SUPPLEMENT[1::2], strict=True))
_RADICAL = re.compile("[\u2e80-\u2fd5]")
_PLAIN = _RADICALS | {chr(code): unicodedata.normalize("NFKC", chr(code)) for code in _FORMS}
_PLAIN.update(zip("“”‘’・―", "\"\"''·—", strict=True))
_VARIANT = re.compile(f"[{_INVISIBLE}{re.escape(''.join(_PLAIN))}]")
_COMMONEST = "，；：（）"


def canonical(text: str) -> str:
    """The text without spacing, line breaks, invisible characters or character width."""
    text = "".join(text.split())
    for mark in _COMMONEST:  # several times faster than leaving them to the pattern
        text = text.replace(mark, _PLAIN[mark])
    return _VARIANT.sub(lambda found: _PLAIN.get(found[0], ""), text)


def without_radicals(text: str) -> str:
    """The text with each radical replaced by the character that it looks like, so that keywords and search find it."""
    return _RADICAL.sub(lambda found: _RADICALS.get(found[0], found[0]), text)


def simplified(text: str) -> str:
    """The text in simplified characters, for matching words. It is never stored or compared."""
    return str(_converter().convert(text.replace("\0", "").encode(errors="replace").decode()))


@cache
def _converter() -> OpenCC:
    return OpenCC("t2s")
