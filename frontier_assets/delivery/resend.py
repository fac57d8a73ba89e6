"""Resend. It delivers a request once for each idempotency key, which it remembers for a day."""

import base64
from collections.abc import Mapping
from datetime import datetime, timedelta

import httpx

from frontier_assets.delivery import api
from frontier_assets.delivery.channel import Channel, Letter, Receipt, Verdict
from frontier_assets.model import Json

KEY_LIFE = timedelta(hours=23, minutes=50)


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
        # A try after a refusal has a new time, and so is not answered with the old refusal.
        key = f"{letter.reference}-{letter.tried_at:%Y%m%d%H%M%S}"
        reply, answer = self._call("POST", "emails", {"Idempotency-Key": key}, body)
        if reply.is_success and "id" in answer:
            return Receipt(f"Resend {answer['id']}")
        status = reply.status_code
        raise api.failure(
            status, answer.get("message"), reply.headers.get("Retry-After"), in_doubt=status == 409 or status >= 500
        )

    def trace(self, letter: Letter, now: datetime) -> Verdict:
        return Verdict.REPEATABLE if now - letter.tried_at < KEY_LIFE else Verdict.CANNOT_TELL

    def check(self) -> str:
        reply, answer = self._call("GET", "domains", {})
        # A key that may only send is refused here by name, which shows that it is known.
        if reply.is_success or answer.get("name") == "restricted_api_key":
            return "Resend accepts the key"
        raise api.failure(reply.status_code, answer.get("message"))

    def _call(
        self, method: str, path: str, headers: Mapping[str, str], body: Json | None = None
    ) -> tuple[httpx.Response, Json]:
        root = self.settings.secrets.expand(self.settings.email.api_url or "https://api.resend.com").rstrip("/")
        headers = {"Authorization": f"Bearer {self.secret('RESEND_API_KEY')}", **headers}
        return api.call(method, f"{root}/{path}", timeout=self.timeout, headers=headers, body=body)
