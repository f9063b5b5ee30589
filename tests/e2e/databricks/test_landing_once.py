"""Lost answers, crashes and repeats neither lose rows nor double them."""

import pytest

from tests.e2e.databricks.orders import LOAD, MODES, mentions

SUBMIT = {"method": "POST", "path": "/statements/?$", "statement": LOAD}


def kill_at(trap, orders, row):
    process = orders.start(row)
    trap.wait()
    process.kill()
    process.wait()


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("status", [None, 503, 504])
def test_a_write_whose_answer_is_lost_lands_once(shared, ws, mode, status):
    if status:
        ws.faults.answer(status, applied=True, **SUBMIT)
    else:
        ws.faults.drop(applied=True, **SUBMIT)
    shared.save(MODES[mode]).loads(1)
    assert (shared.ids(), ws.files()) == ([1], {})
    assert mode == "append" or len(ws.requests(**SUBMIT)) == 1


def test_copy_into_is_repeated_with_the_same_paths(shared, ws):
    late = ws.faults.defer(**SUBMIT)
    shared.save().loads(1)
    late.apply()
    first, second = ws.statements(LOAD)
    assert (first.text, shared.ids()) == (second.text, [1])


def test_a_lost_poll_is_settled_by_the_statements_id(shared, weir, ws):
    with ws.faults.drop(method="GET", statement=LOAD, times=None):
        run = shared.save().fails(1, "may or may not")
        assert ws.files()
    shared.loads(2)
    assert (shared.ids(), ws.files(), len(ws.statements(LOAD))) == ([1, 2], {}, 2)
    assert weir.ok("runs", run["runId"])["status"] == "warning"


@pytest.mark.parametrize("mode", ["append", "merge"])
@pytest.mark.parametrize(
    ("where", "landed"),
    [
        pytest.param({"method": "PUT"}, [], id="uploading"),
        pytest.param(SUBMIT, [1], id="submitting"),
        pytest.param({"method": "GET", "statement": LOAD}, [1], id="polling"),
        pytest.param({"method": "DELETE"}, [1], id="cleaning"),
    ],
)
def test_the_next_run_settles_one_that_was_killed(shared, ws, mode, where, landed):
    with ws.faults.hang(applied=True, **where) as fault:
        kill_at(fault, shared.save(MODES[mode]), 1)
    shared.loads(2)
    assert (shared.ids(), ws.files()) == ([*landed, 2], {})


def test_a_statement_that_databricks_has_forgotten_is_found_in_the_history(shared, ws):
    with ws.faults.hang(applied=True, method="GET", statement=LOAD) as fault:
        kill_at(fault, shared.save(MODES["merge"]), 1)
    ws.clock.advance(13 * 3600)
    shared.loads(2)
    assert (shared.ids(), len(ws.statements(LOAD))) == ([1, 2], 2)


def test_a_newer_run_waits_for_a_killed_runs_statement(shared, ws):
    hold = ws.hold(LOAD)
    with ws.faults.hang(method="GET", statement=LOAD) as poll:
        kill_at(poll, shared.save(MODES["overwrite"]), 1)
    with ws.faults.hang(method="GET", statement=LOAD, skip=2) as third_poll:
        newer = shared.start(2)
        third_poll.wait()
        assert len(ws.statements(LOAD)) == 1
        hold.release()
    assert newer.wait() == 0, newer.communicate()
    assert shared.ids() == [2]


@pytest.fixture
def open_run(shared, ws):
    """A MERGE that has not reached the workspace so far: its run's id, and the request."""
    late = ws.faults.defer(**SUBMIT)
    run = shared.save(MODES["merge"]).fails(1, "may or may not", "weir runs resolve")
    shared.fails(2, run["runId"], "weir runs resolve")
    assert (len(ws.requests(**SUBMIT)), len(ws.files())) == (1, 1)
    return run["runId"], late


def test_the_pipeline_waits_until_the_history_settles_a_merge(shared, ws, open_run):
    open_run[1].apply()
    shared.loads(2)
    assert (shared.ids(), ws.files()) == ([1, 2], {})


def test_a_run_resolved_as_failed_cannot_land_late(shared, weir, ws, open_run):
    run, late = open_run
    weir.ok("runs", "resolve", run, "--failed")
    shared.loads(2)
    late.apply()
    assert (shared.ids(), ws.files()) == ([2], {})


def test_resolving_a_run_as_failed_cancels_its_statement(shared, weir, ws):
    hold = ws.hold(LOAD)
    with ws.faults.drop(method="GET", statement=LOAD, times=None):
        run = shared.save(MODES["merge"]).fails(1, "may or may not")
        weir.ok("runs", "resolve", run["runId"], "--failed")
    assert hold.wait().state == "CANCELED"


def test_a_run_resolved_as_landed_frees_the_pipeline(shared, weir, ws):
    ws.settings.history_delay = 86_400
    ws.faults.drop(applied=True, **SUBMIT)
    run = shared.save(MODES["merge"]).fails(1, "may or may not")
    assert weir.ok("runs", "resolve", run["runId"], "--landed")["recordCount"] == 1
    shared.loads(2)
    assert shared.ids() == [1, 2]


def test_a_repeated_key_reports_the_first_run_and_refuses_other_content(shared, weir, ws):
    key = ("--idempotency-key", "monday")
    first = shared.save().loads(1, *key)
    assert weir.ok(*shared.command(1), *key)["runId"] == first["runId"]
    mentions(weir.fails(*shared.command(2), *key)["error"], "monday")
    assert (shared.ids(), len(ws.statements(LOAD))) == ([1], 1)


def test_a_key_outlives_a_reset_because_the_rows_do(shared, weir):
    key = ("--idempotency-key", "monday")
    first = shared.save().loads(1, *key)
    weir.ok("pipeline", "reset", first["pipeline"], "--yes")
    assert weir.ok(*shared.command(1), *key)["runId"] == first["runId"]
    assert shared.ids() == [1]


def test_a_key_holds_across_a_crash(shared, weir, ws):
    command = (*shared.save().command(1), "--idempotency-key", "monday")
    with ws.faults.hang(applied=True, **SUBMIT) as fault:
        process = weir.start(*command)
        fault.wait()
        process.kill()
        process.wait()
    assert weir.ok(*command)["recordCount"] == 1
    assert shared.ids() == [1]


def test_a_reset_frees_the_keys_only_of_a_table_that_was_dropped(weir, ws, orders):
    orders.save().loads(1, "--idempotency-key", "k")
    weir.ok("pipeline", "reset", "orders", "--yes")
    assert weir.ok(*orders.command(1), "--idempotency-key", "k")["repeated"]
    ws.sql(f"DROP TABLE {orders.name}")
    weir.ok("pipeline", "reset", "orders", "--yes")
    orders.loads(1, "--idempotency-key", "k")
    assert orders.ids() == [1]
