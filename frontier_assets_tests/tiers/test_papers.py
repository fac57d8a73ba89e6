import json

import pytest
from msgspec.structs import replace

from frontier_assets.model import Category, Item, ItemKind, Placement, Rule, Tier
from frontier_assets.settings.research import Arxiv
from frontier_assets.tiers.papers import PaperClassifier
from frontier_assets.tiers.selection import select_papers
from frontier_assets_tests.project import MONDAY

ROSTER = {
    "DeepSeek": {
        "authors": ["DeepSeek-AI", "Wei Wang", "Author Two"],
        "aliases": ["DeepSeek"],
        "orgs": ["deepseek-ai"],
    },
    "Alibaba": {"authors": ["Author Three"], "aliases": ["Qwen"], "orgs": ["Qwen", "QwenLM"], "products": ["Taobao"]},
    "Xiaomi": {"products": ["Weibo", "Baidu", "Bilibili"], "orgs": ["Spirit-AI-Team"]},
    "Others": {
        "aliases": ["MiniMax", "MiMo", "Kimi", "Youtu", "Step-Video", "Intern-*"],
        "families": ["Step", "GLM", "Ring"],
    },
}
RULES = PaperClassifier(Arxiv(roster=ROSTER))


def arrange(papers, **settings):
    return select_papers(papers, Arxiv(roster=ROSTER, **settings))


def paper(title="A title", abstract="", authors=("Author One",), comments="", rules=RULES, **fields):
    item = Item(
        id=1,
        source="arxiv",
        kind=ItemKind.PAPER,
        title=title,
        url=None,
        link_key=None,
        author=None,
        summary="",
        content=abstract,
        details=json.dumps({"authors": list(authors), "comments": comments}),
        content_hash="",
        version=1,
        published_at=None,
        first_seen=MONDAY,
        placement=Placement(Tier.ARCHIVE, Category.RESEARCH, Rule.UNCLASSIFIED),
        **fields,
    )
    return replace(item, placement=rules.place(item))


@pytest.mark.parametrize(
    ("fields", "lab", "reason"),
    [
        ({"authors": ["DeepSeek-AI", "Wei Wang"]}, "DeepSeek", "by DeepSeek-AI"),
        ({"authors": ["Qwen Team"]}, "Alibaba", "by Qwen Team"),
        ({"authors": ["Wei Wang", "Author Two"]}, "DeepSeek", "by Wei Wang, Author Two"),
        ({"title": "Qwen-Foo Technical Report"}, "Alibaba", "introduces Qwen-Foo"),
        (
            {"title": "Qwen-Foo: Fast", "comments": "https://github.com/new-org/foo", "authors": list("ABCDEFGH")},
            "Alibaba",
            "introduces Qwen-Foo",
        ),
        ({"title": "Qwen-Foo: Fast", "affiliations": ("A University", "A Firm")}, "Alibaba", "introduces Qwen-Foo"),
        ({"title": "DeepSeekMath: Pushing the Limits"}, "DeepSeek", "introduces DeepSeekMath"),
        ({"title": "Kimi K9: Open Intelligence"}, "Others", "introduces Kimi K9"),
        ({"title": "Kimi Linear: Fast", "abstract": "We introduce Kimi Linear."}, "Others", "introduces Kimi Linear"),
        ({"comments": "Code: https://github.com/qwenlm/Foo."}, "Alibaba", "links to github.com/qwenlm/Foo"),
        ({"abstract": "Using RL, we release it at https://hf.co/Qwen/X"}, "Alibaba", "links to hf.co/Qwen/X"),
        ({"comments": "https://qwenlm.github.io/foo"}, "Alibaba", "links to qwenlm.github.io/foo"),
        ({"affiliations": ("A School", "Alibaba Group")}, "Alibaba", "written at Alibaba Group"),
        ({"comments": "https://github.com/AlibabaResearch/foo"}, "Alibaba", "links to github.com/AlibabaResearch/foo"),
        ({"comments": "https://github.com/DeepSeek-Lab/foo"}, "DeepSeek", "links to github.com/DeepSeek-Lab/foo"),
        ({"comments": "Demo: https://damo.alibaba.com/foo"}, "Alibaba", "links to damo.alibaba.com/foo"),
        ({"abstract": "Foo has been deployed on Taobao since May."}, "Alibaba", "done or deployed at Taobao"),
        ({"abstract": "Online A/B tests at Alibaba show gains."}, "Alibaba", "done or deployed at Alibaba"),
        ({"abstract": "A/B tests on Taobao show our model wins."}, "Alibaba", "done or deployed at Taobao"),
        ({"abstract": "It is deployed on Taobao serving 9 million."}, "Alibaba", "done or deployed at Taobao"),
        ({"abstract": "It has been implemented in two apps at Alibaba."}, "Alibaba", "done or deployed at Alibaba"),
        ({"abstract": "We deploy Foo in Taobao's search."}, "Alibaba", "done or deployed at Taobao"),
        ({"abstract": "Foo is widely deployed at Alibaba."}, "Alibaba", "done or deployed at Alibaba"),
        ({"authors": ["Xiaomi AI Lab"]}, "Xiaomi", "by Xiaomi AI Lab"),
        ({"comments": "https://github.com/xiaomi-mlab/foo"}, "Xiaomi", "links to github.com/xiaomi-mlab/foo"),
        (
            {"title": "TaobaoAgent: Fast", "abstract": "We present TaobaoAgent.", "authors": list("ABCDEFGH")},
            "Alibaba",
            "introduces TaobaoAgent",
        ),
        ({"comments": "Work done during an internship at Alibaba"}, "Alibaba", "done or deployed at Alibaba"),
        (
            {"title": "Fast Agents with Ring 3.1", "authors": [f"A {n}" for n in range(90)], "comments": "Tech report"},
            "Others",
            "Ring in the title, a technical report, 90 authors",
        ),
        (
            {"abstract": "We present Intern-Foo, a model.", "authors": [f"A {n}" for n in range(20)]},
            "Others",
            "introduces Intern-Foo, 20 authors",
        ),
    ],
)
def test_a_labs_own_paper_says_why(fields, lab, reason):
    [line] = arrange([paper(**fields)]).own
    assert (line.lab, line.reason) == (lab, reason)


@pytest.mark.parametrize(
    "fields",
    [
        {"abstract": "We use Qwen3-8B."},
        {"comments": "trained from deepseek-v3"},
        {"title": "Qwen-Foo: Fast", "comments": "Code: https://github.com/someone/Qwen-Foo"},
        {"title": "Qwen-Foo: Fast", "abstract": "We present Qwen-Foo, fine-tuned from Qwen3-8B."},
        {"title": "Qwen-Foo: Fast", "affiliations": ("East University",)},
        {"title": "Evaluating DeepSeek-R1 on Chess"},
        {"title": "DeepSeek vs. ChatGPT: Who Wins"},
        {"title": "DeepSeek in Law: Promise and Peril"},
        {"title": "DeepSeek-R1: An Evaluation on Chess"},
        {"title": "DeepSeek-R1 Thoughtology: Thinking about Thinking"},
        {"title": "Qwen3-Based Agents: A Recipe"},
        {"title": "DeepSeek on Phones Technical Report"},
        {"abstract": "We fine-tune the model available at https://huggingface.co/Qwen/Qwen3-8B."},
        {"abstract": "Our agent runs on Qwen3-8B (https://huggingface.co/Qwen/Qwen3-8B)."},
        {"comments": "Base model: https://huggingface.co/Qwen/Qwen3-8B"},
        {"authors": ["Wei Wang"]},
        {"authors": ["Wei Wang", "Wei Wang"]},
        {"authors": ["Wei Wang", "Author Three"]},
        {"authors": ["Wei Wang"], "abstract": "We beat DeepSeek-R1."},
        {"abstract": "We test GLM-4.5."},
        {"abstract": "We test Step3-VL."},
        {"abstract": "We test Ring-flash-2.0."},
    ],
)
def test_a_mention_is_shown_but_is_not_the_labs_own(fields):
    arranged = arrange([paper(**fields)])
    assert (len(arranged.own), len(arranged.best)) == (0, 1)


@pytest.mark.parametrize(
    "abstract",
    [
        "Minimax rates for MIMO channels in a GLM.",
        "Step 1 builds a ring-2 graph. Step-by-step.",
        "Few-Step Video models, see https://youtu.be/x",
        "Code: https://github.com/qwenlm-fans/x and https://github.com/someone/x",
    ],
)
def test_ordinary_words_name_no_lab(abstract):
    assert paper(abstract=abstract).placement.tier is Tier.ARCHIVE


@pytest.mark.parametrize(
    "fields",
    [
        {"abstract": "We study reviews on Taobao."},
        {"abstract": "Our method is deployed on Alibaba Cloud servers."},
        {"abstract": "It is deployed in production and tested on the Alibaba cluster trace."},
        {"abstract": "It has been deployed on DeepSeek and Qwen."},
        {"abstract": "We deployed it on a real Xiaomi G1 and on Xiaomi GPUs."},
        {"abstract": "It is deployed on the Xiaomi G1."},
        {"abstract": "We deployed a chatbot on Weibo with 40 students."},
        {"abstract": "We use data from an online A/B test at Alibaba."},
        {"abstract": "Results on Amazon and Taobao, and online A/B tests of our own, show gains."},
        {"abstract": "The model is deployed on Alibaba Cloud."},
        {"abstract": "Our robot policy is deployed on the Xiaomi platform."},
        {"title": "Step2Motion: Walking from Insoles", "authors": list("ABCDEFGH")},
        {"title": "Ring-2: Faster Attention"},
        {"abstract": "Bots are widely deployed on Weibo."},
        {"authors": ["Xiaomi Li", "Weibo Gao"]},
        {"comments": "https://github.com/alibaba-fans/foo"},
        *(
            {"comments": f"Code: https://github.com/{account}/foo"}
            for account in ("xiaoming-zhao", "XiaominLi", "weibo-gao", "Li-Weibo", "xiaomi233", "spirit-lab")
        ),
        {"comments": "Our data is at https://pan.baidu.com/s/1abc"},
        {"comments": "Video: https://www.bilibili.com/video/BV1"},
        {"title": "Weibo-9M: A Dataset", "abstract": "We present Weibo-9M.", "authors": list("ABCDEFGH")},
        *(
            {"title": title, "comments": "Technical report", "authors": [f"A {n}" for n in range(20)]}
            for title in ("Fast-DeepSeek-V4: Long Context", "Post-Training of DeepSeek-V4 at Scale")
        ),
        {"title": "A Survey of DeepSeek in Hospitals", "authors": [f"A {n}" for n in range(60)]},
        {"abstract": "We present a benchmark of Qwen3.", "authors": ["Author Three", *map(str, range(60))]},
        {"abstract": "We present Qwen-based agents.", "authors": [f"A {n}" for n in range(20)]},
    ],
)
def test_an_outsider_who_names_a_company_is_not_credited(fields):
    assert paper(**fields).placement.lab is None


def test_the_labs_papers_count_against_the_lines_and_mere_users_are_counted_by_lab():
    users = [paper(abstract=f"We use {model}.") for model in ("Qwen3", "DeepSeek-R1", "Qwen2.5")]
    about_china = paper("Censorship in Chinese models")
    arranged = arrange([*users, about_china, paper(authors=["Qwen Team"])], top=2)
    assert (len(arranged.own), [line.item for line in arranged.best]) == (1, [about_china])
    assert {lab: len(lines) for lab, lines in arranged.mentions.items()} == {"Alibaba": 2, "DeepSeek": 1}


def test_the_best_keyword_hits_are_shown_and_the_rest_counted():
    plain = [paper(f"Paper {number}", "An LLM agent.") for number in range(40)]
    narrow = paper("LLM agents for clinical notes")
    telling = paper("LLMs under export controls", "We study China.")
    arranged = arrange([narrow, *plain, telling])
    assert (len(arranged.best), len(arranged.rest)) == (20, 22)
    assert (arranged.best[0].item, arranged.best[0].reason) == (telling, "LLM, export control, China")
    assert narrow not in [line.item for line in arranged.best]


def test_a_reason_says_each_thing_once():
    rules = PaperClassifier(Arxiv(keywords=["LLM", "large language model", "model"]))
    [line] = arrange([paper("Large language models (LLMs)", "A frontier model.", rules=rules)]).best
    assert line.reason == "LLM, frontier model"


def test_the_analysts_own_interests_outweigh_the_built_in_ones():
    rules = PaperClassifier(Arxiv(interests={"clinical": 9}))
    papers = [paper(title, rules=rules) for title in ("LLMs in China", "Clinical LLMs")]
    assert arrange(papers).best[0].item.title == "Clinical LLMs"


@pytest.mark.parametrize(("lab", "author", "is_own"), [("ByteDance", "ByteDance Seed", True), ("Yi", "Yi One", False)])
def test_an_author_who_bears_the_labs_name_is_a_team_unless_it_is_a_given_name(lab, author, is_own):
    rules = PaperClassifier(Arxiv(roster={lab: {"authors": [author]}}))
    assert bool(arrange([paper(authors=[author], rules=rules)]).own) is is_own
