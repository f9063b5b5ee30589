"""A relay to a local server that holds one request back, so that a test can act at that moment."""

import contextlib
import re
import select
import socket
import socketserver
import threading

from tests.support.servers import HOST
from tests.support.weir import TIMEOUT_SECONDS


class Gate(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, endpoint, request_pattern):
        super().__init__((HOST, 0), _Relay)
        self.upstream = (HOST, int(endpoint.rpartition(":")[2]))
        self.pattern = re.compile(request_pattern.encode())
        self.reached = threading.Event()
        self.opened = threading.Event()
        self.env = {"AWS_ENDPOINT_URL": f"http://{HOST}:{self.server_address[1]}"}

    def wait(self):
        assert self.reached.wait(TIMEOUT_SECONDS), "the request never came"


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        gate = self.server
        with contextlib.suppress(ConnectionError), socket.create_connection(gate.upstream) as far:
            other = {self.request: far, far: self.request}
            while True:
                source = select.select(list(other), [], [])[0][0]
                if not (data := source.recv(1 << 16)):
                    return
                if gate.pattern.match(data):
                    gate.reached.set()
                    gate.opened.wait()
                other[source].sendall(data)


@contextlib.contextmanager
def gated(endpoint, request_pattern):
    with Gate(endpoint, request_pattern) as gate:
        threading.Thread(target=gate.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield gate
        finally:
            gate.opened.set()
            gate.shutdown()
