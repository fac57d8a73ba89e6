"""CPU time to decode, read and canonicalize 2,000 notice pages of 35 KB: `python -m benchmarks.reader`."""

import time

from frontier_assets.text.decode import decode
from frontier_assets.text.meaning import canonical
from frontier_assets.text.notice import Hints, read_notice
from frontier_assets_tests.reader.skins import TITLE, URL, Page, portal

PAGES = 2_000
CLAUSE = "运营者应当建立健全管理制度，采取技术措施保障网络和数据安全，定期向主管部门报告有关情况，接受社会监督。"
MENU = "".join(f'<li class="item"><a href="/col/{at}/index.html">栏目名称{at}</a></li>' for at in range(310))


def page(tick: int) -> str:
    clauses = tuple(f"第{at}条　{CLAUSE}" for at in range(1, 65))
    return portal(Page(paragraphs=clauses, tick=tick)).replace("<body>", f"<body><ul>{MENU}</ul>")


def main() -> None:
    for encoding in ("utf-8", "gbk"):
        pages = [page(tick).encode(encoding) for tick in range(PAGES)]
        started = time.process_time()
        for data in pages:
            canonical(read_notice(decode(data), URL, Hints(title=TITLE)).body)
        seconds = time.process_time() - started
        print(f"{encoding}: {PAGES:,} pages of {len(pages[0]):,} bytes in {seconds:.2f} CPU seconds")


if __name__ == "__main__":
    main()
