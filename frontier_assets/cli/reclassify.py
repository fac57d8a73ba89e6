"""`frontier reclassify`."""

import click

from frontier_assets.cli.options import say_waiting, with_settings
from frontier_assets.filings.stage import credit_labs
from frontier_assets.ingest.classify import apply_rules
from frontier_assets.rulebook.calendar import keep_calendar
from frontier_assets.settings import Settings
from frontier_assets.store.run import reading, writing
from frontier_assets.text.plain import counted, shorten


@click.command()
@click.option("--dry-run", is_flag=True, help="Show what would move and how long digests would have been.")
@with_settings
def reclassify(settings: Settings, dry_run: bool) -> None:
    """Apply today's rules to history. Nothing is mailed again."""
    with reading(settings) if dry_run else writing(settings, on_wait=say_waiting) as run:
        change = apply_rules(run, dry_run=dry_run)
        if not dry_run:
            credit_labs(run)
            keep_calendar(run)

    click.echo(f"{'Would move' if dry_run else 'Moved'} {change.moves.total():,} of {counted(change.items, 'item')}.")
    for move, count in change.moves.most_common():
        click.secho(f"\n{count:,}  {move[0]} → {move[1]}", bold=True)
        for item, placement in change.examples[move]:
            words = ", ".join((placement.evidence or item.placement.evidence)[:3])
            click.echo(f"  #{item.id} {shorten(item.title, 70)}" + (f"  [{shorten(words, 50)}]" if words else ""))
    if change.digests:
        click.secho("\nLines in each digest: as mailed → under these rules", bold=True)
        for day, mailed, now in change.digests:
            click.echo(f"  {day:%a} {day}  {'?' if mailed is None else mailed:>4} → {now}")
    if dry_run:
        click.echo("\nNothing was changed.")
