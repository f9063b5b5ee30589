"""A stand-in for an OpenAI-compatible server, on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ModelServer:
    """Answers chat completions with `answer`: a text, or a function of the request's body.

    Embeddings come from `embed`, a function of a text.

    A `status` other than 200 is answered instead, with a message that echoes the key, as real
    servers' messages do. `requests` holds the bodies that were accepted.
    """

    key = "model-key-4f1c"
    model = "small-model"
    embedding_model = "small-embedder"

    def __init__(self):
        self.answer = ""
        self.embed = None
        self.status = 200
        self.requests = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    @property
    def fields(self):
        """The arguments of `weir secret set` for this server."""
        return [f"endpoint={self.url}", f"model={self.model}", f"apiKey={self.key}"]

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def reply(self, path, authorization, body):
        models = {"/v1/chat/completions": self.model, "/v1/embeddings": self.embedding_model}
        if path not in models or body.get("model") != models[path]:
            return 404, {"error": {"message": "no such path or model"}}
        if authorization != f"Bearer {self.key}":
            return 401, {"error": {"message": f"incorrect key: {authorization}"}}
        self.requests.append(body)
        if self.status != 200:
            return self.status, {"error": {"message": f"refused for {authorization}"}}
        if path == "/v1/embeddings":
            data = [
                {"object": "embedding", "index": index, "embedding": self.embed(text)}
                for index, text in enumerate(body["input"])
            ]
            return 200, {"object": "list", "model": self.embedding_model, "data": data[::-1]}
        text = self.answer(body) if callable(self.answer) else self.answer
        choice = {
            "index": 0,
            "message": {"role": "assistant", "content": text},
            "finish_reason": "stop",
        }
        return 200, {"object": "chat.completion", "model": self.model, "choices": [choice]}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, reply = self.server.model.reply(self.path, self.headers["Authorization"], body)
        content = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
