"""Discovery through REST and MCP, and what a key's scopes hide."""

import json

from tests.e2e.discovery.finding import find, names, save_pipeline, set_secret
from tests.e2e.taps.steps import command_tap

BROWSE = "/unity-catalog/browse"


def test_rest_and_mcp_answer_as_the_command_line_does(weir, ws, dbx, server):
    save_pipeline(weir, "crm", table="main.sales.customers")
    weir.ok("load", weir.write("orders.csv", "id\n1\n"))
    ws.record_lineage("main.hr.salaries", "main.sales.orders", columns=[("amount", "total")])
    weir.ok("sync", "dbx")
    set_secret(weir, ws, "bare", warehouse="")

    found = find(weir, "orders")
    assert names(found) == ["orders", "main.sales.customers", "main.sales.orders"]
    assert server.get("/catalog/find", query="orders", includeUnityCatalog="true") == found
    described = weir.ok("describe", "main.sales.orders")
    assert server.get("/catalog/table", table="main.sales.orders") == described
    place = {"secret": "dbx", "catalog": "main", "schema": "sales", "table": "customers"}
    browsed = weir.ok("browse", "dbx", "main.sales.customers")
    assert server.get(BROWSE, **place) == browsed

    async def call_each(session):
        calls = {
            "find_data": {"query": "orders", "include_unity_catalog": True},
            "describe_table": {"table": "main.sales.orders"},
            "browse_unity_catalog": place,
        }
        return [await session.call_tool(*call) for call in calls.items()]

    results = [json.loads(result.content[0].text) for result in server.mcp(call_each)]
    assert results == [found, described, browsed]


def test_a_key_finds_nothing_through_what_it_may_not_read(weir, ws, dbx, server):
    save_pipeline(weir, "payroll", ["salary"], table="main.hr.salaries", catalog="private")
    save_pipeline(weir, "salary_bands", catalog="public")
    set_secret(weir, ws, "broken", token="wrong")

    def search(*capabilities):
        key = server.make_key(*capabilities)
        return server.get("/catalog/find", key, query="salary", includeUnityCatalog="true")

    nothing = {"results": [], "count": 0, "totalMatches": 0}
    nothing["unityCatalog"] = {"searched": [], "skipped": []}
    assert search("metadata:read") == nothing
    assert search("metadata:read:catalog=other", "pipeline:read", "secret:read") == nothing
    assert ws.requests() == []

    some = search("metadata:read", "pipeline:read:catalog=public", "secret:read:name=dbx")
    assert (names(some), some["totalMatches"]) == (["salary_bands", "main.hr.salaries"], 2)
    assert "payroll" not in json.dumps(some)
    assert "broken" not in json.dumps(some)
    assert names(search("*:*")) == ["salary_bands", "payroll"]

    weir.ok("sync", "dbx")
    table = {"params": {"table": "main.hr.salaries"}}
    server.fails(404, "GET", "/catalog/table", key=server.make_key("metadata:read"), **table)
    key = server.make_key("metadata:read", "secret:read")
    assert "ownedByPipeline" not in server.ok("GET", "/catalog/table", key=key, **table)


def test_the_statuses_of_browse(weir, ws, dbx, server):
    def refusal(status, key=None, **query):
        return server.fails(status, "GET", BROWSE, key=key, params=query)

    weir.ok("secret", "set", "aws", "accessKey=a", "secretKey=b")
    set_secret(weir, ws, "bare", warehouse="", token="wrong")
    set_secret(weir, ws, "revoked", token="wrong")
    refusal(400)
    refusal(400, secret="dbx", schema="sales")
    refusal(400, secret="dbx", catalog="main", table="orders")
    assert "no SQL warehouse" in refusal(400, secret="bare")
    assert "401" in refusal(502, secret="revoked")
    assert "absent" in refusal(502, secret="dbx", catalog="absent")
    refusal(502, secret="dbx", warehouse="0000000000000000")

    key = server.make_key("metadata:read", "secret:read:name=other")
    assert refusal(404, secret="absent") == refusal(404, secret="aws")
    assert refusal(404, secret="absent") == refusal(404, key, secret="dbx")
    last = weir.ok("audit", "--category", "unity-catalog")["entries"][0]
    assert (last["outcome"], last["resource"]["name"]) == ("denied", "dbx")


def test_a_running_server_drops_its_listings_when_a_command_changes_the_secret(
    weir, ws, dbx, server
):
    assert "main" in server.get(BROWSE, secret="dbx")["catalogs"]
    stranger = ws.add_user("stranger@example.com")
    ws.grant(stranger, "CAN_USE", ws.warehouse)
    set_secret(weir, ws, token=stranger.token)
    assert "main" not in server.get(BROWSE, secret="dbx")["catalogs"]


def test_a_tap_describes_its_pipeline_to_those_who_may_read_it(weir, server):
    command_tap(weir, description="Currencies from the central bank", source="bank.example")
    weir.ok("tap", "run", "rates")
    [hit] = server.get("/catalog/find", query="currency")["results"]
    assert (hit["name"], hit["description"]) == ("rates", "Currencies from the central bank")
    assert hit["lineage"] == {
        "upstream": ["tap:rates", "source:bank.example"],
        "downstream": ["dataset:objectstore:rates"],
    }
    assert (hit["freshness"]["state"], len(hit["provenance"]["scriptSha"])) == ("fresh", 64)

    key = server.make_key("metadata:read", "pipeline:read")
    assert server.get("/catalog/find", key, query="currency bank")["totalMatches"] == 0
    assert "bank" not in json.dumps(server.get("/catalog/find", key, query="rates"))
