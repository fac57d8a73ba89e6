"""The fortnight in review: the stories not yet written about, in Markdown, with what it takes to write them."""

from collections.abc import Iterable
from datetime import date, datetime, timedelta
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

from frontier_assets.archive.coverage import PostIndex
from frontier_assets.archive.filters import cited_day, start_of
from frontier_assets.archive.stories import RegulatoryNews, lab_stories, rule_stories
from frontier_assets.archive.use import Use, uses_of
from frontier_assets.delivery.render import render
from frontier_assets.docket.detect.changes import Change, Kind
from frontier_assets.docket.stage import docket_section
from frontier_assets.enrich.glossary import vocabulary
from frontier_assets.enrich.stage import english_label
from frontier_assets.model import Category, InputError, Item, ItemKind, sha256
from frontier_assets.rulebook.changes import final_rules
from frontier_assets.store import items
from frontier_assets.store.database import Database
from frontier_assets.store.filters import SOURCES, Filters
from frontier_assets.store.run import Run
from frontier_assets.text.markdown import bare_link, escaped, linked
from frontier_assets.tiers.keywords import Keywords
from frontier_assets.tiers.releases import group_releases
from frontier_assets.tiers.selection import select_papers

FORTNIGHT = 14
MOST_PAPERS = 20  # of those that only mention a lab, and again of those that only hit a keyword
MOST_POSTS = 100  # in a section

_CHECKSUM_LINE = "<!-- Written by frontier review: {}. Once edited, this file is never replaced. -->\n"


class _Shortlist(NamedTuple):
    items: list[Item]  # newest first
    left_out: int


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
    path.write_bytes(_with_checksum(markdown).encode())
    return path


def compose_review(run: Run, days: int = FORTNIGHT, until: date | None = None) -> str:
    """Covers `until`, by default today, and the `days` before it, so that fortnightly reviews leave no gap."""
    last = until or run.today
    first = last - timedelta(days=days)
    item_ids, change_ids, final_ids, revised_ids = _ids_in_period(
        run.db, start_of(run, first), start_of(run, last + timedelta(days=1))
    )
    docket, finals = docket_section(run, change_ids), final_rules(run, final_ids)
    item_ids += (rule.final.id for rule in finals)  # even one with no keyword
    on_docket = {one.item_id for one in docket.changes} | {one.item_id for one in docket.open}
    uses = uses_of(run.db, {*item_ids, *revised_ids, *on_docket})
    changes = [one for one in _once_each(docket.changes) if _came_after_use(one, uses.get(one.item_id))]
    changed = {change.item_id for change in changes}
    found = items.by_id(run.db, {*item_ids, *changed, *revised_ids})
    changed |= {item.id for item in found if item.id in revised_ids and item.is_update}
    fresh = sorted(
        (item for item in found if item.id in changed or item.id not in uses), key=lambda one: one.id not in changed
    )
    fresh = _one_for_each_link(item for item in fresh if item.kind is not ItemKind.RELEASE)

    keywords = Keywords(run.settings.keywords)
    posts = [item for item in fresh if item.kind is not ItemKind.PAPER and item.id not in changed]
    listed = {category: _shortlist(posts, category, keywords) for category in Category}
    notices = [*(item for item in fresh if item.id in changed), *listed[Category.REGULATION].items]
    rules = rule_stories(run, RegulatoryNews(notices, changes, finals, docket.open, uses))
    papers = select_papers(fresh, run.settings.arxiv.model_copy(update={"top": 0}))
    releases = group_releases(item for item in found if item.kind is ItemKind.RELEASE)
    releases = [group for group in releases if uses.keys().isdisjoint(item.id for item in group.items)]
    labs = lab_stories(run, papers.own, releases, listed[Category.RESEARCH].items)

    subjects = [*(story.subject for story in rules), *(story.subject for lab in labs.values() for story in lab)]

    def posts_in(category: Category) -> PostIndex:
        written = (item for item in found if item.placement.category is category)
        return PostIndex(written, subjects, vocabulary(run.settings.glossary))

    return render(
        "archive/templates/review.md.j2",
        first=first,
        last=last,
        heading="The fortnight in review" if days == FORTNIGHT else f"{days} days in review",
        used=len(uses.keys() & set(item_ids) - changed),
        updates=[story for story in rules if story.issues],
        rules=[story for story in rules if not story.issues],
        deadlines=sorted(docket.open, key=lambda one: not one.has_keyword),
        uses=uses,
        labs=labs,
        papers=papers,
        most_papers=MOST_PAPERS,
        posts={category.value: shortlist for category, shortlist in listed.items()},
        rivals=posts_in(Category.RIVALS),
        news=posts_in(Category.DISCOURSE),
        zone=run.settings.timezone,
        day=partial(cited_day, zone=run.settings.timezone),
        label=partial(english_label, run.settings),
        escaped=escaped,
        linked=linked,
        bare_link=bare_link,
    )


def _ids_in_period(db: Database, since: datetime, before: datetime) -> list[list[int]]:
    """Items above the archive tier that were published or first came as news; docket changes; final rules; and
    items that gained a version after they were used.
    """
    dates = Filters(since=since, before=before)
    published, arguments = dates.where()
    first_seen, _ = dates.where("first_seen")
    detected, _ = dates.where("detected_at")
    fetched, _ = dates.where("fetched_at")
    rows = db.rows(
        f"""WITH found AS MATERIALIZED (
                SELECT id, tier FROM items INDEXED BY items_by_source WHERE source IN ({SOURCES}) AND {published}
                UNION SELECT id, tier FROM items INDEXED BY items_by_first_seen WHERE {first_seen} AND was_news)
            SELECT 'items' AS part, id FROM found WHERE tier != 'archive'
            UNION ALL SELECT 'final_rules', id FROM final_rules WHERE final_id IN (SELECT id FROM found)
            UNION ALL SELECT 'changes', docket_changes.id FROM docket_changes CROSS JOIN items ON items.id = item_id
                      WHERE {detected}
            UNION ALL SELECT 'revised', uses.item_id FROM uses CROSS JOIN items ON items.id = uses.item_id
                      CROSS JOIN item_versions AS version ON version.id = items.version_id WHERE {fetched}
                      GROUP BY uses.item_id HAVING max(uses.version_id) < version.id""",
        *arguments,
    )
    parts = ("items", "changes", "final_rules", "revised")
    return [[row["id"] for row in rows if row["part"] == part] for part in parts]


def _one_for_each_link(found: Iterable[Item]) -> list[Item]:
    """Entries of one source that share a link are different things; those of two sources are one."""
    first_source: dict[str | int, str] = {}
    return [item for item in found if first_source.setdefault(item.link_key or item.id, item.source) == item.source]


def _once_each(changes: Iterable[Change]) -> list[Change]:
    """A change that two sources both saw is kept for the first."""
    first_source: dict[str, str] = {}
    return [one for one in changes if first_source.setdefault(one.fingerprint, one.source) == one.source]


def _came_after_use(change: Change, use: Use | None) -> bool:
    """A withdrawal or a return makes no new version. Its order against a use is unknown, so it counts as later."""
    if not use or change.version_id > use.version_id:
        return True
    return change.version_id == use.version_id and change.finding.kind in {Kind.WITHDRAWN, Kind.REVERTED}


def _shortlist(posts: list[Item], category: Category, keywords: Keywords) -> _Shortlist:
    """The category's posts. Where there are too many, captures and titles with a keyword are kept first."""
    newest = sorted(posts, key=lambda item: item.published_at or item.first_seen, reverse=True)
    newest = [item for item in newest if item.placement.category is category]
    best = sorted(newest, key=lambda item: (item.kind is not ItemKind.CAPTURE, not keywords.find(item.title)))
    kept = {item.id for item in best[:MOST_POSTS]}
    return _Shortlist([item for item in newest if item.id in kept], len(newest) - len(kept))


def _with_checksum(markdown: str) -> str:
    """By the checksum, a later run can tell whether the file was edited."""
    return f"{markdown}\n{_CHECKSUM_LINE.format(sha256(markdown)[:12])}"


def _is_replaceable(path: Path) -> bool:
    text = path.read_bytes().decode(errors="replace") if path.is_file() else ""
    return not text or text == _with_checksum(text.rpartition("\n<!--")[0])
