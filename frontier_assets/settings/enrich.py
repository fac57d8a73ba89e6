"""The `llm`, `glossary` and `affiliations` sections."""

from typing import Annotated, Literal

from pydantic import NonNegativeInt, PositiveFloat, StringConstraints

from frontier_assets.settings.base import AnyCase, Section, Url

Name = Annotated[str, StringConstraints(min_length=1)]


class Llm(Section):
    model: Name = "claude-haiku-5-5"
    api_url: Url | None = None
    daily_tokens: NonNegativeInt = 500_000
    deadline: PositiveFloat = 30
    history: Annotated[Literal["none", "relevant", "all"], AnyCase] = "relevant"


class Glossary(Section):
    """Chinese words and their English. An empty rendering hides the word."""

    issuers: dict[Name, str] = {}
    kinds: dict[Name, str] = {}
    actions: dict[Name, str] = {}
    topics: dict[Name, str] = {}
    terms: dict[Name, str] = {}


class Affiliations(Section):
    enabled: bool = True
    budget: PositiveFloat = 60
    grobid_url: Url | None = None
