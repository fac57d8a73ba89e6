"""Mail as files in the data folder, and the copy of each digest that is kept for the browser."""

import os
import tempfile
from datetime import date, datetime
from pathlib import Path

from frontier_assets.delivery.channel import Channel, OutgoingMessage, Receipt, SendError, SendStatus
from frontier_assets.delivery.mime import as_bytes
from frontier_assets.model import Cause, Message
from frontier_assets.settings import Settings


class FileChannel(Channel):
    def send(self, outgoing: OutgoingMessage) -> Receipt:
        _write(self._path(outgoing), as_bytes(outgoing))
        return Receipt(str(self._path(outgoing)))

    def trace(self, outgoing: OutgoingMessage, now: datetime) -> Receipt | SendStatus:
        path = self._path(outgoing)
        try:
            return Receipt(str(path)) if outgoing.reference.encode() in path.read_bytes() else SendStatus.NOT_SENT
        except OSError:
            return SendStatus.NOT_SENT

    def check(self) -> str:
        nearest = next(folder for folder in (self._folder, *self._folder.parents) if folder.exists())
        try:
            tempfile.TemporaryFile(dir=nearest).close()
        except OSError as error:
            raise SendError(Cause.UNREACHABLE, f"cannot write in {nearest}: {error.strerror}") from None
        return f"mail is written to {self._folder}"

    @property
    def _folder(self) -> Path:
        return self.settings.data_dir / "outbox"

    def _path(self, outgoing: OutgoingMessage) -> Path:
        return self._folder / f"{outgoing.message.id}.eml"


def digest_path(settings: Settings, day: date) -> Path:
    return settings.data_dir / "digests" / f"{day}.html"


def keep_digest(settings: Settings, day: date, message: Message) -> None:
    _write(digest_path(settings, day), full_copy(message).encode(errors="replace"))


def full_copy(digest: Message) -> str:
    """A digest that leaves anything out has it all in its one attachment."""
    return next(iter(digest.attachments.values()), digest.html)


def _write(path: Path, data: bytes) -> None:
    """Whole or not at all. The store's lock keeps other writers away from the draft."""
    draft = path.with_name(".draft")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise SendError(Cause.UNREACHABLE, f"cannot write {path}: {error.strerror}") from None
