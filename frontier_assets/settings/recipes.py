"""The source kind `recipe`."""

from typing import Literal

from frontier_assets.model import Category
from frontier_assets.settings.base import CategoryName, Url
from frontier_assets.settings.http import BaseSource


class RecipeSource(BaseSource):
    kind: Literal["recipe"]
    category: CategoryName = Category.RESEARCH
    url: Url
