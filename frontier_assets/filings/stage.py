"""The filings stage: reads the lists in each new version of a notice, and keeps `filings` and its history."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from frontier_assets.docket.content import Content
from frontier_assets.filings import registry, sql
from frontier_assets.filings.meaning import Companies
from frontier_assets.filings.originals import candidates, read_candidate
from frontier_assets.filings.records import Event, EventKind, Filing, Listing, Series
from frontier_assets.filings.summary import describe_batch, summarise
from frontier_assets.filings.totals import disagreement, stated_totals
from frontier_assets.readers.filing_numbers import is_filing_list
from frontier_assets.store import evidence, items, reports, set_aside
from frontier_assets.store.database import Statement
from frontier_assets.store.reports import ReportKind
from frontier_assets.store.run import Run
from frontier_assets.text.plain import shorten
from frontier_assets.workers import is_machines_fault

_RESCANNED_NOTICES = 20  # with no word of filings. Scanning so few again is cheaper than saving the position


class _Reading(Struct, frozen=True):
    """What the new pages and files of one version hold."""

    files: list[sql.FileRecord]
    listings: list[Listing]
    complete: bool  # no row was left unread


def read_filings(run: Run) -> dict[EventKind, int]:
    """Returns the number of events of each kind. Each version is one transaction."""
    state, companies = sql.state(run.db), Companies(run.settings.arxiv.roster)
    if state.read_to < 0:
        run.db.apply(sql.start_again())
    if companies.digest != state.companies:
        credit_labs(run)
    counts, recorded = dict.fromkeys(EventKind, 0), set()
    for version in sql.versions(run.db, state.waiting):
        version.has_record |= version.item_id in recorded
        statements, happened = _read_or_set_aside(run, version, companies, quiet=version.id <= state.quiet_to)
        if statements:
            # After a crash this version is read again, which adds no row but makes the audit run.
            run.db.apply([*statements, sql.advance(version.id - 1)])
            recorded.add(version.item_id)
        for event in happened:
            counts[event.kind] += 1
    if state.newest and (state.waiting or state.notices > _RESCANNED_NOTICES):
        run.db.apply([*(_audit(run) if recorded else ()), sql.advance(state.newest)])
    return counts


def credit_labs(run: Run) -> None:
    """Bring `lab` into line with today's roster."""
    companies = Companies(run.settings.arxiv.roster)
    labs = {name: new for name, old in sql.company_labs(run.db).items() if (new := companies.lab_of(name)) != old}
    run.db.apply(sql.save_labs(labs, companies.digest))


def rebuild(run: Run) -> dict[EventKind, int]:
    """Read every stored list again. Nothing is mailed twice."""
    run.db.apply(sql.start_again())
    return read_filings(run)


def batch_notes(run: Run, texts: Mapping[int, Sequence[str]]) -> dict[int, Sequence[str]]:
    """What some versions did to the registries, for the docket to tell. Each is given by its id, with its texts."""
    version_ids = [version_id for version_id, own in texts.items() if any(map(is_filing_list, own))]
    return {one.version_id: one.lines for one in sql.summaries(run.db, version_ids)}


def _read_or_set_aside(
    run: Run, version: sql.Version, companies: Companies, *, quiet: bool
) -> tuple[list[Statement], list[Event]]:
    try:
        return _read_version(run, version, companies, quiet=quiet)
    except Exception as error:
        if is_machines_fault(error):
            raise
        [notice] = items.by_id(run.db, [version.item_id])
        key, stage = f"filings {version.id}", set_aside.Stage.FILINGS
        failure = set_aside.Failure.of_item(notice, key, stage, error, payload=str(version.id))
        return [set_aside.add(run, [failure])], []


def _read_version(
    run: Run, version: sql.Version, companies: Companies, *, quiet: bool
) -> tuple[list[Statement], list[Event]]:
    content = Content.of(version.title, version.content, version.details)
    day = version.published_on if version.number == 1 and version.published_on else version.seen_on
    totals = list(stated_totals(content.body, version.published_on or day))
    present = {one.sha256 for one in candidates(content)}
    before = sql.files_of(run.db, version.item_id) if version.number > 1 and version.has_record else []
    if not (present or totals or before):
        return [], []
    origin = registry.Origin(
        version.item_id, version.id, version.title, version.published_on or day, version.seen_on, version.number == 1
    )
    reading = _read_files(run, content, origin, skip={one.sha256 for one in before})
    files = [*(one for one in before if one.sha256 in present), *reading.files]
    statements = [sql.save_notice(version.item_id, max(day, version.published_on or day), files, totals)]
    if not reading.listings:
        return statements, []

    gone = sql.listings_besides(run.db, version.item_id, present) if version.number > 1 else []
    dropped, added = registry.supersede(gone, reading.listings, version.seen_on, complete=reading.complete)
    listings, history = sql.known(run.db, {one.filing.key for one in (*dropped, *added)})
    old, new = (
        {identity: replace(one, lab=companies.lab_of(one.company)) for identity, one in registry.merge(side).items()}
        for side in (listings, {*listings, *added} - (set(dropped) - set(added)))
    )
    happened = list(registry.events(old, new))
    statements += [
        *sql.save_listings(dropped, added),
        *sql.save_filings(
            (one for identity, one in old.items() if identity not in new),
            (one for identity, one in new.items() if one != old.get(identity)),
        ),
        sql.save_history(happened, version),
    ]
    if not quiet and _is_news(version, reading):
        statements += _report(version, registry.first_time(happened, history), [] if dropped else [*new.values()])
    return statements, happened


def _read_files(run: Run, content: Content, origin: registry.Origin, skip: Collection[str]) -> _Reading:
    unread = {one.sha256: one for one in candidates(content) if one.sha256 not in skip}
    files, complete = [], True
    listings: dict[tuple[object, ...], Listing] = {}  # a list may repeat a row
    for digest, data in sorted(evidence.original_bytes(run.db, unread).items()):
        lists, problems = read_candidate(unread[digest], data, origin.title)
        serials = [(one.filings[0].series, one.first_serial) for one in lists if one.first_serial]
        files.append(sql.FileRecord(digest, unread[digest].name, dict(sorted(serials, reverse=True)), problems))
        complete &= not any(one.unread for one in lists)
        for one in (listing for found in lists for listing in registry.listings_of(found, digest, origin)):
            listings.setdefault((digest, registry.place(one)), one)
    return _Reading(files, list(listings.values()), complete)


def _is_news(version: sql.Version, reading: _Reading) -> bool:
    """A file that was there before, but could not be fetched, is as old as its notice."""
    if version.previous is None:
        return version.was_news
    earlier = Content.of(version.title, "", version.previous)
    late = {file.name for file in earlier.files if not file.sha256}
    return version.was_news or not (earlier.row_only or all(file.name in late for file in reading.files))


def _report(version: sql.Version, news: Sequence[Event], listed: Sequence[Filing]) -> list[Statement]:
    """A new list that only repeats others is not for the digest, but an alert about it says what it holds."""
    if lines := list(summarise(news)):
        return [sql.save_summary(version, lines), reports.queue(ReportKind.FILINGS, [version.id])]
    return [sql.save_summary(version, list(describe_batch(listed, "already known")))]


def _audit(run: Run) -> list[Statement]:
    problems = list(_problems(run))
    return [sql.save_problems(problems), *reports.replace_due(ReportKind.FILING_PROBLEM, problems)]


def _problems(run: Run) -> Iterator[str]:
    notices = list(sql.audit(run.db))
    earlier: dict[Series, int] = {}
    for series, first in (pair for _, files, _ in notices for file in files for pair in file.first_serials.items()):
        earlier[series] = min(earlier.get(series, first), first - 1)
    for item_id, files, totals in notices:
        for file in files:
            where = f"#{item_id}, {shorten(file.name, 50)}" if file.name else f"#{item_id}"
            yield from (f"Filings in {where}: {problem}" for problem in file.problems)
        for total, held in totals:
            if problem := disagreement(total, replace(held, earlier=earlier.get(total.series, 0))):
                yield f"Filings in #{item_id}: {problem}"
