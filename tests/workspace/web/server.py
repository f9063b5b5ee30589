"""A threaded HTTP/1.1 server on loopback."""

import contextlib
import itertools
import socket
import socketserver
import ssl
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qs

from .messages import Request, Response

# Returns None to close the connection without an answer.
Application = Callable[[Request], Response | None]


class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, application: Application, port: int, tls: ssl.SSLContext | None):
        super().__init__(("127.0.0.1", port), _Connection)
        self.application = application
        self.scheme = "https" if tls else "http"
        self.url = f"{self.scheme}://127.0.0.1:{self.server_address[1]}"
        self.connection_numbers = itertools.count(1)
        self._tls = tls
        self._open: set[socket.socket] = set()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self) -> None:
        self.shutdown()
        self.server_close()
        for connection in list(self._open):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def get_request(self):
        connection, address = super().get_request()
        if self._tls:  # The first read shakes hands, on the connection's own thread.
            connection = self._tls.wrap_socket(
                connection, server_side=True, do_handshake_on_connect=False
            )
        self._open.add(connection)
        return connection, address

    def close_request(self, request) -> None:
        self._open.discard(request)
        super().close_request(request)


class _Connection(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"  # Also makes the base class answer Expect: 100-continue.
    disable_nagle_algorithm = True

    def handle(self) -> None:
        self._number = next(self.server.connection_numbers)
        with contextlib.suppress(OSError):  # Clients get killed, and distrust certificates.
            super().handle()

    def log_message(self, format, *args) -> None:
        pass

    def _serve(self) -> None:
        try:
            body = self._read_body()
        except ValueError:
            self.send_error(400, "Incomplete or malformed body")
            return
        if not self.path.isascii():
            self.send_error(400, "The URL must be percent-encoded")
            return
        path, _, query = self.path.partition("?")
        origin = f"{self.server.scheme}://{self.headers['Host']}"
        parameters = parse_qs(query, keep_blank_values=True)
        request = Request(self.command, path, parameters, self.headers, body, origin, self._number)
        if response := self.server.application(request):
            self._send(response)
        else:
            self.close_connection = True

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = _serve

    def _read_body(self) -> bytes:
        if self.headers.get("Transfer-Encoding", "").lower() != "chunked":
            return self._read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline().split(b";")[0], 16):
            chunks.append(self._read(size))
            self._read(2)
        while self.rfile.readline().strip():  # Trailers.
            pass
        return b"".join(chunks)

    def _read(self, size: int) -> bytes:
        if size < 0 or len(data := self.rfile.read(size)) != size:
            raise ValueError("the body ended early")
        return data

    def _send(self, response: Response) -> None:
        self.send_response_only(response.status)
        if response.status != 204:
            self.send_header("Content-Length", str(len(response.body)))
        for name, value in response.headers.items():
            self.send_header(name, value)
        self.end_headers()
        if response.body and self.command != "HEAD":
            self.wfile.write(response.body)
