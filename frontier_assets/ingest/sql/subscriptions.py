"""What polls leave behind: a row of `feeds` for each subscription, and one of `source_runs` for each source."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime

from msgspec import convert, json

from frontier_assets.model import Cause, PollResult, SourcePast, Subscription, sha256
from frontier_assets.store.database import AMONG, Database, Row, Statement, as_json, each, once, stamp

_STATUS = """name, url, title, active, error, error_kind AS cause, warnings,
             first_read_at, last_attempt_at, last_success_at, retry_at"""


def rows(db: Database) -> list[Row]:
    """Every subscription, with its source's past. A source with a past and no subscription has a row of NULLs."""
    return db.rows(
        f"""SELECT {_STATUS}, url_key, kind, settings_hash, state, validators, key_scopes, former_names
            FROM (SELECT name FROM feeds UNION SELECT name FROM source_pasts)
                 LEFT JOIN feeds USING (name) LEFT JOIN source_pasts USING (name)"""
    )


def stored(feeds: Iterable[Row], settings_hashes: Mapping[str, str]) -> dict[str, dict[str, Subscription]]:
    """Source -> address digest -> subscription. Validators lapse when a source's settings change."""
    found: dict[str, dict[str, Subscription]] = {name: {} for name in settings_hashes}
    for row in feeds:
        if row["name"] in found and row["url_key"]:
            lapsed = {} if row["settings_hash"] == settings_hashes[row["name"]] else {"validators": None}
            found[row["name"]][row["url_key"]] = _subscription(row | lapsed)
    return found


def pasts(feeds: Iterable[Row]) -> dict[str, SourcePast]:
    return {
        row["name"]: SourcePast(tuple(json.decode(row["key_scopes"])), tuple(json.decode(row["former_names"])))
        if row["key_scopes"]
        else SourcePast((row["name"],))
        for row in feeds
    }


def register(name: str, kind: str, masked_urls: Mapping[str, str]) -> Statement:
    return each(
        "INSERT INTO feeds (name, url_key, url, kind) VALUES (?, ?, ?, ?) "
        "ON CONFLICT DO UPDATE SET kind = excluded.kind, active = 1",
        ((name, sha256(url), masked, kind) for url, masked in masked_urls.items()),
    )


def retire_others(name: str, urls: Iterable[str]) -> Statement:
    return once(f"UPDATE feeds SET active = 0 WHERE name = ? AND url_key NOT {AMONG}", name, as_json(map(sha256, urls)))


def save_progress(name: str, result: PollResult, settings_hash: str, now: datetime) -> Statement:
    """What must commit together with the result's entries."""
    return once(
        """UPDATE feeds SET
               first_read_at = coalesce(first_read_at, ?1), validators = coalesce(?2, validators),
               settings_hash = iif(?2 IS NULL, settings_hash, ?3), state = coalesce(?4, state),
               title = coalesce(?5, title), dialect = coalesce(?6, dialect),
               dialect_declared = coalesce(?7, dialect_declared), conformance_notes = coalesce(?8, conformance_notes)
           WHERE name = ?9 AND url_key = ?10""",
        stamp(now) if result.entries or not result.error else None,
        _json_or_null(result.validators),
        settings_hash,
        _json_or_null(result.state),
        result.title,
        result.dialect,
        result.dialect_declared,
        _json_or_null(result.conformance_notes),
        name,
        sha256(result.url),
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


def health(db: Database) -> defaultdict[str, list[Subscription]]:
    """Each source's subscriptions, without their state and validators."""
    found = defaultdict(list)
    for row in db.rows(f"SELECT {_STATUS}, NULL AS state, NULL AS validators FROM feeds"):
        found[row["name"]].append(_subscription(row))
    return found


def _json_or_null(value: object) -> str | None:
    return None if value is None else json.encode(value).decode()


def _subscription(row: Row) -> Subscription:
    decoded = {name: json.decode(row[name]) for name in ("state", "validators", "warnings") if row[name]}
    return convert(row | {"state": {}} | decoded, Subscription, strict=False)
