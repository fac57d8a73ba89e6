"""Fills a store with made-up items, far faster than the pipeline would. Texts go through the real word index."""

import json
import random
from datetime import datetime, timedelta
from itertools import accumulate

from frontier_assets.model import sha256
from frontier_assets.store.database import Database, each, stamp
from frontier_assets.store.search import index
from frontier_assets.text.links import link_key

BATCH = 20_000
SPAN = timedelta(days=4 * 365)

# In order of frequency, before a long tail of made-up words.
_ENGLISH = "the of and model we a to in language models learning large data training results agent benchmark LLM"
_CHINESE = "的 人工智能 服务 管理 安全 数据 模型 算法 规定 应当 信息 大模型 生成式 标准 备案"
# Source, kind, category, share of the items, and whether it writes in Chinese.
_SOURCES = (
    ("arxiv", "paper", "research", 0.8, False),
    ("qbitai", "post", "discourse", 0.15, True),
    ("rivals", "post", "rivals", 0.03, False),
    ("miit", "notice", "regulation", 0.019, True),
    ("cac", "notice", "regulation", 0.001, True),
)
_ITEM = """
    INSERT INTO items (id, version_id, source, kind, category, tier, url, link_key, title, published_at, first_seen,
                       last_seen, current_hash, published_on)
    VALUES (?1, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?9, ?9, ?10, date(?9))"""
_VERSION = """
    INSERT INTO item_versions (id, item_id, number, content_hash, fetched_at, size, title, details, raw_excerpt,
                               content)
    VALUES (?1, ?1, 1, ?2, ?3, ?4, ?5, ?6, substr(?7, 1, 100), ?7)"""


class Prose:
    """Sentences whose words follow Zipf's law. Texts are drawn from a pool of them, which is quick."""

    def __init__(self, chance: random.Random, *, chinese: bool) -> None:
        letters = [chr(code) for code in range(0x4E00, 0x5A00)] if chinese else "abcdefghiklmnoprstuvwy"
        tail = ("".join(chance.choices(letters, k=2 if chinese else chance.randint(4, 10))) for _ in range(50_000))
        words = [*(_CHINESE if chinese else _ENGLISH).split(), *tail]
        weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
        space, self._stop = ("", "。") if chinese else (" ", ". ")
        self._sentences = [space.join(chance.choices(words, cum_weights=weights, k=12)) for _ in range(100_000)]
        self._chance = chance

    def text(self, sentences: int) -> str:
        return self._stop.join(self._chance.choices(self._sentences, k=sentences))


def fill(db: Database, count: int, now: datetime, span: timedelta = SPAN) -> None:
    """Add `count` classified items of about 1 KB to an empty store, spread over the `span` before `now`."""
    chance = random.Random(0)
    prose = {chinese: Prose(chance, chinese=chinese) for chinese in (False, True)}
    shares = [source[3] for source in _SOURCES]
    for first in range(1, count + 1, BATCH):
        items, versions, texts = [], [], []
        for number in range(first, min(first + BATCH, count + 1)):
            source, kind, category, _, chinese = chance.choices(_SOURCES, shares)[0]
            title, content = prose[chinese].text(1), prose[chinese].text(12)
            url, seen = f"https://{source}.example.org/{number}", stamp(now - span * (1 - (number - 1) / count))
            tier, digest = "digest" if chance.random() < 0.3 else "archive", sha256(content)
            details = json.dumps({"authors": [f"Author {number % 9973}"]} if kind == "paper" else {})
            items.append((number, source, kind, category, tier, url, link_key(url), title, seen, digest))
            versions.append((number, digest, seen, len((title + content).encode()), title, details, content))
            texts.append((number, source, title, content))
        keys = each("INSERT INTO item_keys (key, item_id) VALUES (?, ?)", ((sha256(row[5]), row[0]) for row in items))
        db.apply([each(_ITEM, items), keys, each(_VERSION, versions), *index.index(texts)])
