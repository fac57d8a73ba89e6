"""What the UI shows of an asset. One run may cover many days, and each day shows only its own."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import date
from typing import Any

import dagster as dg
from rich.console import Console
from rich.text import Text

from frontier_assets.store.days import DatedRows
from frontier_assets.store.run import Run

ROW_COUNT = "dagster/row_count"
_PREVIEW_COLUMNS = 76


def covers_today(context: dg.AssetExecutionContext, run: Run) -> bool:
    return not is_for_ui(context) or date.fromisoformat(context.partition_key_range.end) >= run.today


def is_for_ui(context: dg.AssetExecutionContext) -> bool:
    """`frontier run` keeps no Dagster history. So it has no partitions, and is spared the queries that fill them."""
    return context.assets_def.partitions_def is not None


def show(
    context: dg.AssetExecutionContext, day: date, metadata: Mapping[str, object], key: dg.AssetKey | None = None
) -> None:
    context.add_asset_metadata(filled(metadata), key, day.isoformat() if is_for_ui(context) else None)


def show_today(context: dg.AssetExecutionContext, run: Run, metadata: Mapping[str, object]) -> None:
    """What this run did. It did so today, whichever days it was asked for."""
    if covers_today(context, run):
        show(context, run.today, metadata)


def show_rows(context: dg.AssetExecutionContext, run: Run, rows: DatedRows) -> None:
    """Each day's row count, and that of each of its groups."""
    context.add_asset_metadata({ROW_COUNT: 0})
    for day, groups in count_rows(context, run, rows).items():
        show(context, day, {ROW_COUNT: groups.total(), **{name: count for name, count in groups.items() if name}})


def count_rows(context: dg.AssetExecutionContext, run: Run, rows: DatedRows) -> defaultdict[date, Counter[str]]:
    if not is_for_ui(context):
        return defaultdict(Counter)
    return rows.count(run, context.partition_time_window.start, context.partition_time_window.end)


def filled(metadata: Mapping[str, object]) -> dict[str, Any]:
    return {name: value for name, value in metadata.items() if value not in (None, "")}


def verbatim(text: str) -> str:
    """A Markdown code block, so that the UI does not follow a source's markup. It is wrapped, as the UI will not."""
    return "".join(f"    {line.plain.rstrip()}\n" for line in Text(text).wrap(Console(), _PREVIEW_COLUMNS))
