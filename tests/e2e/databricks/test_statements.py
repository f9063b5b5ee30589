"""Waiting for statements, giving up on them, and a busy workspace."""

import signal

import pytest

from tests.e2e.databricks.orders import LOAD, MODES, PATIENT


def test_a_load_waits_for_a_cold_warehouse(shared, ws):
    ws.warehouse.stop()
    third_poll = ws.faults.hang(method="GET", statement=LOAD, skip=2)
    process = shared.save().start(1)
    assert third_poll.wait()
    assert [each.state for each in ws.statements()] == ["PENDING"]
    ws.warehouse.finish_starting()
    third_poll.release()
    assert process.wait() == 0, process.communicate()
    assert shared.ids() == [1]


def test_a_statement_is_cancelled_at_its_deadline(shared, ws):
    with ws.hold(LOAD):
        shared.save().fails(1, "time limit of 1 s", env={"WEIR_STATEMENT_TIMEOUT_SECONDS": "1"})
    assert [each.state for each in ws.statements(LOAD)] == ["CANCELED"]
    assert (shared.ids(), ws.files()) == ([], {})


def test_ctrl_c_cancels_the_statement_and_removes_the_parts(shared, ws):
    with ws.hold(LOAD) as hold:
        process = shared.save().start(1)
        statement = hold.wait()
        process.send_signal(signal.SIGINT)
        assert process.wait() != 0
    assert (statement.state, shared.ids(), ws.files()) == ("CANCELED", [], {})


def test_a_failure_inside_a_200_fails_the_run(shared, ws):
    ws.fail(LOAD, "[DELTA_VIOLATE_CONSTRAINT] A check failed.\n== SQL ==\nnoise")
    assert "noise" not in shared.save().fails(1, "A check failed.")["error"]


@pytest.mark.parametrize("status", [429, 503])
def test_a_busy_workspace_is_asked_again(shared, ws, status):
    faults = [
        ws.faults.answer(status, retry_after=0, **where)
        for where in (
            {"path": "/oidc/"},
            {"path": "/tables/"},
            {"method": "PUT"},
            {"method": "POST", "statement": LOAD},
            {"method": "GET", "statement": LOAD},
        )
    ]
    shared.save(MODES["merge"]).loads(1, env=PATIENT)
    assert [fault.hits for fault in faults] == [1] * 5
    assert (shared.ids(), len(ws.statements(LOAD))) == ([1], 1)


@pytest.mark.parametrize("status", [429, 503])
def test_a_retry_after_beyond_the_budget_ends_the_run_and_blocks_nothing(shared, ws, status):
    with ws.faults.answer(status, retry_after=3600, statement=LOAD, times=None) as fault:
        shared.save(MODES["merge"]).fails(1, f"HTTP {status}", env=PATIENT)
    assert (fault.hits, ws.files()) == (1, {})
    shared.loads(2)
    assert shared.ids() == [2]


def test_a_listing_goes_on_past_empty_pages(shared, ws):
    ws.faults.answer(200, body=b'{"next_page_token": "more"}', path="/history/")
    ws.faults.answer(200, body=b"{}", path="/history/")
    ws.faults.drop(method="POST", statement=LOAD)
    shared.save(MODES["merge"]).fails(1, "may or may not")
    assert [each.text("page_token") for each in ws.requests(path="/history/")][:2] == [None, "more"]
