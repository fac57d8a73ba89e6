"""Resend. It delivers a request once for each idempotency key, which it remembers for a day."""

import base64
from collections.abc import Mapping
from datetime import datetime, timedelta

import httpx

from frontier_assets.delivery import api
from frontier_assets.delivery.channel import Channel, Letter, Receipt, Verdict
from frontier_assets.model import Json, SourceError

KEY_LIFE = timedelta(hours=23, minutes=50)
TEST_ADDRESS = "delivered@resend.dev"


class Resend(Channel):
    def send(self, letter: Letter) -> Receipt:
        message = letter.message
        body: Json = {
            "from": letter.sender,
            "to": letter.to,
            "subject": letter.subject,
            "html": message.html,
            "text": message.text,
        }
        if message.attachments:
            body["attachments"] = [
                {"filename": name, "content": base64.b64encode(html.encode()).decode()}
                for name, html in message.attachments.items()
            ]
        reply, answer = self._post(letter, body)
        if reply.is_success and "id" in answer:
            return Receipt(f"Resend {answer['id']}")
        status = reply.status_code
        raise api.failure(
            status, answer.get("message"), reply.headers.get("Retry-After"), in_doubt=status == 409 or status >= 500
        )

    def trace(self, letter: Letter, now: datetime) -> Verdict:
        return Verdict.REPEATABLE if now - letter.tried_at < KEY_LIFE else Verdict.CANNOT_TELL

    def withdraw(self, letter: Letter) -> Receipt | Verdict:
        """Use the key on a blank mail to Resend's own test address. A conflict shows that the letter had it first."""
        try:
            reply, answer = self._post(
                letter, {"from": letter.sender, "to": [TEST_ADDRESS], "subject": "-", "text": "-"}
            )
        except SourceError:
            return Verdict.CANNOT_TELL
        if answer.get("name") == "invalid_idempotent_request":
            return Receipt("Resend, which knows its key")
        return Verdict.NOT_SENT if reply.is_success else Verdict.CANNOT_TELL

    def check(self) -> str:
        reply, answer = self._call("GET", "domains", {})
        # A key that may only send is refused here by name, which shows that it is known.
        if reply.is_success or answer.get("name") == "restricted_api_key":
            return "Resend accepts the key"
        raise api.failure(reply.status_code, answer.get("message"))

    def _post(self, letter: Letter, body: Json) -> tuple[httpx.Response, Json]:
        # A try after a refusal is a new series, and so is not answered with the old refusal.
        key = f"{letter.reference}-{letter.series}"
        return self._call("POST", "emails", {"Idempotency-Key": key}, body)

    def _call(
        self, method: str, path: str, headers: Mapping[str, str], body: Json | None = None
    ) -> tuple[httpx.Response, Json]:
        root = self.settings.secrets.expand(self.settings.email.api_url or "https://api.resend.com").rstrip("/")
        headers = {"Authorization": f"Bearer {self.secret('RESEND_API_KEY')}", **headers}
        return api.call(method, f"{root}/{path}", timeout=self.timeout, headers=headers, body=body)
