"""Mail as files in the data folder, and the copy of each digest that is kept for the browser."""

import os
import tempfile
from datetime import date, datetime
from pathlib import Path

from frontier_assets.delivery.channel import Channel, Letter, Receipt, SendError, Verdict
from frontier_assets.delivery.mime import as_bytes
from frontier_assets.model import Cause, Message
from frontier_assets.settings import Settings


class FileChannel(Channel):
    def send(self, letter: Letter) -> Receipt:
        _write(self._path(letter), as_bytes(letter))
        return Receipt(str(self._path(letter)))

    def trace(self, letter: Letter, now: datetime) -> Receipt | Verdict:
        path = self._path(letter)
        try:
            return Receipt(str(path)) if letter.reference.encode() in path.read_bytes() else Verdict.NOT_SENT
        except OSError:
            return Verdict.NOT_SENT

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

    def _path(self, letter: Letter) -> Path:
        return self._folder / f"{letter.message.id}.eml"


def digest_path(settings: Settings, day: date) -> Path:
    return settings.data_dir / "digests" / f"{day}.html"


def keep_digest(settings: Settings, day: date, message: Message) -> None:
    path = digest_path(settings, day)
    for name, html in {**message.attachments, path.name: message.html}.items():
        _write(path.with_name(name), html.encode(errors="replace"))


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
