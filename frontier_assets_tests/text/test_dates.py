from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from frontier_assets.model import BEIJING
from frontier_assets.text.dates import parse_date


@pytest.mark.parametrize(
    "text",
    [
        "Tue, 22 Sep 2026 06:30:00 GMT",
        "Tue, 22 Sep 2026 14:30:00 +0800",
        "Tue, 22 Sep 2026 14:30:00 +08:00",
        "Tue, 22 Sep 2026 14:30:00 GMT+8",
        "Tue, 22 Sep 2026 14:30:00 CST",
        "Tue, 22 Sep 2026 15:30:00+0900",
        "22 Sept 26 02:30 EDT",
        "Tue Sep 22 14:30:00 CST 2026",
        "Tue Sep 22 2026 14:30:00 GMT+0800 (中国标准时间)",
        "September 22nd, 2026 at 2:30 p.m.",
        "Tue, 09/22/2026 - 14:30",
        "2026-09-22T06:30:00.000Z",
        "2026-09-22T14:30",
        "2026-09-22 06:30:00 +0000 UTC",
        "2026-9-22T6:30:00Z",
        "2026/9/22 14:30:00",
        "2026年9月22日 14:30",
        "２０２６年９月２２日 下午2：30",
        "二〇二六年九月二十二日 14时30分",
        "周二, 22 9月 2026 14:30:00 +0800",
        "星期二, 22 九月 2026 14:30:00 +0800",
        "mar, 22 set 2026 08:30:00 +0200",
        "Ter, 22 Set 2026 03:30:00 -0300",
        "martes, 22 de septiembre de 2026 08:30 CEST",
        "Di, 22. September 2026 08:30 MESZ",
        "Вт, 22 сен 2026 09:30:00 +0300",
        "22.09.2026 14:30",
        "1790058600",
        "Tue, 22 09 2026 14:30:00 +0800",
        "Tue, 22 Sep 2026 15:30:00 0900",
        "22 Sep 2026 02:30 America/New_York",
    ],
)
def test_one_moment_in_many_spellings(text):
    assert parse_date(text, BEIJING) == datetime(2026, 9, 22, 6, 30, tzinfo=UTC)


@pytest.mark.parametrize(("name", "month"), [("févr.", 2), ("März", 3), ("juin", 6), ("juil.", 7), ("paź", 10)])
def test_month_names_of_other_languages(name, month):
    assert parse_date(f"1 {name} 2026") == datetime(2026, month, 1, tzinfo=UTC)


@pytest.mark.parametrize("text", ["2026年9月22日 15时", "2026年9月22日下午3点", "Sep 22, 2026 3pm"])
def test_an_hour_with_no_minutes(text):
    assert parse_date(text) == datetime(2026, 9, 22, 15, tzinfo=UTC)


def test_cst_is_americas_for_an_american_source():
    assert parse_date("5 Jan 2026 12:00 CST", ZoneInfo("America/Chicago")).hour == 18


@pytest.mark.parametrize(
    "text", [None, "", "yesterday", "01/02/2026", "2026-02-30", "1 Jan 2026 25:61", "0001-01-01T00:00:00Z", "2026"]
)
def test_an_unreadable_or_ambiguous_date_is_none(text):
    assert parse_date(text) is None


@given(st.lists(st.sampled_from([*"0159 :-+/.T年月日十", "2026", "Sep", "GMT", "pm", "٣", "²"])).map("".join))
def test_any_text_gives_a_moment_in_utc_or_none(text):
    moment = parse_date(text, BEIJING)
    assert moment is None or moment.tzinfo is UTC
