"""Exports validate against the schemas that their projects publish."""

import json
import os
from pathlib import Path

import pytest

from tests.e2e.mirror.openmetadata import check_table
from tests.e2e.mirror.pegasus import check_proposals
from tests.e2e.mirror.schemas import check_openlineage, check_openmetadata
from tests.workspace.catalog.types import Policy

COLUMNS = """id BIGINT COMMENT 'The key', tiny TINYINT, code VARCHAR(3), blob BINARY, day DATE,
    price DECIMAL(10,2), at TIMESTAMP, local TIMESTAMP_NTZ, `a::b` VARIANT, tags MAP<STRING, INT>,
    items ARRAY<STRUCT<sku: CHAR(8) COMMENT 'Stock unit', `a:1`: STRUCT<x: INT>>>"""


@pytest.fixture
def rich(ws, mirror):
    table = ws.add_table("main.s.t", COLUMNS, primary_key=["ID"], partition_by=["day"], comment="T")
    table.tags, table.column("id").tags = {"tier": "v1.2"}, {"class.us_ssn": ""}
    ws.add_view("main.s.v", "id BIGINT", "SELECT id FROM t", table_type="MATERIALIZED_VIEW")
    ws.add_foreign_key("main.s.v", ["id"], table, ["id"])
    ws.record_lineage("main.s.t", "main.s.v", [("id", "id")])
    mirror.sync()
    return mirror


def test_openlineage_events_are_valid(ws, rich, test_data):
    events = rich.lines("openlineage")
    for event in events:
        check_openlineage(test_data, event)
    table, view = (event["dataset"] for event in events)
    assert table["namespace"] == ws.url.replace("http", "unitycatalog")
    assert table["facets"]["schema"]["fields"][-1]["fields"][0]["description"] == "Stock unit"
    assert {"key": "class.us_ssn", "value": "", "field": "id"} in table["facets"]["tags"]["tags"]
    assert view["facets"]["columnLineage"]["fields"]["id"]["inputFields"][0]["name"] == "main.s.t"


def test_openmetadata_entities_are_valid(rich, test_data):
    *_, table, view = lines = rich.lines("openmetadata")
    kinds = ["services/databaseServices", "databases", "databaseSchemas", "tables", "tables"]
    for kind, line in zip(kinds, lines, strict=True):
        check_openmetadata(test_data, kind, line)
    check_table(table)
    assert " ".join(column["dataType"] for column in table["columns"]) == (
        "BIGINT TINYINT VARCHAR BINARY DATE DECIMAL TIMESTAMPZ TIMESTAMP VARIANT MAP ARRAY"
    )
    assert table["tags"][0]["tagFQN"] == 'tier."v1.2"'
    assert table["columns"][0]["tags"][0]["tagFQN"] == 'UNITY_CATALOG_TAGS."class.us_ssn"'
    assert view["tableType"] == "MaterializedView"
    assert view["tableConstraints"][0]["referredColumns"] == ["dbx.main.s.t.id"]


@pytest.fixture
def proposals(ws, weir, rich):
    ws.add_volume("main.s.t", comment="Files")
    ws.add_function("main.s.f", "x INT")
    ws.add_model("main.s.m", comment="A model")
    ws.add_table("main.s.a,(b)", "id INT").column("id").mask = Policy("main.s.f")
    rich.sync()
    return weir.run("export", "dbx", "--format", "datahub").stdout


def test_datahub_proposals_cover_every_kind(proposals):
    aspects = {
        (p["entityUrn"], p["aspectName"]): p["aspect"]["json"] for p in json.loads(proposals)
    }
    urn = "urn:li:dataset:(urn:li:dataPlatform:databricks,{},PROD)".format
    names = ("main.s.t", "main.s.v", "volume/main.s.t", "function/main.s.f", "main.s.a%2C%28b%29")
    kinds = [aspects[urn(name), "subTypes"]["typeNames"] for name in names]
    assert kinds == [["Table"], ["View"], ["Volume"], ["Function"], ["Table"]]
    schema = aspects[urn("main.s.t"), "container"]["container"]
    catalog = aspects[schema, "container"]["container"]
    assert aspects[catalog, "containerProperties"]["name"] == "main"
    assert aspects[urn("main.s.t"), "schemaMetadata"]["fields"][-1]["fieldPath"] == "items.a:1.x"
    lineage = aspects[urn("main.s.v"), "upstreamLineage"]
    assert lineage["upstreams"] == [{"dataset": urn("main.s.t"), "type": "VIEW"}]
    assert lineage["fineGrainedLineages"][0]["upstreams"] == [
        f"urn:li:schemaField:({urn('main.s.t')},id)"
    ]
    model = urn("main.s.m").replace("dataset", "mlModelGroup")
    assert aspects[model, "mlModelGroupProperties"]["description"] == "A model"


@pytest.mark.skipif("WEIR_TEST_DATAHUB" not in os.environ, reason="it needs DataHub's source")
def test_datahub_proposals_are_valid(proposals):
    source = Path(os.environ["WEIR_TEST_DATAHUB"])
    check_proposals(source, proposals)
    with pytest.raises(AssertionError):
        check_proposals(source, proposals.replace('"nativeDataType"', '"nativeType"'))


def test_other_kinds_are_openlineage_datasets_too(weir, rich, proposals, test_data):
    for kind in ("volume", "function", "model"):
        [event] = rich.lines("openlineage", "--kind", kind)
        check_openlineage(test_data, event)
    refused = weir.run("export", "dbx", "--format", "openmetadata", "--kind", "grant")
    assert "--format jsonl" in refused.stderr
