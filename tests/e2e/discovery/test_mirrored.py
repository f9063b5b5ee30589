"""Searching and describing from a mirror."""

import pytest

from tests.e2e.discovery.finding import find, names, save_pipeline

STALE = {"WEIR_MIRROR_MAX_AGE_SECONDS": "0"}
pytestmark = pytest.mark.usefixtures("either_database")


def source(reply):
    [only] = reply["unityCatalog"]["sources"]
    return only


def test_a_fresh_mirror_answers_alone_and_a_stale_one_only_as_a_last_resort(weir, ws, dbx):
    weir.ok("sync", "dbx")
    ws.add_table("main.hr.salaries_new", "id INT")
    ws.clear_log()
    reply = find(weir, "salaries")
    assert (names(reply), ws.requests()) == (["main.hr.salaries"], [])
    synced_at = source(reply)["syncedAt"]
    assert source(reply) == {
        "secret": "dbx",
        "from": "mirror",
        "syncedAt": synced_at,
        "stale": False,
    }

    for reply in (find(weir, "salaries", "--live"), find(weir, "salaries", env=STALE)):
        assert names(reply) == ["main.hr.salaries", "main.hr.salaries_new"]
        assert source(reply) == {"secret": "dbx", "from": "live"}

    ws.faults.answer(503, times=None)
    reply = find(weir, "salaries", env=STALE)
    assert (names(reply), reply["unityCatalog"]["skipped"]) == (["main.hr.salaries"], [])
    assert (source(reply)["stale"], source(reply)["syncedAt"]) == (True, synced_at)
    assert "503" in source(reply)["liveError"]
    assert synced_at in reply["warnings"][0]


def test_the_index_follows_each_sync(weir, ws, dbx):
    weir.ok("sync", "dbx")
    ws.rename("main.hr.salaries", "main.hr.stipends")
    ws.table("main.sales.customers").column("id").tags["class"] = "sensitive"
    ws.table("main.sales.orders").comment = None
    weir.ok("sync", "dbx")
    assert names(find(weir, "salaries purchase")) == []
    assert names(find(weir, "stipends")) == ["main.hr.stipends"]
    assert find(weir, "sensitive")["results"][0]["matchedColumns"] == ["id"]

    weir.ok("secret", "delete", "dbx")
    assert names(find(weir, "wages")) == []


def test_a_table_whose_removal_is_withheld_is_neither_found_nor_described(weir, ws, reader):
    ws.add_tables([f"main.logs.day_{day}" for day in range(100)], "visitor STRING")
    ws.grant(reader, "USE SCHEMA, SELECT", "main.logs")
    weir.ok("sync", "dbx")
    reply = find(weir, "visitor", "--limit", 99)
    assert (reply["count"], reply["totalMatches"]) == (25, 100)

    ws.revoke(reader, "USE SCHEMA, SELECT", "main.logs")
    assert "allow-mass-delete" in weir.run("sync", "dbx", "--json").stdout
    reply = find(weir, "visitor")
    assert (source(reply)["from"], reply["totalMatches"]) == ("mirror", 0)
    assert "there is no table" in weir.fails("describe", "main.logs.day_1")["error"]

    ws.grant(reader, "USE SCHEMA, SELECT", "main.logs")
    weir.ok("sync", "dbx")
    assert find(weir, "visitor")["totalMatches"] == 100


def test_describe_gives_everything_in_one_call(weir, ws, dbx):
    save_pipeline(weir, "crm", table="main.sales.customers")
    ws.record_lineage("main.hr.salaries", "main.sales.customers", columns=[("employee", "id")])
    weir.ok("sync", "dbx")
    ws.sql("ALTER TABLE main.sales.customers ADD COLUMNS (city STRING)")
    weir.ok("sync", "dbx")
    ws.clear_log()

    reply = weir.ok("describe", "Main.Sales.Customers")
    table = reply["table"]
    assert [column["name"] for column in table["columns"]] == ["id", "emailAddress", "city"]
    assert (table["tags"], table["constraints"][0]["columns"]) == ({"tier": "gold"}, ["id"])
    assert [join["table"] for join in reply["referencedBy"]] == ["main.sales.orders"]
    upstream = [{"table": "main.hr.salaries", "columns": [{"from": "employee", "to": "id"}]}]
    assert reply["lineage"] == {"upstream": upstream, "downstream": []}
    assert [change["kind"] for change in reply["changes"]] == ["updated", "created"]
    assert (reply["from"], reply["ownedByPipeline"], ws.requests()) == ("mirror", "crm", [])
    text = weir.run("describe", "main.sales.orders").stdout
    assert "  Refers to main.sales.customers (id) by buyer\n" in text


def test_describe_asks_the_rest_api_for_a_table_that_no_mirror_has(weir, ws, dbx):
    reply = weir.ok("describe", "main.sales.customers", "--secret", "dbx")
    assert (reply["from"], reply["table"]["tags"], ws.statements()) == (
        "live",
        {"tier": "gold"},
        [],
    )
    assert "weir sync" in reply["warnings"][0]
    assert "there is no table" in weir.fails("describe", "main.sales.absent")["error"]
    ws.faults.answer(503, times=None)
    assert "could not be asked" in weir.fails("describe", "main.sales.absent")["error"]
