"""The APIs of the model hubs, Hugging Face and ModelScope: each lists an organisation's models and serves cards."""

from collections.abc import Callable, Iterator
from datetime import datetime

from msgspec import Struct

from frontier_assets.model import BEIJING, Cause, SourceError
from frontier_assets.net.fetcher import Reply
from frontier_assets.sources.labs.projects import Moment, next_page, read_as
from frontier_assets.sources.poll import Poll
from frontier_assets.text.dates import parse_date

NO_CARD = (401, 403, 404)  # gated, or never written
_HF_SITE = "https://huggingface.co"
_HF_QUERY = "sort=lastModified&direction=-1&limit=1000&expand=sha&expand=lastModified&expand=createdAt&expand=private"
_MODELSCOPE = "https://modelscope.cn"
_PAGE_SIZE, _MOST_MODELS = 50, 3000


class Model(Struct, frozen=True):
    id: str  # "org/name"
    url: str
    revision: str  # changes whenever any of its files does; empty if the listing does not say
    created_at: datetime | None
    changed_at: datetime | None


class Hub(Struct, frozen=True):
    name: str
    models: Callable[[Poll, str], Iterator[Model]]  # the most recently changed first
    card: Callable[[Poll, Model], Reply]
    earlier_card: Callable[[Poll, Model, str], Reply] | None = None  # at a revision


class _HuggingFaceModel(Struct, rename="camel"):
    id: str
    sha: str | None = None
    created_at: Moment | None = None
    last_modified: Moment | None = None
    private: bool = False


def _hugging_face_models(poll: Poll, org: str) -> Iterator[Model]:
    url: str | None = f"{_HF_SITE}/api/models?author={org}&{_HF_QUERY}"
    visited = set()
    while url and url not in visited:
        visited.add(url)
        reply = poll.fetcher.get(url, token=poll.settings.secrets.get("HF_TOKEN"))
        for listed in read_as(list[_HuggingFaceModel], reply):
            if not listed.private:
                revision = listed.sha or str(listed.last_modified or "")
                yield Model(listed.id, f"{_HF_SITE}/{listed.id}", revision, listed.created_at, listed.last_modified)
        url = next_page(poll.fetcher, reply)


def _hugging_face_card(poll: Poll, model: Model, revision: str = "main") -> Reply:
    url = f"{model.url}/resolve/{revision}/README.md"
    return poll.fetcher.get(url, token=poll.settings.secrets.get("HF_TOKEN"), accept=NO_CARD)


class _ModelScopeModel(Struct):
    id: str
    # The form of these is not documented.
    created_at: str | int | None = None
    last_modified: str | int | None = None
    private: bool = False


class _ModelScopePage(Struct):
    models: list[_ModelScopeModel] | None
    total_count: int | None = None


class _ModelScopeAnswer(Struct):
    success: bool = True
    message: str | None = None
    data: _ModelScopePage | None = None


def _modelscope_models(poll: Poll, org: str) -> Iterator[Model]:
    count = 0
    for page in range(1, _MOST_MODELS // _PAGE_SIZE + 1):
        query = {"owner": org, "sort": "last_modified", "page_number": page, "page_size": _PAGE_SIZE}
        answer = read_as(_ModelScopeAnswer, poll.fetcher.get(f"{_MODELSCOPE}/openapi/v1/models", params=query))
        if not answer.success or answer.data is None:
            raise SourceError(Cause.HTTP_ERROR, f"the listing is refused: {answer.message or 'no reason given'}")
        models = answer.data.models or []
        for listed in models:
            if not listed.private:
                times = (parse_date(str(one or ""), BEIJING) for one in (listed.created_at, listed.last_modified))
                yield Model(listed.id, f"{_MODELSCOPE}/models/{listed.id}", str(listed.last_modified or ""), *times)
        count += len(models)
        if not models or (count >= answer.data.total_count if answer.data.total_count else len(models) < _PAGE_SIZE):
            return


def _modelscope_card(poll: Poll, model: Model) -> Reply:
    query = {"Revision": "master", "FilePath": "README.md"}
    return poll.fetcher.get(f"{_MODELSCOPE}/api/v1/models/{model.id}/repo", params=query, accept=NO_CARD)


HUBS = {
    "huggingface": Hub("Hugging Face", _hugging_face_models, _hugging_face_card, _hugging_face_card),
    "modelscope": Hub("ModelScope", _modelscope_models, _modelscope_card),
}
