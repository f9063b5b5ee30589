"""Servers with homes of their own, one PostgreSQL and one bucket act as one."""

import contextlib
import itertools
import json
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx

from tests.e2e.gate import gated
from tests.support.postgres import running_postgres
from tests.support.server import eventually


def test_300_uploads_land_once_through_a_kill_a_pause_and_a_database_restart(weir, machines):
    with (
        running_postgres(durable=True) as postgres,
        httpx.Client(trust_env=False, verify=False) as http,
    ):
        killed, paused, steady = servers = machines(postgres.url, 3)
        tokens = {}

        def send(number):
            """Goes on to the next server until one acknowledges, as behind a load balancer."""
            form = {"data": {"pipeline": f"p{number % 10}", "create": "true"}, "timeout": 5}
            form |= {"files": {"file": ("a.csv", f"id\n{number}\n")}}
            form |= {"headers": {"Idempotency-Key": str(number)}}
            turns = itertools.count(number)

            def acknowledged():
                with contextlib.suppress(httpx.TransportError):
                    url = servers[next(turns) % 3].url
                    response = http.post(f"{url}/api/v1/pipeline/upload", **form)
                    return response.status_code == 200 and response.text

            tokens[number] = eventually(acknowledged)

        def wait_for_runs(count):
            eventually(lambda: sum(len(s.logged("run finished")) for s in servers) >= count)

        with ThreadPoolExecutor(12) as pool:
            sent = [pool.submit(send, number) for number in range(150)]
            wait_for_runs(10)
            killed.kill()
            paused.process.send_signal(signal.SIGSTOP)
            sent += [pool.submit(send, number) for number in range(150, 300)]
            wait_for_runs(100)
            paused.process.send_signal(signal.SIGCONT)
            wait_for_runs(150)
            postgres.restart()
            for future in sent:
                future.result()

        eventually(lambda: "weir_uploads_waiting 0" in steady.http.get("/metrics").text)
        ended = [steady.wait(token) for token in tokens.values()]
        assert [run for run in ended if run["status"] == "error"] == []
        everything = " union all ".join(f"from p{number}" for number in range(10))
        assert sorted(row["id"] for row in weir.ok("query", everything)["results"]) == [*range(300)]
        assert paused.http.get("/readyz").status_code == 200


def test_a_frozen_servers_run_is_taken_over_and_lands_once(weir, machines, bucket, database_url):
    with gated(bucket.s3.endpoint, r"PUT \S+/v2\.metadata\.json") as gate:
        (frozen,) = machines(database_url, **gate.env)
        frozen.wait(frozen.upload("orders", "id\n1\n", create="true"))
        token = frozen.upload("orders", "id\n2\n")
        gate.wait()
        frozen.process.send_signal(signal.SIGSTOP)
        (other,) = machines(database_url)
        assert other.wait(token)["status"] != "error"

        gate.opened.set()
        frozen.process.send_signal(signal.SIGCONT)
        frozen.wait(frozen.upload("orders", "id\n3\n"))
        assert frozen.stop() == 0
    assert weir.ids() == [1, 2, 3]


def test_a_schedule_fires_once_among_servers(weir, machines, database_url):
    servers = machines(database_url, 3)
    tap = {"name": "clock", "scriptKind": "command", "targetPipeline": "ticks"}
    tap["command"] = [sys.executable, "-c", "import time; print('id'); print(time.time_ns())"]
    weir.ok("load", weir.write("ticks.csv", "id\n0\n"))
    weir.ok("tap", "apply", weir.write("tap.json", json.dumps(tap)))
    weir.ok("tap", "test", "clock")
    weir.ok(
        "tap", "apply", weir.write("tap.json", json.dumps(tap | {"cronExpression": "* * * * * ?"}))
    )
    eventually(lambda: sum(len(server.logged("schedule ran")) for server in servers) >= 4)
    assert [server.stop() for server in servers] == [0, 0, 0]
    seconds = [nanoseconds // 10**9 for nanoseconds in weir.ids("ticks")]
    assert len(seconds) == len(set(seconds)) >= 5
