"""The stages after `raw`. Rows move between them through the store, and each consumes whatever is unprocessed.

To add a stage, write a function under `@stage`. It joins `daily` and `poll` unless jobs.py leaves it out.
"""

import warnings
from collections import Counter, defaultdict
from datetime import date
from functools import partial

import dagster as dg
from msgspec import to_builtins
from pydantic import Field

from frontier_assets.archive.review import write_review
from frontier_assets.defs.metadata import ROW_COUNT, covers_today, is_for_ui, show, show_rows, show_today, verbatim
from frontier_assets.defs.resources import Store, tell_the_digest
from frontier_assets.delivery.files import digest_path
from frontier_assets.digest.sent import digest_text, digests_between
from frontier_assets.digest.stage import next_digest, queue_digest
from frontier_assets.digest.suggestions import queue_suggestions
from frontier_assets.docket.stage import detect_changes
from frontier_assets.enrich.embeddings.stage import embed
from frontier_assets.enrich.stage import enrich
from frontier_assets.filings.stage import batch_notes, read_filings
from frontier_assets.ingest.classify import classify, reclassify
from frontier_assets.ingest.normalize import normalize
from frontier_assets.ingest.version import version
from frontier_assets.rulebook.calendar import keep_calendar
from frontier_assets.rulebook.stage import update_rulebook
from frontier_assets.store.days import DatedRows
from frontier_assets.store.run import Run

warnings.filterwarnings("ignore", "Parameter `backfill_policy`", dg.BetaWarning)
# build.py adds the partitions, which depend on the config and the store.
stage = partial(
    dg.asset, kinds={"python", "sqlite"}, backfill_policy=dg.BackfillPolicy.single_run(), hooks={tell_the_digest}
)
NORMALIZED = dg.AssetKey("normalized")


class ClassifiedConfig(dg.Config):
    reclassify: bool = Field(default=True, description="Apply today's rules to the items of the chosen days too.")


class RulebookConfig(dg.Config):
    rebuild: bool = Field(default=False, description="Read every stored notice again. Rules keep their ids.")


class DigestConfig(dg.Config):
    early: bool = Field(default=False, description="Queue today's digest even before digest time.")


def build_normalized(raw: dg.AssetsDefinition) -> dg.AssetsDefinition:
    @stage(key=NORMALIZED, group_name="store", deps=raw.keys)
    def normalized(context: dg.AssetExecutionContext, store: Store) -> None:
        """Every entry in one shape: Markdown, a safe link and a content hash."""
        show_today(context, store, {ROW_COUNT: normalize(store)})

    return normalized


@stage(group_name="store", deps=[NORMALIZED])
def versioned(context: dg.AssetExecutionContext, store: Store) -> None:
    """Items, and a version for each change of meaning."""
    show_today(context, store, to_builtins(version(store)))
    show_rows(context, store, DatedRows("items", "first_seen"))


@stage(group_name="store", deps=[versioned])
def classified(context: dg.AssetExecutionContext, config: ClassifiedConfig, store: Store) -> None:
    """Each item's tier and category. Backfill this after changing keywords or the roster; nothing is mailed again."""
    if config.reclassify:
        window = context.partition_time_window
        days: defaultdict[date, Counter[str]] = defaultdict(Counter)
        for page in reclassify(store, (window.start, window.end)):
            for item, placement in page:
                counts = days[item.first_seen.astimezone(store.settings.timezone).date()]
                counts["reclassified"] += 1
                counts["changed tier"] += placement.tier != item.placement.tier
        for day, counts in days.items():
            show(context, day, counts)
        keep_calendar(store)
    show_today(context, store, {f"new in {tier}": count for tier, count in classify(store).items()})
    show_rows(context, store, DatedRows("items", "first_seen", group="'in ' || tier"))


@stage(group_name="store", deps=[versioned], op_tags={"dagster/priority": -1})  # slow, and nothing waits for it
def embedded(context: dg.AssetExecutionContext, store: Store) -> None:
    """Vectors for search by meaning, when that extra is installed."""
    show_today(context, store, {ROW_COUNT: embed(store)})


# It goes first, so that an alert can describe a new batch. As a dependency, its failure would hold alerts back.
@stage(group_name="store", deps=[versioned], op_tags={"dagster/priority": 1})
def filings(context: dg.AssetExecutionContext, store: Store) -> None:
    """CAC's registries of algorithms and AI services: one row for each filing, read from stored notices."""
    show_today(context, store, {f"rows {event}": count for event, count in read_filings(store).items()})


@stage(group_name="reports", deps=[versioned])
def docket_changes(context: dg.AssetExecutionContext, store: Store) -> None:
    """Real changes to consultations. Their alert waits in the outbox for the `docket_alerts` sensor."""
    show_today(context, store, {"changes": detect_changes(store, partial(batch_notes, store))})
    show_rows(context, store, DatedRows("docket_changes", "detected_at"))


@stage(group_name="reports", deps=[classified, docket_changes])
def rulebook(context: dg.AssetExecutionContext, config: RulebookConfig, store: Store) -> None:
    """One record and timeline for each rule, and calendar.ics."""
    show_today(context, store, {"notices read": update_rulebook(store, rebuild=config.rebuild)})


@stage(group_name="reports", deps=[classified])
def source_suggestions(context: dg.AssetExecutionContext, store: Store) -> None:
    """Sites and accounts that are captured often enough to be worth following."""
    show_today(context, store, {ROW_COUNT: queue_suggestions(store)})


@stage(group_name="reports", deps=[classified, docket_changes])
def enriched(context: dg.AssetExecutionContext, store: Store) -> None:
    """English glosses and affiliations for the coming digest."""
    if covers_today(context, store):
        show_today(context, store, enrich(store))


@stage(
    group_name="reports",
    deps=[classified, docket_changes, rulebook, filings, source_suggestions, enriched],
    kinds={"python", "email"},
)
def digest(context: dg.AssetExecutionContext, config: DigestConfig, store: Store) -> None:
    """Today's one email, frozen in the outbox. Before digest time, or for another day, nothing is queued."""
    if covers_today(context, store):
        status, outcome = queue_digest(store, early=config.early)
        show_today(context, store, {"status": status, "outcome": str(outcome)})
    if is_for_ui(context):
        _show_digests(context, store)


@stage(group_name="reports", deps=[classified, docket_changes], kinds={"python", "markdown"})
def review(context: dg.AssetExecutionContext, store: Store) -> None:
    """The fortnight in review, as a Markdown file. It is never mailed."""
    if covers_today(context, store):
        show_today(context, store, {"file": dg.MetadataValue.path(write_review(store))})


def _show_digests(context: dg.AssetExecutionContext, run: Run) -> None:
    """Each day's digest. Today also has its text, which is a preview until there is one."""
    first, last = map(date.fromisoformat, context.partition_key_range)
    made = {past.day: past for past in digests_between(run, first, last)}
    context.add_asset_metadata({ROW_COUNT: 0})
    for day, past in made.items():
        path = digest_path(run.settings, day)
        file = dg.MetadataValue.path(path) if path.exists() else None
        show(context, day, {ROW_COUNT: past.items, "subject": past.subject, "delivery": past.state, "file": file})
    if run.today in made:
        text = digest_text(run, made[run.today])
    elif covers_today(context, run):
        message = next_digest(run)
        show_today(context, run, {"subject": message.subject})
        text = message.text
    else:
        return
    show_today(context, run, {"preview": text and dg.MetadataValue.md(verbatim(text))})
