import csv

import pytest

from frontier_assets.enrich.glossary import vocabulary
from frontier_assets.enrich.stage import english_label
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
