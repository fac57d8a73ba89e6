"""Hugging Face, as a hub."""

from collections.abc import Iterator

import msgspec

from frontier_assets.model import PollResult
from frontier_assets.net.fetcher import Reply
from frontier_assets.settings.research import LabSource
from frontier_assets.sources.labs.hubs import NO_CARD, Hub, Model, follow
from frontier_assets.sources.labs.listing import Moment, next_page, read_as
from frontier_assets.sources.poll import Poll

_SITE = "https://huggingface.co"
_QUERY = "sort=lastModified&direction=-1&limit=1000&expand=sha&expand=lastModified&expand=createdAt&expand=private"


class _Listed(msgspec.Struct, rename="camel"):
    id: str
    sha: str | None = None
    created_at: Moment | None = None
    last_modified: Moment | None = None
    private: bool = False


def _models(poll: Poll, org: str) -> Iterator[Model]:
    url: str | None = f"{_SITE}/api/models?author={org}&{_QUERY}"
    visited = set()
    while url and url not in visited:
        visited.add(url)
        reply = poll.fetcher.get(url, token=poll.settings.secrets.get("HF_TOKEN"))
        for listed in read_as(list[_Listed], reply):
            if not listed.private:
                revision = listed.sha or str(listed.last_modified or "")
                yield Model(listed.id, f"{_SITE}/{listed.id}", revision, listed.created_at, listed.last_modified)
        url = next_page(poll.fetcher, reply)


def _card(poll: Poll, model: Model, revision: str = "main") -> Reply:
    url = f"{model.url}/resolve/{revision}/README.md"
    return poll.fetcher.get(url, token=poll.settings.secrets.get("HF_TOKEN"), accept=NO_CARD)


def collect(source: LabSource, poll: Poll) -> Iterator[PollResult]:
    return follow(Hub("Hugging Face", f"{_SITE}/{{}}", _models, _card, earlier_card=_card), source, poll)
