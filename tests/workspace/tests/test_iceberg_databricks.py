"""The Databricks personality, through PyIceberg's RestCatalog and the SDK."""

import json

import fastavro
import pyarrow as pa
import pytest
from pyiceberg.catalog.rest import RestCatalog
from pyiceberg.exceptions import BadRequestError, ForbiddenError
from pyiceberg.partitioning import PartitionField, PartitionSpec
from pyiceberg.schema import Schema
from pyiceberg.transforms import BucketTransform
from pyiceberg.types import LongType, NestedField, TimeType

from tests.workspace import ApiError

ID = NestedField(1, "id", LongType(), required=True)
ROW = pa.table({"id": [1]}, pa.schema([pa.field("id", pa.int64(), nullable=False)]))
BASE = "/api/2.1/unity-catalog/iceberg-rest/v1/catalogs/main/namespaces/lake"


@pytest.fixture
def unity(ws, tmp_path):
    catalog = ws.add_databricks_catalog()
    catalog.create_namespace("main.lake", tmp_path)
    ws.settings.external_access_enabled = True
    return catalog


@pytest.fixture
def client(ws, unity):
    return RestCatalog("test", uri=unity.uri, warehouse="main", token=ws.token)


def test_each_prerequisite_is_named(ws, unity, user):
    client = RestCatalog("test", uri=unity.uri, warehouse="main", token=user.token)
    ws.settings.external_access_enabled = False
    with pytest.raises(ForbiddenError, match="External Data Access"):
        client.create_table("lake.t", Schema(ID))
    ws.settings.external_access_enabled = True
    ws.grant(user, "ALL PRIVILEGES", "main")
    with pytest.raises(ForbiddenError, match="EXTERNAL USE SCHEMA"):
        client.create_table("lake.t", Schema(ID))
    with pytest.raises(ApiError, match="SCHEMA_DB_STORAGE"):
        ws.grant(user, "EXTERNAL USE SCHEMA", "main.sales")
    ws.grant(user, "EXTERNAL USE SCHEMA", "main")
    with pytest.raises(BadRequestError, match="default storage"):
        client.create_table("sales.t", Schema(ID))
    ws.add_schema("main.bare", storage_root="file:///uncovered")
    with pytest.raises(BadRequestError, match="EXTERNAL_LOCATION_DOES_NOT_EXIST"):
        client.create_table("bare.t", Schema(ID))
    client.create_table("lake.t", Schema(ID))
    assert ws.table("main.lake.t").owner == user.name


def test_a_table_is_managed_and_listed(client, sdk, call, tmp_path):
    table = client.create_table("lake.t", Schema(ID), location=f"file://{tmp_path}/asked")
    (listed,) = sdk.tables.list("main", "lake")
    root = sdk.schemas.get("main.lake").storage_root
    assert [each.url for each in sdk.external_locations.list()] == [root] == [f"file://{tmp_path}"]
    assert listed.storage_location.startswith(f"{root}/__unitystorage/")
    assert table.location() == f"{listed.storage_location}/_iceberg"
    assert [(each.name, each.type_text) for each in listed.columns] == [("id", "bigint")]
    assert sdk.metastores.summary().external_access_enabled
    body = {"name": "u", "metadata-location": table.metadata_location}
    assert call("POST", f"{BASE}/register", body).status == 404


def test_definitions_are_restricted(unity, client):
    buckets = PartitionSpec(PartitionField(1, 1000, BucketTransform(4), "bucket"))
    for message, options in {
        "prohibited keys": {"properties": {"write.parquet.compression-level": "1"}},
        "2014": {"schema": Schema(ID, identifier_field_ids=[1])},
        "type time": {"schema": Schema(NestedField(1, "at", TimeType()))},
        "transform": {"partition_spec": buckets},
    }.items():
        with pytest.raises(BadRequestError, match=message):
            client.create_table("lake.t", **{"schema": Schema(ID)} | options)
    assert unity.tables() == []


def test_commits_are_restricted(unity, client):
    table = client.create_table("lake.t", Schema(ID))
    table.append(ROW)
    with pytest.raises(BadRequestError, match="multiple snapshots"):
        table.overwrite(ROW)
    with pytest.raises(BadRequestError, match="prohibited keys"):
        table.transaction().set_properties({"write.data.path": "x"}).commit_transaction()
    with pytest.raises(BadRequestError, match="Branches and tags"):
        table.manage_snapshots().create_tag(table.current_snapshot().snapshot_id, "v1").commit()
    assert unity.metadata_location("main.lake.t") == table.metadata_location


@pytest.mark.parametrize(
    ("header", "file", "message"),
    [
        ({"schema": '{"type": "struct", "fields": []}'}, {}, "2015"),
        ({}, {"content": 1}, "Delete files"),
        ({}, {"file_path": "file:///elsewhere.parquet"}, "outside write.data.path"),
    ],
)
def test_manifests_are_inspected(unity, client, tmp_path, header, file, message):
    def spoil():
        (path,) = tmp_path.rglob("*-m0.avro")
        with path.open("rb") as stream:
            reader = fastavro.reader(stream)
            (entry,) = reader
        entry["data_file"] |= file
        metadata = {"schema": reader.metadata["schema"]} | header
        with path.open("wb") as stream:
            fastavro.writer(stream, reader.writer_schema, [entry], metadata=metadata)

    unity.before_commit(spoil)
    with pytest.raises(BadRequestError, match=message):
        client.create_table("lake.t", Schema(ID)).append(ROW)


def test_vended_credentials_reach_s3(ws, call, minio, bucket):
    unity = ws.add_databricks_catalog(s3=minio.iceberg_properties)
    unity.create_namespace("main.lake", f"{bucket.url}/managed")
    ws.settings.external_access_enabled = True
    # With a region and an endpoint of its own, the client never turns to AWS.
    local = {"s3.endpoint": minio.endpoint, "s3.region": "us-east-1"}
    client = RestCatalog("test", uri=unity.uri, warehouse="main", token=ws.token, **local)
    client.create_table("lake.t", Schema(ID)).append(ROW)
    assert unity.rows("main.lake.t") == [{"id": 1}]

    assert json.loads(call("GET", f"{BASE}/tables/t").body)["config"] == {}
    ws.clock.freeze()
    unity.vending.access_key, unity.vending.seconds = "next", 5
    (vended,) = json.loads(call("GET", f"{BASE}/tables/t/credentials").body)["storage-credentials"]
    assert vended["prefix"] == ws.table("main.lake.t").location
    assert vended["config"]["s3.access-key-id"] == "next"
    assert vended["config"]["expires-at-ms"] == str(ws.clock.millis() + 5000)
