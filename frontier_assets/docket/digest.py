"""The docket's part of the digest: what changed or may have, a spent alert budget, and what is open for comment."""

from collections.abc import Callable, Iterator
from functools import cache, partial

from frontier_assets.delivery.blocks import Block, Due, Headline, Layout, Priority
from frontier_assets.docket.alert import BUDGET_WINDOW, by_importance, short_name
from frontier_assets.docket.clauses import MOST_CLAUSES, clauses_of
from frontier_assets.docket.detect.changes import Change, Consultation
from frontier_assets.docket.detect.sql import doubts
from frontier_assets.docket.stage import DocketSection, budget, docket_section
from frontier_assets.enrich.stage import english_label
from frontier_assets.store import items
from frontier_assets.store.reports import ReportKind
from frontier_assets.store.run import Run
from frontier_assets.text.plain import counted
from frontier_assets.tiers.keywords import Keywords

_layout = partial(Layout, templates="docket/templates/digest")


def docket_blocks(run: Run, due: Due) -> Iterator[Block]:
    docket, label = docket_section(run, due.refs[ReportKind.CHANGE]), cache(partial(english_label, run.settings))
    changes = by_importance(docket.changes)
    # The more changes there are, the less of each is quoted.
    passages, clauses = (2, MOST_CLAUSES) if len(changes) <= 2 else (2, 1) if len(changes) <= 5 else (0, 1)
    options = {"today": docket.today, "passages": passages, "clauses": clauses, "label": label}
    headline = _of_change(changes[0]) if changes else None
    yield Block(_layout("changes"), changes, options=options, noun="change", headline=headline)
    unsure = doubts(run.db, due.refs[ReportKind.DOUBT])
    yield Block(_layout("doubts"), unsure, "Possibly changed", is_news=False, noun="possible change")
    if (alerts := budget(run)).spent:
        spent = f"The alert budget is spent ({alerts.sent} of {alerts.limit} in {BUDGET_WINDOW.days} days)."
        yield Block(_layout("budget"), [f"{spent} Changes that match no keyword wait for the digest."], is_news=False)
    yield from _open_for_comment(run, docket, label)


def _open_for_comment(run: Run, docket: DocketSection, label: Callable[[str], str | None]) -> Iterator[Block]:
    changed = {change.item_id for change in docket.changes}
    if due := [one for one in docket.open if one.needs_reminder and one.item_id not in changed]:
        keywords = Keywords(run.settings.keywords)
        unexplained = items.by_id(run.db, (one.item_id for one in due if not keywords.find(one.title)))
        options = {"label": label, "clauses": {one.id: clauses_of(one, keywords)[:1] for one in unexplained}}
        layout, headline = _layout("consultations"), _of_deadline(due[0])
        yield Block(layout, due, "Open for comment", is_news=False, options=options, noun="deadline", headline=headline)
    if any(one not in due for one in docket.open):
        wanted = [one for one in docket.open if one.has_keyword]
        others = [one for one in docket.open if not one.has_keyword]
        line = f"{len(others)} open for comment, none with a keyword"
        if wanted:
            soonest = f"the next closes on {wanted[0].deadline.day} {wanted[0].deadline:%b}"
            line = f"{len(wanted)} open for comment with a keyword ({soonest})"
            line += f", {counted(len(others), 'other')}" if others else ""
        yield Block(_layout("consultations"), wanted + others, is_news=False, options={"label": label}, folded=line)


def _of_change(change: Change) -> Headline:
    priority = Priority.KEYWORD_CHANGE if change.finding.keywords else Priority.OTHER_CHANGE
    return Headline(priority, f"{change.finding.kind.heading}: {short_name(change.title)}")


def _of_deadline(one: Consultation) -> Headline:
    when = f"{counted(one.days_left, 'day')} left" if one.days_left else "Last day"
    priority = Priority.LAST_DAYS if one.days_left <= 1 else Priority.OTHER_REGULATION
    return Headline(priority, f"{when} to comment: {short_name(one.title)}")
