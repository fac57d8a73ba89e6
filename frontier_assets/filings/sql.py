"""What the filings stage reads and writes."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import date
from itertools import chain

from msgspec import Struct, convert, json, structs

from frontier_assets.filings.records import Event, EventKind, Filing, Listing, Series
from frontier_assets.filings.totals import Held, Total
from frontier_assets.store.database import (
    AMONG,
    Database,
    Row,
    Statement,
    Value,
    as_json,
    each,
    offset_pages,
    once,
    pages,
)

COLUMNS = ", ".join(Filing.__struct_fields__)
_ROWS_A_PAGE = 3000


class State(Struct):
    """The one row of `filing_state`, and the versions that wait."""

    read_to: int
    quiet_to: int
    companies: str
    newest: int | None  # the last version of any notice, if it is past `read_to`
    notices: int  # how many have such a version
    waiting: list[int]


class Version(Struct):
    id: int
    item_id: int
    number: int
    title: str
    content: str
    details: str
    fetched_at: str
    seen_on: date
    published_on: date | None
    was_news: bool
    previous: str | None  # the details of the version before
    has_record: bool  # its notice is in `filing_notices`


class FileRecord(Struct):
    """A page or file that was searched for lists."""

    sha256: str
    name: str
    first_serials: dict[Series, int]
    problems: list[str]


class Summary(Struct):
    """What one version did to the registries, in a few lines."""

    version_id: int
    item_id: int
    lines: list[str]
    on_docket: bool  # a docket change tells of that version


def state(db: Database) -> State:
    """A day with no notice about filings costs this one query."""
    changed = "FROM items INDEXED BY notices_by_version {} WHERE kind = 'notice' AND version_id > read_to"
    versions = changed.format("CROSS JOIN item_versions AS version ON item_id = items.id")
    [row] = db.rows(
        f"""SELECT read_to, quiet_to, companies, (SELECT max(version_id) {changed.format("")}) AS newest,
                   (SELECT count(*) {changed.format("")}) AS notices,
                   (SELECT json_group_array(version.id) {versions} AND version.id > read_to
                    AND (instr(content, '备案') OR instr(content, '登记') OR instr(content, '网信算备')
                         OR instr(version.title, '备案') OR instr(version.title, '登记'))) AS waiting
            FROM (SELECT coalesce(max(read_to), 0) AS read_to, coalesce(max(quiet_to), 0) AS quiet_to,
                         coalesce(max(companies), '') AS companies FROM filing_state WHERE id = 1)"""
    )
    return convert(row | {"waiting": sorted(json.decode(row["waiting"]))}, State)


def versions(db: Database, ids: Sequence[int]) -> Iterator[Version]:
    select = """SELECT version.id, item_id, number, version.title, content, details, fetched_at, was_news,
                       date(fetched_at, '+8 hours') AS seen_on, date(published_at, '+8 hours') AS published_on,
                       (SELECT details FROM item_versions AS earlier
                        WHERE earlier.item_id = version.item_id AND earlier.number = version.number - 1) AS previous,
                       EXISTS (SELECT 1 FROM filing_notices WHERE filing_notices.item_id = items.id) AS has_record
                FROM item_versions AS version JOIN items ON items.id = item_id WHERE version.id"""
    for page in pages(db, select, f"SELECT id, size FROM item_versions WHERE id {AMONG}", as_json(ids)) if ids else ():
        yield from (convert(row, Version, strict=False) for row in page)


def files_of(db: Database, item_id: int) -> list[FileRecord]:
    rows = db.rows("SELECT files FROM filing_notices WHERE item_id = ?", item_id)
    return json.decode(rows[0]["files"], type=list[FileRecord]) if rows else []


def listings_besides(db: Database, item_id: int, hashes: Collection[str]) -> list[Listing]:
    """A notice's rows from files other than these."""
    sql = f"SELECT listing FROM filing_listings WHERE item_id = ? AND sha256 NOT {AMONG} ORDER BY id"
    return [json.decode(row["listing"], type=Listing) for row in paged(db, sql, item_id, as_json(hashes))]


def known(db: Database, keys: Collection[str]) -> tuple[list[Listing], list[Event]]:
    """Every listing of these numbers, and their history."""
    sql = f"""SELECT id, NULL AS event, listing AS record FROM filing_listings WHERE number {AMONG}
              UNION ALL SELECT id, event, filing FROM filing_history WHERE number {AMONG} ORDER BY 2, 1"""
    rows = list(paged(db, sql, *[as_json(keys)] * 2))
    listings = [json.decode(row["record"], type=Listing) for row in rows if not row["event"]]
    history = (row for row in rows if row["event"])
    return listings, [Event(EventKind(row["event"]), json.decode(row["record"], type=Filing)) for row in history]


def paged(db: Database, sql: str, *arguments: Value) -> Iterator[Row]:
    """The rows of an ordered query, in replies that Turso allows."""
    return chain.from_iterable(offset_pages(db, sql, *arguments, limit=_ROWS_A_PAGE))


def save_notice(item_id: int, day: date, files: Sequence[FileRecord], totals: Sequence[Total]) -> Statement:
    sql = "INSERT OR REPLACE INTO filing_notices (item_id, day, files, totals) VALUES (?, ?, ?, ?)"
    return once(sql, item_id, day.isoformat(), _json(files), _json(totals))


def save_listings(dropped: Iterable[Listing], added: Iterable[Listing]) -> list[Statement]:
    def place(one: Listing) -> tuple[Value, ...]:
        return one.filing.number, one.filing.series, one.filing.item_id, one.sha256, one.cancels

    columns = "number, series, item_id, sha256, cancels"
    return [
        each(f"DELETE FROM filing_listings WHERE ({columns}) = (?, ?, ?, ?, ?)", map(place, dropped)),
        each(
            f"INSERT OR REPLACE INTO filing_listings ({columns}, listing) VALUES (?, ?, ?, ?, ?, ?)",
            ((*place(one), _json(one)) for one in added),
        ),
    ]


def save_filings(removed: Iterable[Filing], current: Iterable[Filing]) -> list[Statement]:
    fields = Filing.__struct_fields__
    return [
        each("DELETE FROM filings WHERE number = ? AND series = ?", ((one.number, one.series) for one in removed)),
        each(
            f"""INSERT INTO filings ({COLUMNS}) VALUES ({", ".join("?" * len(fields))}) ON CONFLICT (number, series)
                DO UPDATE SET ({COLUMNS}) = ({", ".join(f"excluded.{name}" for name in fields)})""",
            map(structs.astuple, current),
        ),
    ]


def save_history(events: Iterable[Event], version: Version) -> Statement:
    place = (version.item_id, version.id, version.fetched_at)
    return each(
        """INSERT INTO filing_history (number, series, event, filing, item_id, version_id, seen_at)
           VALUES (?, ?, ?, ?, ?, ?, ?)""",
        ((one.filing.number, one.filing.series, one.kind, _json(one.filing), *place) for one in events),
    )


def save_summary(version: Version, lines: Sequence[str]) -> Statement:
    sql = "INSERT OR IGNORE INTO filing_summaries (version_id, item_id, lines) VALUES (?, ?, ?)"
    return once(sql, version.id, version.item_id, as_json(lines))


def advance(version_id: int) -> Statement:
    return _set("read_to", version_id)


def start_again() -> list[Statement]:
    """Summaries stay, because a digest may have yet to tell them."""
    emptied = (f"DELETE FROM {table}" for table in ("filings", "filing_history", "filing_listings", "filing_notices"))
    return [
        *map(once, emptied),
        once("UPDATE filing_state SET quiet_to = max(quiet_to, read_to), read_to = 0, problems = '[]'"),
    ]


def company_labs(db: Database) -> dict[str, str | None]:
    return {row["company"]: row["lab"] for row in paged(db, "SELECT DISTINCT company, lab FROM filings ORDER BY 1")}


def save_labs(labs: Mapping[str, str | None], companies: str) -> list[Statement]:
    return [
        each("UPDATE filings SET lab = ?2 WHERE company = ?1", labs.items()),
        _set("companies", companies),
    ]


def audit(db: Database) -> Iterator[tuple[int, list[FileRecord], list[tuple[Total, Held]]]]:
    """Each notice's files, and its totals beside our counts."""
    of_series = "series = json_extract(total.value, '$.series')"
    rows = db.rows(
        f"""SELECT item_id, files, (SELECT json_group_array(json_array(json(total.value), json_object(
                'in_notice', (SELECT count(DISTINCT number) FROM filing_listings
                              WHERE item_id = filing_notices.item_id AND {of_series} AND NOT cancels),
                'by_then', (SELECT count(*) FROM filings WHERE {of_series}
                            AND coalesce(filed_on, listed_on) <= json_extract(total.value, '$.as_of')),
                'by_notice', (SELECT count(*) FROM filings WHERE {of_series} AND listed_on <= day)
            ))) FROM json_each(totals) AS total) AS totals
            FROM filing_notices WHERE item_id > 0 ORDER BY item_id"""
    )
    for row in rows:
        files = json.decode(row["files"], type=list[FileRecord])
        yield row["item_id"], files, json.decode(row["totals"], type=list[tuple[Total, Held]])


def save_problems(problems: Sequence[str]) -> Statement:
    return _set("problems", as_json(problems))


def problems(db: Database) -> list[str]:
    rows = db.rows("SELECT problems FROM filing_state WHERE id = 1")
    return json.decode(rows[0]["problems"], type=list[str]) if rows else []


def summaries(db: Database, version_ids: Collection[int]) -> list[Summary]:
    sql = f"""SELECT version_id, item_id, lines, EXISTS (SELECT 1 FROM docket_changes AS change
                  WHERE change.item_id = summary.item_id AND change.version_id = summary.version_id) AS on_docket
              FROM filing_summaries AS summary WHERE version_id {AMONG} ORDER BY version_id"""
    rows = db.rows(sql, as_json(version_ids)) if version_ids else []
    return [convert(row | {"lines": json.decode(row["lines"])}, Summary, strict=False) for row in rows]


def latest_lines(db: Database, item_ids: Collection[int]) -> dict[int, list[str]]:
    """What was said of the lists in each notice's current version."""
    sql = f"SELECT id, lines FROM items CROSS JOIN filing_summaries USING (version_id) WHERE id {AMONG}"
    rows = db.rows(sql, as_json(item_ids)) if item_ids else []
    return {row["id"]: json.decode(row["lines"], type=list[str]) for row in rows}


def _set(column: str, value: Value) -> Statement:
    return once(
        f"INSERT INTO filing_state (id, {column}) VALUES (1, ?1) ON CONFLICT DO UPDATE SET {column} = ?1", value
    )


def _json(value: object) -> str:
    return json.encode(value).decode()
