"""What other engines have set on a table, and expect every writer to honour."""

import pyarrow as pa
import pyarrow.parquet
import pytest

from tests.e2e.tables.test_foreign_tables import publish
from tests.e2e.tables.test_maintenance import EVERYTHING


@pytest.mark.parametrize(
    ("rules", "expired"),
    [
        ({"min-snapshots-to-keep": 3}, 1),
        ({"min-snapshots-to-keep": 1}, 3),
        ({"max-snapshot-age-ms": 10**12}, 0),
        ({"max-snapshot-age-ms": 1}, 2),
    ],
)
def test_the_main_branchs_retention_beats_the_tables(t, rules, expired):
    t.load([(0, "a")])

    def set_rules(metadata):
        metadata["properties"]["history.expire.min-snapshots-to-keep"] = "2"
        metadata["refs"]["main"] |= rules

    t.edit_metadata(set_rules)
    for n in range(1, 4):
        t.load([(n, "a")])
    assert t.maintain("expire", *EVERYTHING)["expiredSnapshots"] == expired


@pytest.mark.parametrize("value", ["FALSE", "no", ""])
def test_anything_but_true_switches_collection_off(t, value):
    t.load([(1, "a")])
    t.load([(2, "b")], "--mode", "overwrite")
    t.edit_metadata(lambda metadata: metadata["properties"].update({"gc.enabled": value}))
    before = t.files()
    t.maintain("expire", *EVERYTHING)
    assert "gc.enabled" in t.weir.fails("pipeline", "reset", "t", "--yes")["error"]
    assert before < t.files()
    t.edit_metadata(lambda metadata: metadata["properties"].update({"gc.enabled": "TRUE"}))
    t.weir.ok("pipeline", "reset", "t", "--yes")


def test_a_migrated_files_nested_fields_are_found_by_the_name_mapping(t, foreign):
    point = pa.struct({"x": pa.int64(), "y": pa.int64()})
    schema = pa.schema(
        {"id": pa.int64(), "p": point, "l": pa.list_(point), "m": pa.map_(pa.string(), point)}
    )
    table = foreign(schema)
    at = {"x": 1, "y": 2}
    rows = [{"id": n, "p": at, "l": [at], "m": [("k", at)]} for n in (1, 2)]
    file = t.folder / "migrated.parquet"
    pyarrow.parquet.write_table(pa.Table.from_pylist(rows, schema), file)
    table.add_files([f"file://{file}"])
    with table.update_schema() as update:
        for parent in ("p", "l.element", "m.value"):
            update.rename_column(f"{parent}.x", "east")
    assert '"x"' in table.properties["schema.name-mapping.default"]
    publish(t, table)
    t.weir.ok("pipeline", "adopt", "t")
    t.load([(2,)], "--key", "id", "--on-missing-column", "ignore", header="id")
    now = {"east": 1, "y": 2}
    kept = t.table().scan("id = 1").to_arrow().to_pylist()
    assert kept == [{"id": 1, "p": now, "l": [now], "m": [("k", now)]}]
