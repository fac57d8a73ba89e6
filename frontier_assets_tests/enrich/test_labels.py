import csv
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from frontier_assets.enrich.glossary import vocabulary
from frontier_assets.enrich.stage import english_label
from frontier_assets.enrich.unlinked import unlinked
from frontier_assets.settings.enrich import Glossary


@pytest.mark.parametrize(
    ("title", "label"),
    [
        (
            "国家互联网信息办公室关于《生成式人工智能服务管理办法（征求意见稿）》公开征求意见的通知",
            "CAC · measures, draft for comment · generative AI",
        ),
        ("关于国家标准《网络安全技术 智能体评测方法》的公示", "national standard · AI agents, evaluation"),
        ("《中华人民共和国人工智能法（草案）》", "law, draft · AI"),
        ("关于《推荐算法》的通知", "notice · algorithms"),
        ("中华人民共和国网络安全法", "law · cybersecurity"),
        ("国务院关于深入实施“人工智能+”行动的意见", "State Council · opinions · AI Plus"),
        ("国务院新闻办公室举行新闻发布会", "State Council Information Office · press conference"),
        ("ＡＩ与Gmail", "AI"),
        (
            "教育部 科技部 公安部 财政部公告",
            "Ministry of Education, MOST, Ministry of Public Security and others · announcement",
        ),
        ("今天天气很好", None),
        ("An AI App", None),
    ],
)
def test_a_label_names_issuer_kind_and_topics(title, label):
    assert vocabulary(Glossary()).label(title) == label


def test_the_config_adds_replaces_and_hides_words(project):
    glossary = {
        "topics": {"世界模型": "world models", "平台": ""},
        "kinds": {"办法": "rules"},
        "terms": {"应当": "must"},
    }
    project.configure(glossary=glossary, sources={"capture": {"kind": "capture"}})

    assert english_label(project.settings, "世界模型平台管理办法") == "rules · world models"
    assert vocabulary(project.settings.glossary).renderings("应当、可以（征求意见稿）") == {
        "应当": "must",
        "可以": "may",
        "征求意见稿": "draft for comment",
    }


def test_every_real_title_gets_a_label(samples):
    with (samples / "regulators/titles.tsv").open(encoding="utf-8") as file:
        titles = [row["title"] for row in csv.DictReader(file, delimiter="\t")]
    assert [title for title in titles if not vocabulary(Glossary()).label(title)] == []


@pytest.mark.parametrize("text", ["Clause 5.2.1.3, e.g. 10²⁵ FLOPs", "Qwen2.5-VL reaches 70.1 pass@1 (U.S. data)"])
def test_ordinary_text_is_not_taken_for_a_link(text):
    assert unlinked(text, 100) == text


PIECES = [
    "http",
    "s",
    "://",
    "www",
    ".",
    "evil",
    "com",
    "@",
    "/",
    " ",
    "\u200b",
    "\n",
    "[",
    "](",
    ")",
    "mailto:",
    "\x00",
]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_no_link_survives(text):
    line = unlinked(text, 60)
    assert len(line) <= 60
    assert not re.search(r"://|mailto:\S|\w\.[a-z]{2}|[\n\x00\u200b]", line)
