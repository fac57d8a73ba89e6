"""Turns Telegram's messages into captures: finds their links, and gives each the notes that were sent with it."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from urllib.parse import quote

from msgspec import Struct, field

from frontier_assets.sources.capture.parse import Capture, read_captures
from frontier_assets.text.links import web_link

_NOTE_WITHIN_SECONDS = 120


class Chat(Struct, frozen=True):
    id: int
    username: str = ""


class _Sender(Struct, frozen=True):
    is_bot: bool = False


class _Entity(Struct, frozen=True):
    type: str
    offset: int  # this and the length count UTF-16 code units
    length: int
    url: str = ""


class _Origin(Struct, frozen=True):
    chat: Chat | None = None
    message_id: int = 0

    @property
    def link(self) -> str:
        """Only a public channel's post has one."""
        name = self.chat.username if self.chat else ""
        return f"https://t.me/{name}/{self.message_id}" if name and self.message_id else ""


class _Preview(Struct, frozen=True):
    url: str = ""


class Message(Struct, frozen=True):
    """The fields of the Bot API's Message that bear on links."""

    message_id: int
    date: int
    chat: Chat
    sender: _Sender = field(default=_Sender(), name="from")
    text: str = ""
    entities: tuple[_Entity, ...] = ()
    caption: str = ""
    caption_entities: tuple[_Entity, ...] = ()
    forward_origin: _Origin = _Origin()
    link_preview_options: _Preview = _Preview()
    reply_to_message: "Message | None" = None


class StoredMessage(Struct, frozen=True):
    """What is remembered of a message, so that a later edit or note can join it."""

    at: int  # Unix time
    text: str  # as it would stand in the capture file
    reply_to: int | None = None

    @classmethod
    def of(cls, message: Message) -> "StoredMessage":
        text = _with_links(message.text or message.caption, message.entities or message.caption_entities)
        if not read_captures(text):
            text = f"{message.link_preview_options.url or message.forward_origin.link} {text}".strip()
        return cls(message.date, text, message.reply_to_message.message_id if message.reply_to_message else None)


class Gathered(Struct, frozen=True):
    captures: list[Capture]
    stray_notes: list[StoredMessage]  # messages with no link, and none sent near them


def gather(messages: Mapping[int, StoredMessage], new: Collection[int]) -> Gathered:
    """The links that the `new` messages touch, each with all that `messages` say of it. Both go by message id."""
    links = {number: found for number, sent in sorted(messages.items()) if (found := read_captures(sent.text))}
    about: defaultdict[int | None, list[int]] = defaultdict(list)
    for number in sorted(messages.keys() - links.keys()):
        about[_linked_message(messages[number], number, messages, links)].append(number)
    merged: dict[str, Capture] = {}
    touched = set()
    for number, captures in links.items():
        for capture in captures:
            whole = merged.setdefault(capture.key, Capture(capture.url))
            whole.label = whole.label or capture.label
            whole.notes += [*capture.notes, *filter(None, (messages[note].text for note in about[number]))]
            if any(one in new for one in (number, *about[number])):
                touched.add(capture.key)
    stray_notes = [messages[number] for number in about[None] if number in new]
    return Gathered([capture for key, capture in merged.items() if key in touched], stray_notes)


def _linked_message(
    note: StoredMessage, number: int, messages: Mapping[int, StoredMessage], with_links: Collection[int]
) -> int | None:
    """The message that a note answers, or else the nearest in time. Telegram sends a share's comment just before it."""
    if note.reply_to in with_links:
        return note.reply_to
    near = [(abs(messages[one].at - note.at), abs(one - number), -one) for one in with_links]
    return -min(near)[2] if near and min(near)[0] <= _NOTE_WITHIN_SECONDS else None


def _with_links(text: str, entities: Collection[_Entity]) -> str:
    """Write out the links that hide behind words or lack a scheme, and drop commands such as /start."""
    units = text.encode("utf-16-le")
    for entity in sorted(entities, key=lambda one: -one.offset):
        start, end = 2 * entity.offset, 2 * (entity.offset + entity.length)
        words = units[start:end].decode("utf-16-le", errors="ignore")
        if entity.type == "text_link" and web_link(entity.url):
            label = re.sub(r"[\[\]\s]+", " ", words)[:300]
            written = f"[{label}]({quote(entity.url, safe=':/?#@!$&*+,;=%')})"
        elif entity.type == "url" and "://" not in words:
            written = f"https://{words}"
        elif entity.type == "bot_command" and not start:
            written = ""
        else:
            continue
        units = units[:start] + written.encode("utf-16-le") + units[end:]
    return units.decode("utf-16-le", errors="ignore").strip()
