"""Merging rows by key."""

from collections import Counter

import pytest

BY_ID = ("--mode", "merge", "--key", "id")


def test_replaces_and_adds_rows_in_one_snapshot_without_delete_files(t):
    t.load([(1, "a"), (2, "b")])
    assert t.load([(2, "new"), (3, "c")], *BY_ID)["recordCount"] == 2
    t.holds([(1, "a"), (2, "new"), (3, "c")])
    assert len(t.table().snapshots()) == 2
    assert t.table().current_snapshot().summary["total-delete-files"] == "0"


def test_matches_on_all_of_several_keys(t):
    t.load([("a", "bc", 1), ("ab", "c", 2), ("a", "c", 3)], header="x,y,v")
    t.load([("a", "bc", 9), ("ab", "bc", 8)], "--key", "x", "--key", "y", header="x,y,v")
    t.holds([("a", "bc", 9), ("ab", "c", 2), ("a", "c", 3), ("ab", "bc", 8)])


def test_rewrites_only_files_that_hold_a_key(t):
    t.load([(1, "a"), (9, "b")])  # Its bounds admit the key, but it lacks it.
    untouched = set(t.data_files())
    t.load([(5, "c"), (6, "d")])
    (rewritten,) = set(t.data_files()) - untouched
    t.load([(5, "new")], *BY_ID)
    assert untouched < set(t.data_files())
    assert rewritten not in t.data_files()
    t.holds([(1, "a"), (9, "b"), (5, "new"), (6, "d")])


def test_never_opens_a_file_whose_bounds_exclude_the_keys(t):
    t.load([(1, "a"), (2, "b")])
    (far,) = t.folder.glob("data/*.parquet")
    t.load([(5, "c")])
    aside = far.rename(t.weir.folder / "aside")
    t.load([(0, "x"), (5, "new")], *BY_ID)
    aside.rename(far)
    t.holds([(0, "x"), (1, "a"), (2, "b"), (5, "new")])


def test_the_last_duplicate_wins_with_a_warning(t):
    result = t.load([(1, "first"), (2, "b"), (1, "last")], *BY_ID)
    assert "duplicate" in result["warnings"][0]
    t.holds([(1, "last"), (2, "b")])


def test_the_last_duplicate_wins_across_the_parts_of_a_large_file(t):
    t.load([(n % 1000, f"row {n:040}") for n in range(400_000)], *BY_ID)
    assert t.rows() == Counter((n % 1000, f"row {n:040}") for n in range(399_000, 400_000))


def test_a_key_that_the_table_holds_twice_ends_up_once(t):
    t.load([(1, "a"), (1, "b"), (2, "c"), (2, "d")])
    t.load([(1, "new")], *BY_ID)
    t.holds([(1, "new"), (2, "c"), (2, "d")])


def test_a_null_key_is_refused_and_changes_nothing(t):
    t.load([(1, "a")])
    before = t.files()
    error = t.refusal([(1, "new"), (None, "b")], *BY_ID)
    assert "key" in error
    assert "id" in error
    assert t.files() == before


def test_rows_of_the_table_with_null_keys_stay(t):
    t.load([(None, "a"), (0, "b")])
    t.load([(0, "new")], *BY_ID)
    t.holds([(None, "a"), (0, "new")])


def test_a_row_moves_to_its_new_partition(t):
    t.load([(1, "a"), (2, "a")], "--partition-by", "v")
    t.load([(1, "b")], *BY_ID)
    t.holds([(1, "b"), (2, "a")])
    assert t.rows(row_filter="v = 'b'") == Counter([(1, "b")])


@pytest.mark.parametrize(
    ("kind", "key", "same_key", "other"),
    [
        ("string", "é" * 20 + "z", "é" * 20 + "z", "é" * 20 + "a"),
        ("double", "0.0", "-0.0", "1.5"),
        ("decimal(9,2)", "-1.5", "-1.50", "-2.56"),
        ("date", "1969-12-31", "1969-12-31", "1970-01-01"),
        (
            "timestamptz",
            "2024-01-01T00:00:00Z",
            "2024-01-01T02:00:00+02:00",
            "2023-01-01T00:00:00Z",
        ),
    ],
)
def test_keys_match_by_value(t, kind, key, same_key, other):
    t.load([(key, "old"), (other, "other")], "--type", f"id={kind}")
    t.load([(same_key, "new")], *BY_ID)
    assert t.rows(selected_fields=("v",)) == Counter([("new",), ("other",)])
