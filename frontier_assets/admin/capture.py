"""What `frontier capture` does: appends links and their notes to the capture file."""

import json
from pathlib import Path

from msgspec import Struct

from frontier_assets.model import InputError
from frontier_assets.settings import Settings
from frontier_assets.settings.edit import add_source, free_name
from frontier_assets.settings.feeds import CaptureSource
from frontier_assets.settings.load import read_user_file
from frontier_assets.sources.capture.parse import Capture, read_captures
from frontier_assets.text.plain import one_line


class Captured(Struct, frozen=True):
    """What was recorded, and where."""

    file: Path
    new: list[Capture]
    known: list[Capture]  # already in the file; a new note is still appended
    added_source: str | None


def record(settings: Settings, pasted: str) -> Captured:
    captures = read_captures(pasted)
    if not captures:
        raise InputError("There is no link in that. Give an address that starts with https:// or http://.")
    added_source = None if _files(settings) else free_name(settings, "capture")
    if added_source:
        settings = add_source(settings, added_source, {"kind": "capture", "file": "capture.md"})
    file = _files(settings)[0]
    text = read_user_file(file) if file.exists() else ""
    notes = {capture.key: capture.note for capture in read_captures(text)}
    lines = [_line(one) for one in captures if one.key not in notes or one.note not in notes[one.key]]
    if lines:
        _append(file, text, lines)
    return Captured(
        file,
        new=[capture for capture in captures if capture.key not in notes],
        known=[capture for capture in captures if capture.key in notes],
        added_source=added_source,
    )


def _files(settings: Settings) -> list[Path]:
    return [source.file for source in settings.sources.values() if isinstance(source, CaptureSource)]


def _line(capture: Capture) -> str:
    link = f"[{capture.label}]({capture.url})" if capture.label else capture.url
    # Half a comment could pair with its other half elsewhere in the file, and hide all between.
    return one_line(f"- {link} {capture.note}").replace("<!--", "<!-").replace("-->", "->")


def _append(file: Path, text: str, lines: list[str]) -> None:
    """One write at the end of the file, in its own encoding and line ends."""
    newline = "\r\n" if "\r\n" in text else "\n"
    file.parent.mkdir(parents=True, exist_ok=True)
    encoding = json.detect_encoding(file.read_bytes()) if file.exists() else "utf-8"
    with file.open("a", encoding=encoding, newline=newline) as stream:
        stream.write(("\n" if text and not text.endswith("\n") else "") + "".join(f"{line}\n" for line in lines))
