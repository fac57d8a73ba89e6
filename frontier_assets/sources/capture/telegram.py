"""The source kind `telegram`: links that the analyst sent to the bot. They are never fetched.

Telegram forgets an update once `getUpdates` is called with a higher offset, and its ids start anywhere after a quiet
week. So no offset is stored. Each poll looks at the queue, and confirms only the updates that an earlier one stored.
"""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from functools import partial
from itertools import takewhile
from typing import Any

from msgspec import Struct, ValidationError, convert, json, to_builtins

from frontier_assets.model import Cause, Json, PollResult, SourceError, Subscription, sha256
from frontier_assets.settings.channels import Telegram, TelegramSource
from frontier_assets.sources.capture.collect import as_entry
from frontier_assets.sources.capture.messages import Chat, Message, StoredMessage, gather
from frontier_assets.sources.poll import Poll
from frontier_assets.text.plain import counted, shorten

_KINDS = ("message", "edited_message", "channel_post", "edited_channel_post")
_PAGE = 100  # the most that Telegram gives at once
_MOST_PAGES = 20
_KEPT_BY_TELEGRAM = timedelta(hours=24)
_MESSAGES_REMEMBERED = 200


class _State(Struct, frozen=True):
    """What is kept between polls. It is stored in the same transaction as the poll's entries."""

    chat: str = ""  # a hash of the bot and the chat, within which message ids are unique
    taken: tuple[str, ...] = ()  # fingerprints of updates that are stored, and still in Telegram's queue
    messages: dict[int, StoredMessage] = {}


class _Update(Struct, frozen=True):
    id: int
    fingerprint: str  # tells it from a later update with the same id
    message: Message | None

    @classmethod
    def of(cls, update: Json) -> "_Update":
        message = convert(next((update[kind] for kind in _KINDS if kind in update), None), Message | None)
        sent = (message.chat.id, message.message_id, message.date, message.text, message.caption) if message else ()
        return cls(update["update_id"], sha256(json.encode((update["update_id"], sent)))[:16], message)


def collect(source: TelegramSource, poll: Poll) -> Iterator[PollResult]:
    assert poll.settings.telegram
    return poll.each([source.url], partial(_read, poll, poll.settings.telegram))


def _read(poll: Poll, telegram: Telegram, subscription: Subscription) -> PollResult:
    chat_id = poll.settings.secrets.expand(telegram.chat_id)
    bot = _call(poll, telegram, "getMe")["username"]
    last, chat = convert(subscription.state, _State, str_keys=True), sha256(f"{bot} {chat_id}")[:16]
    last = last if last.chat == chat else _State()
    queue, confirmed = _queue(poll, telegram, last, chat_id)
    fresh = [one.message for one in (*confirmed, *queue) if one.message and one.fingerprint not in last.taken]
    messages, new = dict(last.messages), set()
    for message in (one for one in fresh if _is_own_chat(one.chat, chat_id)):
        if (answered := message.reply_to_message) and not answered.sender.is_bot:
            messages.setdefault(answered.message_id, StoredMessage.of(answered))
        messages[message.message_id] = StoredMessage.of(message)
        new.add(message.message_id)
    found = gather(messages if new else {}, new)
    stray_notes = [f"no link in the message “{shorten(sent.text, 200)}”" for sent in found.stray_notes if sent.text]
    other_chats = [message.chat for message in fresh if not _is_own_chat(message.chat, chat_id)]
    remembered = dict(sorted(messages.items())[-_MESSAGES_REMEMBERED:])
    state = _State(chat, tuple(update.fingerprint for update in queue), remembered)
    return PollResult(
        url=subscription.url,
        entries=list(map(as_entry, found.captures)),
        unchanged=not new,
        state=None if state == last else to_builtins(state, str_keys=True),
        title=f"https://t.me/{bot}",
        warnings=[f"{_PAGE} messages are read at a poll, and more may be waiting"] * (len(queue) >= _PAGE),
        incidents=[*_gap(poll, subscription), *stray_notes, *_ignored(other_chats)],
    )


def _queue(poll: Poll, telegram: Telegram, last: _State, chat_id: str) -> tuple[list[_Update], list[_Update]]:
    """The updates still queued, and those just confirmed. With no stored state, as in `doctor`, none is confirmed."""

    def updates(**offset: int) -> list[_Update]:
        wanted = json.encode(_KINDS).decode()
        answer = _call(poll, telegram, "getUpdates", limit=_PAGE, allowed_updates=wanted, **offset)
        try:
            return list(map(_Update.of, answer))
        except (ValidationError, KeyError, TypeError) as error:
            raise SourceError(Cause.MALFORMED, f"an update cannot be read: {error}") from None

    def is_done(update: _Update) -> bool:
        return update.fingerprint in last.taken or not (update.message and _is_own_chat(update.message.chat, chat_id))

    queue, confirmed = updates(), list[_Update]()
    for _ in range(_MOST_PAGES if last.chat else 0):
        if not (done := list(takewhile(is_done, queue))):
            break
        confirmed += done
        queue = updates(offset=done[-1].id + 1)
    return queue, confirmed


def _call(poll: Poll, telegram: Telegram, method: str, **arguments: object) -> Any:
    url = f"{telegram.api_url.rstrip('/')}/bot${{TELEGRAM_BOT_TOKEN}}/{method}"
    reply = poll.fetcher.get(url, params=arguments, configured=True, accept={400, 401, 404, 409, 429})
    if reply.status in {401, 404}:
        raise SourceError(Cause.BAD_TOKEN, "TELEGRAM_BOT_TOKEN is refused")
    if not isinstance(answer := reply.json(), dict):
        raise SourceError(Cause.MALFORMED, "the reply is not the Bot API's")
    if answer.get("ok"):
        return answer["result"]
    said = shorten(str(answer.get("description")), 200)
    if reply.status == 409:
        raise SourceError(Cause.IN_USE, f"another program takes this bot's messages ({said})")
    wait = (answer.get("parameters") or {}).get("retry_after")
    raise SourceError(Cause.RATE_LIMITED if reply.status == 429 else Cause.HTTP_ERROR, said, retry_after=wait)


def _is_own_chat(chat: Chat, chat_id: str) -> bool:
    return chat_id.lower() in {str(chat.id), f"@{chat.username.lower()}"}


def _gap(poll: Poll, subscription: Subscription) -> Iterator[str]:
    if (last := subscription.last_success_at) and poll.now - last > _KEPT_BY_TELEGRAM:
        start, end = (at.astimezone(poll.settings.timezone) for at in (last, poll.now - _KEPT_BY_TELEGRAM))
        span = f"from {start:%Y-%m-%d %H:%M} to {end:%Y-%m-%d %H:%M}"
        yield f"possible gap: Telegram keeps messages for 24 hours, so send again any link that you sent {span}"


def _ignored(chats: Sequence[Chat]) -> Iterator[str]:
    """The id shows a mistyped `chat_id`. A stranger's words are never repeated."""
    if chats:
        yield f"ignored {counted(len(chats), 'message')} from outside telegram.chat_id, the last from {chats[-1].id}"
