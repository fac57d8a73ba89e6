"""The names of rules: finding them in a text, and telling when two spellings are one name."""

import re
from functools import lru_cache

from frontier_assets.readers.provinces import PROVINCES
from frontier_assets.text.meaning import canonical
from frontier_assets.text.plain import one_line

QUOTED = re.compile("《((?:[^《》]|《[^《》]{1,120}》){2,160})》")
# The first element of a TC260 standard's name. It was changed in 2024 for drafts already under way.
SERIES = re.compile("^(?:信息|网络|数据)安全技术")

_NAMES_KEPT = 8192  # assembling rules asks about each name many times
_WRAPPED = re.compile("(?:印发|发布|公布|修[改订])[〈<《](.+)[〉>》]的(?:通知|公告|通告|决定)")
_STAGE_WORDS = (
    "(?:第?[一二三四再]次)?(?:公开)?(?:征求意见|送审|报批|审议|讨论|公示)稿|(?:修[订正改]案?)?草案|修订(?=[征送稿])稿?"
)
_STAGE = re.compile(f"[，,、 ]*(?:{_STAGE_WORDS})")
_AROUND = re.compile(
    r"^[\w、 ]+令\s*\(?第\s*\d+\s*号\)?[\s:：]*|"
    r"^(?:附件?\s*\d*[\s:：.．、-]*|\d{1,3}[.．、]\s*)|(?:\.(?:pdf|docx?|wps|ofd|zip))+$|\(\s*\)|\([^()]*号\)|-?标准文本(?=\.|$)",
    re.I,
)
_INCIDENTAL = re.compile(
    r"\([^()]*(?:试行|暂行|修[订正]|年|版)[^()]*\)|中华人民共和国|^网络安全标准实践指南|暂行|试行|[\W_]"
)
_GENERIC = re.compile("^国家|管理|[和与及]|(?:办法|规定|条例|(?<=..)(?:技术|基本|通用)?(?:要求|规范|规则|指南))$")
# These are known without 省 or 市. A name that opens with 台湾 is a national rule's, such as 台湾同胞投资保护法.
_PLACES = "|".join([*(one.short_name for one in PROVINCES.values() if one.english != "Taiwan"), "深圳", "广州"])
_PLACE = re.compile(
    rf"(?:中共|中国\()?({_PLACES}|\w{{2,3}}?(?=省|(?<![城上超集都])市(?![场政])|县(?![级域])|自治[州县]|新区|经济特区))"
)


def quoted_names(text: str) -> list[str]:
    return [name for found in QUOTED.findall(text) if (name := official_name(found))]


@lru_cache(_NAMES_KEPT)
def official_name(written: str) -> str:
    """Without 《》, 征求意见稿 or a file's ending. 关于印发〈X〉的通知 names X."""
    name = one_line(written).replace("（", "(").replace("）", ")")
    if wrapped := _WRAPPED.search(name):
        name = wrapped[1]
    name = _AROUND.sub("", _STAGE.sub("", name)).strip(" -_")
    return name.replace(" (", "(").replace("(", "（").replace(")", "）")


@lru_cache(_NAMES_KEPT)
def name_key(name: str) -> str:
    """Equal for the spellings of one name, with or without 暂行, 试行 or a year."""
    return SERIES.sub("安全技术", _INCIDENTAL.sub("", canonical(name))).casefold()


@lru_cache(_NAMES_KEPT)
def subject(key: str) -> str:
    """What a rule is about: 数据出境 for both 数据出境管理办法 and 数据出境规定."""
    return _GENERIC.sub("", key)


def abbreviates(short: str, long: str) -> bool:
    """工信部 is short for 工业和信息化部: it has its characters, in order."""
    rest = iter(long)
    return all(character in rest for character in short)


@lru_cache(_NAMES_KEPT)
def place_of(name: str) -> str:
    """The province or city that opens the name of a local rule or office. Empty for a national one."""
    found = _PLACE.match(canonical(name))
    return found[1] if found else ""
