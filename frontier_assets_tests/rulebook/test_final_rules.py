from datetime import timedelta

import pytest

from frontier_assets_tests.docket.simple_board import Board
from frontier_assets_tests.project import MONDAY
from frontier_assets_tests.readers.documents.files import RULE, docx

DRAFT = "关于《示范模型服务管理办法（征求意见稿）》公开征求意见的通知"
NOTICE = "现向社会公开征求意见，意见反馈截止时间为2026年9月1日。"
EXPLANATION = ["关于《示范模型服务管理办法（征求意见稿）》的说明", "一、起草背景", "产业发展很快。"]
FINAL = [*(line.replace("30日", "15日") for line in RULE), "第七条 外商投资的，还须符合准入清单。"]
UNRELATED = [
    f"第{n}条 {text}" for n, text in zip("一二三", ["档案按年归集。", "库房保持干燥。", "借阅须经登记。"], strict=True)
]
TUESDAY = MONDAY + timedelta(days=1)


def links(project):
    return project.rows(
        "SELECT draft.title AS draft, final.title AS final, final_rules.summary FROM final_rules "
        "JOIN items AS draft ON draft.id = draft_id JOIN items AS final ON final.id = final_id"
    )


@pytest.mark.parametrize("attached", [False, True])
def test_the_digest_says_once_what_changed_since_the_draft(project, web, attached):
    board = Board(web, project)
    if attached:
        board.publish(
            1, DRAFT, [NOTICE], "2026-08-01", {"征求意见稿.docx": docx(*RULE), "说明.docx": docx(*EXPLANATION)}
        )
    else:
        board.publish(1, DRAFT, [NOTICE, *RULE, *EXPLANATION], "2026-08-01")
    project.poll()
    board.publish(2, "示范模型服务管理暂行办法", ["本办法已经审议通过，现予公布。", *FINAL], "2026-10-05")
    project.run(TUESDAY)
    summary = "Against the draft: 1 changed, 1 added. Added: 第七条. Changed: 第四条."
    assert links(project) == [{"draft": DRAFT, "final": "示范模型服务管理暂行办法", "summary": summary}]
    [digest] = project.new_mail()
    assert summary in " ".join(digest.text.split())
    project.run(TUESDAY + timedelta(days=1))
    assert "Against the draft" not in project.new_mail()[0].text


def test_commentary_namesakes_and_the_old_rule_are_not_the_final(project, web):
    board = Board(web, project)
    board.publish(1, "示范模型服务管理办法", RULE, "2026-02-01")
    board.publish(2, DRAFT, [NOTICE, *RULE], "2026-08-01")
    board.publish(3, "专家解读｜《示范模型服务管理办法》", FINAL, "2026-10-04")
    board.publish(
        4,
        "三部门联合公布《示范模型服务管理办法》",
        ["近日，三部门联合公布了这部办法，旨在促进产业发展。"],
        "2026-10-04",
    )
    board.publish(5, "示范模型档案管理办法", UNRELATED, "2026-10-04")
    board.publish(6, "示范模具服务管理办法", [*RULE[1:4], *UNRELATED], "2026-10-04")
    project.poll()
    assert project.column("SELECT count(*) FROM rule_notices") == [9]
    assert links(project) == []


def test_a_final_is_linked_to_the_latest_draft_even_if_that_cannot_be_read(project, web):
    board, again = Board(web, project), DRAFT.replace("公开", "再次公开")
    board.publish(1, DRAFT, [NOTICE, *RULE], "2026-03-01")
    board.publish(2, again, [NOTICE], "2026-08-01", {"草案.doc": b"\xd0\xcf\x11\xe0 old Word"})
    board.publish(
        3,
        "关于印发《示范模型服务管理办法》的通知",
        ["现印发给你们，请遵照执行。"],
        "2026-10-04",
        {"办法.docx": docx(*FINAL)},
    )
    project.poll()
    [link] = links(project)
    assert (link["draft"], "draft could not be read" in link["summary"]) == (again, True)


@pytest.mark.parametrize(
    ("draft", "final"),
    [
        ("中华人民共和国示范法（草案）", "中华人民共和国示范法"),
        ("规范和促进示范服务规定", "促进和规范示范服务办法"),
    ],
)
def test_a_name_may_be_short_or_reordered(project, web, draft, final):
    board = Board(web, project)
    board.publish(1, f"关于《{draft}》公开征求意见的通知", [NOTICE, *RULE], "2026-08-01")
    board.publish(2, final, FINAL, "2026-10-04")
    project.poll()
    assert [link["final"] for link in links(project)] == [final]


def test_diff_counts_what_the_rulebook_counts_even_after_the_draft_is_corrected(project, web):
    def counts(*options):
        shown = project.cli("rules", "示范模型").stdout
        [command] = (line.split()[1:] for line in shown.splitlines() if line.startswith("frontier diff"))
        return shown.split("Against the draft: ")[1].split(".")[0], project.cli(*command, *options).stdout

    board, name = Board(web, project), "示范模型服务管理办法"
    board.publish(1, DRAFT, [NOTICE], "2026-08-01", {"征求意见稿.docx": docx(*RULE), "说明.docx": docx(*EXPLANATION)})
    project.poll()
    board.publish(2, name, ["本办法已经审议通过，现予公布。", *FINAL], "2026-10-05")
    project.run(TUESDAY)
    summary, shown = counts()
    assert summary == "1 changed, 1 added" and shown.endswith(f"\n{summary}.\n") and "provisions only" in shown
    assert "产业发展很快" not in shown and "产业发展很快" in counts("--whole")[1]
    assert "Against the draft" in project.new_mail()[0].text

    board.publish(1, DRAFT, [NOTICE, *RULE, FINAL[-1]], "2026-08-01")
    project.run(TUESDAY + timedelta(days=1))
    summary, shown = counts()
    assert summary == "1 changed" and shown.endswith(f"\n{summary}.\n")
    assert {"Against the draft" in mail.text for mail in project.new_mail()} == {False}
