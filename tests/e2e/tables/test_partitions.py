"""Partition transforms, folders and numbers."""

import random
import resource
from collections import Counter

import pytest

TIMES = ["1969-12-31 23:59:59", "1970-01-01 00:00:00", "2017-11-16 22:31:08", None]


def partitions(t):
    return {file.partition[0] for file in t.data_files().values()}


@pytest.mark.parametrize(
    ("transform", "kind", "values", "expected"),
    [
        ("year(v)", "timestamp", TIMES, {-1, 0, 47, None}),
        ("month(v)", "timestamp", TIMES, {-1, 0, 574, None}),
        ("day(v)", "timestamp", TIMES, {-1, 0, 17486, None}),
        ("hour(v)", "timestamp", TIMES, {-1, 0, 419686, None}),
        ("day(v)", "timestamptz", ["2017-11-16T23:00:00-08:00"], {17487}),
        # The hashes are the specification's.
        ("bucket(1000, v)", "int", [34], {2017239379 % 1000}),
        ("bucket(1000, v)", "string", ["iceberg"], {1210000089 % 1000}),
        ("bucket(1000, v)", "decimal(4,2)", ["14.20"], {(-500754589 & 0x7FFFFFFF) % 1000}),
        ("bucket(1000, v)", "date", ["2017-11-16"], {(-653330422 & 0x7FFFFFFF) % 1000}),
        ("bucket(1000, v)", "timestamp", TIMES[2:3], {(-2047944441 & 0x7FFFFFFF) % 1000}),
        ("truncate(10, v)", "bigint", [1, -1, 10], {0, -10, 10}),
        ("truncate(3, v)", "string", ["iceberg", "ééééé", "a"], {"ice", "ééé", "a"}),
    ],
)
def test_transforms_give_the_specifications_values(t, transform, kind, values, expected):
    t.load(list(enumerate(values)), "--type", f"v={kind}", "--partition-by", transform)
    assert partitions(t) == expected
    assert t.rows().total() == len(values)


def test_awkward_values_are_escaped_in_folders_and_read_back(t):
    rows = list(enumerate(["x/y z", "..", "a%2Fb", "é*?[", "null", None]))
    t.load(rows, "--partition-by", "v")
    assert (t.folder / "data/v=x%2Fy+z").is_dir()
    assert partitions(t) == {value for _, value in rows}
    assert t.select("select * from t where id >= 0") == Counter(rows)
    t.holds(rows)


def test_a_table_keeps_the_partitions_it_was_created_with(t):
    t.load([(1, "a")], "--partition-by", "v")
    assert "partitioned by v" in t.refusal([(2, "b")], "--partition-by", "id")
    t.holds([(1, "a")])


def test_many_partitions_in_random_order_need_few_open_files(t):
    rows = [(n, n % 500) for n in range(5000)]
    random.Random(1).shuffle(rows)
    process = t.weir.start(
        *t.command(rows, "--partition-by", "v"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (128, 128)),
    )
    _, errors = process.communicate()
    assert process.returncode == 0, errors
    assert len(t.data_files()) == 500
    t.holds(rows)
