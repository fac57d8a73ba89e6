import pytest

from frontier_assets.model import InputError

CSS = {"kind": "css", "fields": {"title": "h2", "url": "a@href"}}


def load(project, **recipe):
    source = {"kind": "recipe", "url": "https://lab.example/", "extract": CSS, **recipe}
    return project.configure(sources={"lab": source}).settings.sources["lab"]


@pytest.mark.parametrize("key", ["{{ title }}", "{title}", "title", "{{title}}:{{ link }}", "{{ item.title }}"])
def test_templates_as_people_write_them(project, key):
    assert load(project, dedupe={"key": key}).dedupe.history == 10_000


@pytest.mark.parametrize(
    ("recipe", "advice"),
    [
        ({"extract": {"kind": "css", "fields": {"title": "h2[:all"}}}, "extract.fields.title: 'h2\\[' is not a CSS"),
        ({"extract": {**CSS, "rows": "div >"}}, "extract.rows"),
        ({"extract": {"kind": "css"}}, "fields: this key is required"),
        ({"extract": {"kind": "json_path", "path": "$.[*].tag_name"}}, r"Write \$\[\*\].tag_name"),
        ({"extract": {"kind": "json_path", "path": "$[*]", "fields": {"title": "a b"}}}, "not a JSONPath"),
        ({"extract": {"kind": "xpath"}}, "is not one of css"),
        ({"extract": {"kind": "ical", "window_days": 0}}, "window_days"),
        ({"extract": {"kind": "llm_schema", "schema": {"type": "object"}}}, "properties"),
        ({"extract": {"kind": "llm_schema", "schema": {"properties": {"title": {}}}}}, "llm"),
        ({"dedupe": {"key": "{{ title"}}, "not a template"),
        ({"dedupe": {"key": "{{ title | lower }}"}}, "no filters"),
        ({"dedupe": {"key": "{titel}"}}, "'titel', which is not a field"),
        ({"dedupe": {"history": 0}}, "history"),
    ],
)
def test_a_bad_recipe_is_a_config_error(project, recipe, advice):
    with pytest.raises(InputError, match=advice):
        load(project, **recipe)
