"""`frontier preview`."""

from datetime import UTC, datetime

import click

from frontier_assets.cli.options import with_settings
from frontier_assets.delivery.files import full_copy
from frontier_assets.digest.stage import next_digest
from frontier_assets.settings import Settings
from frontier_assets.store.connect import NoStoreError, empty_store
from frontier_assets.store.run import Run, reading


@click.command()
@with_settings
def preview(settings: Settings) -> None:
    """Render the next digest. Nothing is fetched, sent or marked."""
    try:
        with reading(settings) as run:
            message = next_digest(run)
    except NoStoreError:
        with empty_store() as db:
            message = next_digest(Run(settings, db, datetime.now(UTC)))
    path = settings.data_dir / "preview.html"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(full_copy(message), encoding="utf-8")
    click.echo(f"Subject: {message.subject}\n\n{message.text}")
    click.echo(f"The HTML version is at {path}", err=True)
