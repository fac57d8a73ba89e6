"""`frontier rules`."""

from collections.abc import Sequence
from itertools import groupby

import click
from msgspec import to_builtins

from frontier_assets.cli.options import print_json, with_settings
from frontier_assets.docket.crawl.coverage import coverage_note
from frontier_assets.rulebook.lookup import RuleRecord, events_of, find_rules
from frontier_assets.rulebook.records import Status
from frontier_assets.rulebook.timeline import timeline
from frontier_assets.settings import Settings
from frontier_assets.store.run import reading
from frontier_assets.text.plain import one_line

_HEADINGS = {
    Status.OPEN: "Open for comments",
    Status.CLOSED: "Comments closed, no final text",
    Status.ADOPTED: "Adopted, not known to be in force yet",
    Status.IN_FORCE: "In force",
    Status.REPEALED: "Repealed",
    Status.WITHDRAWN: "Withdrawn",
}
_DATES = {"draft_published_on": "Draft", "deadline": "Deadline", "published_on": "Final", "effective_on": "Effective"}


@click.command()
@click.argument("words", metavar="[QUERY]", nargs=-1)
@click.option(
    "--status",
    "statuses",
    type=click.Choice([status.value for status in Status], case_sensitive=False),
    multiple=True,
    help="Only rules with this status. May be repeated.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the rules as JSON, each with its events.")
@with_settings
def rules(settings: Settings, words: tuple[str, ...], statuses: tuple[str, ...], as_json: bool) -> None:
    """List the rules by status, or show one rule's timeline.

    QUERY is a rule's id, its short name, or words in Chinese or English from its names, issuer, number or source. If
    one rule matches, its timeline is shown.
    """
    with reading(settings) as run:
        found = find_rules(run, " ".join(words), [Status(status) for status in statuses])
        if as_json:
            events = events_of(run, (rule.id for rule in found))
            print_json([to_builtins(rule) | {"events": to_builtins(events[rule.id])} for rule in found])
            return
        if words and len(found) == 1:
            name, *lines = timeline(run, found[0])
            click.secho(name, bold=True)
            click.echo("\n".join(lines))
        elif found:
            _print_table(found)
        else:
            click.echo("No rule matches." if words or statuses else "No stored notice drafts or enacts a rule.")
        if note := coverage_note(run):
            click.secho(f"\n{note}", dim=True)


def _print_table(found: Sequence[RuleRecord]) -> None:
    for status, group in groupby(found, key=lambda rule: rule.status):
        rows = list(group)
        dates = [column for column in _DATES if any(getattr(row, column) for row in rows)]
        click.secho(f"{_HEADINGS[status]} ({len(rows):,})", bold=True)
        click.secho(f"{'Id':>5}  {''.join(f'{_DATES[column]:<12}' for column in dates)}Name", dim=True)
        for row in rows:
            days = "".join(f"{getattr(row, column) or ''!s:<12}" for column in dates)
            click.echo(f"{row.id:>5}  {days}{one_line(' · '.join(filter(None, (row.name, row.number))))}")
        click.echo()
    click.echo("`frontier rules ID` shows a rule's timeline.")
