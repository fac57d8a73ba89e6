from frontier_assets.delivery.blocks import BRIEF, Block, ItemLine
from frontier_assets.demo.feeds import Post, rss
from frontier_assets.digest import stage
from frontier_assets.digest.compose import Section
from frontier_assets_tests.project import MONDAY


def test_a_new_section_reaches_the_subject_both_bodies_and_the_size_limit(project, web, monkeypatch):
    def filings(run, due):
        yield Block(BRIEF, [ItemLine.of(item, "a batch") for item in due.items] * 2000, "New batches")

    monkeypatch.setattr(stage, "SECTIONS", (Section("Filings", "{} filings".format, [filings]), *stage.SECTIONS))
    web.routes["/news"] = rss("News", [Post("The ninth batch", "https://news.example/9", MONDAY)])
    project.configure(sources={"news": {"kind": "feed", "url": f"{web.origin}/news"}}).run()
    [mail] = project.new_mail()
    [attachment] = mail.message.iter_attachments()
    assert mail.subject.endswith(": 2000 filings")  # and no discourse: an item is listed once
    left_out = 2000 - mail.text.count("The ninth batch")
    for body in (mail.text, mail.html):
        assert all(words in body for words in ("Filings", "New batches", f"+{left_out} more in the attachment"))
    assert attachment.get_content().count("a batch") == 2000
