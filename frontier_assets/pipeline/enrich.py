"""The optional stage between classify and digest: English glosses and affiliations."""

from collections.abc import Sequence

from frontier_assets.enrich.glossary import vocabulary
from frontier_assets.pipeline.run import Run
from frontier_assets.settings import Settings
from frontier_assets.settings.enrich import Glossary


def enrich(run: Run) -> dict[str, int]:
    return {}


def translate_clauses(run: Run, clauses: Sequence[str]) -> dict[str, str]:
    return {}


def model_warnings(run: Run) -> list[str]:
    return []


def english_label(settings: Settings, title: str) -> str | None:
    """Issuer, kind of document and topics, from the glossary. It is no translation."""
    return vocabulary(Glossary()).label(title)
