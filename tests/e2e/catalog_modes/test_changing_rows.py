"""Deletes, undos and erasures that commit through a catalog."""

import pytest


def delete(scenario, *flags):
    return scenario.weir.ok("table", "delete", "orders", "--where", "id = 1", "--yes", *flags)


def test_a_delete_and_its_undo_are_the_catalogs_commits(either):
    either.loads(1)
    either.loads(2)
    run = delete(either)
    assert either.ids() == [2]
    either.weir.ok("runs", "undo", run["runId"], "--yes")
    assert either.ids() == [1, 2]


def test_an_erasure_lists_the_files_that_the_catalog_keeps(either, mode):
    either.loads(1)
    either.loads(2)
    places = [each["place"] for each in delete(either, "--erase")["unreachable"]]
    assert any("earlier files" in place for place in places) == (mode == "managed")
    assert either.ids() == [2]


def test_an_erasure_names_the_entry_that_keeps_a_registered_snapshot(apache):
    apache.start_with("register")
    assert "DROP TABLE main.default.orders" in delete(apache, "--erase")["unreachable"][0]["remedy"]
    assert (apache.query()["results"], apache.ids()) == ([], [1])


@pytest.mark.parametrize("mode", ["rest", "register"])
def test_old_metadata_goes_but_for_the_file_that_the_catalog_points_at(apache, mode):
    apache.start_with(mode)
    for row in range(2, 15):
        apache.weir.ok(*apache.load_command(row))
    files = (apache.weir.home / "store/orders/metadata").glob("*.metadata.json")
    assert sum(file.stat().st_size > 0 for file in files) == {"rest": 11, "register": 12}[mode]
    assert apache.ids() == (list(range(1, 15)) if mode == "rest" else [1])


def test_a_reset_of_a_committed_table_is_taken_back(apache):
    apache.start_with("rest")
    apache.erase("reset")
    apache.weir.ok("trash", "restore", "orders")
    apache.loads(2)
    apache.is_current("rest", [1, 2])
