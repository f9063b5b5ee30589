"""A fresh workspace for each test, and clients that can reach nothing else."""

import http.client
import io
import json
import os
import socket
from urllib.parse import urlsplit

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from databricks.sdk import WorkspaceClient
from databricks.sdk.config import Config

from tests.workspace import Workspace


@pytest.fixture(autouse=True)
def _loopback_only(monkeypatch):
    for name in list(os.environ):
        inherited = name.startswith(("DATABRICKS_", "ARM_", "AWS_", "AZURE_", "GOOGLE_"))
        if inherited or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("DATABRICKS_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("NETRC", os.devnull)
    resolve = socket.getaddrinfo

    def resolve_loopback(host, *arguments, **options):
        if host not in ("127.0.0.1", "localhost"):
            pytest.fail(f"tried to reach {host}")
        return resolve("127.0.0.1", *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolve_loopback)


@pytest.fixture
def ws():
    with Workspace() as workspace:
        workspace.add_schema("main.sales")
        yield workspace


@pytest.fixture
def connect(ws):
    """Makes an SDK client, for an identity or with the given credentials."""

    def make(identity=None, **options):
        if identity:
            options |= {"auth_type": "pat", "token": identity.token}
        return WorkspaceClient(config=Config(**{"host": ws.url} | options, retry_timeout_seconds=5))

    return make


@pytest.fixture
def sdk(ws, connect):
    return connect(ws.admin)


@pytest.fixture
def user(ws):
    """May use the warehouse and main.sales, and nothing more."""
    identity = ws.add_service_principal()
    ws.grant(identity, "CAN_USE", ws.warehouse)
    ws.grant(identity, "USE CATALOG", "main")
    ws.grant(identity, "USE SCHEMA", "main.sales")
    return identity


@pytest.fixture
def submit(ws, sdk):
    def run(text, client=sdk, **options):
        options = {"warehouse_id": ws.warehouse.id, "catalog": "main", "schema": "sales"} | options
        return client.statement_execution.execute_statement(text, **options)

    return run


@pytest.fixture
def sql(submit):
    """The rows of a statement that must succeed."""

    def run(text, **options):
        reply = submit(text, **options)
        assert reply.status.state.value == "SUCCEEDED", reply.status.error
        return reply.result.data_array or []

    return run


@pytest.fixture
def failure(submit):
    """The message of a statement that must fail."""

    def run(text, **options):
        reply = submit(text, **options)
        assert reply.status.state.value == "FAILED"
        return reply.status.error.message

    return run


@pytest.fixture
def call(ws):
    """One plain request with no retries, as the admin unless there are headers."""

    def send(method, target, body=None, headers=None):
        connection = http.client.HTTPConnection(urlsplit(ws.url).netloc, timeout=30)
        headers = {"Authorization": f"Bearer {ws.token}"} if headers is None else headers
        try:
            data = json.dumps(body) if isinstance(body, dict) else body
            connection.request(method, target.removeprefix(ws.url), data, headers)
            response = connection.getresponse()
            response.body = response.read()
            return response
        finally:
            connection.close()

    return send


@pytest.fixture
def stage(ws):
    """Writes columns as a Parquet file under /Volumes/main/sales/staging."""
    volume = ws.add_volume("main.sales.staging")

    def write(name, /, **columns):
        sink = io.BytesIO()
        pq.write_table(pa.table(columns), sink)
        ws.add_file(f"{volume.root}/{name}", sink.getvalue())

    return write
