"""Suggests, once, a site or account that is often captured by hand and is not yet a source."""

from datetime import timedelta

from frontier_assets.pipeline.run import Run
from frontier_assets.store import reports, suggestions
from frontier_assets.text.links import canonical_link, web_link

_CAPTURES_FOR_A_SUGGESTION = 3
_WITHIN = timedelta(days=365)


def queue_suggestions(run: Run) -> int:
    if not any(source.kind == "capture" for source in run.settings.sources.values()):
        return 0
    publishers = suggestions.often_captured(run.db, run.now - _WITHIN, _CAPTURES_FOR_A_SUGGESTION)
    if not publishers:
        return 0
    links = filter(None, map(web_link, suggestions.followed(run.db)))
    followed = [canonical_link(link).partition("?")[0].lower() for link in links]
    # A site is followed through any feed on it or on a subdomain, and an account through any beneath it.
    wanted = [name for name in publishers if not any(f".{name}/" in f".{place}/" for place in followed)]
    if wanted:
        run.db.apply([reports.queue("suggestion", wanted)])
    return len(wanted)
