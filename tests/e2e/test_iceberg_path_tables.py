"""Tables that another writer made or changed, addressed by their path."""

import gzip
import json
import uuid

import fastavro
import pyarrow.parquet as pq
import pytest

from tests.e2e.steps import load, local, rows_of, select, table_of


def metadata_folder(weir):
    return weir.home / "store/t/metadata"


def read_version(weir, version):
    return json.loads((metadata_folder(weir) / f"v{version}.metadata.json").read_bytes())


def write_version(weir, version, metadata):
    weir.write(metadata_folder(weir) / f"v{version}.metadata.json", json.dumps(metadata))


def adopt_empty_table(weir, columns, partitioned=(), properties=None):
    """`columns` maps field ids to the names of text columns; `partitioned` lists ids."""
    fields = [{"id": i, "name": n, "type": "string", "required": False} for i, n in columns.items()]
    spec = [
        {"source-id": source, "field-id": i, "name": columns[source], "transform": "identity"}
        for i, source in enumerate(partitioned, 1000)
    ]
    metadata = {
        "format-version": 2,
        "table-uuid": str(uuid.uuid4()),
        "location": f"file://{metadata_folder(weir).parent}",
        "last-sequence-number": 0,
        "last-updated-ms": 0,
        "last-column-id": max(columns),
        "current-schema-id": 0,
        "schemas": [{"type": "struct", "schema-id": 0, "fields": fields}],
        "default-spec-id": 0,
        "partition-specs": [{"spec-id": 0, "fields": spec}],
        "last-partition-id": 999 + len(spec),
        "default-sort-order-id": 0,
        "sort-orders": [{"order-id": 0, "fields": []}],
        "current-snapshot-id": -1,  # How Java writes "none".
        "properties": properties or {},
    }
    write_version(weir, 1, metadata)
    weir.ok("pipeline", "adopt", "t")


def data_file(weir, result):
    (task,) = table_of(weir, result).scan().plan_files()
    return task.file


def test_partition_folders_are_form_encoded_and_values_are_not(weir):
    adopt_empty_table(weir, {1: "id", 2: "a#b"}, partitioned=[2])
    result = load(weir, "id,a#b\n1,x/y z\n")
    file = data_file(weir, result)
    assert local(file.file_path).parent.name == "a%23b=x%2Fy+z"
    assert file.partition[0] == "x/y z"
    assert rows_of(weir, result) == select(weir, "from t") == [("1", "x/y z")]


def test_names_that_avro_forbids_are_rewritten_in_manifests(weir):
    adopt_empty_table(weir, {1: "a key", 2: "1st", 3: "😀"}, partitioned=[1, 2, 3])
    result = load(weir, "a key,1st,😀\nx,y,z\n")
    table = table_of(weir, result)
    (manifest,) = table.current_snapshot().manifests(table.io)
    with local(manifest.manifest_path).open("rb") as file:
        (entry,) = fastavro.reader(file)
    assert entry["data_file"]["partition"] == {"a_x20key": "x", "_1st": "y", "_x1F600": "z"}
    assert rows_of(weir, result) == select(weir, "from t") == [("x", "y", "z")]


def test_data_files_carry_the_tables_field_ids(weir):
    adopt_empty_table(weir, {10: "a", 20: "b"})
    result = load(weir, "b,a\ny,x\n")
    schema = pq.read_schema(local(data_file(weir, result).file_path))
    assert {f.name: int(f.metadata[b"PARQUET:field_id"]) for f in schema} == {"a": 10, "b": 20}
    assert table_of(weir, result).current_snapshot().parent_snapshot_id is None


def change_fields(weir, change):
    metadata = read_version(weir, 1)
    fields = change(metadata["schemas"][0]["fields"])
    metadata["schemas"].append({"type": "struct", "schema-id": 1, "fields": fields})
    write_version(weir, 2, metadata | {"current-schema-id": 1})


def test_a_new_column_never_takes_the_id_of_a_dropped_one(weir):
    load(weir, "id,old\n1,gone\n")
    change_fields(weir, lambda fields: fields[:1])
    result = load(weir, "id,new\n2,here\n")
    table = table_of(weir, result)
    field = table.schema().find_field("new")
    assert field.field_id > 2
    assert field.optional
    rows = table.scan(selected_fields=("id", "new")).to_arrow().sort_by("id")
    assert rows["new"].to_pylist() == [None, "here"]


def test_a_query_finds_renamed_columns_by_their_ids(weir):
    load(weir, "a,b\nfirst,second\n")
    change_fields(weir, lambda fields: [fields[0] | {"name": "b"}, fields[1] | {"name": "a"}])
    assert select(weir, "select a, b from t") == [("second", "first")]


def test_the_metadata_log_keeps_the_latest_predecessors(weir):
    adopt_empty_table(weir, {1: "a"}, properties={"write.metadata.previous-versions-max": "2"})
    locations = [load(weir, f"a\n{i}\n")["table"]["metadataLocation"] for i in range(4)]
    log = weir.table(locations[-1]).metadata.metadata_log
    assert [entry.metadata_file for entry in log] == locations[1:3]
    assert local(locations[0]).exists()


@pytest.mark.parametrize("hint", ["1", "garbage", "99", None])
def test_the_newest_version_wins_whatever_the_hint_says(weir, hint):
    load(weir, "id\n1\n")
    for version in range(2, 11):
        write_version(weir, version, read_version(weir, 1))
    hint_file = metadata_folder(weir) / "version-hint.text"
    hint_file.unlink()
    if hint:
        hint_file.write_text(hint)
    assert load(weir, "id\n2\n")["table"]["metadataLocation"].endswith("/v11.metadata.json")
    assert hint_file.read_text() == "11"


@pytest.mark.parametrize("name", ["v2.gz.metadata.json", "v2.metadata.json.gz"])
def test_compressed_metadata_is_found(weir, name):
    load(weir, "id\n1\n")
    plain = local(load(weir, "id\n2\n")["table"]["metadataLocation"])
    plain.with_name(name).write_bytes(gzip.compress(plain.read_bytes()))
    plain.unlink()
    assert rows_of(weir, load(weir, "id\n3\n")) == [(1,), (2,), (3,)]


def test_a_snapshot_id_never_passes_through_a_double(weir):
    odd = 2**53 + 1
    first = load(weir, "id\n1\n")["table"]["snapshotId"]
    write_version(
        weir, 2, json.loads(json.dumps(read_version(weir, 1)).replace(f" {first}", f" {odd}"))
    )
    snapshot = table_of(weir, load(weir, "id\n2\n")).current_snapshot()
    assert snapshot.parent_snapshot_id == odd
    assert 0 < snapshot.snapshot_id < 2**63
    past = weir.ok("query", "--pipeline", "t", "--snapshot", odd)
    assert (past["snapshotId"], past["results"]) == (str(odd), [{"id": 1}])
