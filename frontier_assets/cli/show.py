"""`frontier show`."""

from collections.abc import Iterator
from pathlib import Path
from zoneinfo import ZoneInfo

import click

from frontier_assets.archive.use import Use, uses_of
from frontier_assets.archive.versions import StoredVersion, find_version, write_originals
from frontier_assets.cli.options import with_settings
from frontier_assets.model import BEIJING
from frontier_assets.readers.documents.unreadable import OCR_MARK
from frontier_assets.rulebook.lookup import rules_of
from frontier_assets.settings import Settings
from frontier_assets.store.run import reading
from frontier_assets.text.plain import one_line, printable


@click.command()
@click.argument("item")
@click.option(
    "--originals",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write the page and its files to DIR, byte for byte as served, but with your secrets masked.",
)
@with_settings
def show(settings: Settings, item: str, folder: Path | None) -> None:
    """Show an item: why it was placed, its versions, and its text.

    ITEM is an id or a link. Add @ and a number for an earlier version, as in 12@1.
    """
    with reading(settings) as run:
        chosen = find_version(run, item)
        if folder:
            for path in write_originals(run, chosen, folder):
                click.echo(path)
            return
        rules = rules_of(run, [chosen.item.id]).get(chosen.item.id, [])
        use = uses_of(run.db, [chosen.item.id]).get(chosen.item.id)
    click.secho(one_line(chosen.version.title), bold=True)
    for name, value in _facts(chosen, use, settings.timezone):
        if value:
            click.echo(f"{name:<11}{one_line(str(value))}")
    for rule in rules:
        status = rule.status.replace("_", " ")
        click.echo(f"{'Rule':<11}{one_line(rule.name)}: {status} ({rule.role}; `frontier rules {rule.id}`)")
    click.secho("\nVersions", bold=True)
    for version in chosen.versions:
        mark = "*" if version is chosen.version else " "
        fetched = f"{version.fetched_at.astimezone(settings.timezone):%Y-%m-%d %H:%M %Z}"
        click.echo(f"{mark} {chosen.item.id}@{version.number}  {fetched}  {version.content_hash}")
    if chosen.originals:
        click.secho(f"\nOriginals (write them out with `frontier show {chosen.reference} --originals DIR`)", bold=True)
        for original in chosen.originals:
            masked = " (it echoed a secret, which is masked in the stored copy)" if original.masked_sha256 else ""
            click.echo(f"  {original.sha256}  {one_line(original.name or original.url)}{masked}")
    click.echo(f"\n{printable(chosen.text)}")


def _facts(chosen: StoredVersion, use: Use | None, zone: ZoneInfo) -> Iterator[tuple[str, object]]:
    item, placement, notice = chosen.item, chosen.item.placement, chosen.notice
    words = f" ({', '.join(placement.evidence)})" if placement.evidence else ""
    yield "English", item.title_en and f"{item.title_en} (machine-made)"
    yield "Link", item.url
    yield "Source", item.source
    yield "Author", item.author
    yield "Published", item.published_at and item.published_at.astimezone(BEIJING if notice else zone).date()
    yield (
        "Deadline",
        (notice and notice.deadline) or (chosen.recognised_deadline and f"{chosen.recognised_deadline} {OCR_MARK}"),
    )
    yield "Placed", f"{placement.tier}, {placement.category}: {placement.rule or 'not yet classified'}{words}"
    yield "Used in", use and ", ".join(f"issue {number}" for number in use.issues)
    yield from (("Unread", remark) for remark in chosen.unread)
