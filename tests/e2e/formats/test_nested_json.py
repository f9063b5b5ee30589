"""Nested JSON in tables. src/formats/json/shape_test.cpp has the rules for types and misfits."""

import json
import sys
from datetime import date
from decimal import Decimal

import pyarrow as pa
import pytest

from tests.e2e.formats.samples import parquet_of
from tests.e2e.steps import apply, definition, load, refusal, rows_of, select, types_of


def lines(*values):
    return "".join(json.dumps({"id": id, "v": value}) + "\n" for id, value in values)


def test_objects_and_arrays_become_structs_and_arrays(weir):
    value = {"First Name": 'Z"\n\x01é', "on": "2024-01-31", "items": [{"price": 1.5}, {}], "x": {}}
    result = load(weir, lines((1, value), (2, {"items": []}), (3, None)))
    assert (types_of(result)["v"], result["warnings"]) == (
        "struct<`First Name`:string,on:date,items:array<struct<price:decimal(18,2)>>,x:string>",
        [],
    )
    items = [{"price": Decimal("1.5")}, {"price": None}]
    assert rows_of(weir, result) == [
        (1, value | {"on": date(2024, 1, 31), "items": items, "x": "{}"}),
        (2, dict.fromkeys(value) | {"items": []}),
        (3, None),
    ]


@pytest.mark.parametrize("file_format", ["iceberg", "parquet", "orc"])
def test_a_struct_grows_from_load_to_load(weir, file_format):
    apply(weir, definition(fileFormat=file_format))
    load(weir, lines((1, {"a": 1, "items": [{"n": 1}]})))
    grown = load(weir, lines((2, {"b": {"c": True}, "items": [{"m": "x"}]})))
    assert grown["warnings"] == ["column v grew by v.items[].m and v.b"]
    widened = load(weir, lines((3, {"items": [{"n": 2.5}], "d": 4})))
    assert "widened v.items[].n from bigint to decimal(21,1)" in widened["warnings"][1]
    query = "select v.a, v.b.c, v.items[1].n::double, v.items[1].m, v.d from t order by id"
    assert select(weir, query) == [
        (1, None, 1, None, None),
        (None, True, None, "x", None),
        (None, None, 2.5, None, 4),
    ]


def test_a_merge_replaces_the_whole_value_whatever_keys_it_has(weir):
    load(weir, lines((1, {"a": 1}), (2, {"a": 2})), "--key", "id")
    merged = load(weir, lines((2, {"b": 3})))
    assert rows_of(weir, merged) == [(1, {"a": 1, "b": None}), (2, {"a": None, "b": 3})]


def test_a_misfit_names_its_line_and_path_and_its_fix_works(weir):
    load(weir, lines((1, {"items": [{"n": 1}]})))
    later = lines((2, {"items": []}), (3, {"items": [{"n": 2}, {"n": [7]}]}))
    error = refusal(weir, later)
    assert error.startswith('t.csv line 2, column v.items[].n: "[7]" is not a valid bigint')
    fix = "v=struct<items:array<struct<n:string>>>"
    assert f"--type '{fix}'" in error
    rejected = load(weir, later, "--on-bad-row", "reject")
    assert (rejected["recordCount"], rejected["rejectedCount"]) == (1, 1)
    weir.ok("table", "retype", "t", fix)
    load(weir, lines((3, {"items": [{"n": [7], "new": 1}]})))
    assert select(weir, "select v.items[1].n from t order by id") == [("1",), (None,), ("[7]",)]


def test_new_fields_follow_the_rule_for_new_columns(weir):
    load(weir, lines((1, {"a": 1})))
    later = lines((2, {"a": 2, "b": 3}))
    assert "has the new column v.b" in refusal(weir, later, "--on-new-column", "fail")
    ignored = load(weir, later, "--on-new-column", "ignore")
    assert rows_of(weir, ignored) == [(1, {"a": 1}), (2, {"a": 2})]


@pytest.mark.parametrize("flags", [["--all-strings"], ["--type", "v=string"]])
def test_text_can_be_asked_for(weir, flags):
    load(weir, lines((1, {"a": 1})), *flags)
    assert [v for _, v in rows_of(weir, load(weir, lines((2, [2]))))] == ['{"a":1}', "[2]"]


def test_a_saved_string_column_keeps_text_until_it_is_retyped(weir):
    load(weir, 'id,v\n1,"{""a"": 1}"\n')
    assert rows_of(weir, load(weir, lines((2, {"a": 2})))) == [(1, '{"a": 1}'), (2, '{"a":2}')]
    assert '"a"' in weir.fails("table", "retype", "t", "v=struct<b:bigint>")["error"]
    weir.ok("table", "retype", "t", "v=struct<a:bigint>")
    grown = load(weir, lines((3, {"b": "x"})))
    assert [(v["a"], v["b"]) for _, v in rows_of(weir, grown)] == [
        (1, None),
        (2, None),
        (None, "x"),
    ]


def test_json_text_in_a_csv_cell_fills_and_grows_a_saved_struct(weir):
    load(weir, lines((1, {"a": 1})))
    grown = load(weir, 'id,v\n2,"{""b"": true}"\n3,\n')
    assert [v for _, v in rows_of(weir, grown)] == [
        {"a": 1, "b": None},
        {"a": None, "b": True},
        None,
    ]


def test_json_and_parquet_fill_one_struct(weir):
    weir.write("a", lines((1, {"a": 1})))
    weir.write("b", parquet_of(pa.table({"id": [2], "v": [{"b": "x"}]})))
    result = weir.ok("load", "a", "b", "--pipeline", "t")
    assert rows_of(weir, result) == [(1, {"a": 1, "b": None}), (2, {"a": None, "b": "x"})]


@pytest.mark.parametrize(
    "step",
    [
        {"sql": "select id, {'inner': v} as v from source"},
        {
            "command": [
                sys.executable,
                "-c",
                "import csv, json, sys\nfor r in csv.DictReader(sys.stdin):"
                " print(json.dumps({'id': int(r['id']), 'v': {'inner': json.loads(r['v'])}}))",
            ]
        },
    ],
    ids=["sql", "command"],
)
def test_a_stages_output_grows_too(weir, step):
    apply(weir, definition() | {"transformation": step})
    load(weir, lines((1, {"a": 1})))
    assert rows_of(weir, load(weir, lines((2, {"a": 2.5, "b": "x"})))) == [
        (1, {"inner": {"a": 1, "b": None}}),
        (2, {"inner": {"a": Decimal("2.5"), "b": "x"}}),
    ]
