"""The digest stage: once a day, everything not yet told becomes one message in the outbox."""

from datetime import UTC, datetime
from pathlib import Path

from frontier_assets.delivery import outbox
from frontier_assets.delivery.stage import retire_stale_digests
from frontier_assets.digest import sql
from frontier_assets.digest.compose import Digest, compose_digest
from frontier_assets.digest.heartbeat import beats, own_failures
from frontier_assets.digest.repeats import without_repeats
from frontier_assets.digest.sections import fill_sections
from frontier_assets.docket.stage import budget, docket_section
from frontier_assets.enrich.stage import english_label, model_warnings
from frontier_assets.model import Message, Tier
from frontier_assets.rulebook.stage import final_rules
from frontier_assets.settings import Settings
from frontier_assets.store import items, reports
from frontier_assets.store.connect import NoStoreError
from frontier_assets.store.run import Run, reading
from frontier_assets.store.scratch import empty_store


def is_due(settings: Settings, now: datetime) -> bool:
    return now.astimezone(settings.timezone).time() >= settings.digest.time


def is_missing(run: Run) -> bool:
    return not sql.digest_day(run.db, run.today).has_digest


def queue_digest(run: Run, *, early: bool = False) -> tuple[str, Message | None]:
    """Returns what happened, and the message if one was queued."""
    if not early and not is_due(run.settings, run.now):
        return f"not queued: it is not yet {run.settings.digest.time:%H:%M}", None
    today = sql.digest_day(run.db, run.today)
    if today.has_digest:
        return "not queued: today has had its digest", None
    if today.any_unsent:
        retire_stale_digests(run)
    due = reports.due(run.db)
    message = compose_digest(_gather(run, due))
    run.db.apply(
        [
            sql.record_digest(run.today, message.id),
            *outbox.enqueue(message, run.settings, run.now),
            reports.mark_told(due, message.id),
        ]
    )
    return "queued", message


def next_digest(run: Run) -> Message:
    """The digest as it would be now. Nothing is marked."""
    return compose_digest(_gather(run, reports.due(run.db)))


def preview_digest(settings: Settings) -> tuple[Message, Path]:
    """The next digest, and the file that holds its HTML."""
    try:
        with reading(settings) as run:
            message = next_digest(run)
    except NoStoreError:
        with empty_store() as db:
            message = next_digest(Run(settings, db, datetime.now(UTC)))
    path = settings.data_dir / "preview.html"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(message.html, encoding="utf-8")
    return message, path


def _gather(run: Run, due: reports.Due) -> Digest:
    settings = run.settings
    docket, since = docket_section(run, due["change"]), sql.since_last_digest(run.db)
    titles = [*(change.title for change in docket.changes), *(consultation.title for consultation in docket.open)]
    captures = [source.file for source in settings.sources.values() if source.kind == "capture"]
    digest = Digest(
        day=run.today,
        beijing_day=docket.today,
        changes=docket.changes,
        consultations=docket.open,
        labels={title: english_label(settings, title) for title in titles},
        budget=budget(run),
        heartbeat=beats(run, since),
        problems=[*own_failures(since.mishaps), *model_warnings(run)],
        suggestions=due["suggestion"],
        capture_files={str(path): path.as_uri() for path in captures},
    )
    # An item with a docket change is told by that change.
    news = [item for item in items.by_id(run.db, due["item"]) if item.placement.tier is not Tier.ALERT]
    told = sql.told_links(run.db, {item.link_key for item in news if item.link_key}) if news else []
    fill_sections(digest, settings, without_repeats(news, told), final_rules(run, due["final_rule"]))
    return digest
