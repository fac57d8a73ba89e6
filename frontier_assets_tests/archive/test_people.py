import json
from datetime import UTC, datetime

import polars
import pytest

from frontier_assets.archive.people import LabPaper, Person
from frontier_assets.demo.arxiv import Paper
from frontier_assets_tests.project import MONDAY


@pytest.fixture
def papers(arxiv, desk):
    bylines = [
        ["Northlab Team", "Author One", "Author Both", "Author Everywhere", "Author Once"],
        ["Northlab Team", "Author One", "Author One", "Author Both", "Author Everywhere"],
        ["Southlab Team", "Author Both"],
        ["Author Everywhere", "Author Outside"],
        ["Author Everywhere", "Author Outside"],
    ]
    arxiv.announce(
        MONDAY.date(),
        [
            Paper(f"2610.0000{day}", f"Paper {day}", authors=authors, submitted=datetime(2026, 9, day, tzinfo=UTC))
            for day, authors in enumerate(bylines, 1)
        ],
    )
    desk.gather()


def listed(project, *arguments):
    return {(one["name"], one["lab"]): one for one in json.loads(project.cli("people", "--json", *arguments).stdout)}


def test_a_person_has_dates_and_papers_as_evidence(papers, project):
    person = listed(project)["Author One", "Northlab"]

    assert (person["first_seen"], person["last_seen"]) == ("2026-09-01", "2026-09-02")
    assert [paper["title"] for paper in person["papers"]] == ["Paper 2", "Paper 1"]
    assert "https://arxiv.org/abs/2610.00001" in project.cli("people", "author", "one").output


def test_one_name_at_two_labs_is_two_people(papers, project):
    found = listed(project, "both")

    assert {key: len(one["papers"]) for key, one in found.items()} == {
        ("Author Both", "Northlab"): 2,
        ("Author Both", "Southlab"): 1,
    }
    assert "namesake at Southlab" in project.cli("people").output


def test_teams_and_outsiders_are_not_listed(papers, project):
    assert list(listed(project, "--lab", "southlab")) == [("Author Both", "Southlab")]
    assert listed(project, "outside") == {}


def test_only_a_recurring_and_telling_name_is_suggested(papers, project):
    assert list(listed(project, "--suggest")) == [("Author One", "Northlab")]
    assert "Worth adding to arxiv.roster.Northlab.authors: Author One\n" in project.cli("people").output

    project.config["arxiv"]["roster"]["Northlab"]["authors"].append("author one")
    assert listed(project.configure(), "--suggest") == {}


@pytest.mark.parametrize(
    ("name", "suggested"), [("Wei Wang", False), ("Xiang Zhou", False), ("A. B. One", False), ("Author One", True)]
)
def test_short_names_are_too_common_to_suggest(name, suggested):
    evidence = [LabPaper(1, "A paper", None, "2026-09-01", "lab_author")] * 9
    assert Person(name, "Northlab", evidence, False, [], 0).suggested is suggested


def test_a_roster_edit_shows_at_once_and_reclassify_completes_it(papers, project):
    roster = project.config["arxiv"]["roster"]
    roster["Lab South"] = roster.pop("Southlab")
    project.configure()

    assert "No longer on the roster: Southlab" in project.cli("people").stderr
    assert {lab for _, lab in listed(project)} == {"Northlab"}

    project.cli("reclassify")
    assert {lab for _, lab in listed(project)} == {"Northlab", "Lab South"}
    assert project.column("SELECT DISTINCT lab FROM people") == ["Lab South", "Northlab"]


def test_the_tables_are_in_sql_and_export(papers, project):
    assert "Author Once" in project.cli("sql", "SELECT name FROM authorships").output
    project.cli("export", "people")
    assert "Author Once" in polars.read_parquet("people.parquet")["name"]


def test_an_unknown_lab_is_a_wrong_call(papers, project):
    result = project.cli("people", "--lab", "Westlab")

    assert result.exit_code == 2
    assert "Northlab, Southlab" in result.output
