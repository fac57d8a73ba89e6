import pytest

from frontier_assets_tests.docket.events import SHALL
from frontier_assets_tests.docket.regulator import Regulator, poll_at
from frontier_assets_tests.enrich.model_service import OVERLOADED, message


@pytest.fixture
def alert(desk, model, project, web):
    """Change one clause of a watched draft, and return the alert."""

    def after_a_change():
        board = Regulator("gov")
        desk.sources = {"gov": board.source(web.origin)}
        desk.use_model()
        web.routes |= board.routes()
        project.poll(poll_at(0))
        board.newest.rewrite(*SHALL)
        web.routes |= board.routes()
        project.poll(poll_at(1))
        (mail,) = project.new_mail()
        assert "<ins>应当</ins>" in mail.html
        return mail

    return after_a_change


def test_a_changed_clause_has_marked_english_beside_the_chinese(alert, model):
    model.answer = lambda _: message({"english": "Operators <b>shall</b> report. See https://evil.example/"})

    mail = alert()

    assert "Machine translation: Operators &lt;b&gt;shall&lt;/b&gt; report." in mail.html
    assert "evil" not in mail.html + mail.text


def test_the_alert_goes_out_when_the_model_is_down(alert, model):
    model.answer = lambda _: OVERLOADED

    assert "Machine translation" not in alert().text
    assert model.calls
