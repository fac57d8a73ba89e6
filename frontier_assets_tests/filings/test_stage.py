"""Lists on a site, through the real pipeline, to the table, the mail and the commands."""

import json
from datetime import date, timedelta
from itertools import permutations

import pytest

from frontier_assets.filings import stage
from frontier_assets.store.database import once
from frontier_assets.store.run import writing
from frontier_assets_tests.filings.registry_site import (
    DEEP,
    GENERATIVE,
    LANTERN,
    Site,
    deep_file,
    deep_rows,
    generative_rows,
    number,
    word_file,
)
from frontier_assets_tests.project import MONDAY

BATCH = "国家互联网信息办公室关于发布第{}批深度合成服务算法备案信息的公告".format
SERVICES = "关于发布生成式人工智能服务已备案信息的公告"
LIST = "境内深度合成服务算法备案清单"


@pytest.fixture
def site(project, web):
    site = Site(web)
    roster = {"Lantern": {"companies": [LANTERN]}}
    project.configure(
        keywords=["深度合成"], arxiv={"roster": roster}, sources={"cac": {"kind": "cac", "boards": [site.board]}}
    )
    return site


@pytest.fixture
def day(project, site):
    """Runs on the day that many after the first, and returns the text of its mail: any alert, then the digest."""

    def run(days):
        site.publish()
        site.web.requests.clear()
        summary = project.run(MONDAY + timedelta(days=days))
        assert not summary.failures
        run.check = next(check for check in summary.checks if check.name == "filings counts_agree")
        return [mail.text for mail in sorted(project.new_mail(), key=lambda mail: not mail.subject.startswith("⚡"))]

    return run


def standing_page(project, site, rows):
    page = site.add(
        "关于发布互联网信息服务算法备案信息的公告", date(2024, 4, 2), {LIST: deep_file("2024年4月", rows)}, listed=False
    )
    project.configure(
        sources={"cac": {"kind": "cac", "pages": [{"url": site.web.origin + site.path(page), "docket": True}]}}
    )
    return page


def test_history_is_quiet_and_a_new_batch_is_told_once(project, site, day):
    site.add(BATCH("一"), date(2025, 9, 11), {LIST: deep_file("2025年9月", deep_rows(range(1, 4)))})
    assert "added" not in day(0)[0]
    rows = deep_rows(range(4, 9), "440305")
    rows[0][3], rows[0][6] = LANTERN.replace("（", "("), number(4)
    site.add(BATCH("二"), date(2026, 10, 6), {LIST: deep_file("2026年10月", rows)})

    [digest] = day(1)
    assert digest.count(BATCH("二")) == 1
    assert "5 deep-synthesis filings added (batch 2026-10)." in digest
    assert "Leading provinces: Guangdong 4, Beijing 1." in digest
    assert "Roster labs: Lantern 1." in digest
    assert "Roster labs: Lantern 1." in project.cli("review", "--until", "2026-10-10").stdout
    assert day.check.passed
    assert "added" not in day(2)[0]
    [row] = project.rows("SELECT filings.*, title FROM filings JOIN items ON items.id = item_id WHERE lab = 'Lantern'")
    assert (row["title"], row["listed_on"], row["kind"]) == (BATCH("二"), "2026-10-06", "生成合成类")


def test_a_cancellation_typed_into_a_year_old_file_reaches_the_digest_once(project, site, day):
    rows = deep_rows(range(1, 6))
    post = site.add(BATCH("一"), date(2025, 9, 11), {LIST: (original := deep_file("2025年9月", rows))})
    day(0)
    post.listed = False
    day(1)
    assert not [one for one in site.web.requests if "2025-09" in one.path]
    day(29)
    assert [bool(one.headers["If-None-Match"]) for one in site.web.requests if "2025-09" in one.path] == [True, True]

    rows[1][7], rows[2][3] = "已注销", LANTERN
    edited = post.files[LIST] = deep_file("2025年9月", rows[:4])
    [digest] = day(58)
    assert "1 cancelled: 示例2号生成算法 (示例2科技有限公司)." in digest
    assert f"1 renamed: 示例3科技有限公司 → {LANTERN}." in digest
    assert "1 removed: 示例5号生成算法" in digest
    assert project.column("SELECT event FROM filing_history WHERE number = ?", number(2)) == ["added", "cancelled"]
    assert project.column("SELECT DISTINCT listed_on FROM filings") == ["2025-09-11"]

    for days, post.files[LIST] in ((59, edited), (87, original), (116, edited)):  # a stale copy comes and goes
        assert "Filings" not in day(days)[0]
    cancellations = [[*DEEP[:7], "注销时间"], [*rows[1][:7], "2027年1月5日"], [*rows[3][:7], "2027年1月5日"]]
    site.add("关于注销算法备案编号的公告", date(2027, 1, 30), {"注销清单": word_file(cancellations)})
    assert "1 cancelled: 示例4号生成算法" in day(117)[0]
    assert project.column("SELECT cancelled_on FROM filings WHERE status = 'cancelled'") == ["2027-01-05"] * 2


def test_the_alert_gives_the_batch_and_compares_by_rows(project, site, day):
    page = standing_page(project, site, rows := deep_rows(range(1, 40)))
    day(0)
    page.files[f"{LIST}二"] = deep_file("2026年10月", deep_rows([50, 51]))
    alert, digest = day(1)
    assert alert.count("2 deep-synthesis filings added") == digest.count("2 deep-synthesis filings added") == 1

    rows[20][7] = "已注销"
    page.files[LIST] = deep_file("2024年4月", rows)
    alert, digest = day(2)
    assert alert.count("1 cancelled") == digest.count("1 cancelled") == 1
    assert "示例20号" not in alert

    [hit] = json.loads(project.cli("search", "示例51科技", "--since", "2026-01-01", "--json").output)
    assert hit["published_at"].startswith("2026-10-0")
    assert number(51) in hit["snippet"]
    assert json.loads(project.cli("search", "示例21科技", "--since", "2026-01-01", "--json").output) == []


def test_a_row_added_to_an_old_pages_own_table_is_dated_by_its_arrival(project, site, day):
    def table(rows):
        cells = ("".join(f"<td>{cell}</td>" for cell in row) for row in [DEEP, *rows])
        return f"现将备案清单（2024年4月）公布如下：</p><table><tr>{'</tr><tr>'.join(cells)}</tr></table><p>特此公告。"

    page = standing_page(project, site, [])
    page.files, page.text = {}, table(deep_rows([1, 2, 3]))
    day(0)
    page.text = table(deep_rows([1, 2, 3, 4]))
    assert "1 deep-synthesis filing added" in day(1)[0]
    assert project.column("SELECT listed_on FROM filings ORDER BY number") == [*["2024-04-02"] * 3, "2026-10-06"]
    assert number(4) in project.cli("search", "示例4科技", "--since", "2026").output
    assert json.loads(project.cli("search", "示例4科技", "--until", "2025", "--json").output) == []
    for words in ("示例3科技", "对话生成", "特此公告"):
        assert len(json.loads(project.cli("search", words, "--until", "2025", "--json").output)) == 1


def test_a_file_that_failed_at_the_baseline_is_still_history(project, site, day):
    post = site.add(BATCH("一"), date(2025, 9, 11), {LIST: None})
    day(0)
    post.files[LIST] = deep_file("2025年9月", deep_rows([1, 2]))
    assert "added" not in day(1)[0]
    assert project.column("SELECT listed_on FROM filings") == ["2025-09-11"] * 2


@pytest.mark.parametrize("order", list(permutations(range(3)))[::2])
def test_repeats_count_once_in_any_order(project, site, day, order):
    notices = [
        ("（2025年1月至3月）", date(2025, 4, 8), generative_rows([1, 2], day="2025/3/1"), 2),
        ("（2025年4月至6月）", date(2025, 7, 11), generative_rows([3], day="2025/5/1"), 3),
        (
            "（2025年）",
            date(2026, 1, 9),
            generative_rows([1, 2], day="2025/3/1") + generative_rows([3, 4], day="2025/12/1"),
            4,
        ),
    ]
    for days, (period, published, rows, total) in enumerate(notices[at] for at in order):
        text = f"截至{published.year}年{published.month}月1日，累计有{total}款生成式人工智能服务完成备案。"
        site.add(SERVICES + period, published, {"生成式人工智能服务已备案信息": word_file([GENERATIVE, *rows])}, text)
        day(days)
    assert project.column("SELECT batch FROM filings ORDER BY number") == ["2025-03", "2025-03", "2025-06", "2026-01"]
    assert day.check.passed, day.check.description


def test_wrong_counts_fail_the_check_and_the_heartbeat_names_them_once(site, day):
    rows = generative_rows(range(101, 105))
    rows[2][4] = "另行通知"
    text = "截至2026年8月31日，新增4款生成式人工智能服务完成备案，累计有104款完成备案。"
    files = {"生成式人工智能服务已备案信息": word_file([GENERATIVE, *rows]), LIST: word_file("见图。")}
    post = site.add(SERVICES, date(2026, 9, 14), files, text)
    [digest] = day(0)
    for said in ("1 row could not be read: 103 上海市 潮生103", "announces 4", "counts 104", "no table of them"):
        assert said in digest
        assert said in day.check.description
    assert "could not be read" not in day(1)[0]
    assert not day.check.passed

    post.files = {"生成式人工智能服务已备案信息": word_file([GENERATIVE, *generative_rows(range(101, 105))])}
    day(30)
    assert day.check.passed, day.check.description


def test_stored_notices_are_read_unmailed_and_follow_the_roster(project, site, day, monkeypatch):
    day(0)
    site.add(BATCH("一"), date(2026, 10, 6), {LIST: deep_file("2026年10月", deep_rows([1, 2]))})
    with monkeypatch.context() as released:
        released.setattr(stage.sql, "versions", lambda db, ids: ())
        day(1)
    with writing(project.settings) as run:  # as the migration leaves it
        run.db.apply([once("UPDATE filing_state SET quiet_to = read_to, read_to = 0")])
    assert "added" not in day(2)[0]
    assert project.column("SELECT lab FROM filings") == [None, None]

    project.configure(arxiv={"roster": {"Two": {"companies": ["示例2科技有限公司"]}}})
    day(3)
    assert project.column("SELECT lab FROM filings ORDER BY number") == [None, "Two"]


def test_a_day_with_other_notices_costs_the_stage_one_query(project, site, day, monkeypatch):
    site.add(BATCH("一"), date(2025, 9, 11), {LIST: deep_file("2025年9月", deep_rows([1, 2]))})
    day(0)
    site.add("关于开展专项行动的通知", date(2026, 10, 6), text="请各地按期报送行动的结果。")
    day(1)
    with writing(project.settings) as run:
        assert stage.sql.state(run.db).notices == 1
        asked, rows = [], run.db.rows
        monkeypatch.setattr(run.db, "rows", lambda *query: asked.append(query) or rows(*query))
        monkeypatch.setattr(run.db, "apply", asked.append)
        stage.read_filings(run)
        assert len(asked) == 1


def test_the_commands(project, site, day):
    day(0)
    assert "No filings are stored" in project.cli("filings").output
    rows = deep_rows([1, 2])
    rows[0][3] = LANTERN
    site.add(BATCH("一"), date(2025, 9, 11), {LIST: deep_file("2025年9月", rows)})
    site.add(BATCH("二"), date(2026, 1, 7), {LIST: deep_file("2026年1月", deep_rows([3], "330110"))})
    day(1)

    def found(*arguments):
        return json.loads(project.cli("filings", "--json", *arguments).output)

    everything = found()
    assert (
        [one["number"] for one in found("提灯(示例)")]
        == [one["number"] for one in found("--lab", "lantern")]
        == [number(1)]
    )
    assert found("小样3", "app") == found("--since", "2026-01-07") == found(number(3, "330110")) == everything[:1]
    assert found("--by", "province") == [{"province": "北京市", "count": 2}, {"province": "浙江省", "count": 1}]
    assert found("--rebuild") == everything
    beijing, zhejiang, _ = project.cli("filings", "--by", "province").output.splitlines()
    assert beijing.count("█") // 2 == zhejiang.count("█") > 10
    assert "[Lantern]" in project.cli("filings", "提灯").output
    assert project.cli("filings", "%").output == "Nothing found.\n"
    assert project.cli("filings", "--lab", "nobody").exit_code == 2
    project.cli("export", "filings", "out.jsonl", "--since", "2026-01-01")
    assert json.loads((project.folder / "out.jsonl").read_text(encoding="utf-8")).items() >= everything[0].items()
