"""`frontier backup`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

import click
from rich.text import Text

from frontier_assets.cli.options import console, say_waiting, with_settings
from frontier_assets.model import InputError
from frontier_assets.settings import Settings
from frontier_assets.store.backup import back_up
from frontier_assets.text.plain import counted


@click.command()
@click.argument("target", metavar="[FILE]", type=click.Path(), required=False)
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@with_settings
def backup(settings: Settings, target: str | None, force: bool) -> None:
    """Write the whole store to one SQLite file.

    FILE may be a folder. Default: backups/frontier-<time>.db in the data folder.
    """
    file = Path(target) if target else settings.data_dir / "backups"
    if not target or target.endswith(("/", "\\")) or file.is_dir():
        file /= f"frontier-{datetime.now(settings.timezone):%Y-%m-%d-%H%M%S}.db"
    if file.exists() and not force:
        raise InputError(f"{file} exists. Choose another name, or pass --force to replace it.")
    with copying() as on_copied:
        items = back_up(settings, file, say_waiting, on_copied)
    click.echo(f"Backed up {counted(items, 'item')} to {file} ({file.stat().st_size / 1e6:,.1f} MB).")


@contextmanager
def copying() -> Iterator[Callable[[str, int], None]]:
    """Show progress, on a terminal."""
    with console(stderr=True).status("Copying") as status:
        yield lambda table, rows: status.update(Text(f"Copying {table}: {counted(rows, 'row')}"))
