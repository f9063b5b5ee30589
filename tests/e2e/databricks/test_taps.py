"""What a tap-fed pipeline publishes, and its cursor when a load's outcome is in doubt."""

import pytest

from tests.e2e.databricks.orders import LOAD, MODES, ON
from tests.e2e.taps.steps import COUNTER, Endpoint, command_tap, cursor, drop, follow, run, save_tap

TAP, PIPELINE = "weir-tap-rates", "weir-pipeline-orders"
SUBMIT = {"method": "POST", "path": "/statements/?$", "statement": LOAD}


def test_the_taps_object_leads_to_the_pipeline(orders, weir, ws):
    orders.save(unityCatalog=ON, provenance={"stamp": True})
    with Endpoint() as endpoint:
        url = endpoint.url.replace("//", "//ann:pa55word@") + "/v1/rates?key=hidden"
        fields = {"description": "Daily rates", "source": "ECB", "targetPipeline": "orders"}
        saved = save_tap(weir, endpointUrl=url, **fields)
        assert weir.ok("tap", "run", "rates")["warnings"] == []
        assert endpoint.requests[0][1]["Authorization"] == "Basic YW5uOnBhNTV3b3Jk"
    tap = ws.external_metadata()[TAP]
    assert (tap.entity_type, tap.description) == ("tap", "Daily rates")
    assert tap.url == endpoint.url + "/v1/rates"
    assert tap.properties.items() >= {
        ("weir.tap", "rates"),
        ("weir.source", "ECB"),
        ("weir.scriptSha", saved["scriptSha"]),
    }
    assert set(ws.lineage()) == {(TAP, PIPELINE), (PIPELINE, orders.name)}
    assert ws.lineage()[TAP, PIPELINE].columns == [("id", "id")]
    assert "from tap rates" in orders.table.comment
    assert orders.table.tags["weir_last_source"] == "rates"
    (row,) = orders.rows()
    assert (row["_weir_script_sha"], row["_weir_source"]) == (saved["scriptSha"], "ECB")
    assert row["_weir_tap_run"].startswith("rates|20")


def test_only_a_changed_script_is_published_again(orders, weir, ws):
    orders.save(unityCatalog=ON)
    command_tap(weir, targetPipeline="orders")
    weir.ok("tap", "run", "rates")
    ws.clear_log()
    weir.ok("tap", "run", "rates")
    assert (ws.count("PATCH", "external-lineage"), ws.requests(path="external-metadata")) == (2, [])
    changed = command_tap(weir, COUNTER + "# edited\n", targetPipeline="orders")
    weir.ok("tap", "run", "rates")
    assert ws.external_metadata()[TAP].properties["weir.scriptSha"] == changed["scriptSha"]


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        pytest.param({"method": "PUT"}, [1], id="uploading"),
        pytest.param(SUBMIT, [1, 2], id="submitting"),
        pytest.param({"method": "GET", "statement": LOAD}, [1, 2], id="polling"),
        pytest.param({"method": "DELETE"}, [1, 2], id="cleaning"),
    ],
)
@pytest.mark.parametrize("state", ["sqlite", "postgres"])
def test_a_crash_neither_skips_nor_doubles_a_batch(weir, ws, request, where, expected, state):
    if state == "postgres":
        weir.env["WEIR_DATABASE_URL"] = request.getfixturevalue("database_url")
    orders = request.getfixturevalue("shared").save()
    command_tap(weir, targetPipeline="orders")
    with ws.faults.hang(applied=True, **where) as fault:
        process = weir.start("tap", "run", "rates")
        fault.wait()
        process.kill()
        process.wait()
    weir.ok("tap", "run", "rates")
    assert (orders.ids(), cursor(weir)) == (expected, str(expected[-1]))
    statuses = [run["status"] for run in weir.ok("tap", "logs", "rates")]
    assert statuses == ["success", "success" if len(expected) == 2 else "failure"]


@pytest.mark.parametrize("lands", [True, False])
def test_the_cursor_waits_for_a_load_whose_outcome_is_open(shared, weir, ws, lands):
    shared.save(MODES["merge"])
    command_tap(weir, targetPipeline="orders")
    late = ws.faults.defer(**SUBMIT)
    run = weir.fails("tap", "run", "rates")["runId"]
    assert run in weir.fails("tap", "run", "rates")["error"]
    assert cursor(weir) is None
    if lands:
        late.apply()
    else:
        weir.ok("runs", "resolve", run, "--failed")
    weir.ok("tap", "run", "rates")
    assert shared.ids() == ([1, 2] if lands else [1])


@pytest.mark.parametrize("mode", ["append", "merge"])
def test_a_changed_file_replaces_its_own_rows(orders, weir, mode):
    orders.save(MODES[mode])
    drop(weir, "a.csv", 1, 2)
    other = drop(weir, "b.csv", 5)
    follow(weir, tap={"targetPipeline": "orders"})
    assert (run(weir), run(weir)) == (3, 0)
    drop(weir, "a.csv", 2, 3)
    assert (run(weir), sorted(orders.ids())) == (2, [2, 3, 5])
    drop(weir, "a.csv")
    run(weir)
    assert orders.rows() == [{"id": 5, "_weir_file": str(other)}]
