"""Items that failed a stage. Each waits here, so that the rest go on, until it changes or the code is upgraded."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import timedelta
from enum import StrEnum, auto
from functools import cache
from pathlib import Path
from typing import Self, TypeVar

from msgspec import Struct

from frontier_assets.model import Item, code_hash, sha256
from frontier_assets.store.database import Statement, each, once, stamp
from frontier_assets.store.run import Run
from frontier_assets.text.plain import shorten
from frontier_assets.workers import is_machines_fault, reason_for

T = TypeVar("T")

_INPUTS_KEPT_FOR = timedelta(days=30)
_QUEUE = "INSERT INTO raw_rows (size, payload) SELECT length(payload), payload FROM set_aside WHERE key = ?"
_NEWEST = "id = (SELECT max(id) FROM raw_rows)"


class Stage(StrEnum):
    RAW = auto()
    NORMALIZED = auto()
    VERSIONED = auto()
    CLASSIFIED = auto()
    DOCKET_CHANGES = auto()
    RULEBOOK = auto()
    FILINGS = auto()
    DIGEST = auto()


# What gives each stage its item again. The others meet theirs at the next poll.
# Every statement is given the item's key, which `? IS NOT NULL` only uses up.
_RETRY = {
    Stage.NORMALIZED: [_QUEUE],
    # Only `raw_rows` gives out ids.
    Stage.VERSIONED: [
        _QUEUE,
        f"INSERT INTO normalized_rows SELECT id, size, payload FROM raw_rows WHERE {_NEWEST} AND ? IS NOT NULL",
        f"DELETE FROM raw_rows WHERE {_NEWEST} AND ? IS NOT NULL",
    ],
    Stage.RULEBOOK: ["UPDATE rule_notices SET reader = NULL WHERE ? IS NOT NULL"],
    # Lists build on one another, so all are read again. Those before this version are not news.
    Stage.FILINGS: [
        """UPDATE filing_state SET read_to = -1, quiet_to = max(quiet_to, min(read_to, CAST(payload AS INTEGER) - 1))
           FROM set_aside WHERE key = ?"""
    ],
    Stage.DIGEST: [
        """UPDATE reports SET message_id = NULL FROM set_aside
           WHERE key = ? AND kind = json_extract(payload, '$[0]') AND ref = json_extract(payload, '$[1]')"""
    ],
    Stage.CLASSIFIED: [
        """UPDATE items SET unclassified = coalesce(unclassified, json_extract(payload, '$[1]'))
           FROM set_aside WHERE key = ? AND items.id = json_extract(payload, '$[0]')"""
    ],
}


class Failure(Struct, frozen=True, kw_only=True):
    key: str
    stage: Stage
    error: Exception
    source: str | None = None
    title: str
    url: str | None = None
    digest: str | None = None
    payload: str | None = None

    @classmethod
    def of_item(cls, item: Item, key: str, stage: Stage, error: Exception, payload: str | None = None) -> Self:
        return cls(
            key=key, stage=stage, error=error, source=item.source, title=item.title, url=item.url, payload=payload
        )


def add(run: Run, failures: Iterable[Failure]) -> Statement:
    rows = []
    for one in failures:
        what = (one.key, one.stage, one.source, *describe(run, one), one.digest)
        rows.append((*what, _installed_code(), stamp(run.now), one.payload))
    return each("INSERT OR REPLACE INTO set_aside VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)


def describe(run: Run, failure: Failure) -> tuple[str, str]:
    """Its label, and words that complete "it …"."""

    def safe(text: str) -> str:
        return shorten(run.settings.secrets.redact(text), 200)

    label = f"“{safe(shorten(failure.title, 80))}”" + (f" ({safe(failure.url)})" if failure.url else "")
    return label, safe(reason_for(failure.error))


def add_inputs(run: Run, refused: Mapping[str, str]) -> Statement:
    return each(
        "INSERT OR IGNORE INTO set_aside (key, stage, reason, code, set_at) VALUES (?, ?, ?, ?, ?)",
        ((key, Stage.RAW, reason, _installed_code(), stamp(run.now)) for key, reason in refused.items()),
    )


def forget(keys: Iterable[str]) -> Statement:
    return each("DELETE FROM set_aside WHERE key = ?", ((key,) for key in keys))


def retry_after_upgrade(run: Run) -> dict[str, str]:
    """Queue again whatever other code set aside. Returns the inputs that are still refused, and why."""
    refused, statements = {}, []
    for row in run.db.rows("SELECT key, stage, reason, code, set_at FROM set_aside ORDER BY set_at"):
        is_input = row["stage"] == Stage.RAW
        if row["code"] != _installed_code() or (is_input and row["set_at"] < stamp(run.now - _INPUTS_KEPT_FOR)):
            statements += [*(once(sql, row["key"]) for sql in _RETRY.get(row["stage"], ())), forget([row["key"]])]
        elif is_input:
            refused[row["key"]] = row["reason"]
    if statements:
        run.db.apply(statements)
    return refused


def culprits(items: Sequence[T], attempt: Callable[[Sequence[T]], object]) -> Iterator[tuple[T, Exception]]:
    """The items for which `attempt` fails, found by halving. It must write nothing."""
    try:
        attempt(items)
    except Exception as error:
        if is_machines_fault(error) or isinstance(error, OSError):
            raise
        if len(items) == 1:
            yield items[0], error
        elif items:
            yield from culprits(items[: len(items) // 2], attempt)
            yield from culprits(items[len(items) // 2 :], attempt)


@cache
def _installed_code() -> str:
    """Not the version number, which neither a pull nor a newer library changes."""
    own = code_hash(path for path in Path(__file__).parents[1].rglob("*") if path.suffix in {".py", ".j2", ".toml"})
    libraries = sorted({found.name for folder in sys.path if folder for found in Path(folder).glob("*.dist-info")})
    return sha256(" ".join((own, *libraries)))[:16]
