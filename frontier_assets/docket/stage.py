"""The docket stage: judges each sighting, records the changes, and queues one alert for them all."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import TYPE_CHECKING

from frontier_assets.delivery import outbox
from frontier_assets.docket.alert import clauses_to_translate, compose_alert
from frontier_assets.docket.crawl import sql as notices_sql
from frontier_assets.docket.detect import sql as docket_sql
from frontier_assets.docket.detect.budget import WINDOW, Budget
from frontier_assets.docket.detect.changes import Change, Consultation, Kind
from frontier_assets.docket.tracking import Known, address
from frontier_assets.enrich.stage import english_label, translate_clauses
from frontier_assets.model import BEIJING, sha256
from frontier_assets.settings.boards import NoticesSource
from frontier_assets.store import reports
from frontier_assets.store.database import Statement
from frontier_assets.store.run import Run
from frontier_assets.tiers.keywords import Keywords

if TYPE_CHECKING:
    from frontier_assets.docket.detect.judging import Event


@dataclass(frozen=True, slots=True)
class DocketSection:
    changes: list[Change]
    open: list[Consultation]
    today: date  # in Beijing, where the deadlines fall


def known_notices(run: Run, names: Sequence[str]) -> dict[str, list[Known]]:
    regulators = [name for name in names if isinstance(run.settings.sources[name], NoticesSource)]
    return notices_sql.known(run.db, regulators, _today(run)) if regulators else {}


def budget(run: Run) -> Budget:
    return Budget(docket_sql.history(run.db, run.now - WINDOW).messages, run.settings.alerts.per_week)


def docket_section(run: Run, change_ids: Iterable[int]) -> DocketSection:
    today = _today(run)
    still_open = docket_sql.open_consultations(run.db, list(run.settings.sources), today)
    return DocketSection(docket_sql.changes(run.db, change_ids), still_open, today)


def detect_changes(run: Run) -> int:
    """Returns the number of changes. They, their alert and the end of their sightings are one transaction."""
    if not (sightings := docket_sql.sightings(run.db)):
        return 0
    # It brings the whole page reader, which commands that only show the docket do without.
    from frontier_assets.docket.detect.judging import judge_sightings

    judged = judge_sightings(run, sightings)
    run.db.apply(
        [
            notices_sql.remember(judged.watches),
            notices_sql.move(judged.moves),
            *docket_sql.stand(judged.standings),
            *(_tell(run, judged.events) if judged.events else ()),
            docket_sql.drop_sightings(sightings[-1].id),
        ]
    )
    return len(judged.events)


def _tell(run: Run, events: list["Event"]) -> list[Statement]:
    history = docket_sql.history(run.db, run.now - WINDOW)
    allowance, keywords = Budget(history.messages, run.settings.alerts.per_week), Keywords(run.settings.keywords)
    message_id = f"alert-{run.now:%Y%m%d-%H%M%S}-{history.last_id + 1}"
    told = dict(history.told)
    changes, due = [], []
    for change_id, event in enumerate(events, history.last_id + 1):
        change = _change(run, change_id, event)
        if told.setdefault(change.fingerprint, change.source) == change.source:
            due.append(change_id)
            texts = (text for side in (event.new, event.old) for text in (side.title, side.text))
            if allowance.allows(matches_keyword=any(map(keywords.find, texts))):
                change = replace(change, message_id=message_id)
        changes.append(change)
    statements = [*docket_sql.record(changes), reports.queue(reports.ReportKind.CHANGE, due)]
    if urgent := [change for change in changes if change.message_id]:
        message = compose_alert(
            message_id,
            urgent,
            today=_today(run),
            waiting=len(due) - len(urgent),
            labels={change.title: english_label(run.settings, change.title) for change in urgent},
            english=translate_clauses(run, clauses_to_translate(urgent)),
        )
        statements += outbox.enqueue(message, run.settings, run.now)
    return statements


def _change(run: Run, change_id: int, event: "Event") -> Change:
    kind = event.finding.kind
    outcome = "" if kind in {Kind.NEW, Kind.WITHDRAWN} else event.new.digest
    return Change(
        id=change_id,
        item_id=event.seen.item_id,
        version_id=event.seen.version_id,
        source=event.seen.source,
        title=event.new.title,
        url=event.watch.url,
        deadline=event.new.deadline,
        finding=event.finding,
        fingerprint=sha256(f"{address(event.watch.url)} {kind} {outcome}")[:20],
        detected_at=run.now,
    )


def _today(run: Run) -> date:
    return run.now.astimezone(BEIJING).date()
