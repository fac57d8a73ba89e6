"""ModelScope, as a hub."""

from collections.abc import Iterator
from datetime import datetime

import msgspec

from frontier_assets.model import BEIJING, Cause, PollResult, SourceError
from frontier_assets.net.fetcher import Reply
from frontier_assets.settings.research import LabSource
from frontier_assets.sources.labs.hubs import NO_CARD, Hub, Model, follow
from frontier_assets.sources.labs.listing import read_as
from frontier_assets.sources.poll import Poll
from frontier_assets.text.dates import parse_date

_SITE = "https://modelscope.cn"
_PAGE_SIZE, _MOST_MODELS = 50, 3000


class _Listed(msgspec.Struct):
    id: str
    # The form of these is not documented.
    created_at: str | int | None = None
    last_modified: str | int | None = None
    private: bool = False


class _Data(msgspec.Struct):
    models: list[_Listed] | None
    total_count: int | None = None


class _Answer(msgspec.Struct):
    success: bool = True
    message: str | None = None
    data: _Data | None = None


def _moment(value: str | int | None) -> datetime | None:
    return parse_date(str(value or ""), BEIJING)


def _models(poll: Poll, org: str) -> Iterator[Model]:
    count = 0
    for page in range(1, _MOST_MODELS // _PAGE_SIZE + 1):
        query = {"owner": org, "sort": "last_modified", "page_number": page, "page_size": _PAGE_SIZE}
        answer = read_as(_Answer, poll.fetcher.get(f"{_SITE}/openapi/v1/models", params=query))
        if not answer.success or answer.data is None:
            raise SourceError(Cause.HTTP_ERROR, f"the listing is refused: {answer.message or 'no reason given'}")
        models = answer.data.models or []
        for listed in models:
            if not listed.private:
                times = _moment(listed.created_at), _moment(listed.last_modified)
                yield Model(listed.id, f"{_SITE}/models/{listed.id}", str(listed.last_modified or ""), *times)
        count += len(models)
        if not models or (count >= answer.data.total_count if answer.data.total_count else len(models) < _PAGE_SIZE):
            return


def _card(poll: Poll, model: Model) -> Reply:
    query = {"Revision": "master", "FilePath": "README.md"}
    return poll.fetcher.get(f"{_SITE}/api/v1/models/{model.id}/repo", params=query, accept=NO_CARD)


def collect(source: LabSource, poll: Poll) -> Iterator[PollResult]:
    return follow(Hub("ModelScope", f"{_SITE}/organization/{{}}", _models, _card), source, poll)
