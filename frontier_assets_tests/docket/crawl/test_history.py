import subprocess
import sys
import threading
import time
from datetime import date, datetime, timedelta

import dagster as dg
import pytest

from frontier_assets.defs import jobs
from frontier_assets.defs.build import build_definitions
from frontier_assets.demo.server import Response
from frontier_assets.docket.stage import stored_notices
from frontier_assets.store.run import reading
from frontier_assets_tests.docket.paged_board import NEWEST, PAGERS, PagedBoard
from frontier_assets_tests.project import MONDAY


def back(days):
    return NEWEST - timedelta(days=days)


def watch(project, board, **options):
    source = {"kind": "notices", "boards": [{"url": board.url, "docket": True}]}
    return project.configure(sources={"gov": source}, keywords=["人工智能"], **options)


def stored(project):
    return sorted(int(url.rpartition("/")[2][:-5]) for url in project.column("SELECT url FROM items"))


@pytest.mark.parametrize("pager", PAGERS)
def test_a_static_board_is_paged_back_to_the_day_and_no_further(project, web, pager):
    board = PagedBoard(web, pager=pager)
    [report] = watch(project, board).poll(since=back(17)).history
    assert stored(project) == sorted(board.fetched()) == list(range(18))
    assert (report.stored, report.progress.covered_from, report.error) == (13, back(17), None)
    assert "/list/index_5.html" not in [request.path for request in web.requests]


def test_history_is_never_mailed_but_news_in_the_same_run_is(project, web):
    board = PagedBoard(web, 20)
    board.notice(12, back(12), "关于《旧办法》公开征求意见的通知", "意见反馈截止日期为2026年11月1日。" * 9)
    board.publish()
    watch(project, board).run(MONDAY - timedelta(days=1))
    project.new_mail()
    new = board.notice(
        99, date(2026, 10, 5), "关于《新办法》公开征求意见的通知", "意见反馈截止日期为2026年11月5日。" * 9
    )
    board.rows.insert(0, new)
    board.publish()

    project.run(since=date(2020, 1, 1))
    project.run(MONDAY + timedelta(days=1))

    mail = project.new_mail()
    assert project.column("SELECT title FROM docket_changes") == ["关于《新办法》公开征求意见的通知"]
    assert len(mail) == 3
    assert not any("试点名单" in one.text for one in mail)
    assert project.column("SELECT deadline FROM docket ORDER BY 1") == ["2026-11-01", "2026-11-05"]


def test_pinned_and_misplaced_rows_do_not_end_it_early(project, web):
    board = PagedBoard(web)
    board.pinned = [board.notice(100, back(900)), board.notice(101, NEWEST)]
    board.rows[9:9] = [board.notice(102, back(800))]
    board.rows[15:15] = [board.notice(110 + number, back(700 + number)) for number in range(5)]  # a whole page
    board.publish()
    [report] = watch(project, board).poll(since=back(22)).history
    assert stored(project) == [*range(23), 100, 101]
    assert report.progress.covered_from == back(22)


def test_rows_without_dates_are_judged_by_their_pages(project, web):
    board = PagedBoard(web)
    board.row = lambda number: f'<li><a href="/notice/{number}.html">{board.notices[number][0]}</a></li>'
    board.publish()
    watch(project, board).poll(since=back(7))
    assert stored(project) == list(range(15))


def test_it_resumes_where_the_site_failed_and_fetches_nothing_twice(project, web):
    board = PagedBoard(web)
    web.routes["/list/index_4.html"] = Response("", 503)
    [report] = watch(project, board).poll(since=back(30)).history
    assert (report.failed, report.progress.covered_from) == (True, back(19))
    assert "gov from 2026-09-01. `frontier run --collectors gov --since DAY`" in project.cli("search", "试点").stderr

    board.rows.remove(7)  # row 20 moves up to a page that was finished
    board.publish()
    first = board.fetched()
    web.requests.clear()
    project.poll(MONDAY + timedelta(hours=1), since=back(30))
    assert sorted(first + board.fetched()) == stored(project) == list(range(31))
    assert "/list/index_2.html" not in [request.path for request in web.requests]

    web.requests.clear()
    project.poll(MONDAY + timedelta(hours=2), since=back(30))
    assert [request.path for request in web.requests] == ["/list/"]
    project.poll(MONDAY + timedelta(hours=3), since=date(2020, 1, 1))
    assert sorted(board.fetched()) == list(range(31, 40))
    assert "gov from 2026-08-12 (all that it lists)." in project.cli("search", "试点").stderr


def test_a_notice_that_failed_is_tried_again_by_the_next_walk(project, web):
    board = PagedBoard(web, 15)
    web.routes["/notice/7.html"], web.routes["/notice/8.html"] = Response("", 500), Response("", 404)
    [report] = watch(project, board).poll(since=back(30)).history
    assert [row.url for row in report.progress.unread] == [f"{web.origin}/notice/7.html"]
    board.notice(7, back(7), text="迟到的正文，现予公布。" * 20)
    [report] = project.run(MONDAY + timedelta(days=1), since=back(30)).history
    assert not report.progress.unread
    assert project.column("SELECT count(*) FROM item_versions WHERE content LIKE '迟到的正文%'") == [1]
    assert not any("第7批" in mail.text for mail in project.new_mail())


@pytest.mark.slow
def test_the_deadline_stops_it_without_storing_half_read_notices(project, web):
    board = PagedBoard(web)
    whole, web.routes["/notice/12.html"] = web.routes["/notice/12.html"], lambda request: time.sleep(4) or ""
    result = watch(project, board, http={"run_deadline": 3}).cli("run", "--alerts-only", "--since", "2020-01-01")
    assert result.exit_code == 0
    assert "Run the same command again" in result.stdout
    assert 12 not in stored(project)
    web.routes["/notice/12.html"] = whole
    result = project.configure(http={"run_deadline": 600}).cli("run", "--alerts-only", "--since", "2020-01-01")
    assert "back to 2026-08-12, where its list ends" in result.stderr
    assert stored(project) == list(range(40))


def test_a_board_that_is_behind_keeps_its_news_for_the_routine_poll(project, web):
    board = PagedBoard(web, 20)
    watch(project, board).poll()
    title = "关于《第{}号办法》公开征求意见的通知"
    board.rows[:0] = [board.notice(number, MONDAY.date(), title.format(number)) for number in range(50, 57)]
    board.publish()
    failures, whole = iter([Response("", 503)]), web.routes["/list/index_1.html"]
    web.routes["/list/index_1.html"] = lambda request: next(failures, whole)
    [report] = project.poll(MONDAY + timedelta(hours=1), since=back(30)).history
    assert report.failed
    project.poll(MONDAY + timedelta(hours=2), since=back(30))
    assert project.column("SELECT kind FROM docket_changes") == ["new"] * 7


def test_another_run_alerts_while_history_is_being_fetched(project, web):
    board = PagedBoard(web, 15)
    slow, mail = web.routes["/notice/12.html"], []

    def meanwhile(request):
        board.rows.insert(0, board.notice(99, MONDAY.date(), "关于《新办法》公开征求意见的通知"))
        board.publish()
        project.poll(MONDAY + timedelta(minutes=5))
        mail.extend(project.new_mail())
        return slow

    web.routes["/notice/12.html"] = meanwhile
    watch(project, board).poll(since=back(30))
    assert ["新办法" in one.subject for one in mail] == [True]
    assert stored(project) == [*range(15), 99]
    assert not project.new_mail()


def test_a_routine_poll_loads_no_old_history_and_an_old_row_that_returns_is_not_news(project, web):
    board = PagedBoard(web, 0)
    title = "关于《第{}号人工智能办法》公开征求意见的通知"
    board.rows = [board.notice(number, back(200 + number), title.format(number)) for number in range(30)]
    board.publish()
    watch(project, board).poll(since=date(2020, 1, 1))
    with reading(project.settings, MONDAY) as run:
        assert len(stored_notices(run, ["gov"])["gov"]) == 5
    board.pinned = [20]
    board.publish()
    project.run(MONDAY + timedelta(days=1))
    assert stored(project) == list(range(30))
    assert ["号人工智能办法" in mail.text for mail in project.new_mail()] == [False]


@pytest.mark.slow
def test_a_killed_backfill_resumes(project, web):
    board = PagedBoard(web)
    command = [sys.executable, "-c", "from frontier_assets.cli import main; main()"]
    command += ["run", "--alerts-only", "--since", "2020-01-01", "--config", str(watch(project, board).path)]
    whole, reached, killed = web.routes["/notice/22.html"], threading.Event(), threading.Event()
    web.routes["/notice/22.html"] = lambda request: (reached.set(), killed.wait(60), whole)[-1]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        assert reached.wait(60)
        process.kill()
    killed.set()
    assert stored(project) == list(range(20))

    web.requests.clear()
    assert project.cli("run", "--alerts-only", "--since", "2020-01-01").exit_code == 0
    assert sorted(set(board.fetched())) == list(range(20, 40))
    assert stored(project) == list(range(40))
    assert not project.new_mail()


@pytest.mark.slow
def test_the_daemon_reads_history_in_slices_when_it_is_idle(project, web, monkeypatch):
    monkeypatch.setattr(jobs, "_SLICE_SECONDS", 0)
    board = PagedBoard(web, 15)
    settings = watch(project, board).settings
    definitions, today = build_definitions(settings), str(datetime.now(settings.timezone).date())
    project.run(None)  # the digest goes first
    with dg.instance_for_test() as instance:
        config = {"ops": {"raw": {"config": {"since": "2020-01-01"}}}}
        definitions.resolve_job_def("poll").execute_in_process(config, instance, partition_key=today)
        assert stored(project) == list(range(5))
        sensor, slices = definitions.resolve_sensor_def("docket_alerts"), 0
        while asked := sensor.evaluate_tick(dg.build_sensor_context(instance, definitions=definitions)).run_requests:
            assert asked[0].job_name == "board_history"
            definitions.resolve_job_def("board_history").execute_in_process(instance=instance)
            slices += 1
            assert slices < 10
    assert slices > 1
    assert stored(project) == list(range(15))


def test_a_plain_run_continues_unfinished_history(project, web, monkeypatch):
    def interrupt(report):
        raise KeyboardInterrupt

    board = PagedBoard(web, 20)
    with pytest.raises(KeyboardInterrupt):
        watch(project, board).poll(since=back(16), on_history=interrupt)
    assert stored(project) == list(range(10))
    [report] = project.poll(MONDAY + timedelta(hours=1)).history
    assert report.progress.done and stored(project) == list(range(17))
    assert not project.poll(MONDAY + timedelta(hours=2)).history and not project.new_mail()


def test_old_notices_at_new_addresses_are_not_stored_twice(project, web):
    board = PagedBoard(web, 0)
    board.rows = [board.notice(number, back(200 + number)) for number in range(12)]
    board.publish()
    watch(project, board).poll(since=date(2020, 1, 1))
    for number in range(12):
        web.routes[f"/notice/{100 + number}.html"] = web.routes.pop(f"/notice/{number}.html")
        board.notices[100 + number] = board.notices[number]
    namesake = board.notice(112, back(211), board.notices[11][0], "另有一份名单，现予公布。" * 20)
    board.rows = [*range(100, 111), namesake, 111]
    board.publish()
    project.poll(MONDAY + timedelta(days=8), since=date(2020, 1, 1))
    assert stored(project) == list(range(100, 113)) and not project.new_mail()
