"""Resend. It delivers a request once for each idempotency key, which it remembers for a day."""

import base64
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timedelta

import httpx

from frontier_assets.delivery import api
from frontier_assets.delivery.channel import Channel, OutgoingMessage, Receipt, SendError, SendStatus
from frontier_assets.model import Cause, Json

KEY_LIFE = timedelta(hours=23, minutes=50)


class Resend(Channel):
    def send(self, outgoing: OutgoingMessage) -> Receipt:
        try:
            return self._post(outgoing)
        except SendError as error:
            # With no answer, ask at once: the next run may come after midnight, when a digest cannot go again.
            if error.in_doubt and error.cause is not Cause.HTTP_ERROR:
                with suppress(SendError):
                    return self._post(outgoing)
            raise

    def trace(self, outgoing: OutgoingMessage, now: datetime) -> SendStatus:
        return SendStatus.REPEATABLE if now - outgoing.tried_at < KEY_LIFE else SendStatus.CANNOT_TELL

    def check(self) -> str:
        reply, answer = self._call("GET", "domains", {})
        # A key that may only send is refused here by name, which shows that it is known.
        if reply.is_success or answer.get("name") == "restricted_api_key":
            return "Resend accepts the key"
        raise api.failure(reply.status_code, answer.get("message"))

    def _post(self, outgoing: OutgoingMessage) -> Receipt:
        message = outgoing.message
        body: Json = {
            "from": outgoing.sender,
            "to": outgoing.to,
            "subject": outgoing.subject,
            "html": message.html,
            "text": message.text,
        }
        if message.attachments:
            body["attachments"] = [
                {"filename": name, "content": base64.b64encode(text.encode()).decode()}
                for name, text in message.attachments.items()
            ]
        # A try after a refusal is a new series, and so is not answered with the old refusal.
        reply, answer = self._call(
            "POST", "emails", {"Idempotency-Key": f"{outgoing.reference}-{outgoing.series}"}, body
        )
        if reply.is_success and "id" in answer:
            return Receipt(f"Resend {answer['id']}")
        status, wait = reply.status_code, reply.headers.get("Retry-After")
        raise api.failure(status, answer.get("message"), wait, in_doubt=status == 409 or status >= 500)

    def _call(
        self, method: str, path: str, headers: Mapping[str, str], body: Json | None = None
    ) -> tuple[httpx.Response, Json]:
        root = self.expand(self.settings.email.api_url or "https://api.resend.com").rstrip("/")
        headers = {"Authorization": f"Bearer {self.secret('RESEND_API_KEY')}", **headers}
        return api.call(method, f"{root}/{path}", timeout=self.timeout, headers=headers, body=body)
