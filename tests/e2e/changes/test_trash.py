"""Taking back a delete, a reset and deleteBeforeWrite."""

import sqlite3
from contextlib import closing

import pytest

from tests.e2e.tables.pipelines import Pipeline


def entries(weir):
    return [(entry["pipeline"], entry["reason"]) for entry in weir.ok("trash", "list")["entries"]]


def trashed(weir):
    return list(weir.home.rglob("*.trashed"))


@pytest.mark.parametrize("command", ["delete", "reset"])
@pytest.mark.parametrize("file_format", ["iceberg", "parquet"])
def test_the_table_comes_back_with_what_it_remembered(weir, command, file_format):
    t = Pipeline(weir)
    t.define(fileFormat=file_format)
    load = t.command([(1, "a")])
    weir.ok(*load)
    keyed = t.command([(2, "b")], "--idempotency-key", "k")
    weir.ok(*keyed)
    files, versions = t.files(), weir.ok("pipeline", "versions", "t")
    weir.ok("pipeline", command, "t", "--yes")
    assert (t.files(), entries(weir)) == (set(), [("t", command)])
    weir.ok("trash", "restore", "t")
    assert (t.files(), entries(weir), trashed(weir)) == (files, [], [])
    assert weir.ok("pipeline", "versions", "t") == versions
    assert weir.ok(*load)["skippedFiles"] == 1
    assert weir.ok(*keyed)["repeated"]
    assert weir.ids("t") == [1, 2]


def test_what_was_loaded_since_goes_to_the_trash_in_turn(v2):
    v2.load([(1, "a")])
    v2.weir.ok("pipeline", "reset", "t", "--yes")
    v2.load([("x", 2)])
    v2.weir.ok("trash", "restore", "t")
    v2.load([(3, "c")])
    v2.holds([(1, "a"), (3, "c")])
    v2.weir.ok("trash", "restore", "t")
    v2.holds([("x", 2)])


def test_delete_before_write_replaces_the_table_in_one_commit(v2):
    v2.define(deleteBeforeWrite=True)
    v2.load([(1, "a")])
    first = v2.table().metadata.table_uuid
    assert v2.load([(2, "b")])["table"]["metadataLocation"].endswith("/v2.metadata.json")
    assert (v2.table().metadata.table_uuid != first, v2.strays()) == (True, set())
    v2.holds([(2, "b")])
    v2.weir.ok("trash", "restore", "t")
    v2.holds([(1, "a")])


def test_a_databricks_pipeline_comes_back_as_its_tables_owner(databricks):
    databricks.load([(1, "a"), (2, "b")])
    databricks.weir.ok("pipeline", "delete", "t", "--yes")
    databricks.weir.ok("trash", "restore", "t")
    databricks.delete("id = 1")
    databricks.has([(2, "b")])


def test_an_entry_that_lacks_a_file_restores_nothing(v2):
    v2.load([(1, "a")])
    v2.weir.ok("pipeline", "reset", "t", "--yes")
    trashed(v2.weir)[0].unlink()
    assert "nothing was restored" in v2.weir.fails("trash", "restore", "t")["error"]
    assert v2.files() == set()


def test_entries_go_after_a_week_or_on_request(v2):
    other = v2.another("other")
    for table in (v2, other):
        table.load([(1, "a")])
    v2.weir.ok("pipeline", "delete", "t", "--yes")
    (state,) = v2.weir.home.glob("*.db")
    with closing(sqlite3.connect(state)) as database, database:
        database.execute("UPDATE trash SET trashed_at = trashed_at - 7 * 86400000 - 1")
    v2.weir.ok("pipeline", "delete", "other", "--yes")
    assert entries(v2.weir) == [("other", "delete")]
    v2.weir.ok("trash", "empty", "other", "--yes")
    assert (entries(v2.weir), trashed(v2.weir)) == ([], [])


def test_a_buckets_files_stay_in_the_bucket(weir, bucket):
    weir.env |= bucket.s3.env | {"WEIR_STORE": bucket.url}
    t = Pipeline(weir, bucket=bucket)
    t.load([(1, "a b+é%")], "--partition-by", "v")
    weir.ok("pipeline", "delete", "t", "--yes")
    assert (t.files(), bool(bucket.keys("_trash/"))) == (set(), True)
    weir.ok("trash", "restore", "t")
    t.holds([(1, "a b+é%")])
