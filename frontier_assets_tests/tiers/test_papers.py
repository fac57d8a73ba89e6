import json
from dataclasses import replace

import pytest

from frontier_assets.model import Category, Item, ItemKind, Placement, Rule, Tier
from frontier_assets.settings.research import Arxiv
from frontier_assets.tiers.papers import PaperClassifier, arrange
from frontier_assets_tests.project import MONDAY

ROSTER = {
    "DeepSeek": {
        "authors": ["DeepSeek-AI", "Wei Wang", "Author Two"],
        "aliases": ["DeepSeek"],
        "orgs": ["deepseek-ai"],
    },
    "Alibaba": {"authors": ["Author Three"], "aliases": ["Qwen"], "orgs": ["Qwen", "QwenLM"]},
    "Others": {"aliases": ["MiniMax", "MiMo", "Kimi", "Youtu", "Step-Video"], "families": ["Step", "GLM", "Ring"]},
}
RULES = PaperClassifier(Arxiv(roster=ROSTER))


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
    assert (len(arranged.own), len(arranged.mentions)) == (0, 1)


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


def test_the_best_keyword_hits_are_shown_and_the_rest_counted():
    plain = [paper(f"Paper {number}", "An LLM agent.") for number in range(40)]
    narrow = paper("LLM agents for clinical notes")
    telling = paper("LLMs under export controls", "We study China.")
    arranged = arrange([narrow, *plain, telling])
    assert (len(arranged.ranked), arranged.left_over) == (30, 12)
    assert (arranged.ranked[0].item, arranged.ranked[0].reason) == (telling, "LLM, export control, China")
    assert narrow not in [line.item for line in arranged.ranked]


def test_a_reason_says_each_thing_once():
    rules = PaperClassifier(Arxiv(keywords=["LLM", "large language model", "model"]))
    [line] = arrange([paper("Large language models (LLMs)", "A frontier model.", rules=rules)]).ranked
    assert line.reason == "LLM, frontier model"


def test_the_analysts_own_interests_outweigh_the_built_in_ones():
    rules = PaperClassifier(Arxiv(interests={"clinical": 9}))
    papers = [paper(title, rules=rules) for title in ("LLMs in China", "Clinical LLMs")]
    assert arrange(papers).ranked[0].item.title == "Clinical LLMs"


@pytest.mark.parametrize(("lab", "author", "is_own"), [("ByteDance", "ByteDance Seed", True), ("Yi", "Yi One", False)])
def test_an_author_who_bears_the_labs_name_is_a_team_unless_it_is_a_given_name(lab, author, is_own):
    rules = PaperClassifier(Arxiv(roster={lab: {"authors": [author]}}))
    assert bool(arrange([paper(authors=[author], rules=rules)]).own) is is_own
