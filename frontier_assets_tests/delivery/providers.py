"""Loopback stand-ins that keep each provider's contract, and fail as their `script` says."""

import email
import email.policy
import json
import ssl
from collections import deque
from contextlib import contextmanager
from dataclasses import dataclass

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from frontier_assets.demo.server import Response
from frontier_assets_tests.store.sqld import free_port

TOKEN = "provider-token-0123456789"


@dataclass(frozen=True)
class Arrived:
    subject: str
    text: str
    request: dict
    message: object = None  # as it came through SMTP


def reply(status, body, **headers):
    return Response(json.dumps(body), status, {"Content-Type": "application/json", **headers})


class Provider:
    """A step of the script is a status, a Response, a function to call midway, or a fault named in `answer`."""

    def __init__(self):
        self.script = deque()
        self.arrived = []

    def answer(self, accept):
        step = self.script.popleft() if self.script else None
        if isinstance(step, Response):
            return step
        if isinstance(step, int):
            return self.error(step)
        if step == "drop before":
            raise ConnectionResetError
        answer = accept()
        if callable(step):
            step()
        if step == "drop after":
            raise ConnectionResetError
        if step == "gateway after":
            return Response("upstream connection reset", 503)
        return self.error(500) if step == "500 after" else answer

    def serve(self, project, **email):
        project.environment[self.secret] = TOKEN
        return project.configure(email={**self.config, **email})


class Postmark(Provider):
    secret = "POSTMARK_SERVER_TOKEN"

    def __init__(self, web):
        super().__init__()
        self.config = {"via": "postmark", "api_url": f"{web.origin}/postmark"}
        self.search = "works"  # or "lags", or "fails"
        web.routes |= {"/postmark/email": self._send, "/postmark/messages/outbound": self._search}

    def error(self, status):
        return reply(status, {"ErrorCode": {401: 10, 422: 406}.get(status, 100), "Message": "Not now"})

    def _send(self, request):
        if request.headers["X-Postmark-Server-Token"] != TOKEN:
            return self.error(401)
        body = json.loads(request.body)
        assert all(len(key) <= 20 and len(value) <= 80 for key, value in body["Metadata"].items())

        def accept():
            self.arrived.append(Arrived(body["Subject"], body["TextBody"], body))
            return reply(200, {"ErrorCode": 0, "Message": "OK", "MessageID": f"id-{len(self.arrived)}"})

        return self.answer(accept)

    def _search(self, request):
        if request.headers["X-Postmark-Server-Token"] != TOKEN:
            return self.error(401)
        if self.search == "fails":
            return self.error(500)
        wanted = {"reference": request.query.get("metadata_reference")}
        found = [{} for one in self.arrived if one.request["Metadata"] == wanted and self.search == "works"]
        return reply(200, {"TotalCount": len(found), "Messages": found})


class Resend(Provider):
    secret = "RESEND_API_KEY"

    def __init__(self, web):
        super().__init__()
        self.config = {"via": "resend", "api_url": f"{web.origin}/resend"}
        self.keys = {}
        web.routes |= {"/resend/emails": self._send, "/resend/domains": self._domains}

    def error(self, status, name="application_error"):
        return reply(status, {"statusCode": status, "name": name, "message": "Not now"})

    def _domains(self, request):
        known = request.headers["Authorization"] == f"Bearer {TOKEN}"
        return self.error(401, "restricted_api_key") if known else self.error(403, "invalid_api_key")

    def _send(self, request):
        if request.headers["Authorization"] != f"Bearer {TOKEN}" or not request.headers["User-Agent"]:
            return self.error(403, "invalid_api_key")
        body, key = json.loads(request.body), request.headers["Idempotency-Key"]

        def accept():
            if key not in self.keys:
                self.arrived.append(Arrived(body["subject"], body["text"], body))
            same = self.keys.setdefault(key, body) == body
            return reply(200, {"id": key}) if same else self.error(409, "invalid_idempotent_request")

        return self.answer(accept)


class Telegram(Provider):
    def __init__(self, web):
        super().__init__()
        self.config = {"chat_id": -100123, "api_url": web.origin}
        web.routes[f"/bot{TOKEN}/sendMessage"] = self._send
        web.routes[f"/bot{TOKEN}/getChat"] = reply(200, {"ok": True})

    def serve(self, project):
        project.environment["TELEGRAM_BOT_TOKEN"] = TOKEN
        return project.configure(telegram=self.config)

    def error(self, status):
        waiting = {"parameters": {"retry_after": 600}} if status == 429 else {}
        return reply(status, {"ok": False, "error_code": status, "description": "Not now", **waiting})

    def _send(self, request):
        body = json.loads(request.body)
        assert len(body["text"].encode("utf-16-le")) <= 2 * 4096

        def accept():
            self.arrived.append(Arrived(body["text"].partition("\n")[0], body["text"], body))
            return reply(200, {"ok": True})

        return self.answer(accept)


class Smtp(Provider):
    secret = "SMTP_PASSWORD"

    def error(self, status):
        return "451 Not now"

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        if address.startswith("nobody@"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        def accept():
            message = email.message_from_bytes(envelope.content, policy=email.policy.default)
            text = message.get_body(("plain",)).get_content()
            self.arrived.append(Arrived(str(message["Subject"]), text, {"to": envelope.rcpt_tos}, message))
            return "250 Queued"

        try:
            return self.answer(accept)
        except ConnectionResetError:
            server.transport.abort()
            return "250 Never heard"


@contextmanager
def smtp_server(certificate=None, tls="none", ciphers=None):
    def authenticate(server, session, envelope, mechanism, data):
        return AuthResult(success=data.password == TOKEN.encode(), handled=False)

    options = {"auth_require_tls": tls == "starttls"}
    if certificate:
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        certificate.configure_cert(context)
        options["tls_context" if tls == "starttls" else "ssl_context"] = context
    provider, port = Smtp(), free_port()
    provider.config = {"via": "smtp", "host": "127.0.0.1", "port": port, "tls": tls}
    controller = Controller(provider, "127.0.0.1", port, server_hostname="test", authenticator=authenticate, **options)
    controller.start()
    if ciphers:  # only now, since the controller starts by connecting with the usual ones
        context.maximum_version = ssl.TLSVersion.TLSv1_2
        context.set_ciphers(ciphers)
    try:
        yield provider
    finally:
        controller.stop()


@contextmanager
def mail_provider(via, web):
    if via == "smtp":
        with smtp_server() as provider:
            yield provider
    else:
        yield {"postmark": Postmark, "resend": Resend}[via](web)
