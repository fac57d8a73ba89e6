"""A message as the bytes of an email."""

import base64
import binascii
from email import policy
from email.header import Header
from email.message import EmailMessage
from email.utils import format_datetime, formataddr, parseaddr

from frontier_assets.delivery.channel import OutgoingMessage, media_type
from frontier_assets.model import Message

# Headers are encoded here: the library's own folding can lose the spaces between Chinese words.
_POLICY = policy.SMTP.clone(refold_source="none", cte_type="7bit", max_line_length=76)


def mailbox(address: str) -> str:
    return parseaddr(address)[1]


def body_size(message: Message) -> int:
    """Bytes of the HTML and plain parts, as encoded."""
    return sum(len(_encode(text)[1]) for text in (message.html, message.text))


def as_bytes(outgoing: OutgoingMessage) -> bytes:
    message = outgoing.message
    mail = _multipart("alternative", outgoing, [_part(message.text, "text/plain"), _part(message.html, "text/html")])
    if message.attachments:
        files = [_part(text, media_type(name), file_name=name) for name, text in message.attachments.items()]
        mail = _multipart("mixed", outgoing, [mail, *files])
    headers = {
        "From": formataddr(parseaddr(outgoing.sender)),
        "To": ",\n ".join(formataddr(parseaddr(address)) for address in outgoing.to),
        "Subject": Header(outgoing.subject, header_name="Subject").encode(maxlinelen=76),
        "Date": format_datetime(outgoing.created_at),
        "Message-ID": f"<{outgoing.reference}@{mailbox(outgoing.sender).rpartition('@')[2]}>",
        "Auto-Submitted": "auto-generated",
        "MIME-Version": "1.0",
    }
    for name, value in headers.items():
        mail.set_raw(name, value)
    return mail.as_bytes()


def _encode(text: str) -> tuple[str, bytes]:
    """The shorter encoding: quoted-printable for mostly Latin text, base64 for mostly Chinese."""
    data = text.encode(errors="replace").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    encodings = {"quoted-printable": binascii.b2a_qp(data), "base64": base64.encodebytes(data)}
    return min(((name, body.replace(b"\n", b"\r\n")) for name, body in encodings.items()), key=lambda one: len(one[1]))


def _part(text: str, content_type: str, file_name: str | None = None) -> EmailMessage:
    encoding, body = _encode(text)
    part = EmailMessage(_POLICY)
    part.add_header("Content-Type", content_type, charset="utf-8")
    part["Content-Transfer-Encoding"] = encoding
    if file_name:
        part.add_header("Content-Disposition", "attachment", filename=file_name)
    part.set_payload(body.decode("ascii"))
    return part


def _multipart(subtype: str, outgoing: OutgoingMessage, parts: list[EmailMessage]) -> EmailMessage:
    whole = EmailMessage(_POLICY)
    # Neither encoding can produce "=_".
    whole.add_header("Content-Type", f"multipart/{subtype}", boundary=f"=_{subtype}-{outgoing.reference[-16:]}")
    for part in parts:
        whole.attach(part)
    return whole
