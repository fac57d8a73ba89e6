from datetime import timedelta

import pytest

from frontier_assets_tests.enrich.model_service import TOKENS_A_CALL, message
from frontier_assets_tests.project import MONDAY

SCHEMA = {"type": "object", "properties": {"title": {"type": "string"}, "url": {"type": "string"}}}
PAGE = "<html><!-- {} --><p><a href='https://lab.example/one'>First model</a></p><p>Second model</p></html>"
RECORDS = [
    {"title": "First model", "url": "https://lab.example/one"},
    {"title": "Second model", "url": "https://evil.example/two"},
]


@pytest.fixture(autouse=True)
def recipe(desk, model, web):
    web.routes["/page"] = lambda _: PAGE.format(len(web.requests))
    extract = {"kind": "llm_schema", "schema": SCHEMA}
    desk.sources = {"lab": {"kind": "recipe", "url": f"{web.origin}/page", "extract": extract}}
    desk.use_model()
    model.answer = lambda _: message({"records": RECORDS})


def test_records_become_items_with_only_the_pages_own_links_and_are_paid_for_once(desk, model, project):
    desk.gather()
    desk.gather(MONDAY + timedelta(hours=4))

    urls = {row["title"]: row["url"] for row in project.rows("SELECT title, url FROM items")}
    assert urls["First model"] == "https://lab.example/one"
    assert "evil" not in str(urls["Second model"])
    (call,) = model.calls
    assert call["output_config"]["format"]["schema"]["properties"]["records"]["items"]["additionalProperties"] is False
    assert desk.spent == TOKENS_A_CALL


def test_a_recipe_obeys_the_cap(desk, model, project):
    desk.use_model(daily_tokens=1000)
    desk.gather()

    assert model.calls == []
    assert "llm.daily_tokens is used up" in project.column("SELECT error FROM feeds")[0]


def test_a_refusal_fails_the_source_and_is_not_paid_for_again(desk, model, project):
    model.answer = lambda _: message("", "refusal")
    desk.gather()
    desk.gather(MONDAY + timedelta(hours=4))

    assert len(model.calls) == 1
    assert "the model refused" in project.column("SELECT error FROM feeds")[0]


def test_without_a_key_the_source_says_what_it_needs(desk, project):
    project.environment.clear()
    desk.gather()

    assert project.column("SELECT error FROM feeds") == ["needs ANTHROPIC_API_KEY"]


def test_without_a_model_it_is_a_config_error(project):
    project.configure(llm=None)

    result = project.cli("run")

    assert result.exit_code == 2
    assert "llm" in result.output
