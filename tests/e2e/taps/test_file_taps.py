"""Taps that follow a folder or a prefix."""

import ctypes
import gzip
import json
import os
import re
import threading

import pytest

from tests.e2e.tables.proxy import running_proxy
from tests.e2e.taps.steps import drop, follow, ids, run, states
from tests.support.server import eventually


def snapshots(weir):
    return len(weir.ok("table", "snapshots", "rates")["snapshots"])


def pipeline(weir, store=None, **rest):
    destination = {"objectStore": {"prefixKey": "rates", "fileFormat": "iceberg"} | (store or {})}
    definition = {"name": "rates", "destination": destination} | rest
    weir.ok("pipeline", "apply", "-", stdin=json.dumps(definition))


def test_each_file_lands_once_with_its_name_and_the_parts_of_its_path(weir):
    first = drop(weir, "eu/day=2026-01-02/a.csv", 1)
    weir.write("in/us/b.csv.gz", gzip.compress(b"id\n2\n"))
    for other in ("eu/c.csv.part", "eu/notes.txt", "top.csv"):
        drop(weir, other, 99)
    follow(weir, pattern="{region}/**/*.csv*")
    tested = weir.ok("tap", "test", "rates")["records"]
    assert run(weir) == 2
    rows = weir.ok("query", "select * from rates order by id")["results"]
    assert rows == tested
    assert rows[0] == {"id": 1, "day": "2026-01-02", "region": "eu", "_weir_file": str(first)}
    assert (rows[1]["region"], rows[1]["_weir_file"]) == ("us", f"{weir.folder}/in/us/b.csv.gz")

    os.utime(drop(weir, "eu/day=2026-01-02/old.csv", 1), (0, 0))
    first.touch()
    assert (run(weir), run(weir), ids(weir)) == (1, 0, [1, 1, 2])
    assert set(states(weir).values()) == {"loaded"}
    assert "no cursor" in weir.fails("tap", "reset-cursor", "rates")["error"]


@pytest.mark.parametrize(
    ("action", "expected", "state"),
    [
        ("replace", [2, 3, 5], "loaded"),
        ("append", [1, 2, 2, 3, 5], "loaded"),
        ("ignore", [1, 2, 5], "ignored"),
        ("fail", [1, 2, 5], "broken"),
    ],
)
def test_a_changed_file(weir, action, expected, state):
    drop(weir, "a.csv", 1, 2)
    follow(weir, onChangedFile=action)
    run(weir)
    drop(weir, "a.csv", 2, 3)
    drop(weir, "b.csv", 5)
    for _ in range(2):
        assert weir.run("tap", "run", "rates").returncode == (action == "fail")
    assert (ids(weir), snapshots(weir), states(weir)["a.csv"]) == (expected, 2, state)


def test_a_file_counts_as_loaded_only_while_its_run_stands(weir):
    drop(weir, "a.csv", 1)
    follow(weir)
    first = weir.ok("tap", "run", "rates")["load"]["table"]["snapshotId"]
    drop(weir, "a.csv")
    run(weir)
    assert (ids(weir), run(weir), snapshots(weir)) == ([], 0, 2)
    drop(weir, "a.csv", 2)
    drop(weir, "b.csv", 3)
    run(weir)
    weir.ok("table", "rollback", "rates", "--snapshot", first)
    assert states(weir) == {"a.csv": "waiting", "b.csv": "waiting"}
    assert (run(weir), ids(weir)) == (2, [2, 3])
    weir.ok("pipeline", "reset", "rates", "--yes")
    assert (run(weir), ids(weir)) == (2, [2, 3])
    weir.ok("tap", "delete", "rates")
    follow(weir)
    assert run(weir) == 0


def test_broken_files_hold_up_no_other_and_are_tried_again_once_they_change(weir):
    fields = [{"name": "id", "type": "bigint"}]
    pipeline(weir, source={"schemaProperties": {"fields": fields}})
    for n in range(6):
        drop(weir, f"{n}.csv", n)
    weir.write("in/1.csv", "%PDF-1.7")
    drop(weir, "4.csv", 4, "four")
    drop(weir, "blank.csv").write_text("")
    follow(weir)
    assert "1.csv" in str(weir.ok("tap", "test", "rates")["warnings"])
    failed = weir.fails("tap", "run", "rates")
    assert (failed["recordCount"], failed["persisted"], ids(weir)) == (4, True, [0, 2, 3, 5])
    assert [one["status"] for one in weir.ok("runs")] == ["warning"]
    broken = weir.ok("tap", "files", "rates", "--state", "broken")
    assert broken["counts"] == {"broken": 2, "waiting": 0, "ignored": 0, "empty": 1, "loaded": 4}
    assert ("PDF" in broken["files"][0]["reason"], "line 3" in broken["files"][1]["reason"]) == (
        True,
        True,
    )

    assert "2 files cannot be loaded" in weir.fails("tap", "run", "rates")["error"]
    assert (len(weir.ok("runs")), weir.ok("tap", "show", "rates")["lastRunStatus"]) == (
        1,
        "failure",
    )
    drop(weir, "4.csv", 4)
    (weir.folder / "in/1.csv").unlink()
    assert (run(weir), ids(weir)) == (1, [0, 2, 3, 4, 5])


def test_a_file_that_is_still_being_written_waits(weir):
    drop(weir, "a.csv", 1)
    follow(weir, settleSeconds=3600)
    assert (run(weir), states(weir)) == (0, {"a.csv": "waiting"})
    follow(weir, settleSeconds=None)
    growing, stop = drop(weir, "b.csv"), threading.Event()

    def grow():
        while not stop.wait(0.02):
            os.utime(growing, (0, 0))

    writer = threading.Thread(target=grow)
    writer.start()
    try:
        assert (run(weir), states(weir)) == (1, {"a.csv": "loaded", "b.csv": "waiting"})
    finally:
        stop.set()
        writer.join()
    follow(weir)
    with growing.open("a") as held:
        print(2, file=held, flush=True)
        assert run(weir) == 0
        assert "still being written" in weir.ok("tap", "files", "rates")["files"][0]["reason"]
    assert (run(weir), ids(weir)) == (1, [1, 2])


@pytest.mark.parametrize(("order", "last"), [("name", "c"), ("modified", "a")])
def test_a_backlog_is_merged_in_order_and_in_bounded_commits(weir, order, last):
    pipeline(weir, {"writeMode": "merge", "keyFields": ["id"]})
    for age, name in enumerate("abc"):
        os.utime(weir.write(f"in/{name}.csv", f"id,note\n1,{name}\n"), (0, 1000 - age))
    follow(weir, order=order, maxFilesPerCommit=2)
    done = weir.run("tap", "run", "rates")
    assert ("Loaded 2 of 3 files" in done.stderr, snapshots(weir)) == (True, 2), done.stderr
    assert weir.ok("query", "select note from rates")["results"] == [{"note": last}]


@pytest.mark.parametrize(
    "steps",
    [
        {"transformation": {"sql": "select id from source where id > 0"}},
        {"dataQuality": {"rules": [{"name": "n", "check": "id > 0", "onFailure": "reject"}]}},
    ],
)
def test_rows_keep_their_file_through_rules_and_transformations(weir, steps):
    pipeline(weir, **steps)
    drop(weir, "a.csv", 0, 1)
    drop(weir, "b.csv", 2)
    follow(weir)
    assert run(weir) == 2
    drop(weir, "a.csv", 3)
    assert (run(weir), ids(weir)) == (1, [2, 3])


def test_a_merge_loses_the_keys_that_a_changed_file_no_longer_has(weir):
    pipeline(weir, {"writeMode": "merge", "keyFields": ["id"]})
    drop(weir, "a.csv", 1, 2, 3)
    drop(weir, "b.csv", 3)
    follow(weir)
    run(weir)
    drop(weir, "a.csv", 2, 4)
    assert (run(weir), ids(weir)) == (2, [2, 3, 4])


def test_a_run_that_finds_nothing_opens_no_file(weir):
    for name in ("loaded.csv", "touched.csv"):
        drop(weir, name, 1)
    weir.write("in/broken.csv", "%PDF-1.7")
    weir.write("in/empty.csv", "")
    follow(weir)
    weir.fails("tap", "run", "rates")
    (weir.folder / "in/touched.csv").touch()

    def opened():
        libc, in_open = ctypes.CDLL(None), 0x20
        with os.fdopen(libc.inotify_init1(os.O_NONBLOCK), "rb", buffering=0) as events:
            libc.inotify_add_watch(events.fileno(), bytes(weir.folder / "in"), in_open)
            weir.fails("tap", "run", "rates")
            return set(re.findall(rb"[a-z]+\.csv", events.read()))

    assert (opened(), opened()) == ({b"touched.csv"}, set())


def test_a_tap_takes_over_from_load_and_refuses_an_overwrite(weir):
    drop(weir, "a.csv", 1)
    weir.ok("load", "in", "--pipeline", "rates")
    drop(weir, "b.csv", 2)
    follow(weir)
    assert (run(weir), weir.ok("load", "in", "--pipeline", "rates")["skippedFiles"]) == (1, 2)
    drop(weir, "a.csv", 3)
    assert "do not name their file" in weir.fails("tap", "run", "rates")["error"]
    pipeline(weir, {"writeMode": "overwrite"})
    assert "would remove the rows" in weir.fails("tap", "run", "rates")["error"]
    assert ids(weir) == [1, 2]


@pytest.mark.parametrize("applied", [True, False])
def test_a_bucket_is_followed_through_a_crash_at_the_commit(weir, bucket, applied):
    def kill(request):
        if applied:
            proxy.forward(request)
        process.kill()

    with running_proxy(bucket.s3.endpoint) as proxy:
        weir.env |= bucket.s3.env | {
            "WEIR_STORE": bucket.url + "/store",
            "AWS_ENDPOINT_URL": proxy.url,
        }
        bucket.put("in/a.csv", b"id\n1\n")
        follow(weir, location=bucket.url + "/in/", maxFilesPerCommit=2)
        run(weir)
        for name, number in [("a", 2), ("b", 3), ("c", 4)]:
            bucket.put(f"in/{name}.csv", f"id\n{number}\n".encode())
        proxy.at_commit(kill)
        process = weir.start("tap", "run", "rates")
        assert process.wait() == -9
        assert (run(weir), run(weir), ids(weir)) == (1 if applied else 3, 0, [2, 3, 4])
        found = weir.ok("query", "select _weir_file as file from rates where id = 2")["results"]
        assert found == [{"file": bucket.url + "/in/a.csv"}]


def test_two_servers_and_a_kill_land_each_file_once(weir, serve, database_url):
    weir.env |= {"WEIR_DATABASE_URL": database_url, "WEIR_LEASE_SECONDS": "2"}
    for n in range(24):
        drop(weir, f"{n:02}.csv", n)
    for name in ("rates", "twin"):
        follow(
            weir,
            name,
            {"cronExpression": "* * * * * ?", "targetPipeline": "rates"},
            maxFilesPerCommit=2,
        )
    doomed = serve()

    def loaded():
        return survivor.get("/taps/rates/files")["counts"]["loaded"]

    survivor = serve()
    eventually(loaded)
    doomed.kill()
    eventually(lambda: loaded() == 24)
    assert ids(weir) == list(range(24))


def test_a_caller_needs_a_right_to_the_servers_disk_and_to_its_cloud(weir, serve):
    weir.ok("secret", "set", "lake", "accessKey=a", "secretKey=b")
    drop(weir, "a.csv", 1)
    follow(weir, pattern="*.csv")
    server = serve()
    rights = ("tap:*", "document:upload", "pipeline:*", "secret:read")
    key = server.make_key(*rights)

    def tap(location, **fields):
        return {"name": "other", "files": {"location": location}} | fields

    for location in (str(weir.home), f"file://{weir.home}"):
        assert "script:write" in server.fails(403, "POST", "/tap", json=tap(location), key=key)
    assert "WEIR_ALLOW_SCRIPTS" in server.fails(
        403, "POST", "/tap", json=tap(str(weir.home)), key=server.make_key("*:*")
    )
    server.fails(400, "POST", "/tap", json=tap("weir-home"), key=key)
    assert "cloud:use" in server.fails(403, "POST", "/tap", json=tap("s3://lake/in"), key=key)
    server.ok("POST", "/tap", json=tap("s3://lake/in", secretName="lake"), key=key)
    server.fails(403, "POST", "/tap/update", json={"name": "other", "secretName": ""}, key=key)
    server.ok("POST", "/tap", json=tap("s3://lake/in"), key=server.make_key(*rights, "cloud:use"))

    shown = server.get("/tap", key, name="rates")
    server.ok("POST", "/tap", json=shown | {"description": "Rates"}, key=key)
    server.fails(
        403, "POST", "/tap", json=shown | {"files": shown["files"] | {"pattern": "**"}}, key=key
    )


def test_one_file_is_loaded_again_over_rest_and_mcp(weir, server):
    path = str(drop(weir, "a.csv", 1))
    follow(weir, onChangedFile="append")
    server.ok("POST", "/taps/rates/run")
    drop(weir, "b.csv", 2)
    again = server.ok("POST", "/taps/rates/reload", json={"file": "a.csv"})
    assert (again["recordCount"], ids(weir)) == (1, [1])
    server.fails(404, "POST", "/taps/rates/reload", json={"file": "../weir-home/master.key"})
    page = server.get("/taps/rates/files", limit=1)
    assert (page["files"][0]["state"], page["nextOffset"]) == ("waiting", 1)

    async def use(session):
        done = await session.call_tool("reload_tap_file", {"name": "rates", "file": path})
        listed = await session.call_tool("list_tap_files", {"name": "rates", "state": "loaded"})
        assert listed.structuredContent["files"][0]["runId"] == done.structuredContent["runId"]

    server.mcp(use)
    assert ids(weir) == [1]
