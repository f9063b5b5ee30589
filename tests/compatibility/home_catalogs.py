"""The part of the home that needs a workspace: Databricks, the catalog modes and the mirror."""

import contextlib
import json
from unittest import mock

from tests.e2e.discovery.model_server import ModelServer
from tests.e2e.mirror import openmetadata


def connect(weir, ws, bucket):
    """Points the secrets at this workspace. Returns its catalog for `rest` and `register`."""
    ws.add_catalog("main")
    fields = (f"host={ws.url}", f"token={ws.token}", f"warehouse={ws.warehouse.id}")
    weir.ok("secret", "set", "dbx", *fields)
    catalog = ws.add_fixture_catalog(f"{bucket.url}/warehouse", s3=bucket.s3.iceberg_properties)
    catalog.create_namespace("default")
    weir.ok("secret", "set", "uc", f"host={ws.url}", "icebergRestPath=/", "icebergRestPrefix=-")
    return catalog


def load_row(weir, pipeline, row):
    return weir.ok("load", weir.write("row.csv", f"id\n{row}\n").name, "--pipeline", pipeline)


def start_pipeline(weir, name, **definition):
    weir.ok("pipeline", "apply", "-", stdin=json.dumps({"name": name} | definition))
    run = load_row(weir, name, 1)
    assert run["status"] == "success", run


def fill_databricks(weir):
    database = {"useDatabricks": True, "credentialsSecret": "dbx"}
    database |= {"dbName": "main", "schema": "sales", "table": "billing"}
    start_pipeline(
        weir,
        "billing",
        destination={"database": database},
        unityCatalog={"enabled": True},
        transformation={"command": ["cat"]},
        tags=["finance"],
    )
    with ModelServer() as model:
        mapping = {"to": "id", "from": ["id"], "op": "passthrough", "evidence": "cat"}
        model.answer = json.dumps({"mappings": [mapping]})
        weir.ok("secret", "set", "ai", *model.fields)
        weir.ok("lineage", "billing", "--infer", env={"WEIR_AI_SECRET": "ai"})


def fill_catalog_modes(weir, ws, bucket):
    unity = ws.add_databricks_catalog(s3=bucket.s3.iceberg_properties)
    unity.create_namespace("main.lake", f"{bucket.url}/uc")
    for mode in ("register", "rest", "managed"):
        store = {"prefixKey": mode, "fileFormat": "iceberg"}
        block = {"enabled": True, "credentialsSecret": "uc", "catalog": "main", "catalogMode": mode}
        if mode == "managed":
            store |= {"provider": "s3", "destinationBucketOverride": bucket.name}
            block |= {"credentialsSecret": "dbx", "schema": "lake"}
        start_pipeline(weir, mode, destination={"objectStore": store}, unityCatalog=block)


def fill_mirror(weir, ws):
    invoices, customers = "main.sales.invoices", "main.sales.customers"
    ws.add_table(customers, "id BIGINT", primary_key=["id"], tags={"pii": "yes"})
    ws.add_table(invoices, "id BIGINT, customer BIGINT, total DOUBLE", comment="What we billed")
    ws.add_foreign_key(invoices, ["customer"], customers, ["id"])
    ws.record_lineage("main.sales.billing", invoices, [("id", "id")])
    # OpenMetadata's schemas are no part of the project, and recording should not need them.
    with (
        mock.patch.object(openmetadata, "check_openmetadata"),
        contextlib.closing(openmetadata.OpenMetadata(None)) as sink,
    ):
        weir.ok("secret", "set", "om", f"host={sink.url}/api", f"token={openmetadata.TOKEN}")
        settings = {"sink": {"secret": "om"}, "keepChangesDays": 365}
        weir.ok("sync", "dbx", "--config", weir.write("mirror.json", json.dumps(settings)))
        ws.sql(f"ALTER TABLE {invoices} ADD COLUMN note STRING")
        weir.ok("sync", "dbx")


def fill_catalogs(weir, ws, bucket):
    connect(weir, ws, bucket)
    fill_databricks(weir)
    fill_catalog_modes(weir, ws, bucket)
    fill_mirror(weir, ws)
