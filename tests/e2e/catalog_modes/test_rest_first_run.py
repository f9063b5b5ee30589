"""catalogMode rest, until its first commit: creating, adopting, and refusing for a path write."""

import pytest

from tests.e2e.catalog_modes.scenario import mentions


def stamps(ws):
    return sum(b"adopted-from" in request.body for request in ws.requests("POST"))


def test_with_nothing_anywhere_the_table_is_created_at_the_prefix(apache, ws):
    run = apache.start_with("rest")
    mentions("\n".join(run["notes"]), f"created main.default.orders at {apache.prefix.as_uri()}")
    assert apache.catalog.table(apache.key).location() == apache.prefix.as_uri()
    apache.is_current("rest", [1])
    assert stamps(ws) == 0


def test_a_dry_run_tells_the_plan_and_changes_nothing(apache, ws):
    apache.save("rest")
    plan = apache.weir.ok(*apache.load_command(1), "--dry-run")
    mentions(str(plan), "create main.default.orders through the catalog")
    assert (ws.count("POST"), apache.files()) == (0, set())


def test_a_file_that_cannot_be_loaded_creates_no_table(apache):
    apache.save("rest")
    apache.weir.fails(*apache.load_command("id\nword\n"), "--type", "id=bigint")
    assert (apache.catalog.tables(), apache.files()) == ([], set())


@pytest.mark.parametrize("earlier_mode", [None, "register"])
def test_a_path_table_is_adopted_and_stamped_once(apache, ws, earlier_mode):
    file = apache.start_with(earlier_mode)["table"]["metadataLocation"]
    apache.save("rest")
    mentions("\n".join(apache.loads(2)["notes"]), "adopted main.default.orders", "(stamped)")
    assert "adopted" not in str(apache.loads(3)["notes"])
    properties = apache.catalog.table(apache.key).properties
    assert properties["weir.adopted-from"] == file
    assert properties["write.metadata.previous-versions-max"] == "1000"
    assert (stamps(ws), ws.count("POST", "/register$")) == (1, 1)
    apache.is_current("rest", [1, 2, 3])


def test_the_stamp_carries_the_marker(apache):
    apache.weir.env["WEIR_MARKER"] = "datris"
    apache.start_with(None)
    apache.save("rest")
    apache.loads(2)
    assert "datris.adopted-from" in apache.catalog.table(apache.key).properties


def test_the_stamp_keeps_a_table_recognised_when_the_record_and_the_log_are_lost(apache):
    apache.start_with(None)
    apache.save("rest")
    apache.loads(2)
    with apache.catalog.table(apache.key).transaction() as change:
        change.set_properties({"write.metadata.previous-versions-max": "1"})
    apache.state_sql("DELETE FROM object_store_tables")
    files = apache.files()
    blind = apache.weir.fails(*apache.load_command(9), env={"WEIR_UNITY_CATALOG_SYNC": "false"})
    assert "split the table's history" in blind["error"]
    assert apache.files() == files
    apache.loads(3)
    apache.is_current("rest", [1, 2, 3])


def test_a_stale_pointer_is_refused_until_an_admin_drops_the_entry(apache):
    old = apache.start_with("register")["table"]["metadataLocation"]
    apache.save(None)
    new = apache.loads(2)["table"]["metadataLocation"]
    apache.save("rest")
    apache.falls_back(3, old, new, "drop main.default.orders")
    assert apache.ids() == [1]
    apache.catalog.drop(apache.key)
    apache.loads(4)
    apache.is_current("rest", [1, 2, 3, 4])


@pytest.mark.parametrize("racing", [False, True])
def test_a_table_of_that_name_elsewhere_is_refused(apache, racing):
    def plant():
        apache.catalog.plant(apache.key, [{"id": 99}])

    apache.catalog.before_create(plant) if racing else plant()
    apache.save("rest")
    apache.falls_back(1, "already has a table main.default.orders", "choose another schema")
    assert apache.ids() == [99]
    apache.state(restCreatedTable=None)


def test_a_race_lost_to_a_table_at_the_same_prefix_writes_nothing_there(apache):
    theirs = set()

    def plant():
        apache.catalog.plant(apache.key, [{"id": 99}], location=apache.prefix.as_uri())
        theirs.update(apache.files())

    apache.catalog.before_create(plant)
    apache.save("rest")
    apache.is_refused(1, "already has a table")
    assert (apache.ids(), apache.files()) == ([99], theirs)


@pytest.mark.parametrize(
    ("status", "phrase"), [(403, "HTTP 403"), (404, "icebergRestPath"), (None, "cannot reach")]
)
def test_a_failure_before_the_commit_falls_back_and_the_next_run_adopts(apache, ws, status, phrase):
    apache.save("rest")
    with ws.faults.answer(status, times=None) if status else ws.faults.drop(times=None):
        apache.falls_back(1, phrase)
    apache.loads(2)
    apache.is_current("rest", [1, 2])


def test_a_refusal_is_forgotten_once_the_pipeline_has_no_catalog(apache):
    apache.save("rest", {"schema": "absent"})
    apache.falls_back(1, "the schema absent exists")
    apache.save(None)
    assert apache.ids_by_path(apache.loads(2)) == [1, 2]
    apache.state(register="off", state="never", restRefusedReason=None)


def test_databricks_cannot_adopt_a_path_table(unity):
    unity.start_with(None)
    unity.save("rest")
    run = unity.falls_back(2, "no register call", "new prefix", "deleteBeforeWrite")
    assert (unity.ids_by_path(run), unity.catalog.tables()) == ([1, 2], [])


def test_a_location_that_the_catalog_chose_is_refused_on_every_run(unity, bucket):
    unity.save("rest")
    for row in (1, 2):
        unity.falls_back(
            row, f"{bucket.url}/uc/__unitystorage", f"{bucket.url}/orders", "drop main.lake.orders"
        )
    unity.state(restCreatedTable="main.lake.orders")
    assert unity.ids() == []
    assert len(bucket.keys("uc/")) == 1  # The catalog's own metadata file.
