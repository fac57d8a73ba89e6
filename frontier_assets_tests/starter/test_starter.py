"""The starter config, on real pages, feeds and arXiv records served through mirrors."""

import csv
import json
from collections import defaultdict
from contextlib import ExitStack
from datetime import UTC, date, datetime, timedelta
from urllib.parse import urlsplit

import yaml

from frontier_assets.admin.init import STARTER
from frontier_assets.demo.arxiv import Arxiv
from frontier_assets.demo.server import serve
from frontier_assets.model import BEIJING
from frontier_assets_tests.sources.arxiv.listings import listing_days

HOSTS = [
    "www.cac.gov.cn",
    "www.tc260.org.cn",
    "www.miit.gov.cn",
    "www.qbitai.com",
    "chinai.substack.com",
    "arxiv.org",
    "api.github.com",
    "huggingface.co",
    "www.geopolitechs.org",
    "aisafetychina.substack.com",
    "www.chinatalk.media",
    "www.recodechinaai.com",
]
BASELINE = datetime(2026, 9, 21, 7, tzinfo=UTC)


def squeezed(text):
    return "".join(text.split())


def test_real_input_lands_in_the_right_sections(project, samples):
    regulators = samples / "regulators"
    with (regulators / "MANIFEST.tsv").open(encoding="utf-8") as manifest:
        addresses = {row["file"]: row["original_url"] for row in csv.DictReader(manifest, delimiter="\t")}
    with ExitStack() as stack:
        sites = {host: stack.enter_context(serve()) for host in HOSTS}
        for file, url in addresses.items():
            if (address := urlsplit(url)).hostname in sites:
                sites[address.hostname].routes[address.path] = (regulators / file).read_bytes()
        sites["api.github.com"].routes["*"] = sites["huggingface.co"].routes["*"] = "[]"
        sites["www.qbitai.com"].routes["/feed"] = (samples / "feeds/feeds/deskhub_qbitai.xml").read_bytes()
        sites["chinai.substack.com"].routes["/feed"] = (samples / "feeds/feeds/pnf_substack.xml").read_bytes()
        arxiv, listings = Arxiv(sites["arxiv.org"]), listing_days(samples)
        mirrors = {f"https://{host}": site.origin for host, site in sites.items()} | arxiv.mirrors
        project.config = yaml.safe_load((STARTER / "config.yaml").read_text(encoding="utf-8")) | {"http": {}}
        project.configure(data_dir="data", http={"mirrors": mirrors, "delay": 0, "retries": 0})

        # The baseline is each list without its first entry or two, which then arrive as news.
        whole = {host: dict(site.routes) for host, site in sites.items()}
        hide(sites["www.cac.gov.cn"], "/hdfw/wxan/A093802index_1.htm", "<li>", "</li>", 1)
        hide(sites["www.tc260.org.cn"], "/tc260/tzgg/list.shtml", '<div class="item">', "</div>", 4)
        hide(sites["www.qbitai.com"], "/feed", "<item>", "</item>", 2)
        hide(sites["chinai.substack.com"], "/feed", "<item>", "</item>", 1)
        arxiv.announce(date(2026, 6, 10), listings[date(2026, 6, 10)])
        assert not project.run(datetime(2026, 6, 10, 7, tzinfo=UTC), collectors=["arxiv"]).failures
        assert not project.run(BASELINE).failures
        assert not [mail for mail in project.new_mail() if mail.subject.startswith("⚡")]

        for host, site in sites.items():
            site.routes = whole[host]
        arxiv.announce(date(2026, 6, 11), listings[date(2026, 6, 11)])
        assert not project.run(BASELINE + timedelta(days=1)).failures

    alert, digest = project.new_mail()
    parts = digest.text.split("==")
    section = defaultdict(str, zip(map(str.strip, parts[1::2]), parts[2::2], strict=True))
    assert list(section) == ["⚡ Docket", "Regulation", "Research", "Discourse", "Rivals published", "Heartbeat"]
    for text in (alert.text, section["⚡ Docket"]):
        assert "保障未成年人健康安全使用网络的规定" in text
        assert "2026-10-17 (25 days left)" in text
        assert "智能体系统开发安全指南" in text
    assert "人工智能应用安全指引" in section["Regulation"]
    assert "座舱数据处理" not in digest.text
    assert section["Research"].count("https://arxiv.org/abs/2606.") == 20
    assert "other papers ranked lower" in section["Research"]
    assert section["Discourse"].count("https://www.qbitai.com/") == 2
    assert section["Rivals published"].count("* ") == 1
    assert "jiqizhixin ✗ needs JIQIZHIXIN_TOKEN" in section["Heartbeat"]
    assert len(digest.html.encode()) + len(digest.text.encode()) < 90_000  # Gmail clips the body, not attachments

    stored = {
        row["url"]: row
        for row in project.rows(
            "SELECT url, items.title, published_at, content FROM items JOIN item_versions v ON v.id = version_id"
            " WHERE kind = 'notice'"
        )
    }
    expected = [json.loads(line) for line in (regulators / "expected.jsonl").read_text(encoding="utf-8").splitlines()]
    listed = [page for page in expected if addresses[page["file"]] in stored]
    assert len(listed) == 5
    for page in listed:
        item = stored[addresses[page["file"]]]
        assert squeezed(item["title"]) == squeezed(page["title"])
        assert datetime.fromisoformat(item["published_at"]).astimezone(BEIJING).date().isoformat() == page["date"]
        assert all(squeezed(text) in squeezed(item["content"]) for text in page["must_contain"])
        assert not any(squeezed(text) in squeezed(item["content"]) for text in page["must_not_contain"])


def hide(site, path, opening, closing, count):
    text = site.routes[path].decode()
    for _ in range(count):
        before, _, rest = text.partition(opening)
        text = before + rest.partition(closing)[2]
    site.routes[path] = text
