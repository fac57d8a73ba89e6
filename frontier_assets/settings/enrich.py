"""The `llm`, `glossary`, `affiliations`, `ocr` and `search` sections."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, StringConstraints

from frontier_assets.settings.base import AnyCase, Section, Url

Name = Annotated[str, StringConstraints(min_length=1)]


class Llm(Section):
    model: Name = "claude-haiku-5-5"
    api_url: Url | None = None
    workspace_id: Name | None = None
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


class Ocr(Section):
    """Reading scans, which happens whenever the extra is installed."""

    seconds_per_run: float = Field(default=120, ge=0, le=3600)


class Search(Section):
    """Search by meaning. Search by words needs no settings."""

    meaning: bool | None = None
    model: str = Field(default="sentence-transformers/paraphrase-multilingual-mpnet-base-v2", min_length=1)
    chunk_size: int = Field(default=500, ge=50, le=20_000)  # bytes of UTF-8
    chunks_per_run: int = Field(default=1000, ge=1, le=20_000)
    min_similarity: float = Field(default=0.3, ge=0, le=1)

    @property
    def by_meaning(self) -> bool:
        """Naming a model asks for it too."""
        return "model" in self.model_fields_set if self.meaning is None else self.meaning

    @property
    def method(self) -> str:
        """What stored vectors must have been made with."""
        return f"{self.model} {self.chunk_size}"
