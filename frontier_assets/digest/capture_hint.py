"""The digest's last line: where to put a link found by hand, in a way that works on a phone."""

from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from frontier_assets.settings import Settings
from frontier_assets.store.database import AMONG, as_json
from frontier_assets.store.run import Run
from frontier_assets.text.links import web_link

_ACTIONS_VARIABLES = ("GITHUB_SERVER_URL", "GITHUB_REPOSITORY", "GITHUB_REF_NAME", "GITHUB_WORKSPACE")


class CaptureHint(NamedTuple):
    action: str
    place: str
    url: str | None  # never a file:// link, which a phone cannot follow


def capture_hints(run: Run) -> list[CaptureHint]:
    settings, hints = run.settings, []
    if bots := [name for name, source in settings.sources.items() if source.kind == "telegram"]:
        # A bot's subscription has its address as its title.
        rows = run.db.rows(f"SELECT title FROM feeds WHERE active AND name {AMONG}", as_json(bots))
        hints += [CaptureHint("Send it to", "your Telegram bot", web_link(row["title"])) for row in rows]
    for source in (source for source in settings.sources.values() if source.kind == "capture"):
        url = source.edit_url or _on_github(settings, source.file)
        hints.append(CaptureHint("Paste it into", "your capture file" if url else str(source.file), url))
    return list(dict.fromkeys(hints))


def _on_github(settings: Settings, file: Path) -> str | None:
    """On Actions the file is in the repository, whose editor works on a phone."""
    server, repository, branch, workspace = (settings.secrets.get(name) for name in _ACTIONS_VARIABLES)
    if not (server and repository and branch and workspace and file.is_relative_to(workspace)):
        return None
    return f"{server}/{repository}/edit/{quote(branch)}/{quote(file.relative_to(workspace).as_posix())}"
