"""How far back each source's notices are stored."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from msgspec import Struct

from frontier_assets.model import sha256
from frontier_assets.settings.boards import NoticesSource
from frontier_assets.store.run import Run

# Without history, a board is covered from the foot of its first page on the day that it was first read.
_COVERAGE = """
    SELECT name, feeds.url_key, list_ends, coalesce(min(covered_from, first_page), first_page) AS since
    FROM (SELECT name, url_key,
                 coalesce(json_extract(state, '$.floor'), json_extract(state, '$.rows[#-1].published'), first_read_at)
                     AS first_page
          FROM feeds WHERE json_extract(state, '$.read_on') IS NOT NULL) AS feeds
    LEFT JOIN board_history ON source = name AND board_history.url_key = feeds.url_key"""


class Coverage(Struct, frozen=True):
    """How far back one source's boards are all stored."""

    source: str
    since: date
    whole: bool  # its lists hold nothing older


def coverage(run: Run) -> list[Coverage]:
    """For each source of notices whose boards have been read. It is as short as its least covered board."""
    boards = defaultdict(list)
    for row in run.db.rows(_COVERAGE):
        source = run.settings.sources.get(row["name"])
        if isinstance(source, NoticesSource) and row["url_key"] in {sha256(board.url) for board in source.boards}:
            boards[row["name"]].append((date.fromisoformat(row["since"][:10]), bool(row["list_ends"])))
    found = []
    for name in (name for name in run.settings.sources if name in boards):
        cut_short = [day for day, ends in boards[name] if not ends]
        found.append(Coverage(name, max(cut_short) if cut_short else min(boards[name])[0], whole=not cut_short))
    return found


def coverage_note(run: Run, sources: Sequence[str] = ()) -> str | None:
    """One sentence for the end of a search or of the rulebook, about the named sources or all."""
    covered = [one for one in coverage(run) if not sources or one.source in sources]
    if not covered:
        return None
    spans = ", ".join(f"{one.source} from {one.since}{' (all that it lists)' if one.whole else ''}" for one in covered)
    short = ",".join(one.source for one in covered if not one.whole)  # named, or arXiv would be fetched back too
    advice = f" `frontier run --collectors {short} --since DAY` reads further back." if short else ""
    return f"Regulators are covered: {spans}.{advice}"
