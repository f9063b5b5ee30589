"""A strict emulator of the part of Google Cloud Storage's JSON API that concerns objects.

It wants a token with every request, checks every checksum, serves listings in short pages, and
keeps only a part of each chunk of an upload, as Google may. tests/e2e/stores/test_gcs.py runs
Google's own client against it.
"""

import base64
import contextlib
import gzip
import itertools
import json
import re
import secrets
import threading
from dataclasses import dataclass, field
from datetime import UTC, datetime
from urllib.parse import unquote

import google_crc32c
from google.cloud import storage
from google.oauth2.credentials import Credentials

from tests.support.google_accounts import Accounts
from tests.workspace.web.messages import Response, json_response
from tests.workspace.web.server import Server

PAGE_SIZE = 3
CHUNK_UNIT = 256 << 10
MOST_KEPT = 40 * CHUNK_UNIT
PATH = re.compile(r"(/download|/upload)?/storage/v1/b/([^/]+)/o(?:/([^/]+))?")
PARAMETERS = {"alt", "fields", "generation", "ifGenerationMatch", "name", "pageToken", "prefix"}
PARAMETERS |= {"prettyPrint", "projection", "uploadType", "upload_id"}


class Refusal(Exception):
    pass


def require(condition, status, message):
    if not condition:
        raise Refusal(status, message)


def checksum(data):
    return base64.b64encode(google_crc32c.value(bytes(data)).to_bytes(4)).decode()


@dataclass
class Upload:
    facts: dict
    condition: str | None
    data: bytearray = field(default_factory=bytearray)
    result: dict | None = None


class Emulator:
    def __init__(self):
        self.accounts = Accounts()
        self.buckets = {}  # In each, an object's facts and bytes by its name.
        self.uploads = {}
        self._generations = itertools.count(1_700_000_000_000_000)
        self._lock = threading.Lock()

    def __call__(self, request):
        with self._lock:
            try:
                return self.accounts(request) or self._serve(request)
            except Refusal as refusal:
                status, message = refusal.args
                return json_response({"error": {"code": status, "message": message}}, status)

    def _serve(self, request):
        require(match := PATH.fullmatch(request.path), 404, "Not Found")
        kind, bucket, name = (part and unquote(part) for part in match.groups())
        require(request.query.keys() <= PARAMETERS, 400, f"Unknown parameter in {request.query}")
        if request.text("upload_id"):  # The id is the credential.
            return self._resume(request, bucket)
        if kind == "/upload":
            require(request.method == "POST" and not name, 405, "Method Not Allowed")
            return self._upload(request, bucket)
        objects = self._enter(request, bucket, name or request.text("prefix") or "")
        if not name:
            require(request.method == "GET", 405, "Method Not Allowed")
            return self._list(request, objects)
        require(name in objects, 404, f"No such object: {bucket}/{name}")
        facts, data = objects[name]
        require(request.text("generation") in (None, facts["generation"]), 404, "No such object")
        self._check(request.text("ifGenerationMatch"), facts)
        if request.method == "DELETE":
            del objects[name]
            return Response(204)
        require(request.method == "GET", 405, "Method Not Allowed")
        if request.text("alt") == "media":
            return self._download(request, facts, data)
        return json_response(facts)

    def _enter(self, request, bucket, name):
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        require(token in self.accounts.tokens, 401, "Invalid Credentials")
        is_allowed = f"gs://{bucket}/{name}".startswith(self.accounts.tokens[token])
        require(is_allowed, 403, "The caller does not have access to the object.")
        require(bucket in self.buckets, 404, "The specified bucket does not exist.")
        return self.buckets[bucket]

    @staticmethod
    def _check(condition, facts):
        holds = condition in (None, facts["generation"] if facts else "0")
        require(holds, 412, "At least one of the pre-conditions you specified did not hold.")

    @staticmethod
    def _list(request, objects):
        after = bytes.fromhex(request.text("pageToken") or "").decode()
        prefix = request.text("prefix") or ""
        names = sorted(name for name in objects if name.startswith(prefix) and name > after)
        page = {"items": [objects[name][0] for name in names[:PAGE_SIZE]]}
        if len(names) > PAGE_SIZE:
            page["nextPageToken"] = names[PAGE_SIZE - 1].encode().hex()
        if asked := request.text("fields"):
            kept = set(re.findall(r"\w+", asked))
            page["items"] = [
                {key: item[key] for key in item.keys() & kept} for item in page["items"]
            ]
            page = {key: value for key, value in page.items() if key in kept}
        return json_response(page)

    @staticmethod
    def _download(request, facts, data):
        headers = {"X-Goog-Generation": facts["generation"]}
        if facts.get("contentEncoding") == "gzip":
            if "gzip" not in request.headers.get("Accept-Encoding", ""):
                return Response(200, gzip.decompress(data), headers)
            headers["Content-Encoding"] = "gzip"
        if not (asked := request.headers["Range"]):
            return Response(200, data, headers | {"X-Goog-Hash": f"crc32c={facts['crc32c']}"})
        require(match := re.fullmatch(r"bytes=(\d+)-(\d*)", asked), 400, "Invalid Range")
        first, last = int(match[1]), min(int(match[2] or len(data)), len(data) - 1)
        require(first <= last, 416, "The requested range cannot be satisfied.")
        headers["Content-Range"] = f"bytes {first}-{last}/{len(data)}"
        return Response(206, data[first : last + 1], headers)

    def _upload(self, request, bucket):
        condition = request.text("ifGenerationMatch")
        if request.text("uploadType") == "resumable":
            upload = Upload(request.json(), condition)
            self._enter(request, bucket, upload.facts["name"])
            self.uploads[key := secrets.token_hex()] = upload
            url = f"{request.origin}{request.path}?uploadType=resumable&upload_id={key}"
            return Response(200, headers={"Location": url})
        require(request.text("uploadType") == "multipart", 400, "Unknown uploadType")
        require(request.headers.get_content_type() == "multipart/related", 400, "Not multipart")
        parts = (b"\r\n" + request.body).split(b"\r\n--" + request.headers.get_boundary().encode())
        require(len(parts) == 4 and parts[3].strip() == b"--", 400, "There must be two parts.")
        (head, _, facts), (_, _, data) = (part.partition(b"\r\n\r\n") for part in parts[1:3])
        require(b"application/json" in head, 400, "The first part must be JSON.")
        upload = Upload(json.loads(facts), condition, data)
        self._enter(request, bucket, upload.facts["name"])
        return json_response(self._store(bucket, upload))

    def _resume(self, request, bucket):
        require(upload := self.uploads.get(request.text("upload_id")), 404, "No such upload")
        if request.method == "DELETE":
            require("Content-Length" in request.headers, 411, "Length Required")
            del self.uploads[request.text("upload_id")]
            return Response(499)
        require(request.method == "PUT", 405, "Method Not Allowed")
        if upload.result:
            return json_response(upload.result)
        given = request.headers.get("Content-Range", "")
        require(match := re.fullmatch(r"bytes (\d+)-(\d+)/(\d+|\*)", given), 400, "Bad range")
        first, end, held = int(match[1]), int(match[2]) + 1, len(upload.data)
        require(first <= held and end - first == len(request.body), 400, "The range does not fit.")
        is_last = match[3] == str(end)
        require(is_last or len(request.body) % CHUNK_UNIT == 0, 400, "The chunk's size is wrong.")
        upload.data += request.body[held - first :][:MOST_KEPT]
        if not is_last or len(upload.data) < end:
            return Response(308, headers={"Range": f"bytes=0-{len(upload.data) - 1}"})
        if claimed := request.headers["X-Goog-Hash"]:
            upload.facts["crc32c"] = claimed.removeprefix("crc32c=")
        upload.result = self._store(bucket, upload)
        return json_response(upload.result)

    def _store(self, bucket, upload):
        objects, name, actual = self.buckets[bucket], upload.facts["name"], checksum(upload.data)
        require(upload.facts.get("crc32c", actual) == actual, 400, "The CRC32C does not match.")
        self._check(upload.condition, objects.get(name, [None])[0])
        facts = upload.facts | {
            "bucket": bucket,
            "size": str(len(upload.data)),
            "crc32c": actual,
            "generation": str(next(self._generations)),
            "updated": datetime.now(UTC).isoformat(timespec="milliseconds")[:-6] + "Z",
        }
        objects[name] = facts, bytes(upload.data)
        upload.data = bytearray()
        return facts


@contextlib.contextmanager
def running_gcs():
    emulator = Emulator()
    server = Server(emulator, 0, None)
    emulator.accounts.origin = server.url
    try:
        yield emulator
    finally:
        server.stop()


class GcsBucket:
    """A new bucket, as Google's own client sees it."""

    provider = "gcs"

    def __init__(self, emulator, name):
        self.emulator, self.accounts, self.name = emulator, emulator.accounts, name
        self.origin, self.url = self.accounts.origin, f"gs://{name}"
        emulator.buckets[name] = {}
        self.client = self.client_with(self.accounts.issue())

    def client_with(self, token):
        options = {"api_endpoint": self.origin}
        return storage.Client("test", Credentials(token), client_options=options).bucket(self.name)

    def endpoint_env(self, origin):
        return {"CLOUDSDK_API_ENDPOINT_OVERRIDES_STORAGE": origin}

    def credentials_env(self, folder):
        (folder / "key.json").write_text(self.secret()["googleCredentials"])
        return {"GOOGLE_APPLICATION_CREDENTIALS": str(folder / "key.json")}

    def secret(self, valid=True):
        return {"googleCredentials": json.dumps(self.accounts.service_account(valid))}

    def vended(self, location, expires_ms, valid=True):
        token = self.accounts.issue(location) if valid else "ya29.unknown"
        return {"gcs.oauth2.token": token, "gcs.oauth2.token-expires-at": str(expires_ms)}

    def keys(self, prefix=""):
        return sorted(blob.name for blob in self.client.list_blobs(prefix=prefix))

    def get(self, key):
        return self.client.blob(key).download_as_bytes()

    def put(self, key, body):
        self.client.blob(key).upload_from_string(body)
