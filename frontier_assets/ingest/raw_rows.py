"""Packs a poll's result into rows that are safe to store: keys hashed, secrets masked, and none too large."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import msgspec

from frontier_assets.model import Batch, Cause, Entry, PollResult, Sighting, SourceError, key_digest
from frontier_assets.settings.secrets import Secrets
from frontier_assets.sources.poll import Poll
from frontier_assets.store.connect import on_turso
from frontier_assets.text.plain import shorten

_ROW_BYTES = 1_000_000
# A value there holds 5 MB, and an entry's search text is larger than the entry.
_TURSO_ENTRY_BYTES = 2_000_000
_TEXT_FIELDS = ("title", "url", "author", "summary", "content", "categories", "enclosure", "details")


def pack(poll: Poll, result: PollResult) -> tuple[PollResult, list[Batch[Entry]]]:
    """The result as it may be stored, and its rows. An entry that cannot be stored becomes the result's error."""
    secrets = poll.settings.secrets
    result = replace(
        result, **{name: _clean(getattr(result, name), secrets) for name in ("state", "title", "conformance_notes")}
    )
    batches: list[list[Entry]] = [[]]
    size = 0
    for entry in _entries(poll, result):
        entry_size = len(msgspec.json.encode(entry))
        if entry_size > _TURSO_ENTRY_BYTES and on_turso(poll.settings):
            error = SourceError(Cause.TOO_LARGE, f"{shorten(entry.title, 60)} is over the 2 MB that Turso can hold")
            result = replace(result, error=result.error or error, validators=None)
            continue
        if size > _ROW_BYTES:
            batches.append([])
            size = 0
        batches[-1].append(entry)
        size += entry_size
    sightings = [Sighting(key_digest(poll.name, seen.key), _clean(seen.facts, secrets)) for seen in result.sightings]
    rows = [
        Batch(
            source=poll.name,
            category=poll.settings.sources[poll.name].category,
            seen_at=poll.now,
            baseline=poll.subscription(result.url).first_read_at is None,
            entries=batch,
            sightings=sightings if batch is batches[-1] else [],
        )
        for batch in batches
    ]
    return result, [row for row in rows if row.entries or row.sightings]


def _entries(poll: Poll, result: PollResult) -> Iterator[Entry]:
    secrets = poll.settings.secrets
    for entry in result.entries:
        yield replace(
            entry,
            key=key_digest(poll.name, entry.key),
            aliases=tuple(key_digest(poll.name, alias) for alias in entry.aliases),
            originals=tuple(
                replace(original, url=_clean(original.url, secrets), name=_clean(original.name, secrets), packed=None)
                for original in entry.originals
            ),
            **{name: _clean(value, secrets) for name in _TEXT_FIELDS if (value := getattr(entry, name))},
        )


def _clean(value: Any, secrets: Secrets) -> Any:
    if isinstance(value, str):
        # Sites cut emoji in half, and half of one cannot be encoded.
        return secrets.scrub(value.encode(errors="replace").decode())
    if isinstance(value, dict):
        return {_clean(key, secrets): _clean(inner, secrets) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_clean(inner, secrets) for inner in value]
    return value
