"""The source kinds that watch a regulator, and the `alerts` and `browser` sections."""

from typing import Annotated, Literal, Self, get_args

from pydantic import BeforeValidator, Field, NonNegativeInt, model_validator

from frontier_assets.model import Category
from frontier_assets.settings.base import BaseSource, CategoryName, Many, Section, Selector, Url

NoticesKind = Literal["notices", "cac", "tc260", "miit"]
NOTICES_KINDS = get_args(NoticesKind)


class Alerts(Section):
    per_week: NonNegativeInt = 2


class Browser(Section):
    """For the sources that have `browser: true`."""

    path: str | None = None
    seconds_per_page: float = Field(default=60, gt=0, le=3600)


class BoardSelectors(Section):
    """CSS that overrides the general reader. Each is optional."""

    rows: Selector | None = None
    title: Selector | None = None
    date: Selector | None = None
    body: Selector | None = None
    attachments: Selector | None = None


class Board(Section):
    url: Url
    docket: bool | Literal["keywords"] = False
    selectors: BoardSelectors = BoardSelectors()


Boards = Many[Annotated[Board, BeforeValidator(lambda value: {"url": value} if isinstance(value, str) else value)]]


class NoticesSource(BaseSource):
    kind: NoticesKind
    category: CategoryName = Category.REGULATION
    boards: Boards = ()
    pages: Boards = ()
    browser: bool = False

    @model_validator(mode="after")
    def _has_each_address_once(self) -> Self:
        urls = [board.url for board in (*self.boards, *self.pages)]
        if not urls:
            raise ValueError("give boards or pages")
        if repeated := [url for url in urls if urls.count(url) > 1]:
            raise ValueError(f"{repeated[0]} is listed twice; keep one")
        return self
