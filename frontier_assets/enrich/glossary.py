"""The packaged glossary, under the user's own entries."""

import json
from functools import lru_cache
from pathlib import Path

import yaml

from frontier_assets.settings.enrich import Glossary
from frontier_assets.text.labels import Vocabulary


def vocabulary(own: Glossary) -> Vocabulary:
    return _load(own.model_dump_json())


@lru_cache(maxsize=1)
def _load(own: str) -> Vocabulary:
    packaged = Path(__file__).with_name("glossary.yaml").read_bytes()
    return Vocabulary(json.loads(own), yaml.load(packaged, yaml.CBaseLoader))
