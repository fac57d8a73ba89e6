import datetime

import pytest

from frontier_assets.admin.init import STARTER
from frontier_assets.model import InputError
from frontier_assets.settings.load import load_settings

PLAIN = """\
timezone: Asia/Shanghai
digest: {time: "17:30"}
email:
  via: file
  to: [analyst@example.org]
keywords: [人工智能, 算法]
sources:
  news:
    kind: feed
    category: rivals
    urls: ["https://example.org/feed?a=1,2"]
"""


def load(folder, content, environment=None):
    path = folder / "config.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_settings(path, environment)


@pytest.mark.parametrize(
    "saved",
    [
        PLAIN.encode("utf-8-sig"),
        PLAIN.encode("utf-16"),
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace('"17:30"', "17:30"),
        PLAIN.replace('"17:30"', "“17：30”"),
        PLAIN.replace("人工智能, 算法", "人工智能，算法"),
        PLAIN.replace("[人工智能, 算法]", "人工智能、算法"),
        PLAIN.replace("[人工智能, 算法]", "【人工智能，算法】"),
        PLAIN.replace("[人工智能, 算法]", "人工智能\u3000算法"),
        PLAIN.replace("人工智能, 算法", "人工智能 算法"),
        PLAIN.replace("[analyst@example.org]", "analyst@example.org"),
        PLAIN.replace('["https://example.org/feed?a=1,2"]', "https://example.org/feed?a=1,2"),
        PLAIN.replace("kind: feed", "kind: Feed").replace("rivals", "RIVALS").replace("via: file", "via: File"),
        PLAIN.replace(": ", "："),
        PLAIN.replace(": ", ":\u3000"),
        PLAIN.replace("  ", "\u3000"),
        PLAIN.replace("  ", "\t"),
        PLAIN.replace(" ", "\u00a0"),
        PLAIN + "alerts:\n",
    ],
)
def test_a_config_reads_the_same_however_it_was_typed_or_saved(tmp_path, saved):
    expected = load(tmp_path, PLAIN).model_dump()
    assert expected["digest"]["time"] == datetime.time(17, 30)
    assert load(tmp_path, saved).model_dump() == expected


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("keywords", "keyword", "keyword: unknown key. Did you mean keywords?"),
        ("category", "catagory", "sources.news.catagory: unknown key. Did you mean category?"),
        ("  via", "  retries: 1\n  via", "email.retries: unknown key. It belongs under http"),
        ("kind: feed", "kind: fed", "sources.news.kind: 'fed' is not one of"),
        ("    kind: feed\n", "", "sources.news.kind: this key is required"),
        ("rivals", "rival", "Did you mean rivals?"),
        ("Asia/Shanghai", "Asia/Shangai", "timezone: 'Asia/Shangai' is not a time zone. Did you mean Asia/Shanghai?"),
        ("17:30", "half past five", "digest.time: write hours and minutes"),
        ("https://example.org", "example.org", "sources.news.urls[0]: write a whole address"),
        ("keywords", "timezone", "line 6: the key 'timezone' appears twice"),
        ("算法]", "算法", "line 7"),
        ("    kind", "\tkind", "The file has tabs"),
        ("news:", "digest:", "kept for records of sent mail"),
        ("news:", "my news:", "a name may hold only"),
        ("keywords:", "http: {timeout: soon}\nkeywords:", "http.timeout: should be a valid number"),
        ("keywords:", "data_dir: ~nobody-here/data\nkeywords:", "data_dir: ~nobody-here is nobody's home"),
        ("[人工智能, 算法]", "&loop [*loop]", "an alias"),
        (PLAIN, "", "sources: this key is required"),
        (PLAIN, "- a list", "expected `key: value` pairs"),
    ],
)
def test_a_mistake_names_its_key_and_the_likely_fix(tmp_path, old, new, message):
    with pytest.raises(InputError) as caught:
        load(tmp_path, PLAIN.replace(old, new))
    assert message in str(caught.value)


def test_a_mistake_exits_2_without_a_traceback(project):
    result = project.configure(sources={"news": {"kind": "feed"}}).cli("run")
    assert result.exit_code == 2
    assert "sources.news: give url, urls or opml" in result.output
    assert not project.data.exists()


def test_a_mistake_does_not_show_a_token(tmp_path):
    with pytest.raises(InputError) as caught:
        load(tmp_path, "sources:\n  a: {kind: feed, url: https://example.org/?token=hunter2-hunter2&x={y}}")
    assert "hunter2" not in str(caught.value)


def test_words_that_yaml_would_convert_stay_words(tmp_path):
    assert load(tmp_path, PLAIN.replace("人工智能, 算法", "no, 1.50, 2026-01-01")).keywords == (
        "no",
        "1.50",
        "2026-01-01",
    )


def test_paths_start_at_the_file_and_the_environment_wins_over_its_env_file(tmp_path, monkeypatch):
    (tmp_path / "project/config").mkdir(parents=True)
    (tmp_path / "project/.env").write_text("HF_TOKEN=saved\nGITHUB_TOKEN=saved\n")
    (tmp_path / ".env").write_text("RESEND_API_KEY=another-project\n")
    monkeypatch.setenv("GITHUB_TOKEN", "exported")
    settings = load(tmp_path / "project/config", PLAIN)
    assert settings.data_dir == tmp_path / "project/data"
    assert [*map(settings.secrets.get, ("HF_TOKEN", "GITHUB_TOKEN", "RESEND_API_KEY"))] == ["saved", "exported", None]


def test_the_starter_config_is_valid():
    assert {"cac", "tc260", "miit", "arxiv"} <= load_settings(STARTER / "config.yaml", {}).sources.keys()
