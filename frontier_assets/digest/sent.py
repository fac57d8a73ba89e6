"""The digests that have been made: what each said, and what became of it."""

from datetime import date

from msgspec import Struct

from frontier_assets.delivery import outbox
from frontier_assets.delivery.files import digest_path
from frontier_assets.store.run import Run
from frontier_assets.text.markdown import to_markdown, to_plain


class PastDigest(Struct, frozen=True):
    day: date
    message_id: str
    subject: str
    state: str  # as in the outbox
    items: int


def digests_between(run: Run, first: date, last: date) -> list[PastDigest]:
    rows = run.db.rows(
        """SELECT day, message_id, subject, state,
                  (SELECT count(*) FROM reports WHERE message_id = digests.message_id AND kind = 'item') AS items
           FROM digests JOIN outbox USING (message_id) WHERE day BETWEEN ? AND ?""",
        first.isoformat(),
        last.isoformat(),
    )
    return [PastDigest(date.fromisoformat(row.pop("day")), **row) for row in rows]


def digest_text(run: Run, digest: PastDigest) -> str | None:
    """From the outbox until it is sent, and then from the browser copy, if that is on this machine."""
    for row in outbox.waiting(run.db):
        if row.message.id == digest.message_id:
            return row.message.text
    path = digest_path(run.settings, digest.day)
    return to_plain(to_markdown(path.read_text(encoding="utf-8"))) if path.exists() else None
