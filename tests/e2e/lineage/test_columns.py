"""Column mappings: exact for SQL, and inferred on request for a command."""

import json

import pytest
from sqlglot import exp
from sqlglot.lineage import lineage as sqlglot_lineage

from tests.e2e.databricks.orders import ON
from tests.e2e.discovery.model_server import ModelServer
from tests.e2e.steps import apply, definition, load

ROWS = "id,price,quantity,note\n1,2,3,a\n"
PIPELINE = "weir-pipeline-orders"
SCRIPT = """#!/bin/sh
awk -F, 'NR == 1 { print "id,total,tag" } NR > 1 { print $1 "," $2 * $3 ",x" }'
"""


def columns(weir, name="t", *flags):
    return weir.ok("lineage", name, "--columns", *flags)["columns"]


def mappings(lineage):
    return [(edge["from"], edge.get("to"), edge["op"]) for edge in lineage["edges"]]


def test_sql_gives_exact_mappings(weir):
    sql = 'select id, price as "Unit Price", price * quantity as total, 1 as one from source'
    stamp = {"stamp": True, "fields": ["run_id"]}
    apply(weir, definition() | {"transformation": {"sql": sql}, "provenance": stamp})
    written = [column["name"] for column in load(weir, ROWS)["columns"]]
    lineage = columns(weir)
    assert (lineage["destinationFields"], lineage["unresolved"]) == (written, [])
    assert mappings(lineage) == [
        (["id"], "id", "passthrough"),
        (["price"], "unit_price", "rename"),
        (["price", "quantity"], "total", "derive"),
        ([], "one", "derive"),
        (["note"], None, "drop"),
        ([], "_weir_run_id", "system"),
    ]
    assert "price, quantity → total" in weir.run("lineage", "t", "--columns").stdout


@pytest.mark.parametrize(
    "sql",
    [
        "select * exclude (a) replace (b * c as b) from source",
        "with t as (select a + b as x, c from source), u as (select x * 2 as y, c from t) "
        "select y, y - c as z from u",
        "select l.a, r.total from source l join (select c, sum(b) as total from source group by c) "
        "r on l.c = r.c",
        "select a as x, c from source union all select b, c from source",
        "select case when a > 0 then b end as x, rank() over (order by c) as y from source",
    ],
)
def test_sqlglot_finds_the_same_inputs(weir, sql):
    schema = dict.fromkeys("abc", "int")
    source = {"schemaProperties": {"fields": [{"name": name, "type": "int"} for name in schema]}}
    apply(weir, definition() | {"transformation": {"sql": sql}, "source": source})
    ours = {target: set(inputs) for inputs, target, op in mappings(columns(weir)) if op != "drop"}
    assert len(ours) == 2
    for target, inputs in ours.items():
        nodes = sqlglot_lineage(target, sql, {"source": schema}, dialect="duckdb").walk()
        leaves = [node.name for node in nodes if isinstance(node.expression, exp.Table)]
        assert inputs == {name.rpartition(".")[2] for name in leaves}


def test_a_column_that_only_filters_reaches_every_column(weir):
    sql = "select id, price from source where note = 'a'"
    apply(weir, definition() | {"transformation": {"sql": sql}})
    load(weir, ROWS)
    assert columns(weir)["conditions"] == [{"column": "note", "role": "filter"}]
    followed = weir.ok("lineage", "t", "--column", "note", "--direction", "down")
    edges = [(edge["toColumn"], edge["role"]) for edge in followed["columnEdges"]]
    assert (edges, followed["warnings"]) == ([("id", "filter"), ("price", "filter")], [])
    assert "note → id, price (filter)" in weir.run("lineage", "t", "--column", "note").stdout


def test_before_the_first_load_the_columns_are_said_to_be_unknown(weir):
    apply(weir, definition())
    assert "not known until" in weir.ok("lineage", "t", "--columns")["warnings"][0]


def test_what_cannot_be_resolved_is_listed_and_not_guessed(weir):
    apply(weir, definition() | {"transformation": {"sql": "select id, columns('^p') from source"}})
    load(weir, ROWS)
    result = weir.ok("lineage", "t", "--columns")
    assert mappings(result["columns"]) == [(["id"], "id", "passthrough")]
    assert (result["columns"]["unresolved"], "COLUMNS()" in result["warnings"][0]) == (
        ["price"],
        True,
    )


def test_nested_columns_are_followed(weir):
    sql = "select who.name, unnest(tags) as tag from source"
    fields = [
        {"name": "who", "type": "struct<name: string>"},
        {"name": "tags", "type": "array<int>"},
    ]
    source = {"schemaProperties": {"fields": fields}}
    apply(weir, definition() | {"transformation": {"sql": sql}, "source": source})
    assert mappings(columns(weir)) == [(["who"], "name", "derive"), (["tags"], "tag", "derive")]


def test_unity_catalog_gets_one_mapping_for_each_source_column(orders, ws):
    sql = "select id as key, price * quantity as total from source"
    orders.save(unityCatalog=ON, transformation={"sql": sql}).loads(ROWS)
    edge = ws.lineage()[PIPELINE, orders.name]
    assert edge.columns == [("id", "key"), ("price", "total"), ("quantity", "total")]
    assert "weir.confidence" not in edge.properties


@pytest.fixture
def model(weir):
    with ModelServer() as server:
        weir.ok("secret", "set", "ai", *server.fields)
        weir.env["WEIR_AI_SECRET"] = "ai"
        answers = [
            {"to": "total", "from": ["cost", "quantity"], "op": "derive", "evidence": "$2 * $3"},
            {"to": "id", "from": ["id"], "op": "passthrough", "evidence": "print $1"},
            {"to": "tag", "from": ["imagined"], "evidence": "none"},
            {"to": "invented", "from": ["id"], "evidence": "none"},
        ]
        server.answer = json.dumps({"mappings": answers})
        yield server


@pytest.fixture
def opaque(weir, orders):
    """SQL and then a command, after one run."""
    weir.write("step.sh", SCRIPT).chmod(0o755)
    sql = "select id, price as cost, quantity from source"
    steps = {"sql": sql, "command": [str(weir.folder / "step.sh")]}
    orders.save(unityCatalog=ON, transformation=steps).loads(ROWS)
    return orders


def test_a_command_is_opaque_until_inference_is_asked_for(model, opaque, weir, ws):
    lineage = columns(weir, "orders")
    assert (lineage["edges"], lineage["unresolved"]) == ([], ["id", "total", "tag"])
    assert lineage["inferred"] == {"available": True, "computed": False}
    assert (ws.lineage()[PIPELINE, opaque.name].columns, model.requests) == ([], [])

    result = weir.ok("lineage", "orders", "--infer")
    assert "discarded 2 mappings" in result["warnings"][0]
    assert result["columns"]["unresolved"] == ["tag"]
    assert result["columns"]["edges"][1] == {
        "from": ["price", "quantity"],
        "to": "total",
        "op": "derive",
        "confidence": "inferred",
        "evidence": "$2 * $3",
    }
    assert json.loads(model.requests[0]["messages"][-1]["content"])["script"] == SCRIPT


def test_inferred_mappings_are_cached_and_mark_the_whole_relationship(model, opaque, weir, ws):
    for number in (2, 3):
        columns(weir, "orders", "--infer")
        opaque.loads(ROWS.replace("\n1", f"\n{number}"))
        edge = ws.lineage()[PIPELINE, opaque.name]
        assert edge.columns == [("id", "id"), ("price", "total"), ("quantity", "total")]
        assert edge.properties["weir.confidence"] == "inferred"
        assert "total: $2 * $3" in edge.properties["weir.evidence"]
    assert len(model.requests) == 1

    apply(weir, weir.ok("pipeline", "show", "orders") | {"catalog": "changed"})
    opaque.loads(ROWS.replace("\n1", "\n4"))
    edge = ws.lineage()[PIPELINE, opaque.name]
    assert (edge.columns, "weir.confidence" in edge.properties) == ([], False)
    assert len(model.requests) == 1


def test_an_edited_script_ends_what_was_inferred_and_a_failure_saves_nothing(model, opaque, weir):
    columns(weir, "orders", "--infer")
    weir.write("step.sh", SCRIPT + "# edited\n")
    model.status = 500
    weir.fails("lineage", "orders", "--infer")
    assert not columns(weir, "orders")["inferred"]["computed"]
    del weir.env["WEIR_AI_SECRET"]
    assert "WEIR_AI_SECRET" in weir.fails("lineage", "orders", "--infer")["error"]
