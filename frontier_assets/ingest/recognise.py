"""The recognised stage: OCR of stored scans. It works without the writer's lock, which it takes only to save a page."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta

from frontier_assets.docket.content import file_section
from frontier_assets.ingest.classify import classify
from frontier_assets.model import Cause, SourceError
from frontier_assets.readers.deadlines import find_deadline
from frontier_assets.readers.documents.unreadable import OCR_ADVICE, OCR_MARK, has_ocr
from frontier_assets.rulebook.calendar import keep_calendar
from frontier_assets.settings import Settings
from frontier_assets.store import evidence, recognised
from frontier_assets.store.recognised import Progress
from frontier_assets.store.run import Run, reading, writing
from frontier_assets.text.plain import counted
from frontier_assets.workers import Supervision, supervised

_VERSIONS_A_RUN = 200
STILL_NEWS = timedelta(days=7)


def has_scans_to_read(settings: Settings) -> bool:
    if not (settings.ocr.seconds_per_run and has_ocr()):
        return False
    with reading(settings) as run:
        return bool(recognised.waiting(run.db, 1))


def recognise_scans(
    settings: Settings, now: datetime | None = None, must_yield: Callable[[], bool] = lambda: False
) -> int:
    """Returns the pages done. The budget ends the work after a page, and `must_yield` ends it at once."""
    if not has_scans_to_read(settings):
        return 0

    def check_time() -> None:
        if must_yield():
            raise SourceError(Cause.OUT_OF_TIME, "another run is waiting")

    ends_at, pages = time.monotonic() + settings.ocr.seconds_per_run, 0
    with supervised(Supervision(check_time)), suppress(SourceError):
        for _ in _pages(settings, now):
            pages += 1
            if time.monotonic() > ends_at or must_yield():
                break
    return pages


def scan_remarks(settings: Settings, count: int) -> list[str]:
    """For the heartbeat, given the number of recent notices whose scans have not been read."""
    if not (count and settings.ocr.seconds_per_run):
        return []
    advice = "Each run reads more, for `ocr.seconds_per_run`." if has_ocr() else OCR_ADVICE
    return [f"The scans or pictures in {counted(count, 'recent notice')} have not been read. {advice}"]


def _pages(settings: Settings, now: datetime | None) -> Iterator[None]:
    """Yields before each page but the first, and at the end, so that a version is finished with its last page."""
    from frontier_assets.readers.documents import ocr  # slow to load, and seldom needed

    with reading(settings, now) as run:
        versions = recognised.waiting(run.db, _VERSIONS_A_RUN)
    has_begun = False
    for version_id in versions:
        with reading(settings, now) as run:
            files = recognised.scanned_files(run.db, version_id)
        sections = []
        for sha256, name in files.items():
            with reading(settings, now) as run:
                known = recognised.progress(run.db, sha256)
                is_whole = known and known.done == known.total
                data = b"" if is_whole else evidence.original_bytes(run.db, [sha256]).get(sha256, b"")
            _, total, text = known = known or Progress(0, ocr.count_scans(data), "")
            for index in range(known.done, total):
                if has_begun:
                    yield
                has_begun, text = True, f"{text}\n{ocr.recognise(data, index)}".strip()
                with writing(settings, now) as run:
                    run.db.apply([recognised.save_progress(sha256, Progress(index + 1, total, text))])
            if text:
                sections.append(file_section(f"{name} {OCR_MARK}", text))
        with writing(settings, now) as run:
            _finish(run, version_id, settings.secrets.scrub("\n\n".join(sections)))
    if has_begun:
        yield


def _finish(run: Run, version_id: int, text: str) -> None:
    select = "SELECT published_on FROM item_versions JOIN items ON items.id = item_id WHERE item_versions.id = ?"
    deadline = find_deadline(text, date.fromisoformat(run.db.rows(select, version_id)[0]["published_on"]))
    run.db.apply(recognised.finish(run.db, version_id, text, deadline, run.now - STILL_NEWS))
    classify(run)
    if text:  # it may hold a deadline or a keyword
        keep_calendar(run)
