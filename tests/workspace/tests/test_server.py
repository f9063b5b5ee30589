import http.client
import json
import socket
import ssl
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from urllib.parse import urlsplit

import pytest

from tests.workspace import Workspace

ME = "/api/2.0/preview/scim/v2/Me"
FILE = "/api/2.0/fs/files/Volumes/main/sales/staging/a"


def test_requests_share_a_connection_and_are_counted(ws, sdk):
    ws.clear_log()
    sdk.current_user.me()
    sdk.catalogs.get("main")
    assert (ws.count(), ws.count("GET", "/catalogs/")) == (2, 1)
    assert len({request.connection for request in ws.requests()}) == 1


def test_a_chunked_upload_is_told_to_continue(ws, stage):
    head = f"PUT {FILE} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {ws.token}\r\n"
    head += "Transfer-Encoding: chunked\r\nExpect: 100-continue\r\n\r\n"
    with socket.create_connection(("127.0.0.1", urlsplit(ws.url).port), 30) as connection:
        connection.sendall(head.encode())
        assert connection.recv(1024).startswith(b"HTTP/1.1 100")
        connection.sendall(b"2\r\nab\r\n1\r\nc\r\n0\r\n\r\n")
        assert connection.recv(1024).startswith(b"HTTP/1.1 204")
    assert list(ws.files().values()) == [b"abc"]


def test_an_upload_that_breaks_off_stores_nothing(ws, stage):
    head = f"PUT {FILE} HTTP/1.1\r\nAuthorization: Bearer {ws.token}\r\nContent-Length: 9\r\n\r\n"
    with socket.create_connection(("127.0.0.1", urlsplit(ws.url).port), 30) as connection:
        connection.sendall(head.encode() + b"abc")
        connection.shutdown(socket.SHUT_WR)
        assert connection.recv(1024).startswith(b"HTTP/1.1 400")
    assert ws.files() == {}


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_tls_is_trusted_only_through_the_generated_authority(host, connect, monkeypatch):
    with Workspace(tls=True) as secure:
        port = urlsplit(secure.url).port
        with pytest.raises(ssl.SSLCertVerificationError):
            http.client.HTTPSConnection(host, port).request("GET", ME)
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(secure.ca_file))
        client = connect(secure.admin, host=f"https://{host}:{port}")
        assert client.current_user.me().user_name == secure.admin.name


def test_the_date_header_follows_the_clock(ws, call):
    ws.clock.freeze()
    ws.clock.set(datetime(2030, 1, 2, tzinfo=UTC))
    ws.clock.advance(hours=3)
    assert call("GET", ME).headers["Date"] == "Wed, 02 Jan 2030 03:00:00 GMT"


def test_latency_is_added_to_each_request(ws, call, monkeypatch):
    pauses = []
    monkeypatch.setattr("tests.workspace.gateway.time.sleep", pauses.append)
    ws.settings.latency = 0.03
    call("GET", ME)
    assert pauses == [0.03]


def test_a_fault_answers_as_often_as_asked_without_applying(ws, call, stage):
    fault = ws.faults.answer(429, retry_after=7, method="PUT", path="/files/", times=2)
    replies = [call("PUT", FILE, b"x") for _ in range(2)]
    assert [(each.status, each.headers["Retry-After"]) for each in replies] == [(429, "7")] * 2
    assert (fault.hits, ws.files()) == (2, {})
    assert call("PUT", FILE, b"x").status == 204


def test_the_sdk_retries_after_an_injected_503(ws, sdk):
    ws.faults.answer(503, retry_after=0, path="/Me")
    sdk.current_user.me()
    assert [request.status for request in ws.requests(path="/Me")] == [503, 200]


def test_a_fault_can_apply_before_it_answers_an_error(ws, call, stage):
    ws.faults.answer(502, applied=True, body=b"<html>", skip=1)
    assert call("GET", ME).status == 200
    assert call("PUT", FILE, b"x").body == b"<html>"
    assert list(ws.files().values()) == [b"x"]


@pytest.mark.parametrize("applied", [False, True])
def test_a_dropped_statement_lands_only_if_applied(ws, call, applied):
    ws.add_table("main.sales.t", "id INT")
    ws.faults.drop(applied=applied, statement="^insert")
    body = {"warehouse_id": ws.warehouse.id, "wait_timeout": "0s"}
    assert call("POST", "/api/2.0/sql/statements", body | {"statement": "SELECT 1"}).status == 200
    body["statement"] = "INSERT INTO main.sales.t VALUES (1)"
    with pytest.raises(ConnectionError):
        call("POST", "/api/2.0/sql/statements", body)
    assert len(ws.rows("main.sales.t")) == applied


def test_a_hung_request_takes_effect_when_released(ws, call, stage):
    with ThreadPoolExecutor() as pool:
        with ws.faults.hang(method="PUT") as fault:
            reply = pool.submit(call, "PUT", FILE, b"x")
            fault.wait()
            assert call("GET", FILE).status == 404
        assert reply.result().status == 204
    assert ws.peak_concurrency == 2


def test_a_bug_in_the_workspace_is_raised_when_it_closes(ws, call, monkeypatch):
    monkeypatch.setattr("tests.workspace.api.auth.json_response", None)
    assert call("GET", ME).status == 500
    with pytest.raises(ExceptionGroup, match="has a bug"):
        ws.close()


@pytest.mark.parametrize("stop", ["signal", "end of input"])
def test_the_command_serves_samples_until_stopped(stop, connect, pytestconfig):
    command, pipe = [sys.executable, "-m", "tests.workspace"], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, cwd=pytestconfig.rootpath) as process:
        address = json.loads(process.stdout.readline())
        client = connect(host=address["url"], token=address["token"], auth_type="pat")
        reply = client.statement_execution.execute_statement(
            "SELECT count(*) FROM main.sales.customers", address["warehouse_id"]
        )
        assert reply.result.data_array == [["3"]]
        process.terminate() if stop == "signal" else process.stdin.close()
        assert process.wait(30) == 0
