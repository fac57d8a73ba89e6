"""The assets. Rows move between them through the store, and each consumes whatever is unprocessed."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import asdict
from datetime import date

import dagster as dg

from frontier_assets.archive.review import write_review
from frontier_assets.defs.resources import Request
from frontier_assets.digest.heartbeat import record_stage_failure
from frontier_assets.digest.stage import next_digest, queue_digest
from frontier_assets.digest.suggestions import queue_suggestions
from frontier_assets.docket.stage import detect_changes
from frontier_assets.enrich.embeddings.stage import embed
from frontier_assets.enrich.stage import enrich
from frontier_assets.ingest.classify import classify, reclassify
from frontier_assets.ingest.collect import PollSummary, collect
from frontier_assets.ingest.normalize import normalize
from frontier_assets.ingest.version import version
from frontier_assets.rulebook.stage import link_final_rules
from frontier_assets.settings import Settings
from frontier_assets.store.run import Run

Store = dg.ResourceParam[Run]
Asked = dg.ResourceParam[Request]
Result = dg.MaterializeResult[None]

# Marks the runs that collect. Any other materialization of `classified` is there to apply changed rules.
ROUTINE_TAG = "frontier/routine"
DAILY = dg.AssetSelection.all() - dg.AssetSelection.assets("review")
POLL = DAILY - dg.AssetSelection.assets("enriched", "digest")
_ONE_RUN = dg.BackfillPolicy.single_run()


def raw_key(source: str) -> dg.AssetKey:
    # Dagster's names are ASCII. The asset's description shows a Chinese one as written.
    return dg.AssetKey(["raw", source if source.isascii() else source.encode("punycode").decode()])


def days_since(first: date, settings: Settings) -> dg.DailyPartitionsDefinition:
    """Days of observation in the user's time zone, today included."""
    return dg.DailyPartitionsDefinition(start_date=first.isoformat(), timezone=settings.timezone.key, end_offset=1)


@dg.failure_hook(required_resource_keys={"store"})
def _tell_the_digest(context: dg.HookContext) -> None:
    record_stage_failure(context.resources.store, context.op.name, context.op_exception)


def build_assets(settings: Settings, days: dg.DailyPartitionsDefinition) -> list[dg.AssetsDefinition]:
    def stage(
        group: str, compute: Callable[..., Result], *deps: str | dg.AssetKey, last: bool = False
    ) -> dg.AssetsDefinition:
        priority = {"dagster/priority": -1 if last else 0}
        return dg.asset(
            group_name=group,
            deps=deps,
            partitions_def=days,
            backfill_policy=_ONE_RUN,
            op_tags=priority,
            hooks={_tell_the_digest},
        )(compute)

    warnings.filterwarnings("ignore", "Parameter `(backfill_policy|owners)`", dg.BetaWarning)
    return [
        _raw(settings, days),
        stage("store", normalized, *map(raw_key, settings.sources)),
        stage("store", versioned, "normalized"),
        stage("store", classified, "versioned"),
        stage("store", embedded, "versioned", last=True),  # slow, and nothing waits for it
        stage("reports", docket_changes, "versioned"),
        stage("reports", final_rules, "classified", "docket_changes"),
        stage("reports", source_suggestions, "classified"),
        stage("reports", enriched, "classified", "docket_changes"),
        stage("reports", digest, "classified", "docket_changes", "final_rules", "source_suggestions", "enriched"),
        stage("reports", review, "classified", "docket_changes"),
    ]


def _raw(settings: Settings, days: dg.DailyPartitionsDefinition) -> dg.AssetsDefinition:
    specs = [
        dg.AssetSpec(
            raw_key(name),
            description=f"What the `{source.kind}` source {name} has published.",
            group_name="sources",
            partitions_def=days,
            skippable=True,
        )
        for name, source in settings.sources.items()
    ]

    @dg.multi_asset(specs=specs, can_subset=True, backfill_policy=_ONE_RUN, hooks={_tell_the_digest})
    def raw(context: dg.AssetExecutionContext, store: Store, request: Asked) -> Iterator[Result]:
        names = [name for name in settings.sources if raw_key(name) in context.selected_asset_keys]
        # The past cannot be observed again.
        outcomes = collect(store, names, request.since, request.on_polled) if _is_today(context, store) else {}
        # A failed source materializes too, or Dagster would skip all that follows. Its check fails instead.
        for name in names:
            outcome = outcomes.get(name, PollSummary())
            metadata = {"addresses polled": len(outcome.readings), "entries": outcome.entries}
            yield dg.MaterializeResult(asset_key=raw_key(name), metadata={**metadata, "error": outcome.errors})

    return raw


def normalized(store: Store) -> Result:
    """Every entry in one shape: Markdown, a safe link and a content hash."""
    return dg.MaterializeResult(metadata={"entries": normalize(store)})


def versioned(store: Store) -> Result:
    """Items, and a version for each change of meaning."""
    return dg.MaterializeResult(metadata=asdict(version(store)))


def classified(context: dg.AssetExecutionContext, store: Store) -> Result:
    """Each item's tier and category. Backfill this after changing keywords or the roster; nothing is mailed again."""
    counts: Counter[str] = Counter()
    if ROUTINE_TAG not in context.run.tags or list(context.partition_keys) != [store.today.isoformat()]:
        window = context.partition_time_window
        for page in reclassify(store, (window.start, window.end)):
            counts["reclassified"] += len(page)
            counts["changed tier"] += sum(placement.tier != item.placement.tier for item, placement in page)
    counts.update({f"new in {tier}": count for tier, count in classify(store).items()})
    return dg.MaterializeResult(metadata=counts)


def embedded(store: Store) -> Result:
    """Vectors for search by meaning, when that extra is installed."""
    return dg.MaterializeResult(metadata={"embedded": embed(store)})


def docket_changes(store: Store) -> Result:
    """Real changes to consultations. Their alert waits in the outbox for the `docket_alerts` sensor."""
    return dg.MaterializeResult(metadata={"changes": detect_changes(store)})


def final_rules(store: Store) -> Result:
    """Final rules, linked to the drafts that the store holds."""
    return dg.MaterializeResult(metadata={"linked": link_final_rules(store)})


def source_suggestions(store: Store) -> Result:
    """Sites and accounts that are captured often enough to be worth following."""
    return dg.MaterializeResult(metadata={"queued": queue_suggestions(store)})


def enriched(context: dg.AssetExecutionContext, store: Store) -> Result:
    """English glosses and affiliations for the coming digest."""
    return dg.MaterializeResult(metadata=enrich(store) if _is_today(context, store) else {})


def digest(context: dg.AssetExecutionContext, store: Store, request: Asked) -> Result:
    """Today's one email, frozen in the outbox. Before digest time, or for another day, nothing is queued."""
    if not _is_today(context, store):
        return dg.MaterializeResult(metadata={"status": "not queued: only today has a digest"})
    status, message = queue_digest(store, early=request.digest_now)
    if not request.previews:
        return dg.MaterializeResult(metadata={"status": status})
    message = message or next_digest(store)
    return dg.MaterializeResult(
        metadata={"status": status, "subject": message.subject, "preview": _verbatim(message.text)}
    )


def review(context: dg.AssetExecutionContext, store: Store) -> Result:
    """The fortnight in review, as a Markdown file. It is never mailed."""
    written = {"file": dg.MetadataValue.path(write_review(store))} if _is_today(context, store) else {}
    return dg.MaterializeResult(metadata=written)


def _is_today(context: dg.AssetExecutionContext, run: Run) -> bool:
    return date.fromisoformat(context.partition_key_range.end) >= run.today


def _verbatim(text: str) -> dg.MetadataValue[str | None]:
    """As a code block, so that the UI shows a source's text and does not follow its markup."""
    return dg.MetadataValue.md("".join(f"    {line}\n" for line in text[:20_000].splitlines()))
