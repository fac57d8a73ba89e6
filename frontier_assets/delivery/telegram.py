"""Telegram, which mirrors alerts as plain text."""

from frontier_assets.delivery import api
from frontier_assets.delivery.channel import Channel, OutgoingMessage, Receipt, SendError
from frontier_assets.model import Cause, Json
from frontier_assets.text.plain import cut_to_utf16

_LIMIT = 4096  # UTF-16 code units
_CUT = "…\n\nThe rest is in the email."


class Telegram(Channel):
    def send(self, outgoing: OutgoingMessage) -> Receipt:
        text = cut_to_utf16(f"{outgoing.subject}\n\n{outgoing.message.text.strip()}", _LIMIT, _CUT)
        self._call("sendMessage", {"text": text, "link_preview_options": {"is_disabled": True}})
        return Receipt("Telegram")

    def check(self) -> str:
        self._call("getChat", {})
        return "Telegram accepts the token and knows the chat"

    def _call(self, method: str, arguments: Json) -> None:
        if not (telegram := self.settings.telegram):
            raise SendError(Cause.NEEDS_SECRET, "the config has no `telegram` section")
        url = f"{self.expand(telegram.api_url).rstrip('/')}/bot{self.secret('TELEGRAM_BOT_TOKEN')}/{method}"
        body = {"chat_id": self.expand(telegram.chat_id), **arguments}
        reply, answer = api.call("POST", url, timeout=self.timeout, body=body)
        if not answer.get("ok"):
            wait = (answer.get("parameters") or {}).get("retry_after")
            raise api.failure(reply.status_code, answer.get("description"), wait)
