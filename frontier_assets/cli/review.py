"""`frontier review`."""

from datetime import date
from pathlib import Path

import click

from frontier_assets.archive.review import compose_review, save_review, save_review_as
from frontier_assets.cli.filters import Day
from frontier_assets.cli.options import with_settings
from frontier_assets.settings import Settings
from frontier_assets.store.run import reading


@click.command()
@click.option("--days", type=click.IntRange(1, 366), default=14, metavar="N", help="How far back to look. Default: 14.")
@click.option("--until", type=Day(last=True), help="The last day. Default: today.")
@click.option(
    "--output", "-o", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE", help="Write only this file."
)
@with_settings
def review(settings: Settings, days: int, until: date | None, output: Path | None) -> None:
    """Write the fortnight's stories in Markdown, with clauses and citations, and without what you have used.

    It is printed, and saved in the data folder as reviews/<date>.md. Nothing is mailed.
    """
    with reading(settings) as run:
        markdown = compose_review(run, days, until)
        if output and str(output) != "-":
            save_review_as(output, markdown)
            return
        click.echo(markdown, nl=False)
        if not output:
            click.echo(f"\nSaved as {save_review(run, markdown, until or run.today)}", err=True)
