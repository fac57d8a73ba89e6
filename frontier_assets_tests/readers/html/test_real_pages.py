import json

import pytest

from frontier_assets.readers.html.board.read import read_listing
from frontier_assets.readers.html.notice.read import read_notice
from frontier_assets.text.decode import decode
from frontier_assets.text.meaning import canonical

URL = "https://example.gov.cn/column/page.html"


def test_real_notices_need_no_selectors(samples):
    pages = [json.loads(line) for line in (samples / "regulators/expected.jsonl").read_text().splitlines()]
    assert pages
    for page in pages:
        notice = read_notice(decode((samples / "regulators" / page["file"]).read_bytes()), URL)
        text = canonical(notice.body + "".join(file.name for file in notice.attachments))
        assert (canonical(notice.title), str(notice.published)) == (canonical(page["title"]), page["date"])
        assert [words for words in page["must_contain"] if canonical(words) not in text] == []
        assert [words for words in page["must_not_contain"] if canonical(words) in text] == []
        assert len(notice.attachments) == page.get("attachments", 0), page["file"]


@pytest.mark.parametrize(
    ("file", "count"),
    [
        ("cac/list_full_department_rules_2026-09.html", 20),
        ("cac/list_trimmed_consultations_2026-09.html", 4),
        ("tc260/list_trimmed_notices_2026-10.html", 10),
        ("miit/list_trimmed_consultations_2026-09.json", 4),
        ("generic/list_dfa66_announcement.html", 10),
        ("generic/list_hrfund_announcement.html", 10),
        ("generic/list_hsqhfunds_announcement.html", 20),
        ("generic/list_rtfund_xxpl.html", 15),
    ],
)
def test_real_boards_need_no_selectors(samples, file, count):
    text = decode((samples / "regulators" / file).read_bytes())
    rows = read_listing(json.loads(text)["data"]["html"] if file.endswith(".json") else text, URL).rows
    assert len(rows) == count
    assert all(row.published and len(row.title) > 7 for row in rows)
