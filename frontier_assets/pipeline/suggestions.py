"""Suggests, once, a site or account that is often captured by hand and is not yet a source."""

from datetime import timedelta

from frontier_assets.pipeline.run import Run
from frontier_assets.store import reports, suggestions
from frontier_assets.text.links import canonical_link, web_link

CAPTURES_FOR_A_SUGGESTION = 3
_WITHIN = timedelta(days=365)
_LAB_SITES = {"github": "github.com", "huggingface": "huggingface.co"}


def queue_suggestions(run: Run) -> None:
    if not any(source.kind == "capture" for source in run.settings.sources.values()):
        return
    publishers = suggestions.often_captured(run.db, run.now - _WITHIN, CAPTURES_FOR_A_SUGGESTION)
    if not publishers:
        return
    followed = [_place(kind, url) for kind, url in suggestions.followed(run.db)]
    # A site is followed through any feed on it or on a subdomain, and an account through any beneath it.
    wanted = [name for name in publishers if not any(f".{name}/" in f".{place}/" for place in followed)]
    if wanted:
        run.db.apply([reports.queue("suggestion", wanted)])


def _place(kind: str, url: str) -> str:
    if kind in _LAB_SITES:
        return f"{_LAB_SITES[kind]}/{url.rpartition('/')[2]}".lower()
    link = web_link(url)
    return canonical_link(link).partition("?")[0].lower() if link else ""
