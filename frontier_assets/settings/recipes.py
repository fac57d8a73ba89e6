"""The source kind `recipe`. Selectors, paths and templates are checked here, so a bad one is found before a fetch."""

import re
from collections.abc import Collection
from typing import Annotated, Any, Literal, NamedTuple, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, AliasChoices, BeforeValidator, Field, PositiveInt, field_validator, model_validator

from frontier_assets.model import Category, Json
from frontier_assets.settings import templates
from frontier_assets.settings.base import (
    BaseSource,
    CategoryName,
    Section,
    Selector,
    Url,
    css_selector,
    with_folded_kind,
)

# The part that a field plays in an item follows from its name. The first name present wins.
ROLES = {
    "id": ("id", "guid", "uid"),
    "title": ("title", "headline", "name", "tag_name", "version", "标题"),
    "url": ("html_url", "url", "link", "href", "permalink", "链接"),
    "date": ("date", "published", "published_at", "publishedAt", "date_published", "created_at", "createdAt", "日期"),
    "author": ("author", "authors"),
    "summary": ("summary", "description", "abstract", "excerpt", "摘要"),
    "content": ("content", "body", "text", "正文"),
    "categories": ("categories", "tags"),
}
_BUILT_IN_FIELDS = {
    "feed": ("id", "title", "url", "date", "updated", "author", "summary", "content", "categories"),
    "ical": ("id", "uid", "title", "summary", "url", "start", "end", "location", "description", "content"),
    "readability": ("title", "url", "content"),
    "passthrough": ("title", "url", "content"),
}

_SUFFIXES = re.compile(
    r"(?P<selector>.*?)(?P<all>:all)?\s*(?:@(?P<attribute>[\w-]+(?::(?!all$)[\w-]+)?))?(?P<last>:all)?", re.S
)


class CssField(NamedTuple):
    selector: str  # empty for the row itself
    attribute: str | None
    every: bool

    @classmethod
    def parse(cls, written: str) -> Self:
        found = _SUFFIXES.fullmatch(written)
        assert found  # every part is optional
        return cls(found["selector"].strip(), found["attribute"], bool(found["all"] or found["last"]))


def _css_field(written: str) -> str:
    if selector := CssField.parse(written).selector:
        css_selector(selector)
    return written


def _json_path(path: str) -> str:
    import jsonpath_rfc9535

    try:
        jsonpath_rfc9535.compile(path)
    except jsonpath_rfc9535.JSONPathError as error:
        hint = f". Write {path.replace('.[', '[')}" if re.search(r"(?<!\.)\.\[", path) else ""
        raise ValueError(f"{path!r} is not a JSONPath (RFC 9535): {error}{hint}") from None
    return path


def _from_record(path: str) -> str:
    """`author.name` and `@.author.name` both mean `$.author.name`."""
    return re.sub(r"^(?:[$@]|(?=\[))", "$", path) if path.startswith(("$", "@", "[")) else f"$.{path}"


def _with_kind(extract: Any) -> Any:
    return with_folded_kind({"kind": extract} if isinstance(extract, str) else extract)


JsonPath = Annotated[str, AfterValidator(_json_path)]
Template = Annotated[str, AfterValidator(templates.checked)]


class Css(Section):
    kind: Literal["css"]
    rows: Selector | None = Field(None, validation_alias=AliasChoices("rows", "row", "items", "item", "selector"))
    fields: dict[str, Annotated[str, AfterValidator(_css_field)]] = Field(
        min_length=1, validation_alias=AliasChoices("fields", "selectors")
    )

    @property
    def listed(self) -> list[str]:
        """The fields that end in `:all`."""
        return [name for name, written in self.fields.items() if CssField.parse(written).every]

    @property
    def lists_items(self) -> bool:
        """Whether the page holds many items, or is itself one."""
        identifying = {*ROLES["title"], *ROLES["url"]}
        return bool(self.rows or identifying.intersection(self.listed)) or len(self.listed) == len(self.fields)


class JsonRecords(Section):
    kind: Literal["json_path"]
    path: JsonPath
    fields: dict[str, Annotated[str, AfterValidator(_from_record), AfterValidator(_json_path)]] = {}


class Calendar(Section):
    kind: Literal["ical"]
    window_days: Annotated[int, Field(gt=0, le=3660)] = 30


class LlmSchema(Section):
    kind: Literal["llm_schema"]
    record: Json = Field(alias="schema")

    @field_validator("record")
    @classmethod
    def _describes_a_record(cls, schema: Json) -> Json:
        record = schema.get("items", schema)
        if not (isinstance(record, dict) and isinstance(record.get("properties"), dict) and record["properties"]):
            raise ValueError("give a JSON Schema with the `properties` of one record")
        return record


class Whole(Section):
    kind: Literal["readability", "feed", "passthrough"]


Extract = Css | JsonRecords | Calendar | LlmSchema | Whole


class Dedupe(Section):
    key: Template | None = None
    bucket: str | None = None
    history: PositiveInt = 10_000


class RecipeSource(BaseSource):
    kind: Literal["recipe"]
    category: CategoryName = Category.RESEARCH
    url: Url
    extract: Annotated[Extract, Field(discriminator="kind"), BeforeValidator(_with_kind)]
    link: Template | None = None
    dedupe: Dedupe | None = None
    timezone: ZoneInfo = ZoneInfo("UTC")

    @property
    def key(self) -> str:
        """The template that identifies a record, or "" where its id, link and title do."""
        return (self.dedupe and self.dedupe.key) or ""

    @property
    def llm_schema(self) -> Json | None:
        return self.extract.record if isinstance(self.extract, LlmSchema) else None

    @property
    def lists_items(self) -> bool:
        """Whether the reply holds many items, or is itself one."""
        if isinstance(self.extract, Css):
            return self.extract.lists_items
        return self.extract.kind not in {"readability", "passthrough"}

    @property
    def named_fields(self) -> Collection[str]:
        """The fields that the config asks for by name."""
        if isinstance(self.extract, Css | JsonRecords):
            return self.extract.fields.keys()
        return list(self.llm_schema["properties"]) if self.llm_schema else ()

    @model_validator(mode="after")
    def _templates_name_fields(self) -> Self:
        own = self.named_fields or _BUILT_IN_FIELDS.get(self.extract.kind)
        if not own:
            return self  # only the reply can tell
        known = {*own, *(name for names in ROLES.values() if set(names) & set(own) for name in names)}
        templated = {"link": self.link, "dedupe.key": self.key}
        for key, template in templated.items():
            for name in templates.fields_in(template or ""):
                if name.partition(".")[0] not in known and not (self.link and name in ROLES["url"]):
                    raise ValueError(f"{key} uses {name!r}, which is not a field. The fields are {', '.join(own)}")
        return self
