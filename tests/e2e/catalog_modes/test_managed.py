"""catalogMode managed: the catalog places the table, and nothing is ever written by path."""

import json

import pytest

from tests.e2e.catalog_modes.scenario import SYNC_OFF, mentions


def test_the_catalog_chooses_the_location(unity, ws, bucket):
    run = unity.start_with("managed")
    table = unity.catalog.table(unity.key)
    assert table.location().startswith(f"{bucket.url}/uc/__unitystorage/")
    mentions(
        "\n".join(run["notes"]),
        f"created main.lake.orders at {table.location()} through the catalog",
    )
    assert "location" not in ws.requests("POST", unity.catalog.create_path)[0].json()
    assert run["table"]["location"] == unity.query()["path"] == table.location()
    assert unity.state()["coordinates"]["location"] == table.location()
    (task,) = table.scan().plan_files()
    assert task.file.file_path.startswith(table.properties["write.data.path"] + "/")
    assert bucket.keys() == bucket.keys("uc/")
    unity.is_current("managed", [1])


def test_plain_partitions_are_accepted(unity):
    unity.start_with("managed", partitionBy=["note"])
    assert [field.name for field in unity.catalog.table(unity.key).spec().fields] == ["note"]
    unity.is_current("managed", [1])


def test_a_table_placed_in_another_bucket_is_refused_before_any_data_is_written(unity, bucket):
    other = bucket.s3.create_bucket(f"{bucket.name}-other")
    unity.catalog.create_namespace("main.far", f"{other.url}/uc")
    unity.save("managed", {"schema": "far"})
    for row in (1, 2):
        unity.is_refused(row, f"bucket {other.name}", f"writes to bucket {bucket.name}")
    assert (bucket.keys(), len(other.keys()), unity.ids("main.far.orders")) == ([], 1, [])


def test_the_built_in_store_fails_with_databricks_before_any_call(unity, ws):
    unity.save("managed", provider="minio", credentialsSecret=None, destinationBucketOverride=None)
    unity.is_refused(1, "built-in store", "provider: s3")
    assert (ws.requests(), unity.files()) == ([], set())


def test_the_built_in_store_serves_another_catalog(apache):
    apache.start_with("managed")
    apache.is_current("managed", [1])
    assert apache.files() == set()


@pytest.mark.parametrize("racing", [False, True])
def test_a_table_that_the_pipeline_did_not_create_fails_the_run(unity, bucket, racing):
    def plant():
        unity.catalog.plant(unity.key, [{"id": 99}], properties={"weir.pipeline": "orders"})

    unity.catalog.before_create(plant) if racing else plant()
    unity.save("managed")
    for row in (1, 2):
        unity.is_refused(row, "did not create", "choose another schema")
    assert (unity.ids(), bucket.keys("orders")) == ([99], [])


def test_a_create_that_is_answered_with_anothers_table_claims_nothing(apache, ws):
    theirs = apache.catalog.plant(apache.key, [{"id": 99}])
    answer = {
        "metadata-location": theirs.metadata_location,
        "metadata": json.loads(theirs.metadata.model_dump_json()),
    }
    ws.faults.answer(404, method="GET", path="/tables/orders$")
    ws.faults.answer(200, body=json.dumps(answer).encode(), path=apache.catalog.create_path)
    apache.save("managed")
    for row in (1, 2):
        apache.is_refused(row, "did not create")
    assert apache.ids() == [99]


def test_a_table_recreated_by_someone_else_is_not_written_to(unity):
    unity.start_with("managed")
    properties = unity.catalog.table(unity.key).properties
    copied = {key: value for key, value in properties.items() if key.startswith("weir.")}
    unity.catalog.drop(unity.key)
    unity.catalog.plant(unity.key, [{"id": 99}], properties=copied)
    unity.is_refused(2, "did not create")
    assert unity.ids() == [99]


def test_the_empty_table_of_an_earlier_rest_run_is_adopted(unity, ws):
    unity.save("rest")
    unity.falls_back(1, "catalogMode managed")
    unity.save("managed")
    unity.loads(2)
    unity.is_current("managed", [2])
    unity.state(restCreatedTable=None)
    assert ws.count("POST", unity.catalog.create_path) == 1


@pytest.mark.parametrize("change", [{"schema": "other"}, {"catalog": "other"}])
def test_a_new_schema_or_catalog_gets_a_new_table_and_the_old_one_is_named(
    unity, ws, loader, bucket, change
):
    old = unity.start_with("managed")["table"]["location"]
    schema = "{catalog}.{schema}".format(**unity.block | change)
    unity.catalog.create_namespace(schema, f"{bucket.url}/other")
    ws.grant(
        loader, "USE CATALOG, USE SCHEMA, CREATE TABLE, EXTERNAL USE SCHEMA", schema.split(".")[0]
    )
    unity.save("managed", change)
    unity.warns(2, "forgetting", "main.lake.orders", old)
    assert unity.ids() == [1]
    unity.key = f"{schema}.orders"
    unity.is_current("managed", [2])


def test_a_table_of_the_same_name_in_a_new_schema_is_not_adopted(apache):
    apache.start_with("managed")
    apache.catalog.create_namespace("other")
    properties = apache.catalog.table(apache.key).properties
    apache.catalog.plant("other.orders", [{"id": 99}], properties=properties)
    apache.save("managed", {"schema": "other"})
    apache.is_refused(2, "main.other.orders", "did not create")
    assert (apache.ids(), apache.ids("other.orders")) == ([1], [99])


def test_a_mistyped_schema_does_not_lose_the_table(unity):
    unity.start_with("managed")
    unity.save("managed", {"schema": "laek"})
    unity.is_refused(2, "the schema laek exists")
    unity.save("managed")
    unity.loads(2)
    unity.is_current("managed", [1, 2])


@pytest.mark.parametrize("first_run", [True, False])
def test_any_refusal_fails_the_run(unity, ws, bucket, first_run):
    unity.save("managed") if first_run else unity.start_with("managed")
    keys = bucket.keys()
    with ws.faults.drop(times=None):
        unity.is_refused(2, "cannot reach", "never writes by path")
    unity.is_refused(2, "UNITY_CATALOG_SYNC=false", "never writes by path", env=SYNC_OFF)
    assert bucket.keys() == keys


def test_a_dropped_table_is_created_again(unity):
    unity.start_with("managed")
    unity.catalog.drop(unity.key)
    unity.warns(2, "no longer has main.lake.orders")
    unity.is_current("managed", [2])


def test_a_data_path_outside_the_table_is_refused(apache, tmp_path):
    apache.start_with("managed")
    with apache.catalog.table(apache.key).transaction() as change:
        change.set_properties({"write.data.path": (tmp_path / "outside").as_uri()})
    apache.fails(2, "write.data.path")
    assert not (tmp_path / "outside").exists()
    assert apache.ids() == [1]
