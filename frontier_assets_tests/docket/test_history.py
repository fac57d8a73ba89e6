from datetime import date, timedelta

import pytest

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
