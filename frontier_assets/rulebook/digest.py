"""The rulebook's part of the digest: drafts that have become final."""

from collections.abc import Iterator
from dataclasses import replace

from frontier_assets.delivery.blocks import FULL, Block, Due, ItemLine
from frontier_assets.enrich.stage import english_label
from frontier_assets.rulebook.stage import final_rules
from frontier_assets.store.reports import ReportKind
from frontier_assets.store.run import Run
from frontier_assets.text.plain import one_line


def final_texts(run: Run, due: Due) -> Iterator[Block]:
    lines = [
        replace(
            ItemLine.of_notice(rule.final, english_label(run.settings, rule.final.title)),
            tag=f"Final text of draft #{rule.draft.id}",
            text=one_line(rule.summary),
            command=f"frontier diff {rule.draft.id} {rule.final.id}" if rule.compared else "",
        )
        for rule in final_rules(run, due.refs[ReportKind.FINAL_RULE])
    ]
    yield Block(FULL, lines)
