import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from frontier_assets.delivery.channel import OutgoingMessage
from frontier_assets.delivery.mime import as_bytes, body_size
from frontier_assets.model import InputError, Message
from frontier_assets_tests.project import MONDAY, Mail

TEXT = st.text(
    st.sampled_from("算法 a=?.\n\t𠮷é_-") | st.characters(codec="utf-8", exclude_characters="\r"), max_size=300
)


def outgoing(subject="Subject", text="text", sender="a@example.org", to=("b@example.org",), **fields):
    message = Message(id="digest-1", kind="digest", subject=subject, html=text, text=text, **fields)
    return OutgoingMessage(message, MONDAY, sender, to, MONDAY, 0)


@given(TEXT)
@example("a\r\nBcc: other@example.org")
@example("=?utf-8?q?a=0ABcc:_other@example.org?=")
@example("算法 " * 100)
@example("word " * 100)
def test_any_subject_stays_one_line_of_text(subject):
    sent = outgoing(subject)
    mail = Mail(as_bytes(sent))
    assert mail.subject == sent.subject
    assert len(mail.subject.splitlines()) <= 1
    assert sorted(mail.message) == sorted(Mail(as_bytes(outgoing())).message)


@given(TEXT)
@example("x" * 5000 + " \nFrom here\n.\n")
def test_any_body_survives_in_short_ascii_lines_of_the_stated_size(text):
    sent = outgoing(text=text, attachments={"其余.html": text})
    mail = Mail(as_bytes(sent))
    assert mail.html.replace("\r\n", "\n") == text
    assert mail.data.isascii()
    assert max(map(len, mail.data.split(b"\r\n"))) <= 100
    assert body_size(sent.message) == 2 * len(mail.message.get_body(("html",)).get_payload())
    assert [part.get_filename() for part in mail.message.iter_attachments()] == ["其余.html"]


@pytest.mark.parametrize(("text", "growth"), [("plain words " * 500, 1.05), ("算法" * 1000, 1.38)])
def test_the_smaller_encoding_is_chosen(text, growth):
    assert body_size(outgoing(text=text).message) <= 2 * len(text.encode()) * growth


def test_addresses_are_read_as_people_write_them(project):
    to = '"One, Author" <one@example.org>， 读者 <two@例子.example>; three@example.org'
    email = project.configure(email={"from": "Frontier, daily <news@example.org>", "to": to}).settings.email
    message = Mail(as_bytes(outgoing(sender=email.sender, to=email.to))).message
    assert [(one.display_name, one.addr_spec) for one in (*message["From"].addresses, *message["To"].addresses)] == [
        ("Frontier, daily", "news@example.org"),
        ("One, Author", "one@example.org"),
        ("读者", "two@xn--fsqu00a.example"),
        ("", "three@example.org"),
    ]


@pytest.mark.parametrize(
    ("email", "named"),
    [
        ({"to": "analyst"}, "email.to"),
        ({"to": []}, "at least one"),
        ({"from": "a@example.org\nBcc: b@example.org"}, "email.from"),
        ({"from": "a@example.org, b@example.org"}, "email.from"),
        ({"via": "smtp"}, "`host`"),
        ({"via": "smtp", "host": "mail.example.org", "tls": "none"}, "on this machine"),
    ],
)
def test_a_mistake_in_the_email_section_is_named(project, email, named):
    with pytest.raises(InputError, match=named):
        _ = project.configure(email=email).settings
