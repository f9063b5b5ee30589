"""What both personalities do, and the fixture's own calls, through PyIceberg's RestCatalog."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pytest
from pyiceberg import exceptions
from pyiceberg.catalog.rest import RestCatalog
from pyiceberg.types import StringType

IDS = pa.schema([("id", pa.int64())])


def ids(*values):
    return pa.table({"id": values}, IDS)


@pytest.fixture(params=["fixture", "databricks"])
def either(request, ws, tmp_path):
    """A catalog, its client, and the catalog's name for the client's lake.t."""
    if request.param == "fixture":
        catalog, name = ws.add_fixture_catalog(tmp_path, prefix="a/b"), "lake.t"
        catalog.create_namespace("lake")
    else:
        catalog, name = ws.add_databricks_catalog(), "main.lake.t"
        catalog.create_namespace("main.lake", tmp_path)
        ws.settings.external_access_enabled = True
    return catalog, RestCatalog("test", uri=catalog.uri, warehouse="main", token=ws.token), name


def test_a_workspace_starts_without_pyiceberg():
    code = "import sys, tests.workspace as w; w.Workspace().close(); print(*sys.modules)"
    root = Path(__file__).parents[3]
    assert b"pyiceberg" not in subprocess.check_output([sys.executable, "-c", code], cwd=root)


def test_writes_survive_shifted_ids_and_compaction(either):
    catalog, client, name = either
    catalog.id_shift = 100
    table = client.create_table("lake.t", IDS)
    assert (table.schema().fields[0].field_id, table.metadata.last_column_id) == (101, 101)
    table.append(ids(2))
    table.append(ids(1))
    assert re.search(r"/00002-[-0-9a-f]{36}\.metadata\.json$", catalog.metadata_location(name))
    catalog.compact(name, expire=True)
    assert [each.summary.operation.value for each in table.refresh().snapshots()] == ["replace"]
    assert len(list(table.scan().plan_files())) == 1
    assert catalog.rows(name) == [{"id": 1}, {"id": 2}]
    assert (catalog.tables(), client.list_tables("lake")) == ([name], [("lake", "t")])
    catalog.assert_nothing_destroyed()


def test_an_evolved_table_can_be_compacted(either):
    catalog, client, name = either
    table = client.create_table("lake.t", IDS.append(pa.field("tags", pa.list_(pa.string()))))
    with table.update_spec() as spec:
        spec.add_identity("id")
    catalog.append(name, [{"id": 1, "tags": ["a"]}])
    with table.refresh().update_schema() as schema:
        schema.add_column("note", StringType(), doc="Free text")
    catalog.append(name, [{"id": 2, "note": "b"}])
    catalog.compact(name)
    assert [list(row.values()) for row in catalog.rows(name)] == [[1, ["a"], None], [2, None, "b"]]


def test_callbacks_win_races(either):
    catalog, client, name = either
    catalog.before_create(lambda: catalog.plant(name, [{"id": 1}]))
    with pytest.raises(exceptions.TableAlreadyExistsError):
        client.create_table("lake.t", IDS)
    catalog.before_commit(lambda: client.load_table("lake.t").append(ids(2)))
    with pytest.raises(exceptions.CommitFailedException):
        client.load_table("lake.t").append(ids(3))
    assert catalog.rows(name) == [{"id": 1}, {"id": 2}]


def test_a_held_commit_lands_late(either):
    catalog, client, name = either
    held = catalog.hold_commit()
    table = client.create_table("lake.t", IDS)
    with pytest.raises(exceptions.CommitStateUnknownException):
        table.append(ids(1))
    assert catalog.rows(name) == []
    assert held.apply() == 200
    assert catalog.rows(name) == [{"id": 1}]


def test_only_a_clients_drop_counts_as_destruction(ws, either, tmp_path):
    catalog, client, name = either
    catalog.plant(name, [{"id": 1}])
    catalog.drop(name, purge=True)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
    catalog.assert_nothing_destroyed()
    with pytest.raises(exceptions.NoSuchTableError):
        client.drop_table("lake.t")
    ws.clear_log()
    with pytest.raises(AssertionError, match="drop"):
        catalog.assert_nothing_destroyed()


def test_the_fixture_honours_locations_and_registers(ws, tmp_path):
    catalog = ws.add_fixture_catalog(tmp_path / "warehouse")
    client = RestCatalog("test", uri=catalog.uri)
    client.create_namespace("a.b")
    assert client.create_table("a.b.own", IDS).location() == f"file://{tmp_path}/warehouse/a/b/own"
    table = client.create_table("a.b.t", IDS, location=f"file://{tmp_path}/asked")
    table.append(ids(1))
    assert table.metadata_location.startswith(f"file://{tmp_path}/asked/metadata/")
    catalog.drop("a.b.t")
    client.register_table("a.b.t", table.metadata_location).append(ids(2))
    client.rename_table("a.b.t", "a.b.u")
    assert catalog.rows("a.b.u") == [{"id": 1}, {"id": 2}]
    with pytest.raises(AssertionError, match="rename"):
        catalog.assert_nothing_destroyed()


def test_the_fixture_can_require_oauth(ws, user, tmp_path):
    catalog = ws.add_fixture_catalog(tmp_path, require_auth=True, oauth_scope="catalog")
    with pytest.raises(exceptions.UnauthorizedError):
        RestCatalog("test", uri=catalog.uri)
    oauth = {"credential": f"{user.client_id}:{user.client_secret}"}
    oauth["oauth2-server-uri"] = f"{ws.url}/v1/oauth/tokens"
    assert RestCatalog("test", uri=catalog.uri, **oauth).list_namespaces() == []
    with pytest.raises(exceptions.OAuthError, match="invalid_scope"):
        RestCatalog("test", uri=catalog.uri, scope="other", **oauth)


def test_listings_come_in_pages(ws, call, tmp_path):
    catalog = ws.add_fixture_catalog(tmp_path)
    catalog.create_namespace("a")
    catalog.create_namespace("b")
    ws.settings.page_size, ws.settings.empty_pages = 1, True
    pages, token = [], ""
    while token is not None:
        body = json.loads(call("GET", f"/v1/namespaces?pageToken={token.replace('+', '%2B')}").body)
        pages.append(body["namespaces"])
        token = body["next-page-token"]
    assert pages == [[["a"]], [], [["b"]]]
