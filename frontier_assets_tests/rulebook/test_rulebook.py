import csv
import json
from datetime import date, timedelta

import pytest
import vobject

from frontier_assets.ingest import recognise
from frontier_assets.readers.documents.unreadable import OCR_MARK
from frontier_assets.rulebook import stage
from frontier_assets.rulebook.lookup import find_rules
from frontier_assets.store.run import reading, writing
from frontier_assets_tests.delivery.providers import smtp_server
from frontier_assets_tests.docket.paged_board import PagedBoard
from frontier_assets_tests.docket.simple_board import Board
from frontier_assets_tests.project import MONDAY
from frontier_assets_tests.readers.documents.files import RULE, docx

NAME = "示范模型服务管理办法"
DRAFT = f"关于《{NAME}（征求意见稿）》公开征求意见的通知"
FINAL = [*(line.replace("30日", "15日") for line in RULE if "施行" not in line), "第九条 本办法自2026年11月1日起施行。"]
ORDER = ["示范管理局令", "第3号", f"《{NAME}》已经局务会议审议通过，现予公布，自2026年11月1日起施行。"]


def until(day):
    return f"现向社会公开征求意见，意见反馈截止时间为{day.year}年{day.month}月{day.day}日。"


def on(days):
    return MONDAY + timedelta(days=days)


def statuses(project, now):
    with reading(project.settings, now) as run:
        return [rule.status for rule in find_rules(run)]


def events(data):
    return vobject.readOne(data if isinstance(data, str) else data.decode()).contents.get("vevent", [])


def attached(mail):
    [part] = (part for part in mail.message.walk() if part.get_content_type() == "text/calendar")
    return events(part.get_content())


@pytest.fixture
def board(project, web):
    project.configure(keywords=["模型"])
    return Board(web, project)


def test_a_rule_keeps_its_id_from_draft_to_repeal_and_its_status_follows_the_day(any_store, web):
    project, board = any_store, Board(web, any_store)
    board.publish(1, DRAFT, [until(date(2026, 10, 6)), *RULE], "2026-09-06")
    project.poll()
    assert [statuses(project, on(days)) for days in (1, 2)] == [["open"], ["closed"]]
    board.publish(2, NAME, [*ORDER, *FINAL], "2026-10-08")
    project.poll(on(3))
    assert [statuses(project, on(days)) for days in (26, 27)] == [["adopted"], ["in_force"]]
    repeal = [f"现决定废止《{NAME}》（示范管理局令第3号）。", "本决定自2027年1月1日起施行。"]
    board.publish(3, "示范管理局关于废止部分规章的决定", repeal, "2026-12-01")
    project.poll(on(58))
    assert [statuses(project, on(days)) for days in (60, 90)] == [["in_force"], ["repealed"]]
    assert project.rows("SELECT id, number FROM rules") == [{"id": 1, "number": "示范管理局令第3号"}]
    assert project.column("SELECT kind FROM rule_events ORDER BY day") == ["draft", "final", "repeal"]


def test_a_draft_stored_after_its_final_is_linked_and_not_told(project, board):
    board.publish(2, NAME, [*ORDER, *FINAL], "2026-10-05")
    project.run()
    board.publish(1, DRAFT.replace("服务", "生成服务"), [until(date(2025, 4, 1)), *RULE], "2025-03-01")
    project.run(on(1))
    [rule] = project.rows("SELECT id, name, earlier_names, deadline FROM rules")
    assert list(rule.values()) == [1, NAME, '["示范模型生成服务管理办法"]', "2025-04-01"]
    assert project.column("SELECT compared FROM final_rules") == [1]
    assert not any("Against the draft" in mail.text for mail in project.new_mail())


def test_a_rebuild_changes_nothing_and_tells_nothing(project, board, monkeypatch):
    board.publish(1, DRAFT, [until(date(2026, 9, 1)), *RULE], "2026-08-01")
    board.publish(2, NAME, [*ORDER, *FINAL], "2026-10-05")
    project.run()
    tables = ("rule_records", "rule_events", "final_rules", "reports")
    before = [project.rows(f"SELECT * FROM {table}") for table in tables]
    with writing(project.settings, MONDAY) as run:
        assert [stage.update_rulebook(run), stage.update_rulebook(run, rebuild=True)] == [0, 5]
        monkeypatch.setattr(stage, "reader_hash", lambda: "a better reader")
        assert [stage.update_rulebook(run), stage.update_rulebook(run)] == [5, 0]
    assert [project.rows(f"SELECT * FROM {table}") for table in tables] == before


def test_the_commands_show_the_rule(project, board):
    draft = board.publish(1, DRAFT, [until(date(2026, 9, 1)), *RULE], "2026-08-01")
    final = board.publish(
        2,
        f"关于印发《{NAME}》的通知",
        ["示范发〔2026〕2号", "现印发给你们，请遵照执行。"],
        "2026-10-05",
        {"办法.docx": docx(*FINAL)},
    )
    board.publish(3, f"《{NAME}》答记者问", ["问：为什么制定这部办法？答：为了规范服务。"], "2026-10-05")
    project.poll()
    project.cli("use", draft, "--issue", 7)
    project.cli("use", draft, final, "--issue", 9)
    shown = project.cli("rules", "示范模型").stdout
    assert all(part in shown for part in (draft, final, "Q&A", "issues 7, 9", "示范发〔2026〕2号", "Against the draft"))
    [command] = (line.split() for line in shown.splitlines() if line.startswith("frontier diff"))
    assert "第四条" in project.cli(*command[1:]).stdout
    assert NAME in project.cli("rules").stdout and "No rule matches" in project.cli("rules", "--status", "open").stdout
    [rule] = json.loads(project.cli("rules", "--json").stdout)
    assert [event["kind"] for event in rule["events"]] == ["draft", "final", "related"]
    assert f"{NAME}: {rule['status'].replace('_', ' ')}" in project.cli("show", draft).stdout
    assert rule["status"] in project.cli("sql", "SELECT status FROM rules").stdout
    for dataset, count in (("rules", 1), ("rule_events", 3)):
        project.cli("export", dataset, project.folder / "out.jsonl", "--source", "office")
        assert len((project.folder / "out.jsonl").read_text("utf-8").splitlines()) == count


def test_the_digest_says_once_that_a_rule_with_a_keyword_is_about_to_take_effect(project, board):
    board.publish(1, NAME, [*ORDER, *FINAL], "2026-08-05")
    board.publish(
        2,
        "库房管理规定",
        ["第一条 档案按年归集。", "第二条 库房保持干燥。", "第三条 本规定自2026年11月1日起施行。"],
        "2026-08-05",
    )
    told = []
    for days in (12, 13, 14):
        project.run(on(days))
        [digest] = project.new_mail()
        told.append(digest.text.count("2026-11-01, in"))
    assert told == [0, 1, 0]


@pytest.mark.parametrize("by_another_notice", [False, True])
def test_an_extended_deadline_updates_its_event(project, board, by_another_notice):
    project.poll()
    board.publish(1, DRAFT, [until(date(2026, 10, 20)), *RULE], "2026-10-05")
    project.poll(on(1))
    [first] = attached(project.new_mail()[0])
    if by_another_notice:
        title = f"关于延长《{NAME}（征求意见稿）》征求意见期限的通知"
        board.publish(2, title, ["经研究，意见反馈截止时间延长至2026年11月5日。"], "2026-10-07")
    else:
        board.publish(1, DRAFT, [until(date(2026, 11, 5)), *RULE], "2026-10-05")
    project.poll(on(2))
    [second] = attached(project.new_mail()[0])
    [kept] = events((project.data / "calendar.ics").read_bytes())
    [printed] = events(project.cli("calendar").stdout_bytes)
    assert first.dtstart.value == date(2026, 10, 20) and project.column("SELECT deadline FROM rules") == ["2026-11-05"]
    for later in (second, kept, printed):
        assert (later.uid.value, later.dtstart.value) == (first.uid.value, date(2026, 11, 5))
        assert int(later.sequence.value) > int(first.sequence.value) and NAME in later.summary.value


def test_a_draft_that_is_taken_down_is_withdrawn_and_its_event_cancelled(project, board, web):
    board.publish(1, DRAFT, [until(date(2026, 10, 20)), *RULE], "2026-10-05")
    project.poll()
    del web.routes["/notice/1.html"], board.rows[1]
    board.publish(2, "关于机关档案开放时间的通告", ["档案室每周三上午开放，请提前预约。"], "2026-10-06")
    for days in (1, 2, 3):
        project.poll(on(days))
    assert statuses(project, on(3)) == ["withdrawn"]
    assert [event.status.value for event in events((project.data / "calendar.ics").read_bytes())] == ["CANCELLED"]


def test_the_calendar_follows_the_keywords_and_spares_other_files(project, board):
    board.publish(
        1,
        "库房管理规定",
        ["第一条 档案按年归集。", "第二条 库房保持干燥。", "第三条 本规定自2026年11月1日起施行。"],
        "2026-08-05",
    )
    project.poll()
    assert events((project.data / "calendar.ics").read_bytes()) == []
    project.configure(keywords=["库房"]).poll()
    assert [one.summary.value for one in events((project.data / "calendar.ics").read_bytes())] == [
        "Takes effect: 库房管理规定"
    ]
    assert "1 event" in project.cli("calendar", "-o", project.folder / "mine.ics").stdout
    assert project.cli("calendar", "-o", project.path).exit_code == 2


def test_standards_are_found_as_an_analyst_asks_for_them(project, board):
    asks = "关于国家标准《信息安全技术 {}》征求意见稿征求意见的通知"
    board.publish(1, asks.format("示范模型安全指南"), [until(date(2025, 7, 1))], "2025-05-01")
    board.publish(2, asks.format("生成式人工智能人工标注安全规范"), [until(date(2025, 7, 1))], "2025-05-01")
    board.publish(3, NAME, [*ORDER, *FINAL], "2026-08-05")
    board.publish(5, "关于征求《政务应用管理要求》强制性国家标准意见的通知", [until(date(2026, 11, 1))], "2026-09-01")
    project.poll()
    approved = (
        "GB/T 90001-2026《网络安全技术 示范模型安全要求》",
        "GB/T 90002-2026《网络安全技术 生成式人工智能数据标注安全规范》",
    )
    board.publish(4, "2项国家标准获批发布", [f"{'、'.join(approved)}将于2026年11月1日起实施。"], "2026-10-06")
    project.poll(on(1))
    with reading(project.settings, on(1)) as run:
        queries = ("standards", "标准 示范", "generative standard", "office", "示范服务办法", "库房")
        assert [len(find_rules(run, query)) for query in queries] == [4, 1, 2, 5, 1, 0]
    assert "Also called 信息安全技术 示范模型安全指南" in project.cli("rules", "90001").stdout
    assert "may have become" in (shown := project.cli("rules", "人工标注").stdout) and "GB/T 90002-2026" in shown


def test_a_deadline_that_only_ocr_found_is_the_rules(project, board):
    board.publish(1, DRAFT, ["征求意见的期限和方式见附件，请各有关单位研究后反馈。"], "2026-10-05")
    project.poll()
    [version] = project.column("SELECT version_id FROM items WHERE title = ?", DRAFT)
    with writing(project.settings, MONDAY) as run:
        recognise._finish(run, version, until(date(2026, 10, 20)))
    assert [statuses(project, on(days)) for days in (15, 16)] == [["open"], ["closed"]]
    assert f"2026-10-20 {OCR_MARK}" in project.cli("rules", NAME).stdout
    assert [one.dtstart.value for one in events((project.data / "calendar.ics").read_bytes())] == [date(2026, 10, 20)]


def test_reclassify_rewrites_the_calendar(project, board):
    board.publish(1, NAME, [*ORDER, "第一条 库房保持干燥。", *FINAL[1:]], "2026-08-05")
    project.configure(keywords=["芯片"]).poll()
    assert events((project.data / "calendar.ics").read_bytes()) == []
    project.configure(keywords=["库房"]).cli("reclassify")
    assert len(events((project.data / "calendar.ics").read_bytes())) == 1


def test_an_alert_carries_its_event_through_smtp(project, board):
    with smtp_server() as provider:
        provider.serve(project).poll()
        board.publish(1, DRAFT, [until(date(2026, 10, 20)), *RULE], "2026-10-05")
        project.poll(on(1))
    [event] = attached(provider.arrived[-1])
    assert (event.dtstart.value, NAME in event.summary.value) == (date(2026, 10, 20), True)


def test_real_drafts_and_finals_on_a_paged_board(project, web, samples):
    with (samples / "pairs/pairs.tsv").open(encoding="utf-8") as file:
        pairs = [row for row in csv.DictReader(file, delimiter="\t") if row["draft_articles"]]
    notices = []
    for pair in pairs:
        draft, final = (
            (samples / "pairs" / pair["dir"] / f"{side}.txt").read_text("utf-8") for side in ("draft", "final")
        )
        name, day = pair["final_title"], pair["final_published"] or pair["final_signed"]
        title = f"关于《{pair['draft_title_if_different'] or name}（征求意见稿）》公开征求意见的通知"
        notices += [
            (pair["draft_published"], title, f"{until(date.fromisoformat(pair['deadline']))}\n{draft}"),
            (day, f"关于印发《{name}》的通知" if "〔" in pair["number"] else name, f"{pair['number']}\n{final}"),
            (day, f"《{name}》答记者问", f"近日，《{name}》公布。有关负责人就相关问题回答了记者提问。"),
        ]
    board = PagedBoard(web, count=0)
    for number, (day, title, text) in enumerate(sorted(notices, reverse=True)):
        board.rows.append(board.notice(number, day, title, text.replace("\n", "</p><p>")))
    board.publish()
    project.configure(
        keywords=["信息", "数据"], sources={"cac": {"kind": "notices", "boards": [{"url": board.url, "docket": True}]}}
    )
    project.poll(since=date(2021, 1, 1))
    found = project.rows(
        "SELECT name, draft_published_on, deadline, published_on, effective_on, number, status FROM rules"
    )
    assert len(found) == 12 and {tuple(rule.values()) for rule in found} == {
        (
            pair["final_title"],
            pair["draft_published"],
            pair["deadline"],
            pair["final_published"] or pair["final_signed"],
            pair["effective"],
            pair["number"] or None,
            "in_force",
        )
        for pair in pairs
    }
    assert project.column("SELECT count(*) FROM rule_events GROUP BY rule_id") == [3] * 12
    assert project.rows("SELECT * FROM reports") == [] and project.new_mail() == []
