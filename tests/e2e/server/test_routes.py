"""The routes as a Datris client calls them. The fixture checks each answer against OpenAPI."""

import csv
import io

import pytest
from openapi_spec_validator import validate
from prometheus_client.parser import text_string_to_metric_families

from tests.support.server import eventually

METERS = {
    "name": "meters",
    "source": {
        "fileAttributes": {"csvAttributes": {"delimiter": ";", "header": True}},
        "schemaProperties": {"fields": [{"name": "id", "type": "int"}]},
    },
    "destination": {"objectStore": {"prefixKey": "meters", "fileFormat": "iceberg"}},
}


def test_the_openapi_document_is_valid(server):
    validate(server.openapi)
    assert "post" in server.openapi["paths"]["/api/v1/pipeline/upload"]


def test_define_upload_follow_query_and_delete(server):
    saved = server.ok("POST", "/pipeline", params={"changeNote": "first"}, json=METERS)
    assert (saved["warnings"], saved["codegenScripts"]) == ([], [])
    assert [found["name"] for found in server.get("/pipelines")] == ["meters"]
    assert server.get("/pipeline", pipeline="meters")["version"] == 1

    tokens = [server.upload("meters", f"id\n{n}\n", publishertoken="batch") for n in (1, 2)]
    assert [server.wait(token)["runId"] for token in tokens] == tokens
    events = server.get("/pipeline/status", pipelinetoken=tokens[0])
    assert (events[0]["state"], events[-1]["state"]) == ("begin", "end")
    rollup = server.get("/pipeline/status", publishertoken="batch", withrollup="true")["rollup"]
    assert (rollup["allDone"], rollup["status"]) == (True, "success")
    assert [job["pipelineToken"] for job in rollup["jobs"]] == tokens
    listed = server.get("/pipeline/status", pipelinename="meters", page=2, limit=1)
    assert [run["pipelineToken"] for run in listed] == tokens[:1]

    found = server.ok("POST", "/query/objectstore", json={"pipeline": "meters", "limit": 1})
    assert (found["count"], found["truncated"], found["format"]) == (1, True, "iceberg")
    assert server.get("/pipelines/meters/unity-catalog")["register"] == "off"

    server.ok("DELETE", "/pipeline", params={"pipeline": "meters", "deleteConfig": "false"})
    assert server.ok("POST", "/query/objectstore", json={"pipeline": "meters"})["results"] == []
    assert server.ok("DELETE", "/pipeline", params={"pipeline": "meters"})["warnings"] == []
    assert "meters" in server.fails(404, "GET", "/pipeline", params={"pipeline": "meters"})


def test_versions_are_listed_compared_and_restored(server):
    server.ok("POST", "/pipeline", json=METERS)
    server.ok("POST", "/pipeline", json=METERS | {"catalog": "energy"})
    assert (
        server.get("/pipeline/version", name="meters", version=2)["config"]["catalog"] == "energy"
    )
    diff = server.get("/pipeline/version/diff", name="meters", version=2, against=1)
    assert diff["config"] == [
        {"path": "catalog", "before": None, "after": "energy", "change": "added"}
    ]
    server.ok("POST", "/pipeline/version/restore", params={"name": "meters", "version": 1})
    versions = server.get("/pipeline/versions", name="meters")
    assert (versions[0]["version"], versions[0]["changeNote"]) == (3, "restored version 1")
    assert "catalog" not in server.get("/pipeline", pipeline="meters")


def test_a_table_is_maintained_with_ids_as_text(weir, server, orders):
    server.wait(server.upload("orders", "id\n2\n"))
    assert server.ok("POST", "/table/compact", json={"pipeline": "orders"})["rewrittenFiles"] == 2
    first = server.get("/table/snapshots", pipeline="orders")["snapshots"][-1]["snapshotId"]
    server.ok("POST", "/table/rollback", json={"pipeline": "orders", "snapshot": first})
    expired = server.ok("POST", "/table/expire", json={"pipeline": "orders", "olderThan": "0s"})
    assert (expired["expiredSnapshots"], weir.ids()) == (2, [1])
    assert server.get("/doctor")["status"] == "success"


def test_a_databricks_pipeline_is_previewed_and_queried(server, warehouse):
    preview = server.ok("POST", "/query/databricks", json={"pipeline": "invoices", "limit": -1})
    assert preview["results"] == [{"id": 7}]
    body = {"pipeline": "invoices", "sql": "DROP TABLE main.s.t"}
    server.fails(400, "POST", "/query/databricks", json=body)
    assert warehouse.rows("main.s.t") == [{"id": 7}]
    assert server.get("/pipelines/invoices/unity-catalog")["coordinates"]["table"] == "t"


def test_the_audit_log_is_filtered_paged_and_exported_without_formulas(server):
    server.ok("POST", "/pipeline", json=METERS, headers={"user-agent": "=cmd|' /C calc'!A0"})
    server.fails(404, "DELETE", "/pipeline", params={"pipeline": "@SUM(A1)"})
    server.get("/pipelines")
    page = server.get("/audit-log", limit=1)
    (rest,) = server.get("/audit-log", cursor=page["nextCursor"])["entries"]
    assert (page["entries"][0]["outcome"], rest["action"]) == ("failure", "apply")
    assert rest["request"]["ip"] == "127.0.0.1"
    assert server.get("/audit-log", outcome="success", resource="meters")["entries"] == [rest]
    assert server.get("/audit-log", until="2001-01-01")["entries"] == []
    assert server.get("/audit-log/facets")["action"] == ["apply", "delete"]
    assert server.get("/audit-log/status") == {"enabled": True, "retentionDays": 90}

    rows = list(csv.DictReader(io.StringIO(server.get("/audit-log/export"))))
    assert (rows[0]["resource"], rows[1]["userAgent"][:5]) == ("'@SUM(A1)", "'=cmd")


def test_old_audit_entries_expire(weir, serve, sqlite):
    for name in ("old", "new"):
        weir.ok("secret", "set", name, "a=b")
    sqlite("UPDATE audit_log SET recorded_at = 0 WHERE resource_name = 'old'")
    serve(WEIR_AUDIT_RETENTION_DAYS=1)
    eventually(lambda: [e["resource"]["name"] for e in weir.ok("audit")["entries"]] == ["new"])


def test_probes_metrics_and_logs(server, orders):
    assert [server.http.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 200]
    server.wait(server.upload("orders", "id\n2\n3\n"))
    eventually(lambda: len(server.logged("run finished")) == 2)
    families = text_string_to_metric_families(server.http.get("/metrics").text)
    values = {(s.name, *s.labels.values()): s.value for f in families for s in f.samples}
    assert values["weir_calls_total", "POST /api/v1/pipeline/upload", "200"] == 1
    assert values["weir_runs_total", "success"] == 2
    assert values["weir_rows_loaded_total",] == 3
    assert values["weir_uploads_waiting",] == 0
    assert server.logged("request")[0]["path"] == "/api/v1/pipeline/upload"
    assert all(line.startswith("{") for line in server.log().splitlines())


@pytest.mark.parametrize(
    ("route", "body"), [("/mirrors/dbx/sync", {}), ("/query/databricks", {"pipeline": "invoices"})]
)
def test_a_token_that_databricks_refuses_is_not_blamed_on_the_key(server, warehouse, route, body):
    server.ok("PUT", "/secrets/dbx", json={"token": "expired"})
    server.fails(502, "POST", route, json=body)


def test_an_empty_search_lists_every_pipeline(server, orders):
    assert [hit["name"] for hit in server.get("/catalog/find", query="")["results"]] == ["orders"]
