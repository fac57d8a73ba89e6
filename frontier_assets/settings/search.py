"""The `search` section, which turns on search by meaning. Search by words needs no settings."""

from pydantic import Field

from frontier_assets.settings.base import Section


class Search(Section):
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
