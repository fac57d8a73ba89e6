"""Finds and counts filings, for `frontier filings` and for search."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime

from msgspec import Struct, convert, field

from frontier_assets.filings.records import EventKind, Filing, Series, Status
from frontier_assets.filings.sql import COLUMNS, paged
from frontier_assets.model import Item
from frontier_assets.readers.filing_numbers import is_filing_list
from frontier_assets.store.database import AMONG, Database, Value, as_json, stamp
from frontier_assets.store.filters import Filters
from frontier_assets.store.search.query import Query, comparable
from frontier_assets.text.meaning import canonical

GROUPINGS = ("province", "kind", "batch", "lab", "series", "company")
LISTED_AT = "listed_on || 'T12:00:00+00:00'"  # at noon UTC, a Beijing date keeps its day in the user's zone
_MOST_WORDS, _MOST_CANDIDATES = 8, 2000

# The remark holds former names. Widths and spaces are evened out, as `canonical` does to the words.
_TEXT = " || '|' || ".join(f"coalesce({one}, '')" for one in ("number", "name", "company", "products", "remark", "lab"))
for _printed in " （），：；“”":
    _TEXT = f"replace({_TEXT}, '{_printed}', '{canonical(_printed)}')"


class Wanted(Struct, frozen=True, kw_only=True):
    """Which filings. Each field that is set narrows them."""

    words: Sequence[str] = ()  # all are in its number, names, products, remark or lab
    lab: str | None = None
    series: Series | None = None
    status: Status | None = None
    since: date | None = None
    filters: Filters = field(default_factory=Filters)  # on its notice, but with its own date

    def where(self) -> tuple[str, list[Value]]:
        on_notice, arguments = self.filters.where(LISTED_AT)
        terms = [f"EXISTS (SELECT 1 FROM items WHERE items.id = item_id AND {on_notice})" if self.filters else "1"]
        tests = {"lab = {}": self.lab, "series = {}": self.series, "status = {}": self.status}
        tests["listed_on >= {}"] = self.since.isoformat() if self.since else None
        words = ((f"instr(lower({_TEXT}), lower({{}}))", canonical(word)) for word in dict.fromkeys(self.words))
        for test, value in (*tests.items(), *words):
            if value:
                arguments.append(str(value))
                terms.append(test.format(f"?{len(arguments)}"))
        return " AND ".join(terms), arguments


class HistoryLine(Struct, frozen=True):
    """One thing that happened to a filing, with its names at the time."""

    event: EventKind
    day: date
    item_id: int
    name: str | None
    company: str | None


def find(db: Database, wanted: Wanted, limit: int | None = None) -> list[Filing]:
    """The newest first."""
    where, arguments = wanted.where()
    sql = f"SELECT {COLUMNS} FROM filings WHERE {where} ORDER BY listed_on DESC, id"
    rows = db.rows(f"{sql} LIMIT {limit}", *arguments) if limit else paged(db, sql, *arguments)
    return [convert(row, Filing) for row in rows]


def matching(db: Database, query: Query, filters: Filters, lab: str | None = None) -> dict[int, list[Filing]]:
    """The filings that a search finds, by their notice, the newest first."""
    sure = (choice[0].terms[:-1] or choice[0].terms for choice in query.wanted if len(choice) == 1)
    # Search also takes plurals, so the store is asked only for how each word begins.
    words = [term if term.isdigit() else term[:3] for terms in sure for term in terms if term.isalnum()]
    found = defaultdict(list)
    for filing in find(
        db, Wanted(words=words[:_MOST_WORDS], lab=lab, filters=filters), _MOST_CANDIDATES if words else None
    ):
        text = comparable(filing.line)
        if _has_all(query, text) and not any(phrase.spans(text) for phrase in query.unwanted):
            found[filing.item_id].append(filing)
    return found


def matching_only_later(db: Database, query: Query, notices: Sequence[Item], before: datetime) -> set[int]:
    """Those of the notices that have the words only thanks to rows which were listed at or after that time."""
    lists = [one for one in notices if is_filing_list(one.content)]
    sql = f"SELECT number FROM filings WHERE item_id {AMONG} AND {LISTED_AT} >= ? ORDER BY id"
    rows = paged(db, sql, as_json(one.id for one in lists), stamp(before)) if lists else ()
    if not (later := {row["number"] for row in rows}):
        return set()
    found = set()
    for one in lists:
        lines = [one.title, *one.content.splitlines()]
        by_then = (line for line in lines if later.isdisjoint(canonical(line).split("|")))
        if _has_all(query, comparable("\n".join(lines))) and not _has_all(query, comparable("\n".join(by_then))):
            found.add(one.id)
    return found


def _has_all(query: Query, text: str) -> bool:
    return all(any(phrase.spans(text) for phrase in choice) for choice in query.wanted)


def count_by(db: Database, wanted: Wanted, column: str) -> dict[str | None, int]:
    """Batches in order of time, and anything else by size. `column` is one of GROUPINGS."""
    where, arguments = wanted.where()
    order = "1" if column == "batch" else f"{column} IS NULL, 2 DESC, 1"
    sql = f"SELECT {column} AS value, count(*) AS count FROM filings WHERE {where} GROUP BY 1 ORDER BY {order}"
    return {row["value"]: row["count"] for row in db.rows(sql, *arguments)}


def history(db: Database, filing: Filing) -> list[HistoryLine]:
    sql = """SELECT event, date(seen_at, '+8 hours') AS day, item_id,
                    json_extract(filing, '$.name') AS name, json_extract(filing, '$.company') AS company
             FROM filing_history WHERE number = ? AND series = ? ORDER BY id"""
    return convert(db.rows(sql, filing.number, filing.series), list[HistoryLine])
