"""Tries sources for real, as at first contact, and stores nothing."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from itertools import count
from pathlib import Path

from frontier_assets.enrich.stage import llm_extractor
from frontier_assets.ingest.polling import poll_all
from frontier_assets.model import Entry, PollResult, SourceError
from frontier_assets.net.fetcher import Fetcher
from frontier_assets.net.network import Network
from frontier_assets.settings import Settings
from frontier_assets.sources.poll import Poll
from frontier_assets.store.run import Run
from frontier_assets.store.scratch import empty_store

_ENTRIES_SHOWN = 3


@dataclass
class Finding:
    """What one address gave."""

    count: int = 0
    first: list[Entry] = field(default_factory=list)
    error: SourceError | None = None
    remarks: list[str] = field(default_factory=list)

    def add(self, reading: PollResult) -> None:
        self.count += len(reading.entries)
        self.first = [*self.first, *reading.entries][:_ENTRIES_SHOWN]
        self.error = self.error or reading.error
        self.remarks += [*reading.warnings, *(reading.conformance_notes or ())]


def examine(settings: Settings, names: Sequence[str], save: Path | None) -> Iterator[tuple[str, dict[str, Finding]]]:
    """Each source's findings by address, as it finishes. Replies are written under `save`, if given."""
    now, numbers = datetime.now(UTC), count(1)
    findings: dict[str, dict[str, Finding]] = {name: {} for name in names}

    def keep(folder: Path, url: str, status: int, body: bytes) -> None:
        label = re.sub(r"\W+", "-", settings.secrets.redact(url).partition("://")[2])[:60]
        folder.mkdir(parents=True, exist_ok=True)
        # Latin-1 maps bytes to characters one to one, so only the secrets change.
        safe = settings.secrets.scrub(body.decode("latin-1")).encode("latin-1")
        (folder / f"{next(numbers):03}-{status}-{label}").write_bytes(safe)

    with Network(settings) as network, empty_store() as db, llm_extractor(Run(settings, db, now)) as extract:
        polls = []
        for name in names:
            on_reply = partial(keep, save / name) if save else None
            fetcher = replace(Fetcher.of(network, settings.sources[name]), retries=0, on_reply=on_reply)
            polls.append(Poll(name=name, settings=settings, fetcher=fetcher, now=now, extract=extract))
        for poll, reading in poll_all(network, polls):
            if reading:
                findings[poll.name].setdefault(reading.url, Finding()).add(reading)
            else:
                yield poll.name, findings[poll.name]
