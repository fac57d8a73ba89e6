"""The digest's last line: where to put a link found by hand, in a way that works on a phone."""

from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from frontier_assets.settings import Settings

_ACTIONS = ("GITHUB_SERVER_URL", "GITHUB_REPOSITORY", "GITHUB_REF_NAME", "GITHUB_WORKSPACE")


class CaptureHint(NamedTuple):
    file: Path
    url: str | None  # where it can be edited; never a file:// link, which a phone cannot follow


def capture_hints(settings: Settings) -> list[CaptureHint]:
    sources = (source for source in settings.sources.values() if source.kind == "capture")
    return list(dict.fromkeys(CaptureHint(one.file, one.edit_url or _on_github(settings, one.file)) for one in sources))


def _on_github(settings: Settings, file: Path) -> str | None:
    """On Actions the file is in the repository, whose editor works on a phone."""
    server, repository, branch, workspace = (settings.secrets.get(name) for name in _ACTIONS)
    if not (server and repository and branch and workspace and file.is_relative_to(workspace)):
        return None
    return f"{server}/{repository}/edit/{quote(branch)}/{quote(file.relative_to(workspace).as_posix())}"
