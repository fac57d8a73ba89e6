import socket
import ssl

import pytest
import trustme

from frontier_assets.demo.server import Response
from frontier_assets_tests.enrich.model_service import KEY, ModelService, error
from frontier_assets_tests.project import MONDAY
from frontier_assets_tests.sources.labs.services import GitHub

FEED = '<rss version="2.0"><channel><title>T</title><item><title>A</title><guid>1</guid></item></channel></rss>'


def test_a_source_with_a_ttl_is_read_only_when_named(project, web):
    web.routes["/feed"] = FEED
    project.configure(sources={"paid": {"kind": "feed", "url": web.origin + "/feed?token=${PAID}", "ttl": 3600}})
    assert "needs PAID" in project.cli("doctor").output

    project.environment["PAID"] = "a-paid-token"
    assert "`frontier doctor paid` reads it now" in project.cli("doctor").output
    assert not web.requests
    assert "read 1 entry" in project.cli("doctor", "paid").output


@pytest.mark.parametrize(("limit", "is_read"), [(60, False), (5000, True)])
def test_github_is_read_only_if_its_limit_leaves_room_for_a_run(project, web, limit, is_read):
    github = GitHub(web)
    github.push("lab/model", MONDAY)
    github.remaining = limit
    web.routes["/rate_limit"] = Response("{}", headers={"X-RateLimit-Remaining": str(limit)})
    project.configure(http={"mirrors": github.mirrors}, sources={"github": {"kind": "github", "org": "lab"}})

    assert ("✓ github" in project.cli("doctor").output) == is_read
    assert (github.remaining < limit) == is_read


@pytest.mark.parametrize(
    ("kind", "host", "name"),
    [("github", "api.github.com", "GITHUB_TOKEN"), ("huggingface", "huggingface.co", "HF_TOKEN")],
)
@pytest.mark.usefixtures("local_store")  # every connection is led to the stand-in
def test_a_bad_token_is_named_by_doctor_and_the_heartbeat(project, web, monkeypatch, kind, host, name):
    """A token never goes to a mirror, so the stand-in answers under the service's own name."""
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(host).configure_cert(context)
    authority.cert_pem.write_to_path(project.folder / "ca.pem")
    web.socket = context.wrap_socket(web.socket, server_side=True)
    web.routes["*"] = Response('{"message": "Bad credentials"}', 401)
    resolve, dial = socket.getaddrinfo, socket.create_connection
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *rest, **options: resolve("127.0.0.1", *rest, **options))
    monkeypatch.setattr(socket, "create_connection", lambda _, *rest, **keys: dial(web.server_address, *rest, **keys))
    project.environment[name] = "an-expired-token"
    project.configure(http={"allow_hosts": [host]}, sources={"lab": {"kind": kind, "org": "lab", "ca_file": "ca.pem"}})

    said = project.cli("doctor").output
    project.run()

    assert web.requests[0].headers["Authorization"] == "Bearer an-expired-token"
    assert f"{name} is refused" in said and "proxy" not in said
    assert f"{name} is refused" in project.new_mail()[0].text


def test_the_model_is_tried_and_its_trouble_named(project, web):
    ModelService(web)
    answer = web.routes["/v1/messages"]
    refusal = error(400, "invalid_request_error", "anthropic-workspace-id is required")
    web.routes["/v1/messages"] = lambda sent: answer(sent) if sent.headers["anthropic-workspace-id"] else refusal

    def doctor(**llm):
        project.configure(llm={"api_url": web.origin, **llm}, sources={"notes": {"kind": "capture"}})
        return project.cli("doctor").output

    assert "✗ language model: needs ANTHROPIC_API_KEY" in doctor()
    project.environment["ANTHROPIC_API_KEY"] = "a-revoked-key"
    assert "ANTHROPIC_API_KEY is refused" in doctor(workspace_id="wrkspc_1")
    project.environment["ANTHROPIC_API_KEY"] = KEY
    assert "needs the right workspace_id" in doctor()
    assert "✓ language model: claude-haiku-5-5 answers" in doctor(workspace_id="wrkspc_1")
    assert not project.data.exists()
