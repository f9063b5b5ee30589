"""--sequence and --delete-when."""

import itertools

import pytest

from tests.e2e.changes.tables import HEADER, IN_ORDER, counts

FILES = [
    [(1, "a1", 1, "u"), (2, "b1", 1, "u"), (3, "c1", 1, "u")],
    [(1, "a2", 2, "u"), (2, None, 3, "d"), (3, None, 2, "d")],
    [(2, "b2", 2, "u"), (3, "c3", 3, "u"), (4, "d1", 1, "u")],
]


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 2, 0), (2, 1, 0)], ids=str)
def test_the_table_is_the_same_in_any_order(table, order):
    for number in order:
        table.changes(FILES[number])
    table.has([(1, "a2"), (3, "c3"), (4, "d1")])


def test_the_highest_sequence_wins_within_a_load(table):
    assert table.changes(itertools.chain(*reversed(FILES)))["warnings"] == []
    table.has([(1, "a2"), (3, "c3"), (4, "d1")])


def test_a_run_counts_what_it_did(table):
    assert counts(table.changes(FILES[0])) == (3, 0, 0)
    assert counts(table.changes([*FILES[1], (9, "z", 1, "u")])) == (1, 1, 2)


def test_a_delete_needs_no_sequence(table):
    table.load([(1, "a", "u"), (2, "b", "u")], "--key", "id", header="id,v,op")
    flags = ("--key", "id", "--delete-when", "op = 'd'")
    table.load([(1, "a", "d"), (2, "b", "d"), (2, "again", "u")], *flags, header="id,v,op")
    table.has([(2, "again")])


def test_a_row_without_a_sequence_is_refused(table):
    table.changes(FILES[0])
    assert "seq" in table.refusal([(1, "x", None, "u")], *IN_ORDER, header=HEADER)
    table.has([(1, "a1"), (2, "b1"), (3, "c1")])


@pytest.mark.parametrize(
    ("flags", "phrase"),
    [
        (("--sequence", "seq"), "key"),
        (("--key", "id", "--sequence", "v"), "number"),
        (("--key", "id", "--sequence", "missing"), "missing"),
        (("--key", "id", "--delete-when", "nope = 1"), "nope"),
        (("--key", "id", "--delete-when", "id"), "true or false"),
    ],
)
def test_rules_that_cannot_be_followed_are_refused(v2, flags, phrase):
    assert phrase in v2.refusal(FILES[0], *flags, header=HEADER)
    assert not v2.rows()


def test_a_reset_forgets_which_keys_were_deleted(v2):
    v2.changes([(1, None, 5, "d"), (2, "b", 1, "u")])
    v2.weir.ok("pipeline", "reset", "t", "--yes")
    v2.changes([(1, "a", 1, "u")])
    v2.has([(1, "a")])
