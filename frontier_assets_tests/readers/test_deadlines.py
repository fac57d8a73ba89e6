import csv
import json
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from frontier_assets.readers.deadlines import find_deadline
from frontier_assets.text.numerals import in_chinese, read_number
from frontier_assets.workers import bounded

PUBLISHED = date(2026, 9, 17)


@pytest.mark.parametrize(
    "text",
    [
        "意见反馈截止时间为2026年10月17日。",
        "意见反馈截止日期为 **20 26 年 1 0 月 17 日**。",
        "意见反馈截止时间：２０２６年１０月１７日",
        "三、意见反馈截止时间\n2026年10月17日",
        "截止日期：2026-10-17 24:00",
        "[截至日期:2026/10/17]",
        "| 截止时间 | 2026.10.17 |",
        "请于2026年10月17日前将意见反馈给秘书处。",
        "如有意见或建议，请于2026年10月17日24:00前反馈秘书处。",
        "请于10月17日（星期六）下午5点前反馈意见。",
        "请于2026年10月17日17时30分之前将书面意见寄至我局。",
        "请于2026年10月18日0时前反馈意见。",
        "请于二〇二六年十月十七日前提出意见。",
        "现就《算法备案管理规定》征求意见，请于2026年10月17日前发送至邮箱。",
        "现公开征求意见。请于2026年10月17日前通过电子邮件发送至秘书处。",
        "公示时间：2026年9月17日—2026年10月17日",
        "公示时间：2026年9月17日-10月17日",
        "公示期为10月10日至17日。",
        "征求意见时间为2026年9月17日至2026年10月17日。",
        "征求意见时间：2026-09-17 ~ 2026-10-17",
        "本次征求意见自即日起至2026年10月17日止。",
        "现向社会公开征求意见，时间为2026年9月17日至10月17日。",
        "意见征集将于2026年10月17日截止。",
        "公众可在2026年10月17日前，通过以下途径和方式提出意见：",
        "意见反馈截止时间由2026年10月1日延长至2026年10月17日。",
        "意见反馈截止时间为2026年10月1日。\n补充通知：截止时间延长至10月17日。",
        "原定于2026年10月1日截止的意见反馈，现顺延至2026年10月17日。",
        "意见反馈截止时间为2026年10月7日。经研究，征求意见期限延长10天。",
        "请于本通知发布之日起30日内反馈意见。",
        "征求意见期限为三十日。",
        "公开征求意见，为期一个月。",
        "公示期为22个工作日，请于2026年10月17日前提出异议。",
        "报名截止时间为2026年9月30日。意见反馈截止时间为2026年10月17日。本办法自2027年1月1日起施行。",
        "各单位应当于2026年10月17日前将书面意见反馈我局。",
        "意见反馈截止时间为2026年10月17日。\n第九条 过渡期截止时间延长至2027年6月1日。",
        "请于2026年10月17日前将《意见反馈表》发送至邮箱。",
        "征集时间：[ 2026-09-17 00:00 ] 至 [ 2026-10-17 23:59 ]\n现向社会公开征求意见。",
        "意见反馈截止时间（北京时间）：2026年10月17。",
        "请最迟于二O二六年十月十七日反馈意见。",
        "备案名单公示时间：2026.09.17――10.17",
        "公示时间：2026年10月10-17日",
        "一、征求意见时间\n自2026年9月17日起至2026年10月17日止。",
        "征求意见时间由2026年9月17日至10月1日调整为2026年9月17日至10月17日。",
        "意见反馈截止时间为2026年10月1日。应各方要求，现延长至2026年10月17日。",
        "前次意见反馈截止时间为2025年3月31日。本次意见反馈截止时间为2026年10月17日。",
        "公众可以在2026年10月17日前，登录网站（a.example；b.example）提出意见。",
        "公示时间：2026年9月17日至2026年10月17日，共30天。",
        "意见反馈截止时间为2026年10月17日，本规定每年评估一次。",
        "2026年10月17日为意见反馈截止日。",
    ],
)
def test_wordings(text):
    assert find_deadline(text, PUBLISHED) == date(2026, 10, 17)


@pytest.mark.parametrize(
    "text",
    [
        "本办法自2026年10月17日起施行。",
        "经征求意见，本办法于2026年10月17日前施行。",
        "第十条 提供者于2026年10月17日前向主管部门反馈意见。",
        "提供者应当于每年3月31日前反馈意见。",
        "提供者应当自收到通知之日起30日内反馈意见。",
        "截至2026年10月17日，共收到意见300条。",
        "报名截止时间为2026年10月17日。",
        "申报截止日期延长至2026年10月17日。",
        "请于2026年10月17日前将报名表反馈至秘书处。",
        "根据《关于智能制造的指导意见》，请于2026年10月17日前报送材料。",
        "2025年3月1日至3月31日，我办向社会公开征求意见。",
        "2025年3月1日至3月31日，公开征求意见期间共收到意见300条。",
        "意见反馈截止时间为2026年2月30日。",
        "意见反馈截止时间为2026年 月 日。",
        "有关意见请反馈秘书处。\n全国网安标委秘书处\n2026年10月17日",
        "截止2026年8月31日，已有300款服务完成备案。",
        "现公开征求意见。数据统计截止时间为2026年6月30日。",
        "请于2026年10月17日参加征求意见座谈会。",
        "建议各地于2026年12月31日前建成平台。",
        "现公开征求意见。\n5.1 提供者应在2027年1月1日前建立用户反馈渠道。",
        "现征集标准应用案例。请于2026年10月17日前将附件反馈至秘书处。",
        "现招聘工作人员两名。\n截止日期：2026年10月17日",
    ],
)
def test_other_dates_are_not_deadlines(text):
    assert find_deadline(text, PUBLISHED) is None


def test_a_missing_year_comes_from_the_publication():
    assert find_deadline("请于1月15日前反馈意见。", date(2026, 12, 16)) == date(2027, 1, 15)
    assert find_deadline("请于1月15日前反馈意见。", None) is None


@pytest.mark.parametrize(
    ("days", "published", "deadline"),
    [
        (5, date(2026, 7, 16), date(2026, 7, 23)),
        (30, date(2025, 9, 15), date(2025, 10, 31)),  # eight days off, and two weekend days worked
        (5, date(2025, 12, 30), date(2026, 1, 7)),
        (3, date(2040, 9, 28), date(2040, 10, 8)),  # no schedule yet: 1 to 3 October are off by law
    ],
)
def test_working_days_are_chinas(days, published, deadline):
    assert find_deadline(f"公示期为{days}个工作日。", published) == deadline


@pytest.mark.parametrize(
    "text",
    ["現公開徵求意見。意見反饋截止時間為2026年10月17日。", "請於2026年10月17日前將意見反饋至本局。", "公示期為30天。"],
)
def test_traditional_characters(text):
    assert find_deadline(text, PUBLISHED) == date(2026, 10, 17)


@pytest.mark.parametrize(
    "article", ["第五条 名单应予公示，公示期为45日。", "第五条 名单按下列程序确定：\n（一）公示期为45日。"]
)
def test_a_period_in_a_rule_in_force_is_no_deadline(article):
    assert find_deadline(f"{article}\n第六条 本办法自2026年1月1日起施行。", PUBLISHED) is None
    assert find_deadline(f"{article}\n第六条 其他事项另行规定。", PUBLISHED) is None


@pytest.mark.parametrize(
    "text",
    [
        "公示期自2026年10月11日起7天。",
        "公示期为7天，自10月11日起。",
        "自2026年10月11日起公示，公示期为7日。",
        "公示从10月11日开始，为期一周。",
        "公示开始时间：2026年10月11日。公示期为7天。",
        "公示时间：2026年10月12日起5个工作日，至10月17日止。",
    ],
)
def test_a_period_runs_from_the_first_day_that_it_names(text):
    assert find_deadline(text, PUBLISHED) == date(2026, 10, 17)


@pytest.mark.parametrize("words", ["每年", "应当于2026年", "本办法", "公示10月1日起", "现"])
def test_repeated_words_do_not_pass_a_workers_limit(words):
    assert bounded(find_deadline)("意见" + words * (100_000 // len(words)), PUBLISHED) is None


@given(
    st.dates(date(2000, 1, 1), date(2099, 12, 31)),
    st.sampled_from(["意见反馈截止时间为{}。", "请于{}前反馈意见。", "公示时间：1999年1月1日至{}"]),
    st.sampled_from([str, in_chinese, "{:02}".format]),
    st.sampled_from(["", " ", "\u3000"]),
)
def test_any_date_in_any_spelling(day, wording, number, space):
    written = space.join(f"{day.year}年{number(day.month)}月{number(day.day)}日")
    assert find_deadline(f"本办法自2100年1月1日起施行。\n{wording.format(written)}", None) == day


@given(st.text("0123456789年月日至前时延长意见截止为期个十两，。\n", max_size=60))
def test_no_text_is_an_error(text):
    assert isinstance(find_deadline(text, PUBLISHED), date | None)


@given(st.integers(1, 9999))
def test_numerals_read_back(number):
    assert read_number(in_chinese(number)) == number


def test_real_notices(samples):
    folder = samples / "regulators"
    for expected in map(json.loads, (folder / "expected.jsonl").read_text("utf-8").splitlines()):
        if "deadline" in expected:
            page = LexborHTMLParser((folder / expected["file"]).read_bytes().decode(expected["encoding"], "replace"))
            found = find_deadline(page.text(), date.fromisoformat(expected["date"]))
            assert (found and found.isoformat()) == expected["deadline"], expected["file"]
    with (folder / "titles.tsv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["deadline_sentence"]]
    assert [str(find_deadline(row["deadline_sentence"], None)) for row in rows] == [row["deadline"] for row in rows]
