"""Deleting or resetting leaves the catalog's entry, says so, and keeps the state that guards it."""

import subprocess

import pytest

from tests.e2e.catalog_modes.scenario import ids_of, mentions

HOLDS = "Unity Catalog still holds main.default.orders; have an admin drop it"


def test_deleting_a_registered_pipeline_warns_of_the_dangling_entry(apache):
    apache.start_with("register")
    (warning,) = apache.erase("delete")
    mentions(warning, "main.default.orders", "a location that no longer exists")
    assert (apache.files(), apache.catalog.tables()) == (set(), [apache.key])
    apache.save("register")
    apache.state(register="never", registeredMetadataLocation=None)


@pytest.mark.parametrize("earlier_mode", ["rest", None])
def test_deleting_a_rest_pipeline_removes_the_files_and_not_the_entry(apache, earlier_mode):
    apache.start_with(earlier_mode)
    apache.save("rest")
    apache.loads(2)
    apache.catalog.append(apache.key, [{"id": 3}])
    assert apache.erase("delete") == [HOLDS]
    assert (apache.files(), apache.catalog.tables()) == (set(), [apache.key])


def test_the_cli_prints_the_warning_after_the_success_line(apache):
    apache.start_with("rest")
    process = apache.weir.start("pipeline", "delete", "orders", "--yes", stderr=subprocess.STDOUT)
    done, _, warning = process.communicate()[0].splitlines()
    assert process.returncode == 0
    mentions(done, "Deleted the pipeline orders")
    mentions(warning, HOLDS)


def test_after_a_reset_a_new_prefix_lets_runs_complete(apache):
    apache.start_with("rest")
    apache.erase("reset")
    apache.save("rest", prefixKey="fresh")
    apache.falls_back(2, "already has a table")
    assert ids_of(apache.query()["results"]) == [2]


def test_after_a_reset_runs_fail_until_an_admin_drops_the_table(apache):
    apache.start_with("rest")
    (warning,) = apache.erase("reset")
    mentions(warning, HOLDS, "The next run will fail")
    apache.is_refused(2, "have been removed", "drop main.default.orders")
    assert (apache.files(), apache.query()["results"]) == (set(), [])
    apache.catalog.drop(apache.key)
    apache.warns(2, "ignoring that state")
    apache.is_current("rest", [2])


def test_a_table_created_at_a_refused_location_is_warned_about_even_by_a_successor(unity):
    unity.save("rest")
    unity.falls_back(1, "__unitystorage")
    for command in ("reset", "delete", "delete"):
        (warning,) = unity.erase(command)
        mentions(warning, "still holds main.lake.orders", "created by Weir but never written to")
        unity.save(None)


@pytest.mark.parametrize("command", ["reset", "delete"])
def test_a_managed_table_is_left_to_the_catalog_and_continued(unity, bucket, command):
    unity.start_with("managed")
    keys = bucket.keys()
    assert unity.erase(command) == [
        "Unity Catalog owns main.lake.orders and its files (catalogMode managed); Weir deleted "
        "nothing there; drop main.lake.orders in Unity Catalog to remove the data"
    ]
    assert bucket.keys() == keys
    unity.save("managed")
    unity.loads(2)
    unity.is_current("managed", [1, 2])


def test_a_managed_table_is_continued_after_a_delete_at_a_prefix_that_rest_once_used(apache):
    apache.start_with("rest")
    apache.catalog.drop(apache.key, purge=True)
    apache.save("managed")
    apache.warns(2, "no longer has")
    apache.erase("delete")
    apache.save("managed")
    apache.loads(3)
    assert apache.ids() == ids_of(apache.query()["results"]) == [2, 3]


def test_a_successor_without_a_block_forgets_the_managed_table(apache):
    location = apache.start_with("managed")["table"]["location"]
    apache.erase("delete")
    apache.save(None)
    assert apache.ids_by_path(apache.warns(2, "forgetting", location)) == [2]
    assert apache.ids() == [1]


def test_a_new_pipeline_with_an_old_name_starts_clean(apache):
    apache.start_with("rest")
    apache.erase("delete")
    apache.save("rest")
    apache.state(register="never", restMetadataLocation=None)
    apache.falls_back(2, "have been removed", "drop main.default.orders")
    apache.catalog.drop(apache.key)
    apache.loads(3)
    apache.is_current("rest", [2, 3])


def test_files_that_were_kept_stay_guarded_for_a_new_pipeline(apache):
    apache.start_with("rest")
    apache.erase("delete", "--keep-data")
    apache.save(None)
    apache.is_refused(2, "committed through the catalog")
    apache.save("rest")
    apache.loads(2)
    apache.is_current("rest", [1, 2])


@pytest.mark.parametrize(
    ("wanted", "kept"), [("register", []), ("rest", [("gone",)]), ("managed", [("gone",)])]
)
def test_start_up_removes_leftover_state_unless_it_protects_a_table(apache, wanted, kept):
    apache.start_with(wanted)
    apache.state_sql(
        "INSERT INTO object_store_tables SELECT 'gone', record FROM object_store_tables"
    )
    apache.weir.ok("pipeline", "list")
    left = apache.state_sql("SELECT folded_pipeline FROM object_store_tables ORDER BY 1")
    assert left == [*kept, ("orders",)]
