"""The one config file, validated. `settings.load` reads it."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Self
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator, Field, PrivateAttr, StringConstraints, field_validator, model_validator

from frontier_assets.model import InputError
from frontier_assets.settings.base import ConfigPath, Http, Section, Words, with_folded_kind
from frontier_assets.settings.boards import Alerts, Browser, NoticesSource
from frontier_assets.settings.channels import Digest, Email, Telegram, TelegramSource
from frontier_assets.settings.enrich import Affiliations, Glossary, Llm, Ocr, Search
from frontier_assets.settings.feeds import CaptureSource, FeedSource
from frontier_assets.settings.recipes import RecipeSource
from frontier_assets.settings.research import Arxiv, ArxivSource, LabSource
from frontier_assets.settings.secrets import Secrets

DELIVERY_SOURCES = ("digest", "alert")  # the names under which sends are recorded in source_runs


Source = FeedSource | CaptureSource | TelegramSource | NoticesSource | ArxivSource | LabSource | RecipeSource
SourceName = Annotated[str, StringConstraints(pattern=r"^[\w.-]+$")]


class Settings(Section):
    data_dir: ConfigPath = Field(default=Path("../data"), validate_default=True)
    timezone: ZoneInfo = ZoneInfo("Europe/London")
    digest: Digest = Digest()
    alerts: Alerts = Alerts()
    email: Email = Email()
    telegram: Telegram | None = None
    http: Http = Http()
    browser: Browser = Browser()
    keywords: Words = ("人工智能", "算法", "大模型", "生成式")
    arxiv: Arxiv = Arxiv()
    llm: Llm | None = None
    glossary: Glossary = Glossary()
    affiliations: Affiliations = Affiliations()
    ocr: Ocr = Ocr()
    search: Search = Search()
    sources: dict[SourceName, Annotated[Source, Field(discriminator="kind"), BeforeValidator(with_folded_kind)]] = {}

    _path: Path = PrivateAttr()
    _secrets: Secrets = PrivateAttr()

    def model_post_init(self, context: Any) -> None:
        self._path = context["path"]
        self._secrets = context["secrets"]

    @field_validator("sources")
    @classmethod
    def _usable_names(cls, sources: dict[str, Source]) -> dict[str, Source]:
        if taken := sorted(sources.keys() & DELIVERY_SOURCES):
            raise ValueError(f"the name {taken[0]!r} is kept for records of sent mail; choose another")
        alike: dict[str, str] = {}
        for name in sources:
            # Dagster reads all three separators as `_`.
            if (twin := alike.setdefault(re.sub("[-.]", "_", name), name)) != name:
                raise ValueError(f"the names {twin} and {name} are too alike; rename one")
        return sources

    @model_validator(mode="after")
    def _has_model_for_recipes(self) -> Self:
        for name, source in self.sources.items():
            if isinstance(source, RecipeSource) and source.llm_schema and not self.llm:
                raise ValueError(f"sources.{name} uses llm_schema, which needs a model: add `llm: {{}}`")
        return self

    @model_validator(mode="after")
    def _has_bot_for_captures(self) -> Self:
        names = [name for name, source in self.sources.items() if isinstance(source, TelegramSource)]
        if names and not self.telegram:
            raise ValueError(f"sources.{names[0]} needs your chat with the bot: add `telegram: {{chat_id: …}}`")
        if names[1:]:
            raise ValueError(f"{names[0]} and {names[1]} would take each other's messages from the bot; keep one")
        return self

    def source_names(self, chosen: Iterable[str] = ()) -> list[str]:
        """The chosen sources, or all of them."""
        names = list(dict.fromkeys(chosen))
        if unknown := [name for name in names if name not in self.sources]:
            raise InputError(f"There is no source named {unknown[0]!r}. The config has: {', '.join(self.sources)}.")
        return names or list(self.sources)

    @property
    def path(self) -> Path:
        return self._path

    @property
    def secrets(self) -> Secrets:
        return self._secrets
