"""The digest stage: once a day, everything not yet told becomes one message in the outbox."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum, auto

from msgspec.structs import replace

from frontier_assets.delivery import outbox
from frontier_assets.delivery.blocks import Block, Due, ItemLine
from frontier_assets.delivery.stage import retire_stale_digests
from frontier_assets.digest.capture_hint import capture_hints
from frontier_assets.digest.compose import Section, compose_digest
from frontier_assets.digest.culprits import without_culprits
from frontier_assets.digest.heartbeat import read_heartbeat
from frontier_assets.digest.items import discourse, notices, research, rivals
from frontier_assets.digest.repeats import without_repeats
from frontier_assets.digest.suggestions import suggestions
from frontier_assets.docket.digest import docket_blocks
from frontier_assets.filings.digest import new_filings
from frontier_assets.ingest.classify import line_count
from frontier_assets.model import Message, Tier
from frontier_assets.rulebook.digest import final_texts, taking_effect
from frontier_assets.settings import Settings
from frontier_assets.store import integrity, items, reports, set_aside
from frontier_assets.store.database import once
from frontier_assets.store.run import Run
from frontier_assets.text.plain import counted

_NO_CHANGE = "No change seen since the last digest."

SECTIONS = (
    Section("⚡ Docket", lambda count: f"⚡ {counted(count, 'docket change')}", [docket_blocks], _NO_CHANGE),
    Section("Regulation", "{} regulation".format, [final_texts, taking_effect, new_filings, notices]),
    Section("Research", "{} research".format, [research]),
    Section("Discourse", "{} discourse".format, [discourse, suggestions]),
    Section("Rivals published", "{} from rivals".format, [rivals]),
)

# A digest that was followed by two for earlier days was made while the clock was ahead, and does not use up its date.
_MADE_EARLY = """(SELECT count(*) > 1 FROM digests AS later INDEXED BY digests_by_run
                  WHERE later.last_run_id > digests.last_run_id AND later.day < digests.day)"""
_FREE_DATE = (
    "UPDATE outbox SET message_id = message_id || '-early' WHERE message_id = ?",
    "UPDATE reports SET message_id = message_id || '-early' WHERE message_id = ?",
    "DELETE FROM digests WHERE message_id = ?",
)
_DAY_STATE = f"""SELECT EXISTS (SELECT 1 FROM digests WHERE day = ?1 AND NOT {_MADE_EARLY}) AS has_digest,
                       (SELECT message_id FROM digests WHERE day = ?1) AS message_id,
                       EXISTS (SELECT 1 FROM outbox WHERE body IS NOT NULL AND kind = 'digest') AS any_unsent"""
_RECORD = """INSERT INTO digests (day, message_id, last_version_id, last_run_id, lines, item_lines)
             VALUES (?1, ?2, coalesce((SELECT max(id) FROM item_versions), 0),
                           coalesce((SELECT max(id) FROM source_runs), 0), ?3, ?4)"""


class DigestOutcome(StrEnum):
    QUEUED = auto()
    TOO_EARLY = auto()
    ALREADY_MADE = auto()


def is_due(settings: Settings, now: datetime) -> bool:
    return now.astimezone(settings.timezone).time() >= settings.digest.time


def is_missing(run: Run) -> bool:
    return not run.db.rows(_DAY_STATE, run.today.isoformat())[0]["has_digest"]


def queue_digest(run: Run, *, early: bool = False) -> tuple[str, DigestOutcome]:
    """Returns what happened: in words to show, and as a value to decide by."""
    if not early and not is_due(run.settings, run.now):
        return f"not queued: it is not yet {run.settings.digest.time:%H:%M}", DigestOutcome.TOO_EARLY
    [today] = run.db.rows(_DAY_STATE, run.today.isoformat())
    if today["has_digest"]:
        return "not queued: today has had its digest", DigestOutcome.ALREADY_MADE
    if today["any_unsent"]:
        retire_stale_digests(run)
    if today["message_id"]:
        run.db.apply([once(sql, today["message_id"]) for sql in _FREE_DATE])
    integrity.check_daily_part(run.db)
    due = reports.due(run.db)
    (message, lines, item_lines), failures = without_culprits(run, due, _compose)
    recorded = once(_RECORD, run.today.isoformat(), message.id, lines, item_lines)
    told = [reports.mark_told(due, message.id), set_aside.add(run, failures)]
    run.db.apply([recorded, *outbox.enqueue(message, run.settings, run.now), *told])
    return "queued", DigestOutcome.QUEUED


def next_digest(run: Run) -> Message:
    """The digest as it would be now. Nothing is marked."""
    (message, *_), _ = without_culprits(run, reports.due(run.db), _compose)
    return message


def _compose(run: Run, refs: reports.Refs, warnings: Sequence[str]) -> tuple[Message, int, int]:
    """The message, its number of news lines, and how many of those come from items."""
    # An item with a docket change is told by that change.
    news = [
        item for item in items.by_id(run.db, refs[reports.ReportKind.ITEM]) if item.placement.tier is not Tier.ALERT
    ]
    unlisted, sections = without_repeats(run.db, news), []
    kept = {item.id for item in unlisted}
    repeats = [item for item in news if item.id not in kept]
    for section in SECTIONS:
        blocks: list[Block] = []
        for part in section.parts:
            blocks += part(run, Due(refs, unlisted, repeats))
            listed = {row.item_id for block in blocks for row in block.rows if isinstance(row, ItemLine)}
            unlisted = [item for item in unlisted if item.id not in listed]
        sections.append(replace(section, blocks=blocks))
    heartbeat = read_heartbeat(run, [*warnings, *refs[reports.ReportKind.FILING_PROBLEM]])
    message = compose_digest(run.today, sections, heartbeat, capture_hints(run))
    return message, sum(section.count for section in sections), line_count(news, run.settings.arxiv)
