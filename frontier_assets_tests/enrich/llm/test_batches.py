import json
from datetime import timedelta

import pytest

from frontier_assets.enrich.llm import batches
from frontier_assets_tests.enrich.model_service import BATCHES, OVERLOADED, TOKENS_A_CALL, error, material, message
from frontier_assets_tests.project import MONDAY

LATER = MONDAY + timedelta(hours=4)
TITLES = ("旧闻一", "旧闻二", "旧闻三")
ALL_GLOSSED = {title: f"English of {title}" for title in TITLES}


@pytest.fixture(autouse=True)
def history(desk):
    desk.publish(*TITLES, old=True)


def titles(batch):
    return {material(request["params"])["title"] for request in batch}


def crash_on_submitting(desk, monkeypatch, *, after_sending):
    submit = batches.submit

    async def dying(*arguments):
        if after_sending:
            await submit(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(batches, "submit", dying)
        desk.enrich()


def test_history_goes_in_one_batch_whose_unordered_results_a_later_run_collects(desk, model):
    assert desk.enrich()["history_submitted"] == 3
    assert desk.spent > 3 * 1000
    desk.enrich(LATER)
    assert not any(desk.glosses.values())

    model.end_batches()
    assert desk.enrich(LATER)["history_glossed"] == 3

    assert desk.glosses == ALL_GLOSSED
    assert (len(model.batches), model.calls, desk.spent) == (1, [], 3 * TOKENS_A_CALL)
    desk.web.requests.clear()
    desk.enrich(LATER)
    assert not any(request.path.startswith("/v1") for request in desk.web.requests)


def test_history_is_glossed_through_a_gateway_that_lists_no_batches(desk, model):
    create = desk.web.routes[BATCHES]
    desk.web.routes[BATCHES] = lambda request: create(request) if request.method == "POST" else error(404, "not_found")
    desk.enrich()
    model.end_batches()
    desk.enrich(LATER)
    assert desk.glosses == ALL_GLOSSED


def test_expired_and_errored_requests_are_sent_again_and_refused_ones_are_not(desk, model, project):
    outcomes = {
        "旧闻一": {"type": "expired"},
        "旧闻二": {"type": "errored", "error": {"type": "error", "error": {"type": "api_error", "message": "Oops"}}},
        "旧闻三": {"type": "succeeded", "message": message("", "refusal")},
    }
    desk.enrich()
    model.end_batches(lambda asked: outcomes[asked["title"]])
    desk.enrich(LATER)
    model.end_batches()
    desk.enrich(LATER)

    assert list(map(titles, model.batches.values())) == [set(TITLES), {"旧闻一", "旧闻二"}]
    assert desk.glosses == ALL_GLOSSED | {"旧闻三": None}
    assert desk.spent == 3 * TOKENS_A_CALL
    assert len(project.rows("SELECT * FROM unglossed")) == 1


def test_a_batch_submitted_just_before_a_crash_is_found_among_others_and_not_paid_twice(desk, model, monkeypatch):
    params = {"messages": [{"content": json.dumps({"title": "another program's"})}]}
    foreign = [{"custom_id": f"other-{number}", "params": params} for number in range(3)]
    model.add_batch(foreign)
    crash_on_submitting(desk, monkeypatch, after_sending=True)
    model.add_batch(foreign)

    desk.enrich(LATER)
    model.end_batches()
    desk.enrich(LATER)

    assert len(model.batches) == 3
    assert desk.glosses == ALL_GLOSSED
    assert desk.spent == 3 * TOKENS_A_CALL


def test_a_batch_that_a_crash_kept_from_going_is_sent_once_that_is_certain(desk, model, monkeypatch):
    crash_on_submitting(desk, monkeypatch, after_sending=False)

    desk.enrich(MONDAY + timedelta(minutes=1))
    assert not model.batches
    desk.enrich(LATER)

    assert list(map(titles, model.batches.values())) == [set(TITLES)]


def test_a_server_error_on_submitting_is_not_taken_for_a_no(desk, model):
    model.after_creating = error(500, "api_error")
    desk.enrich()
    assert "HTTP 500" in desk.warnings()[0]

    model.end_batches()
    desk.enrich(LATER)

    assert len(model.batches) == 1
    assert desk.glosses == ALL_GLOSSED


def test_a_batch_that_was_turned_away_costs_nothing_and_goes_next_time(desk, model, web):
    working = web.routes[BATCHES]
    web.routes[BATCHES] = lambda request: OVERLOADED if request.method == "POST" else working(request)
    desk.enrich()
    assert desk.spent == 0

    web.routes[BATCHES] = working
    assert desk.enrich()["history_submitted"] == 3


def test_a_batch_that_has_vanished_does_not_block_history(desk, model, web):
    desk.enrich()
    web.routes[f"{BATCHES}/msgbatch_1"] = error(404, "not_found_error")

    assert desk.enrich(LATER)["history_submitted"] == 3


def test_history_leaves_part_of_the_cap_and_goes_on_the_next_day(desk, model):
    desk.use_model(daily_tokens=9500)

    assert desk.enrich()["history_submitted"] == 2
    assert desk.spent <= 9500 * 0.75
    model.end_batches()
    assert desk.enrich(MONDAY + timedelta(days=1))["history_submitted"] == 1


def test_a_text_that_waits_in_a_batch_is_not_also_asked_directly(desk, model):
    desk.enrich()
    desk.publish("旧闻一", feed="rules")

    desk.enrich(LATER)

    assert model.calls == []


def test_history_can_be_left_alone(desk, model):
    desk.use_model(history="none")
    desk.enrich()
    assert not model.batches
