"""The deadlines and effective dates of rules with a keyword."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, datetime
from operator import itemgetter
from typing import NamedTuple

from frontier_assets.docket.calendar import Event, as_icalendar, deadline_event, deadline_identity
from frontier_assets.model import sha256
from frontier_assets.store.database import Row
from frontier_assets.store.run import Run
from frontier_assets.tiers.keywords import Keywords

_NAME = {"X-WR-CALNAME": "Parallel Frontier"}
# A keyword in a notice that lists many rules says nothing about any one of them.
_WORDS_IN_TEXT = """EXISTS (SELECT 1 FROM rule_events AS own CROSS JOIN items AS text ON text.id = own.item_id
                            WHERE own.rule_id = event.rule_id AND own.kind IN ('draft', 'final', 'amendment')
                              AND NOT own.shared AND text.words != '[]')"""
_NOTICE = "CROSS JOIN items CROSS JOIN item_versions ON item_versions.id = items.version_id"
# The two queries have the same columns, so that one round trip serves the calendar.
_STARTS = f"""
    SELECT event.kind, event.effective_on AS day, event.item_id, items.title, url, version_id, fetched_at,
           items.published_on, rule_id, rule_records.name, earlier_names, event.number, {_WORDS_IN_TEXT} AS has_words,
           0 AS withdrawn, 0 AS change_id
    FROM rule_events AS event INDEXED BY rule_events_by_effect CROSS JOIN rule_records ON rule_records.id = rule_id
         {_NOTICE} AND items.id = event.item_id
    WHERE event.effective_on IS NOT NULL AND event.effective_on BETWEEN ? AND ?
      AND (event.kind = 'amendment' OR (event.kind = 'final' AND event.effective_on = rule_records.effective_on))"""
_DEADLINES = f"""
    SELECT 'deadline', coalesce(docket.deadline, due.deadline), due.item_id, items.title, url, items.version_id,
           fetched_at, items.published_on, NULL, name, '', NULL, has_words OR words != '[]',
           due.withdrawn OR coalesce(docket.withdrawn, 0),
           (SELECT coalesce(max(id), 0) FROM docket_changes WHERE item_id = items.id)
    FROM (SELECT item_id, event.deadline, event.name, {_WORDS_IN_TEXT} AS has_words, withdrawn
          FROM rule_events AS event INDEXED BY rule_events_by_deadline CROSS JOIN rule_records ON id = rule_id
          WHERE event.deadline IS NOT NULL
          UNION ALL SELECT item_id, deadline, '', 0, 0 FROM docket WHERE deadline > '') AS due
         {_NOTICE} AND items.id = due.item_id
         LEFT JOIN docket ON docket.item_id = items.id"""


class Start(NamedTuple):
    """A rule, or an amendment to one, that takes effect."""

    rule_id: int
    name: str
    item_id: int
    is_amendment: bool
    event: Event


def calendar(run: Run, **properties: str) -> str:
    rows = run.db.rows(f"{_STARTS} UNION ALL {_DEADLINES}", date.min.isoformat(), date.max.isoformat())
    keywords = Keywords(run.settings.keywords)
    deadlines = _deadlines((row for row in rows if row["kind"] == "deadline"), keywords)
    effective = _starts((row for row in rows if row["kind"] != "deadline"), keywords)
    return as_icalendar([*deadlines, *(start.event for start in effective)], **_NAME, **properties)


def keep_calendar(run: Run, state: str = "", *, force: bool = True) -> None:
    """Write calendar.ics. Without `force`, leave one that was made from this state of the store and these keywords."""
    path = run.settings.data_dir / "calendar.ics"
    mark = sha256(f"{state} {run.settings.keywords}")[:16]
    if force or not path.is_file() or mark.encode() not in path.read_bytes():
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(".calendar.ics")
        draft.write_bytes(calendar(run, **{"X-FRONTIER-STATE": mark}).encode())
        draft.replace(path)


def starts(run: Run, first: date, last: date) -> list[Start]:
    return _starts(run.db.rows(_STARTS, first.isoformat(), last.isoformat()), Keywords(run.settings.keywords))


def _starts(rows: Iterable[Row], keywords: Keywords) -> list[Start]:
    found: dict[tuple[int, str], Start] = {}
    for row in sorted(rows, key=itemgetter("day", "rule_id", "item_id")):
        if row["has_words"] or keywords.find(row["name"] + row["earlier_names"]):
            amends = row["kind"] == "amendment"
            event = Event(
                identity=f"effective {row['rule_id']} {row['item_id'] if amends else ''}",
                sequence=row["version_id"],
                day=date.fromisoformat(row["day"]),
                summary=f"{'Amendment takes' if amends else 'Takes'} effect: {row['name']}",
                description="\n".join(filter(None, (row["title"], row["number"]))),
                url=row["url"],
                changed_at=datetime.fromisoformat(row["fetched_at"]),
            )
            start = Start(row["rule_id"], row["name"], row["item_id"], amends, event)
            found.setdefault((row["rule_id"], row["day"]), start)
    return list(found.values())


def _deadlines(found: Iterable[Row], keywords: Keywords) -> Iterator[Event]:
    """One event for all the notices about one draft, with the deadline of the latest."""
    notices: defaultdict[str, list[Row]] = defaultdict(list)
    for row in found:
        notices[deadline_identity(row["item_id"], row["title"])].append(row)
    for rows in notices.values():
        if any(row["has_words"] or keywords.find(row["name"]) for row in rows):
            called_off = {row["item_id"] for row in rows if row["withdrawn"]}
            latest = max(
                rows, key=lambda row: (row["day"], row["item_id"] not in called_off, row["published_on"] or "")
            )
            sequence = max(row["version_id"] for row in rows) + max(row["change_id"] for row in rows)
            cancelled = latest["item_id"] in called_off
            yield _deadline(latest, sequence + cancelled, cancelled=cancelled)


def _deadline(row: Row, sequence: int, *, cancelled: bool) -> Event:
    day, changed_at = date.fromisoformat(row["day"]), datetime.fromisoformat(row["fetched_at"])
    return deadline_event(row["item_id"], row["title"], row["url"], day, sequence, changed_at, cancelled=cancelled)
