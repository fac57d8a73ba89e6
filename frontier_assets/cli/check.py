"""`frontier check`."""

import click

from frontier_assets.cli.options import mark, with_settings
from frontier_assets.defs.one_shot import check_once
from frontier_assets.model import FrontierError
from frontier_assets.settings import Settings
from frontier_assets.text.plain import one_line


@click.command()
@with_settings
def check(settings: Settings) -> None:
    """Run the asset checks against the store, fetching nothing."""
    checks = check_once(settings)
    for result in checks:
        detail = f": {one_line(result.description)}" if result.description else ""
        click.echo(f"{mark(result.passed)} {result.name}{detail}")
    if failed := sum(not result.passed for result in checks):
        raise FrontierError(f"{failed} of {len(checks)} checks failed.")
