"""One server's death or mistake costs the others' work nothing."""

import contextlib
import json
import sys

import pytest

from tests.e2e.gate import gated
from tests.support.minio import running_minio
from tests.support.postgres import psql
from tests.support.server import eventually


def test_a_firing_that_landed_is_not_fired_again_by_a_takeover(
    weir,
    machines,
    bucket,
    database_url,
):
    with gated(bucket.s3.endpoint, r"PUT \S+/version-hint") as gate:  # Just after the commit.
        (killed,) = machines(database_url, **gate.env)
        weir.ok("load", weir.write("orders.csv", "id\n1\n"))
        tap = {"name": "yearly", "targetPipeline": "orders", "cronExpression": "0 6 1 1 *"}
        tap["command"] = [sys.executable, "-c", "print('id'); print(2)"]
        weir.ok("tap", "apply", weir.write("tap.json", json.dumps(tap)))
        eventually(lambda: psql(database_url, "SELECT 1 FROM schedule_marks"))
        psql(database_url, "UPDATE schedule_marks SET done_at = 0")  # One firing is due.
        gate.wait()
        killed.kill()
    machines(database_url)
    eventually(lambda: psql(database_url, "SELECT 1 FROM schedule_marks WHERE done_at > 0"))
    assert weir.ids() == [1, 2]


@pytest.mark.parametrize("mistake", ["WEIR_STORE", "AWS_SECRET_ACCESS_KEY"])
def test_a_server_that_cannot_reach_the_store_fails_no_upload(
    weir,
    machines,
    database_url,
    mistake,
):
    (front,) = machines(database_url, WEIR_LOAD_WORKERS=0)
    token = front.upload("orders", "id\n1\n", create="true")
    (mistaken,) = machines(database_url, **{mistake: weir.folder / "other"})
    eventually(lambda: mistaken.logged("upload requeued"))
    mistaken.stop()
    assert [run.get("queued") for run in front.get("/runs")] == [True]
    machines(database_url)
    run = front.wait(token)
    assert run["status"] == "success", run["error"]


@pytest.mark.parametrize("mistake", ["folder", "endpoint"])
def test_a_server_with_another_store_fails_no_upload(weir, machines, database_url, bucket, mistake):
    (front,) = machines(database_url, WEIR_LOAD_WORKERS=0)
    weir.ok("load", weir.write("orders.csv", "id\n1\n"))
    token = front.upload("orders", "id\n2\n")
    with contextlib.ExitStack() as stack:
        env = {"WEIR_STORE": f"{bucket.url}/typo"}
        if mistake == "endpoint":
            env = stack.enter_context(running_minio()).env
        (mistaken,) = machines(database_url, **env)
        eventually(lambda: mistaken.logged("upload requeued"))
        mistaken.stop()
    machines(database_url)
    run = front.wait(token)
    assert run["status"] == "success", run["error"]
