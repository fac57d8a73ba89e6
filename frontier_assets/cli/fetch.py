"""`frontier fetch`."""

from pathlib import Path

import click

from frontier_assets.archive.lookup import items_with_link
from frontier_assets.cli.options import browser_option, config_option, say_waiting
from frontier_assets.defs.one_shot import derive_once
from frontier_assets.docket.content import Content
from frontier_assets.docket.crawl.sql import last_unread
from frontier_assets.ingest.fetch import store_notice
from frontier_assets.model import FrontierError, ItemKind, beijing_day
from frontier_assets.settings.load import load_settings
from frontier_assets.store.run import reading
from frontier_assets.text.plain import counted, one_line


@click.command()
@click.argument("url")
@browser_option
@config_option
def fetch(config: Path | None, url: str, browser: bool) -> None:
    """Store one notice with its attachments, unmailed."""
    settings = load_settings(config, need_sources=False)
    link, is_new = store_notice(settings, url, say_waiting, browser=browser)
    failures = derive_once(settings, on_wait=say_waiting) if is_new and settings.sources else []
    with reading(settings) as run:
        if not (notices := [item for item in items_with_link(run, link) if item.kind is ItemKind.NOTICE]):
            raise FrontierError("It was fetched, but could not be stored. `frontier preview` says why.")
        item, unread = notices[0], last_unread(run.db, notices[0].id)
    content = Content.of(item.title, item.content, item.details)
    click.echo(f"{'Stored' if is_new else 'Already stored as'} #{item.id} {one_line(item.title)}")
    facts = [item.source, f"published {beijing_day(item.published_at)}" if item.published_at else ""]
    facts += [
        f"comments until {content.deadline}" if content.deadline else "",
        counted(len(content.files), "attachment"),
    ]
    click.secho("  " + " · ".join(filter(None, facts)), dim=True)
    for remark in unread:
        click.echo(f"  Not read: {one_line(remark)}")
    if failures:
        raise FrontierError("\n".join(failures))
