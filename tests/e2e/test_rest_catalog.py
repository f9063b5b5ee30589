import uuid

from tests.e2e.steps import apply, definition, load, select


def test_a_table_is_created_and_appended_to_through_a_real_catalog(weir, seaweedfs):
    schema = f"s{uuid.uuid4().hex[:8]}"
    catalog = seaweedfs.catalog()
    catalog.create_namespace(schema)
    weir.env |= seaweedfs.s3.env | {"WEIR_STORE": seaweedfs.warehouse.url}
    fields = [f"host={seaweedfs.catalog_uri}", "icebergRestPath=/", "icebergRestPrefix=-"]
    weir.ok("secret", "set", "lake", *fields, "token=unchecked")
    block = {"enabled": True, "credentialsSecret": "lake", "catalog": "main", "schema": schema}
    block["catalogMode"] = "rest"
    apply(weir, definition(prefixKey=f"{schema}/t") | {"unityCatalog": block})

    first = load(weir, "id,site\n1,a\n", "--partition-by", "site")
    second = load(weir, "id,site,size\n2,b,5\n")

    assert first["warnings"] == []
    assert second["warnings"] == ["added the new column size (bigint)"]
    table = catalog.load_table((schema, "t"))
    assert table.metadata_location == second["table"]["metadataLocation"]
    assert [str(snapshot.snapshot_id) for snapshot in table.snapshots()] == [
        run["table"]["snapshotId"] for run in (first, second)
    ]
    rows = [tuple(row.values()) for row in table.scan().to_arrow().sort_by("id").to_pylist()]
    assert rows == select(weir, "from t order by id") == [(1, "a", None), (2, "b", 5)]
