import json
from decimal import Decimal

import pytest

from tests.e2e.steps import apply, definition, load, rows_of, types_of

YAML = """\
name: t
source:
  fileAttributes:
    csvAttributes: {delimiter: ";", header: false}
  schemaProperties:
    fields:
      - {name: ID, type: int}
      - {name: total, type: "decimal(12,2)"}
destination:
  objectStore: {prefixKey: sales/t, fileFormat: iceberg}
"""
JSON = {
    "source": {
        "fileAttributes": {"csvAttributes": {"delimiter": ";", "header": False}},
        "schemaProperties": {
            "fields": [{"name": "ID", "type": "int"}, {"name": "total", "type": "decimal(12,2)"}]
        },
    }
} | definition(prefixKey="sales/t")


@pytest.mark.parametrize(
    ("name", "text"), [("d.yaml", YAML), ("d.json", json.dumps(JSON))], ids=["yaml", "json"]
)
def test_a_definition_says_how_files_are_read_and_where_they_go(weir, name, text):
    assert weir.ok("pipeline", "apply", weir.write(name, text))["version"] == 1
    result = load(weir, "1;2.50\n")
    assert types_of(result) == {"id": "int", "total": "decimal(12,2)"}
    assert result["table"]["location"].endswith("/store/sales/t")
    assert rows_of(weir, result) == [(1, Decimal("2.50"))]


def test_the_first_load_completes_a_partial_source_and_saves_it(weir):
    partial = definition() | {"source": {"schemaProperties": {"fields": [{"name": "id"}]}}}
    apply(weir, partial)
    load(weir, "id,day\n1,2024-01-01\n")
    apply(weir, partial)
    fields = weir.ok("pipeline", "show", "t")["source"]["schemaProperties"]["fields"]
    assert fields == [{"name": "id", "type": "bigint"}, {"name": "day", "type": "date"}]


def test_what_is_shown_can_be_applied_again(weir):
    load(weir, "Order ID;Größe\n1;2,5\n", "--partition-by", "order_id")
    shown = weir.run("pipeline", "show", "t").stdout
    weir.ok("pipeline", "apply", "-", stdin=shown)
    assert weir.ok("pipeline", "show", "t") == json.loads(shown) | {"version": 2}


def test_every_save_is_a_version_and_omitted_tags_survive(weir):
    apply(weir, definition() | {"tags": ["gold"], "catalog": "old"})
    apply(weir, definition() | {"catalog": "new"}, "--note", "relabel")
    versions = weir.ok("pipeline", "versions", "t")
    assert [(v["version"], v["changeNote"]) for v in versions] == [(2, "relabel"), (1, "")]
    assert weir.ok("pipeline", "show", "t", "--version", 1)["catalog"] == "old"
    assert weir.ok("pipeline", "show", "t")["tags"] == ["gold"]


def test_the_list_shows_where_each_pipeline_writes(weir):
    apply(weir, definition(prefixKey="sales/t"))
    row = weir.run("pipeline", "list").stdout.splitlines()[2]
    assert row.startswith("t ")
    assert row.endswith("iceberg  sales/t in the built-in store")


def test_a_whole_number_may_be_written_with_a_point(weir):
    apply(weir, definition() | {"source": {"fileAttributes": {"csvAttributes": {"skipRows": 1.0}}}})
    assert rows_of(weir, load(weir, "title\nid\n1\n")) == [(1,)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            YAML.replace("fileFormat", "fileFromat"),
            ["destination.objectStore.fileFromat", 'Did you mean "fileFormat"?'],
        ),
        (YAML.replace("prefixKey", "prefixkye"), ['Did you mean "prefixKey"?']),
        (
            YAML.replace("type: int", "type: itn"),
            ["source.schemaProperties.fields[0].type", '"int"'],
        ),
        (YAML.replace("iceberg", "iceberg, partitionBy: [totl]"), ["partitionBy[0]", '"total"']),
        (YAML.replace("sales/t", "../t"), ["destination.objectStore.prefixKey", "relative"]),
        (YAML.replace("sales/t", '"sales/t "'), ["destination.objectStore.prefixKey", "space"]),
        (YAML + "  kafka: {topic: t}\n", ["destination.kafka", "does not have"]),
        (YAML + "preprocessor: {async: true}\n", ["preprocessor", "does not have"]),
        (YAML + "unityCatalog: {lineage: true}\n", ["unityCatalog.enabled", "enabled: true"]),
        (YAML + "name: u\n", ["name", "twice"]),
        (YAML.replace("name: t", "name:\u00a0t"), ["line 1", "no-break space"]),
        ('{"name": "t",\n "destination": ', ["d.yaml", "line 2"]),
        ("", ["d.yaml is empty"]),
    ],
    ids=lambda value: value[-1] if isinstance(value, list) else "",
)
def test_a_refusal_says_where_and_how_to_fix_it(weir, text, words):
    error = weir.fails("pipeline", "apply", weir.write("d.yaml", text).name)["error"]
    assert [word for word in words if word not in error] == [], error
    assert weir.ok("pipeline", "list") == []


@pytest.mark.parametrize("change", [{"fileFormat": "parquet"}, {"partitionBy": ["id"]}])
def test_a_change_that_the_stored_rows_cannot_follow_is_refused(weir, change):
    load(weir, "id,v\n1,a\n")
    error = weir.fails("pipeline", "apply", "-", stdin=json.dumps(definition(**change)))["error"]
    assert error.startswith(f"destination.objectStore.{next(iter(change))}")
    assert weir.ok("pipeline", "show", "t")["version"] == 1
