"""The docket stage: judges each sighting, records the changes, and queues one alert for them all."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date

from msgspec import Struct
from msgspec.structs import replace

from frontier_assets.delivery import outbox
from frontier_assets.docket.alert import BUDGET_WINDOW, Budget, by_importance, clauses_to_translate, compose_alert
from frontier_assets.docket.clauses import key_clauses
from frontier_assets.docket.crawl import sql as crawl_sql
from frontier_assets.docket.detect import sql as docket_sql
from frontier_assets.docket.detect.changes import Change, Consultation, Finding, Kind
from frontier_assets.docket.tracking import StoredNotice
from frontier_assets.enrich.stage import english_label, translate_clauses
from frontier_assets.model import beijing_day
from frontier_assets.settings.boards import NoticesSource
from frontier_assets.store import reports
from frontier_assets.store.database import Statement
from frontier_assets.store.run import Run
from frontier_assets.tiers.keywords import Keywords

# What other subjects have to say of some versions. It is given their texts, and answers by their ids.
NotesOn = Callable[[Mapping[int, Sequence[str]]], Mapping[int, Sequence[str]]]


class DocketSection(Struct, frozen=True):
    changes: list[Change]
    open: list[Consultation]
    today: date  # in Beijing, where the deadlines fall


def stored_notices(run: Run, names: Sequence[str]) -> dict[str, list[StoredNotice]]:
    regulators = [name for name in names if isinstance(run.settings.sources[name], NoticesSource)]
    return crawl_sql.stored_notices(run.db, regulators, beijing_day(run.now)) if regulators else {}


def budget(run: Run) -> Budget:
    return Budget(docket_sql.history(run.db, run.now - BUDGET_WINDOW, run.now).messages, run.settings.alerts.per_week)


def docket_section(run: Run, change_ids: Iterable[int]) -> DocketSection:
    today = beijing_day(run.now)
    still_open = docket_sql.open_consultations(run.db, list(run.settings.sources), today)
    return DocketSection(docket_sql.changes(run.db, change_ids), still_open, today)


def detect_changes(run: Run, notes_on: NotesOn = lambda texts: {}) -> int:
    """Returns the number of changes. They, their alert and the end of their sightings are one transaction."""
    if not (sightings := docket_sql.sightings(run.db)):
        return 0
    # Imported here because it loads the page reader, which commands that only show the docket do not need.
    from frontier_assets.docket.detect.judging import judge_sightings

    judged = judge_sightings(run, sightings)
    found = judged.changes
    run.db.apply(
        [
            *crawl_sql.save_tracking([(one.item_id, one.tracked_before, one.tracked) for one in sightings]),
            *docket_sql.save_accepted(judged.accepted),
            *docket_sql.save_doubts(judged.doubts, judged.settled, run.now),
            *(_record_and_alert(run, found, notes_on) if found else ()),
            docket_sql.drop_sightings(sightings[-1].id),
        ]
    )
    return len(found)


def _record_and_alert(run: Run, found: list[tuple[Change, list[str]]], notes_on: NotesOn) -> list[Statement]:
    """A change that another source has told is only recorded. Over budget, one with no keyword waits for the digest."""
    history = docket_sql.history(run.db, run.now - BUDGET_WINDOW, run.now)
    allowance, keywords = Budget(history.messages, run.settings.alerts.per_week), Keywords(run.settings.keywords)
    message_id = f"alert-{run.now:%Y%m%d-%H%M%S}-{history.last_id + 1}"
    notes = notes_on({change.version_id: texts for change, texts in found})
    told, changes, due = dict(history.told), [], []
    for change_id, (change, texts) in enumerate(found, history.last_id + 1):
        if is_due := told.setdefault(change.fingerprint, change.source) == change.source:
            due.append(change_id)
        finding = replace(_with_reasons(change, texts, keywords), notes=tuple(notes.get(change.version_id, ())))
        alerts = is_due and (not allowance.spent or bool(finding.keywords))
        changes.append(replace(change, id=change_id, finding=finding, message_id=message_id if alerts else None))
    statements = [*docket_sql.record(changes), reports.queue(reports.ReportKind.CHANGE, due)]
    if urgent := by_importance([change for change in changes if change.message_id]):
        message = compose_alert(
            message_id,
            urgent,
            today=beijing_day(run.now),
            waiting=len(due) - len(urgent),
            labels={change.title: english_label(run.settings, change.title) for change in urgent},
            english=translate_clauses(run, clauses_to_translate(urgent)),
        )
        statements += outbox.enqueue(message, run.settings, run.now)
    return statements


def _with_reasons(change: Change, texts: list[str], keywords: Keywords) -> Finding:
    """`texts` are the title and text after the change, and then before it."""
    finding = replace(change.finding, keywords=keywords.find("\n\n".join(texts)))
    shown = (change.title, *(passage.text for passage in finding.passages))
    if finding.kind is Kind.NEW or (finding.keywords and not any(map(keywords.find, shown))):
        return replace(finding, clauses=key_clauses(texts[1], keywords))
    return finding
