"""`frontier preview`."""

import click

from frontier_assets.cli.options import with_settings
from frontier_assets.digest.stage import preview_digest
from frontier_assets.settings import Settings


@click.command()
@with_settings
def preview(settings: Settings) -> None:
    """Render the next digest. Nothing is fetched, sent or marked."""
    message, path = preview_digest(settings)
    click.echo(f"Subject: {message.subject}\n\n{message.text}")
    click.echo(f"The HTML version is at {path}", err=True)
