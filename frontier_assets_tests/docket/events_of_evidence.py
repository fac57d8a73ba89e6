"""More events: lines at a notice's edges, text that lies behind another request, and what is not read."""

import io
import zipfile
from dataclasses import replace
from datetime import timedelta
from itertools import count

from frontier_assets.demo.server import Response
from frontier_assets_tests.docket.events import SHALL, event
from frontier_assets_tests.docket.regulator import (
    FORBIDDEN,
    NOT_FOUND,
    TODAY,
    Upload,
    bulletin,
    draft,
    picture,
    word_file,
    written,
)

WEATHER = ["晴", "多云", "小雨", "阵雪", "大雾", "雷暴"]


def alone(board):
    """The board's only notice, so that no other page is evidence."""
    del board.posts[1:]
    board.newest.uploads = []
    return board.newest


def bare(main, head=""):
    return f'<html><head><meta charset="utf-8">{head}</head><body>{main}</body></html>'.encode()


def paragraphs(lines):
    return "".join(f"<p>{line}</p>" for line in lines)


def take_clauses(post, *, amended):
    """Move the draft's clauses out of the notice."""
    if amended:
        post.rewrite(*SHALL)
    post.lines, clauses, post.uploads = post.lines[:2], post.lines[2:], []
    return clauses


def zipped(files, year):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files:
            archive.writestr(zipfile.ZipInfo(name, (year, 1, 1, 0, 0, 0)), content)
    return data.getvalue()


# Edges


@event({1: "text", 2: "text", 3: "text"}, doubts=[])
def lines_like_counters_change_between_clauses(board, step):
    lines = [f"访问量：{5 if step else 50}万人次", f"下载量：{3 if step > 1 else 30}万次"]
    alone(board).lines[3:3] = [*lines, f"发布时间：2026-0{7 if step > 2 else 6}-01"]


@event(doubts=[1, 2, 3], says="市级网信部门")
def last_lines_like_credits_change(board, step):
    credits = [f"审核：{'市' if step else '省'}级网信部门", f"标签：{'推荐性' if step > 1 else '强制性'}"]
    alone(board).lines += [*credits, f"来源：{'政策处' if step > 2 else '法规处'}"]


@event(doubts=[1], versions=2, says="人气指数 41")
def an_unlisted_counter_moves_at_every_poll(board, step):
    alone(board).lines.append(f"人气指数 {40 + step}")


@event(doubts=[1], versions=2)
def an_unlisted_counter_moves_now_and_then(board, step):
    alone(board).lines.append(f"人气指数 {40 + (step + 1) // 2}")


@event(doubts=[], versions=1)
def an_unlisted_counter_moves_at_every_request(board, step):
    post, requests = alone(board), count(100 * step)
    post.answer = lambda request: Response(board.article(post, [*post.lines, f"人气指数 {next(requests)}"]))


@event(doubts=[], versions=1)
def an_unlisted_counter_moves_on_every_page(board, step):
    for number, post in enumerate(board.posts):
        post.lines.append(f"人气指数 {40 + step + number}")


@event(doubts=[1], versions=2)
def a_sentence_about_the_weather_moves_at_every_poll(board, step):
    alone(board).lines.append(f"今天全省{WEATHER[step]}，欢迎反馈出行意见。")


@event()
def text_that_a_style_sheet_hides_moves_at_every_poll(board, step):
    alone(board).lines.append(f'<style>.k9{{display:none}}</style><span class="k9">校验 {"qwerty"[step] * 6}</span>')


@event()
def a_line_says_how_fresh_the_data_are(board, step):
    alone(board).lines.append(f"数据更新至{written(TODAY + timedelta(step))}")


@event(versions=2)
def the_days_left_are_counted_down(board, step):
    alone(board).lines.append(f"距截止时间还有{36 - step}天。")


@event()
def a_count_shares_a_line_with_the_last_clause(board, step):
    alone(board).lines[-1] += f"（热度{step + 7}）"


@event({4: "text"}, versions=3, says="Clauses: 1 changed")
def a_clause_changes_above_a_moving_line(board, step):
    alone(board).lines.append(f"今日{WEATHER[step]}")
    if step >= 4:
        board.newest.rewrite(*SHALL)


@event({1: "text"}, doubts=[])
def a_long_last_line_with_no_punctuation_is_replaced(board, step):
    alone(board).lines.append("甲乙丙丁"[step > 0] * 300)


@event({2: "text"}, doubts=[])
def a_short_last_sentence_is_reworded_and_stays_so(board, step):
    alone(board).lines.append(f"逾期视为{'同意本稿' if step else '没有不同'}意见。")


def _long_sentence(weather):
    return (
        f"省气象台提醒广大市民，今天白天到夜间全省大部地区有{weather}，外出请留意最新预报，合理安排行程，注意交通安全。"
    )


@event(doubts=[1], versions=2, says="a line that keeps changing is not watched")
def a_long_sentence_under_the_clauses_moves_at_every_poll(board, step):
    alone(board).lines.append(_long_sentence(WEATHER[step]))


@event({2: "text"}, doubts=[])
def a_long_sentence_under_the_clauses_is_reworded_and_stays_so(board, step):
    alone(board).lines.append(_long_sentence(WEATHER[step > 0]))


@event({1: "text"}, says="a line that keeps changing is not watched")
def a_line_that_reads_like_a_clause_moves_at_every_poll(board, step):
    alone(board).lines.append(f"遇{WEATHER[step]}天气，驾驶人应当减速慢行。")


@event(versions=1, says="a line that keeps changing is not watched")
def a_line_that_reads_like_a_clause_moves_at_every_request(board, step):
    post, requests = alone(board), count(100 * step)
    lines = post.lines
    post.answer = lambda _: Response(board.article(post, [*lines, f"您是第{next(requests)}位读者，不得转载。"]))


@event({1: "text", 3: "text"})
def a_last_duty_is_edited_at_two_polls_in_a_row(board, step):
    alone(board).lines.append(f"运营者应当在{30 - min(step, 2)}天内整改。")


@event(dict.fromkeys(range(1, 6), "text"))
def the_last_article_is_edited_at_every_poll(board, step):
    alone(board).lines.append(f"第四条 整改期为{30 - step}天。")


@event(doubts=[1, 4], says="活动提前结束")
def other_words_take_the_place_of_a_counter(board, step):
    alone(board).lines.append("活动提前结束" if step >= 4 else f"人气指数 {40 + step}")


@event({5: "text"}, doubts=[1])
def a_sentence_takes_the_place_of_the_weather(board, step):
    alone(board).lines.append("本次征集提前结束。" if step >= 4 else f"今日{WEATHER[step]}")


@event(doubts=[1, 3], says="整改期为12天")
def a_last_sentence_is_edited_at_two_polls_in_a_row(board, step):
    alone(board).lines.append(f"整改期为{10 + min(step, 2)}天。")


@event(doubts=[1, 1])
def the_last_sentences_of_two_notices_get_other_numbers(board, step):
    for number, post in enumerate(board.posts[:2]):
        post.lines.append(f"整改期为{10 + number + 5 * (step > 0)}天。")


@event(doubts=[1, 1, 1, 3, 3, 3])
def the_same_short_last_lines_change_on_every_page(board, step):
    for post in board.posts:
        post.lines += [f"个人意见{'不再' if step else '可以'}受理", f"注：每人限提{2 if step >= 3 else 5}条"]


@event(doubts=[1, 1, 1])
def a_disclaimer_is_added_to_every_page(board, step):
    for post in board.posts if step else ():
        post.lines.append("站内各种信息未经书面授权，不得下载使用或者建立镜像。")


@event()
def a_slogan_that_plain_pages_share_changes_and_stays(board, step):
    alone(board)
    board.posts.append(bulletin(8, 9))
    for post in board.posts:
        post.lines.append("欢迎反馈网站建设意见。" if step else "欢迎留言反馈，共建网站。")


@event()
def a_summary_box_is_added_above_the_text(board, step):
    for post, label in zip(board.posts, ("摘要：", "【导读】", "") if step else (), strict=False):
        post.lines.insert(0, f'<div class="zy">{label}{post.lines[0][:26]}……</div>')


@event(doubts=[])
def typed_numbers_become_a_list(board, step):
    ways = ["通过电子邮件提出意见。", "通过信函提出意见。"]
    typed = [f"{number}. {way}" for number, way in enumerate(ways, 1)]
    board.newest.lines[2:2] = [f"<ol><li>{'</li><li>'.join(ways)}</li></ol>"] if step else typed


# Lists


@event(failures=dict.fromkeys(range(1, 6), "restructured"), items=3)
def the_list_gives_way_to_a_box_of_older_news(board, step):
    if step:
        for post in board.posts:
            post.listed = False
        board.posts += [bulletin(number, number - 4) for number in range(10, 14)]


@event(failures=dict.fromkeys(range(1, 6), "restructured"), items=3, says="`browser: true`")
def a_script_takes_over_the_list_beside_a_dated_box(board, step):
    box = "".join(
        f'<li><a href="news/{n}.html">全省第{n}次数据工作会议召开</a><span>{TODAY}</span></li>' for n in range(4)
    )
    script = '<script>$.getJSON("/api/list", function (rows) { $("#rows").html(draw(rows)) })</script>'
    if step:
        main = f'<div class="l"><ul>{box}</ul></div><div class="r"><h2>意见征集</h2><ul id="rows"></ul></div>{script}'
        board.answers["list.html"] = board._frame("意见征集", main)
        board.answers |= {f"news/{n}.html": board.article(bulletin(n, 0), bulletin(n, 0).lines) for n in range(4)}


@event({2: "new"})
def an_empty_board_gets_its_first_row(board, step):
    board.posts = [draft(4, 0)] if step >= 2 else []
    if step < 2:
        board.answers["list.html"] = board._frame("征集调查", '<ul class="rows"><li>暂无信息</li></ul>')


@event({3: "text"}, items=3)
def a_row_leads_to_a_page_with_another_title(board, step):
    if step >= 3:
        board.newest.rewrite(*SHALL)
    board.newest.answer = board.article(replace(board.newest, title="欢迎建言献策"), board.newest.lines)


@event({2: "withdrawn"})
def a_delisted_notice_is_forbidden(board, step):
    if step:
        board.newest.take_down(FORBIDDEN)


@event(failures={1: "blocked", 2: "blocked"})
def a_firewall_forbids_a_delisted_notice_with_the_rest(board, step):
    board.posts[2].listed = step == 0
    for post in board.posts[1:] if step in {1, 2} else ():
        post.answer = FORBIDDEN


@event(items=5)
def reports_on_comments_are_no_consultations(board, step):
    titles = ("关于《日志留存规定（征求意见稿）》公开征求意见情况的反馈", "《车载终端规定》征求意见采纳情况的说明")
    board.posts[:0] = [replace(draft(7 + at, 0), title=title) for at, title in enumerate(titles) if step]


@event({1: "new", 2: "deadline"}, says="2026-11-20 → 2026-11-30")
def a_consultation_is_in_traditional_characters(board, step):
    lines = [
        "本局草擬了《數據跨境指引》，現公開徵求社會各界的意見。",
        f"意見反饋截止時間為2026年11月{30 if step > 1 else 20}日。",
    ]
    if step:
        board.posts.insert(0, replace(draft(4, 0), title="關於《數據跨境指引》公開徵求意見的通告", lines=lines))


@event({1: "new new", 3: "text"}, items=6)
def only_consultations_with_a_keyword_are_on_the_docket(board, step):
    board.config["docket"] = "keywords"
    in_body, in_file, without = draft(4, 0), draft(5, 0), draft(6, 0)
    in_body.lines.append(f"第四条 {'大模型' if step < 3 else '其他'}服务参照执行。")
    in_file.uploads[0].answer = word_file(["大模型评估细则"])
    if step >= 3:
        without.rewrite(*SHALL)
        board.newest.rewrite(*SHALL)
    board.posts[:0] = [in_body, in_file, without] if step else []


# Text behind another request


@event({3: "text"}, failures={4: "truncated"})
def the_clauses_are_in_a_frame_with_a_counter(board, step):
    clauses = take_clauses(board.newest, amended=step >= 3)
    board.newest.lines.append('<iframe src="../inner.html" width="100%" height="800"></iframe>')
    board.answers["inner.html"] = NOT_FOUND if step == 4 else bare(paragraphs([*clauses, f"人气指数 {step}"]))


@event({4: "text"}, says="the frame", doubts=[])
def a_frame_that_failed_at_first_is_a_baseline(board, step):
    clauses = take_clauses(board.newest, amended=step >= 4)
    board.newest.lines.append('<iframe src="../inner.html" width="100%" height="800"></iframe>')
    board.answers["inner.html"] = NOT_FOUND if step < 2 else bare(paragraphs(clauses))


@event({2: "attachment"})
def a_frame_holds_a_file(board, step):
    board.answers["inner"] = word_file(take_clauses(board.newest, amended=step >= 2))
    board.newest.lines.append('<iframe src="../inner" width="100%" height="800"></iframe>')


@event({2: "text text"})
def pages_redirect_by_a_refresh_and_by_a_script(board, step):
    leads = (
        '<meta http-equiv="Refresh" content="1; URL=../to0.html">',
        '<script>location.replace("../to1.html")</script>',
    )
    for number, (post, lead) in enumerate(zip(board.posts, leads, strict=False)):
        if step >= 2:
            post.rewrite(*SHALL)
        post.answer, board.answers[f"to{number}.html"] = bare("", lead), board.article(post, post.lines)


@event(failures={1: "blocked"})
def two_pages_redirect_to_each_other(board, step):
    if step == 1:
        board.newest.answer = bare("", '<meta http-equiv="refresh" content="0;url=../loop.html">')
        board.answers["loop.html"] = bare("", '<meta http-equiv="refresh" content="0;url=art/0.html">')


@event({4: "attachment"}, says="Attachment changed")
def a_file_lies_behind_a_download_page_that_fails_twice(board, step):
    board.answers["files/real.docx"] = word_file(take_clauses(board.newest, amended=step >= 4))
    offer = "<h1>规定草案</h1>" + paragraphs(["请耐心等待。", '<a href="real.docx">草案.docx</a>', f"已下载{step}次"])
    board.newest.uploads = [Upload("规定草案", "files/get.html", NOT_FOUND if step in {1, 2} else bare(offer))]


@event({2: "attachment"})
def a_link_with_no_extension_redirects_to_the_file(board, step):
    board.answers["files/real"] = word_file(take_clauses(board.newest, amended=step >= 2))
    board.newest.uploads = [Upload("规定草案", "files/7f3", bare("", "<script>location.href='real'</script>"))]


@event({2: "attachment"}, says="Attachment changed")
def a_link_to_a_file_answers_with_a_download_page(board, step):
    board.answers["files/real.docx"] = word_file(take_clauses(board.newest, amended=step >= 2))
    offer = paragraphs([f"已下载{step}次", '<a href="real.docx">点击下载</a>'])
    board.newest.uploads = [Upload("草案.docx", "files/download?id=7", bare(offer))]
    board.answers["files/download"] = bare(offer)


@event({2: "attachment"})
def a_workbook_is_html(board, step):
    rows = "".join(f"<tr><td>{number}</td><td>第{number}号模型</td></tr>" for number in range(4 if step < 2 else 5))
    board.newest.uploads = [Upload("名单.xls", "files/0.xls", bare(f"<table>{rows}</table>"))]


@event({4: "attachment"}, versions=2)
def a_zip_is_made_anew_at_each_download(board, step):
    files = [("草案.docx", word_file([f"第一条 期限为{10 if step >= 4 else 30}日。"], step)), ("图.png", picture("图"))]
    board.newest.uploads = [Upload("材料.zip", "files/0.zip", zipped(files[:: -1 if step % 2 else 1], 2020 + step))]


@event({2: "attachment"})
def a_picture_between_clauses_changes(board, step):
    board.newest.lines.insert(3, '<img src="../chart.png" width="600">')
    board.answers["chart.png"] = picture("first" if step < 2 else "second")


@event({2: "attachment"}, says="picture 1")
def a_picture_inside_a_word_file_changes(board, step):
    body = '<w:p><w:r><w:t>第一条 流程见下图。</w:t><w:drawing><a:blip r:embed="r1"/></w:drawing></w:r></w:p>'
    root = "http://schemas.openxmlformats.org"
    names = {"w": "wordprocessingml/2006/main", "a": "drawingml/2006/main", "r": "officeDocument/2006/relationships"}
    spaces = " ".join(f'xmlns:{name}="{root}/{path}"' for name, path in names.items())
    link = f'<Relationship Id="r1" Type="{root}/{names["r"]}/image" Target="media/image1.png"/>'
    files = [
        ("word/document.xml", f"<w:document {spaces}><w:body>{body}</w:body></w:document>"),
        (
            "word/_rels/document.xml.rels",
            f'<Relationships xmlns="{root}/package/2006/relationships">{link}</Relationships>',
        ),
        ("word/media/image1.png", picture("first" if step < 2 else "second") + bytes(20_000)),
    ]
    board.newest.uploads[0].answer = zipped(files, 2020 + step)


# What is not read


@event(says="1 picture beside its text is not watched")
def a_picture_follows_the_text(board, step):
    board.newest.pictures = [picture(str(step))]


@event(says="after the first 30 are not read")
def a_notice_has_too_many_pages(board, step):
    post = alone(board)
    for number in range(1, 32):
        pager = f'<div class="pages"><a href="0_{number + 1}.html">下一页</a></div>'
        page = board.article(post, [*post.lines[:2], f"第{number}条 运营者应当留存第{number}类记录。"], pager)
        board.answers[f"art/0_{number}.html" if number > 1 else post.path] = page


@event(says="larger than 30 MB, so it is not read")
def a_file_is_too_large_from_the_start(board, step):
    board.newest.uploads[0].answer = Response(b"", headers={"Content-Length": "900000000"})
