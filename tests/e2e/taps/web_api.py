"""A JSON API for `api` taps to read."""

import json
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlsplit

from tests.e2e.taps.steps import Endpoint


@dataclass
class Request:
    path: str
    query: dict
    headers: Message
    body: str


class WebApi(Endpoint):
    """Gives each request to `answer`, which returns a body, or (status, headers, body)."""

    def __init__(self):
        super().__init__()
        self.RequestHandlerClass = _Handler
        self.answer = lambda _: []


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers["Content-Length"] or 0)).decode()
        request = Request(url.path, dict(parse_qsl(url.query)), self.headers, body)
        self.server.requests.append(request)
        answer = self.server.answer(request)
        status, headers, reply = answer if isinstance(answer, tuple) else (200, {}, answer)
        content = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(content)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass
