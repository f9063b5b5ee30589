"""--mode history."""

from itertools import pairwise

import pytest

from tests.e2e.changes.tables import HEADER, IN_ORDER

HISTORY = ("--mode", "history")


def day(number):
    return f"2024-01-{number:02}T00:00:00Z"


def by_days(table):
    return [(key, v, start.day, end and end.day) for key, v, start, end in table.versions()]


FILES = [
    [(1, "a", day(1), "u"), (2, "x", day(1), "u")],
    [(1, "b", day(3), "u"), (2, "x", day(3), "u")],
    [(1, "a", day(5), "u"), (2, None, day(5), "d")],
    [(1, "a", day(7), "u"), (2, "y", day(7), "u")],
]


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (3, 2, 1, 0), (0, 3, 2, 1), (2, 0, 3, 1)], ids=str)
def test_a_late_row_goes_in_its_place(table, order):
    for number in order:
        table.changes(FILES[number], *HISTORY)
    assert by_days(table) == [
        (1, "a", 1, 3),
        (1, "b", 3, 5),
        (1, "a", 5, None),
        (2, "x", 1, 5),
        (2, "y", 7, None),
    ]


def test_without_a_sequence_the_run_gives_the_times(table):
    for rows in ([(1, "a"), (2, "x")], [(1, "b"), (2, "x")]):
        table.load(rows, "--key", "id", *HISTORY)
    first, second, other = table.versions()
    assert [row[:2] for row in (first, second, other)] == [(1, "a"), (1, "b"), (2, "x")]
    assert other[2] == first[2] < first[3] == second[2]
    assert second[3] is other[3] is None


def test_numbers_order_versions_whose_periods_never_overlap(table):
    for rows in ([(1, "c", 3, "u")], [(1, "a", 1, "u")], [(1, "b", 2, "u"), (1, "d", 4, "u")]):
        table.changes(rows, *HISTORY)
    versions = table.versions()
    assert [row[1] for row in versions] == list("abcd")
    assert all(earlier[2] < earlier[3] == later[2] for earlier, later in pairwise(versions))
    assert versions[-1][3] is None


def test_a_history_and_plain_rows_do_not_mix(v2):
    v2.changes(FILES[0], *HISTORY)
    assert "history" in v2.refusal(FILES[1], *IN_ORDER, "--mode", "merge", header=HEADER)
