"""The `search` section."""

from frontier_assets.settings.base import Section


class Search(Section):
    model: str | None = None
