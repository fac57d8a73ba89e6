import re
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from frontier_assets.archive import review
from frontier_assets.ingest.classify import reclassify
from frontier_assets.model import ItemKind
from frontier_assets.store.run import reading, writing
from frontier_assets.text.markdown import escaped, linked
from frontier_assets.text.plain import one_line
from frontier_assets_tests.archive.shelf import SOURCES, entry, found, shelve
from frontier_assets_tests.docket.regulator import Regulator, poll_at, run_stages
from frontier_assets_tests.docket.simple_board import Board
from frontier_assets_tests.project import MONDAY
from frontier_assets_tests.readers.documents.files import RULE


def issues(project):
    return project.column("SELECT used_in_issue FROM items ORDER BY id")


def sections(project, now=MONDAY):
    with reading(project.settings, now) as run:
        parts = review.compose_review(run).split("\n## ")[1:]
    return dict(part.split("\n", 1) for part in parts)


def release(name):
    details = {"event": "model", "name": name, "ref": name, "hub": "Hugging Face", "org": "lab"}
    return entry(name, kind=ItemKind.RELEASE, url=f"https://hub.example/{name}", details=details)


def test_use_takes_ids_and_links_and_outlasts_reclassification_and_edits(any_store):
    paper = entry("paper", url="https://arxiv.org/abs/2610.00001")
    shelve(any_store, entry("a"), entry("b"), entry("c", url="https://news.example/c"), paper, entry("e"))
    links = ["http://news.example/c/?utm_source=mail#top", "https://arxiv.org/pdf/2610.00001v2.pdf"]
    assert "Marked 4 items as used in issue 12" in any_store.cli("use", "#1,2", *links, "--issue", 12).stdout
    shelve(any_store, entry("a", "edited"))
    moved = SOURCES | {"news": SOURCES["news"] | {"category": "rivals"}}
    with writing(any_store.configure(sources=moved).settings) as run:
        list(reclassify(run))
    assert issues(any_store) == [12, 12, 12, 12, None]
    assert "(was in issue 12)" in any_store.cli("use", 1, "--issue", 13).stdout
    assert "issue 12, issue 13" in any_store.cli("show", 1).stdout
    any_store.cli("use", 2, "--undo")
    assert issues(any_store) == [13, None, 12, 12, None]
    uses = any_store.rows("SELECT issue, number FROM uses JOIN item_versions ON id = version_id WHERE uses.item_id = 1")
    assert uses == [{"issue": 12, "number": 1}, {"issue": 13, "number": 2}]
    any_store.cli("use", 1, "--undo", "--issue", 13)
    assert issues(any_store)[0] == 12


@pytest.mark.parametrize("wrong", ["99", "9" * 30, "https://news.example/unknown", "算法"])
def test_one_wrong_item_marks_nothing(project, wrong):
    result = shelve(project, entry("a")).cli("use", 1, wrong, "--issue", 12)
    assert result.exit_code == 2 and wrong in result.stderr
    assert issues(project) == [None]


def test_the_review_cites_the_fortnight_without_what_was_used(any_store, monkeypatch):
    monkeypatch.setattr(review, "MOST_PAPERS", 2)
    any_store.configure(sources=SOURCES, arxiv={"keywords": ["LLM"], "roster": {"Lab": {"authors": ["Lab Team"]}}})
    shelve(any_store, entry("Used", url="https://news.example/used"), entry("Fresh", url="https://news.example/1"))
    shelve(any_store, entry("Old", published_at=MONDAY - timedelta(days=15)))
    shelve(any_store, entry("Used twin", url="https://news.example/used"), entry("Their take"), source="rivals")
    shelve(any_store, *(entry(title, kind=ItemKind.NOTICE) for title in ("算法备案公告", "食堂通知")), source="cac")
    shelve(any_store, *map(release, ["One-7B", "One-70B", "Two-7B", "Two-70B"]), entry("Lab post"), source="labs")
    own = entry("Own report", kind=ItemKind.PAPER, details={"authors": ["Lab Team"]})
    shelve(any_store, own, *(entry(f"LLM {n}", kind=ItemKind.PAPER) for n in range(5)), source="arxiv")
    any_store.cli("use", 1, "https://hub.example/Two-7B", "--issue", 1)

    regulation, _, labs, others, discourse, rivals = sections(any_store).values()
    assert "算法备案公告" in regulation and "食堂" not in regulation
    assert labs.count("#### [lab/One]") == 1 and "Two" not in labs and "#### Lab post" in labs
    assert "### Lab\n\n#### Own report" in labs
    assert others.count("- LLM") == 2 and "3 more papers" in others
    assert discourse.strip() == "- [Fresh](https://news.example/1) (news, 2026-10-05, #2)"
    assert rivals.strip() == "- Their take (rivals, 2026-10-05, #5)"


def test_the_review_has_docket_changes_and_deadlines(project, web):
    board = Regulator("office")
    project.configure(sources={"office": board.source(web.origin)})
    for step in range(2):
        web.routes = board.routes()
        run_stages(project, poll_at(step))
        board.newest.rewrite("宜每年", "应当每年")
        board.newest.lines.append("第四条 宜每年报告。")
    changes, deadlines, *_ = sections(project).values()
    assert board.newest.title in changes and "**Text changed**" in changes
    assert deadlines.count("- **2026-") == 3
    assert found(project, "抽查比例")  # words that only an attachment holds
    project.cli("export", "changes", "changes.csv", "--source", "office")
    assert board.newest.title in (project.folder / "changes.csv").read_text("utf-8")

    project.cli("use", f"{web.origin}/office/{board.newest.path}", "--issue", 1)
    later = sections(project)
    assert board.newest.title not in later["Regulation"] and "Updates to earlier issues" not in later
    assert "used in issue 1" in later["Deadlines"]

    board.newest.rewrite("应当每年", "应当每月")
    web.routes = board.routes()
    run_stages(project, poll_at(2))
    (heading, update), *_ = sections(project).items()
    assert heading == "Updates to earlier issues" and ": update to issue 1\n" in update
    assert "应当每月" in update and "**comments until 2026-" in update and update.count("**Text changed**") == 1
    project.cli("use", f"{web.origin}/office/{board.newest.path}", "--issue", 2)
    assert "Updates to earlier issues" not in sections(project)


def test_a_used_standing_page_that_changes_leads_the_review(project, web):
    board = Board(web, project)
    url = board.publish(1, "关于已备案服务的公告", ["现将已备案的服务予以公告，共有三十款。"], "2024-04-02")
    project.configure(sources={"page": {"kind": "notices", "pages": [{"url": url, "docket": True}]}})
    run_stages(project, poll_at(0))
    project.cli("use", url, "--issue", 7)
    board.publish(1, "关于已备案服务的公告", ["现将已备案的服务予以公告，共有四十款。"], "2024-04-02")
    run_stages(project, poll_at(1))
    (heading, update), *_ = sections(project).items()
    assert heading == "Updates to earlier issues" and "update to issue 7" in update and "四十款" in update


def test_a_rules_story_has_what_it_takes_to_write_about_it(project, web):
    board, name = Board(web, project), "未成年人陪伴服务管理办法"
    articles = ["第一条 为了规范陪伴服务，制定本办法。", "第二条 在境内提供陪伴服务的，适用本办法。"]
    articles += ["第三条 提供者不得利用算法诱导沉迷。", "第四条 违反本办法第三条的，处十万元以下罚款。"]
    order = ["国家互联网信息办公室令", "第99号", f"《{name}》已经审议通过，现予公布，自2026年12月1日起施行。"]
    url = board.publish(1, name, [*order, *articles, "第五条 本办法自2026年12月1日起施行。"], "2026-10-05")
    board.publish(2, f"《{name}》答记者问", ["问：算法有什么要求？", "答：不得诱导沉迷，并接受监督。"], "2026-10-05")
    project.poll()
    project.configure(sources=project.config["sources"] | {"rivals": SOURCES["rivals"]})
    posts = {"By link": f"See [this]({url}?utm_source=x).", "By name": f"On 《{name}》."}
    posts |= {"In English": "New rules protect minors.", "Not it": "Minors like games. New rules bind chips."}
    shelve(project, *(entry(*post) for post in posts.items()), source="rivals")

    story = sections(project)["Regulation"]
    assert story.count("### ") == 1 and f"- Also: [《{name}》答记者问]" in story
    assert f"- Cite: 国家互联网信息办公室, 《{name}》, 国家互联网信息办公室令第99号, 2026-10-05, <{url}>" in story
    for words in ("effective 2026-12-01", "Scope, 第二条", "第三条: “提供者不得利用算法诱导沉迷。”", "Penalty, 第四条"):
        assert words in story
    assert re.findall(r"A rival (.*)\*\*: (.*) \(", story) == [
        ("links to it", "By link"),
        ("names it", "By name"),
        ("seems to cover it", "In English"),
    ]


@pytest.mark.parametrize(
    ("text", "covers"),
    [
        ("Qwen 9 is out.", True),
        ("阿里发布通义千问9。", True),
        ("See https://arxiv.org/pdf/2610.00001v2", True),
        ("See https://huggingface.co/papers/2610.00001#community", True),
        ("See https://arxiv.org/abs/2610.00002", False),
        ("Qwen8 and Qwen90 are out.", False),
    ],
)
def test_a_labs_story_has_its_abstract_and_its_coverage(project, text, covers):
    project.configure(sources=SOURCES, arxiv={"roster": {"Lab": {"authors": ["Lab Team"]}}})
    details, url = {"authors": ["Lab Team"], "arxiv_id": "2610.00001"}, "https://arxiv.org/abs/2610.00001"
    paper = entry("Qwen9 Technical Report", "We built it.", kind=ItemKind.PAPER, url=url, details=details)
    shelve(shelve(project, paper, source="arxiv"), entry("Their take", text), source="rivals")
    story = sections(project)["Labs"]
    assert "> We built it." in story and "Lab Team, “Qwen9 Technical Report”, arXiv:2610.00001, 2026-10-05" in story
    assert ("Their take" in story) == covers


def test_a_labs_paper_gives_its_team_size_once(project):
    project.configure(sources=SOURCES, arxiv={"roster": {"Lab": {"aliases": ["Polar"]}}})

    def paper(title, abstract, team):
        return entry(title, abstract, kind=ItemKind.PAPER, details={"authors": [f"A Name{n}" for n in range(team)]})

    papers = paper("Polar9 Technical Report", "We built it.", 9), paper("Seeing far", "We present Polar-Eye.", 40)
    stories = sections(shelve(project, *papers, source="arxiv"))["Labs"]
    assert "introduces Polar9 · 9 authors" in stories and stories.count("40 authors") == 1


def test_a_final_rule_is_cited_with_its_draft(project, web):
    board = Board(web, project)
    draft = board.publish(1, "关于《示范模型服务管理办法（征求意见稿）》公开征求意见的通知", RULE, "2026-08-01")
    board.publish(2, "示范模型服务管理办法", [line.replace("30日", "15日") for line in RULE], "2026-10-05")
    project.poll()
    finals = sections(project)["Regulation"]
    assert "[示范模型服务管理办法]" in finals and f"[Draft]({draft})" in finals and "1 changed" in finals
    assert "30日" in finals.partition("- Was: ")[2] and "15日" in finals.partition("- Now: ")[2]


def test_the_review_is_a_file_that_spares_the_analysts_edits(project):
    printed = shelve(project).cli("review").stdout
    project.cli("review")
    [saved] = (project.data / "reviews").iterdir()
    assert printed.startswith("# The fortnight in review") and saved.read_text("utf-8").startswith(printed)
    saved.write_text(edited := saved.read_text("utf-8").replace("Nothing new.", "My notes."), "utf-8")
    assert f"{saved.stem}-2.md" in project.cli("review").stderr
    assert saved.read_text("utf-8") == edited
    assert project.cli("review", "-o", "mine.md").stdout == ""
    written, _, seal = (project.folder / "mine.md").read_text("utf-8").rpartition("\n<!--")
    assert (written, seal.count("\n")) == (printed, 1)
    (project.folder / "mine.md").write_text("My own words")
    assert project.cli("review", "-o", "mine.md").exit_code == 2
    assert (project.folder / "mine.md").read_text() == "My own words"
    assert project.rows("SELECT * FROM outbox") == []


@given(st.lists(st.sampled_from([*"\\`*_[]()<>!#-+=~|&;.1a字 \n", "&amp;", "<b>", "1. ", "](x)"])).map("".join))
def test_source_text_stays_text_in_markdown(text):
    def read(markdown):
        tokens = MarkdownIt().enable("strikethrough").parse(f"- {markdown} end")
        [line] = [token.children for token in tokens if token.type == "inline"]
        return [token.type for token in line if token.type != "text"], "".join(token.content for token in line)

    assert read(escaped(text)) == ([], f"{one_line(text)} end".strip())
    assert read(linked(text, "https://a.example/(b c)<d>")) == (["link_open", "link_close"], f"{one_line(text)} end")
