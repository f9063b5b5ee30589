"""A scoped key reaches what its scope names, and nothing beside it."""

import pytest

from tests.e2e.server.definitions import definition
from tests.support.servers import HOST


def rows_seen_through(server, key, prefix):
    """Points the pipeline `mine` at a prefix, and returns the rows that the key then gets."""
    server.request("POST", "/pipeline", key=key, json=definition("mine", prefix))
    return rows_of_mine(server, key)


@pytest.mark.parametrize("fate", ["deleted", "moved"])
def test_a_scoped_key_cannot_read_a_table_that_another_pipeline_left(weir, server, fate):
    weir.ok("load", weir.write("salaries.csv", "id\n9\n"))
    if fate == "deleted":
        weir.ok("pipeline", "delete", "salaries", "--keep-data", "--yes")
    else:
        server.ok("POST", "/pipeline", json=definition("salaries", "salaries-2"))
    assert rows_seen_through(server, server.make_key("*:*:pipeline=mine"), "salaries") == []


def test_a_scoped_key_cannot_delete_a_table_that_another_pipeline_left(weir, server):
    run = weir.ok("load", weir.write("salaries.csv", "id\n9\n"))
    weir.ok("pipeline", "delete", "salaries", "--keep-data", "--yes")
    key = server.make_key("*:*:pipeline=mine")
    server.request("POST", "/pipeline", key=key, json=definition("mine", "salaries"))
    for route in ("/pipeline/adopt", "/pipeline/reset"):
        server.request("POST", route, key=key, json={"pipeline": "mine"})
    assert list((weir.home / "store/salaries").rglob("*.parquet"))
    assert weir.rows(run["table"]["metadataLocation"]) == [{"id": 9}]


def test_saving_any_pipeline_does_not_widen_a_scoped_query(weir, server):
    weir.ok("load", weir.write("salaries.csv", "id\n9\n"))
    key = server.make_key("pipeline:create", "query:objectstore:pipeline=mine")
    assert rows_seen_through(server, key, "salaries") == []


def test_a_tap_cannot_send_a_secret_to_another_endpoint(weir, serve):
    server = serve(WEIR_TAP_ALLOWED_HOSTS=HOST)
    weir.ok("secret", "set", "feed", "endpoint_token=planted-0f1e")
    tap = {"name": "t", "scriptKind": "http", "secretName": "feed"}
    server.ok("POST", "/tap", json=tap | {"endpointUrl": f"http://{HOST}:1/rates"})
    key = server.make_key("tap:*", "secret:read:name=feed")
    moved = tap | {"endpointUrl": f"http://{HOST}:2/"}
    assert "secret:write" in server.fails(403, "POST", "/tap", key=key, json=moved)
    server.ok("POST", "/tap", key=key, json=tap | {"endpointUrl": f"http://{HOST}:1/prices"})


def test_a_scoped_key_gets_the_overview_of_its_own_pipelines(weir, server, orders):
    weir.ok("load", weir.write("salaries.csv", "id\n9\n"))
    overview = server.get("/overview", server.make_key("pipeline:read:catalog=sales"))
    assert [entry["definition"]["name"] for entry in overview["pipelines"]] == ["orders"]


def rows_of_mine(server, key):
    answer = server.request("POST", "/query/objectstore", key=key, json={"pipeline": "mine"})
    return answer.json().get("results", [])


@pytest.fixture
def early_key(weir, server):
    """A scoped key whose pipeline pointed at the folder `salaries` before anything was there."""
    key = server.make_key("*:*:pipeline=mine")
    server.request("POST", "/pipeline", key=key, json=definition("mine", "salaries"))
    weir.run("load", weir.write("salaries.csv", "id\n9\n"))
    return key


def test_a_scoped_key_cannot_read_a_table_that_came_to_its_folder_later(server, early_key):
    assert rows_of_mine(server, early_key) == []


def test_a_scoped_key_cannot_erase_a_table_that_came_to_its_folder_later(weir, server, early_key):
    files = set((weir.home / "store/salaries").rglob("*.parquet"))
    for route in ("/pipeline/adopt", "/pipeline/reset"):
        server.request("POST", route, key=early_key, json={"pipeline": "mine"})
    assert set((weir.home / "store/salaries").rglob("*.parquet")) == files


def test_a_scoped_key_cannot_read_an_adopted_table_that_was_left(weir, server):
    earlier = {"WEIR_HOME": str(weir.folder / "old"), "WEIR_STORE": str(weir.home / "store")}
    weir.ok("load", weir.write("salaries.csv", "id\n9\n"), env=earlier)
    weir.ok("pipeline", "adopt", "salaries")
    weir.ok("pipeline", "delete", "salaries", "--keep-data", "--yes")
    key = server.make_key("*:*:pipeline=mine")
    server.request("POST", "/pipeline", key=key, json=definition("mine", "salaries"))
    assert rows_of_mine(server, key) == []


def test_a_key_may_use_the_emptied_folder_of_a_pipeline_of_its_own_label(server):
    key = server.make_key("*:*:catalog=sales")
    server.ok("POST", "/pipeline", key=key, json=definition("first", "folder", catalog="sales"))
    server.wait(server.upload("first", "id\n1\n", key=key))
    server.ok("DELETE", "/pipeline", key=key, params={"pipeline": "first"})
    server.ok("POST", "/pipeline", key=key, json=definition("second", "folder", catalog="sales"))
