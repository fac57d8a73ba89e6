"""The `frontier` command. Each module here parses its arguments, calls the pipeline and prints."""

import atexit
import gc
import io
import sys
from importlib import import_module
from typing import Any

import click

from frontier_assets.model import FrontierError

COMMANDS = (
    *("init", "demo", "run", "preview", "check", "doctor", "add", "capture", "reclassify"),
    *("search", "show", "diff", "sql", "export", "use", "review", "people", "backup", "restore"),
)


class _Commands(click.Group):
    """Imports a command only when it is called, and turns our errors into a message and an exit status."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly on this one
        except (FrontierError, OSError) as error:
            from frontier_assets.text.plain import printable

            click.echo(f"Error: {printable(str(error))}", err=True)
            sys.exit(error.exit_code if isinstance(error, FrontierError) else 1)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="parallel-frontier")
def main() -> None:
    """Chinese AI regulation and research: one store, one daily digest, rare alerts."""
    # Imports make a million objects that live to the end. Searching them for garbage, during the run and again at
    # exit, took a third of a short command's time.
    gc.set_threshold(200_000, 20, 20)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):  # cron and Windows pipes often have a locale with no Chinese
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
