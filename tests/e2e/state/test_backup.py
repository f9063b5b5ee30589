"""A backup is consistent, and a state that is behind its tables does them no harm."""

import shutil

import pytest

from tests.e2e.catalog_modes.scenario import Scenario
from tests.e2e.gate import gated


def restore(weir):
    weir.ok("state", "restore", "backup.db", "--yes")


def test_a_backup_comes_back_whole(weir, either_database, ws, load):
    load(1)
    weir.ok("sync", "dbx")
    weir.ok("state", "backup", "backup.db")
    assert (weir.folder / "backup.db").stat().st_mode & 0o077 == 0
    assert "exists" in weir.fails("state", "backup", "backup.db")["error"]
    weir.ok("pipeline", "delete", "orders", "--keep-data")
    weir.ok("secret", "delete", "dbx")

    assert "--yes" in weir.fails("state", "restore", "backup.db", status=2)["error"]
    restore(weir)
    assert (weir.ids(), weir.ok("sync", "dbx")["mode"]) == ([1], "incremental")
    assert weir.ok("find", "invoices", "--unity-catalog")["count"] == 1
    assert sorted(path.name for path in weir.folder.glob("backup*")) == ["backup.db"]


@pytest.mark.parametrize("damage", [lambda _: b"", lambda _: b"text" * 99, lambda b: b[:-9999]])
def test_a_damaged_backup_replaces_nothing(weir, load, damage):
    weir.ok("state", "backup", "backup.db")
    weir.write("backup.db", damage((weir.folder / "backup.db").read_bytes()))
    load(1)
    assert "not a whole backup" in weir.fails("state", "restore", "backup.db", "--yes")["error"]
    assert weir.ids() == [1]


def test_the_next_run_learns_from_the_table_what_the_backup_lacks(weir, either_database, load):
    load(1)
    weir.ok("state", "backup", "backup.db")
    later = [load(2, "--idempotency-key", "tuesday"), load(3)]
    restore(weir)

    run = load(4)
    assert "2 runs that the state had no record of" in run["warnings"][0]
    assert load(2, "--idempotency-key", "tuesday")["runId"] == later[0]["runId"]
    assert (load(5)["warnings"], weir.ids()) == ([], [1, 2, 3, 4, 5])
    snapshots = weir.table(run["table"]["metadataLocation"]).snapshots()
    assert [s.parent_snapshot_id for s in snapshots[1:]] == [s.snapshot_id for s in snapshots[:-1]]


@pytest.mark.parametrize("files_restored", [False, True])
def test_an_upload_that_was_queued_then_is_not_loaded_again(weir, serve, load, files_restored):
    load(1)
    idle = serve(WEIR_LOAD_WORKERS=0)
    token = idle.upload("orders", "id\n2\n")
    weir.ok("state", "backup", "backup.db")
    shutil.copytree(weir.home / "store/.uploads", weir.folder / "uploads")
    idle.stop()
    server = serve()
    server.wait(token)
    server.stop()

    # The backup is a state database, so copying it into place restores it too.
    shutil.copy(weir.folder / "backup.db", weir.home / "state.db")
    if files_restored:
        shutil.copytree(weir.folder / "uploads", weir.home / "store/.uploads", dirs_exist_ok=True)
    assert (server.start().wait(token)["status"], weir.ids()) == ("success", [1, 2])


@pytest.mark.parametrize("kind", ["iceberg", "expired iceberg", "parquet"])
def test_a_load_that_was_under_way_keeps_its_files(weir, bucket, load, kind):
    weir.env |= bucket.s3.env | {"WEIR_STORE": bucket.url}
    store = f"{{objectStore: {{prefixKey: orders, fileFormat: {kind.split()[-1]}}}}}"
    weir.ok("pipeline", "apply", weir.write("orders.yaml", f"name: orders\ndestination: {store}"))
    load(1)
    with gated(bucket.s3.endpoint, r"(PUT|POST) \S+\.parquet") as gate:
        running = weir.start("load", weir.write("orders.csv", "id\n2\n"), env=gate.env)
        gate.wait()
        weir.ok("state", "backup", "backup.db")
        gate.opened.set()
        assert running.wait() == 0
    load(3)
    if kind == "expired iceberg":
        weir.ok("table", "expire", "orders", "--older-than", "0s")
    restore(weir)
    load(4)
    assert weir.ids() == [1, 2, 3, 4]


def test_a_table_that_has_since_moved_to_a_catalog_is_not_forked(weir, ws, load):
    catalog = ws.add_fixture_catalog(weir.home / "store/warehouse")
    catalog.create_namespace("default")
    weir.ok("secret", "set", "uc", f"host={ws.url}", "icebergRestPath=/", "icebergRestPrefix=-")
    scenario = Scenario(weir, catalog, "default.orders", {})
    load(1)
    weir.ok("state", "backup", "backup.db")
    scenario.save("rest")
    load(2)
    restore(weir)

    refusal = weir.fails("load", weir.write("orders.csv", "id\n3\n"))["error"]
    assert "committed through the catalog" in refusal
    scenario.save("rest")
    load(3)
    assert sorted(row["id"] for row in catalog.rows("default.orders")) == [1, 2, 3]


def test_a_reset_that_was_under_way_is_not_carried_on(weir, bucket, load):
    weir.env |= bucket.s3.env | {"WEIR_STORE": bucket.url}
    load(1)
    with gated(bucket.s3.endpoint, "DELETE ") as gate:
        resetting = weir.start("pipeline", "reset", "orders", "--yes", env=gate.env)
        gate.wait()
        weir.ok("state", "backup", "backup.db")
        gate.opened.set()
        assert resetting.wait() == 0
    load(2)
    restore(weir)
    load(3)
    assert weir.ids() == [2, 3]


@pytest.mark.parametrize("since", [[], [2]])
def test_a_key_does_not_vouch_for_rows_that_a_later_reset_removed(weir, load, since):
    load(1, "--idempotency-key", "monday")
    weir.ok("state", "backup", "backup.db")
    weir.ok("pipeline", "reset", "orders", "--yes")
    for number in since:
        load(number)
    restore(weir)
    load(1, "--idempotency-key", "monday")
    assert weir.ids() == [1, *since]


def test_a_restore_neither_loses_an_upload_nor_reopens_the_server(weir, serve, load):
    load(1)
    weir.ok("state", "backup", "backup.db")
    idle = serve(WEIR_LOAD_WORKERS=0)
    idle.make_key("job:read")
    token = idle.upload("orders", "id\n2\n")
    assert token in weir.fails("state", "restore", "backup.db", "--yes")["error"]
    weir.ok("runs", "cancel", token)
    restore(weir)
    idle.fails(401, "GET", "/pipelines", key="")


def test_a_feed_cursor_from_after_the_backup_is_refused(weir, ws):
    weir.ok("sync", "dbx")
    weir.ok("state", "backup", "backup.db")
    ws.add_tables([f"main.sales.t{n}" for n in range(4)], "id INT")
    weir.ok("sync", "dbx")
    cursor = weir.ok("changes", "dbx")["nextCursor"]

    weir.ok("state", "restore", "backup.db", "--yes")
    ws.add_tables([f"main.sales.u{n}" for n in range(4)], "id INT")
    weir.ok("sync", "dbx")
    assert "restored from a backup" in weir.fails("changes", "dbx", "--since", cursor)["fix"]


def test_a_repeat_after_a_restore_leaves_a_pipeline_to_query(weir, load):
    weir.ok("state", "backup", "backup.db")
    load(1, "--idempotency-key", "monday")
    weir.ok("state", "restore", "backup.db", "--yes")
    load(1, "--idempotency-key", "monday")
    assert weir.ids() == [1]
