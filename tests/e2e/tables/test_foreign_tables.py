"""Reading tables that other engines wrote, and keeping what they put in ours."""

import json
import shutil
from collections import Counter

import fastavro
import pyarrow as pa
import pytest

from tests.e2e.tables.pipelines import local

PUBLIC_TABLES = [
    "icebird/athena/example",
    "icebird/java/bunnies",
    "icebird/spark/bunnies",
    "icebird/spark/rename_column",
    "duckdb/equality_deletes",
    "duckdb/equality_deletes_partitioned",
    "duckdb/hive_partitioned_table",
    "duckdb/partition_integer",
    "duckdb/partition_decimal_integer",
    "duckdb/lineitem_iceberg_gz",
]


@pytest.fixture(scope="session")
def icebird(minio, test_data):
    """The bucket that the icebird tables record as theirs."""
    bucket = minio.create_bucket("hyperparam-iceberg")
    root = test_data / "iceberg/icebird"
    for path in root.rglob("*"):
        if path.is_file():
            bucket.put(str(path.relative_to(root)), path.read_bytes())
    return bucket


@pytest.mark.parametrize("name", PUBLIC_TABLES)
def test_a_public_table_has_its_rows_at_every_version(t, test_data, icebird, name):
    expected = json.loads((test_data / "iceberg/expected.json").read_text())
    (facts,) = (entry for entry in expected if entry["table"] == name)
    source = test_data / "iceberg" / name
    if name.startswith("icebird"):
        t.weir.env |= icebird.s3.env | {"WEIR_STORE": icebird.url}
        t.name = source.parent.name + source.name
    else:
        shutil.copytree(source, t.weir.folder / facts["recordedLocation"])
    t.define()
    for version, (file, count) in enumerate(facts["rows"].items(), 1):
        key = f"metadata/v{version}{'.gz' * ('.gz.' in file)}.metadata.json"
        metadata = (source / "metadata" / file).read_bytes()
        if name.startswith("icebird"):
            icebird.put(f"{t.name}/{key}", metadata)
        else:
            t.weir.write(t.folder / key, metadata)
        assert t.select(f"select count(*) from {t.name}") == Counter([(count,)]), file
    # A preview takes another way through the files than a full scan.
    if count < 100:
        assert t.select("--limit", 100) == t.select()


def publish(t, table):
    """Turns a catalog's table into one that is found by its path."""
    for path in list(t.folder.glob("metadata/*.metadata.json")):
        if path == local(table.metadata_location):
            path.rename(t.folder / "metadata/v1.metadata.json")
        else:
            path.unlink()


def test_nested_types_and_renamed_columns_are_read_by_id(t, foreign):
    schema = pa.schema(
        {
            "id": pa.int64(),
            "point": pa.struct({"x": pa.int64(), "y": pa.string()}),
            "tags": pa.list_(pa.string()),
            "counts": pa.map_(pa.string(), pa.int64()),
        }
    )
    table = foreign(schema)
    row = {"id": 1, "point": {"x": 2, "y": "b"}, "tags": ["p", None], "counts": [("k", 3)]}
    table.append(pa.Table.from_pylist([row, {"id": 2}], schema))
    table.update_schema().rename_column("id", "key").rename_column("point.x", "east").commit()
    publish(t, table)
    assert t.weir.ok("query", "select * from t order by key")["results"] == [
        {"key": 1, "point": {"east": 2, "y": "b"}, "tags": ["p", None], "counts": {"k": 3}},
        {"key": 2, "point": None, "tags": None, "counts": None},
    ]


def test_a_merge_into_an_adopted_table_keeps_other_rows_nested_values(t, foreign):
    schema = pa.schema({"id": pa.int64(), "v": pa.string(), "tags": pa.list_(pa.string())})
    table = foreign(schema)
    table.append(pa.table({"id": [1, 2], "v": ["a", "b"], "tags": [["p"], ["q"]]}, schema))
    publish(t, table)
    assert "adopt" in t.refusal([(2, "new")], "--key", "id")
    t.weir.ok("pipeline", "adopt", "t")
    assert "lacks the pipeline's column tags" in t.refusal([(2, "new")], "--key", "id")
    t.load([(2, "new")], "--key", "id", "--on-missing-column", "ignore")
    assert t.table().scan().to_arrow().sort_by("id").to_pylist() == [
        {"id": 1, "v": "a", "tags": ["p"]},
        {"id": 2, "v": "new", "tags": None},
    ]


def test_a_deletion_vector_that_names_no_data_file_is_refused(t):
    t.load([(1, "a")])
    (manifest,) = t.folder.glob("metadata/*-m0.avro")
    with manifest.open("rb") as file:
        reader = fastavro.reader(file)
        entries = list(reader)
    entries[0]["data_file"] |= {"content": 1, "file_format": "PUFFIN"}
    header = {key: value for key, value in reader.metadata.items() if not key.startswith("avro.")}
    with manifest.open("wb") as file:
        fastavro.writer(file, reader.writer_schema, entries, metadata=header)
    assert "PUFFIN" in t.weir.fails("query", "select * from t")["error"]
    assert "PUFFIN" in t.refusal([(1, "b")], "--key", "id")


def test_commits_keep_metadata_that_weir_does_not_understand(t):
    first = int(t.load([(1, "a")])["table"]["snapshotId"])
    tag = {"snapshot-id": first, "type": "tag", "max-ref-age-ms": 10**12}

    def add_unknowns(metadata):
        metadata["x-vendor"] = {"big": 9007199254740993}
        metadata["snapshots"][0]["x-note"] = "kept"
        metadata["refs"]["audit"] = tag

    t.edit_metadata(add_unknowns)
    t.load([(1, "b", 7)], "--key", "id", header="id,v,w")
    t.load([(2, "c", 8)], header="id,v,w")
    assert t.maintain("expire", "--older-than", "0s")["expiredSnapshots"] == 1
    metadata = json.loads(local(t.metadata_location()).read_text())
    assert metadata["x-vendor"] == {"big": 9007199254740993}
    assert metadata["snapshots"][0]["x-note"] == "kept"
    assert metadata["refs"]["audit"] == tag
    assert t.rows(snapshot_id=first) == Counter([(1, "a")])
