"""Changes, doubts and remarks: two properties of the whole pipeline, and what the analyst is shown."""

import random
from datetime import timedelta

from frontier_assets.docket.crawl import boards
from frontier_assets.docket.detect import findings
from frontier_assets_tests.docket.events import SHALL
from frontier_assets_tests.docket.events_of_evidence import alone
from frontier_assets_tests.docket.regulator import Regulator, Upload, draft, picture, poll_at, run_stages, word_file
from frontier_assets_tests.project import MONDAY

LIKE_A_SITES = [
    *(
        "浏览次数：120",
        "访问量：30万人次",
        "下载量：800次",
        "发布时间：2026-03-01",
        "来源：省数据办",
        "责任编辑：值班员",
    ),
    *(
        "【打印本页】【关闭窗口】",
        "分享到：微信 微博",
        "版权所有：示例省数据办",
        "相关链接",
        "上一篇：无",
        "2026年3月1日",
    ),
    *("字号：大 中 小", "扫一扫在手机打开当前页", "摘要：略", "20", "附件：无", "索引号：0001", "我要留言"),
]
WORDS = ["意见", "反馈", "已收到", "本办法", "截止目前", "天气", "热度", "网友", "执行", "今日", "联系", "公告", "为准"]


def play(project, web, names, edit, polls):
    for step in range(polls):
        boards = {name: Regulator(name) for name in names}
        for board in boards.values():
            edit(board, step, random.Random(board.name))
        web.routes = {path: answer for board in boards.values() for path, answer in board.routes().items()}
        sources = {name: board.source(web.origin) for name, board in boards.items()}
        run_stages(project.configure(sources=sources), poll_at(step))


def test_any_changed_character_between_the_first_and_last_clause_alerts(project, web):
    def edit(board, step, rng):
        line = LIKE_A_SITES[int(board.name[1:]) % len(LIKE_A_SITES)]
        board.design, place = rng.choice(["portal", "legacy"]), rng.choice([3, 4])
        at = rng.choice([at for at, character in enumerate(line) if character != " "])
        alone(board).lines.insert(place, f"{line[:at]}{'79'[step - 1]}{line[at + 1 :]}" if step else line)

    names = [f"b{number}" for number in range(2 * len(LIKE_A_SITES))]
    play(project, web, names, edit, polls=3)
    assert sorted(project.column("SELECT source FROM docket_changes WHERE kind = 'text'")) == sorted(names * 2)


def test_a_line_at_the_edge_that_moves_at_every_poll_never_alerts(project, web):
    def edit(board, step, rng):
        board.design, post = rng.choice(["portal", "legacy"]), alone(board)
        words, end = rng.sample(WORDS, rng.randint(1, 5)), rng.choice(["", "。", "次"])
        moving = rng.choice([str(17 + step), "甲乙丙丁戊"[step] * 2, "".join(random.Random(step).sample(WORDS, 3))])
        words.insert(rng.randint(1, len(words)), moving)
        post.lines.insert(rng.choice([0, len(post.lines)]), "".join(words) + end)

    play(project, web, [f"b{number}" for number in range(40)], edit, polls=5)
    assert project.rows("SELECT source, finding FROM docket_changes") == []
    assert project.column("SELECT max(number) FROM item_versions") == [2]
    assert project.rows("SELECT * FROM docket_doubts GROUP BY item_id HAVING count(*) > 1") == []


def digest_on(day, project, web, board):
    web.routes = board.routes()
    project.configure(sources={"gov": board.source(web.origin)}).run(MONDAY + timedelta(days=day))
    [digest] = project.new_mail()
    return digest


def test_a_doubt_is_one_line_of_one_digest(project, web, board):
    lines = alone(board).lines
    digests = []
    for day in range(3):
        board.newest.lines = [*lines, f"人气&lt;指数 {40 + day}"]
        digests.append(digest_on(day, project, web, board))

    assert "人气<指数 40 → 人气<指数 41 · gov · #1" in digests[1].text
    assert "人气&lt;指数 40 → 人气&lt;指数 41" in digests[1].html
    assert "人气" not in digests[0].text + digests[2].text
    assert project.rows("SELECT * FROM docket_changes") == []


def test_what_is_not_read_is_named_in_the_heartbeat_and_on_the_item(project, web, board):
    assert "gov:" not in digest_on(0, project, web, board).text
    board.newest.pictures = [picture("二维码")]
    assert "1 picture beside its text is not watched" in digest_on(1, project, web, board).text
    assert "1 picture beside its text is not watched" in project.cli("show", 1).output
    board.newest.pictures = []
    assert "picture" not in digest_on(2, project, web, board).text + project.cli("show", 1).output


def test_the_heartbeat_reports_the_limits_on_files_and_rows(project, web, board, monkeypatch):
    monkeypatch.setattr(boards, "MAX_ROWS_A_PAGE", 2)
    board.newest.uploads += [Upload(f"表{n}.docx", f"files/form{n}.docx", word_file([f"表{n}"])) for n in range(60)]
    text = digest_on(0, project, web, board).text
    assert "表59.docx is beyond the first 60 files, so it is not read" in text
    assert "only the first 2 of its 3 rows are read" in text


def test_a_page_is_fetched_twice_only_when_something_in_doubt_moved(web, poll, board):
    def requests(counts, last_line):
        for post, count in zip(board.posts, counts, strict=True):
            post.lines[5:] = [f"人气指数 {count}"]
        board.newest.lines.append(last_line)
        board.views += 1
        poll()
        return sum("/art/" in request.path for request in web.requests)

    requests([1, 2, 3], "今日晴")
    assert requests([4, 5, 6], "今日晴") == 3
    assert requests([7, 5, 6], "今日晴") == 3
    assert requests([7, 5, 6], "今日有雨") == 4


def test_a_comparison_that_fails_still_alerts(poll, board, monkeypatch):
    poll()
    board.newest.rewrite(*SHALL)
    monkeypatch.setattr(findings, "compare", lambda old, new: 1 / 0)
    [mail] = poll()
    assert "It differs, but the difference could not be read (ZeroDivisionError" in mail.text


def test_a_place_that_has_long_stood_still_is_watched_again(project, poll, board):
    lines = alone(board).lines
    for day, weather in [(0, "晴"), (1, "雨"), (2, "雪"), (3, "雾"), (20, "雾"), (35, "雾"), (36, "起停办")]:
        board.newest.lines, board.views = [*lines, f"今日{weather}"], day
        assert poll(MONDAY + timedelta(day)) == []
    assert project.column("SELECT now FROM docket_doubts ORDER BY seen_at") == ["今日雨", "今日起停办"]


def test_editing_the_keywords_judges_consultations_again_and_sends_nothing(project, web, poll, board):
    def on_docket(*keywords):
        project.configure(sources={"gov": board.source(web.origin)}, keywords=keywords)
        assert poll() == []
        return [title[5:9] for title in project.column("SELECT title FROM docket JOIN items ON items.id = item_id")]

    board.config["docket"] = "keywords"
    assert on_docket("语音") == ["语音合成"]
    board.posts.insert(0, draft(3, 0))
    assert on_docket("语音") == ["语音合成"]
    assert on_docket("车载") == ["车载终端"]
    assert on_docket("车载") == ["车载终端"]
    assert sum("/art/" in request.path for request in web.requests) == 1
    board.newest.rewrite(*SHALL)
    assert len(poll()) == 1
