from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from frontier_assets.archive.search import search_archive
from frontier_assets.archive.snippets import snippet
from frontier_assets.model import BEIJING, ItemKind
from frontier_assets.store.database import once
from frontier_assets.store.filters import Filters
from frontier_assets.store.run import reading, writing
from frontier_assets.store.search import index as indexes
from frontier_assets.store.search.query import parse_query
from frontier_assets_tests.archive.shelf import SOURCES, entry, found, printed_json, shelve, write
from frontier_assets_tests.project import MONDAY, Project

TEXTS = {
    "filing": "提供者应当履行**算法**备案手续。",
    "decoy": "云计算，法律责任另行规定。计算\n\n法律。计算——法律，计算/法律。",
    "wrapped": "人工智\n能生成合成内容标识办法（征求意见稿）",
    "mixed": "国产LLM发布，用RL训练的Qwen3与ＧＰＴ－４持平。",
    "world": "A world of machines, in general. Is this news? See [the site](https://example.org/hidden).",
    "plurals": "Large language models follow policies; analyses of GPUs.",
    "scattered": "One language, a large model, a policy and an analysis. Generative too.",
    "signs": "Written in C++ for version 1.5, at 10²⁵ operations, by Schrödinger.",
    "bare": "Written in C for version 15, at 1025 operations. Near and not far.",
    "radicals": "⼈⼯审核 and ﬁne-tuning with 🤗Transformers",
}


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    project = shelve(Project(tmp_path_factory.mktemp("archive")), *(entry(*pair) for pair in TEXTS.items()))
    with reading(project.settings) as run:
        yield run


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("算法", "filing"),
        ("算法备案", "filing"),
        ("云", "decoy"),
        ("人工智能", "wrapped"),
        ("《标识办法(征求意见稿)》", "wrapped"),
        ("人工智能标识", "wrapped"),
        ("“人工智能标识”", ""),
        ("备案，算法", "filing"),
        ("llms", "mixed"),
        ("RL", "mixed"),
        ("国产LLM", "mixed"),
        ("ＬＬＭ　发布", "mixed"),
        ("qwen", "mixed"),
        ("GPT4", "mixed"),
        ("gpt-4", "mixed"),
        ("mac", ""),
        ("new", ""),
        ("hidden", ""),
        ("generative", "scattered"),
        ("policy", "plurals scattered"),
        ("analyses", "plurals scattered"),
        ("GPU", "plurals"),
        ("large language model", "plurals scattered"),
        ('"large language model"', "plurals"),
        ("「large language model」", "plurals"),
        ('"large language', "plurals scattered"),
        ("C++", "signs"),
        ("1.5", "signs"),
        ("1025", "bare"),
        ("schrodinger", "signs"),
        ("人工审核 fine tuning", "radicals"),
        ("transformer", "radicals"),
        ("算法 OR RL", "filing mixed"),
        ("policy AND gpu", "plurals"),
        ("policy -gpu", "scattered"),
        ("policy AND NOT gpu", "scattered"),
        ("-gpu", "plurals"),
        ("gener*", "scattered world"),
        ("NEAR(AND NOT", "bare"),
        ("OR", ""),
        ("*", ""),
    ],
)
def test_what_a_query_finds(archive, query, expected):
    assert sorted(hit.item.title for hit in search_archive(archive, query, Filters(), 20)) == expected.split()


@given(
    st.text() | st.lists(st.sampled_from([*"\"“”'()*^:-+{}\\。，_ ", " OR ", " AND ", "算法", "c", "1"])).map("".join)
)
@example("的 " * 5000)
@example(" OR ".join(f"w{number}" for number in range(2000)))
@example("a " + " ".join(f"-w{number}" for number in range(2000)))
@example("C# ++ ++\u0301 。a。")
def test_any_text_is_a_query(archive, text):
    assert all(hit.item.title in TEXTS for hit in search_archive(archive, text, Filters(), 20))


@given(st.data())
def test_any_piece_of_a_clause_is_found_and_marked(archive, data):
    clause = "生成合成内容标识办法"
    piece = clause[(start := data.draw(st.integers(0, 9))) : data.draw(st.integers(start + 1, 10))]
    [(text, marks)] = [
        hit.snippet for hit in search_archive(archive, piece, Filters(), 20) if hit.item.title == "wrapped"
    ]
    assert {text[left:right] for left, right in marks} == {piece}


@pytest.mark.parametrize(
    ("query", "text", "marked"),
    [
        ("算法", "计算，法律。" * 100 + "推荐算法。" + "其他。" * 100, ["算法"]),
        ("rl model", "world " * 100 + "RL trains Models. " + "curl " * 100, ["RL", "Models"]),
        ("gpt-4 c++", "ＧＰＴ－４ is not GPT-40, nor C++", ["ＧＰＴ－４", "C++"]),
        ("a b", "a " + "x " * 300 + "a b " + "x " * 300, ["a", "b"]),
    ],
)
def test_a_snippet_is_the_original_text_around_the_words(query, text, marked):
    shown, marks = snippet(parse_query(query), text)
    assert [shown[left:right] for left, right in marks] == marked
    assert shown.strip("…") in text and len(shown) < 260


def test_title_matches_come_first_then_the_best_texts(any_store):
    shelve(
        any_store,
        entry("算法推荐管理规定"),
        entry("once", "算法" + "其他内容。" * 300),
        entry("often", "算法。" * 10),
        entry("专家解读：我们应当如何看待最近发布的算法推荐管理规定及其影响"),
    )
    assert found(any_store, "算法") == ["算法推荐管理规定", found(any_store, "专家")[0], "often", "once"]
    assert found(any_store, "算法", "--limit", 1) == ["算法推荐管理规定"]


def test_json_has_the_documented_fields(project):
    shelve(
        project, entry("标题", "关于[算法](https://a.example/)的说明", url="https://b.example/1", published_at=MONDAY)
    )
    hit = {"id": 1, "title": "标题", "url": "https://b.example/1", "source": "news", "snippet": "关于算法的说明"}
    assert printed_json(project, "search", "算法") == [hit | {"published_at": "2026-10-05T07:00:00+00:00"}]
    assert printed_json(project, "search", "nothing") == []
    assert found(project, "http://www.b.example/1?utm_source=x") == ["标题"]


def test_the_terminal_shows_id_date_and_link_and_obeys_no_source(project):
    shelve(project, entry("Title", "an \x1b[2J\u202e agent", url="https://b.example/1", published_at=MONDAY))
    shown = project.cli("search", "-agent").stdout
    assert shown == "#1 Title\n  an [2J **agent**\n  2026-10-05 · news · https://b.example/1\n\n"


def test_an_earlier_version_is_found_only_on_request(any_store):
    shelve(any_store, entry("rule", "first draft"))
    shelve(any_store, entry("rule", "second draft"))
    assert [found(any_store, word) for word in ("first", "second", "draft")] == [[], ["rule"], ["rule"]]
    assert "--history" in any_store.cli("search", "first").stdout
    [old], [new] = (printed_json(any_store, "search", word, "--history") for word in ("first", "draft"))
    assert (old["version"], old["snippet"], new["snippet"]) == (1, "first draft", "second draft")
    assert any_store.cli("search", "first", "--history", "--source", "news").stdout.startswith("#1@1 rule")


def test_an_old_strong_match_is_not_buried_by_many_new_ones(any_store):
    shelve(any_store, entry("算法"), entry("old", "备案。" * 10))
    shelve(any_store, *(entry(f"第{number}条关于算法的新闻", "其中提到备案。") for number in range(1010)))
    assert [found(any_store, word)[0] for word in ("算法", "备案")] == ["算法", "old"]
    assert len(found(any_store, "备案", "--limit", 5000)) == 1011


def test_summary_author_and_english_title_are_found_even_after_a_rebuild(any_store):
    shelve(any_store, entry("标识办法", "正文", summary="摘要", author="Author One"))
    for english in ("Stale", "TC260 labelling measures"):
        write(any_store, once("UPDATE items SET title_en = ?", english))
    for _ in range(2):
        assert all(found(any_store, query) for query in ("摘要", "author one", "tc260 labelling measure"))
        assert found(any_store, "正文", "--source", "news") and not found(any_store, "stale")
        with writing(any_store.settings) as run:
            indexes.rebuild(run.db)


def test_filters(any_store):
    late = datetime(2026, 7, 1, 23, 30, tzinfo=UTC)  # already 2 July in London
    shelve(any_store, entry("AI late", published_at=late), entry("AI undated"))
    shelve(any_store, entry("AI rival", published_at=late - timedelta(hours=1)), source="rivals")
    notice = entry("AI notice", kind=ItemKind.NOTICE, published_at=datetime(2026, 7, 2, tzinfo=BEIJING))
    shelve(any_store, notice, source="cac")

    def passing(*options):
        return " ".join(sorted(title[3:] for title in found(any_store, "AI", *options)))

    assert passing("--source", "rivals", "--source", "cac") == "notice rival"
    assert passing("--source", "arxiv") == ""
    assert passing("--category", "Discourse") == "late undated"
    assert passing("--tier", "archive") == "notice"
    assert passing("--until", "2026-07-01") == "rival"
    assert passing("--since", "2026-07-02", "--until", "2026-07") == "late notice"
    assert passing("--since", "2026-10", "--tier", "digest") == "undated"
    assert "2026-07-02 · cac" in any_store.cli("search", "notice").stdout


@pytest.mark.parametrize(
    ("options", "says"),
    [
        (["--source", "cax"], "arxiv, cac"),
        (["--since", "2026-02-30"], "not a date"),
        (["--since", "2026", "--until", "2025"], "is after"),
        (["--limit", "0"], "range"),
        (["--sorce", "cac"], "no option --sorce"),
    ],
)
def test_a_wrong_call_is_named(project, options, says):
    result = shelve(project, entry("AI")).cli("search", "AI", *options)
    assert result.exit_code == 2 and says in result.stderr


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("labelling measures", ["内容标识办法"]),
        ("labeling", ["内容标识办法"]),
        ('"generative AI"', ["生成式人工智能服务规定"]),
        ("generative measures", []),
        ("sandbox", ["监管沙盒通知"]),
    ],
)
def test_english_words_of_the_glossary_find_chinese_notices(project, query, expected):
    project.configure(sources=SOURCES, glossary={"topics": {"沙盒": "sandbox"}})
    shelve(project, *map(entry, ("内容标识办法", "生成式人工智能服务规定", "监管沙盒通知")))
    assert found(project, query) == expected


def test_sorting_by_date_goes_by_publication_and_not_by_arrival(any_store):
    dated = [entry(f"agent {days}", published_at=MONDAY - timedelta(days=days)) for days in (30, 2, 400)]
    shelve(any_store, *dated, entry("other", published_at=MONDAY - timedelta(days=1)))
    assert found(any_store, "agent", "--sort", "date", "--limit", 2) == ["agent 2", "agent 30"]
    assert found(any_store, "--source", "news") == ["other", "agent 2", "agent 30", "agent 400"]


def test_a_labs_own_papers_and_releases_need_no_query(any_store):
    def paper(title, author, days):
        day = MONDAY - timedelta(days=days)
        return entry(title, kind=ItemKind.PAPER, details={"authors": [author]}, published_at=day)

    def release(org):
        details = {"event": "model", "name": "M", "ref": "M", "hub": "Hugging Face", "org": org}
        return entry(f"{org}/M", kind=ItemKind.RELEASE, details=details, published_at=MONDAY - timedelta(days=2))

    roster = {"North": {"authors": ["North Team"], "aliases": ["Polar"], "orgs": ["north-ai"]}}
    any_store.configure(sources=SOURCES, arxiv={"roster": roster})
    papers = [paper("Old report", "North Team", 9), paper("New report", "North Team", 1), paper("On Polar", "A B", 1)]
    shelve(any_store, *papers, source="arxiv")
    shelve(any_store, release("north-ai"), release("south-ai"), source="labs")
    write(any_store, once("INSERT INTO feeds (name, url_key, url, kind) VALUES ('labs', '', '', 'huggingface')"))

    assert found(any_store, "--lab", "north") == ["New report", "north-ai/M", "Old report"]
    assert found(any_store, "old", "--lab", "Polar") == ["Old report"]
    assert "It has: North." in any_store.cli("search", "--lab", "South").stderr
