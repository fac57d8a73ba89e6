"""The registries' part of the digest: each new batch, and what was cancelled or renamed."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from frontier_assets.delivery.blocks import FULL, Block, Due, Headline, ItemLine, Priority
from frontier_assets.enrich.stage import english_label
from frontier_assets.filings import sql
from frontier_assets.store import items
from frontier_assets.store.reports import ReportKind
from frontier_assets.store.run import Run


def new_filings(run: Run, due: Due) -> Iterator[Block]:
    """A batch on a page of the docket is told there, with its change."""
    said: defaultdict[int, list[str]] = defaultdict(list)
    for summary in sql.summaries(run.db, due.refs[ReportKind.FILINGS]):
        if not summary.on_docket:
            said[summary.item_id] += summary.lines
    at_hand = [item for item in due.items if item.id in said]
    notices = at_hand + items.by_id(run.db, said.keys() - {item.id for item in at_hand})
    lines = [
        replace(
            ItemLine.of_notice(notice, english_label(run.settings, notice.title)),
            tag="Filings",
            text="\n".join(said[notice.id]),
            command="frontier filings",
        )
        for notice in notices
    ]
    headline = Headline(Priority.KEYWORD_IN_TITLE, lines[0].text.partition("\n")[0]) if lines else None
    yield Block(FULL, lines, noun="filing list", headline=headline)
