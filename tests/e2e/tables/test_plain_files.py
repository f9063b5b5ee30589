"""Parquet and ORC files in Hive's folders."""

from collections import Counter

import pyarrow as pa
import pytest
from pyarrow import dataset

pytestmark = pytest.mark.parametrize("kind", ["parquet", "orc"])


def read(t, kind):
    rows = dataset.dataset(t.folder, format=kind, partitioning="hive").to_table().to_pylist()
    return Counter(tuple(row.values()) for row in rows)


def test_partitions_become_folders_that_arrow_and_weir_read(t, kind):
    rows = list(enumerate(["a", "x/y z", "é=%41", None]))
    t.define(fileFormat=kind, partitionBy=["v"])
    t.load(rows[:2])
    t.load(rows[2:])
    assert {"v=a", "v=__HIVE_DEFAULT_PARTITION__"} < {path.name for path in t.folder.iterdir()}
    assert read(t, kind) == t.select() == Counter(rows)


def test_overwrite_replaces_only_the_partitions_in_the_run(t, kind):
    t.define(fileFormat=kind, partitionBy=["v"], writeMode="overwrite")
    t.load([(1, "a"), (2, "b")])
    t.load([(3, "a")])
    assert read(t, kind) == t.select() == Counter([(3, "a"), (2, "b")])


def test_overwrite_refuses_files_that_are_partitioned_in_another_way(t, kind):
    t.define(fileFormat=kind, writeMode="overwrite")
    t.load([(1, "a")])
    assert "another way" in t.refusal([(1, "a")], "--partition-by", "v")
    assert read(t, kind) == Counter([(1, "a")])


@pytest.mark.parametrize("partition_by", [[], ["b", "d", "ts", "tz", "n", "f"]])
def test_every_type_reads_back_as_from_iceberg(t, kind, partition_by):
    header = "id,b,d,ts,tz,n,f"
    rows = [
        (1, "true", "1969-12-31", "1969-12-31 23:59:58.5", "2024-01-01T01:00:00+02:00", -1.28, 0.1),
        (2, "false", "9999-12-31", "2024-02-29 12:00:00.123456", "1900-01-01T00:00:00Z", 0, 1e300),
        (3, *[None] * 6),
    ]
    twin = t.another("twin")
    t.define(fileFormat=kind, partitionBy=partition_by)
    for pipeline in (t, twin):
        pipeline.load(rows, "--type", "n=decimal(9,2)", header=header)
    assert t.select() == twin.select()
    assert t.select().total() == 3


def test_a_far_timestamp_is_kept_or_refused_but_never_changed(t, kind):
    t.define(fileFormat=kind)
    rows = [(1, "9999-12-31 00:00:00")]
    if kind == "orc":
        assert "2262" in t.refusal(rows)
        assert not t.files()
    else:
        t.load(rows)
        assert t.select("select year(v) from t") == Counter([(9999,)])


def test_a_new_column_is_null_in_older_files(t, kind):
    t.define(fileFormat=kind)
    t.load([(1, "a")])
    t.load([(2, "b", 7)], header="id,v,w")
    assert t.select("select * from t order by id") == Counter([(1, "a", None), (2, "b", 7)])
    newest = max(t.folder.iterdir())
    assert dataset.dataset(newest, format=kind).schema.field("w").type == pa.int64()


def test_a_run_that_cannot_write_one_partition_leaves_none(t, kind):
    t.define(fileFormat=kind, partitionBy=["v"])
    t.load([(1, "a")])
    before = t.files()
    (t.folder / "v=z").write_text("a file where the folder should be")
    assert "v=z" in t.refusal([(2, "a"), (3, "b"), (4, "z")])
    assert t.files() == before | {"v=z"}
