"""Limits hold against clients that pad a form or trickle their bytes."""

import contextlib
import ssl
import time

import pytest

from tests.e2e.server.test_limits import MEGABYTE, connect
from tests.workspace.web import tls


@pytest.mark.parametrize("boundary", ["b", "other"], ids=["after the end", "wrong boundary"])
def test_bytes_outside_a_forms_parts_count_against_the_limit(serve, orders, boundary):
    server = serve(WEIR_MAX_UPLOAD_MB=1, WEIR_MAX_BODY_MB=1)
    form = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n'
    answer = server.request(
        "POST",
        "/pipeline/upload?pipeline=orders",
        content=iter([form + b"id\n2\n\r\n--b--\r\n", b"1" * 8 * MEGABYTE]),
        headers={"Content-Type": f"multipart/form-data; boundary={boundary}"},
    )
    assert answer.status_code == 413


def drip(connection, data):
    for byte in data:
        connection.sendall(bytes([byte]))
        time.sleep(0.3)


@pytest.mark.parametrize("stage", ["handshake", "request"])
def test_a_slow_tls_client_is_dropped(weir, serve, stage):
    authority, both = tls.make_context(weir.folder)[1], weir.folder / "server.pem"
    trusting = ssl.create_default_context(cafile=authority)
    server = serve(
        verify=trusting, WEIR_TLS_CERTIFICATE=both, WEIR_TLS_KEY=both, WEIR_CLIENT_TIMEOUT_SECONDS=1
    )
    incoming, outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
    client = trusting.wrap_bio(incoming, outgoing, server_hostname="localhost")

    def shakes_hands():
        with contextlib.suppress(ssl.SSLWantReadError):
            return client.do_handshake() is None

    with connect(server) as connection:
        while not shakes_hands() and stage == "request":
            connection.sendall(outgoing.read())
            incoming.write(connection.recv(65536))
        if stage == "request":
            connection.sendall(outgoing.read())
            client.write(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
        with pytest.raises(ConnectionError):
            drip(connection, outgoing.read()[:60])
