"""The queue of things that a digest has yet to tell. Each is told once, unless its digest is carried over."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from enum import StrEnum, auto
from typing import Any

from frontier_assets.store.database import Database, Statement, each, once


class ReportKind(StrEnum):
    """What a report's `ref` names."""

    ITEM = auto()  # a row of items
    CHANGE = auto()  # a row of docket_changes
    DOUBT = auto()  # a row of docket_doubts
    FINAL_RULE = auto()  # a row of final_rules
    TAKES_EFFECT = auto()  # a day and the id of a rule
    FILINGS = auto()  # a row of filing_summaries
    FILING_PROBLEM = auto()  # a sentence for the heartbeat
    SUGGESTION = auto()  # a publisher, by name


Refs = Mapping[ReportKind, list[Any]]


def queue(kind: ReportKind, refs: Iterable[int | str]) -> Statement:
    """Make things due. One that has been told stays told."""
    return each("INSERT INTO reports (kind, ref) VALUES (?, ?) ON CONFLICT DO NOTHING", ((kind, ref) for ref in refs))


def replace_due(kind: ReportKind, refs: Iterable[int | str]) -> list[Statement]:
    """Make these, and no others of their kind, due."""
    return [once("DELETE FROM reports WHERE message_id IS NULL AND kind = ?", kind), queue(kind, refs)]


def due(db: Database) -> Refs:
    found = defaultdict(list)
    for row in db.rows("SELECT kind, ref FROM reports WHERE message_id IS NULL"):
        found[ReportKind(row["kind"])].append(row["ref"])
    return found


def mark_told(told: Refs, message_id: str) -> Statement:
    rows = ((message_id, kind, ref) for kind, refs in told.items() for ref in refs)
    return each("UPDATE reports SET message_id = ? WHERE kind = ? AND ref = ?", rows)


def carry_over(message_id: str) -> list[Statement]:
    """Hand all that a digest told to the next one. Its date stays used."""
    return [
        once("UPDATE reports SET message_id = NULL WHERE message_id = ?", message_id),
        once("UPDATE digests SET carried_over = 1 WHERE message_id = ?", message_id),
    ]
