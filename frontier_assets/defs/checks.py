"""The asset checks. They only read the store, so they can run alone, and they never stop a run.

To add one, write a function under `@dg.asset_check`.
"""

from collections.abc import Iterator

import dagster as dg

from frontier_assets.defs.assets import classified, docket_changes, filings
from frontier_assets.defs.metadata import filled
from frontier_assets.defs.resources import Store
from frontier_assets.defs.sources import ascii_key, raw_key
from frontier_assets.digest.heartbeat import source_health
from frontier_assets.docket.stage import budget
from frontier_assets.filings.sql import problems
from frontier_assets.settings import Settings


def build_fetched(settings: Settings) -> dg.AssetChecksDefinition:
    description = "Every address of the source was read at its last poll, and lately."
    specs = [dg.AssetCheckSpec("fetched", asset=ascii_key(name), description=description) for name in settings.sources]

    @dg.multi_asset_check(specs=specs, can_subset=True)
    def fetched(context: dg.AssetCheckExecutionContext, store: Store) -> Iterator[dg.AssetCheckResult]:
        selected = {key.asset_key for key in context.selected_asset_check_keys}
        for health in source_health(store):
            if raw_key(health.name) in selected:
                yield dg.AssetCheckResult(
                    asset_key=raw_key(health.name),
                    check_name="fetched",
                    passed=health.ok,
                    description=health.trouble,
                    metadata=filled({"errors": "\n".join(health.errors), "warnings": "\n".join(health.warnings)}),
                )

    return fetched


@dg.asset_check(asset=classified, additional_deps=[docket_changes])
def alert_rate_budget(store: Store) -> dg.AssetCheckResult:
    """The last 28 days hold fewer than 4 × `alerts.per_week` alerts."""
    state = budget(store)
    return dg.AssetCheckResult(
        passed=not state.spent,
        description=f"{state.sent} of {state.limit} alerts in 28 days",
        metadata={"sent": state.sent, "limit": state.limit},
    )


@dg.asset_check(asset=filings)
def counts_agree(store: Store) -> dg.AssetCheckResult:
    """Every row of every list was read, and the counts agree with each list's numbering and each notice's totals."""
    found = problems(store.db)
    return dg.AssetCheckResult(passed=not found, description="\n".join(found), metadata={"problems": len(found)})
