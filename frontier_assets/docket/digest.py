"""The docket's part of the digest: what changed or may have, a spent alert budget, and what is open for comment."""

from collections.abc import Iterator
from functools import cache, partial

from frontier_assets.delivery.blocks import Block, Due, Layout
from frontier_assets.docket.detect.sql import doubts
from frontier_assets.docket.stage import budget, docket_section
from frontier_assets.enrich.stage import english_label
from frontier_assets.store.reports import ReportKind
from frontier_assets.store.run import Run

_layout = partial(Layout, templates="docket/templates/digest")


def docket_blocks(run: Run, due: Due) -> Iterator[Block]:
    docket, label = docket_section(run, due.refs[ReportKind.CHANGE]), cache(partial(english_label, run.settings))
    options = {"today": docket.today, "passages": 2 if len(docket.changes) <= 5 else 0, "label": label}
    yield Block(_layout("changes"), docket.changes, options=options)
    yield Block(_layout("doubts"), doubts(run.db, due.refs[ReportKind.DOUBT]), "Possibly changed", is_news=False)
    if (alerts := budget(run)).spent:
        spent = f"The alert budget is spent ({alerts.sent} of {alerts.limit} in 28 days)."
        yield Block(_layout("budget"), [f"{spent} Changes that match no keyword wait for the digest."], is_news=False)
    yield Block(_layout("consultations"), docket.open, "Open for comment", is_news=False, options={"label": label})
