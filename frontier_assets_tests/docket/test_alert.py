"""What the reader is sent, and how often."""

from dataclasses import replace
from datetime import timedelta

from frontier_assets.docket.alert import compose_alert
from frontier_assets.docket.content import Content
from frontier_assets.docket.detect.changes import Change, Verdict
from frontier_assets.docket.detect.findings import describe
from frontier_assets.docket.stage import budget, docket_section
from frontier_assets.store.database import once
from frontier_assets.store.run import reading, writing
from frontier_assets_tests.docket.events import SHALL
from frontier_assets_tests.docket.regulator import TODAY, draft, poll_at, word_file
from frontier_assets_tests.project import MONDAY


def due_changes(project):
    return project.column("SELECT ref FROM reports WHERE kind = 'change' AND message_id IS NULL")


def test_one_message_shows_every_change_of_a_poll(project, web, board):
    project.configure(sources={"gov": board.source(web.origin)})
    web.routes = board.routes()
    project.poll(poll_at(0))
    board.newest.rewrite(*SHALL)
    board.posts[1].uploads[0].answer = word_file(
        ["语音合成评估细则", "4.1 抽查比例不低于百分之五。", "4.2 整改期限为三十日。"]
    )
    board.posts.insert(0, draft(4, 0))
    web.routes = board.routes()
    project.poll(poll_at(1))

    [mail] = project.new_mail()
    assert mail.subject == "⚡ New consultation: 《内容审核安全规定》, and 2 more changes"
    assert f"{web.origin}/gov/art/4.html\nComments due 2026-11-14 (40 days left)" in mail.text
    assert "第二条\n  - 运营者宜每年" in mail.text
    assert "[宜] → [应当]" in mail.text
    assert "运营者<ins>应当</ins>每年" in mail.html
    assert "语音合成评估细则.docx · 4.1" in mail.html
    assert "art/2.html" not in mail.text
    assert project.column("SELECT tier FROM items ORDER BY id") == ["alert", "alert", "archive", "alert"]


def test_markup_in_a_title_stays_text(poll, board):
    poll()
    board.posts.insert(0, replace(draft(4, 0), title="关于征求《&lt;img src=x&gt;\nBcc: a@example.org》意见的函"))

    [mail] = poll()
    assert "<img" not in mail.html
    assert "img src=x" in mail.html
    assert mail.message["Bcc"] is None


def test_a_spent_budget_holds_back_only_changes_without_a_keyword(project, poll, board):
    project.configure(alerts={"per_week": 1}, keywords=["语音合成"])
    poll()
    for number in range(4, 8):
        board.posts.insert(0, draft(number, 0))
        assert len(poll()) == 1
    with reading(project.settings, poll_at(5)) as run:
        assert (budget(run).sent, budget(run).limit, budget(run).spent) == (4, 4, True)

    board.newest.rewrite(*SHALL)
    assert poll() == []
    board.posts[1].rewrite(*SHALL)
    board.posts[-2].rewrite(*SHALL)
    [mail] = poll()
    assert "语音合成" in mail.subject
    assert "the next digest has 1 more change" in mail.text
    with reading(project.settings, poll_at(7)) as run:
        changes = docket_section(run, due_changes(project)).changes
    assert (len(changes), sum(change.message_id is None for change in changes)) == (7, 2)

    board.posts[2].rewrite(*SHALL)
    assert len(poll(MONDAY + timedelta(days=29))) == 1


def test_open_consultations_come_soonest_first(project, poll, board):
    board.posts += [draft(4, 0, period=0), draft(5, 50)]
    poll()
    board.posts[1].take_down()
    poll()
    poll()
    with reading(project.settings, poll_at(3)) as run:
        assert [one.days_left for one in docket_section(run, []).open] == [0, 24, 36]
    project.configure(sources={"other": board.source("https://example.org")})
    with reading(project.settings, poll_at(3)) as run:
        assert docket_section(run, []).open == []


def test_the_digest_shows_a_changed_title_in_english(project, poll, board):
    poll()
    board.newest.rewrite(*SHALL)
    poll()
    with writing(project.settings, poll_at(2)) as run:
        run.db.apply([once("UPDATE items SET title_en = 'Draft on data exports' WHERE id = 1")])
        section = docket_section(run, due_changes(project))
    assert section.changes[0].title_en == section.open[-1].title_en == "Draft on data exports"


def test_one_link_in_two_sources_is_told_once_even_a_poll_apart(project, web, poll, board):
    source = board.source(web.origin)
    project.configure(sources={"first": source, "second": source, "slow": source | {"ttl": 7000}})
    poll()
    board.newest.rewrite(*SHALL)

    [mail] = poll()
    assert mail.text.count("art/0.html") == 1
    assert poll() == []
    assert sorted(project.column("SELECT source FROM docket_changes")) == ["first", "second", "slow"]
    assert len(due_changes(project)) == 1


def test_a_flood_is_shortened_and_attached_whole():
    old, new = (
        Content(
            title="通知",
            body="\n".join(f"第{at}条 {'运营者应当留存记录，' * 40}期限为{days}日。" for at in range(1, 30)),
        )
        for days in (30, 60)
    )
    finding = describe(Verdict.CHANGED, old, new)
    changes = [
        Change(
            id=at,
            item_id=at,
            version_id=at,
            source="gov",
            title="关于征求意见的函" * 5,
            url=f"https://example.org/{at}/",
            deadline=TODAY,
            finding=finding,
            fingerprint="",
            detected_at=MONDAY,
        )
        for at in range(300)
    ]
    message = compose_alert("alert-1", changes, today=TODAY, waiting=0, labels={}, english={})

    assert len(message.html.encode()) < 66_000
    assert "The attachment has all 300 changes" in message.html
    assert all(change.url in message.text for change in changes)
    assert all(change.url in message.attachments["all-changes.html"] for change in changes)
    assert all(len(passage.text) < 60 for passage in finding.passages)
