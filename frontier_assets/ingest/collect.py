"""The raw stage: polls sources, and stores what they read together with how each poll went."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from datetime import date, timedelta
from typing import Any

from msgspec import Struct, json
from msgspec.structs import replace

from frontier_assets.docket.stage import stored_notices
from frontier_assets.enrich.stage import llm_extractor
from frontier_assets.ingest.addresses import follow_addresses, settings_hash
from frontier_assets.ingest.health import describe
from frontier_assets.ingest.polling import poll_all
from frontier_assets.ingest.sql import staging, subscriptions
from frontier_assets.model import Batch, Cause, Entry, PollResult, Sighting, SourceError, key_digest, sha256
from frontier_assets.net.fetcher import Fetcher
from frontier_assets.net.network import Network
from frontier_assets.settings.secrets import Secrets
from frontier_assets.sources.poll import LONGEST_RETRY_AFTER, Poll, as_source_error
from frontier_assets.store import evidence, set_aside
from frontier_assets.store.connect import on_turso
from frontier_assets.store.database import PAGE_BYTES, Database, Row, Statement
from frontier_assets.store.run import Run
from frontier_assets.text.plain import shorten
from frontier_assets.workers import reason_for

_ROW_BYTES = 1_000_000
# A value on Turso holds 5 MB, and an entry's search text is larger than the entry.
_TURSO_ENTRY_BYTES = 2_000_000
_TEXT_FIELDS = ("title", "url", "author", "summary", "content", "categories", "enclosure", "details")


class PollSummary(Struct):
    """How one source's poll went. With no results, `ttl` or a Retry-After held it back."""

    entries: int = 0
    results: dict[str, PollResult] = {}  # the last for each address, without its entries
    trouble: str | None = None
    errors: str | None = None


class _BufferedWriter:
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


class _KeyDigests:
    """Hashes a source's keys in its own scope, and remembers what they were in the scopes that it inherited."""

    def __init__(self, scopes: Sequence[str]) -> None:
        self._scopes = scopes
        self._former: dict[str, list[str]] = {}

    def of(self, key: str) -> str:
        own, *former = (key_digest(scope, key) for scope in self._scopes)
        if former:
            self._former[own] = former
        return own

    def former(self, entries: Sequence[Entry], sightings: Sequence[Sighting]) -> dict[str, list[str]]:
        keys = [*(key for one in entries for key in (one.key, *one.aliases)), *(one.key for one in sightings)]
        return {key: self._former[key] for key in keys if key in self._former}


def collect(
    run: Run,
    names: Sequence[str],
    since: date | None = None,
    on_done: Callable[[str, PollSummary], None] = lambda name, summary: None,
) -> dict[str, PollSummary]:
    """Poll the named sources at once and queue their entries. `on_done` is called as each source ends."""
    sources = run.settings.sources
    settings_hashes = {name: settings_hash(sources[name]) for name in names}
    feeds = follow_addresses(run.db, run.settings)
    scopes = _key_scopes(feeds, names)
    stored, notices = subscriptions.stored(feeds, settings_hashes), stored_notices(run, names)
    summaries: defaultdict[str, PollSummary] = defaultdict(PollSummary)
    writer, refused = _BufferedWriter(run.db), set_aside.retry_after_upgrade(run)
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
        with closing(poll_all(network, polls, notices, refused)) as arrivals:
            for poll, result in arrivals:
                summary = summaries[poll.name]
                if result:
                    _add_to(summary, _store(writer, poll, result, settings_hashes[poll.name], scopes[poll.name]))
                else:
                    writer.add(list(_status_writes(poll, summary)))
                    on_done(poll.name, summary)
    writer.add([set_aside.add_inputs(run, refused)])
    writer.flush()
    return dict(summaries)


def queue_result(db: Database, poll: Poll, result: PollResult, also: Sequence[Statement]) -> None:
    """Queue what was fetched outside a routine poll, and leave the subscription as it is. `also` commits with it."""
    scopes = _key_scopes(follow_addresses(db, poll.settings), [poll.name])
    result, rows = _pack(poll, result, scopes[poll.name])
    writer = _BufferedWriter(db)
    _keep_originals(writer, poll, result)
    writer.add([*(staging.append_raw(poll.settings, json.encode(row)) for row in rows), *also])
    writer.flush()
    poll.downloads.clear()


def _key_scopes(feeds: Sequence[Row], names: Sequence[str]) -> dict[str, Sequence[str]]:
    pasts = subscriptions.pasts(feeds)
    return {name: pasts[name].key_scopes if name in pasts else [name] for name in names}


def _store(
    writer: _BufferedWriter, poll: Poll, result: PollResult, source_hash: str, scopes: Sequence[str]
) -> PollResult:
    try:
        result, rows = _pack(poll, result, scopes)
        payloads = [json.encode(row) for row in rows]
        progress = subscriptions.save_progress(poll.name, result, source_hash, poll.now)
    except (TypeError, ValueError) as error:
        return _store(writer, poll, PollResult(url=result.url, error=as_source_error(error)), source_hash, scopes)
    _keep_originals(writer, poll, result)
    queued = (staging.append_raw(poll.settings, payload) for payload in payloads)
    writer.add([_register(poll, [result.url]), progress, *queued], sum(map(len, payloads)))
    return result


def _keep_originals(writer: _BufferedWriter, poll: Poll, result: PollResult) -> None:
    """Bytes are stored by hash, so they may go ahead of the row that names them."""
    for digest in dict.fromkeys(original.sha256 for entry in result.entries for original in entry.originals):
        if (served := poll.downloads.get(digest)) is not None:
            writer.add(*evidence.keep(digest, served, poll.settings.secrets))


def _pack(poll: Poll, result: PollResult, scopes: Sequence[str]) -> tuple[PollResult, list[Batch[Entry]]]:
    """Hash keys, mask secrets and split into batches. An entry too large to store becomes the result's error."""
    secrets = poll.settings.secrets
    result = replace(
        result, **{name: _clean(getattr(result, name), secrets) for name in ("state", "title", "conformance_notes")}
    )
    if (held := result.validators) and _clean(said := [held.etag, held.last_modified], secrets) != said:
        result = replace(result, validators=replace(held, etag=None, last_modified=None))
    digests = _KeyDigests(scopes)
    batches: list[list[Entry]] = [[]]
    size = 0
    for as_read in result.entries:
        try:
            entry = _storable(poll, as_read, digests)
            entry_size = len(json.encode(entry))
        except Exception as failure:
            # There is no form in which to keep it, so the address is read in full until it can be stored.
            left_out = f"left out “{shorten(as_read.title, 60)}”: it {reason_for(failure)}"
            result = replace(result, warnings=[*result.warnings, left_out], validators=None)
            continue
        if entry_size > _TURSO_ENTRY_BYTES and on_turso(poll.settings):
            error = SourceError(Cause.TOO_LARGE, f"{shorten(entry.title, 60)} is over the 2 MB that Turso can hold")
            result = replace(result, error=result.error or error, validators=None)
            continue
        if size > _ROW_BYTES:
            batches.append([])
            size = 0
        batches[-1].append(entry)
        size += entry_size
    sightings = [Sighting(digests.of(seen.key), _clean(seen.facts, secrets)) for seen in result.sightings]
    rows = [
        Batch(
            source=poll.name,
            category=poll.settings.sources[poll.name].category,
            seen_at=poll.now,
            baseline=poll.subscription(result.url).first_read_at is None,
            entries=batch,
            sightings=sightings if batch is batches[-1] else [],
            feed_key=sha256(result.url),
            former_keys=digests.former(batch, sightings),
        )
        for batch in batches
    ]
    return result, [row for row in rows if row.entries or row.sightings]


def _storable(poll: Poll, entry: Entry, digests: _KeyDigests) -> Entry:
    secrets = poll.settings.secrets
    return replace(
        entry,
        key=digests.of(entry.key),
        aliases=tuple(map(digests.of, entry.aliases)),
        originals=tuple(
            replace(original, url=_clean(original.url, secrets), name=_clean(original.name, secrets))
            for original in entry.originals
        ),
        **{name: _clean(value, secrets) for name in _TEXT_FIELDS if (value := getattr(entry, name))},
    )


def _clean(value: Any, secrets: Secrets) -> Any:
    """The value with its secrets masked, in a form that can be stored. One that needs neither is not walked."""
    if isinstance(value, str):
        # Sites cut emoji in half, and half of one cannot be encoded.
        return secrets.scrub(value.encode(errors="replace").decode())
    with suppress(TypeError, ValueError):
        if not secrets.are_in_json(json.encode(value)):
            return value
    if isinstance(value, dict):
        return {_clean(key, secrets): _clean(inner, secrets) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_clean(inner, secrets) for inner in value]
    return value


def _add_to(summary: PollSummary, result: PollResult) -> None:
    summary.entries += len(result.entries)
    earlier = summary.results.get(result.url) or PollResult(url=result.url, unchanged=True)
    summary.results[result.url] = PollResult(
        url=result.url,
        error=earlier.error or result.error,
        unchanged=earlier.unchanged and result.unchanged,
        warnings=[*earlier.warnings, *result.warnings],
        incidents=[*earlier.incidents, *result.incidents],
    )


def _status_writes(poll: Poll, summary: PollSummary) -> Iterator[Statement]:
    def safe(text: object) -> str:
        return shorten(poll.settings.secrets.redact(str(text)), 500)

    yield _register(poll, sorted(poll.listed))
    yield subscriptions.retire_others(poll.name, poll.listed)
    failures: dict[str, SourceError] = {}
    incidents = []
    for url, result in summary.results.items():
        incidents += [safe(f"{url}: {text}" if len(poll.listed) > 1 else text) for text in result.incidents]
        if error := result.error:
            failures[url] = error
            wait = timedelta(seconds=min(error.retry_after or 0, LONGEST_RETRY_AFTER.total_seconds()))
            # No request was made, so supplying the secret should work at once, whatever the ttl.
            attempt_at = None if error.cause is Cause.NEEDS_SECRET else poll.now
            retry_at = poll.now + wait if wait else None
            yield subscriptions.save_failure(poll.name, url, error.cause, safe(error), attempt_at, retry_at)
        else:
            yield subscriptions.save_success(poll.name, url, poll.now, result.unchanged, map(safe, result.warnings))
    if summary.results:
        first = next(iter(failures.values()), None)
        summary.trouble = describe(first.cause, safe(first)) if first else None
        summary.errors = "; ".join(safe(f"{url}: {error}") for url, error in failures.items()) or None
        yield subscriptions.record_run(poll.name, poll.now, first.cause if first else None, summary.errors, incidents)


def _register(poll: Poll, urls: Sequence[str]) -> Statement:
    masked = {url: poll.settings.secrets.redact(url) for url in urls}
    return subscriptions.register(poll.name, poll.settings.sources[poll.name].kind, masked)
