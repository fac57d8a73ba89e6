"""Dates as publishers write them. One that is unreadable or ambiguous is None, never a guess.

General parsers guess at 01/02/2026, take CST for America's, and are far slower on the thousands of dates in a poll.
"""

import re
import unicodedata
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from frontier_assets.text.numerals import read_number

# How each month's name begins in English, French, German, Spanish, Portuguese, Italian, Dutch, the Nordic
# languages, Polish, Turkish, Indonesian and Russian, without accents.
_MONTH_NAMES = (
    "jan ene gen sty oca янв",
    "feb fev lut sub фев",
    "mar maa maer mrt mrz мар",
    "apr avr abr kwi nis апр",
    "may mai mag mei maj мая маи",
    "jun juin giu cze haz июн",
    "jul juil lug lip tem июл",
    "aug aou ago sie agu авг",
    "sep set wrz eyl сен",
    "oct okt out ott paz eki окт",
    "nov lis kas ноя",
    "dec dez dic des gru ara дек",
)
_MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_ZONE_NAMES = {
    -10: "hst",
    -9: "akst",
    -8: "pst akdt",
    -7: "pdt mst",
    -6: "mdt",
    -5: "est cdt",
    -4: "edt",
    -3: "brt adt",
    0: "z ut utc gmt wet",
    1: "cet met mez bst west",
    2: "cest mest mesz eet sast",
    3: "eest msk",
    5.5: "ist",
    7: "ict wib",
    8: "hkt sgt awst bjt 北京时间",
    9: "jst kst",
    9.5: "acst",
    10: "aest",
    11: "aedt",
    12: "nzst",
    13: "nzdt",
}
_ZONES = {name: timezone(timedelta(hours=hours)) for hours, names in _ZONE_NAMES.items() for name in names.split()}
_CHINA, _US_CENTRAL = _ZONES["bjt"], timezone(timedelta(hours=-6))  # both are called CST

_LONGEST = 100
_YEARS = range(1971, 2200)  # 1 January 1970 and year 1 are how programs write "no date"
_TIME = re.compile(
    r"(?<![\d+])(?P<hour>\d\d?)(?:[:时時点h](?P<minute>\d\d)|[时時点]|(?= ?[ap]\.?m\b))"
    r"(?:[:分](?P<second>\d\d)(?:[.,]\d+)?)?[分秒]? ?(?P<half>[ap]\.?m\b\.?)? ?"
    # An offset that has lost its plus sign still starts with 0, as no year does.
    r"(?:(?:gmt|utc?)? ?(?P<sign>[-+]|(?<= )(?=0\d:?[03]0$))(?P<hours>\d\d?):?(?P<minutes>\d\d)?(?!\d))?"
)
_NAME = r"(?P<month>[^\W\d]{3,})\.?"
_DAY = r"(?<!\d)(?P<day>\d\d?)(?:st|nd|rd|th|er)?"
_DATES = [
    re.compile(pattern)
    for pattern in (
        rf"{_DAY}[-./ ]*(?:de |of )?{_NAME}[-,/ ]*(?:de )?(?P<year>\d{{4}}|\d\d)(?!\d)",
        r"(?<!\d)(?P<year>\d{4}) ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?(?P<day>\d\d?)(?!\d)",
        rf"{_NAME} ?{_DAY}[, ]+(?:[a-z]+ +)?(?P<year>\d{{4}})(?!\d)",
        rf"{_DAY} (?P<month>\d\d?) ?月,? (?P<year>\d{{4}})",
        rf"^[^\W\d]+, {_DAY} (?P<month>\d\d?) (?P<year>\d{{4}})",
        rf"(?<!\d)(?P<year>\d{{4}})[-/ ]{_NAME}[-/ ]{_DAY}",
        rf"{_DAY}\.(?P<month>\d\d?)\.(?P<year>\d{{4}})",
        r"(?<!\d)(?P<day>1[3-9]|[23]\d)[-/](?P<month>\d\d?)[-/](?P<year>\d{4})",
        r"(?<!\d)(?P<month>\d\d?)[-/](?P<day>1[3-9]|[23]\d|(?P=month))[-/](?P<year>\d{4})",
    )
]
_CHINESE_NUMBER = re.compile("[〇○零一二三四五六七八九十]+(?=[年月日])")
_ACCENTS = re.compile("[\u0300-\u036f]")
_ZONE_ID = re.compile("[a-z]+/[a-z_]+")
_known_zone_ids = cache(available_timezones)
_WORD = re.compile("[a-z]+|北京时间")
_AFTERNOON = re.compile("下午|晚上|午後|오후")
_MORNING = re.compile("上午|凌晨|午前|오전")


def parse_date(text: str | None, zone: tzinfo = UTC) -> datetime | None:
    """The moment in UTC. `zone` is for a date that names none; CST is China's unless `zone` is in the Americas."""
    text = (text or "").strip()
    if not text or len(text) > _LONGEST:
        return None
    try:
        moment = _machine_written(text) or _written(_folded(text), zone)
        if moment is None or moment.year not in _YEARS:
            return None
        return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)
    except (ValueError, OverflowError):
        return None


def _machine_written(text: str) -> datetime | None:
    if text.isdecimal() and len(text) in {10, 13}:
        return datetime.fromtimestamp(int(text[:10]), UTC)
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return None


def _folded(text: str) -> str:
    """Lower case, with no accents, wide characters or Chinese numerals."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
        text = _CHINESE_NUMBER.sub(lambda number: str(read_number(number[0])), text)
    return " ".join(text.lower().split())


def _written(text: str, zone: tzinfo) -> datetime | None:
    clock = _TIME.search(text)
    rest = f"{text[: clock.start()]} {text[clock.end() :]}" if clock else text
    for pattern in _DATES:
        if (date := pattern.search(rest)) and (month := _month(date["month"])):
            year = int(date["year"])
            if len(date["year"]) == 2:
                year += 2000 if year < 70 else 1900
            day = datetime(year, month, int(date["day"]), tzinfo=_zone(clock, text, zone))
            return day + _time_of_day(clock, text) if clock else day
    return None


def _month(name: str) -> int | None:
    return int(name) if name.isdecimal() else _MONTHS.get(name[:4]) or _MONTHS.get(name[:3])


def _time_of_day(clock: re.Match[str], text: str) -> timedelta:
    hour, minute, second = int(clock["hour"]), int(clock["minute"] or 0), int(clock["second"] or 0)
    if hour > 24 or minute > 59 or second > 60:
        raise ValueError("no such time")
    half = clock["half"] or ""
    if hour < 12 and (half.startswith("p") or _AFTERNOON.search(text)):
        hour += 12
    elif hour == 12 and (half.startswith("a") or _MORNING.search(text)):
        hour = 0
    return timedelta(hours=hour, minutes=minute, seconds=second)


def _zone(clock: re.Match[str] | None, text: str, default: tzinfo) -> tzinfo:
    if clock and clock["hours"]:
        offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
        return timezone(-offset if clock["sign"] == "-" else offset)
    if (place := _ZONE_ID.search(text)) and (name := place[0].title()) in _known_zone_ids():
        return ZoneInfo(name)
    for word in reversed(_WORD.findall(text)):
        if word == "cst":
            return _US_CENTRAL if datetime(2000, 1, 1, tzinfo=default).strftime("%z").startswith("-") else _CHINA
        if word in _ZONES:
            return _ZONES[word]
    return default
