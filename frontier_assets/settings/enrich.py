"""The `llm` and `affiliations` sections."""

from frontier_assets.settings.base import Section


class Llm(Section):
    model: str = "claude-haiku-5-5"


class Affiliations(Section):
    enabled: bool = True
