"""The source kinds that watch a regulator, and the `alerts` section."""

from typing import Literal, Self

from pydantic import NonNegativeInt, model_validator

from frontier_assets.model import Category
from frontier_assets.settings.base import CategoryName, Many, Section, Url
from frontier_assets.settings.http import BaseSource


class Alerts(Section):
    per_week: NonNegativeInt = 2


class Board(Section):
    url: Url
    docket: bool = False


class NoticesSource(BaseSource):
    kind: Literal["notices", "cac", "tc260", "miit"]
    category: CategoryName = Category.REGULATION
    boards: Many[Board] = ()
    pages: Many[Board] = ()

    @model_validator(mode="after")
    def _has_an_address(self) -> Self:
        if not (self.boards or self.pages):
            raise ValueError("give boards or pages")
        return self
