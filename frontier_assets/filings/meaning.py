"""What a row does not spell out: its province, its kind of algorithm, and the lab behind its company."""

import re
from collections import defaultdict
from collections.abc import Mapping

from frontier_assets.model import sha256
from frontier_assets.readers.filing_numbers import ALGORITHM_NUMBER, GENERATIVE_NUMBER
from frontier_assets.readers.provinces import PROVINCES
from frontier_assets.settings.research import Lab
from frontier_assets.text.meaning import canonical

# "Shanxi" in a number may be 山西 or 陕西, so it names neither.
_BY_PINYIN = {english.lower(): chinese for chinese, english in PROVINCES.values() if english != "Shanxi"}
_BY_PINYIN |= {"neimenggu": "内蒙古自治区", "xizang": "西藏自治区", "zhongyangqiye": "国资委"}
_KINDS = {
    "01": ("生成合成类", "generation"),
    "02": ("个性化推送类", "personalised push"),
    "03": ("排序精选类", "ranking"),
    "04": ("信息检索类", "retrieval"),
    "05": ("内容过滤类", "filtering"),
    "06": ("调度决策类", "dispatch"),
}
ENGLISH = dict([*PROVINCES.values(), *_KINDS.values()])
ENGLISH |= {"国资委": "central enterprises", "检索过滤类": "retrieval and filtering"}

_LEGAL_FORM = re.compile("(?:股份)?有限(?:责任)?公司$")


def province_of(number: str, printed: str) -> str | None:
    """In one spelling, so that 北京 and 北京市 count together."""
    if printed:
        return next((name for name, _ in PROVINCES.values() if len(printed) > 1 and name.startswith(printed)), printed)
    if found := ALGORITHM_NUMBER.fullmatch(number):
        return PROVINCES.get(found["district"][:2], (None,))[0]
    found = GENERATIVE_NUMBER.fullmatch(number)
    return _BY_PINYIN.get(found["place"].lower()) if found else None


def kind_of(number: str) -> str | None:
    found = ALGORITHM_NUMBER.fullmatch(number)
    return _KINDS.get(found["kind"], (None,))[0] if found else None


class Companies:
    """The roster's legal names. Only a whole name counts, for strangers often share a lab's brand."""

    def __init__(self, roster: Mapping[str, Lab]) -> None:
        claims = defaultdict(set)
        for name, lab in roster.items():
            for company in lab.companies:
                claims[_legal_name(company)].add(name)
        self._labs = {company: labs.pop() for company, labs in sorted(claims.items()) if company and len(labs) == 1}
        self.digest = sha256(repr(self._labs))

    def lab_of(self, company: str) -> str | None:
        return self._labs.get(_legal_name(company))


def _legal_name(company: str) -> str:
    """The same after a limited company becomes a joint-stock one, whatever its brackets."""
    return _LEGAL_FORM.sub("", canonical(company)).casefold()
