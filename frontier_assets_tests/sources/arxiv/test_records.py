import pytest
from hypothesis import given
from hypothesis import strategies as st

from frontier_assets import workers
from frontier_assets.sources.arxiv.oai import read_authors, read_page
from frontier_assets.sources.arxiv.tex import readable
from frontier_assets_tests.test_fuzz import OAI


@pytest.mark.parametrize(
    ("tex", "text"),
    [
        (
            r"J{\o}rgen J\'er\^ome Fran\c{c}ois M\"uller {\L}ukasz Mart\'{\i}n",
            "Jørgen Jérôme François Müller Łukasz Martín",
        ),
        (r"$\alpha$-mix is $2.5\times$ faster at $10^{25}$ FLOPs", "α-mix is 2.5× faster at 10²⁵ FLOPs"),
        (r"\textbf{Fast \emph{and} 50% cheaper}: {BERT} \& co", "Fast and 50% cheaper: BERT & co"),
        ("90% of runs cost $5 or $10, R&D #1 aside", "90% of runs cost $5 or $10, R&D #1 aside"),
        (r"See \url{https://example.org/~a_b}.", "See https://example.org/~a_b."),
        (r"\href{https://example.org/a}{Code}", "Code: https://example.org/a"),
        (r"\ours{} wins", "ours wins"),
        ("A title\n  on two lines, ``quoted''", 'A title on two lines, "quoted"'),
    ],
)
def test_tex_becomes_readable(tex, text):
    assert readable(tex) == text


@given(st.lists(st.sampled_from([*"${}\\^_%& a2'", r"\frac", r"\url", r"\begin", r"\sqrt", r"\href"])).map("".join))
def test_broken_tex_still_gives_one_line(tex):
    assert readable(f"Start\n{tex}").startswith("Start")


@pytest.mark.parametrize(
    ("line", "names", "places"),
    [
        ("Author One, Author Two, and Author\n Three", ["Author One", "Author Two", "Author Three"], []),
        ("Kimi Team: A.~One, Author Two, Jr.", ["Kimi Team", "A. One", "Author Two, Jr."], []),
        ("A One (1 and 2), B Two (2) ((1) Lab, City, (2) School)", ["A One", "B Two"], ["Lab, City", "School"]),
        ("A One (Lab and School) et al.", ["A One"], ["Lab and School"]),
    ],
)
def test_an_author_line_gives_names_and_institutions(line, names, places):
    assert read_authors(line) == (names, places)


def test_pages_of_arxivs_own_server_are_read(samples):
    folder = samples / "services/arxiv_oai"
    bodies = [path.read_bytes() for path in sorted(folder.glob("listrecords_arXivRaw_*"))]
    pages = [read_page(body) for body in bodies]
    first = pages[0].papers[0]
    assert (first.id, first.version, first.authors) == ("0910.4570", 2, ["Florian Herzig"])
    assert (first.submitted_at.year, first.revised_at.year, first.datestamp.year) == (2009, 2011, 2019)
    assert [(len(page.papers), bool(page.token)) for page in pages] == [(5, True), (5, True), (2, False)]
    assert "Jérôme Darmont" in [name for page in pages for paper in page.papers for name in paper.authors]
    again = read_page(bodies[0], pages[0].fingerprints)
    assert (again.papers, again.token) == ([], pages[0].token)
    assert read_page((folder / "error_noRecordsMatch.xml").read_bytes()).error == "noRecordsMatch"


def test_a_record_that_is_too_costly_to_read_holds_up_no_other(monkeypatch):
    submit = workers.pool.Pool.submit

    def crashing(pool, call):
        if b"Costly" in call.request:
            raise workers.LimitError("crashed its reader")
        submit(pool, call)

    monkeypatch.setattr(workers.pool.Pool, "submit", crashing)
    record = OAI[OAI.index("<record>") : OAI.index("</ListRecords>")]
    records = record.replace("On $", "Costly $") + record + "<resumptionToken>next</resumptionToken>"
    page = read_page(OAI.replace(record, records).encode())
    assert ([paper.title for paper in page.papers], page.unreadable, page.token) == (["On x²"], ["x"], "next")


def test_deeply_nested_tex_is_left_as_written():
    assert readable(tex := "$" + r"\frac{" * 45 + "$") == tex
