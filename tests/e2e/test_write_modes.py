from datetime import date

from tests.e2e.steps import load, refusal, rows_of, select, stored, table_of


def test_an_overwrite_replaces_the_rows_in_one_snapshot(weir):
    first = load(weir, "id\n1\n2\n")
    result = load(weir, "id\n3\n", "--mode", "overwrite")
    table = table_of(weir, result)
    assert rows_of(weir, result) == [(3,)]
    assert [s.summary.operation.value for s in table.snapshots()] == ["append", "overwrite"]
    assert table.scan(snapshot_id=int(first["table"]["snapshotId"])).to_arrow().num_rows == 2


def test_flags_are_saved_at_creation_and_later_hold_for_one_run(weir):
    load(weir, "id\n1\n", "--mode", "overwrite")
    assert rows_of(weir, load(weir, "id\n2\n", "--mode", "append")) == [(1,), (2,)]
    assert rows_of(weir, load(weir, "id\n3\n")) == [(3,)]


def test_an_overwrite_from_a_file_without_rows_keeps_the_table(weir):
    load(weir, "id\n1\n")
    assert load(weir, "id\n", "--mode", "overwrite")["status"] == "warning"
    assert select(weir, "from t") == [(1,)]


def test_each_partition_has_its_own_file(weir):
    content = "id,Site,day\n1,a,2024-01-01\n2,b,2024-01-01\n3,a,2024-01-01\n4,,1969-12-31\n"
    table = table_of(weir, load(weir, content, "--partition-by=Site", "--partition-by=day"))
    partitions = table.inspect.partitions().to_pylist()
    assert {
        tuple(p["partition"].values()): (p["file_count"], p["record_count"]) for p in partitions
    } == {
        ("a", date(2024, 1, 1)): (1, 2),
        ("b", date(2024, 1, 1)): (1, 1),
        (None, date(1969, 12, 31)): (1, 1),
    }
    assert table.scan("site = 'a'").to_arrow()["id"].to_pylist() == [1, 3]


def test_an_overwrite_replaces_only_the_partitions_that_it_has(weir):
    load(weir, "id,site\n1,a\n2,b\n3,\n", "--partition-by", "site")
    result = load(weir, "id,site\n4,b\n5,\n", "--mode", "overwrite")
    assert rows_of(weir, result) == [(1, "a"), (4, "b"), (5, None)]


def test_a_table_with_rows_cannot_be_partitioned_anew(weir):
    load(weir, "id,site\n1,a\n")
    before = stored(weir)
    assert "partition" in refusal(weir, "id,site\n2,b\n", "--partition-by", "site")
    assert stored(weir) == before
