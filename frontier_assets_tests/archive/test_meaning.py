import socket
import subprocess
import sys
from importlib.util import find_spec

import pytest
from hypothesis import given
from hypothesis import strategies as st

from frontier_assets.archive.search import fuse
from frontier_assets.enrich.embeddings import encoder, stage
from frontier_assets.enrich.embeddings.encoder import chunks
from frontier_assets.store.run import writing
from frontier_assets_tests.archive.shelf import SOURCES, entry, found, shelve

TEST_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
RESOLVE = socket.getaddrinfo


class Dictionary:
    """A model that knows one word, and needs no download."""

    def pack(self, documents):
        return [" ".join(document).encode() for document in documents]

    def query(self, text):
        return self

    def similarities(self, packed):
        return [float("标识" in document.decode()) for document in packed]


@pytest.fixture
def dictionary(monkeypatch):
    monkeypatch.setattr(stage, "load", lambda name: Dictionary())


def embed(project, **search):
    with writing(project.configure(sources=SOURCES, search=search).settings) as run:
        return stage.embed(run)


def test_embedding_is_incremental_and_bounded_and_takes_news_first(any_store, dictionary):
    def embedded():
        embed(any_store, meaning=True, chunks_per_run=4)
        return any_store.column("SELECT version_id FROM embeddings ORDER BY 1")

    shelve(any_store, *(entry(title) for title in "abcde"))
    assert embedded() == [4, 5]
    shelve(any_store, entry("a", "changed"))
    assert embedded() == [3, 4, 5, 6]
    assert embedded() == [2, 3, 4, 5, 6]
    assert embed(any_store, meaning=True) == 0


def test_a_new_model_or_chunk_size_rebuilds(any_store, dictionary):
    shelve(any_store, entry("a"), entry("b"))
    settings = [{"model": "one"}, {"model": "one"}, {"model": "two"}, {"model": "two", "chunk_size": 99}]
    assert [embed(any_store, **search) for search in settings] == [2, 0, 2, 2]
    assert any_store.column("SELECT method FROM embeddings") == ["two 99"] * 2


def test_both_rankings_are_fused_under_the_filters(any_store, dictionary):
    any_store.configure(sources=SOURCES, glossary={"topics": {"标识": ""}})  # or the words alone would find it
    shelve(any_store, entry("labelling"), entry("标识办法"), entry("labelling 标识"), entry("other"))
    shelve(any_store, entry("标识 elsewhere"), source="rivals")
    embed(any_store, meaning=True)
    assert found(any_store, "labelling", "--source", "news") == ["labelling 标识", "labelling", "标识办法"]
    assert (
        found(any_store, '"labelling"') == found(any_store, "labelling", "--words") == ["labelling", "labelling 标识"]
    )


def test_without_the_extra_runs_succeed_and_words_work(project, monkeypatch, caplog):
    monkeypatch.setattr(encoder, "find_spec", lambda name: None)
    assert embed(shelve(project, entry("算法")), model="absent") == 0
    assert "needs the extra" in caplog.text
    result = project.cli("search", "算法")
    assert "#1 算法" in result.stdout and "words alone" in result.stderr


def test_a_word_search_imports_nothing_heavy(local_store):
    heavy = {"dagster", "numpy", "polars", "torch", "httpx", "rich", "jinja2"}
    script = f"""import sys, frontier_assets.cli as cli
cli.main(["search", "a", "--config", "config.yaml"], standalone_mode=False)
assert not {heavy} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", script], cwd=shelve(local_store, entry("a")).folder, check=True)


def test_fusion_favours_what_both_rankings_hold():
    assert fuse([1, 2, 3], [4, 3]) == [3, 1, 4, 2]


@given(st.text("ab 。.\n字😀", max_size=300), st.integers(50, 90))
def test_chunks_fit_and_lose_nothing(text, size):
    title, name, *pieces = chunks("关于《办法》的通知", text, size)
    assert (title, name) == ("关于《办法》的通知", "办法")
    assert all(0 < len(piece.encode()) <= size for piece in pieces)
    assert "".join("".join(pieces).split()) == "".join(text.split())


@pytest.mark.slow
@pytest.mark.skipif(not find_spec("sentence_transformers"), reason="needs the meaning extra")
def test_english_finds_chinese_with_a_real_model(project, monkeypatch):
    with monkeypatch.context() as downloading:
        downloading.setattr(socket, "getaddrinfo", RESOLVE)  # the one test that may reach the model hub
        encoder.load(TEST_MODEL)
    long = entry("通知", "各单位请按时报送材料。" * 60 + "\n\n" + "使用人脸识别技术应当取得个人同意。" * 9)
    shelve(project, entry("人工智能生成合成内容标识办法"), entry("无线电频率划分规定"), long)
    assert embed(project, model=TEST_MODEL) == 3
    assert found(project, "labelling of AI-generated content")[0] == "人工智能生成合成内容标识办法"
    assert found(project, "consent for facial recognition")[0] == "通知"
    assert found(project, "banana bread recipe") == []

    broken = project.folder / "broken"
    broken.mkdir()
    assert embed(project, model=str(broken)) == 0
    assert project.column("SELECT count(*) FROM embeddings") == [3]


def test_search_says_when_items_still_wait_to_be_embedded(project, dictionary):
    shelve(project, entry("a"), entry("b"))
    for waiting in (True, False):
        embed(project, meaning=True, chunks_per_run=1)
        assert ("embeds more" in project.cli("search", "a").stderr) is waiting
