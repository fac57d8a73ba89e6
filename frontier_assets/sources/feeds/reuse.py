"""Notices a feed that puts a different post under an id or link that it has used, which would read as an edit."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple, Self

from frontier_assets.sources.feeds.identity import fingerprint
from frontier_assets.sources.feeds.parse import FeedEntry
from frontier_assets.text.links import canonical_link

# Ids that go by position move together, so the top of the list is enough to show it.
_WATCHED = 10


class Traits(NamedTuple):
    """What an entry is recognised by, as fingerprints. A part that the entry lacks is empty."""

    id: str
    link: str
    title: str
    text: str
    day: str  # of publication; empty where the only date is that of the last edit

    @classmethod
    def of(cls, entry: FeedEntry[datetime]) -> Self:
        parts = (entry.id, entry.link and canonical_link(entry.link), entry.title, entry.content or entry.summary)
        id_, link, title, text = (fingerprint(part) if part else "" for part in parts)
        day = entry.published.date().isoformat() if entry.published and entry.published != entry.updated else ""
        return cls(id_, link, title, text, day)


def watched(entries: Sequence[FeedEntry[datetime]]) -> list[Traits]:
    return [Traits.of(entry) for entry in entries[:_WATCHED]]


def reuses_ids(before: Sequence[Traits], now: Sequence[Traits]) -> bool:
    """Whether an id has passed between two posts, going by a post that stays listed or by how little they share."""
    staying = {(post.link, post.title) for post in before} & {(post.link, post.title) for post in now}
    owners = _by_id(before)
    return any(
        staying & {(old.link, old.title), (new.link, new.title)}
        or (old.link != new.link and _differ(old, new))
        or is_succession(before, now)
        for new in _by_id(now).values()
        if (old := owners.get(new.id)) and old.title != new.title
    )


def is_succession(before: Sequence[Traits], now: Sequence[Traits]) -> bool:
    """Whether a feed of one entry now holds another text, published on a later day."""
    if len(before) != 1 or len(now) != 1:
        return False
    return "" < before[0].day < now[0].day and _differ(before[0], now[0])


def _by_id(posts: Sequence[Traits]) -> dict[str, Traits]:
    """An id that two entries hold at once is dealt with alone, and says nothing of the others."""
    ids = [post.id for post in posts]
    return {post.id: post for post in posts if post.id and ids.count(post.id) == 1}


def _differ(old: Traits, new: Traits) -> bool:
    return not any(was and was == is_now for was, is_now in ((old.text, new.text), (old.day, new.day)))
