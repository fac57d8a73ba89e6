"""How a recipe's records become entries: which field plays which part, and what makes two records one item."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from urllib.parse import quote

from msgspec.structs import replace

from frontier_assets.model import Cause, Entry, ItemKind, Json, SourceError, sha256
from frontier_assets.settings import templates
from frontier_assets.settings.recipes import ROLES, RecipeSource
from frontier_assets.sources.recipes.records import as_text, field, is_html, role
from frontier_assets.text.dates import parse_date
from frontier_assets.text.links import canonical_link, web_link
from frontier_assets.text.markdown import text_as_html, to_markdown
from frontier_assets.text.plain import one_line, shorten
from frontier_assets.workers import PAGE, bounded_each, reason_for


def entries_from(
    records: Sequence[Json], source: RecipeSource, page_url: str, *, edited: bool
) -> tuple[list[Entry], list[str]]:
    """The entries, and a sentence for each record that could not be read.

    `edited` says that the recipe has changed, so that the store may know these items by other keys.
    """
    if source.link:
        records = [record | {"html_url": _filled(source.link, record) or None} for record in records]
    results = bounded_each(partial(_entry, source=source, page_url=page_url), records, PAGE)
    read = list(zip(records, results, strict=True))
    left_out = [
        f"left out “{shorten(as_text(role(record, ROLES['title'])), 60)}”: it {reason_for(error)}"
        for record, error in read
        if isinstance(error, Exception)
    ]
    entries = [entry for _, entry in read if isinstance(entry, Entry)]
    if left_out and not entries:
        raise SourceError(Cause.EXTRACTION, left_out[0])
    records = [record for record, entry in read if isinstance(entry, Entry)]
    keys = [_filled(source.key, record) for record in records]
    if source.key and records and not any(keys):
        raise SourceError(Cause.EXTRACTION, f"dedupe.key: {source.key} matches nothing")
    # A retitled row is known by its link, but a lone row or an event may reuse one link for each new item.
    links_identify = len(entries) > 1 and source.extract.kind != "ical"
    links = Counter(entry.url for entry in entries if links_identify)
    found: dict[str, Entry] = {}
    for entry, key in zip(_with_distinct_keys(entries), keys, strict=True):
        own_link = canonical_link(entry.url) if entry.url and links[entry.url] == 1 else None
        aliases = [entry.key, own_link] if edited or not key else []
        identified = replace(
            entry,
            key=key or entry.key,
            aliases=tuple(filter(None, aliases)),
            url=entry.url or (_link_to_row(page_url, entry) if source.lists_items else page_url),
            dedupe_key=sha256(key or own_link or entry.key) if source.dedupe else None,
        )
        found.setdefault(identified.key, identified)
    return list(found.values()), left_out


def _with_distinct_keys(entries: list[Entry]) -> list[Entry]:
    """Rows that share an id, or a title and link, are still separate if they say different things."""
    uses = Counter(key for key, *_ in {(entry.key, entry.title, entry.content) for entry in entries})
    return [
        replace(entry, key=f"{entry.key}\n{entry.title}\n{entry.content}") if uses[entry.key] > 1 else entry
        for entry in entries
    ]


def _entry(record: Json, source: RecipeSource, page_url: str) -> Entry:
    values = {name: role(record, names) for name, names in ROLES.items()}
    title, url = one_line(as_text(values["title"])), web_link(as_text(values["url"], "\n").partition("\n")[0], page_url)
    summary, content = (_markdown(as_text(values[name], "\n\n"), page_url) for name in ("summary", "content"))
    content = "\n\n".join(filter(None, (content or summary, _other_fields(record, source, has_title=bool(title)))))
    is_the_page = source.extract.kind in {"readability", "passthrough"}
    published = parse_date(as_text(values["date"]), source.timezone)
    fallback_key = f"{canonical_link(url) if url else published}\n{title or ('' if url else content)}"
    return Entry(
        kind=ItemKind.POST,
        key="the page" if is_the_page else as_text(values["id"]) or fallback_key,
        title=title,
        url=url,
        author=as_text(values["author"]) or None,
        summary="" if summary in {content, title} else summary,
        content=content,
        published_at=published,
        categories=tuple(filter(None, as_text(values["categories"], "\n").split("\n"))),
        changes_are_news=not source.key and (source.extract.kind == "ical" or not source.lists_items),
    )


def _other_fields(record: Json, source: RecipeSource, *, has_title: bool) -> str:
    """Fields with no role, as lines of text. An API's own, such as counters, count only if there is nothing else."""
    with_a_role = {name for names in ROLES.values() for name in names}
    names = source.named_fields or (record if source.extract.kind == "json_path" and not has_title else ())
    others = {name: as_text(record.get(name)) for name in names if name not in with_a_role}
    lines = [f"{name}: {text}" if len(names) > 1 else text for name, text in others.items() if text]
    return to_markdown(text_as_html("\n".join(lines)))


def _markdown(text: str, page_url: str) -> str:
    return to_markdown(text if is_html(text) else text_as_html(text), page_url)


def _filled(template: str, record: Json) -> str:
    """Empty when the record has none of the template's fields."""
    values = {name: as_text(field(record, name)) for name in templates.fields_in(template)}
    return templates.fill(template, values.__getitem__) if any(values.values()) else ""


def _link_to_row(page_url: str, row: Entry) -> str:
    """A link that scrolls to a row with no link of its own, and keeps the digest from folding such rows into one."""
    words = quote(shorten(row.title, 200).removesuffix("…"), safe="").replace("-", "%2D")
    day = row.published_at.date() if row.published_at else ""
    return f"{page_url}#{day}:~:text={words}" if words else page_url
