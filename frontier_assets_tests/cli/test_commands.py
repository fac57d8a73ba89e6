import re
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest
from click.testing import CliRunner
from dotenv import dotenv_values

from frontier_assets.cli import COMMANDS, main
from frontier_assets.demo.feeds import Post, rss
from frontier_assets.demo.regulator import Notice, Regulator
from frontier_assets.demo.server import Response
from frontier_assets.settings.load import sections

DOCS = Path(__file__).parents[2] / "docs"


def frontier(*arguments, **options):
    return CliRunner().invoke(main, arguments, catch_exceptions=False, **options)


@pytest.fixture
def stocked(project, web):
    now = datetime.now(UTC)
    body = ["现将有关事项通知如下，请各单位遵照执行。"]
    titles = ("关于人工智能产业发展的通知", "关于量子计算产业发展的通知")
    regulator = Regulator(web, notices=[Notice(title, now.date(), body) for title in titles])
    regulator.publish()
    web.routes["/news"] = rss("News", [Post("A story", "https://news.example/1", now)])
    board = {"kind": "cac", "boards": [web.origin + regulator.board_path]}
    return project.configure(sources={"cac": board, "量子位": {"kind": "feed", "url": f"{web.origin}/news"}})


def test_init_writes_a_working_folder_and_never_overwrites(tmp_path):
    folder = tmp_path / "my folder"
    assert frontier("init", str(folder)).output.count("Wrote") == 7
    assert dotenv_values(folder / ".env") == {"DAGSTER_HOME": str(folder / ".dagster")}
    assert "not polled yet" in frontier("preview", "--config", str(folder / "config/config.yaml")).output
    assert not list(folder.rglob("*.db"))
    (folder / "config/config.yaml").write_text("mine")
    (folder / ".env").write_text("HF_TOKEN=mine")
    assert frontier("init", str(folder)).output.count("Wrote") == 1
    assert (folder / "config/config.yaml").read_text() == "mine"
    assert dotenv_values(folder / ".env").keys() == {"HF_TOKEN", "DAGSTER_HOME"}


def test_with_no_config_a_command_says_how_to_get_one():
    result = frontier("run")
    assert (result.exit_code, "frontier init" in result.output) == (2, True)


def test_the_demo_shows_a_digest_and_an_alert_and_ignores_real_accounts(web, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    result = frontier("demo", env={"TURSO_DATABASE_URL": web.origin, "FRONTIER_CONFIG": "missing.yaml"})
    assert result.exit_code == 0
    assert result.output.count("[可以] → [应当]") == 2
    assert "miit ✗ blocked" in result.output
    assert all(Path(page).exists() for page in re.findall(r"(?m)^(?:Digest|Alert): +(.*)$", result.output))
    assert not web.requests


def test_preview_marks_nothing_and_run_says_where_the_digest_is(stocked):
    assert stocked.cli("run", "--alerts-only").exit_code == 0
    assert "A story" in stocked.cli("preview").output
    assert not stocked.new_mail()
    output = stocked.cli("run").output
    assert "A story" in Path(re.search(r"digest at (.*)", output)[1]).read_text()
    assert "today has had its digest" in stocked.cli("run").output
    assert len(stocked.new_mail()) == 1


def test_run_polls_only_the_named_collectors(stocked):
    assert stocked.cli("run", "--collectors", "量子位").exit_code == 0
    assert stocked.column("SELECT source FROM source_runs") == ["量子位"]
    result = stocked.cli("run", "--collectors", "cca")
    assert (result.exit_code, "no source named 'cca'" in result.output) == (2, True)


def test_check_fetches_nothing_and_exits_1_when_a_source_is_blind(stocked, web):
    stocked.cli("run")
    assert stocked.cli("check").exit_code == 0
    web.routes["/news"] = Response("", 403)
    assert stocked.cli("run").exit_code == 0
    web.requests.clear()
    result = stocked.cli("check")
    assert result.exit_code == 1
    assert "✗ raw/量子位 fetched: blocked" in result.output
    assert not web.requests


def test_reclassify_moves_history_and_mails_nothing(stocked):
    stocked.cli("run")
    stocked.cli("use", stocked.column("SELECT id FROM items WHERE title LIKE '%量子%'")[0], "--issue", "7")
    stocked.configure(keywords=["人工智能", "量子"])
    placed = "SELECT tier, words, used_in_issue FROM items WHERE title LIKE '%量子%'"
    output = stocked.cli("reclassify", "--dry-run").output
    assert "Would move 1 of 3 items" in output
    assert "2 → 3" in output
    assert stocked.rows(placed) == [{"tier": "archive", "words": "[]", "used_in_issue": 7}]
    assert "Moved 1 of 3 items" in stocked.cli("reclassify").output
    assert stocked.rows(placed) == [{"tier": "digest", "words": '["量子"]', "used_in_issue": 7}]
    assert "量子计算" not in stocked.cli("preview").output


def test_doctor_says_what_it_read_or_how_to_mend_it_and_stores_nothing(stocked, web, tmp_path):
    stocked.environment["FEED_TOKEN"] = "a-planted-secret"
    web.routes["/paid"] = lambda request: Response(f"Bad token {request.query['token']}", 403)
    paid = {"kind": "feed", "url": web.origin + "/paid?token=${FEED_TOKEN}"}
    stocked.configure(sources={**stocked.config["sources"], "paid": paid})
    output = stocked.cli("doctor", "--save", tmp_path / "replies").output
    for expected in ("read 2 entries", "A story", "blocked: HTTP 403", "sources.paid.proxy", "✓ store", "✓ file"):
        assert expected in output
    [saved] = (tmp_path / "replies/paid").iterdir()
    assert saved.read_text() == "Bad token ${FEED_TOKEN}"
    assert "a-planted-secret" not in output + saved.name
    assert not stocked.data.exists()


def test_commands_that_run_no_assets_import_nothing_heavy(stocked, local_store):
    stocked.cli("run")
    program = """
import sys
from frontier_assets.cli import main
main(["--help"], standalone_mode=False)
assert not [name for name in sys.modules if name.startswith(("frontier_assets.cli.", "pydantic"))]
for call in (["search", "产业"], ["show", "1"], ["preview"], ["review"], ["reclassify", "--dry-run"]):
    main([*call, "--config", "config.yaml"], standalone_mode=False)
for name in ("init", "capture", "diff", "sql", "use", "people", "backup", "restore"):
    main([name, "--help"], standalone_mode=False)
assert not {"dagster", "polars", "anthropic", "httpx", "feedparser"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", program], check=True, stdout=subprocess.DEVNULL)


def test_a_run_and_its_checks_need_none_of_dagsters_databases(stocked):
    program = """
import sys
from frontier_assets.cli import main
for name in ("run", "check"):
    main([name, "--config", "config.yaml"], standalone_mode=False)
assert "dagster" in sys.modules and "sqlalchemy" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True, stdout=subprocess.DEVNULL)


def test_every_command_and_option_is_documented():
    rows = (DOCS / "commands.md").read_text().splitlines()
    for name in COMMANDS:
        [row] = [row for row in rows if re.match(rf"\| `frontier {name}\b", row)]
        options = [parameter.opts[0] for parameter in main.get_command(None, name).params]
        assert "--config" in options
        assert not [option for option in options if option[:2] == "--" and option != "--config" and option not in row]


def test_every_config_key_is_documented():
    manual = "".join(page.read_text() for page in DOCS.glob("*.md"))
    code = " ".join(re.findall(r"`([^`\n]+)`", manual))
    keys = {field.alias or name for section in sections() for name, field in section.model_fields.items()}
    assert not keys - set(re.findall(r"\w+", code))


def test_chinese_is_printed_whatever_the_locale(local_store):
    local_store.configure(sources={"notes": {"kind": "capture"}}).poll()
    command = [Path(sys.executable).with_name("frontier"), "sql", "SELECT '算法'", "--config", local_store.path]
    done = subprocess.run(command, env={"PYTHONIOENCODING": "ascii"}, capture_output=True, check=True)
    assert "算法" in done.stdout.decode()


def test_doctor_names_a_ping_address_that_is_not_set(project):
    result = project.configure(sources={"notes": {"kind": "capture"}}, digest={"ping_url": "${PING_URL}"}).cli("doctor")
    assert (result.exit_code, "digest.ping_url: needs PING_URL" in result.output) == (1, True)
