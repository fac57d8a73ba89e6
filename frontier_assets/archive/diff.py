"""The two texts that `frontier diff` compares: files on disk, or versions in the store."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from frontier_assets.archive.versions import StoredVersion
from frontier_assets.model import InputError, SourceError
from frontier_assets.readers.documents.ocr import recognise_all
from frontier_assets.readers.documents.read import read_document
from frontier_assets.readers.documents.unreadable import OCR_ADVICE, OCR_MARK, Unreadable, has_ocr
from frontier_assets.readers.documents.web import is_office_html
from frontier_assets.rulebook.changes import compared_texts
from frontier_assets.store.run import Run
from frontier_assets.text.decode import decode
from frontier_assets.text.markdown import to_markdown, to_plain
from frontier_assets.workers import bounded

_MARKDOWN = {".md", ".markdown"}
_HTML = {".html", ".htm", ".shtml", ".xhtml"}


class Side(Struct, frozen=True):
    name: str
    text: str
    unreadable_files: frozenset[tuple[str, str]] = frozenset()  # the name and hash of each attachment with no text


def file_side(path: Path) -> Side:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    document, suffix = read_document(data), path.suffix.lower()
    is_page = document.format == "html" and not is_office_html(data)
    if suffix in {".pdf", ".docx"} and (is_page or document.format == "text"):
        raise InputError(f"Cannot compare {path}: it is {Unreadable.WEB_PAGE if is_page else Unreadable.DAMAGED}.")
    if suffix in _MARKDOWN and document.format in {"html", "text"}:
        return Side(path.name, bounded(to_plain)(decode(data)))
    if is_page or (suffix in _HTML and document.format == "text"):
        return Side(path.name, bounded(_main_text)(decode(data)))
    if document.has_scans and (text := recognise_all(data)):
        return Side(f"{path.name} {OCR_MARK}", f"{document.text}\n{text}")
    if document.unreadable and data.strip():
        advice = f" {OCR_ADVICE}" if document.has_scans and not has_ocr() else ""
        raise InputError(f"Cannot compare {path}: it is {document.unreadable}.{advice}")
    return Side(path.name, document.text, frozenset((part.name, part.digest) for part in document.unread))


def _main_text(html: str) -> str:
    """A saved notice without its site's menus and footer; any other page whole."""
    from frontier_assets.readers.html.notice.read import read_notice  # slow to load, and seldom needed

    try:
        notice = read_notice(html, "")
    except SourceError:
        return to_plain(to_markdown(html))
    return f"{notice.title}\n{notice.body}"


def stored_side(chosen: StoredVersion) -> Side:
    version, files = chosen.version, chosen.notice.files if chosen.notice else ()
    return Side(
        f"{chosen.reference} {version.title} (fetched {version.fetched_at:%Y-%m-%d %H:%M} UTC)"
        + f" {OCR_MARK}" * chosen.has_ocr_text,
        f"{version.title}\n{chosen.text}",
        frozenset((file.name, file.sha256 or "") for file in files if file.unreadable),
    )


def rule_sides(run: Run, old: StoredVersion, new: StoredVersion) -> list[Side] | None:
    """Of a rule's draft and its final text, the provisions that the rulebook compares, so that the counts agree."""
    is_current = all(one.version.number == one.item.version for one in (old, new))
    if not (texts := is_current and compared_texts(run, old.item, new.item)):
        return None
    return [
        replace(side, name=f"{side.name}, numbered provisions only", text=text)
        for side, text in zip(map(stored_side, (old, new)), texts, strict=True)
    ]


def uncompared_files(old: Side, new: Side) -> list[str]:
    """The attachments whose bytes differ, but which have no text to compare."""
    on_both = {digest for _, digest in old.unreadable_files} & {digest for _, digest in new.unreadable_files}
    return sorted({name for name, digest in old.unreadable_files | new.unreadable_files if digest not in on_both})
