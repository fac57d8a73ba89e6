"""What can happen to a board, with the changes and the health that each poll should record.

An event edits a fresh board before every poll. Step 0 is the baseline.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import timedelta

from frontier_assets.demo.server import Response
from frontier_assets_tests.docket.regulator import (
    CHALLENGE,
    FORBIDDEN,
    NOT_FOUND,
    TODAY,
    Upload,
    bulletin,
    draft,
    old_word_file,
    picture,
    word_file,
    written,
)

STEPS = range(6)
HOME = Response(status=302, headers={"Location": "/"})
SHALL = ("运营者宜", "运营者应当")


@dataclass(frozen=True)
class Event:
    edit: Callable
    changes: dict[int, str]  # step -> kinds
    failures: dict[int, str]  # step -> cause
    says: str  # in a summary, a doubt, a warning or an incident
    items: int | None
    doubts: list[int] | None  # the steps that raise one
    versions: int | None  # of the item that has the most


EVENTS = {}


def event(changes=None, *, failures=None, says="", items=None, doubts=None, versions=None):
    def register(edit):
        EVENTS[edit.__name__] = Event(edit, changes or {}, failures or {}, says, items, doubts, versions)

    return register


# Noise


@event(items=3, doubts=[])
def counters_charset_and_design(board, step):
    board.views += step
    board.charset = "gb18030" if step % 2 else "utf-8"
    if step >= 3:
        board.design = "portal" if board.design == "legacy" else "legacy"


@event(items=3)
def an_unknown_token_on_every_link(board, step):
    board.query = f"?k={step}"


@event(items=3)
def every_address_changes(board, step):
    for post in board.posts if step else ():
        post.path = f"v2/{post.path}"
        post.uploads[0].path = f"v2/{post.uploads[0].path}"


@event(says="lost when the site changed its addresses")
def addresses_change_under_a_notice_off_the_list(board, step):
    board.posts[2].listed = step == 0
    for post in board.posts if step >= 2 else ():
        post.path = f"v2/{post.path}"


@event(items=3)
def a_notice_moves_and_is_given_a_new_date(board, step):
    if step:
        board.newest.path, board.newest.day = "moved/0.html", TODAY


@event(items=4)
def a_notice_is_listed_again_under_a_second_address(board, step):
    if step:
        board.posts.insert(0, replace(board.newest, path="copy/0.html"))


@event(items=4)
def a_closed_consultation_resurfaces(board, step):
    if step:
        board.posts.insert(0, draft(7, 300))


@event({2: "withdrawn"})
def a_withdrawal_pulls_an_open_one_up_from_page_two(board, step):
    board.page_size = 2
    if step:
        board.newest.take_down()


@event(items=4)
def a_new_notice_is_no_consultation_and_is_read_once(board, step):
    if step:
        board.posts.insert(0, bulletin(8, 0, f"第{step}食堂"))


@event(says="dead link")
def one_listed_link_is_dead(board, step):
    if step:
        board.newest.answer = NOT_FOUND


@event(says="dead link")
def a_link_dead_from_the_start_slides_off_the_list(board, step):
    board.posts[2].answer, board.posts[2].listed = NOT_FOUND, step < 2


@event()
def a_notice_is_gone_every_other_poll(board, step):
    if step % 2:
        board.newest.take_down()


@event()
def a_long_closed_notice_is_no_longer_read_off_the_list(board, step):
    board.posts.append(draft(5, 71))
    if step:
        board.posts[-1].take_down()


@event()
def the_board_joins_the_docket(board, step):
    board.config["docket"] = step >= 2
    if step:
        board.newest.rewrite(*SHALL)


@event()
def the_board_leaves_the_docket(board, step):
    board.config["docket"] = step == 0
    if step >= 2:
        board.newest.rewrite(*SHALL)
        board.posts.insert(0, draft(4, 0))


@event()
def a_selector_is_added_that_takes_in_more_text(board, step):
    if step in {2, 3}:
        board.config["selectors"] = {"body": "body"}


@event()
def a_line_that_no_rule_knows_changes_on_every_page(board, step):
    for number, post in enumerate(board.posts):
        post.lines.append(f"已有{7 * step + number}位市民为本栏目送上小红花。")
        post.lines.append(["节约用水，人人有责。", "绿色出行，从我做起。", "文明上网，理性表达。"][step // 2])


@event({1: "text text text"})
def the_same_clause_changes_on_every_page(board, step):
    for post in board.posts if step else ():
        post.rewrite(*SHALL)


@event()
def a_tally_that_no_rule_knows_moves_on_some_pages(board, step):
    for number, post in enumerate(board.posts):
        post.lines.append(f"小红花 {40 + step * number}")


@event({1: "text text"})
def a_number_at_the_end_of_a_clause_changes_on_two_pages(board, step):
    for post in board.posts[:2]:
        post.lines.insert(3, f"每年至少开展安全评估{1 if step else 2}次")


@event({2: "deadline"}, says=str(TODAY + timedelta(50)))
def a_deadline_appears_under_the_title_and_then_moves(board, step):
    if step:
        board.newest.fields = f"截止日期：{TODAY + timedelta(50 if step > 1 else 36)}"


@event({3: "attachment"})
def the_draft_is_a_page_of_its_own(board, step):
    text = replace(board.posts[1], title="评估细则")
    board.views += step
    if step >= 3:
        text.rewrite(*SHALL)
    board.newest.uploads = [Upload(text.title, "draft.html", board.article(text, text.lines))]


@event({1: "attachment"})
def the_draft_is_a_picture_under_a_covering_letter(board, step):
    post = board.newest
    post.lines, post.uploads, post.pictures = post.lines[:2] * 3, [], [picture("应当" if step else "宜")]


@event({2: "withdrawn"})
def a_notice_is_delisted_and_its_page_refreshes_to_an_error(board, step):
    if step:
        board.newest.take_down(b'<html><head><meta http-equiv="refresh" content="0;url=/404.html"></head></html>')


@event({1: "text text text", 2: "text text text", 3: "text text text"})
def short_lines_of_the_notices_change_on_every_page(board, step):
    for post in board.posts:
        post.lines.insert(3, f"复核需{'五' if step else '十'}天。")
        post.lines.append(f"电话：{5550101 if step >= 2 else 5550100}")
        post.lines += ["本次活动暂停。"] if step >= 3 else []


@event(items=3)
def an_undated_list_grows_longer(board, step):
    board.design, board.page_size = "undated", 3 if step else 2


# Failures


@event(failures={1: "empty", 3: "empty"})
def an_error_or_nothing_stands_where_the_text_was(board, step):
    board.newest.lines = {1: ["数据库连接失败"], 3: []}.get(step, board.newest.lines)


@event({3: "new"}, failures={0: "blocked", 1: "blocked"}, items=4)
def pages_are_blocked_during_the_baseline(board, step):
    for post in board.posts if step < 2 else ():
        post.answer = CHALLENGE
    if step >= 3:
        board.posts.insert(0, draft(4, 0))


@event(failures={0: "blocked"})
def the_list_is_blocked_at_first(board, step):
    if step == 0:
        board.answers["*"] = FORBIDDEN


@event({2: "new"}, says="dead link")
def a_link_that_stays_dead_does_not_prolong_the_baseline(board, step):
    board.posts[1].answer = NOT_FOUND
    if step >= 2:
        board.posts.insert(1, draft(4, 8))


@event(failures=dict.fromkeys(range(1, 6), "moved"))
def the_whole_site_is_gone(board, step):
    if step:
        board.answers["*"] = NOT_FOUND


@event(failures=dict.fromkeys(range(1, 6), "moved"))
def the_whole_site_leads_home(board, step):
    if step:
        board.answers["*"] = HOME


@event(failures={1: "moved", 2: "moved"})
def every_page_is_gone_but_the_list(board, step):
    board.posts[2].listed = step == 0
    for post in board.posts if step in {1, 2} else ():
        post.answer = NOT_FOUND


@event({1: "text"}, failures={1: "blocked", 2: "blocked"})
def the_list_is_blocked_while_a_page_changes(board, step):
    if step:
        board.newest.rewrite(*SHALL)
    if step in {1, 2}:
        board.answers["list.html"] = FORBIDDEN


@event(failures={1: "restructured"})
def another_article_stands_in_for_a_notice(board, step):
    if step == 1:
        board.newest.answer = replace(board, posts=[bulletin(9, 1)]).routes()[f"/{board.name}/art/9.html"]
        board.posts[1].answer = board.newest.answer


@event({3: "new"}, failures={1: "moved", 2: "moved"}, items=4)
def the_board_moves_while_a_consultation_opens(board, step):
    if step:
        board.posts.insert(0, draft(4, 0))
        for post in board.posts:
            post.path = f"v2/{post.path}"
    if step in {1, 2}:
        board.answers["list.html"] = NOT_FOUND
    if step >= 3:
        board.list_path = "new-list.html"


@event({2: "text"})
def a_notice_changes_after_its_board_left_the_config(board, step):
    if step:
        board.list_path, board.posts[2].listed = "new-list.html", False
    if step >= 2:
        board.posts[2].rewrite(*SHALL)


@event(failures=dict.fromkeys(range(1, 6), "moved"), items=3)
def the_list_leads_to_another_column(board, step):
    if step:
        elsewhere = replace(board, posts=[bulletin(number, 1) for number in range(10, 14)])
        board.answers["news.html"] = elsewhere.routes()[f"/{board.name}/list.html"]
        board.answers["list.html"] = Response(status=301, headers={"Location": "news.html"})


@event(failures={1: "moved", 2: "moved"}, items=3)
def another_list_with_dead_links_stands_in(board, step):
    if step in {1, 2}:
        board.posts = [replace(draft(number, 1), answer=NOT_FOUND) for number in range(5, 8)]


# New consultations


@event({1: "new"})
def a_new_one_is_dated_before_the_whole_first_page(board, step):
    board.page_size = 2
    if step:
        board.posts.insert(0, draft(4, 20))


@event({1: "new"}, says="dead link", items=4)
def a_new_row_comes_before_its_page(board, step):
    if step:
        board.posts.insert(0, replace(draft(4, 0), answer=NOT_FOUND if step < 3 else None))


@event({1: "new", 4: "text"}, failures={1: "blocked"})
def a_new_page_is_blocked_then_read_then_changed(board, step):
    if step:
        board.posts.insert(0, replace(draft(4, 0), answer=CHALLENGE if step == 1 else None))
    if step >= 4:
        board.newest.rewrite(*SHALL)


@event({2: "new"})
def only_the_late_page_shows_that_it_is_a_consultation(board, step):
    if step:
        board.posts.insert(0, replace(draft(4, 0), title="关于车载终端的函", answer=NOT_FOUND if step == 1 else None))


@event({1: "new"}, items=4)
def a_second_round_has_the_same_title(board, step):
    if step:
        board.newest.listed = False
        board.posts.insert(0, replace(draft(0, 0), path="art/again.html"))


@event({1: "new"})
def a_row_links_straight_to_a_file(board, step):
    if step:
        board.posts.insert(0, replace(draft(4, 0), answer=word_file(["第一条 适用范围。"], saved=step)))


@event({1: "new new new new new"}, items=8)
def an_outage_is_caught_up_past_a_pinned_row(board, step):
    board.page_size = 2
    board.posts[2].pinned = True
    board.posts.append(draft(3, 25))
    if step:
        board.posts[:0] = [draft(number, number // 3 - 1) for number in range(4, 9)]


@event({1: "new new", 3: "new"}, failures={1: "http_error", 2: "http_error"})
def paging_back_fails_and_is_tried_again(board, step):
    board.page_size = 2
    if step:
        board.posts[:0] = [draft(number, 0) for number in range(4, 7)]
    if step in {1, 2}:
        board.answers["list_1.html"] = Response("Oops", 500)


@event({1: " ".join(["new"] * 20)}, says="possible gap")
def paging_back_is_bounded(board, step):
    board.page_size = 2
    if step:
        board.posts[:0] = [draft(number, 0) for number in range(4, 28)]


# Changes


@event({1: "text"})
def an_exponent_is_flattened(board, step):
    if step:
        board.newest.rewrite("10²⁵", "1025")


@event({1: "text"}, says="Title changed")
def the_title_changes(board, step):
    if step:
        board.newest.title = board.newest.title.replace("安全规定", "管理规定")


@event({1: "text"}, items=3)
def a_notice_moves_and_changes(board, step):
    if step:
        board.newest.path = "moved/0.html"
        board.newest.rewrite(*SHALL)


@event({1: "text"}, items=3)
def the_title_the_text_and_a_token_all_change(board, step):
    board.query = f"?k={step}"
    if step:
        board.newest.title = board.newest.title.replace("安全规定", "管理规定")
        board.newest.rewrite(*SHALL)


@event({1: "deadline"}, says="2026-11-10 → 2026-11-20")
def the_deadline_moves_in_the_row_alone(board, step):
    board.newest.closes = TODAY + timedelta(46 if step else 36)
    board.newest.listed = step < 4


@event({1: "deadline"})
def the_deadline_moves_in_the_text_and_later_in_the_row(board, step):
    board.newest.closes = TODAY + timedelta(46 if step >= 3 else 36)
    if step:
        board.newest.rewrite(written(TODAY + timedelta(36)), written(TODAY + timedelta(46)))


@event({1: "text"})
def caches_serve_old_and_new_parts_in_any_mix(board, step):
    if step in {1, 2, 5}:
        board.newest.rewrite(*SHALL)
    if step in {1, 3, 5}:
        board.newest.uploads[0].answer = word_file(["4.1 抽查比例不低于百分之五。"])


@event({1: "text", 3: "reverted", 5: "reverted"})
def a_revert_holds_and_is_reverted(board, step):
    if step in {1, 4, 5}:
        board.newest.rewrite(*SHALL)


@event({2: "text"}, failures={4: "truncated"})
def the_second_page_of_a_notice_changes(board, step):
    days = "十五" if step < 2 else "五"
    lines = [
        f"第四条 发生安全事件的，运营者应当在{days}日内报告，并通知受影响的用户。",
        "第五条 本规定由省数据办负责解释。",
    ]
    board.newest.second_page = Response("Oops", 500) if step == 4 else lines


@event({2: "attachment"}, says="compared by bytes")
def a_notice_is_only_an_image(board, step):
    board.views += step
    board.newest.lines, board.newest.uploads = [], []
    board.newest.pictures = [picture("first" if step < 2 else "second")]


@event({2: "withdrawn"})
def withdrawn_with_a_message_under_status_200(board, step):
    if step:
        board.newest.take_down(Response("<html><body><p>对不起，您访问的页面不存在或已被删除。</p></body></html>"))


@event({2: "withdrawn"})
def the_page_says_withdrawn_though_its_row_remains(board, step):
    if step:
        board.newest.lines, board.newest.uploads = ["该文件已撤回。"], []


@event({2: "withdrawn"})
def withdrawn_with_a_redirect_home(board, step):
    if step:
        board.newest.take_down(HOME)


@event({2: "withdrawn"})
def withdrawn_with_a_redirect_to_the_list(board, step):
    if step:
        board.newest.take_down(Response(status=302, headers={"Location": "../list.html"}))


@event({2: "withdrawn withdrawn"})
def withdrawn_in_other_words_or_with_its_files_left(board, step):
    if step:
        board.newest.lines, board.newest.listed = ["因工作需要，相关文稿不再公开。"], False
        board.posts[1].lines = ["该文件已撤回。"]


@event({2: "withdrawn withdrawn"})
def two_are_withdrawn_as_the_whole_first_page_turns_over(board, step):
    if step:
        board.posts[0].take_down()
        board.posts[1].take_down()
        board.posts[2].listed = False
        board.posts += [bulletin(number, 0) for number in range(10, 14)]


@event({1: "deadline deadline"}, says="Attachment added")
def the_text_gives_way_to_a_file(board, step):
    if step:
        board.newest.lines, board.posts[1].lines = [], ["详见附件。"]
        _second_upload(board.newest)


@event({2: "withdrawn", 4: "reverted"}, says="Published again")
def withdrawn_and_back(board, step):
    if step in {1, 2}:
        board.newest.take_down()


@event({1: "new", 3: "withdrawn"})
def withdrawn_before_its_page_was_ever_read(board, step):
    if step == 1:
        board.posts.insert(0, replace(draft(4, 0), answer=NOT_FOUND))


# Attachments


def _second_upload(post):
    post.uploads.append(Upload("意见反馈表.docx", "files/form.docx", word_file(["单位名称", "修改建议"])))


@event(says="attachment")
def a_file_fails_in_every_way(board, step):
    answers = [None, Response("Oops", 500), CHALLENGE, Response(b""), Response('{"code":404}'), None]
    board.newest.uploads[0].answer = answers[step] or board.newest.uploads[0].answer


@event({3: "attachment"})
def a_long_error_is_no_file_but_a_short_text_file_is(board, step):
    if step == 1:
        board.newest.uploads[0].answer = Response("系统繁忙，请稍后再试。" * 30)
    board.posts[1].uploads = [Upload("名单.txt", "files/list.txt", ("甲" if step < 3 else "乙").encode())]


@event({5: "attachment"}, says="damaged")
def a_file_arrives_damaged_once_and_then_for_good(board, step):
    if step in {1, 4, 5}:
        board.newest.uploads[0].answer = board.newest.uploads[0].answer[:300]


@event()
def a_file_that_failed_at_first_arrives(board, step):
    if step < 2:
        board.newest.uploads[0].answer = NOT_FOUND


@event()
def files_are_renamed_reordered_and_saved_again(board, step):
    _second_upload(board.newest)
    form = board.newest.uploads[1]
    form.answer = word_file(["单位名称", "修改建议"], saved=step)
    if step >= 2:
        form.name, form.path = "附表.docx", "files/other.docx"
    if step % 2:
        board.newest.uploads.reverse()


@event({3: "attachment"}, says="Attachment changed")
def a_file_changes_while_it_fails_and_is_renamed(board, step):
    if step:
        answer = word_file(["数据出境评估细则", "4.1 抽查比例不低于百分之五。"]) if step >= 3 else NOT_FOUND
        board.newest.uploads = [Upload("细则（修订）.docx", "files/revised.docx", answer)]


@event({2: "attachment"}, says="Attachment removed: 意见反馈表")
def a_file_is_removed(board, step):
    if step == 0:
        _second_upload(board.newest)


@event({1: "attachment"}, says="Attachment added: 意见反馈表")
def a_file_is_linked_before_it_is_there(board, step):
    if step:
        _second_upload(board.newest)
    if step in {1, 2}:
        board.newest.uploads[1].answer = NOT_FOUND


@event({2: "attachment"}, says="compared by bytes, as it is a .doc")
def an_unreadable_file_is_replaced(board, step):
    board.newest.uploads = [Upload("细则.doc", "files/0.doc", old_word_file("三十日" if step < 2 else "十日"))]


@event({2: "attachment"}, says="larger than")
def a_file_grows_past_the_limit(board, step):
    if step >= 2:
        board.newest.uploads[0].answer = Response(b"", headers={"Content-Length": "900000000"})


@event({2: "text"})
def an_oversize_file_does_not_hide_its_notice(board, step):
    board.newest.uploads[0].answer = Response(b"", headers={"Content-Length": "900000000"})
    if step >= 2:
        board.newest.rewrite(*SHALL)


# Profiles


@event({2: "text"})
def a_profile_stops_fitting_and_the_general_reader_takes_over(board, step):
    board.kind, board.design = "cac", "cac" if step == 0 else board.design
    if step >= 2:
        board.newest.rewrite(*SHALL)


@event(failures=dict.fromkeys(range(1, 6), "restructured"))
def a_profile_stops_fitting_and_the_text_is_a_stranger(board, step):
    board.kind, board.design = "cac", "cac" if step == 0 else board.design
    if step:
        board.newest.lines = bulletin(9, 1).lines


@event(failures=dict.fromkeys(range(1, 6), "restructured"), items=3)
def a_rows_selector_stops_fitting_and_the_rows_are_strangers(board, step):
    board.config["selectors"] = {"rows": "ul.rows > li"}
    board.design = "legacy" if step else "portal"
    for post in board.posts if step else ():
        post.listed = False
    board.posts += [bulletin(number, 0) for number in range(10, 14) if step]
