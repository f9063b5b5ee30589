"""The servers that the other tests rely on, checked without Weir."""

import os
import subprocess
import sys
from urllib.parse import urlsplit

import pyarrow as pa
import pytest

from tests.support.weir import ROOT, Weir


def psql(url, query):
    return subprocess.run(["psql", url, "-Atc", query], capture_output=True, text=True)


def test_with_postgres_serves_only_the_command_and_passes_on_its_status():
    script = """
        echo "$WEIR_TEST_POSTGRES_URL"
        psql "$WEIR_TEST_POSTGRES_URL" -Atc 'show is_superuser'
        echo "${AWS_ACCESS_KEY_ID-unset} ${DATABRICKS_TOKEN-unset} $AWS_EC2_METADATA_DISABLED"
        exit 7
    """
    result = subprocess.run(
        [sys.executable, "-m", "tests.support.with_postgres", "sh", "-c", script],
        cwd=ROOT,
        env=os.environ | {"AWS_ACCESS_KEY_ID": "invented", "DATABRICKS_TOKEN": "invented"},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 7, result.stderr
    url, superuser, variables = result.stdout.splitlines()
    assert urlsplit(url).hostname == "127.0.0.1"
    assert superuser == "on"
    assert variables == "unset unset true"


def test_a_new_database_has_no_tables(database_url):
    assert psql(database_url, "select count(*) from pg_stat_user_tables").stdout == "0\n"


def test_a_new_bucket_holds_only_what_is_put_there(bucket):
    bucket.put("a/b", b"content")
    assert bucket.keys() == ["a/b"]
    assert bucket.get("a/b") == b"content"


def test_a_table_in_the_rest_catalog_can_be_read_from_its_metadata_location(seaweedfs):
    rows = pa.table({"id": [1, 2]})
    catalog = seaweedfs.catalog()
    catalog.create_namespace("support")
    table = catalog.create_table("support.numbers", rows.schema)
    table.append(rows)
    assert Weir.rows(table.metadata_location, seaweedfs.s3) == rows.to_pylist()


def test_a_table_in_a_bucket_is_not_opened_without_its_server(monkeypatch):
    monkeypatch.setattr("tests.support.weir.StaticTable", None)
    with pytest.raises(ValueError, match="pass the table's server"):
        Weir.table("s3://bucket/v1.metadata.json")
