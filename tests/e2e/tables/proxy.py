"""A proxy on loopback that makes an S3 server fail at a chosen write."""

import contextlib
import http.client
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from tests.support.servers import HOST


@dataclass
class Request:
    method: str
    path: str
    headers: dict
    body: bytes

    @property
    def is_commit(self):
        return self.method == "PUT" and self.path.endswith(".metadata.json")


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, self.path, dict(self.headers), body)
        answer = self.server.answer(request)
        if answer is None:
            self.close_connection = True
            return
        status, headers, body = answer
        self.send_response_only(status)
        for name, value in headers:
            is_framing = name.lower() in ("transfer-encoding", "content-length")
            if not is_framing or self.command == "HEAD":
                self.send_header(name, value)
        if self.command != "HEAD":
            self.send_header("Content-Length", str(len(body)))
        with contextlib.suppress(ConnectionError):  # The client may have been killed.
            self.end_headers()
            self.wfile.write(body)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay


class Proxy(ThreadingHTTPServer):
    """`rule(request)` gives the answer to each request, or None to drop the connection."""

    request_queue_size = 64

    def __init__(self, upstream):
        super().__init__((HOST, 0), Handler)
        self.url = f"http://{HOST}:{self.server_port}"
        self.rule = self.forward
        self.bytes_served = 0
        self._upstream = urlsplit(upstream).netloc
        self._lock = threading.RLock()

    def answer(self, request):
        with self._lock:
            return self.rule(request)

    def heal(self):
        """Ends the fault, once the request that is under way has been dealt with."""
        with self._lock:
            self.rule = self.forward

    def forward(self, request):
        # The Host header is signed, so it goes on as it came.
        with contextlib.closing(http.client.HTTPConnection(self._upstream)) as connection:
            connection.request(request.method, request.path, request.body, request.headers)
            response = connection.getresponse()
            body = response.read()
        self.bytes_served += len(body)
        return response.status, response.getheaders(), body

    def refuse(self, _request):
        return 500, [], b"<Error><Code>InternalError</Code><Message>injected</Message></Error>"

    def lose_answer(self, request):
        self.forward(request)

    def at_write(self, number, fault, afterwards=None):
        """Applies `fault` to that write, counted from 0, and `afterwards` to all later requests.

        Returns a list that holds the write once it has been met.
        """
        met = []
        writes = iter(range(number))

        def rule(request):
            if request.method in ("GET", "HEAD") or next(writes, None) is not None:
                return self.forward(request)
            met.append(request)
            self.rule = afterwards or self.forward
            return fault(request)

        self.rule = rule
        return met

    def at_commit(self, fault):
        """Applies `fault` to the next commit. Returns a list that holds it once it has been met."""
        met = []

        def rule(request):
            if not request.is_commit:
                return self.forward(request)
            met.append(request)
            self.rule = self.forward
            return fault(request)

        self.rule = rule
        return met


@contextlib.contextmanager
def running_proxy(upstream):
    with Proxy(upstream) as proxy:
        thread = threading.Thread(target=proxy.serve_forever, args=(0.02,))
        thread.start()
        try:
            yield proxy
        finally:
            proxy.shutdown()
            thread.join()
