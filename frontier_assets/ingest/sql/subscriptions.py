"""What polls leave behind: a row of `feeds` for each subscription, and one of `source_runs` for each source."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime

from msgspec import json

from frontier_assets.ingest.health import FeedHealth
from frontier_assets.model import Cause, PollResult, Subscription, Validators, sha256
from frontier_assets.store.database import AMONG, Database, Statement, as_json, each, moment, once, stamp


def stored(db: Database, settings_hashes: Mapping[str, str]) -> dict[str, dict[str, Subscription]]:
    """Source -> address digest -> subscription. Validators lapse when a source's settings change."""
    found: dict[str, dict[str, Subscription]] = {name: {} for name in settings_hashes}
    for row in db.rows(f"SELECT * FROM feeds WHERE name {AMONG}", as_json(found)):
        still_valid = row["validators"] and row["settings_hash"] == settings_hashes[row["name"]]
        found[row["name"]][row["url_key"]] = Subscription(
            url=row["url"],
            validators=json.decode(row["validators"], type=Validators) if still_valid else None,
            state=json.decode(row["state"] or "{}"),
            first_read_at=moment(row["first_read_at"]),
            last_attempt_at=moment(row["last_attempt_at"]),
            last_success_at=moment(row["last_success_at"]),
            retry_at=moment(row["retry_at"]),
        )
    return found


def register(name: str, kind: str, masked_urls: Mapping[str, str]) -> Statement:
    return each(
        "INSERT INTO feeds (name, url_key, url, kind) VALUES (?, ?, ?, ?) "
        "ON CONFLICT DO UPDATE SET kind = excluded.kind, active = 1",
        ((name, sha256(url), masked, kind) for url, masked in masked_urls.items()),
    )


def retire_others(name: str, urls: Iterable[str]) -> Statement:
    return once(
        f"UPDATE feeds SET active = 0 WHERE name = ? AND url_key NOT {AMONG}",
        name,
        as_json(map(sha256, urls)),
    )


def save_progress(name: str, reading: PollResult, settings_hash: str, now: datetime) -> Statement:
    """What must commit together with the reading's entries."""

    def encoded(value: object) -> str | None:
        return None if value is None else json.encode(value).decode()

    return once(
        """UPDATE feeds SET
               first_read_at = coalesce(first_read_at, ?1), validators = coalesce(?2, validators),
               settings_hash = iif(?2 IS NULL, settings_hash, ?3), state = coalesce(?4, state),
               title = coalesce(?5, title), dialect = coalesce(?6, dialect),
               dialect_declared = coalesce(?7, dialect_declared), conformance_notes = coalesce(?8, conformance_notes)
           WHERE name = ?9 AND url_key = ?10""",
        stamp(now) if reading.entries or not reading.error else None,
        encoded(reading.validators),
        settings_hash,
        encoded(reading.state),
        reading.title,
        reading.dialect,
        reading.dialect_declared,
        encoded(reading.conformance_notes),
        name,
        sha256(reading.url),
    )


def save_success(name: str, url: str, now: datetime, unchanged: bool, warnings: Iterable[str]) -> Statement:
    return once(
        """UPDATE feeds SET last_status = ?1, last_attempt_at = ?2, last_success_at = ?2, warnings = ?3,
                            error = NULL, error_kind = NULL, retry_at = NULL
           WHERE name = ?4 AND url_key = ?5""",
        "revalidated" if unchanged else "fresh",
        stamp(now),
        as_json(warnings),
        name,
        sha256(url),
    )


def save_failure(
    name: str, url: str, cause: Cause, error: str, attempt_at: datetime | None, retry_at: datetime | None
) -> Statement:
    return once(
        """UPDATE feeds SET last_status = iif(last_success_at IS NULL, 'error', 'stale-error'), error_kind = ?,
                            error = ?, last_attempt_at = coalesce(?, last_attempt_at), retry_at = ?
           WHERE name = ? AND url_key = ?""",
        cause,
        error,
        stamp(attempt_at),
        stamp(retry_at),
        name,
        sha256(url),
    )


def record_run(name: str, now: datetime, cause: Cause | None, error: str | None, incidents: list[str]) -> Statement:
    """The heartbeat row. It reads `empty` until the version stage finds something new."""
    return once(
        "INSERT INTO source_runs (source, run_at, ok, status, error, error_kind, incidents) VALUES (?,?,?,?,?,?,?)",
        name,
        stamp(now),
        cause is None,
        "error" if cause else "empty",
        error,
        cause,
        as_json(incidents) if incidents else None,
    )


def count_items(counts: Mapping[tuple[str, datetime], int]) -> Statement:
    return each(
        """UPDATE source_runs SET item_count = item_count + ?, status = iif(ok, 'success', 'error')
           WHERE id = (SELECT max(id) FROM source_runs WHERE source = ? AND run_at = ?)""",
        ((count, name, stamp(run_at)) for (name, run_at), count in counts.items()),
    )


def health(db: Database) -> defaultdict[str, list[FeedHealth]]:
    found = defaultdict(list)
    columns = "name, url, title, active, error, error_kind, warnings, last_attempt_at, last_success_at"
    for row in db.rows(f"SELECT {columns} FROM feeds"):
        found[row["name"]].append(
            FeedHealth(
                url=row["url"],
                title=row["title"],
                active=bool(row["active"]),
                cause=Cause(row["error_kind"]) if row["error_kind"] else None,
                error=row["error"],
                warnings=json.decode(row["warnings"]),
                last_attempt_at=moment(row["last_attempt_at"]),
                last_success_at=moment(row["last_success_at"]),
            )
        )
    return found
