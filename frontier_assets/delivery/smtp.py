"""Any mail server, over verified TLS. It cannot be asked what became of a message."""

import smtplib
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from frontier_assets.delivery.channel import Channel, OutgoingMessage, Receipt, SendError
from frontier_assets.delivery.mime import as_bytes, mailbox
from frontier_assets.model import Cause, SourceError
from frontier_assets.net import tls


class Smtp(Channel):
    def send(self, outgoing: OutgoingMessage) -> Receipt:
        with self._session() as server:
            _expect(server.mail(mailbox(outgoing.sender)))
            replies = {address: server.rcpt(address) for address in map(mailbox, outgoing.to)}
            refused = [f"{address} ({_said(*reply)})" for address, reply in replies.items() if reply[0] >= 300]
            problem = f"the server refused {', '.join(refused)}"
            if len(refused) == len(replies):
                raise SendError(Cause.BLOCKED, problem)
            try:
                reply = server.data(as_bytes(outgoing))
            except smtplib.SMTPServerDisconnected:
                raise SendError(Cause.UNREACHABLE, "the server did not answer the message", in_doubt=True) from None
            _expect(reply)
        return Receipt(f"{self.settings.email.host}: {_said(*reply)}", problem if refused else None)

    def check(self) -> str:
        email = self.settings.email
        with self._session() as server:
            _expect(server.mail(mailbox(email.sender)))
            for address in email.to:
                _expect(server.rcpt(mailbox(address)))
        return f"{email.host} accepts the sender and the recipients"

    @contextmanager
    def _session(self) -> Iterator[smtplib.SMTP]:
        email, secrets = self.settings.email, self.settings.secrets
        password = self.secret("SMTP_PASSWORD") if email.username or secrets.get("SMTP_PASSWORD") else None
        try:
            with closing(self._connect()) as server:
                if email.encryption == "starttls":
                    server.starttls(context=self._trust())
                server.ehlo_or_helo_if_needed()
                if password:
                    server.login(self.expand(email.username or mailbox(email.sender)), password)
                yield server
                with suppress(OSError):  # the message has been accepted
                    server.quit()
        except smtplib.SMTPResponseException as error:
            raise SendError(Cause.BLOCKED, f"the server said {_said(error.smtp_code, error.smtp_error)}") from None
        except (OSError, UnicodeError) as error:
            why = tls.handshake_error(error, "email") or SourceError(Cause.UNREACHABLE, str(error))
            raise SendError(why.cause, f"{email.host}, port {email.port}: {why}") from None

    def _trust(self) -> ssl.SSLContext:
        try:
            return tls.context(self.settings.email)
        except SourceError as error:
            raise SendError(error.cause, str(error)) from None

    def _connect(self) -> smtplib.SMTP:
        email = self.settings.email
        host = self.expand(email.host or "")
        if email.encryption == "implicit":
            return smtplib.SMTP_SSL(host, email.port, timeout=self.timeout, context=self._trust())
        return smtplib.SMTP(host, email.port, timeout=self.timeout)


def _expect(reply: tuple[int, bytes]) -> None:
    if not 200 <= reply[0] < 300:
        raise smtplib.SMTPResponseException(*reply)


def _said(code: int, text: bytes | str) -> str:
    return f"{code} {text.decode(errors='replace') if isinstance(text, bytes) else text}"
