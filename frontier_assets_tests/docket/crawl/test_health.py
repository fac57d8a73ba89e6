"""What the digest and the config check say about boards."""

from datetime import timedelta

import pytest

from frontier_assets.demo.server import Response
from frontier_assets.model import InputError
from frontier_assets_tests.docket.regulator import NOT_FOUND, Regulator, bulletin
from frontier_assets_tests.project import MONDAY


def test_blocked_moved_restructured_and_quiet_read_differently(project, web):
    boards = {name: Regulator(name) for name in ("north", "south", "east", "west")}
    boards["east"].config["selectors"] = {"rows": "ul.rows > li"}
    project.configure(sources={name: board.source(web.origin) for name, board in boards.items()})

    def digest_on(day):
        web.routes = {path: answer for board in boards.values() for path, answer in board.routes().items()}
        project.run(MONDAY + timedelta(days=day))
        [digest] = project.new_mail()
        return digest.text

    digest_on(0)
    boards["north"].answers["*"] = Response("", 521)
    boards["south"].answers["*"] = NOT_FOUND
    boards["east"].design, boards["east"].posts = "legacy", [bulletin(number, 1) for number in range(10, 14)]
    text = digest_on(2)

    for said in ("north ✗ blocked", "south ✗ moved", "east ✗ restructured", "west ✓ (0)", "last success 2 days ago"):
        assert said in text


@pytest.mark.parametrize(
    ("boards", "complaint"),
    [
        ([], "give boards or pages"),
        (["https://a.gov.cn/", {"url": "https://a.gov.cn/", "docket": True}], "listed twice"),
        ([{"url": "https://a.gov.cn/", "selectors": {"body": "div["}}], "not a CSS selector"),
    ],
)
def test_a_mistake_in_the_boards_is_named(project, boards, complaint):
    project.configure(sources={"gov": {"kind": "notices", "boards": boards}})
    with pytest.raises(InputError, match=complaint):
        _ = project.settings
