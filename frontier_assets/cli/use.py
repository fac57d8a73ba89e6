"""`frontier use`."""

import re

import click

from frontier_assets.archive.use import use_items
from frontier_assets.cli.options import say_waiting, with_settings
from frontier_assets.settings import Settings
from frontier_assets.store.run import reading, writing
from frontier_assets.text.plain import counted, shorten


@click.command()
@click.argument("references", metavar="ITEM...", nargs=-1, required=True)
@click.option("--issue", type=click.IntRange(0, 10**12), metavar="N", help="The newsletter issue that used them.")
@click.option("--undo", is_flag=True, help="Mark them as not used: in issue N, or else in any.")
@with_settings
def use(settings: Settings, references: tuple[str, ...], issue: int | None, undo: bool) -> None:
    """Mark items as used in an issue, so that the review leaves them out.

    An ITEM is a link, or the id that the digest and search show. Write 12, because a shell reads #12 as a comment.
    """
    if issue is None and not undo:
        raise click.UsageError("Give either --issue N or --undo.")
    with reading(settings):  # refuses, where `writing` would create an empty store
        pass
    single = [one for text in references for one in ([text] if "://" in text else re.split(r"[\s,，、]+", text)) if one]
    with writing(settings, on_wait=say_waiting) as run:
        marked = use_items(run, single or references, issue, undo=undo)
    for item in marked:
        before = "" if item.used_in_issue in {None, issue} else f" (was in issue {item.used_in_issue})"
        click.echo(f"#{item.id} {shorten(item.title, 90)}{before}")
    where = "" if issue is None else f" in issue {issue}"
    click.echo(f"Marked {counted(len(marked), 'item')} as {'not used' if undo else 'used'}{where}.")
