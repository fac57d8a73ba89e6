from datetime import timedelta

import pytest

from frontier_assets.demo.server import Response
from frontier_assets.tiers.releases import family
from frontier_assets_tests.project import MONDAY
from frontier_assets_tests.sources.labs.services import Hubs
from frontier_assets_tests.sources.polling import feed, news, poll

LONG_AGO = MONDAY - timedelta(days=400)
CARD = "---\nlicense: mit\ntags: [a]\n---\n# Model\n\nA language model for the study of long documents in Chinese.\n"
BOTH = pytest.mark.parametrize("kind", ["huggingface", "modelscope"])


def hours(number):
    return MONDAY + timedelta(hours=number)


@pytest.fixture
def hubs(web):
    service = Hubs(web)
    service.upload("lab/Old-7B", LONG_AGO, CARD)
    return service


def follow(project, hubs, *kinds):
    project.configure(http={"mirrors": hubs.mirrors}, sources={kind: {"kind": kind, "orgs": ["lab"]} for kind in kinds})


@BOTH
def test_a_model_is_new_by_its_id_whatever_its_date_or_page(project, hubs, kind):
    for number in range(60):
        hubs.upload(f"lab/M{number}", LONG_AGO, CARD)
    follow(project, hubs, kind)
    assert news(project, MONDAY) == []
    hubs.upload("lab/Long-Private", LONG_AGO - timedelta(days=9))
    assert news(project, hours(4)) == ["lab/Long-Private"]
    assert news(project, hours(8)) == []


@BOTH
@pytest.mark.parametrize(
    ("card", "is_news"),
    [
        (None, False),
        (CARD.replace("[a]", "[a, b]").replace(" of ", "\nof  ") + "![badge](https://example.org/b.svg)", False),
        (CARD.replace("mit", "other"), True),
        (CARD + "\nIt is withdrawn.", True),
    ],
)
def test_only_a_change_in_what_a_card_says_is_news(project, hubs, kind, card, is_news):
    follow(project, hubs, kind)
    poll(project, MONDAY)
    hubs.upload("lab/Old-7B", hours(1), card)
    assert news(project, hours(4)) == ["lab/Old-7B: model card changed"] * is_news


def test_a_card_never_read_before_is_compared_with_its_earlier_revision(project, hubs):
    for number in range(30):
        hubs.upload(f"lab/M{number}", LONG_AGO + timedelta(days=number + 1), CARD)
    follow(project, hubs, "huggingface")
    poll(project, MONDAY)
    hubs.upload("lab/Old-7B", hours(1), CARD + "\nIt is withdrawn.")
    hubs.upload("lab/M0", hours(1))
    assert news(project, hours(4)) == ["lab/Old-7B: model card changed"]
    assert project.column("SELECT summary FROM items ORDER BY id")[-1] == "Now says: It is withdrawn."


def test_a_change_with_no_card_to_compare_is_told_as_uncertain(project, hubs):
    for number in range(30):
        hubs.upload(f"lab/M{number}", LONG_AGO + timedelta(days=number + 1), CARD)
    follow(project, hubs, "modelscope")
    poll(project, MONDAY)
    hubs.upload("lab/Old-7B", hours(1), CARD + "\nIt is withdrawn.")
    assert news(project, hours(4)) == ["lab/Old-7B: model card or files changed"]
    hubs.upload("lab/M0", hours(5))
    assert news(project, hours(8)) == []


def test_a_listing_without_revisions_is_flagged_and_their_return_is_not_news(project, hubs, web):
    web.routes["/api/models"] = '[{"id": "lab/Old-7B"}]'
    follow(project, hubs, "huggingface")
    poll(project, MONDAY)
    assert "changed cards go unseen" in feed(project)["warnings"]
    web.routes["/api/models"] = hubs.hugging_face
    assert (news(project, hours(4)), feed(project)["warnings"]) == ([], "[]")


@BOTH
def test_a_limit_delays_a_changed_card_and_not_a_new_model(project, hubs, kind):
    follow(project, hubs, kind)
    poll(project, MONDAY)
    hubs.upload("lab/Old-7B", hours(1), CARD + "More.")
    hubs.upload("lab/New", hours(2), CARD)
    hubs.card_outage = Response("", 429, {"RateLimit": '"api";r=0;t=200'})
    assert (news(project, hours(4)), feed(project)["error_kind"]) == (["lab/New"], "rate_limited")
    hubs.card_outage = None
    assert news(project, hours(8)) == ["lab/Old-7B: model card changed"]


@BOTH
def test_an_emptied_listing_is_a_failure_and_forgets_nothing(project, hubs, kind):
    follow(project, hubs, kind)
    poll(project, MONDAY)
    models, hubs.models = hubs.models, {}
    poll(project, hours(4))
    assert feed(project)["error_kind"] == "empty"
    hubs.models = models
    assert news(project, hours(8)) == []


def test_a_release_in_many_sizes_on_two_hubs_is_one_line(project, hubs):
    follow(project, hubs, "huggingface", "modelscope")
    poll(project, MONDAY - timedelta(days=1))
    for variant in ("8B", "8B-Instruct", "235B-A22B-FP8", "0.6B-GPTQ-Int4", "8B-GGUF"):
        hubs.upload(f"lab/Nova3-{variant}", MONDAY, CARD)
    hubs.upload("lab/Nova3-VL-8B", MONDAY, CARD)
    project.run(MONDAY)
    [mail] = project.new_mail()
    assert "5 new models on Hugging Face and ModelScope" in mail.text
    assert mail.html.count("/lab/Nova3") == 2


@pytest.mark.parametrize(
    ("name", "stem"),
    [
        ("Qwen3-235B-A22B-Instruct-2507-FP8", "Qwen3-2507"),
        ("Qwen2.5-VL-7B-Instruct-AWQ", "Qwen2.5-VL"),
        ("DeepSeek-R1-Distill-Qwen-1.5B", "DeepSeek-R1"),
        ("GLM-4.5-Air-Base", "GLM-4.5"),
        ("ERNIE-4.5-300B-A47B-W4A8C8-TP4-Paddle", "ERNIE-4.5"),
        ("InternVL3_5-1B-HF", "InternVL3_5"),
        ("internlm2_5-1_8b-chat", "internlm2_5"),
        ("MiniCPM4-8B-marlin-vLLM", "MiniCPM4"),
        ("Nova-FP8-Block", "Nova"),
        ("MiniMax-M1-80k", "MiniMax-M1"),
        ("Kimi-K2-Instruct-Q4_K_M", "Kimi-K2"),
    ],
)
def test_a_family_is_a_name_without_size_and_format(name, stem):
    assert family(name) == stem


def test_a_recorded_listing_is_read(project, hubs, web, samples):
    web.routes["/api/models"] = (samples / "services/huggingface/models_trending.json").read_bytes()
    web.routes["*"] = (samples / "services/huggingface/model_card_README.md").read_bytes()
    follow(project, hubs, "huggingface")
    poll(project, MONDAY)
    first = project.rows("SELECT url, summary FROM items")[0]
    assert first["url"] == "https://huggingface.co/moonshotai/Kimi-K3"
    assert first["summary"].startswith("SmolLM2 is a family")
