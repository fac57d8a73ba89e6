"""Every kind of secret is planted, every server echoes what it is sent, and nothing that we write may hold one."""

import json
import logging
import zlib
from datetime import UTC, datetime

import dagster as dg
import pytest

from frontier_assets.defs.build import build_definitions
from frontier_assets.demo.server import Response
from frontier_assets.settings.secrets import SERVICE_SECRETS
from frontier_assets_tests.store.sqld import free_port
from frontier_assets_tests.unattended.world import World

MARK = "planted"


def echo(status):
    def answer(request):
        said = f"{request.path}?{'&'.join(f'{key}={value}' for key, value in request.query.items())} "
        said += " ".join(request.headers.get(name, "") for name in ("Authorization", "X-Api-Key"))
        said += request.headers.get("X-Postmark-Server-Token", "")
        body = {"Message": said, "message": said, "description": said, "error": {"message": said}}
        return Response(json.dumps(body), status, {"Content-Type": "application/json"})

    return answer


def feed_that_links_to_itself(request):
    link = f"https://news.example/story?token={request.query['token']}"
    now = datetime.now(UTC).isoformat()
    return (
        f'<feed xmlns="http://www.w3.org/2005/Atom"><title>{link}</title><entry><id>{link}</id><title>人工智能</title>'
        f'<link href="{link}"/><updated>{now}</updated><summary>{link}</summary></entry></feed>'
    )


@pytest.fixture
def planted(local_store, web):
    world = World(web, datetime.now(UTC))
    names = {*SERVICE_SECRETS, "FEED_TOKEN"} - {"TURSO_DATABASE_URL"}
    local_store.environment |= {name: f"{MARK}-{name.lower()}" for name in names}
    local_store.environment["PING_URL"] = f"{web.origin}/{MARK}-ping"
    host, closed = web.origin.removeprefix("http://"), f"127.0.0.1:{free_port()}"
    web.routes |= {"*": echo(401), "/broken": echo(500), "/junk": echo(200), "/own": feed_that_links_to_itself}
    web.routes["/away"] = lambda request: Response("", 302, {"Location": f"/away?token={request.query['token']}"})
    feeds = [f"{web.origin}/{path}?token=${{FEED_TOKEN}}" for path in ("own", "refused", "broken", "junk", "away")]
    feeds += [f"{web.origin}/own?token={MARK}-written-out", f"http://reader:{MARK}-password@{host}/refused"]
    feeds += [f"http://{closed}/${{FEED_TOKEN}}/feed"]
    hubs = ("https://api.github.com", "https://github.com", "https://huggingface.co")
    sources = {
        **world.sources,
        "feeds": {"kind": "feed", "urls": feeds},
        "proxied": {"kind": "feed", "url": f"{web.origin}/own", "proxy": f"http://me:{MARK}-proxy@{closed}"},
        "private": {"kind": "notices", "boards": [f"{web.origin}/board/?token=${{FEED_TOKEN}}"]},
        **{kind: {"kind": kind, "orgs": ["lab"]} for kind in ("github", "huggingface")},
    }
    local_store.configure(
        sources=sources,
        http={"mirrors": dict.fromkeys(hubs, f"{web.origin}/mirror")},
        llm={"api_url": web.origin},
        telegram={"chat_id": 1, "api_url": web.origin},
        digest={"time": "00:00", "ping_url": "${PING_URL}"},
    )
    return local_store, world


def through_dagster(project, home):
    home.mkdir()
    (home / "dagster.yaml").write_text("telemetry: {enabled: false}")
    definitions, today = build_definitions(project.settings), datetime.now(project.settings.timezone).date()
    with dg.DagsterInstance.from_config(str(home)) as instance:
        assert definitions.resolve_job_def("daily").execute_in_process(instance=instance, partition_key=str(today))
        sending = definitions.resolve_job_def("deliver_outbox")
        assert not sending.execute_in_process(instance=instance, raise_on_error=False).success


def test_no_secret_reaches_a_log_the_store_a_mail_an_export_or_dagster(planted, web, caplog, capfd):
    project, world = planted
    caplog.set_level(logging.DEBUG)
    outputs = [project.cli("run", "--alerts-only").output]
    world.amend(world.consultations[0])
    project.configure(email={"via": "postmark", "api_url": web.origin})
    through_dagster(project, project.folder / "dagster")
    for email in ({"via": "resend", "api_url": web.origin}, {"via": "file"}):
        outputs += [project.configure(email=email).cli(command).output for command in ("doctor", "run")]
    commands = ["preview", "check", "review", "backup", "export items.jsonl", "export versions versions.csv"]
    outputs += [project.cli(*command.split()).output for command in commands]
    mail = project.new_mail()
    packed = project.column("SELECT data FROM blobs UNION ALL SELECT body FROM outbox WHERE body IS NOT NULL")
    project.environment["TURSO_DATABASE_URL"] = f"{web.origin}/{MARK}-database"
    outputs.append(project.cli("run").output)

    assert len(mail) == 2
    assert "Turso refused" in outputs[-1]
    assert any(MARK in request.path for request in web.requests)
    files = [path for path in project.folder.rglob("*") if path.is_file() and path != project.path]
    written = {
        "terminal": "\n".join([*outputs, *capfd.readouterr()]),
        "log": caplog.text,
        "mail": "".join(one.subject + one.text + one.html for one in mail),
        "compressed": b"".join(map(zlib.decompress, packed)).decode(errors="replace"),
        "mirror": "".join(str(request.headers) for request in web.requests if request.path.startswith("/mirror")),
        **{str(path): path.read_bytes().decode(errors="replace") for path in files},
    }
    leaks = {name: text[max(0, at - 150) : at + 50] for name, text in written.items() if (at := text.find(MARK)) >= 0}
    assert not leaks, "\n".join(map(repr, leaks.items()))
