"""The counts that a notice states, and whether ours agree."""

import re
from collections.abc import Iterator
from datetime import date

from msgspec import Struct

from frontier_assets.filings.records import Series
from frontier_assets.text.meaning import canonical
from frontier_assets.text.plain import counted

_AS_OF = re.compile(r"截[至止到]+(?:(\d{4})年)?(\d\d?)月(?:(\d\d?)日)?")
_COUNT = re.compile(r"(\d(?<!\d\d)\d{0,8})(?:款|[个项](?=.{0,12}算法))")
_MEASURE_WORD = re.compile("[款个项](?<![\u3001-\u9fff，；：）].)")  # as after a figure, and not in 条款


class Total(Struct, frozen=True):
    series: Series
    count: int
    as_of: str | None  # None for what this notice adds, as opposed to all so far


class Held(Struct, frozen=True):
    """Our counts of one series, beside one total."""

    in_notice: int
    by_then: int  # filed by the total's day
    by_notice: int  # listed by the notice's day
    earlier: int = 0  # rows that come before the oldest list that we hold, by its numbering


def stated_totals(body: str, published: date) -> Iterator[Total]:
    if not _MEASURE_WORD.search(body):  # as in most notices
        return
    text = re.sub(r",(?<=\d,)(?=\d{3})", "", canonical(body))
    for sentence in filter(_COUNT.search, text.split("。")):
        as_of, cumulative = published.isoformat(), None
        for clause in re.split("[,;]", sentence):
            if day := _AS_OF.search(clause):
                year = day[1] or published.year - (int(day[2]) > published.month)
                as_of = f"{year}-{int(day[2]):02}-{int(day[3] or 31):02}"
            if not (count := _COUNT.search(clause)):
                continue
            if re.search("新增|本批|本次|此次", clause):
                cumulative = False
            elif re.search("累计|共|已有", clause):
                cumulative = "累计" in clause or "截" in sentence
            if cumulative is not None and (series := _series(clause, text)) and not clause.startswith("其中"):
                yield Total(series, int(count[1]), as_of if cumulative else None)


def disagreement(total: Total, held: Held) -> str | None:
    """History that was never fetched is no fault, so long as the numbering accounts for it."""
    stated = counted(total.count, total.series.noun)
    if total.as_of is None:
        # A year-end notice may attach every row so far.
        agrees = held.in_notice in {0, total.count} or held.in_notice == held.by_notice > total.count
        return None if agrees else f"it announces {stated}, but {held.in_notice:,} were read"
    if not held.by_notice or total.count - held.earlier in {held.by_then, held.by_notice}:
        return None
    before = f", after {held.earlier:,} in older lists that were not fetched" if held.earlier else ""
    return f"it counts {stated} in all, but the store holds {held.by_then:,}{before}"


def _series(clause: str, text: str) -> Series | None:
    if "算法" in clause and "款" not in clause:
        return Series.DEEP_SYNTHESIS if "深度合成" in text else Series.ALGORITHM
    if "生成式" not in text or ("备案" in clause) == ("登记" in clause):
        return None
    return Series.GENERATIVE_FILED if "备案" in clause else Series.GENERATIVE_REGISTERED
