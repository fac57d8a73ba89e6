import json
import subprocess
import sys
import threading
from datetime import UTC, datetime, timedelta

import pytest
from selectolax.lexbor import LexborHTMLParser

from frontier_assets.demo.feeds import Post, rss
from frontier_assets.demo.regulator import Notice, Regulator
from frontier_assets.demo.server import Response
from frontier_assets_tests.project import MONDAY

DAY = timedelta(days=1)


def post(number, published=MONDAY, **fields):
    return Post(f"Story {number}.", f"https://news.example/{number}", published)._replace(**fields)


def feed(web, path, **settings):
    return {"kind": "feed", "url": f"{web.origin}{path}", **settings}


@pytest.fixture
def news(project, web):
    """A project with one feed, and a function that sets what the feed holds."""
    project.configure(sources={"news": feed(web, "/news")})

    def holds(*posts):
        web.routes["/news"] = rss("News", posts)

    holds(post(0))
    return holds


def test_first_contact_mails_only_the_last_three_days_and_later_no_date_hides_an_item(project, news):
    old = [post(1, MONDAY - 2 * DAY), post(2, MONDAY - 4 * DAY)]
    news(*old)
    project.run()
    news(*old, post(3, MONDAY - 400 * DAY))
    project.run(MONDAY + DAY)
    first, second = project.new_mail()
    assert [f"Story {n}." in first.text for n in (1, 2, 3)] == [True, False, False]
    assert [f"Story {n}." in second.text for n in (1, 2, 3)] == [False, False, True]
    assert project.column("SELECT status FROM source_runs") == ["success", "success"]


def test_after_three_missed_days_one_digest_holds_everything_once(project, news):
    project.run()
    for day in (1, 2, 3):
        news(post(day), post(day - 1))
        project.poll(MONDAY + day * DAY)
    project.new_mail()
    for day in (4, 4, 5):
        project.run(MONDAY + day * DAY)
    caught_up, quiet = project.new_mail()
    assert [caught_up.text.count(f"Story {n}.") for n in range(4)] == [0, 1, 1, 1]
    assert "news ✓ (3)" in caught_up.text
    assert "news ✓ (0)" in quiet.text
    assert quiet.subject.endswith("a quiet day")


def test_three_racing_runs_send_one_digest(project, news):
    news(post(1, datetime.now(UTC)))
    command = [sys.executable, "-c", "from frontier_assets.cli import main; main()", "run", "--config", project.path]
    racers = [subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) for _ in range(3)]
    outputs = [racer.communicate()[0].decode() for racer in racers]
    assert [racer.returncode for racer in racers] == [0, 0, 0]
    assert sum("Sent the digest" in output for output in outputs) == 1
    [mail] = project.new_mail()
    assert mail.text.count("Story 1.") == 1


def test_when_due_waits_for_digest_time_and_dates_are_local(project, news):
    project.configure(timezone="Asia/Shanghai")
    before, at = (datetime(2026, 10, 4, 23, minute, tzinfo=UTC) for minute in (29, 30))
    project.run(before, when_due=True)
    assert not project.new_mail()
    project.run(at, when_due=True)
    project.run(MONDAY)
    [mail] = project.new_mail()
    assert "Mon 5 Oct" in mail.subject


def test_dead_blocked_and_hanging_sources_are_named_while_the_rest_arrive(project, web, news):
    regulator, released = Regulator(web), threading.Event()
    regulator.notices.append(
        Notice("关于人工智能产业发展的通知", MONDAY.date(), ["现将有关事项通知如下，请遵照执行。"])
    )
    regulator.publish()
    web.routes["/hanging"] = web.routes["/dead"] = web.routes["/news"]
    board = {"kind": "cac", "boards": [web.origin + regulator.board_path]}
    broken = {"dead": feed(web, "/dead"), "hanging": feed(web, "/hanging", timeout=2), "cac": board}
    project.configure(sources={**project.config["sources"], **broken, "paid": feed(web, "/?token=${PAID_TOKEN}")})
    project.run()
    project.new_mail()

    def hang_up(request):
        raise ConnectionResetError

    news(post(0), post(1))
    web.routes |= {"/dead": hang_up, "/hanging": lambda request: str(released.wait(30))}
    web.routes[regulator.board_path] = Response("", 403)
    summary = project.run(MONDAY + 2 * DAY)
    released.set()
    [mail] = project.new_mail()
    assert (
        "news ✓ (1) · dead ✗ unreachable, last success 2 days ago · hanging ✗ timed out, last success 2 days ago · "
        "cac ✗ blocked, last success 2 days ago · paid ✗ needs PAID_TOKEN, no success yet"
    ) in mail.text
    assert "Story 1." in mail.text
    assert "blind to cac ·" in mail.subject
    assert not summary.failures
    assert sum(not check.passed for check in summary.checks) == 4


def test_a_failure_between_digests_and_a_source_left_unpolled_are_told(project, web, news):
    web.routes["/other"] = web.routes["/news"]
    project.configure(sources={"news": feed(web, "/news"), "other": feed(web, "/other")})
    project.run()
    web.routes["/news"] = Response("", 403)
    project.poll(MONDAY + DAY, collectors=["news"])
    news(post(0))
    project.run(MONDAY + 2 * DAY, collectors=["news"])
    text = project.new_mail()[-1].text
    assert "other ✗ not polled, last success 2 days ago" in text
    assert "news: recovered after 1 failed poll (blocked)" in text


def test_text_from_a_source_stays_text(project, web):
    title = '<img src=x onerror="alert(1)">\r\nBcc: someone@example.org\x1b[31m\u202e'
    regulator = Regulator(
        web, notices=[Notice("关于征求算法规定意见的通知", MONDAY.date(), ["现公开征求意见，请按期反馈。"])]
    )
    regulator.publish()
    web.routes["/news"] = rss("News", [post(0)])
    board = {"kind": "cac", "boards": [{"url": web.origin + regulator.board_path, "docket": True}]}
    project.configure(sources={"news": feed(web, "/news"), "cac": board})
    project.poll()
    regulator.notices.append(Notice(f"{title}征求意见", MONDAY.date(), ["现就另一规定公开征求意见，请按期反馈。"]))
    regulator.publish()
    hostile = post(1, title=title.replace("\x1b", ""), link="javascript:alert(1)", summary="<script>alert(1)</script>")
    web.routes["/news"] = rss("News", [hostile, post(2, link='https://news.example/"onmouseover="alert(1)')])
    project.run()
    mails = project.new_mail()
    assert len(mails) == 2
    for mail in mails:
        page = LexborHTMLParser(mail.html)
        assert not page.css("img, script, [onerror], [onmouseover]")
        assert all(link.attributes["href"].startswith(("http", "#")) for link in page.css("a[href]"))
        assert "Bcc: someone@example.org" in page.text()
        assert mail.message["Bcc"] is None
        assert not {"\x1b", "\u202e"} & set(mail.subject + mail.text + mail.html)
        assert "\nBcc" not in mail.text + mail.subject


def test_a_link_seen_twice_is_one_line_and_no_feed_rewrites_another(project, web, news):
    web.routes["/echo"] = rss("Echo", [post(0, title="Rewritten", link="http://www.news.example/0/?utm_source=x")])
    project.configure(sources={"echo": feed(web, "/echo", category="rivals"), "news": feed(web, "/news")})
    news(post(0), post(1))
    project.run()
    web.routes["/echo"] = rss("Echo", [post(1, title="A day late"), post(2)])
    project.run(MONDAY + DAY)
    first, second = project.new_mail()
    assert ("Story 0." in first.text, "Rewritten" in first.text) == (True, False)
    assert ("Story 2." in second.text, "A day late" in second.text) == (True, False)
    assert project.column("SELECT title FROM items WHERE source = 'news' ORDER BY title") == ["Story 0.", "Story 1."]


def test_what_does_not_fit_is_counted_and_attached(project, web, news):
    web.routes["/rival"] = rss("Rival", [post("rival")])
    project.configure(sources={"news": feed(web, "/news"), "rival": feed(web, "/rival", category="rivals")})
    news(*(post(number, summary="很长的摘要" * 40) for number in range(600)))
    project.run()
    [mail] = project.new_mail()
    [attachment] = mail.message.iter_attachments()
    assert mail.data.index(b"Content-Disposition: attachment") < 90_000
    shown = mail.text.count("* Story") - 1
    assert shown > 30
    assert f"+{600 - shown} more in the attachment" in mail.text
    assert "Story rival." in mail.text
    assert "news ✓ (600)" in mail.html
    assert all(f"Story {number}." in attachment.get_content() for number in range(600))


def test_versions_are_numbered_in_sequence_and_an_edit_is_not_news(project, news):
    for day, text in enumerate("ABBA"):
        news(post(0, summary=text))
        project.run(MONDAY + day * DAY)
    versions = project.rows("SELECT number, content FROM item_versions ORDER BY id")
    assert [tuple(row.values()) for row in versions] == [(1, "A"), (2, "B"), (3, "A")]
    assert ["Story 0." in mail.text for mail in project.new_mail()] == [True, False, False, False]
    assert project.column("SELECT (SELECT count(*) FROM raw_rows) + (SELECT count(*) FROM normalized_rows)") == [0]


@pytest.mark.parametrize(("stage", "vital"), [("collect", True), ("version", True), ("enrich", False)])
def test_a_failed_stage_is_told_in_the_digest_and_loses_nothing(project, news, monkeypatch, stage, vital):
    with monkeypatch.context() as bug:
        module = "sources" if stage == "collect" else "assets"
        bug.setattr(f"frontier_assets.defs.{module}.{stage}", lambda *arguments: 1 / 0)
        assert project.run().failures
    assert not project.run(MONDAY + DAY).failures
    first, second = project.new_mail()
    assert "stage failed 1 time: ZeroDivisionError" in first.text
    assert ("blind to the pipeline" in first.subject) == vital
    assert "stage failed" not in second.text
    assert (first.text + second.text).count("Story 0.") == 1


def test_no_entry_can_poison_its_feed(any_store, web):
    any_store.environment["SMTP_PASSWORD"] = "discourse"
    entries = [
        {"id": "1", "title": "Half an emoji \ud83d", "url": "https://news.example/" + "x" * 5000},
        {"id": "2", "title": "Huge", "content_text": "很长的文章" * 200_000},
        {"id": "3", "title": "Ordinary"},
    ]
    web.routes["/news"] = json.dumps({"version": "https://jsonfeed.org/version/1.1", "title": "News", "items": entries})
    assert not any_store.configure(sources={"news": feed(web, "/news")}).run().failures
    too_large = "TURSO_DATABASE_URL" in any_store.environment
    assert any_store.column("SELECT count(*) FROM items WHERE url IS NULL") == [2 if too_large else 3]
    assert ("news ✗ too large" in any_store.new_mail()[0].text) == too_large
