"""A board of many pages on loopback, with a notice for each day."""

from datetime import date, timedelta

NEWEST = date(2026, 9, 20)
PAGERS = {
    "next link": lambda at, count: f'<a href="index_{at + 1}.html">下一页</a>' * (at + 1 < count),
    "numbers": lambda at, count: "".join(f'<a href="index_{n}.html">{n + 1}</a> ' for n in range(1, count) if n != at),
    "script": lambda at, count: f'<script>createPageHTML({count}, {at}, "index", "html");</script>',
}


def page(title, body):
    return f'<html><head><meta charset="utf-8"><title>{title}</title></head><body>{body}</body></html>'


class PagedBoard:
    """`rows` holds the numbers of the notices, top first. Change it, or `pinned`, and then `publish`."""

    def __init__(self, web, count=40, pager="next link", per_page=5, folder="/list"):
        self.web, self.pager, self.per_page, self.folder = web, PAGERS[pager], per_page, folder
        self.url, self.notices, self.pinned = f"{web.origin}{folder}/", {}, []
        self.rows = [self.notice(number, NEWEST - timedelta(days=number)) for number in range(count)]
        self.publish()

    def notice(self, number, day, title=None, text=None):
        title = title or f"关于第{number}批人工智能试点名单的通告"
        text = text or f"经过评审，第{number}批人工智能试点名单已经确定，现予公布。请各单位认真组织实施。" * 4
        self.notices[number] = (title, day)
        body = f'<h1>{title}</h1><div class="date">发布时间：{day}</div><div class="content"><p>{text}</p></div>'
        self.web.routes[f"/notice/{number}.html"] = page(title, body)
        return number

    def row(self, number):
        title, day = self.notices[number]
        return f'<li><a href="/notice/{number}.html">{title}</a><span>{day}</span></li>'

    def publish(self):
        pages = [self.rows[at : at + self.per_page] for at in range(0, len(self.rows), self.per_page)]
        for at, rows in enumerate(pages):
            body = f"<ul>{''.join(map(self.row, self.pinned + rows))}</ul><div>{self.pager(at, len(pages))}</div>"
            self.web.routes[f"{self.folder}/index_{at}.html" if at else f"{self.folder}/"] = page("通知公告", body)

    def fetched(self):
        return [int(one.path[8:-5]) for one in self.web.requests if one.path.startswith("/notice/")]
