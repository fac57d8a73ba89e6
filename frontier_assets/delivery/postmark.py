"""Postmark. It has no idempotency key, so a send of unknown outcome is looked up by its metadata."""

import base64
from datetime import datetime, timedelta
from http import HTTPStatus
from typing import Any

import requests
from postmarker.core import DEFAULT_API, PostmarkClient
from urllib3.exceptions import MaxRetryError

from frontier_assets.delivery import api
from frontier_assets.delivery.channel import Channel, OutgoingMessage, Receipt, SendError, SendStatus, media_type
from frontier_assets.model import Cause, Json

# A message may not be searchable at once.
SEARCH_LAG = timedelta(minutes=15)


class Postmark(Channel):
    def send(self, outgoing: OutgoingMessage) -> Receipt:
        message = outgoing.message
        body = {
            "From": outgoing.sender,
            "To": ", ".join(outgoing.to),
            "Subject": outgoing.subject,
            "HtmlBody": message.html,
            "TextBody": message.text,
            "Tag": message.kind,
            "Metadata": {"reference": outgoing.reference},
            "Attachments": [
                {"Name": name, "Content": base64.b64encode(text.encode()).decode(), "ContentType": media_type(name)}
                for name, text in message.attachments.items()
            ],
        }
        answer = self._call("POST", "email", data=body)
        said = str(answer.get("Message", ""))
        return Receipt(f"Postmark {answer.get('MessageID', '')}", said if "inactive" in said.lower() else None)

    def trace(self, outgoing: OutgoingMessage, now: datetime) -> Receipt | SendStatus:
        try:
            found = self._call("GET", "messages/outbound", count=1, offset=0, metadata_reference=outgoing.reference)
        except SendError:
            found = {}
        if found.get("TotalCount"):
            return Receipt("Postmark, found by its search")
        if now - outgoing.tried_at < SEARCH_LAG:
            return SendStatus.TOO_SOON
        return SendStatus.NOT_SENT if "TotalCount" in found else SendStatus.CANNOT_TELL

    def check(self) -> str:
        self._call("GET", "messages/outbound", count=1, offset=0)
        return "Postmark accepts the token"

    def _call(self, method: str, endpoint: str, **arguments: Any) -> Json:
        root = self.expand(self.settings.email.api_url or DEFAULT_API).rstrip("/") + "/"
        client = PostmarkClient(self.secret("POSTMARK_SERVER_TOKEN"), timeout=self.timeout, root_api_url=root)
        # Postmarker's own errors lose the HTTP status, and it would carry the token through a redirect.
        client.session.hooks["response"].append(_raise_unless_accepted)
        try:
            with client.session:
                answer: Json = client.call(method, endpoint, **arguments)
        except requests.RequestException as error:
            raise _connection_failure(error) from None
        return answer


def _raise_unless_accepted(reply: requests.Response, **_: Any) -> None:
    answer = api.json_object(reply)
    said = f"{answer.get('Message')} (code {answer.get('ErrorCode')})" if "ErrorCode" in answer else None
    if reply.status_code >= 300 or not answer:
        error = api.failure(reply.status_code, said, reply.headers.get("Retry-After"))
        if reply.status_code == HTTPStatus.INTERNAL_SERVER_ERROR:
            error.least_backoff = SEARCH_LAG  # it may have taken the message first, which its search would then show
        raise error
    if answer.get("ErrorCode"):
        raise SendError(Cause.HTTP_ERROR, str(said))


def _connection_failure(error: requests.RequestException) -> SendError:
    # Only a failure to connect, TLS included, is reported as the end of the retries.
    if isinstance(error, ValueError) or (error.args and isinstance(error.args[0], MaxRetryError)):
        reason = getattr(error.args[0], "reason", error)
        lost_midway = isinstance(error, requests.exceptions.SSLError) and "CERTIFICATE" not in str(reason)
        return SendError(Cause.UNREACHABLE, f"could not connect: {reason}", in_doubt=lost_midway)
    return api.no_answer(timed_out=isinstance(error, requests.Timeout))
