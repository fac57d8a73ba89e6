"""The outbox against each provider's contract."""

import base64
import threading
from datetime import timedelta

import pytest
import trustme

from frontier_assets.delivery import outbox
from frontier_assets.delivery.outbox import has_due
from frontier_assets.delivery.stage import check_channels, deliver, retire_stale_digests
from frontier_assets.model import Message
from frontier_assets.store import reports
from frontier_assets.store.run import reading, writing
from frontier_assets_tests.delivery.providers import Postmark, Resend, Telegram, reply, smtp_server
from frontier_assets_tests.project import MONDAY
from frontier_assets_tests.store.sqld import free_port

MIDNIGHT = 16 * 60  # minutes after MONDAY, in London


def only(*names):
    return pytest.mark.parametrize("provider", names, indirect=True)


def after(minutes):
    return MONDAY + timedelta(minutes=minutes)


def queue(project, kind="digest", minutes=0, **fields):
    """Queue a message that tells one item."""
    parts = {"id": f"{kind}-1", "subject": "前沿 news", "html": "<p>算法</p>", "text": "算法\n", **fields}
    message = Message(kind=kind, **parts)
    with writing(project.settings, after(minutes)) as run:
        told = [reports.queue("item", [1]), reports.mark_told({"item": [1]}, message.id)]
        run.db.apply([*outbox.enqueue(message, run.settings, run.now), *told])


def send(project, minutes=0):
    with writing(project.settings, after(minutes)) as run:
        return deliver(run)


def due(project, minutes):
    with reading(project.settings, after(minutes)) as run:
        return has_due(run)


def carried_over(project):
    return project.column("SELECT message_id FROM reports") == [None]


def test_a_message_goes_once_and_its_body_is_dropped(project, provider):
    queue(project)
    assert not send(project).failures
    assert not send(project, 1).sent
    assert [(one.subject, one.text.strip()) for one in provider.arrived] == [("前沿 news", "算法")]
    assert project.rows("SELECT state, body FROM outbox") == [{"state": "sent", "body": None}]
    assert (project.data / "digests/2026-10-05.html").read_text(encoding="utf-8") == "<p>算法</p>"


@pytest.mark.parametrize("status", [422, 429, 500, 503])
def test_a_refusal_is_recorded_and_a_run_by_hand_tries_again_at_once(project, provider, status):
    queue(project)
    provider.script.append(status)
    assert "Not now" in send(project).failures[0]
    assert project.rows("SELECT source, ok FROM source_runs") == [{"source": "digest", "ok": 0}]
    assert not send(project).failures
    assert len(provider.arrived) == 1


@only("postmark")
def test_the_sensor_backs_off_to_an_hour_and_an_alert_is_never_dropped(project, provider):
    queue(project, "alert")
    minute = 0
    for wait in (1, 2, 5, 15, 30, 60, 60):
        provider.script.append(503)
        send(project, minute)
        assert not due(project, minute + wait - 0.5)
        minute += wait + 0.5
        assert due(project, minute)
    send(project, 40 * 24 * 60)
    assert len(provider.arrived) == 1
    assert not due(project, 50 * 24 * 60)


@only("postmark", "resend")
@pytest.mark.parametrize("kind", ["digest", "alert"])
@pytest.mark.parametrize("fault", ["drop before", "drop after", "500 after", "gateway after", 504])
def test_a_provider_that_can_be_asked_delivers_exactly_once(project, provider, kind, fault):
    queue(project, kind)
    provider.script.extend([fault, fault])
    assert send(project).failures
    provider.script.clear()
    send(project, 1)
    assert not send(project, 16).failures
    assert len(provider.arrived) == 1
    assert not carried_over(project)


@only("postmark")
@pytest.mark.parametrize("fault", ["drop after", "gateway after"])
def test_postmarks_not_found_counts_only_after_fifteen_minutes(project, provider, fault):
    queue(project)
    provider.script.append(fault)
    provider.search = "lags"
    send(project)
    assert "15 minutes" in send(project, 14).failures[0]
    provider.search = "works"
    assert send(project, 15).sent
    assert len(provider.arrived) == 1


@only("postmark")
def test_after_postmarks_own_500_the_sensor_lets_its_search_catch_up(project, provider):
    queue(project)
    provider.script.append("500 after")
    send(project)
    assert (due(project, 14), due(project, 15.5)) == (False, True)


@only("resend")
@pytest.mark.parametrize("fault", ["drop before", "drop after"])
def test_resend_is_asked_at_once_when_it_gave_no_answer(project, provider, fault):
    queue(project)
    provider.script.append(fault)
    assert not send(project).failures
    assert len(provider.arrived) == 1


@only("postmark", "resend", "smtp")
@pytest.mark.parametrize(("kind", "copies"), [("alert", 2), ("digest", 1)])
def test_when_nobody_can_tell_an_alert_goes_again_and_a_digest_is_carried_over(project, provider, kind, copies):
    queue(project, kind)
    provider.script.extend(["drop after", "drop before"])
    send(project)
    provider.script.clear()
    provider.search, provider.keys = "fails", {}
    send(project, 25 * 60)
    assert len(provider.arrived) == copies
    assert carried_over(project) == (kind == "digest")


@only("smtp")
def test_a_digest_in_doubt_over_smtp_is_not_sent_again_that_day(project, provider):
    queue(project)
    provider.script.append("drop after")
    send(project)
    assert "may not have arrived" in send(project, 1).failures[0]
    assert len(provider.arrived) == 1
    assert carried_over(project)


@pytest.mark.parametrize("status", [422, 500])
def test_a_digest_unsent_at_local_midnight_is_carried_over(project, provider, status):
    queue(project)
    provider.script.extend([status, status])
    send(project)
    send(project, MIDNIGHT - 1)
    assert not carried_over(project)
    with writing(project.settings, after(MIDNIGHT)) as run:
        retire_stale_digests(run)
    assert carried_over(project)
    assert not send(project, MIDNIGHT).sent
    assert not provider.arrived


@only("postmark")
@pytest.mark.parametrize(("fault", "arrived"), [("drop before", 0), ("drop after", 1)])
def test_a_doubt_that_crosses_midnight_is_neither_lost_nor_doubled(project, provider, fault, arrived):
    queue(project, minutes=MIDNIGHT - 5)
    provider.script.append(fault)
    provider.search = "lags"
    send(project, MIDNIGHT - 5)
    send(project, MIDNIGHT + 1)
    provider.search = "works"
    send(project, MIDNIGHT + 11)
    assert len(provider.arrived) == arrived
    assert carried_over(project) == (not arrived)


@only("resend")
def test_a_doubt_at_resend_that_crosses_midnight_is_carried_over_with_no_request(project, provider, web):
    queue(project, minutes=MIDNIGHT - 5)
    provider.script.extend(["drop before", "drop before"])
    send(project, MIDNIGHT - 5)
    assert "may not have arrived" in send(project, MIDNIGHT + 1).failures[0]
    assert len(web.requests) == 2
    assert carried_over(project)


@only("resend")
def test_resend_is_asked_with_the_same_request_though_the_config_changed(project, provider):
    queue(project)
    provider.script.extend(["drop after", 429, 429])
    send(project)
    provider.serve(project, to="other@example.org")
    send(project, 1)
    assert send(project, 2).sent
    assert [one.request["to"] for one in provider.arrived] == [["analyst@example.org"]]


@only("resend")
def test_an_alert_keeps_its_key_for_as_long_as_it_is_in_doubt(project, provider):
    queue(project, "alert")
    provider.script.extend([500, "drop after", "drop after"])
    for hours in (0, 23, 25):
        send(project, hours * 60)
    assert len(provider.arrived) == 1


@only("postmark")
def test_a_refused_message_goes_to_the_mended_address(project, provider):
    queue(project)
    provider.script.append(422)
    send(project)
    provider.serve(project, to="other@example.org")
    send(project, 1)
    assert provider.arrived[0].request["To"] == "other@example.org"


@only("postmark")
def test_a_token_never_goes_to_the_address_of_the_next_provider(project, provider, web):
    queue(project, "alert")
    provider.script.append("drop before")
    send(project)
    Resend(web).serve(project)
    assert [sent.channel for sent in send(project, 1).sent] == ["resend"]
    assert [request.path for request in web.requests] == ["/postmark/email", "/resend/emails"]


@only("postmark", "resend")
def test_a_provider_that_hangs_is_given_up_on(project, provider):
    provider.serve(project, timeout=0.2)
    queue(project)
    released = threading.Event()
    provider.script.extend([lambda: released.wait(20)] * 2)
    assert "no answer in time" in send(project).failures[0]
    released.set()
    assert send(project, 1).sent
    assert len(provider.arrived) == 1


def test_no_connection_leaves_no_doubt(project, provider):
    queue(project)
    provider.serve(project, api_url=f"http://127.0.0.1:{free_port()}", port=free_port())
    assert "may have arrived" not in send(project).failures[0]
    provider.serve(project)
    assert send(project).sent


def test_an_unset_name_in_the_config_is_a_refusal(project, provider):
    queue(provider.serve(project, api_url="${MAIL_SERVER}", host="${MAIL_SERVER}", tls="starttls"))
    assert send(project).failures[0].endswith("needs MAIL_SERVER")


@only("resend")
def test_a_rate_limit_of_a_second_is_waited_out(project, provider):
    queue(project)
    provider.script.append(reply(429, {}, **{"Retry-After": "1"}))
    assert not send(project).failures


def test_credentials_are_checked_without_sending(project, provider):
    provider.serve(project, username="analyst")
    assert [check.ok for check in check_channels(project.settings)] == [True]
    project.environment[provider.secret] = "a-wrong-token"
    assert [check.ok for check in check_channels(project.settings)] == [False]
    del project.environment[provider.secret]
    assert f"needs {provider.secret}" in check_channels(project.settings)[0].detail
    queue(project)
    assert f"needs {provider.secret}" in send(project).failures[0]
    assert not provider.arrived


@pytest.mark.parametrize(
    ("kind", "path"), [(Postmark, ("Attachments", "Content")), (Resend, ("attachments", "content"))]
)
def test_attachments_are_sent_and_kept(project, web, kind, path):
    provider = kind(web)
    queue(provider.serve(project), attachments={"rest.html": "其余"})
    send(project)
    assert base64.b64decode(provider.arrived[0].request[path[0]][0][path[1]]).decode() == "其余"
    assert [path.read_text(encoding="utf-8") for path in (project.data / "digests").glob("*.html")] == ["其余"]


@pytest.mark.parametrize(
    ("kind", "files", "field", "value"),
    [(Postmark, "Attachments", "ContentType", "text/calendar"), (Resend, "attachments", "filename", "deadline.ics")],
)
def test_an_event_is_sent_as_a_calendar_file(project, web, kind, files, field, value):
    provider = kind(web)
    queue(provider.serve(project), attachments={"deadline.ics": "BEGIN:VCALENDAR"})
    send(project)
    assert provider.arrived[0].request[files][0][field] == value


@only("smtp")
def test_one_refused_recipient_is_reported_and_the_others_get_one_copy(project, provider):
    queue(provider.serve(project, to="Analyst <analyst@example.org>, nobody@example.org"))
    assert "nobody@example.org (550" in send(project).failures[0]
    send(project, 5)
    assert [one.request["to"] for one in provider.arrived] == [["analyst@example.org"]]


@pytest.mark.parametrize("tls", ["starttls", "implicit"])
@pytest.mark.parametrize(("name", "trusted"), [("127.0.0.1", True), ("127.0.0.1", False), ("other.example", True)])
def test_smtp_needs_a_trusted_certificate_for_its_own_name(project, monkeypatch, tls, name, trusted):
    authority = trustme.CA()
    (authority if trusted else trustme.CA()).cert_pem.write_to_path(project.folder / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(project.folder / "ca.pem"))
    with smtp_server(authority.issue_cert(name), tls) as provider:
        queue(provider.serve(project))
        failures = send(project).failures
    good = trusted and name == "127.0.0.1"
    assert len(provider.arrived) == good
    assert good or "CERTIFICATE_VERIFY_FAILED" in failures[0]


@only("smtp")
def test_smtp_never_falls_back_to_plain_text(project, provider):
    queue(provider.serve(project, tls="starttls"))
    assert "STARTTLS" in send(project).failures[0]
    assert not provider.arrived


def test_telegram_mirrors_alerts_only_and_fails_alone(project, web):
    telegram = Telegram(web)
    telegram.serve(project)
    queue(project)
    queue(project, "alert", text="<b>𠮷" * 2000)
    telegram.script.append(429)
    assert len(send(project).failures) == 1
    assert len(project.new_mail()) == 2
    assert "asked to wait" in send(project, 9).failures[0]
    assert [sent.channel for sent in send(project, 11).sent] == ["telegram"]
    [message] = telegram.arrived
    assert message.text.endswith("The rest is in the email.")
    assert "parse_mode" not in message.request
    assert [check.ok for check in check_channels(project.settings)] == [True, True]


@only("postmark")
def test_the_ping_follows_a_delivered_digest_and_nothing_else(project, provider, web):
    project.configure(digest={"ping_url": f"{web.origin}/ping"})
    queue(project, "alert")
    queue(project)
    provider.script.extend([None, 503])
    send(project)
    assert "/ping" not in [request.path for request in web.requests]
    assert not send(project).failures  # though the ping is answered 404
    assert [request.path for request in web.requests].count("/ping") == 1


def test_a_folder_that_cannot_be_written_is_a_failure_that_passes(project):
    queue(project)
    (project.data / "outbox").touch()
    assert "cannot write" in send(project).failures[0]
    (project.data / "outbox").unlink()
    send(project)
    assert [path.name for path in (project.data / "outbox").iterdir()] == ["digest-1.eml"]
