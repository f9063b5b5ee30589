"""Snapshots, time travel, compaction, expiry and rollback."""

import os
from collections import Counter

EVERYTHING = ("--older-than", "0s")


def snapshot_of(result):
    return result["table"]["snapshotId"]


def test_snapshots_are_listed_newest_first_with_their_runs(t):
    runs = [t.load([(1, "a")]), t.load([(2, "b")], "--mode", "overwrite")]
    listed = t.maintain("snapshots")["snapshots"]
    assert [(s["snapshotId"], s["runId"], s["operation"], s["current"]) for s in listed] == [
        (snapshot_of(runs[1]), runs[1]["runId"], "overwrite", True),
        (snapshot_of(runs[0]), runs[0]["runId"], "append", False),
    ]


def test_time_travel_shows_the_rows_and_columns_of_that_time(t):
    first = snapshot_of(t.load([(1, "a")]))
    t.load([(2, "b", 7)], "--mode", "overwrite", header="id,v,w")
    moment = t.maintain("snapshots")["snapshots"][1]["committedAt"]
    assert t.select("--snapshot", first) == t.select("--as-of", moment) == Counter([(1, "a")])
    for flags in (("--snapshot", 1), ("--as-of", "2001-01-01")):
        assert "no snapshot" in t.weir.fails("query", "--pipeline", "t", *flags)["error"]


def test_compaction_leaves_one_file_a_partition_and_the_same_rows(t):
    t.load([(1, "a"), (2, "b"), (3, "c")], "--partition-by", "v")
    t.load([(4, "a"), (5, "b")])
    result = t.maintain("compact")
    assert (result["rewrittenFiles"], result["addedFiles"]) == (4, 2)
    assert len(t.data_files()) == 3
    t.holds([(1, "a"), (2, "b"), (3, "c"), (4, "a"), (5, "b")])
    assert snapshot_of(t.maintain("compact")) == snapshot_of(result)


def test_expiry_removes_exactly_the_files_that_no_kept_snapshot_needs(t):
    t.load([(1, "a"), (2, "b")], "--partition-by", "v")
    t.load([(1, "c")], "--key", "id")
    assert t.maintain("expire", "--older-than", "1d")["deletedFiles"] == 0
    assert t.maintain("expire", *EVERYTHING)["expiredSnapshots"] == 1
    assert not t.strays()
    t.holds([(1, "c"), (2, "b")])


def test_expiry_removes_old_orphans_but_not_young_or_unrelated_files(t):
    t.load([(1, "a")])
    for name in ("data/old.parquet", "metadata/old.avro", "notes.txt"):
        t.weir.write(t.folder / name, "x")
    for name in t.files():
        os.utime(t.folder / name, (0, 0))
    t.weir.write(t.folder / "data/being-written.parquet", "x")
    before = t.files()
    assert t.maintain("expire", *EVERYTHING)["orphanedFiles"] == 2
    assert before - t.files() == {"data/old.parquet", "metadata/old.avro"}
    t.holds([(1, "a")])


def test_expiry_removes_no_file_where_collection_is_switched_off(t):
    t.load([(1, "a")])
    t.load([(2, "b")], "--mode", "overwrite")
    t.edit_metadata(lambda metadata: metadata["properties"].update({"gc.enabled": "false"}))
    before = t.files()
    assert "gc.enabled" in t.maintain("expire", *EVERYTHING)["warnings"][0]
    assert before < t.files()


def test_a_rollback_can_be_undone_and_built_on(t):
    first, second = (snapshot_of(t.load([row])) for row in [(1, "a"), (2, "b")])
    t.maintain("rollback", "--snapshot", first)
    t.holds([(1, "a")])
    t.maintain("rollback", "--snapshot", second)
    t.holds([(1, "a"), (2, "b")])
    t.maintain("rollback", "--snapshot", first)
    t.load([(3, "c")])
    t.maintain("expire", *EVERYTHING)
    t.holds([(1, "a"), (3, "c")])
    assert not t.strays()


def test_manifests_merge_as_they_pile_up(t):
    t.load([(0, "a")])
    limit = {"commit.manifest.min-count-to-merge": "3"}
    t.edit_metadata(lambda metadata: metadata["properties"].update(limit))
    for n in range(1, 7):
        t.load([(n, "a")])
    table = t.table()
    assert len(table.current_snapshot().manifests(table.io)) <= 3
    t.holds([(n, "a") for n in range(7)])
