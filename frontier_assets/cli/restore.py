"""`frontier restore`."""

from pathlib import Path

import click

from frontier_assets.cli.backup import copying
from frontier_assets.cli.options import say_waiting, with_settings
from frontier_assets.settings import Settings
from frontier_assets.store import backup, connect
from frontier_assets.text.plain import counted


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@with_settings
def restore(settings: Settings, file: Path) -> None:
    """Load a backup into an empty store, local or on Turso."""
    with copying() as on_copied:
        items = backup.restore(settings, file, say_waiting, on_copied)
    click.echo(f"Restored {counted(items, 'item')} to {connect.describe(settings)}.")
