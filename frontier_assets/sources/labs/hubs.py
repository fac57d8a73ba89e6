"""Follows organisations on a model hub: new models by unseen id, and cards whose text has changed."""

from collections.abc import Iterator
from typing import NamedTuple

from frontier_assets.model import Cause, Entry, PollResult, ReleaseEvent, SourceError, Subscription, sha256
from frontier_assets.settings.research import LabSource
from frontier_assets.sources.labs.hub_apis import HUBS, NO_CARD, Hub, Model
from frontier_assets.sources.labs.projects import Project, card_text, first_sentences, what_changed
from frontier_assets.sources.poll import Poll
from frontier_assets.text.decode import decode

_CARDS_AN_ORG = 60
# To tell later whether a card has changed, each poll also reads a few that it has not read before.
_SPARE_CARDS = 24


class _StoredModel(NamedTuple):
    revision: str
    card_hash: str | None


def collect(source: LabSource, poll: Poll) -> Iterator[PollResult]:
    hub = HUBS[source.kind]
    orgs = source.addresses
    spare = max(1, _SPARE_CARDS // len(orgs))
    return poll.each(orgs, lambda subscription: _OrgPoll(hub, poll, subscription, spare).read(orgs[subscription.url]))


class _OrgPoll:
    """One poll of one organisation."""

    def __init__(self, hub: Hub, poll: Poll, subscription: Subscription, spare: int) -> None:
        self._hub, self._poll, self._subscription = hub, poll, subscription
        self._known = {name: _StoredModel(*known) for name, known in subscription.state.items()}
        self._spare, self._cards_left = spare, _CARDS_AN_ORG
        self._error: SourceError | None = None

    def read(self, org: str) -> PollResult:
        url, before = self._subscription.url, dict(self._known)
        models = list({model.id: model for model in self._hub.models(self._poll, org)}.values())
        if not models and before:
            raise SourceError(Cause.EMPTY, "it no longer lists any model")
        entries = list(filter(None, map(self._news_of, models)))
        return PollResult(
            url=url,
            entries=entries,
            error=self._error,
            unchanged=self._known == before,
            state=None if self._known == before else {name: list(known) for name, known in self._known.items()},
            warnings=list(_warnings(models)),
        )

    def _news_of(self, model: Model) -> Entry | None:
        known = self._known.get(model.id)
        if known and model.revision and known.revision != model.revision:
            return self._changed_card(model, known)
        if known and known.card_hash:
            return None
        is_release = not known and self._subscription.first_read_at is not None
        has_spare = not is_release and self._spare > 0
        self._spare -= has_spare
        card = self._card(model) if is_release or has_spare else None
        self._known[model.id] = _StoredModel(model.revision, None if card is None else _hash(card))
        if known:
            return None
        return self._project(model).entry(
            ReleaseEvent.MODEL,
            key=model.id,
            title=model.id,
            url=model.url,
            summary=first_sentences(card or ""),
            content=card or "",
            published_at=model.created_at or model.changed_at,
        )

    def _changed_card(self, model: Model, known: _StoredModel) -> Entry | None:
        if (card := self._card(model)) is None:
            return None  # the old revision stays known, so the next poll looks again
        digest = _hash(card) if card else known.card_hash or _hash("")
        self._known[model.id] = _StoredModel(model.revision, digest)
        if not card or digest == known.card_hash or not any(known):
            return None
        earlier = self._card(model, known.revision) if self._hub.earlier_card else None
        if not known.card_hash and self._hub.earlier_card and earlier is None:
            self._known[model.id] = known
            return None
        if not known.card_hash and earlier and _hash(earlier) == digest:
            return None
        is_certain = known.card_hash or earlier
        return self._project(model).entry(
            ReleaseEvent.CARD,
            key=f"{model.id}@{model.revision}",
            title=f"{model.id}: model card {'changed' if is_certain else 'or files changed'}",
            url=model.url,
            summary=what_changed(earlier, card) if earlier else "",
            content=card,
            published_at=model.changed_at,
        )

    def _card(self, model: Model, revision: str | None = None) -> str | None:
        """The card's text, empty if there is none to read; None if it has to wait for another poll."""
        if self._error or self._cards_left <= 0:
            return None
        self._cards_left -= 1
        hub, poll = self._hub, self._poll
        try:
            reply = hub.earlier_card(poll, model, revision) if hub.earlier_card and revision else hub.card(poll, model)
        except SourceError as error:
            if error.cause is not Cause.TOO_LARGE:
                self._error = error
                return None
            return ""
        return "" if reply.status in NO_CARD else card_text(decode(reply.body))

    def _project(self, model: Model) -> Project:
        org, _, name = model.id.rpartition("/")
        return Project(self._hub.name, org, name)


def _warnings(models: list[Model]) -> Iterator[str]:
    if not models:
        yield "lists no models; is the name spelled right?"
    elif not any(model.revision for model in models):
        yield "its listing gives no revisions, so changed cards go unseen"


def _hash(card: str) -> str:
    return sha256("".join(card.split()))[:12]
