"""A file that differs from the one that was loaded from the same place."""

from tests.e2e.taps.steps import drop

LOAD = ("load", "in", "--pipeline", "orders")


def test_a_folder_stops_at_a_changed_file_until_it_is_told_what_to_do(weir):
    drop(weir, "a.csv", 1)
    first = weir.ok(*LOAD)["runId"]
    drop(weir, "a.csv", 1, 2)
    drop(weir, "b.csv", 3)
    for flags in [(), ("--dry-run",)]:
        error = weir.fails(*LOAD, *flags)["error"]
        assert all(word in error for word in ("a.csv has changed", first, "--on-changed-file"))
    assert "do not name their file" in weir.fails(*LOAD, "--on-changed-file", "replace")["error"]
    assert weir.ids() == [1]
    assert weir.ok(*LOAD, "--on-changed-file", "ignore")["skippedFiles"] == 1
    weir.fails(*LOAD)
    weir.ok(*LOAD, "--on-changed-file", "append")
    assert (weir.ok(*LOAD)["skippedFiles"], weir.ids()) == (2, [1, 1, 2, 3])

    weir.ok(*LOAD, "--mode", "overwrite", "--on-changed-file", "replace")
    drop(weir, "a.csv", 4)
    weir.ok(*LOAD, "--on-changed-file", "replace")
    assert weir.ids() == [3, 4]


def test_replace_is_saved_and_follows_a_file_back_to_what_it_was(weir):
    drop(weir, "a.csv", 1)
    drop(weir, "b.csv", 2)
    weir.ok(*LOAD, "--on-changed-file", "replace")
    for number in (3, 1, 2):
        drop(weir, "a.csv", number)
        assert (weir.ok(*LOAD)["recordCount"], weir.ids()) == (1, sorted([2, number]))
    drop(weir, "c.csv", 1)
    assert (weir.ok(*LOAD)["recordCount"], weir.ids()) == (1, [1, 2, 2])


def test_a_file_that_is_named_is_new_each_time_it_changes(weir):
    for number in (1, 2):
        weir.ok("load", drop(weir, "orders.csv", number))
    weir.fails("load", drop(weir, "orders.csv", 3), "--on-changed-file", "fail")
    assert weir.ids() == [1, 2]
