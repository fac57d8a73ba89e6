import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from frontier_assets.demo.arxiv import Paper
from frontier_assets.demo.server import Response, serve
from frontier_assets.enrich.affiliations.institutions import institutions_in_html, institutions_in_tei
from frontier_assets.net.network import Network
from frontier_assets_tests.project import MONDAY

PEOPLE = ["Author One", "Author Two"]
TEI = """<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><sourceDesc>
<author><persName>Author One</persName><affiliation><orgName>Northlab Inc.</orgName></affiliation></author>
</sourceDesc></teiHeader></TEI>"""


def span(classes, text):
    return f'<span class="{classes}">{text}</span>'


def contact(text):
    return span("ltx_contact ltx_role_affiliation", span("ltx_contact_name", "Affiliation:&nbsp;") + text)


def note(role, text):
    return span(f"ltx_note ltx_role_{role}", f"<sup>†</sup>{span('ltx_note_type', f'{role}: ')}{text}")


def page(names="Author One", beside="", after=""):
    author = span("ltx_creator ltx_role_author", span("ltx_personname", names) + beside)
    return f'<div class="ltx_authors">{author}</div><div class="ltx_abstract">We beat Southlab.</div>{after}'


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (page(beside=contact("Northlab, Beijing") + contact("Northlab, Beijing")), ["Northlab, Beijing"]),
        (page(beside=contact("<sup>1</sup>East University <sup>2</sup>Northlab")), ["East University", "Northlab"]),
        (
            page(beside=contact("East University\u2003Northlab<br>{one, two}@north.example")),
            ["East University", "Northlab"],
        ),
        (page(beside=contact("Author Two<br>University of\n the East")), ["University of the East"]),
        (page(beside=contact("Project Page: <a>north.example/x</a><br>*Equal contribution")), []),
        (
            page(beside=contact(r"\textsuperscript{1}Northlab \and $^2$East University")),
            ["Northlab", "East University"],
        ),
        (page("Author One*Author TwoNorthlab Technology"), ["Northlab Technology"]),
        (page("Author X. One<math><mn>1</mn></math>, and Author Two<br><b>北方实验室</b>"), ["北方实验室"]),
        (page(beside=note("thanks", "Author One is with the Northlab (e-mail: a@north.example).")), ["Northlab"]),
        (page(beside=note("thanks", "Work done while visiting Southlab. We thank Southlab.")), []),
        (
            page(after=note("address", "East University<sup>1</sup>, Northlab<sup>2</sup>")),
            ["East University", "Northlab"],
        ),
        (
            page(
                beside=contact(span("ltx_affiliation_institution", "Northlab") + span("ltx_affiliation_city", "Oslo"))
            ),
            ["Northlab"],
        ),
        (page(beside=contact("Northlab (NL) (corresponding author), Email: a@north.example")), ["Northlab (NL)"]),
        (page(beside=contact("One Motors")), ["One Motors"]),
        ("<p>No HTML for this paper</p>", []),
    ],
)
def test_institutions_are_read_however_the_authors_laid_them_out(html, expected):
    assert list(institutions_in_html(html.encode(), PEOPLE)) == expected


@given(st.text(), st.binary())
def test_any_page_gives_short_single_lines(text, data):
    found = institutions_in_html(page(text, contact(text)).encode() + data, PEOPLE) + institutions_in_tei(data)
    assert all(len(one) <= 200 and len(one.splitlines()) == 1 for one in found)


def test_a_real_grobid_header(samples):
    (header,) = (samples / "services/grobid").iterdir()
    assert institutions_in_tei(header.read_bytes()) == (
        "Allen Institute for Artificial Intelligence",
        "Paul G. Allen School of Computer Science & Engineering, University of Washington",
    )


@pytest.fixture
def listing(arxiv, project):
    arxiv.announce(
        MONDAY.date(),
        [
            Paper("2610.00001", "An LLM for LLM agents"),
            Paper("2610.00002", "A study", "We use an LLM."),
            Paper("2610.00003", "Tuning Northwind"),
            Paper("2610.00004", "Graph colouring"),
            Paper("2610.00005", "A report", authors=["Southlab Team"]),
        ],
    )
    project.configure(affiliations={}, arxiv=project.config["arxiv"] | {"top": 1})


def fetched(web):
    return [request.path for request in web.requests if request.path.startswith(("/html", "/pdf"))]


def test_only_papers_that_could_move_are_looked_up_once_and_one_becomes_its_labs_own(listing, desk, web, project):
    web.routes["/html/2610.00001v1"] = page(beside=contact("Northlab, Beijing"))
    web.routes["/html/2610.00003v1"] = page(beside=contact("East University"))

    assert desk.enrich() == {"papers_looked_up": 3, "papers_at_a_lab": 1}
    assert fetched(web) == ["/html/2610.00003v1", "/html/2610.00001v1", "/html/2610.00002v1"]
    assert project.column("SELECT rule FROM items WHERE tier = 'digest' ORDER BY url") == [
        *("lab_affiliation", "keyword", "mention", "lab_author")
    ]

    project.run()
    assert len(fetched(web)) == len(set(fetched(web)))
    assert "written at Northlab, Beijing" in project.new_mail()[0].text
    project.cli("reclassify")
    assert project.column("SELECT lab FROM people") == ["Northlab", "Southlab"]


@pytest.mark.parametrize("status", [403, 429, 503])
def test_the_first_sign_of_trouble_ends_the_look_up(listing, desk, web, project, status):
    project.configure(http={"retries": 3})
    web.routes["*"] = Response("", status)

    assert desk.enrich()["papers_looked_up"] == 0
    assert len(fetched(web)) == 1


def test_a_paper_that_arxiv_cannot_serve_costs_only_itself(listing, desk, web):
    web.routes["/html/2610.00003v1"] = Response("", 500)
    web.routes["/html/2610.00001v1"] = page(beside=contact("Northlab, Beijing"))

    assert desk.enrich() == {"papers_looked_up": 3, "papers_at_a_lab": 1}


def test_what_was_found_within_the_budget_is_kept(listing, desk, web, project):
    released = threading.Event()
    project.configure(affiliations={"budget": 3})
    web.routes["/html/2610.00003v1"] = page(beside=contact("Southlab"))
    web.routes["*"] = lambda _: str(released.wait(30))

    desk.enrich()
    released.set()

    assert project.column("SELECT affiliations FROM items WHERE affiliations IS NOT NULL") == ['["Southlab"]']


def test_requests_are_three_seconds_apart(listing, desk, project, monkeypatch):
    desk.gather()
    project.configure(http={"delay": 1})
    delays, turn = [], Network.turn
    monkeypatch.setattr(Network, "turn", lambda self, url, delay: delays.append(delay) or turn(self, url, 0))

    desk.enrich()

    assert delays[-3:] == [3, 3, 3]


def test_grobid_reads_the_pdf_of_a_paper_with_no_page(listing, desk, web, project):
    web.routes["/html/2610.00003v1"] = page(beside=contact("East University"))
    web.routes["/pdf/2610.00001v1"] = b"%PDF-1.7 the paper"
    with serve() as grobid:
        grobid.routes["/api/processHeaderDocument"] = TEI
        project.configure(affiliations={"grobid_url": grobid.origin})

        assert desk.enrich()["papers_at_a_lab"] == 1

    (request,) = grobid.requests
    assert request.headers["Accept"] == "application/xml"
    assert b'name="input"' in request.body and b"%PDF-1.7 the paper" in request.body
    assert b'name="consolidateHeader"\r\n\r\n0' in request.body
    assert "/pdf/2610.00003v1" not in fetched(web)


def test_no_more_pdfs_are_fetched_once_grobid_is_found_down(listing, desk, web, project):
    web.routes["/pdf/2610.00003v1"] = b"%PDF-1.7"
    with serve() as gone:
        project.configure(affiliations={"grobid_url": gone.origin})

    assert desk.enrich()["papers_looked_up"] == 3
    assert [path for path in fetched(web) if path.startswith("/pdf")] == ["/pdf/2610.00003v1"]
