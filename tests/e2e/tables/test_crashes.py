"""Processes that are killed, and disks that fill."""

import random
import resource
from collections import Counter

import pytest

from tests.support.weir import TIMEOUT_SECONDS

# A takeover that waited for the lease would hang until the test's own timeout.
PATIENT = {"WEIR_LEASE_SECONDS": str(10 * TIMEOUT_SECONDS)}


def kill_after_files(t, command, count):
    """Kills a load once it has brought that many files, which is the same on a slow machine."""
    before = t.files()
    process = t.weir.start(*command)
    while process.poll() is None and len(t.files() - before) < count:
        pass
    process.kill()
    process.communicate()
    return process.returncode == 0


@pytest.mark.parametrize("state", ["sqlite", "postgres"])
def test_a_killed_load_lands_once_when_it_is_repeated(t, state, request):
    t.weir.env |= PATIENT
    if state == "postgres":
        t.weir.env["WEIR_DATABASE_URL"] = request.getfixturevalue("database_url")
    draw = random.Random(state)
    expected = Counter()
    for number in range(10):
        rows = [(number, f"p{n}") for n in range(3)]
        command = t.command(rows, "--partition-by", "v", "--idempotency-key", number)
        acknowledged = kill_after_files(t, command, draw.randint(1, 7))
        before, expected = expected, expected + Counter(rows)
        assert t.rows() in ([expected] if acknowledged else [before, expected])
        t.weir.ok(*command)
    t.holds(expected)
    assert not t.strays()
    statuses = Counter(run["status"] for run in t.weir.ok("runs", "--pipeline", "t"))
    assert statuses["success"] + statuses["warning"] == 10
    assert not statuses["processing"]


def test_the_next_command_settles_a_run_that_was_killed_after_its_commit(remote, proxy):
    remote.weir.env |= PATIENT
    remote.load([(1, "a")])
    command = remote.command([(2, "b")])
    process = remote.weir.start("load", "-", *command[2:])

    def kill(request):
        proxy.forward(request)
        process.kill()

    proxy.at_commit(kill)
    process.communicate(command[1].read_text())
    newest = remote.weir.ok("runs")[0]
    assert (newest["status"], newest["recordCount"]) == ("warning", 1)
    # Nobody was told that it landed, so the repeat needs no key.
    assert remote.weir.ok(*command)["runId"] == newest["runId"]
    remote.holds([(1, "a"), (2, "b")])


@pytest.mark.parametrize(
    "store",
    [{}, {"partitionBy": ["id"]}, {"fileFormat": "parquet"}, {"fileFormat": "orc"}],
    ids=["iceberg", "partitioned", "parquet", "orc"],
)
def test_a_full_disk_fails_the_run_and_leaves_nothing_behind(t, store):
    t.define(**store)
    t.load([(1, "a")])
    before = t.files()
    draw = random.Random(1)
    command = t.command([(2, "x" + draw.randbytes(100).hex()) for _ in range(20_000)])
    process = t.weir.start(
        *command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2**19, 2**19))
    )
    _, errors = process.communicate()
    assert process.returncode == 1
    assert "too large" in errors
    assert t.files() == before
    t.weir.ok(*command)
    assert t.select("select count(*) from t") == Counter([(20_001,)])
