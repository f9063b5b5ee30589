"""Taps and a web server for them to call."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.servers import HOST

# Gives the next number each time, so that a skipped or doubled batch shows in the table.
COUNTER = """\
#!/bin/sh
n=$(( $(cat "$WEIR_TAP_STATE_FILE" 2>/dev/null || echo 0) + 1 ))
printf 'id,note\\n%s,row %s\\n' $n $n
printf %s $n > "$WEIR_TAP_STATE_FILE"
"""


def save_tap(weir, name="rates", **fields):
    definition = {"name": name, "targetPipeline": name} | fields
    return weir.ok("tap", "apply", "-", stdin=json.dumps(definition))


def command_tap(weir, script=COUNTER, name="rates", **fields):
    text = script if script.startswith("#!") else f"#!/bin/sh\n{script}\n"
    weir.write(f"{name}.sh", text).chmod(0o755)
    return save_tap(weir, name, command=[f"./{name}.sh"], **fields)


def follow(weir, name="rates", tap=None, **files):
    """Saves a tap that follows the folder `in`."""
    return save_tap(weir, name, files={"location": "in", "settleSeconds": 0} | files, **tap or {})


def drop(weir, name, *numbers):
    return weir.write(f"in/{name}", "".join(f"{line}\n" for line in ("id", *numbers)))


def states(weir):
    files = weir.ok("tap", "files", "rates")["files"]
    return {one["file"].split("/in/")[-1]: one["state"] for one in files}


def run(weir, name="rates"):
    return weir.ok("tap", "run", name)["recordCount"]


def cursor(weir, name="rates"):
    return weir.ok("tap", "cursor", name)["state"]


def ids(weir, table="rates"):
    return [row["id"] for row in weir.ok("query", f"select id from {table} order by id")["results"]]


class Endpoint(ThreadingHTTPServer):
    """Answers every POST with `status` and `reply`, and keeps (path, headers, body) of each."""

    daemon_threads = True

    def __init__(self):
        super().__init__((HOST, 0), _Handler)
        self.url = f"http://{HOST}:{self.server_port}"
        self.status, self.headers, self.requests = 200, {}, []
        self.reply = {"type": "json", "data": [{"id": 1}]}
        self.may_answer = threading.Event()
        self.may_answer.set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.may_answer.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A client that gave up is no fault of the server's."""

    @property
    def bodies(self):
        return [body for _, _, body in self.requests]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        endpoint = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        endpoint.requests.append((self.path, self.headers, body))
        endpoint.may_answer.wait()
        reply = endpoint.reply(body) if callable(endpoint.reply) else endpoint.reply
        content = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(endpoint.status)
        for name, value in ({"Content-Length": len(content)} | endpoint.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
