"""One writer on a real Iceberg REST catalog."""

import uuid

import pytest

from tests.e2e.catalog_modes.scenario import Scenario, ids_of


@pytest.fixture
def real(weir, seaweedfs):
    s3, schema = seaweedfs.s3, f"s{uuid.uuid4().hex[:12]}"
    catalog = seaweedfs.catalog()
    catalog.create_namespace(schema)
    weir.env["WEIR_RETRY_SECONDS"] = "30"
    weir.ok(
        "secret",
        "set",
        "uc",
        f"host={seaweedfs.catalog_uri}",
        "icebergRestPath=/",
        "icebergRestPrefix=-",
    )
    weir.set_s3_secret("s3", s3)
    store = {
        "provider": "s3",
        "endpoint": s3.endpoint,
        "credentialsSecret": "s3",
        "destinationBucketOverride": seaweedfs.warehouse.name,
        "prefixKey": f"{schema}/orders",
    }
    return Scenario(weir, catalog, f"{schema}.orders", {"schema": schema}, store, s3)


def test_every_kind_of_write_goes_through_the_catalog(real, mode):
    runs = [
        real.start_with(mode),
        real.loads("id,note\n2,two\n3,three\n", "--mode", "overwrite"),
        real.loads("id,note\n3,drei\n4,vier\n", "--mode", "merge", "--key", "id"),
        real.weir.ok(*real.load_command("id,note,size\n5,five,50\n")),
    ]
    assert not any("adopted" in note for run in runs for note in run["notes"])
    table = real.catalog.load_table(real.key)
    rows = table.scan().to_arrow().sort_by("id").to_pylist()
    assert [tuple(row.values()) for row in rows] == [
        (2, "two", None),
        (3, "drei", None),
        (4, "vier", None),
        (5, "five", 50),
    ]
    assert ids_of(real.query()["results"]) == [2, 3, 4, 5]
    real.state(register=mode, state="synced", restMetadataLocation=table.metadata_location)
    assert len(real.audited("rest-commit", "success")) == len(table.snapshots()) == 4
