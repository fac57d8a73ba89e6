"""A made-up regulator's board, marked up as CAC marks up its own."""

from datetime import date
from html import escape

from msgspec import Struct

from frontier_assets.demo.server import Server


class Notice(Struct):
    title: str
    published: date
    paragraphs: list[str]
    table: list[list[str]] = []


class Regulator(Struct, dict=True):
    """Change `notices`, oldest first, then `publish`. The visitor counter moves every time."""

    server: Server
    board_path: str = "/consultations/index_1.htm"
    notices: list[Notice] = []
    visits: int = 48_210

    def path(self, notice: Notice) -> str:
        number = next(number for number, one in enumerate(self.notices, 1) if one is notice)
        return f"{self.board_path.rpartition('/')[0]}/{notice.published:%Y-%m/%d}/c_{number}.htm"

    def publish(self) -> None:
        self.visits += 1_337
        rows = ""
        for notice in reversed(self.notices):
            title, body = escape(notice.title), "".join(f"<p>{escape(text)}</p>" for text in notice.paragraphs)
            if cells := ["".join(f"<td>{escape(cell)}</td>" for cell in row) for row in notice.table]:
                body += f"<table><tr>{'</tr><tr>'.join(cells)}</tr></table>"
            rows += f'<li><h5><a href={self.path(notice)} title="{title}">{title}</a></h5>'
            rows += f'<div class="times">{notice.published}</div></li>'
            self.server.routes[self.path(notice)] = self._page(
                title,
                f'<h1 class="title">{title}</h1><span id="pubtime">{notice.published} 17:00</span>'
                f"<div id=BodyLabel>{body}</div>",
            )
        self.server.routes[self.board_path] = self._page("意见征集", f'<div id="loadingInfoPage">{rows}</div>')

    def _page(self, title: str, main: str) -> str:
        return (
            f'<!DOCTYPE html><html><head><meta charset="utf-8"><title>{title}</title></head><body>'
            f'<ul class="nav"><li><a href="/">首页</a></li><li><a href="/law/">政策法规</a></li></ul>'
            f'<div class="main">{main}</div><div class="footer">示例网信办　访问量：{self.visits}</div></body></html>'
        )
