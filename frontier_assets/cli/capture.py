"""`frontier capture`."""

from pathlib import Path

import click

from frontier_assets.admin.capture import record
from frontier_assets.cli.options import config_option
from frontier_assets.settings.load import load_settings


@click.command()
@click.argument("url")
@click.argument("note", nargs=-1)
@config_option
def capture(config: Path | None, url: str, note: tuple[str, ...]) -> None:
    """Record a link found by hand, with a note. It is never fetched.

    URL may be all the text that an app shared. Put quotes around it.
    """
    settings = load_settings(config, need_sources=False)
    captured = record(settings, " ".join((url, *note)))
    if captured.added_source:
        click.echo(f"{settings.path} had no capture source, so one named {captured.added_source} was added.")
    for one in captured.new:
        click.echo(f"Captured {one.url} in {captured.file}, for the next digest.")
    for one in captured.known:
        click.echo(f"{one.url} is already in {captured.file}." + (" Your note is kept with it." if one.note else ""))
