"""Finds the version that the user means, such as 12@1, and writes out its page and files as served."""

import re
from datetime import datetime
from pathlib import Path
from urllib.parse import unquote, urlsplit

from msgspec import Struct, convert

from frontier_assets.archive.lookup import find_item
from frontier_assets.docket.content import Content
from frontier_assets.docket.crawl.sql import last_unread
from frontier_assets.model import InputError, Item, ItemKind, Original, StoreError, sha256
from frontier_assets.readers.documents.formats import format_of
from frontier_assets.store import evidence
from frontier_assets.store.run import Run
from frontier_assets.text.plain import counted, one_line

_NUMBERED = re.compile(r"(.+?)[@＠]v?(\d{1,9})")
_UNSAFE_IN_A_NAME = re.compile(r'[/\\:*?"<>|]+')
_NAME_BYTES = 180


class Version(Struct, frozen=True):
    id: int
    number: int
    content_hash: str
    fetched_at: datetime
    title: str


class StoredVersion(Struct, frozen=True):
    """One version of an item in full, beside the list of all its versions."""

    item: Item
    versions: list[Version]
    version: Version
    text: str
    notice: Content | None  # its parts, if the item is a notice
    originals: list[Original]
    unread: list[str]  # remarks on what was not read of a notice
    has_ocr_text: bool  # it ends `text`, under its own headings
    recognised_deadline: str | None  # found by OCR

    @property
    def reference(self) -> str:
        return f"{self.item.id}@{self.version.number}"


def find_version(run: Run, reference: str) -> StoredVersion:
    """An item's id or link, for its current version, or either followed by @ and a version's number."""
    numbered = _NUMBERED.fullmatch(reference.strip())
    item = find_item(run, numbered[1] if numbered else reference)
    number = int(numbered[2]) if numbered else item.version
    select = "SELECT id, number, content_hash, fetched_at, title FROM item_versions WHERE item_id = ? ORDER BY number"
    versions = convert(run.db.rows(select, item.id), list[Version])
    if not (version := next((one for one in versions if one.number == number), None)):
        raise InputError(f"Item {item.id} has {counted(len(versions), 'version')}, and none is number {number}.")
    [row] = run.db.rows(
        """SELECT content, details, text AS recognised, deadline
           FROM item_versions LEFT JOIN recognised_versions ON version_id = id WHERE id = ?""",
        version.id,
    )
    text = "\n\n".join(filter(None, (row["content"], row["recognised"])))
    notice = Content.of(version.title, row["content"], row["details"]) if item.kind is ItemKind.NOTICE else None
    unread = list(notice.remarks()) if notice else []
    if notice and number == item.version:
        unread[:0] = last_unread(run.db, item.id)
    originals = evidence.originals_of(run.db, version.id)
    return StoredVersion(
        item, versions, version, text, notice, originals, unread, bool(row["recognised"]), row["deadline"]
    )


def write_originals(run: Run, chosen: StoredVersion, folder: Path) -> list[Path]:
    """Each file is checked against its hash. A different file of the same name is never overwritten."""
    if not chosen.originals:
        raise InputError(f"{chosen.reference} has no original bytes. They are kept only for regulators' notices.")
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for position, original in enumerate(chosen.originals):
        data = evidence.original_bytes(run.db, [original.sha256]).get(original.sha256)
        if data is None or sha256(data) not in {original.sha256, original.masked_sha256}:
            raise StoreError(f"The stored copy of {original.url} is missing or damaged. Restore a backup.")
        masked = "" if sha256(data) == original.sha256 else "masked-"
        path = folder / f"{chosen.item.id}-v{chosen.version.number}-{position}-{masked}{_file_name(original, data)}"
        if path.exists() and path.read_bytes() != data:
            raise InputError(f"{path} exists and holds something else. Choose another folder.")
        path.write_bytes(data)
        paths.append(path)
    return paths


def _file_name(original: Original, data: bytes) -> str:
    """The publisher's name for it, made safe, with an extension that opens it."""
    given = original.name or unquote(urlsplit(original.url).path.rpartition("/")[2])
    name = _UNSAFE_IN_A_NAME.sub("_", one_line(given)).strip(". ") or "original"
    extension = found[0] if (found := re.search(r"\.[A-Za-z][A-Za-z0-9]{1,4}$", name)) else ""
    stem = name.removesuffix(extension).encode()[:_NAME_BYTES].decode(errors="ignore")
    if (kind := format_of(data)) in {"pdf", "docx", "xlsx", "ofd", "html"} and extension.lower() != ".htm":
        extension = f".{kind}"
    return stem + extension
