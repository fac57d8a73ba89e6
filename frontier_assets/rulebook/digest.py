"""The rulebook's part of the digest: drafts that have become final, and rules that are about to take effect."""

from collections.abc import Iterator
from datetime import timedelta

from msgspec.structs import replace

from frontier_assets.delivery.blocks import FULL, Block, Due, Headline, ItemLine, Priority
from frontier_assets.docket.alert import short_name
from frontier_assets.docket.clauses import clauses_of
from frontier_assets.enrich.stage import english_label
from frontier_assets.model import beijing_day
from frontier_assets.rulebook.calendar import Start, starts
from frontier_assets.rulebook.changes import final_rules
from frontier_assets.store import reports
from frontier_assets.store.reports import ReportKind
from frontier_assets.store.run import Run
from frontier_assets.text.plain import counted, one_line
from frontier_assets.tiers.keywords import Keywords

NOTICE_PERIOD = timedelta(days=14)


def final_texts(run: Run, due: Due) -> Iterator[Block]:
    keywords = Keywords(run.settings.keywords)
    lines = [
        replace(
            ItemLine.of_notice(rule.final, english_label(run.settings, rule.final.title)),
            tag=f"Final text of draft #{rule.draft.id}",
            text=one_line(rule.summary),
            clauses=clauses_of(rule.final, keywords),
            command=f"frontier diff {rule.draft.id} {rule.final.id}" if rule.compared else "",
        )
        for rule in final_rules(run, due.refs[ReportKind.FINAL_RULE])
    ]
    headline = Headline(Priority.FINAL_RULE, f"Final text: {short_name(lines[0].title)}") if lines else None
    yield Block(FULL, lines, noun="final rule", headline=headline)


def queue_starts(run: Run) -> None:
    today = beijing_day(run.now)
    if soon := starts(run, today, today + NOTICE_PERIOD):
        run.db.apply([reports.queue(ReportKind.TAKES_EFFECT, map(_ref, soon))])


def taking_effect(run: Run, due: Due) -> Iterator[Block]:
    if not (refs := due.refs[ReportKind.TAKES_EFFECT]):
        return
    today, lines = beijing_day(run.now), []
    for start in starts(run, today - NOTICE_PERIOD, today + NOTICE_PERIOD):
        if _ref(start) in refs:
            days = (start.event.day - today).days
            when = f"in {counted(days, 'day')}" if days > 0 else f"{counted(-days, 'day')} ago" if days else "today"
            line = ItemLine(
                item_id=start.item_id,
                title=start.name,
                url=start.event.url,
                byline=f"{start.event.day}, {when}",
                tag="Amendment takes effect" if start.is_amendment else "Takes effect",
                glossary_label=english_label(run.settings, start.name),
                command=f"frontier rules {start.rule_id}",
            )
            lines.append(line)
    headline = Headline(Priority.OTHER_REGULATION, f"{lines[0].tag}: {short_name(lines[0].title)}") if lines else None
    yield Block(FULL, lines, noun="effective date", headline=headline)


def _ref(start: Start) -> str:
    return f"{start.event.day} {start.rule_id}"
