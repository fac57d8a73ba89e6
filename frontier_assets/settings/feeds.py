"""The source kinds `feed` and `capture`."""

from pathlib import Path
from typing import Literal, Self
from zoneinfo import ZoneInfo

from pydantic import Field, model_validator

from frontier_assets.model import Category
from frontier_assets.settings.base import BaseSource, CategoryName, ConfigPath, Many, Url


class FeedSource(BaseSource):
    kind: Literal["feed"]
    category: CategoryName = Category.DISCOURSE
    url: Url | None = None
    urls: Many[Url] = ()
    opml: ConfigPath | None = None
    timezone: ZoneInfo | None = None

    @model_validator(mode="after")
    def _has_an_address(self) -> Self:
        if not (self.addresses or self.opml):
            raise ValueError("give url, urls or opml")
        return self

    @property
    def addresses(self) -> tuple[str, ...]:
        return (self.url, *self.urls) if self.url else self.urls


class CaptureSource(BaseSource):
    kind: Literal["capture"]
    category: CategoryName = Category.DISCOURSE
    file: ConfigPath = Field(default=Path("capture.md"), validate_default=True)
    edit_url: Url | None = None
