"""What the commands share: the --config option and the terminal."""

import json
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from rich.console import Console

config_option = click.option(
    "--config",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="The config file. Default: FRONTIER_CONFIG, then config/config.yaml.",
)
browser_option = click.option("--browser", is_flag=True, help="Run the page's scripts, if it needs them.")


def with_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Add --config, and pass the loaded settings as the first argument."""

    @config_option
    @wraps(command)
    def loaded(config: Path | None, **options: Any) -> None:
        from frontier_assets.settings.load import load_settings  # slow to import, and `read FILE` has no config

        command(load_settings(config), **options)

    return loaded


def console(*, stderr: bool = False) -> "Console":
    """A console that never reads text as markup. Pass text from a source through `text.plain` first."""
    from rich.console import Console  # slow to import, and most commands draw nothing

    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False, indent=2, default=str))


def mark(ok: bool) -> str:
    return click.style("✓", fg="green") if ok else click.style("✗", fg="red")


def say_waiting(holder: str) -> None:
    click.echo(f"Waiting for the store, which is held by {holder}.", err=True)
