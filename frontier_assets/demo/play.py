"""Plays the made-up world through the real pipeline."""

import email
import email.policy
from pathlib import Path
from typing import NamedTuple

import yaml

from frontier_assets.defs.one_shot import run_once
from frontier_assets.delivery.files import digest_path
from frontier_assets.demo.server import serve
from frontier_assets.demo.world import ENACTED, FIRST_MORNING, SECOND_MORNING, World
from frontier_assets.model import FrontierError
from frontier_assets.rulebook.lookup import find_rules
from frontier_assets.rulebook.timeline import timeline
from frontier_assets.settings.load import load_settings
from frontier_assets.store.run import reading


class Mail(NamedTuple):
    subject: str
    text: str
    page: Path


def play(folder: Path) -> tuple[Mail, Mail]:
    """The second day's alert and digest. `folder` gets the config and the store."""
    with serve() as server:
        world = World(server, folder)
        config = folder / "config.yaml"
        config.write_text(yaml.safe_dump(world.config, allow_unicode=True, sort_keys=False), encoding="utf-8")
        # With no environment there are no secrets, so no real store, mailbox or account is in reach.
        settings = load_settings(config, environment={})
        for publish_day, morning in ((world.first_day, FIRST_MORNING), (world.second_day, SECOND_MORNING)):
            publish_day()
            summary = run_once(settings, now=morning)
            if summary.failures:
                raise FrontierError("\n".join(summary.failures))
    mail = {sent.kind: Path(sent.where) for sent in summary.delivered.sent}
    return _read(mail["alert"], folder / "alert.html"), _read(mail["digest"], digest_path(settings, summary.day))


def enacted_timeline(folder: Path) -> list[str]:
    """The timeline of the rule that the played world has enacted."""
    with reading(load_settings(folder / "config.yaml", environment={}), SECOND_MORNING) as run:
        return list(timeline(run, find_rules(run, ENACTED)[0]))


def _read(eml: Path, page: Path) -> Mail:
    """Also writes the mail's HTML to `page`, unless the run has written that file."""
    message = email.message_from_bytes(eml.read_bytes(), policy=email.policy.default)
    parts = (part for part in message.walk() if not part.is_multipart() and not part.get_filename())
    bodies = {part.get_content_subtype(): part.get_content() for part in parts}
    if not page.exists():
        page.write_text(bodies["html"], encoding="utf-8")
    return Mail(message["Subject"], bodies["plain"].replace("\r\n", "\n"), page)
