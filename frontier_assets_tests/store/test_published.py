import json
from datetime import UTC, date, datetime

from frontier_assets.demo.feeds import Post, rss
from frontier_assets.demo.regulator import Notice, Regulator


def test_an_item_is_stored_exported_and_filtered_under_its_day(any_store, web):
    board = Regulator(
        web, notices=[Notice("关于开展算法检查工作的通知", date(2026, 7, 1), ["现组织开展算法检查工作。"])]
    )
    board.publish()
    web.routes["/feed"] = rss(
        "News", [Post("算法", "https://news.example/1", datetime(2026, 6, 30, 23, 30, tzinfo=UTC))]
    )
    sources = {
        "cac": {"kind": "cac", "boards": [web.origin + board.board_path]},
        "news": {"kind": "feed", "url": f"{web.origin}/feed"},
    }

    def in_july(zone):
        any_store.configure(sources=sources, timezone=zone).poll()
        file = any_store.folder / f"{zone.partition('/')[0]}.jsonl"
        assert any_store.cli("export", "--since", "2026-07-01", "--until", "2026-07-01", "-o", file).exit_code == 0
        return {row["source"]: row["published_on"] for row in map(json.loads, file.read_text().splitlines())}

    assert in_july("Europe/London") == {"cac": "2026-07-01", "news": "2026-07-01"}
    assert in_july("America/New_York") == {"cac": "2026-07-01"}
    assert any_store.column("SELECT published_on FROM items ORDER BY source") == ["2026-07-01", "2026-06-30"]
    assert in_july("Pacific/Auckland") == {"cac": "2026-07-01", "news": "2026-07-01"}
