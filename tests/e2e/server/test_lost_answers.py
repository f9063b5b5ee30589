"""An upload whose answer is lost can be sent again, and lands once."""

import contextlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.servers import HOST


class LosingProxy(BaseHTTPRequestHandler):
    """Passes calls on, but answers the first upload with 504 after the server has taken it."""

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        headers = {"Content-Type": self.headers["Content-Type"]}
        answer = self.server.http.request(self.command, self.path, content=body, headers=headers)
        is_lost = self.command == "POST" and not self.server.has_lost
        self.server.has_lost |= is_lost
        self.send_response_only(504 if is_lost else answer.status_code)
        self.end_headers()
        self.wfile.write(b"" if is_lost else answer.content)

    do_GET = do_POST


@contextlib.contextmanager
def losing_an_answer(server):
    with ThreadingHTTPServer((HOST, 0), LosingProxy) as proxy:
        proxy.http, proxy.has_lost = server.http, False
        threading.Thread(target=proxy.serve_forever, args=(0.02,)).start()
        try:
            yield {"WEIR_URL": f"http://{HOST}:{proxy.server_port}"}
        finally:
            proxy.shutdown()


def test_a_remote_load_with_an_empty_idempotency_key_doubles_no_row(weir, server, orders):
    more = weir.write("more.csv", "id\n2\n")
    with losing_an_answer(server) as env:
        weir.run("load", more, "--pipeline", "orders", "--idempotency-key", "", env=env)
    assert weir.ids() == [1]


def test_a_remote_load_that_gives_up_says_that_it_may_have_landed(weir, server, orders):
    more = weir.write("more.csv", "id\n2\n")
    with losing_an_answer(server) as env:
        env["WEIR_RETRY_SECONDS"] = "0"
        failure = weir.fails("load", more, "--pipeline", "orders", env=env)
    assert len(server.get("/runs", pipeline="orders")) == 2
    key = failure["fix"].partition("--idempotency-key ")[2].rstrip(".")
    again = ("load", more, "--pipeline", "orders", "--idempotency-key", key)
    weir.ok(*again, env={"WEIR_URL": server.url})
    assert weir.ids() == [1, 2]


def test_a_repeat_gets_the_first_token_from_a_full_queue(serve, orders):
    server = serve(WEIR_LOAD_WORKERS=0, WEIR_MAX_QUEUE=1)
    headers = {"Idempotency-Key": "k"}
    first = server.upload("orders", "id\n2\n", headers=headers)
    assert server.upload("orders", "id\n2\n", headers=headers) == first


def test_a_remote_load_that_repeats_its_key_is_told_apart_by_a_full_queue(weir, serve, orders):
    server = serve(WEIR_LOAD_WORKERS=0, WEIR_MAX_QUEUE=1)
    server.upload("orders", "id\n2\n", headers={"Idempotency-Key": "k"})
    other = ("load", weir.write("other.csv", "id\n3\n"), "--pipeline", "orders")
    remote = {"WEIR_URL": server.url, "WEIR_RETRY_SECONDS": "0"}
    assert "queue is full" in weir.fails(*other, env=remote)["error"]
    assert "for other content" in weir.fails(*other, "--idempotency-key=k", env=remote)["error"]
