"""catalogMode rest, once only the catalog knows the table's current metadata."""

import pytest

from tests.e2e.catalog_modes.scenario import SYNC_OFF


@pytest.fixture
def committed(apache):
    apache.start_with("rest")
    return apache


@pytest.mark.parametrize("adopted", [False, True])
def test_with_the_catalog_down_or_the_sync_off_the_run_fails(apache, ws, adopted):
    apache.start_with(None if adopted else "rest")
    apache.save("rest")
    apache.loads(2)
    files = apache.files()
    with ws.faults.drop(times=None):
        apache.is_refused(3, "cannot reach", "split the table's history")
    apache.is_refused(3, "WEIR_UNITY_CATALOG_SYNC=false", "split", env=SYNC_OFF)
    assert apache.files() == files
    apache.loads(3)
    apache.is_current("rest", [1, 2, 3])


def test_unreadable_state_fails_the_run(committed):
    files = committed.files()
    committed.save(None)
    committed.state_sql("UPDATE object_store_tables SET record = '{damaged'")
    error = committed.weir.fails(*committed.load_command(2))["error"]
    assert "cannot read the pipeline's Unity Catalog state" in error
    assert (committed.files(), committed.ids()) == (files, [1])


def test_a_new_schema_at_the_same_prefix_fails_the_run(committed):
    committed.catalog.create_namespace("other")
    committed.save("rest", {"schema": "other"})
    committed.is_refused(2, "main.default.orders", "main.other.orders", "new prefix")
    assert (committed.catalog.tables(), committed.ids()) == ([committed.key], [1])


def test_a_new_prefix_is_refused_until_an_admin_drops_the_entry(committed):
    files = committed.files()
    committed.save("rest", prefixKey="fresh")
    committed.falls_back(2, "already has a table", committed.prefix.as_uri())
    assert committed.ids() == [1]
    committed.catalog.drop(committed.key)
    committed.warns(3, "no longer has main.default.orders")
    committed.is_current("rest", [2, 3])
    assert committed.files() == files


def test_going_back_to_an_earlier_prefix_does_not_register_the_later_table(committed):
    committed.catalog.drop(committed.key)
    committed.save("rest", prefixKey="fresh")
    committed.warns(2, "no longer has")
    committed.catalog.drop(committed.key)
    committed.save("rest")
    committed.is_refused(3, "new prefix")
    assert committed.catalog.tables() == []


def test_a_dropped_entry_whose_files_remain_is_registered_again(committed):
    committed.catalog.drop(committed.key)
    (warning,) = committed.weir.ok(*committed.load_command(2))["warnings"]
    assert "adopted again" in warning
    committed.is_current("rest", [1, 2])


def test_state_without_a_table_anywhere_is_ignored_with_a_warning(committed):
    committed.catalog.drop(committed.key, purge=True)
    committed.warns(2, "no longer has main.default.orders", "ignoring that state")
    committed.is_current("rest", [2])


def test_a_history_split_by_a_path_writer_fails_the_run(apache):
    apache.start_with(None)
    apache.save("rest")
    apache.loads(2)
    metadata = apache.prefix / "metadata"
    (metadata / "v2.metadata.json").write_bytes((metadata / "v1.metadata.json").read_bytes())
    apache.is_refused(3, "has split", "v2.metadata.json")
    assert apache.ids() == [1, 2]
