"""Trino reads what each kind of commit leaves of a format 2 table."""

from collections import Counter

import pytest

from tests.e2e.changes.tables import IcebergTable


@pytest.fixture
def t(weir):
    return IcebergTable(weir, 2)


@pytest.mark.parametrize("partitions", [[], ["v"], ["bucket(4, id)", "truncate(1, v)"]], ids=str)
def test_every_kind_of_commit(trino, t, partitions):
    t.define(partitionBy=partitions)
    steps = [
        lambda: t.changes([(n, f"v{n % 3}", 1, "u") for n in range(20)]),
        lambda: t.changes([(1, "new", 2, "u"), (2, None, 2, "d"), (99, None, 2, "u")]),
        lambda: t.undo(t.delete("id < 10")),
        lambda: t.maintain("compact"),
        lambda: t.delete("id = 7", "--erase"),
        lambda: t.maintain("retype", "seq=string"),
    ]
    for step in steps:
        step()
        assert trino.select(t) == t.rows()
    assert trino.select(t, "id", "where id between 6 and 8") == Counter([(6,), (8,)])


def test_a_history(trino, t):
    for value, day in (("b", 3), ("a", 1)):
        t.changes([(1, value, f"2024-01-0{day}T00:00:00Z", "u")], "--mode", "history")
    days = trino.select(t, "v, day(_weir_valid_from), day(_weir_valid_to)")
    assert days == Counter([("a", 1, 3), ("b", 3, None)])


def test_old_versions_that_were_freed_and_a_table_that_was_replaced(trino, t):
    for n in range(13):
        t.load([(n, "x")])
    assert trino.select(t, "count(*)") == Counter([(13,)])
    t.define(deleteBeforeWrite=True)
    t.load([(1, "only")])
    assert trino.select(t) == Counter([(1, "only")])


def test_the_usual_types(trino, t):
    row = ("12.50", "2024-01-31", "2024-01-31 08:00:00.123456", "true", "é")
    t.load([row], header="amount,day,at,flag,name")
    assert trino.select(t, "amount, day, cast(at as varchar), flag, name") == Counter(
        [(*row[:3], True, "é")]
    )
