import json

import pyarrow as pa
import pytest
from databricks.sdk.errors import InvalidParameterValue, NotFound, PermissionDenied
from databricks.sdk.service import sql as api

LINKS = api.Disposition.EXTERNAL_LINKS
FIVE_ROWS = "SELECT id FROM range(5)"


@pytest.fixture
def state(sdk):
    return lambda reply: (
        sdk.statement_execution.get_statement(reply.statement_id).status.state.value
    )


@pytest.mark.parametrize(
    "options",
    [
        {"wait_timeout": "4s"},
        {"wait_timeout": "51s"},
        {"wait_timeout": "10"},
        {"format": api.Format.ARROW_STREAM},
        {"row_limit": -1},
    ],
)
def test_a_faulty_submission_is_refused(ws, submit, options):
    with pytest.raises(InvalidParameterValue):
        submit("SELECT 1", **options)
    assert ws.statements() == []


def test_a_submission_that_does_not_wait_must_be_polled(submit, state):
    reply = submit("SELECT 1", wait_timeout="0s")
    assert (reply.status.state.value, reply.manifest) == ("PENDING", None)
    assert state(reply) == "SUCCEEDED"


@pytest.mark.parametrize("start_seconds", [None, 600])
def test_a_statement_is_pending_while_its_warehouse_starts(ws, sdk, submit, state, start_seconds):
    cold = ws.add_warehouse("cold", running=False, start_seconds=start_seconds)
    assert sdk.warehouses.get(cold.id).state.value == "STOPPED"
    reply = submit("SELECT 1", warehouse_id=cold.id, wait_timeout="0s")
    assert (state(reply), sdk.warehouses.get(cold.id).state.value) == ("PENDING", "STARTING")
    ws.clock.advance(600) if start_seconds else cold.finish_starting()
    assert (state(reply), cold.starts) == ("SUCCEEDED", 1)


def test_a_held_statement_lands_after_a_newer_one(ws, submit, sql, state):
    ws.add_table("main.sales.t", "id INT")
    hold = ws.hold("OVERWRITE")
    late = submit("INSERT OVERWRITE t SELECT 1", wait_timeout="0s")
    sql("INSERT OVERWRITE t SELECT 2")
    assert (hold.wait().id, state(late)) == (late.statement_id, "RUNNING")
    hold.release()
    assert ws.rows("main.sales.t") == [{"id": 1}]


@pytest.mark.parametrize(("cancellable", "end"), [(True, "CANCELED"), (False, "SUCCEEDED")])
def test_cancelling_can_win_or_lose(ws, sdk, submit, state, cancellable, end):
    ws.add_table("main.sales.t", "id INT")
    with ws.hold("INSERT", cancellable=cancellable):
        reply = submit("INSERT INTO t VALUES (1)", wait_timeout="0s")
        sdk.statement_execution.cancel_execution(reply.statement_id)
    assert (state(reply), len(ws.rows("main.sales.t"))) == (end, int(not cancellable))


def test_a_wait_that_runs_out_continues_or_cancels(ws, submit):
    ws.settings.longest_wait = 0
    ws.hold("SELECT", times=None)
    cancel = api.ExecuteStatementRequestOnWaitTimeout.CANCEL
    assert submit("SELECT 1").status.state.value == "RUNNING"
    assert submit("SELECT 1", on_wait_timeout=cancel).status.state.value == "CANCELED"


def test_failure_comes_inside_http_200(ws, submit, failure):
    status = submit("SELECT * FROM absent").status
    assert status.error.error_code.value == "BAD_REQUEST"
    assert status.error.message.endswith("SQLSTATE: 42P01")
    assert status.error.message.startswith("[TABLE_OR_VIEW_NOT_FOUND]")
    ws.fail("SELECT", "[DELTA_CONCURRENT_APPEND] Try again.")
    assert failure("SELECT 1") == "[DELTA_CONCURRENT_APPEND] Try again."
    assert [request.status for request in ws.requests("POST")] == [200, 200]


def test_a_result_closes_and_is_then_forgotten(ws, connect, submit, state, user):
    reply = submit("SELECT 1")
    with pytest.raises(PermissionDenied):
        connect(user).statement_execution.get_statement(reply.statement_id)
    ws.clock.advance(hours=1)
    assert state(reply) == "CLOSED"
    ws.clock.advance(hours=11)
    with pytest.raises(NotFound):
        state(reply)


def test_parameters_are_values_and_never_sql(ws, sql, failure):
    ws.add_table("main.sales.t", "id INT", [(7,)])
    text = "it's ${x} \\ :n"
    parameters = [
        api.StatementParameterListItem("text", value=text),
        api.StatementParameterListItem("n", "DECIMAL(4,2)", "1.5"),
        api.StatementParameterListItem("nothing"),
        api.StatementParameterListItem("table", value="sales.`t`"),
    ]
    query = "SELECT :text, :n, :nothing, id FROM IDENTIFIER(:table)"
    assert sql(query, parameters=parameters) == [[text, "1.50", None, "7"]]
    assert "UNBOUND_SQL_PARAMETER" in failure("SELECT :other", parameters=parameters)
    assert "not allowed" in failure("COMMENT ON TABLE t IS :text", parameters=parameters)


def test_inline_results_come_in_chunks_up_to_the_row_limit(ws, sdk, submit, call):
    ws.settings.chunk_rows = 2
    reply = submit(FIVE_ROWS, row_limit=3)
    assert (reply.manifest.total_chunk_count, reply.manifest.truncated) == (2, True)
    assert reply.result.data_array == [["0"], ["1"]]
    last = sdk.statement_execution.get_statement_result_chunk_n(reply.statement_id, 1)
    assert (last.data_array, last.row_offset, last.next_chunk_index) == ([["2"]], 2, None)
    assert json.loads(call("GET", reply.result.next_chunk_internal_link).body) == last.as_dict()


def test_a_result_over_the_inline_limit_needs_links(ws, submit, failure):
    ws.settings.inline_limit = 10
    assert "Inline byte limit exceeded" in failure(FIVE_ROWS)
    assert submit(FIVE_ROWS, disposition=LINKS).manifest.total_row_count == 5


@pytest.mark.parametrize(
    ("file_format", "decode", "expected"),
    [
        ("JSON_ARRAY", json.loads, [["0"], ["1"]]),
        ("CSV", bytes.decode, "id\n0\n1\n"),
        (
            "ARROW_STREAM",
            lambda data: pa.ipc.open_stream(data).read_all().to_pydict(),
            {"id": [0, 1]},
        ),
    ],
)
def test_links_serve_each_format(ws, submit, call, file_format, decode, expected):
    ws.settings.chunk_rows = 2
    [link] = submit(
        FIVE_ROWS, disposition=LINKS, format=api.Format(file_format)
    ).result.external_links
    assert link.next_chunk_index == 1
    assert decode(call("GET", link.external_link, headers=link.http_headers).body) == expected


def test_a_link_refuses_authorization_and_expires(ws, sdk, submit, call):
    reply = submit(FIVE_ROWS, disposition=LINKS)
    [link] = reply.result.external_links
    leaking = link.http_headers | {"Authorization": f"Bearer {ws.token}"}
    assert call("GET", link.external_link, headers=leaking).status == 400
    assert call("GET", link.external_link, headers={}).status == 403
    ws.clock.advance(minutes=15)
    assert b"expired" in call("GET", link.external_link, headers=link.http_headers).body
    [link] = sdk.statement_execution.get_statement_result_chunk_n(
        reply.statement_id, 0
    ).external_links
    assert call("GET", link.external_link, headers=link.http_headers).status == 200


@pytest.mark.parametrize(("text", "width"), [("SELECT 1 WHERE false", 1), ("CREATE SCHEMA a", 0)])
def test_an_empty_result_has_no_chunks(ws, call, text, width):
    body = {"statement": text, "warehouse_id": ws.warehouse.id}
    reply = json.loads(call("POST", "/api/2.0/sql/statements/", body).body)
    assert (reply["result"], reply["manifest"]["schema"]["column_count"]) == ({}, width)
    assert "chunks" not in reply["manifest"]


def test_the_history_filters_and_pages_newest_first(ws, sdk, connect, submit, user):
    ws.clock.freeze()
    submit("SELECT 0")
    ws.clock.advance(60)
    ids = [submit(f"SELECT {n}", query_tags=[api.QueryTag("n", n)]).statement_id for n in "123"]
    failed = submit("SELECT FROM", client=connect(user)).statement_id

    def listed(client=sdk, **filters):
        return [
            q.query_id for q in client.query_history.list(filter_by=api.QueryFilter(**filters)).res
        ]

    assert listed(statement_ids=ids[:2]) == [ids[1], ids[0]]
    assert listed(user_ids=[user.id]) == listed(connect(user)) == [failed]
    assert listed(warehouse_ids=["other"]) == []
    wanted = api.QueryFilter(
        api.TimeRange(start_time_ms=ws.clock.millis()), statuses=[api.QueryStatus.FINISHED]
    )
    first = sdk.query_history.list(filter_by=wanted, max_results=2)
    second = sdk.query_history.list(page_token=first.next_page_token)
    assert [query.query_id for query in first.res + second.res] == ids[::-1]
    assert (first.has_next_page, second.has_next_page) == (True, False)
    assert second.res[0].query_tags == [api.QueryTag("n", "1")]
    ws.settings.history_delay = 30
    assert len(listed()) == 1
