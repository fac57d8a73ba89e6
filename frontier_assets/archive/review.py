"""The fortnight in review: a Markdown skeleton of what has happened and has not been written about."""

import re
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from functools import partial
from itertools import count
from pathlib import Path
from urllib.parse import quote

from frontier_assets.archive.filters import cited_day, start_of
from frontier_assets.archive.use import used_items
from frontier_assets.delivery.render import render
from frontier_assets.docket.detect.changes import Change
from frontier_assets.docket.stage import docket_section
from frontier_assets.enrich.stage import english_label
from frontier_assets.model import Category, InputError, Item, ItemKind, sha256
from frontier_assets.rulebook.changes import final_rules
from frontier_assets.store import items
from frontier_assets.store.database import Database
from frontier_assets.store.filters import SOURCES, Filters
from frontier_assets.store.run import Run
from frontier_assets.text.plain import one_line
from frontier_assets.tiers.keywords import Keywords
from frontier_assets.tiers.releases import group_releases
from frontier_assets.tiers.selection import select_papers

FORTNIGHT = 14
MOST_PAPERS = 20  # of those that only mention a lab, and again of those that only hit a keyword
MOST_POSTS = 100  # in a section

_SEAL = "<!-- Written by frontier review: {}. Once edited, this file is never replaced. -->\n"


def write_review(run: Run) -> Path:
    return save_review(run, compose_review(run), run.today)


def save_review(run: Run, markdown: str, day: date) -> Path:
    """Write reviews/<day>.md, or a numbered file beside it if the analyst has been writing in that one."""
    folder = run.settings.data_dir / "reviews"
    folder.mkdir(parents=True, exist_ok=True)
    paths = (folder / f"{day}{f'-{number}' if number > 1 else ''}.md" for number in count(1))
    return save_review_as(next(filter(_is_replaceable, paths)), markdown)


def save_review_as(path: Path, markdown: str) -> Path:
    if not _is_replaceable(path):
        raise InputError(f"{path} holds something other than an unedited review. Choose another name.")
    path.write_bytes(_sealed(markdown).encode())
    return path


def compose_review(run: Run, days: int = FORTNIGHT, until: date | None = None) -> str:
    """Covers `until`, by default today, and the `days` before it, so that fortnightly reviews leave no gap."""
    last = until or run.today
    first = last - timedelta(days=days)
    item_ids, change_ids, final_ids = _ids_in_period(
        run.db, start_of(run, first), start_of(run, last + timedelta(days=1))
    )
    docket, finals = docket_section(run, change_ids), final_rules(run, final_ids)
    on_docket = {*(change.item_id for change in docket.changes), *(one.item_id for one in docket.open)}
    on_docket |= {rule.final.id for rule in finals}
    used = used_items(run.db, {*item_ids, *on_docket})

    found = items.by_id(run.db, set(item_ids) - on_docket)
    releases = group_releases(item for item in found if item.kind is ItemKind.RELEASE)
    unused = _one_for_each_link(item for item in found if item.id not in used and item.kind is not ItemKind.RELEASE)
    papers = select_papers(unused, run.settings.arxiv.model_copy(update={"top": 0}))
    posts = [item for item in unused if item.kind is not ItemKind.PAPER]
    keywords = Keywords(run.settings.keywords)
    return render(
        "archive/templates/review.md.j2",
        first=first,
        last=last,
        heading="The fortnight in review" if days == FORTNIGHT else f"{days} days in review",
        used=len(used),
        changes=_by_item(change for change in docket.changes if change.item_id not in used),
        changes_to_used=len({change.fingerprint for change in docket.changes if change.item_id in used}),
        deadlines=[one for one in docket.open if one.item_id not in used],
        finals=[rule for rule in finals if rule.final.id not in used],
        releases=[group for group in releases if used.isdisjoint(item.id for item in group.items)],
        papers=papers,
        most_papers=MOST_PAPERS,
        posts={category.value: _shortlist(posts, category, keywords) for category in Category},
        zone=run.settings.timezone,
        day=partial(cited_day, zone=run.settings.timezone),
        label=partial(english_label, run.settings),
        escaped=escaped,
        linked=linked,
    )


def _ids_in_period(db: Database, since: datetime, before: datetime) -> list[list[int]]:
    """Items above the archive tier that were published or first came as news; docket changes; and final rules."""
    dates = Filters(since=since, before=before)
    published, arguments = dates.where()
    first_seen, _ = dates.where("first_seen")
    detected, _ = dates.where("detected_at")
    rows = db.rows(
        f"""WITH found AS MATERIALIZED (
                SELECT id, tier FROM items INDEXED BY items_by_source WHERE source IN ({SOURCES}) AND {published}
                UNION SELECT id, tier FROM items INDEXED BY items_by_first_seen WHERE {first_seen} AND was_news)
            SELECT 'items' AS part, id FROM found WHERE tier != 'archive'
            UNION ALL SELECT 'final_rules', id FROM final_rules WHERE final_id IN (SELECT id FROM found)
            UNION ALL SELECT 'changes', docket_changes.id FROM docket_changes CROSS JOIN items ON items.id = item_id
                      WHERE {detected}""",
        *arguments,
    )
    return [[row["id"] for row in rows if row["part"] == part] for part in ("items", "changes", "final_rules")]


def _one_for_each_link(found: Iterable[Item]) -> list[Item]:
    """Entries of one source that share a link are different things; those of two sources are one."""
    first_source: dict[str | int, str] = {}
    return [item for item in found if first_source.setdefault(item.link_key or item.id, item.source) == item.source]


def _by_item(changes: Iterable[Change]) -> list[list[Change]]:
    histories: dict[int, list[Change]] = {}
    first_source: dict[str, str] = {}
    for change in changes:
        if first_source.setdefault(change.fingerprint, change.source) == change.source:
            histories.setdefault(change.item_id, []).append(change)
    return list(histories.values())


def _shortlist(posts: list[Item], category: Category, keywords: Keywords) -> tuple[list[Item], int]:
    """The posts to list, newest first, and how many more there are. Captures and titles with a keyword stay."""
    newest = sorted(posts, key=lambda item: item.published_at or item.first_seen, reverse=True)
    newest = [item for item in newest if item.placement.category is category]
    best = sorted(newest, key=lambda item: (item.kind is not ItemKind.CAPTURE, not keywords.find(item.title)))
    kept = {item.id for item in best[:MOST_POSTS]}
    return [item for item in newest if item.id in kept], len(newest) - len(kept)


def _sealed(markdown: str) -> str:
    """With a checksum, by which a later run can tell whether the file was edited."""
    return f"{markdown}\n{_SEAL.format(sha256(markdown)[:12])}"


def _is_replaceable(path: Path) -> bool:
    text = path.read_bytes().decode(errors="replace") if path.is_file() else ""
    return not text or text == _sealed(text.rpartition("\n<!--")[0])


_SYNTAX = re.compile(r"[\\`*\[\]<>|~$]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|^[-+#=]")
_LIST_NUMBER = re.compile(r"^(\d+)([.)] )")


def escaped(text: str) -> str:
    return _LIST_NUMBER.sub(r"\1\\\2", _SYNTAX.sub(r"\\\g<0>", one_line(text)))


def linked(text: str, url: str | None) -> str:
    if not url:
        return escaped(text)
    target = re.sub(r"[\s()<>\\\"`]", lambda character: quote(character[0]), url)
    return f"[{escaped(text)}]({target})"
