import json
from datetime import timedelta

import pytest

from frontier_assets.demo.server import Response
from frontier_assets.model import InputError
from frontier_assets_tests.project import MONDAY
from frontier_assets_tests.sources.labs.services import GitHub
from frontier_assets_tests.sources.polling import feed, news, poll

LONG_AGO = MONDAY - timedelta(days=400)
LATER = MONDAY + timedelta(hours=4)


@pytest.fixture
def github(project, web):
    service = GitHub(web)
    service.push("lab/old", LONG_AGO)
    service.release("lab/old", "v1", LONG_AGO)
    service.commit("lab/old", "README.md", "Begin", LONG_AGO)
    project.configure(http={"mirrors": service.mirrors}, sources={"github": {"kind": "github", "org": "lab"}})
    return service


def test_the_baseline_costs_one_request_and_tells_nothing_old(project, github, web):
    assert news(project, MONDAY) == []
    assert len(web.requests) == 1


def test_repositories_releases_and_documents_are_told_once(project, github):
    poll(project, MONDAY)
    github.push("lab/long-private", LONG_AGO)
    github.push("lab/empty", LATER, size=0)
    github.push("lab/fork", LATER, fork=True)
    github.push("lab/secret", LATER, private=True)
    github.release("lab/old", "v2", LATER, name="Faster")
    github.release("lab/old", "v3", LATER, draft=True)
    for path in ("README.md", "MODEL_CARD.md", "setup.py"):
        github.commit("lab/old", path, f"Edit {path}", LATER)
    assert news(project, LATER) == [
        "lab/empty",
        "lab/long-private",
        "lab/old v2: Faster",
        "lab/old: Edit MODEL_CARD.md",
        "lab/old: Edit README.md",
    ]
    github.push("lab/old", LATER + timedelta(hours=1))
    assert news(project, LATER + timedelta(hours=4)) == []
    assert feed(project)["error"] is None


def test_a_release_without_a_push_is_found(project, github):
    poll(project, MONDAY)
    github.release("lab/old", "v2", LATER)
    assert news(project, LATER) == ["lab/old v2"]


def test_a_release_without_a_push_is_found_in_turn_in_the_quietest_repository(project, github):
    for number in range(30):
        github.push(f"lab/r{number}", LONG_AGO + timedelta(days=1))
    poll(project, MONDAY)
    github.release("lab/old", "v2", LATER)
    told = []
    for hours in (0, 4):
        github.remaining = 60
        told += news(project, LATER + timedelta(hours=hours))
    assert told == ["lab/old v2"]


def test_more_releases_than_a_page_holds_are_all_found(project, github):
    poll(project, MONDAY)
    for number in range(35):
        github.release("lab/old", f"v2.{number}", LATER)
    github.push("lab/old", LATER)
    assert len(news(project, LATER)) == 35


def test_work_beyond_the_limit_waits_and_is_not_lost(project, github):
    names = [f"lab/r{number}" for number in range(30)]
    for name in names:
        github.push(name, LONG_AGO)
    poll(project, MONDAY)
    for name in names:
        github.commit(name, "README.md", f"Edit {name}", LATER)
    github.remaining = 40
    told = news(project, LATER)
    assert "17 repositories left for the next poll" in feed(project)["warnings"]
    github.remaining = 60
    told += news(project, LATER + timedelta(hours=4))
    assert (len(told), len(set(told)), github.refused, feed(project)["warnings"]) == (30, 30, 0, "[]")


def test_a_refusal_stops_every_request_until_the_reset(project, github, web):
    project.configure(http={"retries": 3}, sources={"github": {"kind": "github", "orgs": ["lab", "other"]}})
    github.remaining = 0
    poll(project, MONDAY)
    poll(project, MONDAY + timedelta(minutes=10))
    assert len(web.requests) == 1
    assert (feed(project)["error_kind"], "GITHUB_TOKEN" in feed(project)["error"]) == ("rate_limited", True)


def test_a_repository_that_fails_is_read_again(project, github, web):
    poll(project, MONDAY)
    github.commit("lab/old", "README.md", "Edit", LATER)
    web.routes["/repos/lab/old/commits"] = Response("", 502)
    assert (news(project, LATER), feed(project)["error_kind"]) == ([], "http_error")
    del web.routes["/repos/lab/old/commits"]
    assert news(project, LATER + timedelta(days=9)) == ["lab/old: Edit"]


def test_a_personal_account_works_and_a_misspelt_one_fails_alone(project, github):
    project.configure(sources={"github": {"kind": "github", "orgs": "https://github.com/lab, lba"}})
    github.users.add("lab")
    poll(project, MONDAY)
    assert project.column("SELECT error_kind FROM feeds ORDER BY url") == [None, "moved"]


def test_the_token_never_goes_to_a_mirror(project, github, web):
    project.environment["GITHUB_TOKEN"] = "not-a-real-token"
    poll(project, MONDAY)
    assert [request.headers["Authorization"] for request in web.requests] == [None]


def test_recorded_replies_are_read(project, github, web, samples):
    def recorded(name):
        return (samples / f"services/github/{name}_body.json").read_bytes()

    poll(project, LONG_AGO - timedelta(days=4000))
    repository = json.loads(recorded("repo"))
    web.routes["/orgs/lab/repos"] = json.dumps([repository])
    web.routes["*"] = lambda request: recorded(request.path.rpartition("/")[2])
    expected = 1 + len(json.loads(recorded("releases"))) + len(json.loads(recorded("commits")))
    assert len(news(project, MONDAY)) == expected


@pytest.mark.parametrize("source", [{}, {"orgs": ["lab/repository"]}])
def test_a_source_needs_real_organisation_names(project, source):
    with pytest.raises(InputError, match="such as"):
        _ = project.configure(sources={"github": {"kind": "github", **source}}).settings
