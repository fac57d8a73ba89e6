"""The raw stage: polls sources, and stores what they read together with how each poll went."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from datetime import date, timedelta

from frontier_assets.docket.stage import stored_notices
from frontier_assets.enrich.stage import llm_extractor
from frontier_assets.ingest.health import describe
from frontier_assets.ingest.polling import poll_all
from frontier_assets.ingest.raw_rows import pack
from frontier_assets.ingest.sql import staging, subscriptions
from frontier_assets.model import Cause, PollResult, SourceError, sha256
from frontier_assets.net.fetcher import Fetcher
from frontier_assets.net.network import Network
from frontier_assets.sources.poll import Poll, as_source_error
from frontier_assets.store import evidence
from frontier_assets.store.database import PAGE_BYTES, Database, Statement
from frontier_assets.store.run import Run
from frontier_assets.text.plain import shorten

_LONGEST_RETRY_AFTER = timedelta(hours=24)


@dataclass
class PollSummary:
    """How one source's poll went. With no readings, `ttl` or a Retry-After held it back."""

    entries: int = 0
    readings: dict[str, PollResult] = field(default_factory=dict)  # the last for each address, without its entries
    trouble: str | None = None
    errors: str | None = None


class _Writer:
    """Gathers writes into transactions of a few megabytes, never splitting one call."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._statements: list[Statement] = []
        self._size = 0

    def add(self, statements: Sequence[Statement], size: int = 0) -> None:
        self._statements += statements
        self._size += size
        if self._size >= PAGE_BYTES:
            self.flush()

    def flush(self) -> None:
        if self._statements:
            self._db.apply(self._statements)
        self._statements, self._size = [], 0


def collect(
    run: Run,
    names: Sequence[str],
    since: date | None = None,
    on_done: Callable[[str, PollSummary], None] = lambda name, outcome: None,
) -> dict[str, PollSummary]:
    sources = run.settings.sources
    settings_hashes = {name: sha256(sources[name].model_dump_json()) for name in names}
    stored, notices = subscriptions.stored(run.db, settings_hashes), stored_notices(run, names)
    outcomes: defaultdict[str, PollSummary] = defaultdict(PollSummary)
    writer = _Writer(run.db)
    with Network(run.settings) as network, llm_extractor(run) as extract:
        polls = [
            Poll(
                name=name,
                settings=run.settings,
                fetcher=Fetcher.of(network, sources[name]),
                now=run.now,
                stored=stored[name],
                since=since,
                extract=extract,
            )
            for name in names
        ]
        with closing(poll_all(network, polls, notices)) as arrivals:
            for poll, reading in arrivals:
                outcome = outcomes[poll.name]
                if reading:
                    _note(outcome, _store(writer, poll, reading, settings_hashes[poll.name]))
                else:
                    writer.add(list(_conclude(poll, outcome)))
                    on_done(poll.name, outcome)
    writer.flush()
    return dict(outcomes)


def _store(writer: _Writer, poll: Poll, reading: PollResult, settings_hash: str) -> PollResult:
    try:
        reading, rows = pack(poll, reading)
        payloads = [staging.encode(row) for row in rows]
        progress = subscriptions.save_progress(poll.name, reading, settings_hash, poll.now)
    except (TypeError, ValueError) as error:
        return _store(writer, poll, PollResult(url=reading.url, error=as_source_error(error)), settings_hash)
    # Bytes are stored by hash, so they may go ahead of the row that names them.
    for original in (original for entry in reading.entries for original in entry.originals if original.packed):
        writer.add([evidence.keep([original])], len(original.packed or b""))
    writer.add([_register(poll, [reading.url]), progress, *map(staging.append_raw, payloads)], sum(map(len, payloads)))
    return reading


def _note(outcome: PollSummary, reading: PollResult) -> None:
    outcome.entries += len(reading.entries)
    earlier = outcome.readings.get(reading.url) or PollResult(url=reading.url, unchanged=True)
    outcome.readings[reading.url] = PollResult(
        url=reading.url,
        error=earlier.error or reading.error,
        unchanged=earlier.unchanged and reading.unchanged,
        warnings=[*earlier.warnings, *reading.warnings],
        incidents=[*earlier.incidents, *reading.incidents],
    )


def _conclude(poll: Poll, outcome: PollSummary) -> Iterator[Statement]:
    def safe(text: object) -> str:
        return shorten(poll.settings.secrets.redact(str(text)), 500)

    yield _register(poll, sorted(poll.listed))
    yield subscriptions.retire_others(poll.name, poll.listed)
    failures: dict[str, SourceError] = {}
    incidents = []
    for url, reading in outcome.readings.items():
        incidents += [safe(f"{url}: {text}" if len(poll.listed) > 1 else text) for text in reading.incidents]
        if error := reading.error:
            failures[url] = error
            wait = timedelta(seconds=min(error.retry_after or 0, _LONGEST_RETRY_AFTER.total_seconds()))
            # No request was made, so supplying the secret should work at once, whatever the ttl.
            attempt_at = None if error.cause is Cause.NEEDS_SECRET else poll.now
            retry_at = poll.now + wait if wait else None
            yield subscriptions.save_failure(poll.name, url, error.cause, safe(error), attempt_at, retry_at)
        else:
            yield subscriptions.save_success(poll.name, url, poll.now, reading.unchanged, map(safe, reading.warnings))
    if outcome.readings:
        first = next(iter(failures.values()), None)
        outcome.trouble = describe(first.cause, safe(first)) if first else None
        outcome.errors = "; ".join(safe(f"{url}: {error}") for url, error in failures.items()) or None
        yield subscriptions.record_run(poll.name, poll.now, first.cause if first else None, outcome.errors, incidents)


def _register(poll: Poll, urls: Sequence[str]) -> Statement:
    masked = {url: poll.settings.secrets.redact(url) for url in urls}
    return subscriptions.register(poll.name, poll.settings.sources[poll.name].kind, masked)
