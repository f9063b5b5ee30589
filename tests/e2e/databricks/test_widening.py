"""A column makes room for a later load without changing a value, or the load stops and says how."""

import io
import re
from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.e2e.databricks.orders import LOAD, MODES, fields, mentions

ALTER = "^(ALTER|UPDATE)"

# The type and its cell, the wider type and its cell, and both values as they then read.
IN_PLACE = [
    ("int", "7", "bigint", "9000000000", [7, 9_000_000_000]),
    ("int", "7", "double", "0.1", [7, 0.1]),
    ("float", "1.5", "double", "0.1", [1.5, 0.1]),
    ("bigint", str(2**63 - 1), "decimal(38,2)", "19.99", [2**63 - 1, Decimal("19.99")]),
    ("decimal(6,1)", "1.5", "decimal(8,3)", "1.005", [Decimal("1.5"), Decimal("1.005")]),
    ("varchar(1)", "a", "varchar(3)", "abc", ["a", "abc"]),
    (
        "date",
        "2024-01-31",
        "timestamp",
        "2024-02-01 08:30:00",
        [datetime(2024, 1, 31), datetime(2024, 2, 1, 8, 30)],
    ),
]
BY_REWRITING = [
    ("bigint", "10001", "string", "02139", ["10001", "02139"]),
    ("bigint", "3", "double", "1e-3", [3, 0.001]),
    ("double", "0.1", "decimal(38,3)", "1.005", [Decimal("0.1"), Decimal("1.005")]),
]


def row(number, cell):
    return f"id,v\n{number},{cell}\n"


def starts_with(orders, kind, cell, database=None):
    """Loads one row of that type. The pipeline then takes its types from the table."""
    orders.save(database).loads(row(1, cell), "--type", f"v={kind}")
    return orders


def widen(orders, kind, cell):
    return *orders.command(row(2, cell)), "--type", f"v={kind}"


def values(orders):
    return [each["v"] for each in orders.rows()]


def paste(ws, run):
    statements = re.findall(r"(?:ALTER TABLE|UPDATE) `[^;]+(?=;)", run["fix"])
    assert statements, run
    for statement in statements:
        ws.sql(statement)


def parquet(orders, **columns):
    buffer = io.BytesIO()
    pq.write_table(pa.table(columns), buffer)
    return "load", orders.weir.write("rows.parquet", buffer.getvalue()), "--pipeline", "orders"


@pytest.mark.parametrize(("kind", "cell", "wider", "later", "expected"), IN_PLACE)
def test_the_pipelines_own_table_widens_in_place(orders, weir, kind, cell, wider, later, expected):
    weir.ok(*widen(starts_with(orders, kind, cell), wider, later))
    assert values(orders) == expected
    assert orders.table.column("v").type.text == wider.replace("timestamp", "timestamp_ntz")


@pytest.mark.parametrize("mode", ["merge", "overwrite"])
def test_every_mode_widens_and_says_what_readers_need(orders, weir, mode):
    run = weir.ok(*widen(starts_with(orders, "int", "7", MODES[mode]), "bigint", "9000000000"))
    mentions(" ".join(run["warnings"]), "type widening", "Runtime 15.4")
    assert values(orders)[-1] == 9_000_000_000


@pytest.mark.parametrize(("kind", "cell", "wider", "later", "expected"), BY_REWRITING)
def test_what_takes_a_rewrite_stops_with_statements_that_work(
    orders, weir, ws, kind, cell, wider, later, expected
):
    run = weir.fails(*widen(starts_with(orders, kind, cell), wider, later))
    mentions(run["error"], f"from {kind} to {wider}", "rewriting")
    assert (orders.ids(), ws.statements(ALTER), ws.files()) == ([1], [], {})
    paste(ws, run)
    weir.ok(*widen(orders, wider, later))
    assert (values(orders), list(orders.rows()[0])) == (expected, ["id", "v"])


def test_the_rewrite_stops_at_a_value_that_would_change(orders, weir, ws):
    run = weir.fails(*widen(starts_with(orders, "bigint", 2**53 + 1), "double", "1e-3"))
    with pytest.raises(Exception, match=f"{2**53 + 1} would change as double"):
        paste(ws, run)
    assert orders.rows()[0]["v_old"] == 2**53 + 1


def test_a_table_that_iceberg_clients_read_gets_only_icebergs_changes(orders, weir, ws):
    starts_with(orders, "int", "7").table.properties["delta.enableIcebergCompatV2"] = "true"
    weir.fails(*widen(orders, "decimal(12,2)", "1.5"))
    assert ws.statements(ALTER) == []
    weir.ok(*widen(orders, "bigint", "9000000000"))


@pytest.mark.parametrize("mode", MODES)
def test_anothers_table_is_not_altered_and_takes_only_what_fits(shared, weir, ws, mode):
    ws.drop(shared.name)
    ws.add_table(shared.name, "id BIGINT, v TINYINT")
    shared.save(MODES[mode], source=fields(id="bigint", v="bigint")).loads(row(1, 127))
    run = shared.fails(row(2, 128), "128 does not fit", "not this pipeline's own")
    assert (values(shared), ws.statements(ALTER), ws.files()) == ([127], [], {})
    paste(ws, run)
    shared.loads(row(2, 128))
    assert values(shared)[-1] == 128


def test_a_table_made_by_hand_with_the_same_identity_widens_once_adopted(shared, weir, ws, loader):
    ws.drop(shared.name)
    ws.add_table(shared.name, "id BIGINT, v INT", [(1, 7)], owner=loader)
    command = widen(shared.save(), "decimal(12,2)", "19.99")
    mentions(weir.fails(*command)["fix"], "weir pipeline adopt orders")
    assert weir.ok("pipeline", "adopt", "orders")["table"] == {"name": shared.name}
    weir.ok(*command)
    assert values(shared) == [7, Decimal("19.99")]


def test_a_table_that_took_the_place_of_its_own_is_not(orders, weir, ws, loader):
    starts_with(orders, "int", "7")
    ws.drop(orders.name)
    ws.add_table(orders.name, "id BIGINT, v INT", owner=loader)
    mentions(weir.fails(*widen(orders, "double", "0.1"))["error"], "not this pipeline's own")


def test_a_table_that_another_created_during_the_load_is_not(shared, weir, ws, loader):
    ws.drop(shared.name)
    ws.grant(loader, "CREATE TABLE", "main.sales")
    ws.faults.call(lambda: ws.add_table(shared.name, "id BIGINT, v INT"), method="PUT")
    starts_with(shared, "int", "7")
    mentions(weir.fails(*widen(shared, "double", "0.1"))["error"], "not this pipeline's own")


def test_a_table_managed_by_hand_is_not_altered(orders, weir, ws):
    starts_with(orders, "int", "7").save({"manageTableManually": True})
    run = weir.fails(*widen(orders, "double", "0.1"))
    mentions(run["error"], "manageTableManually")
    assert ws.statements(ALTER) == []
    paste(ws, run)
    weir.ok(*widen(orders, "double", "0.1"))
    assert values(orders) == [7, 0.1]


def test_a_dry_run_shows_the_step_and_bad_input_never_takes_it(orders, weir, ws):
    command = widen(starts_with(orders, "int", "7"), "bigint", "9000000000")
    mentions("\n".join(weir.ok(*command, "--dry-run")["steps"]), "ALTER COLUMN `v` TYPE BIGINT")
    weir.fails(*widen(orders, "bigint", "9000000000\n3,word"))
    assert ws.statements(ALTER) == []


@pytest.mark.parametrize("step", ["TYPE BIGINT", LOAD])
def test_a_failure_after_the_first_change_harms_no_row_and_no_later_load(orders, weir, ws, step):
    command = widen(starts_with(orders, "int", "7"), "bigint", "9000000000")
    ws.fail(step)
    weir.fails(*command)
    orders.loads(row(3, 8), file="between.csv")
    weir.ok(*command)
    assert sorted(values(orders)) == [7, 8, 9_000_000_000]


def test_anothers_table_gets_no_feature_for_a_new_column(shared, weir, ws):
    command = shared.save().command("id,note,seen\n1,a,2024-01-31 08:00:00\n")
    run = weir.fails(*command)
    mentions(run["error"], "TIMESTAMP_NTZ switched on")
    assert shared.table.properties == {}
    paste(ws, run)
    weir.ok(*command)
    assert shared.rows()[0]["seen"] == datetime(2024, 1, 31, 8)


def test_a_struct_widens_and_gains_fields(orders, weir):
    orders.save()
    narrow = pa.list_(pa.struct({"n": pa.int32()}))
    weir.ok(*parquet(orders, id=[1], v=pa.array([[{"n": 1}]], narrow)))
    weir.ok(*parquet(orders, id=[2], v=[[{"n": 2**40, "on day": date(2024, 1, 31)}]]))
    assert values(orders) == [
        [{"n": 1, "on day": None}],
        [{"n": 2**40, "on day": date(2024, 1, 31)}],
    ]


def test_a_struct_from_json_grows(orders, weir):
    orders.save()
    for line in ('{"id": 1, "v": {"n": [1]}}', '{"id": 2, "v": {"a b": {"c": true}, "n": [2.5]}}'):
        weir.ok("load", weir.write("rows.jsonl", line).name, "--pipeline", "orders")
    assert values(orders) == [{"n": [1], "a b": None}, {"n": [Decimal("2.5")], "a b": {"c": True}}]


def test_a_wide_struct_with_odd_names_loads_again(orders, weir):
    value = {"a, b": 0, "timestamp": 0} | {f"f{n}": n for n in range(30)}
    orders.save()
    for number in (1, 2):
        weir.ok(*parquet(orders, id=[number], v=[value]))
    assert values(orders) == [value, value]


def test_a_collation_is_no_part_of_a_type(shared, weir, ws):
    ws.drop(shared.name)
    ws.add_table(shared.name, "id BIGINT, note STRING COLLATE UTF8_BINARY")
    shared.save().loads("id,note\n1,007\n")
    shared.loads(2)
    assert [each["note"] for each in shared.rows()] == ["007", "row 2"]
