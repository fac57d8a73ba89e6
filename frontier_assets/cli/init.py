"""`frontier init`."""

from pathlib import Path

import click

from frontier_assets.admin.init import set_up
from frontier_assets.cli.options import config_option
from frontier_assets.settings.load import DEFAULT_PATH, config_path, project_folder


@click.command()
@click.argument("folder", metavar="[DIR]", type=click.Path(file_okay=False, path_type=Path), required=False)
@config_option
def init(folder: Path | None, config: Path | None) -> None:
    """Write the starter config, capture file and Dagster home. Nothing is overwritten."""
    config = config_path(config or (folder / DEFAULT_PATH if folder else None))
    for path, written in list(set_up(folder.resolve() if folder else project_folder(config), config)):
        click.echo(f"{'Wrote' if written else 'Kept '} {path}")
    click.echo("\nNext: `frontier doctor` tries each source, and `frontier run` makes the first digest.")
