import json
import random
from datetime import datetime
from types import SimpleNamespace

import pytest

from frontier_assets.docket.content import Content, File
from frontier_assets.model import BEIJING
from frontier_assets.rulebook.assemble import assemble
from frontier_assets.rulebook.facts import articles_of, facts_of
from frontier_assets_tests.readers.documents.files import RULE

TEXT = [line for line in RULE if "施行" not in line]
STANDARD = "网络安全技术 示范模型安全要求"


def notice(day, title, *lines, files=None):
    attached = tuple(File(name=name, url="", text=text) for name, text in (files or {}).items())
    content, when = Content(title=title, body="\n".join(lines), files=attached), datetime.fromisoformat(day)
    dates = dict.fromkeys(("published_at", "first_seen"), when.replace(tzinfo=BEIJING))
    return SimpleNamespace(id=0, title=title, content=content.text, details=json.dumps(content.details), **dates)


def draft(day, name, office="", again=""):
    return notice(day, f"{office}关于《{name}（征求意见稿）》{again}公开征求意见的通知", *TEXT)


def final(day, name, last="", head=()):
    return notice(day, name, *head, *TEXT, f"第九条 本办法自{day[:4]}年12月1日起施行。{last}")


def rules(*notices):
    for number, one in enumerate(notices):
        one.id = number
    facts = [fact for one in notices for fact in facts_of(one)]
    return assemble(facts, lambda wanted: {fact: articles_of(notices[fact.item_id], fact.part) for fact in wanted})


def shape(*notices):
    return [(rule.names[0], *(fact.role for fact in rule.facts)) for rule in rules(*notices)]


def test_a_long_history_is_the_same_in_any_order():
    name, renamed = "示范模型服务管理办法", "示范模型服务监督办法"
    notices = [
        final("2017-03-01", name),
        draft("2021-01-05", "示范模型生成服务管理办法"),
        draft("2022-01-05", name, again="再次"),
        notice("2022-01-06", f"专家解读｜《{name}（征求意见稿）》的三个亮点", "意义重大。"),
        notice("2022-03-01", "网信部门依法查处一批应用", f"上述应用违反了《{name}》。"),
        final("2022-06-01", name, f"2017年3月1日公布的《{name}》同时废止。"),
        notice("2022-06-01", f"三部门联合公布《{name}》", "近日，三部门公布了这部办法。"),
        notice("2024-02-01", f"关于修改《{name}》的决定", f"一、将名称修改为：“{renamed}”。"),
        notice("2025-02-01", "关于第一批备案信息的公告", f"按照《{renamed}》要求，现予公告。"),
    ]
    for seed in range(10):
        assert shape(*random.Random(seed).sample(notices, len(notices))) == [
            (name, "final", "enforcement", "repeal"),
            (renamed, "draft", "draft", "reading", "final", "news", "amendment", "citation"),
        ]


@pytest.mark.parametrize(
    "later",
    [
        final("2026-06-01", "上海市示范模型服务管理办法"),
        notice("2026-06-01", "杭州市数据局关于印发《示范模型服务管理办法》的通知", *TEXT),
        notice("2026-06-01", "自然资源部关于印发《自然资源示范模型服务管理办法》的通知", *TEXT),
        draft("2026-06-01", "示范模型服务评估管理办法"),
    ],
)
def test_a_local_or_sister_rule_on_the_same_template_stays_apart(later):
    assert len(rules(draft("2026-01-05", "示范模型服务管理办法", "工业和信息化部"), later)) == 2


@pytest.mark.parametrize(
    ("lines", "files"),
    [
        ([f"1. GB/T 90001-2026 {STANDARD}，2026年11月1日实施；", "2. GB/T 90002-2026 示范库房要求"], None),
        (["GB/T 90002-2026 示范库房要求", f"GB/T 90001-2026 {STANDARD}", "以上将于2026年11月1日起实施。"], None),
        (
            [
                f"1 | GB/T 90001—2026 | {STANDARD} | GB/T 80001-2015 | 2026-11-01",
                "2 | GB/T 90002—2026 | 数据安全技术 示范库房要求 | | 2027-01-01",
            ],
            None,
        ),
        (
            ["详见附件。"],
            {
                "清单.xlsx": f"1 | {STANDARD} | GB/T 90001-2026 | 2026/11/1\n"
                "2 | 数据安全技术 示范库房要求 | GB/T 90002-2026 | 2027/1/1"
            },
        ),
        (
            ["详见附件。"],
            {
                "清单.pdf": "1 GB/T 90001-2026 网络安全技术 示范模型\n安全要求 2026-11-01\n"
                "2 GB/T 90002-2026 数据安全技术 示范库房要求 2027-01-01"
            },
        ),
        (
            [f"GB/T 90001-2026《{STANDARD}》、GB/T 90002-2026《数据安全技术 示范库房要求》将于2026年11月1日起实施。"],
            None,
        ),
        (
            [
                f"《{STANDARD}》（GB/T 90001-2026）和"
                "《数据安全技术 示范库房要求》（GB/T 90002-2026）自2026年11月1日起正式实施。"
            ],
            None,
        ),
    ],
)
def test_a_draft_standard_joins_the_list_that_approves_it(lines, files):
    ours, other = rules(
        notice("2025-05-01", "关于国家标准《信息安全技术 示范模型安全要求》征求意见稿征求意见的通知", "请反馈意见。"),
        notice("2026-04-30", "2项网络安全国家标准获批发布", *lines, files=files),
    )
    assert (ours.names[0], ours.number, str(ours.effective_on)) == (STANDARD, "GB/T 90001-2026", "2026-11-01")
    assert (len(ours.facts), other.number) == (2, "GB/T 90002-2026")


def test_a_decision_amends_repeals_and_keeps_by_its_headings():
    names = [f"{word}管理办法" for word in ("档案", "库房", "借阅", "印章", "车辆")]
    decision = notice(
        "2026-05-01",
        "关于修改和废止部分规章的决定",
        "根据《车辆管理办法》，决定如下。",
        "一、对下列规章予以修改",
        "（一）将《档案管理办法》第三条修改为：“《印章管理办法》同时废止。”",
        "二、对下列规章予以废止",
        "（一）《库房管理办法》（2020年1月1日公布）",
        "2 | 借阅管理办法 | 第4号",
        "三、下列规章继续有效",
        "（一）《印章管理办法》",
    )
    found = {name: roles[1:] for name, *roles in shape(*(final("2020-01-01", name) for name in names), decision)}
    assert [found[name] for name in names] == [["amendment"], ["repeal"], ["repeal"], [], []]


def test_a_clause_that_ends_one_article_repeals_no_rule():
    last = "《档案管理办法》第五条同时废止。"
    assert shape(final("2020-01-01", "档案管理办法"), final("2026-01-01", "库房管理办法", last))[0][1:] == ("final",)


@pytest.mark.parametrize(
    ("head", "number"),
    [
        (["中华人民共和国国务院令", "第 700 号"], "国务院令第700号"),
        (["示范管理局 中华人民共和国公安部 令", "第5号"], "示范管理局、公安部令第5号"),
        (["示范管理局", "教育部", "公安部", "司法部", "令", "第15号"], "示范管理局等四部门令第15号"),
        (["（2026年1月5日示范管理局、公安部令第116号公布）"], "示范管理局、公安部令第116号"),
        (["《示范模型服务管理办法》（示范管理局令第7号）已经审议通过，现予公布。"], "示范管理局令第7号"),
        (["示范通字[2026]2号"], "示范通字〔2026〕2号"),
        (["根据《档案条例》（国务院令第1号）和《库房意见》（国发〔2020〕3号），制定本办法。"], None),
    ],
)
def test_the_number_is_the_notices_own(head, number):
    assert rules(final("2026-01-05", "示范模型服务管理办法", head=head))[0].number == number


@pytest.mark.parametrize(
    "title",
    [
        "国务院常务会议审议通过《示范模型服务管理条例（草案）》",
        "宪法和法律委员会关于《示范模型服务管理条例（草案）》审议结果的报告",
        "《示范模型服务管理条例（草案）》提请二次审议",
    ],
)
def test_news_of_a_draft_is_no_round_of_comments(title):
    found = shape(draft("2024-01-05", "示范模型服务管理条例"), notice("2026-01-05", title, "会议认为，条件已经成熟。"))
    assert found == [("示范模型服务管理条例", "draft", "news")]


@pytest.mark.parametrize(
    ("day", "drafted", "count"),
    [
        ("2025-05-01", "信息安全技术 示范模型安全指南", 1),
        ("2025-05-01", "网络安全技术 示范模型安全基本要求", 1),
        ("2019-05-01", "信息安全技术 示范模型安全指南", 2),
        ("2025-05-01", "网络安全技术 示范语料安全要求", 2),
        ("2025-05-01", "网络安全技术 示范模型安全实施指南", 2),
        ("2025-05-01", "示范模型安全要求", 2),
    ],
)
def test_a_renamed_standard_joins_only_on_the_same_subject(day, drafted, count):
    asked = notice(day, f"关于国家标准《{drafted}》征求意见稿征求意见的通知", "请反馈意见。")
    assert len(rules(asked, notice("2026-04-30", "1项国家标准获批发布", f"GB/T 90001-2026 {STANDARD}"))) == count


def test_an_announcement_with_only_a_number_approves_the_standards_in_its_file():
    table = {"一览表.docx": "1 | YD/T 9001-2026 | 示范模型评估方法 | 本文件规定了方法。 | 2026-11-01"}
    body = "示范管理局批准《示范模型评估方法》等1项行业标准，现予公布。"
    [rule] = rules(notice("2026-04-30", "示范管理局公告2026年第9号", body, files=table))
    assert (rule.number, str(rule.effective_on)) == ("YD/T 9001-2026", "2026-11-01")


def test_each_version_of_a_framework_is_a_rule():
    released = (
        notice(day, f"《示范治理框架》{version}版发布", "全文见附件。", files={f"示范治理框架{version}.pdf": "原则。"})
        for day, version in (("2024-09-09", "1.0"), ("2025-09-15", "2.0"))
    )
    assert shape(*released) == [("示范治理框架（1.0版）", "final"), ("示范治理框架（2.0版）", "final")]
