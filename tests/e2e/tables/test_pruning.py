"""Queries read no more than they need, and answer the same for it."""

import contextlib
import random
from collections import Counter

import duckdb
import pytest

from tests.e2e.tables.pipelines import Pipeline, local
from tests.support.weir import Weir

HEADER = "id,s,ts,n,f"
LOADS = [
    [(-11, "apple", "1969-12-31 23:59:59", "-1.28", 3), (2, "b" * 20, "1970-01-01 00:00:00", 0, 3)],
    [(10, "Zebra", "2024-01-31 23:59:59.999999", "10.50", "NaN"), (None,) * 5],
    [(20, "émile", "2024-02-01 00:00:00", "99.99", "-0.0")],
]
CONDITIONS = [
    "id = 10",
    "10 > id",
    "id < 10.4",
    "id > -11.5 and id <= 2",
    "id in (2, 20, null)",
    "id = 2 or id = 20",
    "id not between 0 and 15",
    "id is null",
    "id = '10'",
    f"s > '{'b' * 17}'",
    "s < 'a'",
    "s >= 'z'",
    "s = 'zebra' collate nocase",
    "ts < '1970-01-01'",
    "ts > date '2024-01-31'",
    "ts <= timestamp '2024-01-31 23:59:59.9999999'",
    "ts >= timestamptz '2024-02-01 01:00:00+02'",
    "n between -1.28 and 10.5",
    "n > 10.499",
    "f > 3",
    "f = 0",
]


@pytest.fixture(
    scope="module",
    params=[["bucket(4, id)", "truncate(2, s)", "month(ts)"], ["truncate(10, id)", "s", "n"], []],
    ids=["buckets", "values", "bounds"],
)
def loaded(request, tmp_path_factory):
    with contextlib.closing(Weir(tmp_path_factory.mktemp("pruning"))) as weir:
        t = Pipeline(weir)
        t.define(partitionBy=request.param)
        for rows in LOADS:
            t.load(rows, "--type", "n=decimal(4,2)", "--type", "f=double", header=HEADER)
        yield t


def test_pruning_never_changes_an_answer(loaded):
    with duckdb.connect() as oracle:
        oracle.execute("set timezone = 'UTC'")
        oracle.register("everything", loaded.table().scan().to_arrow())
        oracle.execute("create table t as from everything")
        for condition in CONDITIONS:
            sql = f"select id from t where {condition}"
            assert loaded.select(sql) == Counter(oracle.execute(sql).fetchall()), condition


def test_a_condition_on_one_use_of_a_table_does_not_prune_another(t):
    t.load([(1, "a")])
    t.load([(2, "b")])
    for sql, answer in [
        ("select (select count(*) from t) from t where id = 1", 2),
        ("select id from (select id + 1 as id from t) where id = 3", 3),
        ("with u as (select -id as id from t) select id from u where id = -2", -2),
        ("select v from t as x(v, id) where id = 'b'", 2),
        ("select id from t order by id desc limit 1", 2),
        ("select count(*) from t limit 1", 2),
    ]:
        assert t.select(sql) == Counter([(answer,)]), sql


def test_bounds_spare_a_file(t):
    t.load([(1, "a"), (2, "b")])
    (first,) = t.data_files()
    t.load([(5, "c")])
    local(first).unlink()
    for condition in ("id > 2", "v = 'c'", "id in (0, 5)", "t.id between 3 and 9"):
        assert t.select(f"select id from t where {condition}") == Counter([(5,)])
    assert "does not exist" in t.weir.fails("query", "select id from t where id >= 2")["error"]


def test_a_partition_spares_files_whose_bounds_would_not(t):
    t.load([(n, "a") for n in range(100)], "--partition-by", "bucket(4, id)")
    for path, file in t.data_files().items():
        if file.partition[0] != 2017239379 % 4:
            local(path).unlink()
    assert t.select("select id from t where id = 34") == Counter([(34,)])


def test_a_preview_on_s3_reads_a_small_part_of_the_table(remote, proxy):
    draw = random.Random(1)
    for _ in range(2):
        remote.load([(n, "x" + draw.randbytes(32).hex()) for n in range(200_000)])
    size = sum(file.file_size_in_bytes for file in remote.data_files().values())
    for preview in (["--limit", 5], ["select v from t limit 5"]):
        proxy.bytes_served = 0
        assert remote.select(*preview).total() == 5
        assert proxy.bytes_served < size / 4
