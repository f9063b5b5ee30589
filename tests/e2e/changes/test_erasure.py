"""weir table delete --erase."""

import json
import shutil
import zlib

import pyarrow.parquet as pq
import pytest
from pyiceberg.avro.file import AvroFile
from pyiceberg.io.pyarrow import PyArrowFileIO

HEADER = "id,v,n"
SECRET = "zoe@hidden.example"
RULES = [{"name": "small", "check": "n < 10", "onFailure": "reject"}]


def readable(path):
    """A file's content, with whatever is compressed in it unpacked."""
    if path.suffix == ".parquet":
        return repr(pq.ParquetFile(path).read().to_pylist()).encode() + path.read_bytes()
    if path.suffix == ".avro":
        with AvroFile(PyArrowFileIO().new_input(str(path))) as records:
            return repr(list(records)).encode()
    return zlib.decompress(path.read_bytes(), 47) if path.suffix == ".gz" else path.read_bytes()


def holders(weir, start=SECRET[:12]):
    """What has the value's start, which is all that a manifest's bound keeps."""
    paths = list(weir.home.rglob("*"))
    named = [path for path in paths if start[:3] in str(path.relative_to(weir.home))]
    return named + [path for path in paths if path.is_file() and start.encode() in readable(path)]


def spread_everywhere(table):
    definition = table.weir.ok("pipeline", "show", "t") | {"dataQuality": {"rules": RULES}}
    table.weir.ok("pipeline", "apply", table.weir.write("rules.json", json.dumps(definition)))
    table.load([(1, "ann@example.org", 1), (42, SECRET, 2)], header=HEADER)
    rows = [(42, SECRET, 3), (42, SECRET, 77), (5, "bob@example.org", 88)]
    run = table.load(rows, "--key", "id", header=HEADER)
    assert SECRET in table.refusal([(6, "x", SECRET)], "--type", "n=int", header=HEADER)
    table.delete(f"v = '{SECRET}' and n > 100")
    return run


def test_the_values_are_left_in_nothing(table):
    run = spread_everywhere(table)
    assert holders(table.weir)
    erased = table.delete("id = 42", "--erase")
    assert (erased["deletedCount"], erased["erasedRejects"]) == (1, 1)
    assert holders(table.weir) == []
    table.has([(1, "ann@example.org")])
    rejects = json.dumps(table.weir.ok("runs", "rejects", run["runId"]))
    assert "bob@example.org" in rejects
    assert "[erased]" in rejects
    assert any("backup" in place["remedy"] for place in erased["unreachable"])


def test_rows_that_were_only_deleted_can_be_erased_later(iceberg):
    iceberg.define(partitionBy=["v"])
    iceberg.load([(1, "a"), (42, SECRET)])
    delete = iceberg.delete(f"v = '{SECRET}'")
    assert iceberg.delete(f"v = '{SECRET}'", "--erase")["deletedCount"] == 0
    assert holders(iceberg.weir) == []
    assert "expired" in iceberg.refused_undo(delete)


def test_the_trash_goes_too(v2):
    v2.load([(42, SECRET)])
    v2.weir.ok("pipeline", "reset", "t", "--yes")
    v2.load([(1, "a")])
    v2.delete(f"v = '{SECRET}'", "--erase")
    assert holders(v2.weir) == []


def test_a_repeat_removes_the_files_that_an_interrupted_one_had_let_go(v2, tmp_path):
    v2.load([(1, "a"), (42, SECRET)])
    shutil.copytree(v2.folder, tmp_path / "before")
    v2.delete("id = 42", "--erase")
    for pattern in ("*.parquet", "*.avro"):
        for file in (tmp_path / "before").rglob(pattern):
            shutil.copy(file, v2.folder / file.relative_to(tmp_path / "before"))
    v2.delete("id = 42", "--erase")
    assert holders(v2.weir) == []
    v2.has([(1, "a")])


def test_a_snapshot_that_a_tag_keeps_is_listed(v2):
    tagged = int(v2.load([(1, "a"), (42, SECRET)])["table"]["snapshotId"])
    v2.edit_metadata(lambda m: m["refs"].update(kept={"snapshot-id": tagged, "type": "tag"}))
    assert "tag" in v2.delete("id = 42", "--erase")["unreachable"][0]["place"]


def test_databricks_own_history_is_listed_with_its_commands(databricks):
    databricks.load([(42, SECRET)])
    remedy = databricks.delete("id = 42", "--erase")["unreachable"][0]["remedy"]
    assert "VACUUM `main`.`sales`.`t`" in remedy


@pytest.mark.parametrize("condition", [f"nope = '{SECRET}'", f"id = '{SECRET}'"])
def test_a_failed_erasure_does_not_record_its_values(v2, condition):
    v2.load([(1, "a")])
    v2.weir.fails("table", "delete", "t", "--where", condition, "--erase", "--yes")
    assert holders(v2.weir) == []
