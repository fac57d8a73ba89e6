"""A regulator's board on loopback, with notices that a test can publish and edit."""


class Board:
    def __init__(self, web, project):
        self.web, self.rows = web, {}
        project.configure(
            sources={"office": {"kind": "notices", "boards": [{"url": f"{web.origin}/list/", "docket": True}]}}
        )
        for number in range(3):
            self.publish(
                f"90{number}",
                f"关于第{number + 1}批机关档案整理结果的通告",
                ["档案整理工作已经结束，现将结果予以通告。" * (number + 2)],
                "2026-01-05",
            )

    def publish(self, number, title, paragraphs, day, files=None):
        links = ""
        for index, (name, data) in enumerate((files or {}).items()):
            self.web.routes[f"/files/{number}-{index}.{name.rpartition('.')[2]}"] = data
            links += f'<p><a href="/files/{number}-{index}.{name.rpartition(".")[2]}">{name}</a></p>'
        body = "".join(f"<p>{text}</p>" for text in paragraphs)
        page = f'<h1>{title}</h1><div class="date">发布时间：{day}</div><div class="content">{body}{links}</div>'
        self.web.routes[f"/notice/{number}.html"] = _page(title, page)
        self.rows[number] = f'<li><a href="/notice/{number}.html">{title}</a><span>{day}</span></li>'
        self.web.routes["/list/"] = _page("通知公告", f"<ul>{''.join(reversed(self.rows.values()))}</ul>")
        return f"{self.web.origin}/notice/{number}.html"


def _page(title, body):
    return f'<html><head><meta charset="utf-8"><title>{title}</title></head><body>{body}</body></html>'
