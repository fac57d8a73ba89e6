"""What the reader finds in the mail: why a notice matters, the first screen, and where each count leads."""

from datetime import UTC, datetime, timedelta
from functools import partial

import pytest
from selectolax.lexbor import LexborHTMLParser

from frontier_assets.delivery.stage import deliver
from frontier_assets.digest.stage import next_digest, queue_digest
from frontier_assets.model import ItemKind, Novelty
from frontier_assets.store.run import reading, writing
from frontier_assets.tiers.abstracts import gist
from frontier_assets_tests.archive import shelf
from frontier_assets_tests.archive.shelf import SOURCES, shelve
from frontier_assets_tests.docket.simple_board import Board
from frontier_assets_tests.project import MONDAY

DAY = timedelta(days=1)
entry = partial(shelf.entry, novelty=Novelty.ALWAYS)
ARXIV = {"keywords": ["LLM"], "top": 3, "roster": {"Lab": {"authors": ["Lab Team"], "aliases": ["Lantern"]}}}
ABSTRACT = "Models are large. " * 60 + "We present Lantern-4, an LLM. " + "It has parts. " * 9 + "It achieves 91%."


def digest(project, now=MONDAY):
    with writing(project.settings, now) as run:
        queue_digest(run, early=True)
        deliver(run)
    return project.new_mail()[-1]


def consultation(board, number, name, article, deadline="2026年10月25日"):
    lines = [
        f"现公开征求意见。意见反馈截止时间为{deadline}。",
        "第一条 为了规范有关活动，制定本办法。",
        f"第二条 {article}",
    ]
    return board.publish(number, f"关于《{name}（征求意见稿）》公开征求意见的通知", lines, "2026-10-05")


@pytest.fixture
def papers(project):
    def arrive(now=MONDAY):
        own = entry("Own report", ABSTRACT, kind=ItemKind.PAPER, details={"authors": ["Lab Team"]})
        users = [entry(f"Use {n}.", "We tune Lantern-2.", kind=ItemKind.PAPER) for n in range(4)]
        others = [entry(f"LLM study {n}.", "An LLM in China." * (n < 2), kind=ItemKind.PAPER) for n in range(7)]
        return shelve(project.configure(sources=SOURCES, arxiv=ARXIV), own, *users, *others, source="arxiv", now=now)

    return arrive


def test_the_change_that_matters_leads_and_is_explained(project, web):
    board = Board(web, project.configure(keywords=["人工智能"]))
    project.run(MONDAY - DAY)
    project.new_mail()
    consultation(board, 1, "档案装订办法", "档案应当按年装订。")
    consultation(board, 2, "儿童上网规定", "提供人工智能服务的，应当设置儿童模式。")
    consultation(board, 3, "食堂管理办法", "食堂应当按时开放。")
    project.run()
    alert, daily = project.new_mail()
    assert alert.subject == "⚡ New consultation: 《儿童上网规定》, and 2 more changes"
    assert "New consultation: 《儿童上网规定》 · ⚡ 3 docket changes" in daily.subject
    for mail in (alert, daily):
        assert "> 第二条 提供人工智能服务的，应当设置儿童模式。" in mail.text
        assert "<b>第二条</b> 提供人工智能服务的" in mail.html

    consultation(board, 2, "儿童上网规定", "提供人工智能服务的，应当设置儿童模式。", "2026年11月25日")
    project.poll(MONDAY + DAY)
    [moved] = project.new_mail()
    assert "应当设置儿童模式" in moved.text  # nothing else in it says why it matters
    deleted = LexborHTMLParser(moved.html).css("del")
    assert deleted and all("text-decoration:none" in node.attributes["style"] for node in deleted)


@pytest.mark.parametrize(
    ("days_left", "told"), [((20, 19, 8, 7, 6, 2, 1, 0), [20, 7, 1]), ((20, 9, 5, 4, 0), [20, 5, 0])]
)
def test_a_deadline_is_told_when_new_at_a_week_and_at_a_day_even_after_missed_digests(project, web, days_left, told):
    board = Board(web, project.configure(keywords=["人工智能"]))
    wanted = consultation(board, 1, "人工智能办法", "提供者应当备案。")
    other = consultation(board, 2, "食堂管理办法", "食堂应当按时开放。")
    project.poll()
    mails = {left: digest(project, MONDAY + (20 - left) * DAY) for left in days_left}
    assert [left for left, mail in mails.items() if wanted in mail.text] == told
    for mail in mails.values():
        assert "1 open for comment with a keyword (the next closes on 25 Oct), 1 other." in mail.text
        assert other not in mail.text and other in next(mail.message.iter_attachments()).get_content()


def test_every_count_is_true_and_leads_to_its_list(papers):
    project = papers()
    mail = digest(project)
    assert "4 more papers only use a lab's model: Lab 4. The attachment lists them." in mail.text
    assert "5 other papers ranked lower. The attachment lists them." in mail.text
    assert (mail.html.count("LLM study"), mail.html.count("Use ")) == (2, 0)
    assert "Lab: Own report · 3 research" in mail.subject
    assert "Research: 1 lab paper, 2 other papers" in mail.text
    page = LexborHTMLParser(mail.html)
    targets = [link.attributes["href"] for link in page.css(".today a")]
    assert len(targets) == 6 and all(page.css(f'a[name="{target[1:]}"]') for target in targets)

    [attachment] = mail.message.iter_attachments()
    for whole in (attachment.get_content(), (project.data / "digests" / "2026-10-05.html").read_text("utf-8")):
        assert (whole.count("LLM study"), whole.count("Use ")) == (7, 4)
        assert "attachment" not in whole and ABSTRACT in whole


def test_the_browser_copy_of_a_long_digest_is_whole(project):
    shelve(project, *(entry(f"Story {n}.", "很长的摘要" * 40) for n in range(450)))
    assert "more in the attachment" in digest(project).html
    whole = (project.data / "digests" / "2026-10-05.html").read_text("utf-8")
    assert "attachment" not in whole and all(f"Story {n}." in whole for n in range(450))


def test_a_shortened_abstract_keeps_what_was_made_and_found():
    assert gist(ABSTRACT, 60) == "… We present Lantern-4, an LLM. … It achieves 91%."
    assert gist("Short. And whole.", 60) == "Short. And whole."
    assert gist("word " * 50, 20) == "word word word word …"


def test_a_rival_that_only_repeats_a_link_still_appears(project):
    shelve(project, entry("Scoop", url="https://news.example/1"))
    shelve(project, entry("Echo", url="https://news.example/1"), source="rivals")
    assert "Only links that you have already been shown: rivals." in digest(project).text


def test_a_dry_run_compares_with_the_digest_that_was_mailed(papers):
    now = datetime.now(UTC) - DAY
    project = papers(now)
    digest(project, now)
    assert "   3 → 3\n" in project.cli("reclassify", "--dry-run").stdout
    project.configure(arxiv=ARXIV | {"top": 8})
    assert "   3 → 8\n" in project.cli("reclassify", "--dry-run").stdout


def test_the_capture_link_works_on_a_phone(project):
    def links(**source):
        with reading(shelve(project.configure(sources={"c": {"kind": "capture", **source}})).settings) as run:
            found = LexborHTMLParser(next_digest(run).html).css("p a[href]")
        return [link.attributes["href"] for link in found]

    assert links() == []
    assert links(edit_url="https://notes.example/capture") == ["https://notes.example/capture"]
    project.environment |= {"GITHUB_SERVER_URL": "https://git.example", "GITHUB_REPOSITORY": "me/letter"}
    project.environment |= {"GITHUB_REF_NAME": "main", "GITHUB_WORKSPACE": str(project.folder)}
    assert links() == ["https://git.example/me/letter/edit/main/capture.md"]
